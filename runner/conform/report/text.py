"""Findings and results as lines of text. The console, JUnit and GitHub all show these."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from glob import escape

from msgspec import Struct

from conform.common.text import count, escaped, shell_line, visible
from conform.model.codes import CODES
from conform.model.findings import Detail, Finding
from conform.model.layout import DATA_FOLDERS, SETTINGS_FILES, corpus_path
from conform.model.results import Report, Result
from conform.model.subject import Identity

GUIDE = "   :  "
"""What starts a line that marks changed words. It is as wide as the lead and the sign above."""
_RUNS_SHOWN = 2
_IN_ASCII = {"…": "...", "→": "->"}
_OWN_PATH = (
    rf"(?:{'|'.join(DATA_FOLDERS)}|mutants)/|(?:{'|'.join(map(re.escape, SETTINGS_FILES))})\b"
)


class Context(Struct, frozen=True):
    """How the user called conform, so that places and commands work from where they stand."""

    root: str = ""
    """The folder of conform.toml, relative to the current one."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """Options to repeat before and after the command's name."""

    def command(self, name: str, options: Sequence[str] = (), entries: Sequence[str] = ()) -> str:
        words = [*self.after, *options]
        if any(entry.startswith("-") for entry in entries):
            words += ["--", *entries]
        else:
            words = [*entries, *words]
        return shell_line(["conform", *self.before, name, *words])

    def path(self, path: str) -> str:
        inside = self.root not in ("", ".") and path[:1] not in "/$" and not os.path.isabs(path)
        return visible(posixpath.normpath(f"{self.root}/{path}") if inside else str(path))

    def with_paths(self, text: str, path: str = "") -> str:
        """A message whose paths start at the corpus, with paths from where the user stands.

        `path` is the one that it is about. What it quotes in back-ticks stays as it is.
        """

        def respelt(match: re.Match[str]) -> str:
            if match["quoted"]:
                return match[0]
            if match["whole"]:
                return shell_line([self.path(match[0])])
            return self.path(match[0]) + ("/" if match[0].endswith("/") else "")

        # Most texts do not name the path, and those share one compiled pattern.
        is_named = path and visible(str(path)) in text
        own = re.escape(visible(str(path))) if is_named else "(?!)"
        if not is_named and not re.search(_OWN_PATH, text):
            return text
        pattern = (
            rf"(?P<quoted>`[^`]*`)|(?<![^\s(])"
            rf"(?:(?P<whole>{own}(?![^\s:,;)]))|{own}/|{_OWN_PATH})"
        )
        return re.sub(pattern, respelt, text)

    def headline(self, finding: Finding, entry: str = "") -> str:
        """The message, after the entry and the step unless it names its place itself."""
        about, message = _about(finding, entry), visible(finding.message)
        return about + self.with_paths(message, finding.path)

    def advice(self, finding: Finding) -> str:
        return self.with_paths(advice(finding), finding.path)

    def place(self, finding: Finding) -> str:
        path = self.path(finding.path)
        return f"{path}:{finding.real_line}" if finding.real_line else path

    def bless_all_but(self, entries: Iterable[str]) -> str:
        options = [f"--exclude={escape(entry)}" for entry in entries]
        return self.command("run", ["--bless", *options])

    def repeat(self, entry: str, finding: Finding) -> str:
        options = []
        if finding.variant and finding.variant[0] == "-":
            options += [f"--variant={finding.variant}"]
        elif finding.variant:
            options += ["--variant", finding.variant]
        if finding.seed is not None:
            options += ["--seed", str(finding.seed)]
        return self.command("run", options, [entry])


def where(finding: Finding) -> str:
    """The run and the step that a finding is about."""
    parts = [f"variant {finding.variant}"] if finding.variant else []
    if finding.seed is not None:
        parts.append(f"seed {finding.seed}")
    if finding.value is not None:
        parts.append(f"value `{finding.value}`")
    if finding.step:
        parts.append(f"step {finding.step}")
    return ", ".join(parts)


def _about(finding: Finding, entry: str) -> str:
    about = ", ".join(filter(None, (entry, where(finding))))
    names_itself = finding.path and finding.path in finding.message
    names_itself = names_itself or (entry and corpus_path(entry) in finding.message)
    return visible(f"{about}: ") if about and not names_itself else ""


def headline(finding: Finding, entry: str = "") -> str:
    """The headline for a reader who stands nowhere, so its paths start at the corpus."""
    return _about(finding, entry) + visible(finding.message)


def advice(finding: Finding) -> str:
    """The next thing to do."""
    usual = CODES[finding.code].help if finding.code in CODES else ""
    return visible(finding.help or usual)


def detail_lines(detail: Detail) -> Iterator[str]:
    """Where only part of a line has changed, a line of `^` below it marks that part."""
    from conform.report.excerpts import as_text, lines_of
    from conform.report.marks import marks

    changed = marks(lines_of(detail))
    for index, line in enumerate(as_text(detail)):
        yield f"   | {line}"
        if spans := changed.get(index):
            marked = {column for span in spans for column in range(*span)}
            yield GUIDE + "".join("^" if n in marked else " " for n in range(spans[-1][1]))


