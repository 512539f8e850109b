"""`mutants --output`: what would these entries notice?

`mutants --output` drops a line, adds one, appends a word, changes a word, swaps two lines, and
changes the status. It damages the last step in which the subject printed or, if none did, a checked
file or what the compiled program printed. Variants are not tried. A loose check can be meant, so
the status is 1 only if an entry with output misses every damage but the last. `details.damage.KIND`
has `tried`, and the ids that `missed`.
"""

from conform.common.text import count, some
from conform.engine.damages import try_damages
from conform.engine.engine import Engine
from conform.model.entry import Rejection
from conform.model.findings import Finding, fault
from conform.model.layout import id_at
from conform.report import damages


def try_output_damage(engine: Engine) -> dict[str, dict[str, damages.Kinds]]:
    """For each group, what each of its passing entries noticed."""
    found = engine.select()
    tried = try_damages(engine.runner, found, engine.prepare(found))
    by_id = {noticed.result.id: noticed.kinds for noticed in tried}
    engine.report.details["damage"] = damages.details(by_id)
    if not tried:
        advice = "only entries that pass are tried; see `conform run`"
        raise fault("no-evidence", "no selected entry passes, so nothing was damaged", help=advice)
    if left := [each.id for each in found if each.id not in by_id]:
        engine.note(f"{count(len(left), 'entry was', 'entries were')} not tried: {some(left, 3)}")
    for noticed in tried:
        result = noticed.result
        if noticed.is_blind:
            message = "it passes with any of these damages to the subject's output"
            advice = "give that output a golden, or an assertion that could fail"
            result = result.failing(Finding("mutant-survived", message, result.path, help=advice))
        engine.record([result])
    groups: dict[str, dict[str, damages.Kinds]] = {}
    for each in found:
        if each.id in by_id and not isinstance(each, Rejection):
            groups.setdefault(id_at(each.group), {})[each.id] = by_id[each.id]
    return groups
