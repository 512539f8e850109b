"""Which style a suite is in, by its files alone."""

import posixpath
from collections.abc import Sequence

from conform.common.text import count, some
from conform.scaffold.adopt.annotated import annotated_draft, styles_in
from conform.scaffold.adopt.companions import companions
from conform.scaffold.adopt.cram import CRAM_COMMAND, cram_draft
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.examples import examples_drafts, looks_like_examples
from conform.scaffold.adopt.pairs import pairs_drafts, parallel_folders
from conform.scaffold.adopt.sections import headers_in, likely_cases, sections_draft
from conform.scaffold.adopt.survey import TURNT, Style, Survey, cannot_tell
from conform.scaffold.adopt.turnt import turnt_drafts

Choices = list[Draft]
"""Drafts for one group, of which the trials keep one."""
_NO_STYLE = (
    "give the command that runs it today, as in --runner 'make test'; or name the cases and their "
    "output, as in --match '*/input.c' --golden output.txt"
)


def scripted_style(survey: Survey) -> Style | None:
    """A style whose files say how the subject starts, if the suite has one."""
    if any(posixpath.basename(name) == TURNT for name in survey.files):
        return "turnt"
    return "cram" if _transcripts(survey) else None


def _transcripts(survey: Survey) -> list[str]:
    names = (name for name in survey.candidates if name.endswith(".t"))
    return [name for name in names if CRAM_COMMAND.search(survey.text(name))]


def style_of(survey: Survey) -> Style:
    if scripted_style(survey) == "turnt":
        return "turnt"
    found = {style: len(names) for style, names in styles_in(survey, survey.candidates).items()}
    if transcripts := _transcripts(survey):
        found["cram"] = len(transcripts)
    ranked = sorted(found, key=lambda style: -found[style])
    paired = sum(sum(templates.values()) for templates in companions(survey).values())
    cases = likely_cases(survey)
    has_sections = bool(headers_in(survey, cases)) and paired * 2 < len(cases)
    rivals = len(cases) if has_sections else paired
    if ranked and found[ranked[0]] * 10 >= rivals:
        return _commonest(survey, ranked, found)
    if has_sections and not survey.wanted.golden:
        return "sections"
    mirrored = max((times for _, times in parallel_folders(survey)), default=0)
    if looks_like_examples(survey) and not _is_mirrored(survey, mirrored):
        return "examples"
    if paired or mirrored or survey.wanted.golden:
        return "pairs"
    raise cannot_tell(f"{survey.wanted.path} is in no style that `adopt` knows", _NO_STYLE)


def _is_mirrored(survey: Survey, mirrored: int) -> bool:
    """A few folders that hold the same names are inputs and answers, and no examples."""
    folders = {posixpath.dirname(name) for name in survey.candidates}
    suffixes = {(posixpath.dirname(n), posixpath.splitext(n)[1]) for n in survey.candidates}
    return mirrored >= len(folders) and len(suffixes) == len(folders)


def _commonest(survey: Survey, ranked: Sequence[Style], found: dict[Style, int]) -> Style:
    if len(ranked) > 1 and found[ranked[1]] * 5 > found[ranked[0]]:
        options = " or ".join(f"--style {style}" for style in ranked)
        raise cannot_tell(
            f"its files are in several styles: {some(ranked)}", f"choose with {options}"
        )
    survey.lost += (f"{count(found[style], 'file')} in the {style} style" for style in ranked[1:])
    return ranked[0]


def drafts_in(survey: Survey, style: Style) -> list[Choices]:
    if style == "turnt":
        return [[draft] for draft in turnt_drafts(survey)]
    if style == "cram":
        return [[cram_draft(survey)]]
    if style == "pairs":
        return [pairs_drafts(survey)]
    if style == "examples":
        return [examples_drafts(survey)]
    if style == "sections":
        cases = likely_cases(survey)
        return [[sections_draft(survey, cases, headers_in(survey, cases))]]
    return [[annotated_draft(survey, style)]]
