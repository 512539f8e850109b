"""refuses.txt: the last step must be refused with exactly those codes."""

import pytest

from corpus.cases import REFUSAL, planted, step, unpinned
from support import MAIN_STEP, SH


def refused(listed, printed, codes="", *, status=1, files=None, **rest):
    """`printed` has a diagnostic in each part between commas."""
    script = f"printf '{printed.replace(',', chr(10))}\\n'; exit {status}"
    return unpinned(codes, script=script, files={"refuses.txt": listed, **(files or {})}, **rest)


E1, E2 = "error[E1]", "error[E2]"
CASES = {
    "exact": refused("E1\n", E1),
    "any-order": refused("E2\nE1\n", f"{E1},{E2}"),
    "dressed": refused("\ufeff# E9\r\ne1, E2 e1 # E8\r\n", f"{E1},{E2},{E1}"),
    "both-streams": unpinned(
        script=f"echo '{E1}'; echo '{E2}' >&2; exit 1", files={"refuses.txt": "E1 E2"}
    ),
    "missing": refused("E1 E2", E1, "missing-code", says="E2"),
    "extra": refused("E1", f"{E1},{E2}", "extra-code", says="E2"),
    "prefix": refused("E1", "error[E10]", "missing-code extra-code"),
    "only-quoted": refused("E1", f"see {E1}", "missing-code"),
    "too-often": refused("E1", f"{E1},{E1}", "extra-code"),
    "too-seldom": refused("E1 E1", E1, "missing-code"),
    "accepted": refused("E1", "fine", "wrong-exit missing-code", status=0),
    "printed-but-accepted": refused("E1", E1, "wrong-exit", status=0),
    "other-status": refused("E1", E1, "wrong-exit", status=2),
    "sets/repeats": refused("E1 E2 E2", f"{E1},{E1},{E2}"),
    "sets/missing": refused("E1 E2", f"{E1},{E1}", "missing-code"),
    "sets/extra": refused("E1 E1", f"{E1},{E2}", "extra-code"),
    "further": refused("E1\n...\n", f"{E2},{E1},error"),
    "further-but-missing": refused("E1\n...\n", E2, "missing-code"),
    "further-alone": refused("...\n", E1, "no-golden"),
    "empty": refused("# none yet\n", E1, "no-golden"),
    "empty-beside-a-golden": refused("", E1, "no-golden", files={"golden/refusal.stdout": ""}),
    "uncoded": refused("E1 UNCODED", f"{E1},error"),
    "uncoded-unlisted": refused("E1", f"{E1},error", "extra-code", says="uncoded"),
    "place": refused("e1@src/a.c:3", f"./src/a.c:3: {E1}"),
    "place-in-the-copy": unpinned(
        script=f'printf "\\033[01m\\033[K$PWD/a.c:3: {E1}\\n"; exit 1',
        files={"refuses.txt": "E1@a.c:3"},
    ),
    "place-wrong-line": refused("E1@a.c:3", f"a.c:30: {E1}", "missing-code extra-code"),
    "place-wrong-file": refused("E1@a.c:3", f"A.c:3: {E1}", "missing-code extra-code"),
    "place-not-printed": refused("E1@a.c:3", E1, "missing-code extra-code"),
    "place-and-bare": refused("E1 E1@a.c:3", f"a.c:3: {E1},a.c:4: {E1}"),
    "placeless/pinned": refused("E1@a.c:3", E1, "bad-entry", says="`path`"),
    "colour": refused("E1", "\\033[1;31merror\\033(B\\033[m[E1]\\033[K\\r"),
    "normaliser-hides-nothing": refused(
        "E1", f"{E1},{E2}", "extra-code", toml="[[normalize]]\npattern = '.*E2.'\nreplace = ''"
    ),
    "with-a-golden": refused("E1", E1, files={"golden/refusal.stdout": f"{E1}\n"}),
    "against-a-golden": refused("E1", E1, "golden-mismatch", files={"golden/refusal.stdout": ""}),
    "last-step": refused("E1", E1, toml=step(name="first", args="-c true") + step()),
    "earlier-step": refused(
        "E1", E1, "wrong-exit", toml=step("stdout = 'ignore'", name="first") + step()
    ),
    "last-step-left-out": refused(
        "E1", E1, "bad-entry unread-setting", toml=step("when = 'x'"), says="`when`"
    ),
    "last-step-may-pass": refused("E1", E1, "bad-entry", toml=step("exit = [0, 1]")),
    "semicolons": refused("E1; E2", E1, "bad-entry", says="commas"),
    "bullets": refused("- E1", E1, "bad-entry"),
    "todo": refused("TODO", E1, "bad-entry"),
    "utf-16": refused("E1".encode("utf-16"), E1, "bad-entry", says="UTF-8"),
    "too-large": refused("E1\n" * 400_000, E1, "bad-entry", says="1 MiB"),
}
FILES = {
    "corpus/sets/group.toml": REFUSAL + "repeats = 'ignore'\n",
    "corpus/placeless/group.toml": "[refusal]\nargs = 'main.sh'\npattern = '(?P<code>E\\d)'\n",
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES, SH + MAIN_STEP + REFUSAL, FILES).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_codes_need_a_dialect(project):
    refused("E1", E1).plant(project, "inherited")
    refused("E1", E1, toml=step()).plant(project, "own")
    ran = project.run()
    assert ran.statuses == {"inherited": "rejected", "own": "rejected"}
    assert all("[refusal]" in each["message"] for each in ran.findings())
