"""The HTML report, in a real browser."""

import json

import pytest

from pages import cards, rows
from support import MAIN_STEP, SH, Project

pytestmark = pytest.mark.needs("chromium", "firefox-esr")


def test_failures_come_first_with_a_diff_and_provenance(mixed, visit):
    page = visit(mixed.folder / "report.html")
    assert cards(page) == rows(page)[:3] == ["numbers/halves", "text/unpinned", "text/v1.2/status"]
    card = page.locator("details.card").first
    assert card.locator(".old").all_text_contents() == ["2", "4"]
    assert card.locator(".new").all_text_contents() == ["3", "4·"]
    assert card.locator("tr:has(.old):has(.new)").count() == 2
    assert "IEEE 754" in card.inner_text()
    coverage = page.locator("#classes .badge").all_text_contents()
    assert sorted(coverage) == ["1 failed", "1 gap", "1 passed"]


def test_search_and_filters(mixed, visit):
    page = visit(mixed.folder / "report.html")
    page.fill("#search", "ieee WHOLE")
    assert (rows(page), cards(page)) == (["numbers/whole"], [])
    page.fill("#search", "wrong-exit")
    assert rows(page) == cards(page) == ["text/v1.2/status"]
    page.fill("#search", "")
    page.select_option("#class", "numbers.rounding")
    assert rows(page) == ["numbers/halves", "numbers/negative", "numbers/whole"]
    page.uncheck("input[value=failed]")
    assert (rows(page), cards(page)) == (["numbers/negative", "numbers/whole"], [])


