"""Every form, in the order in which a step is judged."""

from conform.model.entry import Entry
from conform.model.forms import Form


def _may_list_codes(entry: Entry) -> bool:
    return bool(entry.refuses or entry.variants)


def _may_assert(entry: Entry) -> bool:
    in_steps = any(step.expect or step.ran or step.dialogue or step.asserts for step in entry.steps)
    return in_steps or bool(entry.variants)


FORMS = (
    Form("conform.forms.statuses:Status"),
    Form("conform.forms.transcripts.dialect:Transcript", dialect="cram"),
    Form("conform.forms.annotations.dialect:Annotations", lambda entry: bool(entry.rules)),
    Form("conform.forms.codes:Codes", _may_list_codes),
    Form("conform.forms.goldens:GoldenFiles"),
    Form("conform.forms.assertions.check:Assertions", _may_assert),
)
