"""Writing generated cases as a project."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from laws.subject import DAMAGER, LAUNCHER, LIB_WORD, PATTERN, RULES, answer_to
from support import README, Project

CONFIG = {
    "format": 2,
    "subject": {"command": "{source}/src/tool", "names": "tool", "version": "--version"},
    "subjects": {"reference": {"command": "{source}/reference/tool"}},
    "refusal": {"pattern": PATTERN, "levels": "error"},
}
PREPARED = {"made": {"step": [{"name": "make", "args": "-", "input": f"put {LIB_WORD}\n"}]}}
ABOUT = {"guards": "#7", "method": "from the rules"}
USUAL = ("main.stdout", "main.stderr", "main.exit")


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def slug(golden):
    return golden.replace("@", "at-").replace("/", "-")


@contextmanager
def project_of(cases, program=None):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(os.path.realpath(folder)))
        project.command = (program,) if program else project.command
        is_prepared = any(case.fixture == "prepared" for case in cases)
        project.config(tomli_w.dumps(CONFIG | ({"fixture": PREPARED} if is_prepared else {})))
        for top in ("src", "reference"):
            project.write(f"{top}/tool", LAUNCHER)
            project.write(f"{top}/rules.awk", RULES.encode())
            project.write(f"{top}/damager.py", DAMAGER.encode())
            project.write(f"{top}/damage", "")
        project.write("fixtures/helper/run.sh", '. "${0%/*}/flags.sh"\ntool $flags "$@"\n')
        project.write("fixtures/helper/flags.sh", "flags= #--version\n")
        project.write("fixtures/lib/out/made.txt", f"{LIB_WORD}\n")
        for case in cases:
            for name, text in Layout(case).files.items():
                project.write(name, text.encode())
        yield project


def plant(project, case, mode, in_variant, kind):
    top = "reference" if in_variant and case.variant == "subject" else "src"
    place = mode if mode == "all" else (mode or "a") + ("v" if in_variant else "")
    with open(project.root / top / "damage", "a") as file:
        print(case.name, place, kind, file=file)


def verdicts_of(cases):
    return {name: verdict for case in cases for name, verdict in case.verdicts().items()}


class Layout:
    """The files of one case. `input`, `answers` and `settings` say where its parts are."""

    def __init__(self, case):
        self.case, self.answer = case, answer_to(case.program, case.modes[0])
        self.group, self.own, self.goldens = {}, {}, {}
        self.keys = self.own if case.settings == "own" else self.group
        self.source = text_of(case.program)
        self.files, self.answers = {}, {}
        self._add_surroundings()
        self._add_step()
        self._add_answer()
        self._add_variant()
        self._add_gap()
        getattr(self, f"_as_{case.form}")()
        self.settings = f"corpus/{case.name}/group.toml"
        self.files[self.settings] = tomli_w.dumps(self.group)

    def _add_surroundings(self):
        case, defaults = self.case, {}
        if case.config != "none":
            keys = {
                "env": lambda mode: {"env": {"MODE": mode}},
                "args": lambda mode: {"extra_args": f"--mode {mode}"},
            }
            self.group["config"] = [
                {"name": mode, **keys[case.config](mode)} for mode in case.modes
            ]
        if case.fixture != "none":
            name = "lib" if case.fixture == "plain" else "made"
            self.keys["fixtures"] = [name]
            defaults["env"] = {"LIB": f"{{work}}/../{name}"}
        if case.start == "helper":
            defaults.setdefault("env", {})["HELPER"] = "{root}/fixtures/helper/run.sh"
        if case.normalize == "yes":
            self.keys["normalize"] = [{"pattern": r"\bt\d+", "replace": "tN"}]
        if case.crlf_as_lf == "yes":
            defaults["crlf_as_lf"] = True
        self.group["defaults"] = defaults

    def _add_step(self):
        case = self.case
        is_default = case.settings == "inherited" and case.start != "pipe"
        has_one_file = case.form in ("folder", "archive") and is_default
        file = "{file}" if case.form in ("file", "section") or has_one_file else "a.x"
        self.step = {
            "args": {"args": file},
            "script": {"run": ["sh", "-c", 'exec "$CONFORM_SUBJECT" "$@"', "sh", "{args}", file]},
            "helper": {"shell": f'sh "$HELPER" {{args}} {"a.x" if has_one_file else file}'},
            "pipe": {"shell": f"tool {{args}} {file} | cat"},
            "stdin": {"args": "-", "stdin": file},
        }[case.start] | {"name": "main"}
        if case.compare != "exact":
            self.step["stdout"] = case.compare
        if case.output == "tree":
            self.step["tree"] = "out"
        if case.form == "transcript":
            return
        # An entry with codes inherits no step, but may take that of [refusal].
        (self.own if case.lists_codes else self.keys)["step"] = [*self._steps_before(), self.step]
        if case.has_later_step:
            self.own["step"].append({"name": "later", "run": ["true"], "absent": ["litter"]})

    def _steps_before(self):
        turns = [{"expect": r"\? "}, {"send": "word"}, {"expect": "got word"}]
        return {
            "nothing": [],
            "server": [{"name": "server", "args": f"--serve {self.case.name}", "ready": "up"}],
            "dialogue": [{"name": "talk", "args": f"--ask {self.case.name}", "dialogue": turns}],
        }[self.case.before]

    def _stdout(self, mode):
        lines = answer_to(self.case.program, mode).stdout
        return text_of(reversed(lines) if self.case.compare == "unordered" else lines)

    def _add_answer(self):
        case, answer = self.case, self.answer
        if case.has_stdout_golden:
            self.goldens["main.stdout"] = self._stdout(case.modes[0])
            if self._stdout(case.modes[-1]) != self.goldens["main.stdout"]:
                self.goldens["@b/main.stdout"] = self._stdout("b")
        if answer.made and case.form != "transcript" and case.output != "asserted":
            self.goldens["main.files/out/made.txt"] = f"{answer.made}\n"
        if case.answer in ("golden", "implied") and answer.diagnostics:
            self.goldens["main.stderr"] = text_of(answer.diagnostics)
            self.goldens["main.exit"] = f"{answer.status}\n"
        if case.answer == "implied":
            self.group["entries"] = {
                "**": {"golden": {"main.stdout": self.goldens.pop("main.stdout")}}
            }
        elif case.answer == "refuses":
            self.goldens["refuses.txt"] = text_of(
                f"{one.code}@a.x:{one.line}" for one in answer.diagnostics
            )
        elif case.answer == "messages":
            self.goldens["refuses.txt"] = text_of(f'"{one.message}"' for one in answer.diagnostics)
        elif case.answer == "expect" and case.has_stdout_golden:
            self.step["expect"] = [{"contains": case.program[3].split()[1]}]
        elif case.answer == "expect":
            self.step["expect"] = [{"equals": self._stdout(case.modes[0])}]
            if self._stdout(case.modes[-1]) != self._stdout(case.modes[0]):
                self.step["expect"] = [{"matches": self._either_mode()}]
        elif case.answer == "annotations":
            self._annotate()
        if case.output == "asserted":
            made = {"file": "out/made.txt", "equals": f"{answer.made}\n"}
            self.step["expect"] = [*self.step.get("expect", ()), made]

    def _either_mode(self):
        return r"\A" + self._stdout("a").replace("ina", "in[ab]") + r"\Z"

    def _annotate(self):
        self.keys["annotation"] = [{"comment": "#", "step": "main"}]
        if self.case.is_exact:
            self.keys["annotation"][0] |= {"match": "whole", "ordered": True}
        lines = self.source.splitlines()
        for one in self.answer.diagnostics:
            lines[one.line - 1] += f"  #~ {one.level}[{one.code}]: {one.message}"
        by_mode = [self._stdout(mode).splitlines() for mode in self.case.modes]
        for texts in zip(*by_mode, strict=True):
            if len(set(texts)) == 1:
                lines.append(f"#~ stdout: {texts[0]}")
            else:
                lines += [
                    f"#~@{mode} stdout: {text}" for mode, text in zip("ab", texts, strict=True)
                ]
        self.source = text_of(lines)

    def _add_variant(self):
        case = self.case
        if case.variant == "none":
            return
        bug = "v" if case.gap == "variant" else ""
        variant = {
            "crlf": {"transform": "crlf", "paths": "a.x"},
            "blank-lines": {"transform": "blank-lines", "paths": "a.x"},
            "comments": {"transform": "comments", "paths": "a.x", "prefix": "#"},
            "relocate": {"transform": "relocate"},
            "symlink-root": {"transform": "symlink-root"},
            "append": {"rewrite": ["sh", "-c", "echo '# end' >>a.x"]},
            "prepend": {"rewrite": ["sh", "-c", "{ echo; echo '# top'; cat a.x; } >b; mv b a.x"]},
            "values": {"values": ["p", "q r"], "env": {"TAG": "{value}"}},
            "different": {"outcome": "different", "env": {"VAR": "v"}},
            "refused": {
                "outcome": "refused",
                "refuses": ["E1"],
                "files": {"a.x": f"name {case.name}\nbad new {bug}\n"},
            },
            "subject": {"subject": "reference"},
            "oracle": {"oracle": "reference", "env": {"TRUSTED": "1"}},
        }[case.variant]
        self.keys["variant"] = [
            variant | {"name": "v", "env": {"IN": "v", **variant.get("env", {})}}
        ]
        if case.variant == "different" and case.form == "transcript":
            self.keys["variant"][0]["expect"] = [{"contains": "inv"}, {"lacks": "wrong"}]
        elif case.variant == "different":
            self.goldens["@v/main.stdout"] = self._stdout("v")

    def _add_gap(self):
        case = self.case
        if case.gap == "none":
            return
        is_refusal = case.lists_codes or (case.gap, case.variant) == ("variant", "refused")
        is_asserted = case.answer == "expect" and not case.has_stdout_golden
        is_asserted &= case.gap != "variant" or case.variant not in ("different", "oracle")
        is_asserted |= (case.gap, case.form, case.variant) == ("variant", "transcript", "different")
        findings = (
            ["missing-code", "extra-code"]
            if is_refusal
            else ["expect-failed" if is_asserted else "golden-mismatch"]
        )
        if case.answer == "messages" and (case.gap, case.variant) != ("variant", "oracle"):
            findings = ["missing-code"]
        if case.is_pinned:
            self.goldens["@gap/main.stdout"] = self.goldens["main.stdout"].replace("known", "wrong")
        scope = {"variant": {"variant": "v"}, "config": {"configs": ["b"]}}.get(case.gap, {})
        self.own["gap"] = {"reference": "#8", "findings": findings, **scope}

    def _members(self):
        goldens = {
            name if name == "refuses.txt" else f"golden/{name}": text
            for name, text in self.goldens.items()
        }
        return {"entry.toml": tomli_w.dumps(self.own), "a.x": self.source, **goldens}

    def _as_folder(self):
        top = f"corpus/{self.case.id}"
        self.files = {
            f"{top}/{name}": text
            for name, text in ({"README.md": README} | self._members()).items()
        }
        self.input = f"{top}/a.x"
        self.answers = {
            name: f"{top}/{name if name == 'refuses.txt' else f'golden/{name}'}"
            for name in self.goldens
        }

    def _as_archive(self):
        self.input = f"corpus/{self.case.id}.txtar"
        self.files[self.input] = README + "".join(
            f"-- {name} --\n{text}" for name, text in self._members().items()
        )
        self.answers = dict.fromkeys(self.goldens, self.input)

    def _in_place(self, name, **keys):
        self.top = f"suites/{self.case.name}"
        self.input = f"{self.top}/{name}"
        self.group |= {"provenance": ABOUT, "cases": {"from": f"{{source}}/{self.top}", **keys}}
        if self.own:
            self.group.setdefault("entries", {}).setdefault("**", {}).update(self.own)

    def _places(self):
        usual = USUAL if self.case.answer in ("golden", "implied") else ()
        return {name: slug(name) for name in (*usual, *self.goldens)}

    def _beside_input(self, start):
        self.files[self.input] = self.source
        self.answers = {name: f"{self.top}/{start}{slug(name)}" for name in self.goldens}
        self.files |= {self.answers[name]: text for name, text in self.goldens.items()}

    def _as_file(self):
        self._in_place(
            "a.x",
            match="*.x",
            golden={name: f"{{stem}}.{end}" for name, end in self._places().items()},
        )
        self._beside_input("a.")

    def _as_example(self):
        self._in_place("a/a.x", match="*/", golden=self._places())
        self._beside_input("a/")

    def _as_section(self):
        members = {
            rf"^\[{end}\]$": name if name == "refuses.txt" else f"golden/{name}"
            for name, end in self._places().items()
        }
        members = {pattern.replace(".", r"\."): name for pattern, name in members.items()}
        split = r"^\[case (?P<name>\w+)(?: (?P<codes>.+))?\]$"
        self._in_place(
            "all.test",
            match="*.test",
            split=split,
            main="a.x",
            members=members,
            marker=r"^\[[a-z]",
            escape=r"^\\(?=\[)",
        )
        codes = "".join(
            f" {one.code}:{one.line}"
            for one in self.answer.diagnostics
            if self.case.answer == "header"
        )
        goldens = "".join(f"[{slug(name)}]\n{text}" for name, text in self.goldens.items())
        self.files[self.input] = (
            f"A remark.\n[case a{codes}]\n{self.source}\\[] # A statement that does nothing.\n{goldens}"
        )
        self.answers = dict.fromkeys(self.goldens, self.input)

    def _as_transcript(self):
        case, answer = self.case, self.answer
        self._in_place("a.x", match="*.t", dialect="cram")
        command = {
            "args": 'tool "$TESTDIR/a.x"',
            "script": '"$CONFORM_SUBJECT" "$TESTDIR/a.x"',
            "helper": 'sh "$HELPER" "$TESTDIR/a.x"',
            "pipe": 'tool "$TESTDIR/a.x" 2>&1 | cat',
            "stdin": 'tool - <"$TESTDIR/a.x"',
        }[case.start]
        said = [
            "in[ab] (re)" if line in ("ina", "inb") else line.replace("p[..]", "p* (glob)")
            for line in answer.stdout
        ]
        lines = [f"$ {command}", *said, *answer.diagnostics]
        if answer.status and case.start != "pipe":
            lines.append("[1]")
        if answer.made:
            lines += [f"$ cat out/{'*' if case.output == 'tree' else 'made.txt'}", answer.made]
        self.answers = {"session": f"{self.top}/a.t"}
        self.files = {
            self.input: self.source,
            f"{self.top}/a.t": "A remark.\n" + text_of(f"  {line}" for line in lines),
        }
