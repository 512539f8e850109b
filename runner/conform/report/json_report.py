"""The JSON report. Its fields are released: more may be added, but none changed or removed.

- `format` is 1. `command`, `exit`, `seconds`, `build_seconds`, `notes`, `classes` and
  `corpus_format` describe the run. `partial` is whether anything was left out on request.
- `findings` belong to no one entry, `error` is the one that ended the command, and `warnings` fail
  only under `--strict`.
- `subject` has `command`, `program`, `version`, `commit`, `dirty`, `built`, `git_error` and, in a
  shard, the hashes `changes` and `ignored`. If you name up to 100 entries, `dirty` leaves out edits
  to the others.
- `selected` counts the entries to run. `shard` is `"K/N"`, `selection` a hash of all shards' ids,
  and `not_applied` lists configurations with their reasons.
- `details` is particular to the command. Each of `details.causes` has an `id` that is the same in
  every run, `kind`, `text`, `hits`, and `entries` or, in a sweep, `files` and `example`.

Each of `entries`, which are sorted, has `id`, its parts `entry` and `config`, `path`, `seconds`,
`provenance`, `findings` and a `status`: `passed`, `failed`, `rejected`, `gap` or `skipped`.
`golden` is `pinned`, `recorded` or null. `cached`, `warm` and `runs` say how it ran, `reason` why
it was skipped, and `left_out` which steps `when` left out. `gap` is its table, and `kept` its
scratch copies. Each of `variants` has `name`, `status`, `runs`, `failures`, `reason` and `missing`.

A finding has `code`, `message`, `help`, and `path` and `line` from the folder of conform.toml.
`step`, `variant`, `seed`, `value` and `status` say which run showed it. `detail` is a diff or
output, and `change` what a variant changed; `detail_diff` and `change_diff` have their lines, each
with a `kind` (`same`, `old`, `new`, `heading` or `note`) and a `text`. `whole` is a diff that
`detail` cuts short, `source` the line that it is about, and `causes` its share of those.
"""

from typing import Any, Self

import msgspec
from msgspec import Struct

from conform.common.text import clip, some, text_of_file, visible, visible_lines
from conform.model.causes import Hits
from conform.model.entry import Provenance
from conform.model.findings import Detail, Finding, Line, notes
from conform.model.goldens import Origin
from conform.model.layout import corpus_path
from conform.model.results import ClassSummary, Report, Result, ScratchCopy, Status, VariantResult
from conform.model.schema.files import Gap
from conform.model.schema.values import parse_value
from conform.model.subject import Identity
from conform.report import causes, text
from conform.report.excerpts import as_text, lines_of

FORMAT = 1


class FindingJson(Struct, frozen=True):
    code: str
    message: str
    path: str = ""
    line: int | None = None
    step: str = ""
    variant: str | None = None
    seed: int | None = None
    value: str | None = None
    detail: str = ""
    help: str = ""
    status: int | None = None
    change: str = ""
    detail_diff: tuple[Line, ...] = ()
    """`detail` line by line, where it is a diff."""
    change_diff: tuple[Line, ...] = ()
    causes: tuple[Hits, ...] | None = None
    source: str = ""
    whole: tuple[Line, ...] = ()

    @classmethod
    def of(cls, finding: Finding) -> Self:
        return cls(
            code=finding.code,
            message=visible(finding.message),
            path=visible(str(finding.path)),
            line=finding.real_line,
            step=visible(finding.step),
            variant=finding.variant and visible(finding.variant),
            seed=finding.seed,
            value=finding.value and visible(finding.value),
            detail="\n".join(as_text(finding.detail)),
            help=text.advice(finding),
            status=finding.status,
            change="\n".join(as_text(finding.change)),
            detail_diff=_if_diff(finding.detail),
            change_diff=_if_diff(finding.change),
            causes=finding.causes and tuple(map(_printable, finding.causes)),
            source=visible_lines(finding.source),
            whole=tuple(lines_of(finding.whole)),
        )

    def to_model(self) -> Finding:
        fields = msgspec.structs.asdict(self)
        fields["code"] = visible(self.code)
        fields.pop("entry", None)
        for name in ("detail", "change"):
            as_notes = notes(*fields[name].split("\n")) if fields[name] else ()
            fields[name] = fields.pop(f"{name}_diff") or as_notes
        return Finding(**fields)


def _printable(hits: Hits) -> Hits:
    old, new = (text and visible_lines(text) for text in (hits.old, hits.new))
    return msgspec.structs.replace(hits, old=old, new=new, source=visible(hits.source))


