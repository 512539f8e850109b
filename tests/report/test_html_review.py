"""The page of a large run, used as a reviewer would use it."""

import json
import shlex

import pytest

from blessing import accept_command
from pages import cards, rows
from support import MAIN_STEP, SH, Project

pytestmark = pytest.mark.needs("chromium", "firefox-esr")
PATTERN = r"(?P<path>\S+):(?P<line>\d+): (?P<level>error): (?P<message>.*)"
LONG = "same " * 300
COMMAND = f"$CONFORM_SUBJECT -c 'echo new' {'word ' * 30}\\\n  > last-word"
MARKUP = "</noscript></details><img src=x onerror='window.ran=1'>"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Of its 606 failures, 600 have one rewording. One of those has a second change."""
    project = Project(tmp_path_factory.mktemp("review"))
    rules = f"[refusal]\npattern = '{PATTERN}'\n[[annotation]]\ncomment = '#'\n"
    project.config(SH + MAIN_STEP + rules)
    for number in range(600):
        kind = "i32" if number == 345 else "u64"
        said = f"cannot find 'n{number}' {LONG}{kind}"
        project.entry(f"w/{number}", f'echo "{said}"', f"did not find 'n{number}' {LONG}u64\n")
    lines = "".join(f"was {number}\n" for number in range(90))
    project.entry("tall", "seq -f 'now %g' 0 88; echo now zebra", lines)
    project.entry("marked", "true `: the source line`  #~ error: no `such` thing\n")
    project.entry("hostile", "cat out", "a\n" * 50, files={"out": f"{MARKUP}\n" * 50})
    variant = '[[variant]]\nname = "loud"\nenv = { LOUD = "1" }\n'
    project.entry("varied", "echo a$LOUD", "a\n", toml=variant)
    group = (
        'provenance = { feature = "f", method = "m" }\ncases = { match = "*.t", dialect = "cram" }'
    )
    project.write("corpus/t/group.toml", group)
    project.write("corpus/t/a.t", f"  $ {COMMAND}\n  old\n".encode())
    project.entry("crash", "kill -SEGV $$", "a\n")
    project.entry("fine", "echo a", "a\n")
    project.write("../run.json", json.dumps(project.run("--html", "../run.html").report))
    project.conform("merge", "../run.json", "--html", "../merged.html", report=False)
    return project


def press(summary):
    """The driver's own click waits for scripts, which may be off."""
    assert summary.is_visible()
    summary.evaluate("element => element.click()")


def opened(page, name):
    card = page.locator(f"[id='entry={name}']")
    press(card.locator("summary").first)
    return card


@pytest.mark.parametrize(("name", "has_scripts"), [("run", True), ("run", False), ("merged", True)])
def test_each_failure_shows_all_that_a_reviewer_needs(project, visit, name, has_scripts):
    page = visit(project.root.parent / f"{name}.html", java_script_enabled=has_scripts)
    odd = opened(page, "w/345").locator("table").first
    assert odd.locator(".new mark").all_text_contents() == ["cannot", "i32"]
    assert len(odd.locator(".new").inner_text()) < 300
    tall = opened(page, "tall")
    assert "zebra" not in tall.locator("table").first.inner_text()
    press(tall.locator(".whole summary"))
    tall.locator(".whole .new").last.wait_for(state="attached")
    assert tall.locator(".whole .new").last.inner_text() == "now zebra"
    marked = opened(page, "marked")
    assert marked.locator(".source").inner_text().startswith("true `: the source line`")
    assert "such" in marked.locator(".finding p code").all_text_contents()
    assert opened(page, "t/a.t").locator(".source").inner_text() == COMMAND.replace("  > ", "")
    assert "variant loud" in page.inner_text("[id='entry=varied'] > summary")
    press(opened(page, "hostile").locator(".whole summary"))
    assert page.locator("[id='entry=hostile'] .whole .new").last.inner_text() == MARKUP
    assert page.locator("img").count() == 0


def test_without_scripts_a_cause_leads_to_each_of_its_entries(project, visit):
    page = visit(project.root.parent / "run.html", java_script_enabled=False)
    usual = page.locator(".cause").last
    press(usual.locator(".unscripted summary"))
    assert usual.locator("a[href^='#entry=']:visible").count() == 600


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("i32", ["w/345"]),
        ("zebra", ["tall"]),
        ("last-word", ["t/a.t"]),
        ("no `such`", ["marked"]),
        ("colspan", []),
    ],
)
def test_search_finds_what_the_page_shows(project, visit, words, found):
    page = visit(project.root.parent / "run.html")
    page.fill("#search", words)
    assert cards(page) == found


def test_filters_survive_an_entry_and_back_returns_to_its_link(project, visit):
    page = visit(project.root.parent / "run.html")
    page.fill("#search", "w/")
    page.click("#more")
    link = page.locator("#rows .id").nth(300)
    name = link.inner_text()
    link.scroll_into_view_if_needed()
    link.focus()
    top, listed = page.evaluate("scrollY"), rows(page)
    page.keyboard.press("Enter")
    focused = "document.activeElement.innerText"
    assert page.input_value("#search") == "w/" and name in page.evaluate(focused).split()
    assert 0 <= page.locator(".card[open]").bounding_box()["y"] < 300
    page.evaluate("history.back()")
    page.wait_for_selector(".card[open]", state="detached")
    assert (page.evaluate(focused), rows(page)) == (name, listed)
    assert abs(page.evaluate("scrollY") - top) < 2


def test_it_can_be_read_on_a_phone(project, visit):
    page = visit(project.root.parent / "run.html", viewport={"width": 360, "height": 700})
    old, new = (
        opened_line.bounding_box()
        for opened_line in opened(page, "w/345").locator(".old:visible, .new:visible").all()
    )
    assert old["y"] < new["y"] and new["width"] > 280
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_rare_cause_comes_with_the_command_that_blesses_all_else(project, visit):
    page = visit(project.root.parent / "run.html")
    command = page.locator(".cause:has(summary:has-text('i32')) .command").inner_text()
    review = project.conform(*shlex.split(command)[1:], "w/34?")
    assert "i32" not in review.stdout and "9 entries have changes" in review.stdout
    assert "--exclude=w/345" in accept_command(review)
