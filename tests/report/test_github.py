"""Annotations and the step summary, read as GitHub's runner reads them."""

import json
import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from support import MAIN_STEP, SH, conform

ORDERS = "::add-mask::one\n  ::warning::two\nx ##[warning]three\r::notice::four\n"


def obeyed(log):
    """A line may start with `::name properties::data`, or hold `##[name]data` anywhere."""
    commands, stopped = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        match = re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line)
        match = match or re.search(r"##\[([\w-]+) ?(.*?)\](.*)", line)
        if match and stopped:
            stopped = None if match[1] == stopped else stopped
        elif match and match[1] == "stop-commands":
            stopped = match[3]
        elif match:
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            commands.append((match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
    assert stopped is None
    return commands


@pytest.fixture
def github(project):
    summary = project.root.parent / "summary.md"
    project.env |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": summary}
    project.env["GITHUB_WORKSPACE"] = project.root.parent
    return summary


def test_an_annotation_is_on_the_golden_line_from_any_folder(project, github):
    entry = project.entry("g/a,b: 100%25", r"printf '1\n2\n5%%0A\n'", "1\n2\n3\n")
    ((name, properties, message),) = obeyed(conform("run", cwd=entry, env=project.env).stdout)
    assert (name, properties["line"]) == ("error", "3")
    assert properties["file"] == "project/corpus/g/a,b: 100%25/golden/main.stdout"
    assert "\n-3\n+5%0A" in message


def test_ten_annotations_go_to_ten_entries(project, github):
    for number in range(12):
        project.entry(f"e{number}", "echo b; echo c >&2", "a\n")
    files = [properties["file"] for _, properties, _ in obeyed(project.run().stdout)]
    assert len(files) == len({file.split("/")[2] for file in files}) == 10
    assert all(f"`e{number}`" in github.read_text() for number in range(12))


def test_nothing_is_published_elsewhere(project, github):
    project.entry("a", "echo b", "a\n")
    assert obeyed(project.run(env={"GITHUB_ACTIONS": ""}).output) == []
    assert not github.exists()


@pytest.mark.parametrize("report", [(), ("--json", "-"), ("--junit", "-"), ("--html", "-")])
def test_output_and_names_issue_no_commands(project, github, report):
    project.entry("##[warning]name", "echo a", "a\n")
    project.entry("::notice::name", "cat orders", "a\n", files={"orders": ORDERS})
    project.entry("crash", "cat orders >&2; kill -9 $$", "a\n", files={"orders": ORDERS})
    ran = project.conform("run", *report, report=False)
    assert {name for name, _, _ in obeyed(ran.stdout) + obeyed(ran.stderr)} == {"error"}
    if "--json" in report:
        assert json.loads(ran.stdout)["entries"][0]["id"] == "##[warning]name"


def test_a_build_issues_no_commands(project, github):
    project.config(SH + 'build = [["sh", "-c", "cat orders; exit 1"]]\n' + MAIN_STEP)
    project.write("orders", ORDERS)
    project.entry("a", "echo a", "a\n")
    ran = project.run()
    assert [name for name, _, _ in obeyed(ran.stdout) + obeyed(ran.stderr)] == ["error"]


def test_a_contract_summary_on_standard_output_issues_no_commands(project, github):
    project.entry("a", "echo a", "a\n")
    base = project.commit()
    project.commit("Fix ##[warning]this")
    ran = project.conform("contract", "--base", base, "--markdown", "-")
    assert "this" in ran.stdout
    assert obeyed(ran.stdout) == []


def test_the_summary_keeps_markup_as_text_and_follows_what_was_there(project, github):
    markup = "```\n````\n<img src=x> [link](x)\n# title\n"
    project.entry("`<b>[a](b)", "cat markup", "a\n", files={"markup": markup})
    github.write_text("earlier, with no newline")
    project.run()
    page = MarkdownIt().render(github.read_text())
    assert set(re.findall(r"<(\w+)", page)) == {"p", "h2", "h3", "code", "pre"}
    assert "&lt;img src=x&gt;" in page


def test_the_summary_stays_inside_a_mebibyte_and_says_what_it_left_out(project, github):
    finding = {"code": "golden-mismatch", "message": "m", "detail": "-語語語語語語\n" * 100}
    entries = [{"id": f"e{n}", "status": "failed", "findings": [finding]} for n in range(160)]
    entries += [{"id": f"s{n}", "status": "skipped"} for n in range(300)]
    project.write(
        "a.json", json.dumps({"format": 1, "exit": 1, "selected": 460, "entries": entries})
    )
    github.write_text("x" * 900_000)
    project.conform("merge", "a.json")
    assert 1_000_000 < github.stat().st_size <= 1 << 20
    assert "160 failed" in github.read_text()
    assert "did not fit" in github.read_text()
