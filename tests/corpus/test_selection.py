"""Selectors: ids, groups, paths, globs, --class and --guards."""

import pytest

from corpus.cases import Case, planted
from support import MAIN_STEP, SH, conform

ABOUT = {
    "enum": "guards: #83\nclass: types.enum",
    "enums/a": "guards: Shadowed names, #837\nclass: types.enum, names.shadow",
    "enums/b[1]": "feature: #83",
    "enums/deep/a": "guards: #9\nclass: names.shadow",
}
ENUMS = ["enums/a", "enums/b[1]", "enums/deep/a"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    cases = {name: Case(readme=f"method: by hand\n{text}\n") for name, text in ABOUT.items()}
    return planted(tmp_path_factory, cases)


@pytest.mark.parametrize(
    ("words", "chosen"),
    [
        ("enum enums/b[1] enum", ["enum", "enums/b[1]"]),
        ("enums/", ENUMS),
        ("./corpus/enums/deep corpus/enum/golden/main.stdout", ["enum", "enums/deep/a"]),
        ("corpus", list(ABOUT)),
        ("*/a", ["enums/a"]),
        ("**/a", ["enums/a", "enums/deep/a"]),
        ("corpus/enum?", ENUMS),
        ("--class names.shadow", ["enums/a", "enums/deep/a"]),
        ("--class types enums", ["enums/a"]),
        ("--guards #83", ["enum"]),
        ("--guards shadowed --guards 9 --class names.*", ["enums/a", "enums/deep/a"]),
    ],
)
def test_selects(corpus, words, chosen):
    assert corpus.conform("list", *words.split()).stdout.splitlines() == chosen


def test_a_path_may_be_absolute_or_from_the_current_folder(corpus):
    folder = corpus.root / "corpus"
    ran = conform("list", "deep", "../enums/a", folder / "enum", cwd=folder / "enums")
    assert ran.stdout.split() == ["enum", "enums/a", "enums/deep/a"]


def test_a_path_is_read_from_where_conform_was_told_to_start(corpus):
    assert corpus.conform("-C", "corpus/enums/deep", "list", ".").stdout == "enums/deep/a\n"


def test_every_selector_must_match(corpus):
    unmatched = ["enums/aa", "enu", "z*", "", "..", "conform.toml", "[", "x" * 5000, "\udcff"]
    ran = corpus.run("enum", *unmatched)
    assert (ran.exit, ran.statuses) == (2, {})
    assert [each["code"] for each in ran.findings()] == ["no-match"] * len(unmatched)
    assert "did you mean `enums/a`?" in ran.stderr


@pytest.mark.parametrize("words", ["--class type", "--guards #83 --guards #8", "enum --guards #9"])
def test_every_filter_must_match(corpus, words):
    ran = corpus.run(*words.split())
    assert (ran.exit, ran.codes()) == (2, ["no-match"])


def test_the_whole_corpus_by_path_is_checked_as_a_whole(project):
    project.config(SH + MAIN_STEP + "[[variant]]\nname = 'v'\nentries = 'gone'\nargs = 'x'\n")
    project.entry("a", "echo hi", "hi\n")
    assert project.conform("check", ".").codes() == ["inert-variant"]


def test_a_glob_that_stops_at_a_folder_is_told_of_the_double_star(project):
    project.entry("group/amps", "echo hi", "hi\n")
    assert "try `**/*mp*`" in project.run("--exclude", "*mp*").output
