"""A base that does not know a step's arguments fails without having looked at the input."""

import re

from msgspec.structs import replace

from conform.model.findings import Finding
from conform.model.subject import Subject, Subjects

ADVICE = (
    "choose a base that knows the step's arguments or, if that message is the bug, "
    "set `misuse = []` under [subject]"
)
_USUAL_WORDS = (
    r"(?m)^[Uu]sage: ",
    r"(?i)\b(?:bad|illegal|invalid|no such|unexpected|unknown|unrecogni[sz]ed) "
    r"(?:command.line )?(?:argument|flag|option)s?\W{1,4}-",
    r"flag provided but not defined: -",
)


def is_reason_of(doubt: Finding) -> bool:
    return doubt.help == ADVICE


def wary_of_usage_errors(subjects: Subjects) -> Subjects:
    """The same subjects, for which the usual words of a usage error are a `misuse` too."""
    named = {name: subject and _wary(subject) for name, subject in subjects.named.items()}
    return Subjects(_wary(subjects.main), named)


def _wary(subject: Subject) -> Subject:
    if subject.spec.misuse == ():
        return subject
    patterns = (*(subject.spec.misuse or ()), *map(re.compile, _USUAL_WORDS))
    return replace(subject, spec=replace(subject.spec, misuse=patterns))