def in_encoding(lines: Iterable[str], encoding: str | None) -> Iterator[str]:
    """Each character that a log cannot hold is spelt out, and marks keep their place."""
    above: list[str] = []
    for line in lines:
        if above and line.startswith(GUIDE):
            line = "".join(mark * len(spelt) for mark, spelt in zip(line, above, strict=False))
        above = []
        if encoding and not line.isascii() and encoding.lower() != "utf-8":
            above = [
                c if c.encode(encoding, "ignore") else _IN_ASCII.get(c) or escaped(c) for c in line
            ]
        yield "".join(above) or line


def finding_lines(
    finding: Finding, context: Context, entry: str = "", level: str = "error"
) -> Iterator[str]:
    yield f"{level}[{finding.code}]: {context.headline(finding, entry)}"
    if finding.path:
        yield f"  --> {context.place(finding)}"
    yield from detail_lines(finding.detail)
    if finding.change:
        yield "  how the variant changed the input:"
        yield from detail_lines(finding.change)
    yield f"  help: {context.advice(finding)}"


def failure_lines(result: Result, context: Context, *, repeat: bool = True) -> Iterator[str]:
    """Each finding, why the entry exists, and how to repeat it."""
    runs: dict[str | None, list[tuple[int | None, str | None]]] = {}
    repeats: dict[str, None] = {}
    kinds_shown = set()
    for finding in result.findings:
        seen = runs.setdefault(finding.variant, [])
        if (finding.seed, finding.value) not in seen:
            seen.append((finding.seed, finding.value))
        # A later run is shown too if it fails in a new way, such as a crash among mismatches.
        if len(seen) <= _RUNS_SHOWN or (finding.variant, finding.code) not in kinds_shown:
            kinds_shown.add((finding.variant, finding.code))
            yield from finding_lines(finding, context, result.id)
            repeats[context.repeat(result.id, finding)] = None
    for variant in result.variants:
        if variant.failures > _RUNS_SHOWN:
            share = f"{variant.failures} of {variant.runs} runs"
            yield f"  variant {visible(variant.name)} fails in {share}"
    if result.status != "rejected":
        about = result.provenance
        if why := about.guards or about.feature:
            yield f"  {'guards' if about.guards else 'feature'}: {visible(why)}"
        if repeat:
            yield from (f"  repeat: {command}" for command in repeats)


def remarks(result: Result) -> list[str]:
    """What a reader should know beside the status: skips, gaps and variant runs."""
    notes = [result.reason] if result.reason else []
    if result.status == "gap" and result.gap:
        kind = "flaky known failure" if result.gap.flaky else "known failure"
        notes.append(f"{kind}: {result.gap.reference}")
    if result.runs > 1:
        notes.append(f"{result.runs} runs")
    if result.left_out:
        notes.append(f"left out by `when`: {', '.join(result.left_out)}")
    if runs := sum(variant.runs for variant in result.variants):
        notes.append(count(runs, "variant run"))
    notes += [f"variant {v.name} skipped: {v.reason}" for v in result.variants if v.missing]
    return [visible(note) for note in notes]


def status_line(result: Result) -> str:
    notes = f"  ({'; '.join(found)})" if (found := remarks(result)) else ""
    return f"{result.label:<8} {result.id}{notes}"


def subject_line(identity: Identity) -> str:
    facts = [identity.version] if identity.version else []
    state = "with edited or untracked files" if identity.dirty else "clean"
    label = "corpus at commit" if identity.installed else "commit"
    commit = f"{label} {identity.commit[:12]}, {state}"
    unknown = "commit unknown, since git failed" if identity.git_error else "no commit"
    facts.append(commit if identity.commit else unknown)
    facts.append("built" if identity.built else "no build ran")
    command = [identity.program, *identity.command[1:]] if identity.program else identity.command
    return f"{shell_line(command)} ({'; '.join(facts)})"


def counts(report: Report) -> Counter[str]:
    return Counter(result.label for result in report.entries)


def verdict(report: Report) -> str:
    if report.exit == 0:
        return "ok (partial)" if report.partial else "ok"
    return {1: "FAILED", 2: "ERROR", 3: "NO VERDICT"}.get(report.exit, "INTERRUPTED")


def summary(report: Report) -> str:
    if report.command == "sweep":
        from conform.report import sweeps

        return f"{verdict(report)}: {sweeps.counts(report)}, in {report.seconds:.2f} s"
    tally = counts(report)
    order = ("passed", "cached", "failed", "rejected", "gap", "skipped")
    parts = [f"{tally[status]} {status}" for status in order if tally[status]]
    if warm := sum(result.warm for result in report.entries):
        parts.append(f"{warm} started warm")
    if not_run := report.selected - len(report.entries):
        parts.append(f"{not_run} not run")
    if missing := sum(v.missing for result in report.entries for v in result.variants):
        parts.append(f"{count(missing, 'variant')} skipped")
    if report.findings:
        parts.append(count(len(report.findings), "other error" if parts else "error"))
    if warnings := len(report.warnings):
        parts.append(count(warnings, "warning"))
    origins = Counter(result.golden for result in report.entries)
    goldens = f" ({origins['pinned']} pinned, {origins['recorded']} recorded)"
    shown = goldens if origins["pinned"] or origins["recorded"] else ""
    return f"{verdict(report)}: {', '.join(parts) or 'no entries'}{shown} in {report.seconds:.2f} s"
