"""A generated case: its program, its right verdicts, and the damage that it must notice."""

from dataclasses import dataclass

from hypothesis import strategies as st

from conform.common.damage import OF_TEXT
from laws.features import feature_sets
from laws.subject import answer_to

MOVING = ("blank-lines", "comments", "prepend")
WORDS = ("alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega")


@dataclass(frozen=True)
class Case:
    """It is the one entry of the group `name`. Its features are attributes too."""

    name: str
    features: dict
    program: tuple

    def __getattr__(self, name):
        if name not in self.__dict__.get("features", ()):
            raise AttributeError(name)
        return self.features[name]

    @property
    def id(self):
        leaf = {"file": "a.x", "section": "all.test/a", "transcript": "a.t"}.get(self.form, "a")
        return f"{self.name}/{leaf}"

    @property
    def modes(self):
        return [""] if self.config == "none" else ["a", "b"]

    @property
    def lists_codes(self):
        return self.answer in ("refuses", "messages", "header")

    @property
    def has_later_step(self):
        """It follows one whose annotated error would otherwise end the entry."""
        is_plain = self.variant in ("none", "crlf", "relocate") and self.gap == "none"
        return is_plain and (self.answer, self.settings) == ("annotations", "own")

    @property
    def is_pinned(self):
        """Its known wrong output is in golden/@gap/, so all else must be right."""
        return (self.gap, self.answer, self.config) == ("entry", "golden", "none")

    @property
    def is_exact(self):
        """Its annotations state whole messages, in order."""
        return self.answer == "annotations" and self.crlf_as_lf == "no"

    def id_in(self, mode):
        return f"{self.id}@{mode}" if mode else self.id

    def verdicts(self):
        """Those of the right subject."""
        gaps = {"none": [], "config": ["b"]}.get(self.gap, self.modes)
        return {self.id_in(mode): "gap" if mode in gaps else "passed" for mode in self.modes}

    def damages(self):
        """Each mode, whether it is in the variant, and a kind of damage that must show there."""
        found = []
        for mode in self.modes:
            is_known = self.gap == "entry" or (self.gap == "config" and mode == "b")
            is_excused = is_known and not self.is_pinned
            found += [(mode, False, kind) for kind in self._kinds(False, is_excused)]
            # Variants do not run after a failure.
            if self.variant != "none" and not is_known:
                found += [(mode, True, kind) for kind in self._kinds(True, self.gap == "variant")]
        return found

    def _kinds(self, in_variant, is_known):
        kinds = ["crash", "wrapped", "traceback", "leak"]
        kinds += {"server": ["stop-crash"], "dialogue": ["late-crash"]}.get(self.before, [])
        if in_variant and self.variant == "symlink-root":
            kinds.append("linked")
        if self.has_later_step:
            kinds.append("litter")
        # A known failure excuses any wrong answer with the same finding, and `contains` is loose.
        if is_known or (in_variant and (self.form, self.variant) == ("transcript", "different")):
            return kinds
        kinds += {"server": ["stop-status"], "dialogue": ["reply"]}.get(self.before, [])
        # In sh, the status of a pipe is that of its last command.
        if not (self.form == "transcript" and self.start == "pipe"):
            kinds.append("status")
        if in_variant and self.variant == "refused":
            return [*kinds, "code", "fewer-diagnostics", "more-diagnostics"]
        answer = answer_to(self.program)
        kinds += self._in_diagnostics(answer) + self._in_files()
        if self.lists_codes and not self.has_stdout_golden:
            return kinds
        kinds += [kind for kind in OF_TEXT if (kind, self.compare) != ("swap", "unordered")]
        if self.compare not in ("json", "jsonl", "spaces"):
            kinds.append("crlf")
            # In cram, a glob that ends with `*` also takes the `(no-eol)` of its line.
            if not (self.form == "transcript" and "pid" in self.program):
                kinds.append("no-newline")
        return kinds

    def _in_diagnostics(self, answer):
        if self.answer == "messages":
            return ["message", "level", "fewer-diagnostics"]
        kinds = ["more-diagnostics"]
        if answer.diagnostics:
            kinds += ["code", "line", "level", "fewer-diagnostics"]
        if self.lists_codes:
            return kinds
        if self.is_exact and answer.diagnostics:
            kinds.append("longer-message")
            if len(answer.diagnostics) > 1:
                kinds.append("first-comes-last")
        # A stream that holds annotated diagnostics may also hold quoted source and a summary.
        is_excused = self.answer == "annotations" and answer.diagnostics
        return [
            *kinds,
            "unreadable",
            "whole-file",
            *(["message"] if answer.diagnostics else []),
            *([] if is_excused else ["noise"]),
        ]

    def _in_files(self):
        if self.output == "none":
            return []
        more = ["more-files"] if self.form == "transcript" else ["more-files", "executable"]
        return ["file", "no-file", *(more if self.output == "tree" else [])]

    @property
    def has_stdout_golden(self):
        """A refusal's output is compared only if it has one."""
        if self.lists_codes:
            return self.compare != "exact" or self.normalize == "yes" or self.variant == "different"
        return self.answer in ("golden", "implied") or (
            self.answer == "expect" and self.compare != "exact"
        )


def statements_for(case):
    """Those that the case's features need."""
    needed = {
        "pid": case.compare == "wildcard" and (case.answer, case.variant) != ("session", "oracle"),
        "time": case.normalize == "yes",
        "lib": case.fixture != "none",
        "put made": case.output != "none",
        "mode": case.variant == "different"
        or (case.config != "none" and case.answer not in ("expect", "session")),
    }
    statements = [statement for statement, is_needed in needed.items() if is_needed]
    place = {"entry": ".", "variant": "v", "config": "b"}.get(case.gap)
    if case.lists_codes:
        return [*statements, f"bad known {place or ''}".strip()]
    return [*statements, f"oops known {place}"] if place else statements


def may_have_diagnostics(case):
    if case.answer == "expect" or case.variant == "refused":
        return False
    if case.answer == "annotations":
        return case.variant != "different"
    # A golden's text does not follow lines, and an assertion of a variant holds a whole session.
    return case.variant not in MOVING and (case.answer, case.variant) != ("session", "different")


@st.composite
def cases(draw, name, without=()):
    case = Case(name, draw(feature_sets(without)), ())
    first, second, third = (f"{word}{name}" for word in draw(st.permutations(WORDS))[:3])
    body = statements_for(case)
    if may_have_diagnostics(case) and not case.lists_codes:
        body += draw(
            st.lists(st.sampled_from([f"odd {first}", f"bad {second}", f"bad {third}"]), max_size=3)
        )
    if draw(st.booleans()):
        body.append(f"say \\\n{third}")
    head = (f"name {name}", f"style {case.compare}", f"say {first}", f"say {second}")
    return Case(name, case.features, (*head, *draw(st.permutations(body))))


def corpora(without=()):
    """Several cases share the cost of starting conform."""
    sizes = st.sampled_from([8, 4, 1])
    return sizes.flatmap(lambda size: st.tuples(*(cases(f"g{n}q", without) for n in range(size))))
