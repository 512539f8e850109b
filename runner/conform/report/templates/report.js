"use strict";
// Only a page of rows is ever in the document, and users' text goes in as text alone.
const PAGE = 200;
const byId = (id) => document.getElementById(id);
const entries = JSON.parse(byId("data").textContent).map((row) => {
  const [id, status, seconds, golden, why, method, classes, remarks] = row;
  const words = [id, why, method, ...classes, remarks].join(" ").toLowerCase();
  return { id, status, seconds, golden, why, method, classes, remarks, words };
});
const cards = [...document.querySelectorAll("[data-row]")];
for (const card of cards) {
  const findings = [...card.querySelectorAll(".finding > p:first-child")];
  entries[card.dataset.row].words += findings.map((p) => p.textContent.toLowerCase()).join(" ");
}
let matching = [];

function add(parent, tag, text, className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function showMore() {
  const rows = byId("rows");
  for (const entry of matching.slice(rows.rows.length, rows.rows.length + PAGE)) {
    const row = add(rows, "tr", "");
    add(add(row, "td", ""), "span", entry.status, `badge ${entry.status}`);
    const name = add(row, "td", "");
    add(name, "div", entry.id, "id");
    add(name, "div", entry.remarks, "quiet");
    const known = [entry.method, ...entry.classes].filter(Boolean).join(" \u00b7 ");
    add(add(row, "td", entry.why), "div", known, "quiet");
    add(row, "td", entry.golden, "short");
    add(row, "td", `${entry.seconds.toFixed(3)} s`, "number");
  }
  byId("shown").textContent = `${rows.rows.length} of ${matching.length} shown`;
  byId("more").hidden = rows.rows.length >= matching.length;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const statuses = [...document.querySelectorAll("nav input:checked")].map((box) => box.value);
  const bugClass = byId("class")?.value;
  const fits = (entry) =>
    statuses.includes(entry.status) &&
    (!bugClass || entry.classes.includes(bugClass)) &&
    words.every((word) => entry.words.includes(word));
  matching = entries.filter(fits);
  for (const card of cards) card.hidden = !fits(entries[card.dataset.row]);
  if (cards.length) byId("failures").hidden = !document.querySelector(".card:not([hidden])");
  byId("rows").replaceChildren();
  showMore();
}

byId("filters").hidden = false;
byId("filters").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
filter();
