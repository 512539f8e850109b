"""The manual is short, and names only what exists."""

import re

import click
import pytest

import reference
from conform.cli.main import cli
from manual.pages import MANUAL, REFERENCE, name_of, prose
from support import TOP, conform

FRONT = [TOP / name for name in ("README.md", "docs/adding.md", "docs/ci.md", "docs/bless.md")]


def words_in(pages):
    return sum(len(page.read_text().split()) for page in pages)


def test_it_is_short():
    assert words_in(FRONT) < 2500
    assert words_in(MANUAL) <= 14_000


def test_the_help_fits_a_screen_and_starts_with_the_everyday_commands():
    lines = conform("--help", cwd=TOP, env={"COLUMNS": 80}, report=False).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    commands = re.findall(r"(?m)^  ([a-z]+)  ", "\n".join(lines))
    assert commands == ["init", "new", "run", "witness", "contract"]


@pytest.mark.pinned
def test_the_reference_has_not_drifted_from_the_code():
    written = {path.name: path.read_text() for path in REFERENCE}
    assert written == reference.pages(), "run: tools/env python tools/reference.py"


@pytest.mark.parametrize("page", MANUAL + REFERENCE, ids=name_of)
def test_each_command_in_the_text_has_its_options(page):
    for name, rest in re.findall(r"`conform (?:-C \S+ )?([a-z]+)([^`]*)`", prose(page)):
        command = cli.get_command(click.Context(cli), name)
        assert command, name
        known = {flag for option in command.params for flag in option.opts} | {"--help"}
        assert known.issuperset(re.findall(r"(?<!\S)--[a-z-]+", re.sub(r'".*?"', "", rest)))


@pytest.mark.parametrize("page", MANUAL + REFERENCE, ids=name_of)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in slugs, target
