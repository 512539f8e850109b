"""A sweep in a browser, in a pull request and in a CI log. A project's text stays text in each."""

import re

import pytest

from pages import cards
from sweeping import beside_base, plant

MARKUP = "<img src=x onerror=window.ran=1> ``` @owner ##[error]a"
FILES = {
    f"p/{MARKUP}.x": f"odd {MARKUP}\n",
    "p/b.x": f"boom {'.' * 99}\nodd\n",
    "p/c.x": f"odd {'.' * 99}",
}
CRASH = "holds boom && kill -SEGV $$"


@pytest.mark.needs("chromium", "firefox-esr")
def test_the_page_has_each_cause_with_its_source_line_and_command(project, visit):
    plant(project, FILES, here=CRASH, word="strange")
    beside_base(project, "--html", "../out.html")
    page = visit(project.root.parent / "out.html")
    crash, reworded = page.locator(".cause").all()
    assert "SIGSEGV" in crash.inner_text()
    assert reworded.locator(".source").inner_text() == f"odd {MARKUP}"
    assert re.search(
        r"conform sweep .* --reduce \w+ --to", reworded.locator(".command").inner_text()
    )
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    page.fill("#search", "strange")
    assert cards(page) == [f"p/{MARKUP}.x", "p/c.x"]


def test_markdown_and_the_log_hold_a_projects_text_as_text(project):
    plant(project, FILES, word="strange")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": project.root / "../summary.md"}
    ran = beside_base(project, env=env)
    unguarded = re.sub(r"(?s)::stop-commands::(\w+)\n.*?::\1::", "", ran.stdout)
    assert MARKUP in ran.stdout and "##[" not in unguarded
    summary = project.read("../summary.md").decode()
    outside = re.sub(r"(?s)(`+).*?(?<!`)\1(?!`)", "", summary)
    assert "<img" in summary and "<img" not in outside and "@owner" not in outside


def test_markdown_fits_a_comment_whatever_the_number_of_causes(project):
    letters = str.maketrans("0123456789", "abcdefghij")
    files = {
        f"p{n}/f{m}.x": f" new {n}{m:03} {'word ' * 50}\n".translate(letters)
        for n in range(3)
        for m in range(170)
    }
    plant(project, files, here='exec grep -Hn new "$@"', base="exit")
    ran = beside_base(project, "--markdown", "../out.md")
    text = project.read("../out.md").decode()
    assert len(ran.report["details"]["causes"]) == 510
    assert len(text) < 65_536 and "510 hits with 510 causes" in text and "did not fit" in text
