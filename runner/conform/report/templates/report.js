"use strict";
// The address holds the whole state, so that a copy of it, or Back, gives the same page.
// Only a page of rows is ever in the document, and users' text goes in as text alone.
const PAGE = 200;
const ADDRESS = /(https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]])/;
const CODE = /(?<![^\s(])`(.+?)`(?![^\s.,;:)])/;
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en");
const cards = all("details.card");
const causes = all("details.cause");
const boxes = all("nav input[type=checkbox]");
// The failures come first, in the order of their cards.
const entries = JSON.parse(byId("data").textContent).map((row, index) => {
  const [id, status, seconds, golden, why, method, classes, remarks, causes, group, known] = row;
  return { id, status, seconds, golden, why, method, classes, remarks, causes, group, known, card: cards[index] };
});
const failures = entries.slice(0, cards.length);
for (const entry of failures) entry.wasOpen = entry.card.open;
let state, matching;
history.scrollRestoration = "manual";

function add(parent, tag, text, className = "") {
  const element = parent.appendChild(document.createElement(tag));
  text.split(ADDRESS).forEach((part, index) => {
    element.append(index % 2 ? Object.assign(document.createElement("a"), { href: part, rel: "noreferrer", text: part }) : part);
  });
  element.className = className;
  return element;
}

// What is large or seldom opened waits as text in a noscript element.
function parsed(waiting) {
  return Object.assign(document.createElement("template"), { innerHTML: waiting.textContent }).content;
}

function fill(details) {
  const waiting = details.querySelector(":scope > summary + noscript");
  if (waiting) waiting.replaceWith(parsed(waiting));
}

function textOf(element) {
  if (element.nodeName === "NOSCRIPT") return parsed(element).textContent;
  return element.querySelector?.("noscript") ? [...element.childNodes].map(textOf).join("") : element.textContent;
}

// Back-ticks are shown as code, so a search does without them.
const searchable = (text) => text.toLowerCase().replaceAll("`", "");

function wordsOf(entry) {
  const { id, status, golden, why, method, classes, remarks, known, card } = entry;
  return (entry.words ??= searchable([id, status, golden, why, method, ...classes, remarks, known, card ? textOf(card) : ""].join(" ")));
}

function showMore() {
  const rows = byId("rows");
  for (const entry of matching.slice(rows.rows.length, rows.rows.length + PAGE)) {
    const row = add(rows, "tr", "", entry.id === state.get("entry") ? "current" : "");
    add(add(row, "td", ""), "span", entry.status, `badge ${entry.status}`);
    const name = add(row, "td", "");
    Object.assign(add(name, "a", "", "id"), { text: entry.id, href: `#entry=${encodeURIComponent(entry.id)}` });
    const remarks = add(name, "div", "", "quiet");
    entry.remarks.split(CODE).forEach((part, index) => add(remarks, index % 2 ? "code" : "span", part));
    const known = [entry.method, ...entry.classes].filter(Boolean).join(" \u00b7 ");
    add(add(row, "td", entry.why), "div", known, "quiet");
    add(row, "td", entry.golden, "short");
    add(row, "td", `${entry.seconds.toFixed(3)} s`, "number");
  }
  byId("shown").textContent = `${number(rows.rows.length)} of ${number(matching.length)} shown`;
  byId("more").hidden = rows.rows.length >= matching.length;
}

function filter() {
  const words = searchable(state.get("q") ?? "").split(/\s+/).filter(Boolean);
  const [bugClass, cause, group, current] = ["class", "cause", "group", "entry"].map((key) => state.get(key));
  const wanted = causes.findIndex((each) => each.id === `cause=${cause}`);
  const fitting = entries.filter((entry) =>
    (!bugClass || entry.classes.includes(bugClass)) &&
    (!cause || entry.causes.includes(wanted)) &&
    (!group || entry.group === group) &&
    words.every((word) => wordsOf(entry).includes(word)));
  matching = fitting.filter((entry) => !state.getAll("hide").includes(entry.status));
  if (state.has("sort")) matching.sort((a, b) => b.seconds - a.seconds);
  // The entry that the address names is shown, whatever the filters, and is on the first page.
  const named = entries.find((entry) => entry.id === current), place = matching.indexOf(named);
  if (named && place < 0) matching.unshift(named);
  if (place >= PAGE && !named.card) matching.unshift(...matching.splice(place, 1));

  const shown = new Set(matching), failing = failures.filter((entry) => shown.has(entry));
  for (const entry of failures) entry.card.hidden = !shown.has(entry);
  const tallies = causes.map(() => 0);
  for (const entry of failing) for (const index of entry.causes) tallies[index]++;
  causes.forEach((each, index) => {
    each.querySelector(".tally").textContent = tallies[index];
    each.hidden = !tallies[index];
  });
  if (cards.length) byId("failures").hidden = !failing.length;
  if (cards.length > 1 || byId("entries").hidden) byId("causes").hidden = !failing.length;
  for (const box of boxes) box.nextElementSibling.textContent = fitting.filter((entry) => entry.status === box.value).length;
  // The page of a sweep has no table, and a card for each file with a hit.
  const counts = `${number(matching.length)} of ${number(entries.length)}`;
  byId("count").textContent = byId("entries").hidden ? `${counts} files` : `${counts} entries` +
    (cards.length ? `, ${number(failing.length)} of ${number(cards.length)} failures` : "");
  Object.assign(byId("clear"), { hidden: !(cause || group), textContent: `Only ${group ?? "the chosen cause"} \u00d7` });
  byId("sort").setAttribute("aria-pressed", state.has("sort"));
  byId("rows").replaceChildren();
  showMore();
  // A search that leaves a few failures shows them whole.
  for (const entry of failures) {
    entry.usual = entry.wasOpen || (shown.has(entry) && failing.length <= 3);
    const isAsked = entry.id === current || state.getAll("open").includes(entry.id);
    entry.card.open = isAsked || (entry.usual && !state.getAll("shut").includes(entry.id));
    if (entry.card.open) fill(entry.card);
  }
}