def test_it_fits_a_phone_follows_the_theme_and_shows_failures_without_scripts(
    mixed, visit, browser
):
    path = mixed.folder / "report.html"
    phone = visit(path, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    shade = r"+getComputedStyle(document.body).backgroundColor.match(/\d+/)"
    assert phone.evaluate(shade) < 50
    if browser.browser_type.name == "chromium":
        assert visit(path, color_scheme="light").evaluate(shade) > 200
    assert len(cards(visit(path, java_script_enabled=False))) == 3


def test_hostile_text_stays_text(project, visit):
    markup = "</script></pre><!--<script>window.ran=1</script><img src=x onerror='window.ran=1'>"
    name = '##["><img src=x onerror=window.ran=1>'
    readme = f"method: m\nguards: a {markup}\n"
    project.entry(f"{name}/{name}", "cat out", "a\n", readme=readme, files={"out": markup + "\n"})
    project.run("--html", "out.html")
    page = visit(project.root / "out.html")
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert rows(page) == [f"{name}/{name}"]
    assert set(page.locator(".new").all_text_contents()) == {markup}


def test_twenty_thousand_entries_stay_usable(project, visit):
    finding = {"code": "golden-mismatch", "message": "differs", "detail": "-a\n+b"}
    entries = [
        {"id": f"g{n % 40}/e{n:05}", "status": "passed", "seconds": n / 1000}
        | ({"status": "failed", "findings": [finding]} if n % 10 == 0 else {})
        for n in range(20_000)
    ]
    report = {"format": 1, "exit": 1, "selected": 20_000, "entries": entries}
    project.write("run.json", json.dumps(report))
    project.conform("merge", "run.json", "--html", "out.html", report=False)
    page = visit(project.root / "out.html")
    assert page.evaluate("document.querySelectorAll('*').length") < 15_000
    shown = len(rows(page))
    page.click("#more")
    assert len(rows(page)) == 2 * shown
    page.fill("#search", "e19999")
    assert rows(page) == ["g39/e19999"]
    assert page.locator("figure").last.locator(".name").first.text_content() == "g39/e19999"
    page.fill("#search", "e19990")
    assert "golden-mismatch" in page.inner_text("#rows")


def test_only_a_diff_is_shown_side_by_side_even_after_a_merge(project, visit):
    number = f'{MAIN_STEP}expect = [{{ at = "/n", matches = "7" }}]'
    project.entry("negative", """echo '{"n": -5}'""", toml=number)
    project.entry("differs", "echo new", "old\n")
    project.write("run.json", json.dumps(project.run().report))
    project.conform("merge", "run.json", "--html", "out.html", report=False)
    page = visit(project.root / "out.html")
    assert page.locator(".card .old, .card .new").all_text_contents() == ["old", "new"]
    assert page.locator(".card pre").all_text_contents() == ["-5"]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The page of 3,000 entries, of which 380 fail. The last of those crashes."""
    project = Project(tmp_path_factory.mktemp("large"))
    project.config(SH + 'build = ["sleep 1"]\n' + MAIN_STEP)
    project.entry("words", "echo 'it cannot go'", "it can go\n")
    project.entry("long", "seq 101 130", "".join(f"{n}\n" for n in range(30)))
    project.entry(
        "zz/crash",
        "echo farewell; kill -SEGV $$",
        "x\n",
        readme="method: m\nguards: see https://example.com/7.",
    )
    gap = '[gap]\nreference = "https://example.com/gap-99"\nfindings = ["golden-mismatch"]'
    project.entry("zz/gap", "echo a", "b\n", toml=gap)
    report = project.run().report
    # The times are set here, since those of a real run depend on the machine's load.
    for each in report["entries"]:
        each["seconds"] = 0
    model = next(each for each in report["entries"] if each["id"] == "words")
    report["entries"] += [model | {"id": f"w/{n}"} for n in range(377)]
    report["entries"] += [
        {"id": f"p/{n}", "status": "passed", "seconds": 9 * (n == 2500) / 100} for n in range(2619)
    ]
    project.write("run.json", json.dumps(report | {"selected": 3000}))
    project.conform("merge", "run.json", "--html", "out.html", report=False)
    return project.root / "out.html"


def test_any_failure_is_found_by_its_output_with_its_command_and_links(large, visit):
    page = visit(large)
    assert page.locator("#causes .tally").all_text_contents() == [*["1"] * 31, "378"]
    page.fill("#search", "farewell")
    assert cards(page) == ["zz/crash"]
    assert page.inner_text("#count") == "1 of 3,000 entries, 1 of 380 failures"
    assert page.inner_text(".card .command:visible") == "conform run zz/crash"
    assert page.get_attribute(".card:visible dl a", "href") == "https://example.com/7"
    page.locator(".card .command:visible").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("getSelection().toString()") == "conform run zz/crash"
    page.fill("#search", "gap-99")
    assert rows(page) == ["zz/gap"]
    assert page.locator("#rows a[href^=https]").count() == 1


def test_the_address_and_back_keep_the_state(large, visit):
    page = visit(large)
    page.fill("#search", "w/37")
    page.uncheck("input[value=passed]")
    page.click(".card > summary:has-text('w/375')")
    address, listed = page.url, rows(page)
    page.goto("about:blank")
    page.go_back(wait_until="commit")
    other = visit(large)
    other.goto("about:blank")
    other.goto(address)
    for each in (page, other):
        each.wait_for_selector(".card[open]:has-text('w/375')")
        assert (each.input_value("#search"), rows(each)) == ("w/37", listed)
        assert not each.is_checked("input[value=passed]")


def test_diffs_are_side_by_side_with_their_words_marked(large, visit):
    page = visit(large)
    assert page.locator("[id='entry=long'] tr:has(.old):has(.new)").count() == 20
    assert page.locator("[id='entry=long'] .none").count() == 0
    assert page.locator("[id='entry=words'] mark").all_text_contents() == ["can", "cannot"]


def test_time_shows_the_build_sorts_and_leads_to_entries(large, visit):
    page = visit(large)
    assert page.locator(".bar .name").first.text_content() == "(the build)"
    page.click(".bar:has-text('p/2500')")
    page.wait_for_selector("tr.current:has-text('p/2500')")
    page.click("#sort")
    assert rows(page)[0] == "p/2500"