def _if_diff(detail: Detail) -> tuple[Line, ...]:
    lines = lines_of(detail)
    return tuple(lines) if any(line.kind in ("old", "new") for line in lines) else ()


class WarningJson(FindingJson, frozen=True):
    entry: str | None = None


class ResultJson(Struct, frozen=True):
    id: str
    status: Status
    golden: Origin | None = None
    seconds: float = 0.0
    findings: tuple[FindingJson, ...] = ()
    provenance: Provenance = Provenance()
    reason: str = ""
    gap: Gap | None = None
    left_out: tuple[str, ...] = ()
    variants: tuple[VariantResult, ...] = ()
    cached: bool = False
    kept: tuple[ScratchCopy, ...] = ()
    path: str = ""
    entry: str = ""
    config: str | None = None
    warm: bool = False
    runs: int = 1

    @classmethod
    def of(cls, result: Result) -> "ResultJson":
        fields = {name: getattr(result, name) for name in cls.__struct_fields__}
        fields["findings"] = tuple(map(FindingJson.of, result.findings or result.known_findings))
        fields["path"] = visible(result.path)
        return cls(**fields)

    def to_model(self) -> Result:
        fields = msgspec.structs.asdict(self)
        fields["path"] = self.path or corpus_path(self.id)
        del fields["entry"]
        status, cached = fields.pop("status"), fields.pop("cached")
        state = "ran" if status in ("passed", "failed") else status
        fields["state"] = "cached" if cached else state
        findings = tuple(each.to_model() for each in fields.pop("findings"))
        fields["known_findings" if status == "gap" else "findings"] = findings
        return Result(**fields)

    @property
    def is_possible(self) -> bool:
        """Whether a run could have given it."""
        return (
            self.id.isprintable()
            and 0 <= self.seconds < 1e9
            and (self.status not in ("failed", "rejected") or bool(self.findings))
            and (self.status != "gap" or self.gap is not None)
            and (self.status != "passed" or not self.findings)
            and (self.status == "passed" or not self.cached)
        )


class ReportJson(Struct, kw_only=True):
    format: int
    exit: int
    error: FindingJson | None = None
    shard: str | None = None
    selected: int
    subject: Identity | None = None
    entries: list[ResultJson]
    command: str = "run"
    findings: list[FindingJson] = []
    warnings: list[WarningJson] = []
    corpus_format: int = 1
    not_applied: dict[str, str] = {}
    partial: bool = False
    notes: list[str] = []
    seconds: float = 0.0
    build_seconds: float = 0.0
    selection: str = ""
    classes: list[ClassSummary] = []
    details: dict[str, Any] = {}


def render(report: Report, _: text.Context) -> bytes:
    fields = {name: _published(value) for name, value in msgspec.structs.asdict(report).items()}
    fields["warnings"] = list(map(WarningJson.of, report.warnings))
    if report.command == "run":
        fields["details"]["causes"] = causes.published(report.entries)
    elif report.command == "sweep":
        from conform.report import sweeps

        fields["details"]["causes"] = sweeps.published(report)
    # Names and texts that were read from files are subclasses of str.
    document = msgspec.json.encode(ReportJson(format=FORMAT, **fields), enc_hook=str)
    # GitHub obeys `##[command]` anywhere in a log, and a report may be printed there.
    return document.replace(b"##[", b"##\\u005b") + b"\n"


def _published(value: Any) -> Any:
    """A value with each finding and result in it, however deep, in its published form."""
    if isinstance(value, Finding):
        return FindingJson.of(value)
    if isinstance(value, Result):
        return ResultJson.of(value)
    if isinstance(value, Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _published(each) for key, each in value.items()}
    return list(map(_published, value)) if isinstance(value, list | tuple) else value


def parse(data: bytes) -> Report:
    """Read a report back. A ValueError has what to say after the file's name."""
    try:
        source = text_of_file(data, errors="strict")
        document = msgspec.json.decode(source, type=ReportJson, dec_hook=parse_value)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise ValueError(f"is no report: {clip(str(error))}") from None
    if document.format != FORMAT:
        raise ValueError(f"has format {document.format}, and this release reads format {FORMAT}")
    if odd := [clip(each.id) for each in document.entries if not each.is_possible]:
        raise ValueError(f"has results that no run could give: {some(odd)}")
    fields = msgspec.structs.asdict(document)
    del fields["format"]
    fields["error"] = document.error and document.error.to_model()
    for name in ("entries", "findings", "warnings"):
        fields[name] = [each.to_model() for each in fields[name]]
    return Report(**fields)