function remember(key, ...values) {
  state.delete(key);
  for (const value of values.filter(Boolean)) state.append(key, value);
  history.replaceState(null, "", `#${state}`);
}

function restore() {
  state = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of [...state]) if (!value) state.delete(key);
  byId("search").value = state.get("q") ?? "";
  for (const box of boxes) box.checked = !state.getAll("hide").includes(box.value);
  if (byId("class")) byId("class").value = state.get("class") ?? "";
  filter();
  if (history.state) returnTo(history.state);
  else goTo(target());
}

// This is what the address leads to.
function target() {
  const card = entries.find((entry) => entry.id === state.get("entry"))?.card;
  const list = state.has("cause") ? "#failures h2" : state.has("group") ? "#entries h2" : null;
  return card?.firstElementChild ?? document.querySelector("tr.current a") ?? (list && document.querySelector(list));
}

function goTo(element) {
  element?.scrollIntoView();
  element?.focus({ preventScroll: true });
}

// The rows are made anew each time, so a link is known by its address and where it stands.
function keepPlace(link) {
  const within = link?.closest("[id]")?.id, rows = byId("rows").rows.length;
  history.replaceState({ top: scrollY, rows, within, href: link?.getAttribute("href") }, "");
}

function returnTo({ top, rows, within, href }) {
  while (byId("rows").rows.length < Math.min(rows, matching.length)) showMore();
  const links = [...(byId(within)?.querySelectorAll("a") ?? [])];
  links.find((link) => link.getAttribute("href") === href)?.focus({ preventScroll: true });
  scrollTo(0, top);
}

// A link adds to the filters that are set.
function follow(link) {
  keepPlace(link);
  const section = byId(link.hash.slice(1));
  if (section?.matches("section")) {
    history.pushState(null, "", location.href);
    return goTo(Object.assign(section.querySelector("h2"), { tabIndex: -1 }));
  }
  state.delete("entry");
  for (const [key, value] of new URLSearchParams(link.hash.slice(1))) state.set(key, value);
  history.pushState(null, "", `#${state}`);
  restore();
}

byId("filters").hidden = false;
byId("filters").addEventListener("input", () => {
  remember("entry");
  remember("q", byId("search").value);
  remember("hide", ...boxes.filter((box) => !box.checked).map((box) => box.value));
  remember("class", byId("class")?.value);
  filter();
  const top = document.querySelector("header").getBoundingClientRect().bottom;
  if (top < 0) scrollBy(0, top);
});
byId("clear").addEventListener("click", () => { remember("cause"); remember("group"); filter(); });
byId("sort").addEventListener("click", () => { remember("sort", state.has("sort") ? "" : "time"); filter(); });
byId("more").addEventListener("click", showMore);

document.addEventListener("click", (event) => {
  const { target } = event, link = target.closest('a[href^="#"]'), summary = target.closest(".card > summary");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(link);
  } else if (summary) {
    // The card itself opens or shuts only after this.
    const entry = failures.find((each) => each.card === summary.parentNode), opens = !entry.card.open;
    fill(entry.card);
    const others = (key) => [...new Set(state.getAll(key))].filter((id) => id !== entry.id);
    remember("open", ...others("open"), ...others("entry"));
    remember("shut", ...others("shut"), !opens && entry.usual && entry.id);
    remember("entry", opens && entry.id);
  } else if (target.matches(".copy")) {
    const command = target.previousElementSibling;
    getSelection().selectAllChildren(command);
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  }
});
document.addEventListener("toggle", ({ target }) => target.open && fill(target), true);
addEventListener("popstate", restore);
addEventListener("pageshow", restore);
restore();
