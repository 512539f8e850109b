"""`--repeat`: joining several runs of one entry. Nothing is retried until it is green."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from conform.model.findings import Finding
from conform.model.results import Result


def joined(runs: Sequence[Result]) -> Result:
    """One failing run fails the entry, and runs that disagree make it `flaky`."""
    failing = [each for each in runs if each.findings]
    result = replace(
        (failing or runs)[0],
        seconds=round(sum(each.seconds for each in runs), 4),
        runs=len(runs),
        failures=len(failing),
        kept=tuple(copy for each in runs for copy in each.kept),
        symptoms=frozenset(symptom for each in runs for symptom in each.symptoms),
    )
    ways = Counter(map(_way, runs))
    if len(ways) == 1 or (result.gap and result.gap.flaky and not failing):
        return result
    message = f"its {len(runs)} runs disagree: " + "; ".join(
        f"{n} {way}" for way, n in ways.most_common()
    )
    examples = {_way(each): each for each in reversed(failing)}.values()
    findings = (f for each in examples for f in each.findings if f.code != "gap-closed")
    advice = "if the known bug comes and goes, say `flaky = true` in [gap]" if result.gap else ""
    return result.failing(Finding("flaky", message, result.path, help=advice), *findings)


def _way(result: Result) -> str:
    codes = {each.code for each in (*result.findings, *result.known_findings)} - {"gap-closed"}
    if codes:
        return f"failed with {', '.join(sorted(codes))}"
    return "skipped" if result.status == "skipped" else "passed"
