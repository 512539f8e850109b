"""Law 2. Add, misspell or misplace a case, an annotation, a golden or a key, and it acts or is reported.

Each slip either states something false, or spoils a name. So its group cannot rightly stay green.
"""

import json
import os
import tomllib

import tomli_w
from hypothesis import strategies as st

from laws.projects import Layout, project_of
from support import README

FALSE_ANNOTATIONS = [
    *(
        "#~ error[E5]",
        "# ~ error[E5]",
        "# ~error[E5]",
        "# ~ ERROR",
        "# ~ note: x",
        "#  ~ error",
        "# ~^ error",
    ),
    *(
        "#~ eror[E5]",
        "#~ stdot: x",
        "#~ stdout x",
        "#~error E5 x",
        "#~@c error",
        "# ~@a error",
        "# ~ stdout: x",
        "#~ exit 3",
    ),
]
FALSE_COMMANDS = [
    f"{indent}$ tool --version\n{indent}wrong\n"
    for indent in ("  ", "", " ", "   ", "    ", "\t", " \t")
]
FALSE_COMMANDS += [
    "  $tool --version\n  wrong\n",
    "\u00a0\u00a0$ tool --version\n\u00a0\u00a0wrong\n",
]
FALSE_DEFAULTS = {
    "expect": [{"contains": "never printed"}],
    "exit": 7,
    "max_output": 1,
    "signal": "SIGABRT",
    "ran": r"(\d+) never printed",
    "ready": "never printed",
    "stdin": "no-such-file",
    "cwd": "no-such-folder",
    "subject": "nobody",
}
MISNAMED = [
    "golden/main.stdot",
    "golden/mian.stdout",
    "golden/@c/main.stdout",
    "goldens/main.stdout",
    "golden/main.out",
]
MISNAMED += ["golden/main.files/none", "refuse.txt", "golden/refuses.txt", "Golden/main.stderr"]
MISNAMED += ["golden\\main.stderr"]


class Slips:
    """Each method whose name starts with `slip_` makes one, if it returns true."""

    def __init__(self, project, case, draw):
        self.project, self.case, self.draw, self.layout = project, case, draw, Layout(case)

    def one_of(self, items):
        return self.draw(st.sampled_from(list(items)))

    def change(self, name, edit):
        self.project.write(name, edit(self.project.read(name).decode()).encode())
        return True

    def change_settings(self, edit):
        settings = tomllib.loads(self.project.read(self.layout.settings).decode())
        if made := edit(settings):
            self.project.write(self.layout.settings, tomli_w.dumps(settings))
        return made

    def slip_annotation(self):
        if self.case.answer != "annotations":
            return False
        line = self.case.program[2]
        return self.change(
            self.layout.input,
            lambda text: text.replace(line, f"{line}  {self.one_of(FALSE_ANNOTATIONS)}", 1),
        )

    def slip_annotation_paths(self):
        """The rule that would read a false annotation fits no file."""
        rule = {"comment": "%", "paths": self.one_of(["*.xx", "src/*.x", "A.x"])}
        self.change_settings(
            lambda settings: settings.setdefault("annotation", []).append(rule) or True
        )
        return self.change(
            self.layout.input, lambda text: text.replace("style", "#  %~ error[E5]\nstyle", 1)
        )

    def slip_annotation_in_variant(self):
        variant = {"name": "added", "files": {"b.x": "say it  #~ error[E5]\n"}}
        if self.case.answer != "annotations" or "variant" in self.layout.own:
            return False
        return self.change_settings(
            lambda settings: settings.setdefault("variant", []).append(variant) or True
        )

    def slip_annotation_in_further_file(self):
        if self.case.form not in ("file", "section") or self.case.answer != "annotations":
            return False
        if "annotation" in self.layout.own:
            return False
        self.project.write(f"{self.layout.top}/lib/helper.y", "say it  #~ error[E5]\n")
        return self.change_settings(
            lambda settings: settings["cases"].update({"with": "lib/*"}) or True
        )

    def slip_annotation_as_comment(self):
        if (self.case.form, self.case.answer) != ("section", "annotations"):
            return False
        self.change_settings(lambda settings: settings["cases"].update(comment="^ #") or True)
        return self.change(
            self.layout.input, lambda text: text.replace("style", " #~^ error[E5]\nstyle", 1)
        )

    def slip_annotation_in_header(self):
        if self.case.answer != "annotations" or self.case.form not in ("archive", "section"):
            return False
        if "annotation" in self.layout.own:
            return False
        if self.case.form == "archive":
            return self.change(self.layout.input, lambda text: f"#~ exit: 7\n{text}")
        self.change_settings(
            lambda settings: settings["cases"].update(split=settings["cases"]["split"][:-1]) or True
        )
        return self.change(
            self.layout.input, lambda text: text.replace("[case a]", "[case a]  #~ exit: 7", 1)
        )

    def slip_replaced_rule(self):
        """A later table takes away the rule that would read a false annotation."""
        if self.case.form != "file" or "annotation" in self.layout.own:
            return False
        tables = {
            "*.x": {"annotation": [{"comment": "%"}]},
            "a.x": {"annotation": [{"comment": ";"}]},
        }
        self.change_settings(
            lambda settings: settings.setdefault("entries", {}).update(tables) or True
        )
        return self.change(self.layout.input, lambda text: f"{text}#  %~ exit: 7\n")

    def slip_marker(self):
        """A member's marker is incomplete, and the README would take its lines."""
        marker = self.one_of(["-- golden/main.files/none", "golden/main.files/none --"])
        return self.case.form == "archive" and self.change(
            self.layout.input, lambda text: text.replace(README, f"{README}\n{marker}\nE5\n")
        )

    def slip_output(self):
        """The last command gets a line that it never prints, with a wrong indent."""
        indent = self.one_of([" ", "\t", "\u00a0\u00a0"])
        return self.case.form == "transcript" and self.change(
            self.layout.answers["session"], lambda text: f"{text}{indent}wrong\n"
        )

    def slip_placeholder(self):
        """The input is always there, so this is false wherever the name is filled in."""
        if self.case.gap != "none" or self.case.form == "example" or "absent" in self.layout.step:
            return False
        name = self.one_of(["{file}", "{stem}.*", "{work}/a.*"])
        return self.change_settings(
            lambda settings: settings["defaults"].update(absent=[name]) or True
        )

    def slip_file_of_an_entry(self):
        if self.case.form != "example":
            return False
        name = self.one_of(["refuses.txt", "entry.toml", "golden/main.stderr"])
        if name in self.layout.answers:
            return False
        return self.project.write(f"{os.path.dirname(self.layout.input)}/{name}", "E5\n")

    def slip_configuration(self):
        """Its steps would fail, but the entry has its own."""
        config = {"name": "idle", "step": [{"name": "main", "run": "false"}]}
        return self.case.gap == "none" and self.change_settings(
            lambda settings: settings.setdefault("config", []).append(config) or True
        )

    def slip_twin(self):
        """An annotated file beside a case, whose name only goes on from the case's."""
        if (self.case.form, self.case.answer) != ("file", "annotations"):
            return False
        return self.project.write(f"{self.layout.input}i", "say it  #~ error[E5]\n")

    def slip_command(self):
        is_session = self.case.form == "transcript" and self.case.gap != "entry"
        return is_session and self.change(
            self.layout.answers["session"], lambda text: f"{text}\n{self.one_of(FALSE_COMMANDS)}"
        )

    def slip_default(self):
        # A known failure may have the same finding, and a step's own key wins.
        key = self.one_of(FALSE_DEFAULTS)
        # A transcript states its own statuses, so there `signal` only allows one.
        if (key, self.case.form) == ("signal", "transcript"):
            return False
        if (
            self.case.gap != "none"
            or key in self.layout.step
            or (key == "exit" and self.layout.answer.diagnostics)
        ):
            return False
        return self.change_settings(
            lambda settings: settings["defaults"].update({key: FALSE_DEFAULTS[key]}) or True
        )

    def slip_key(self):
        def misspell(settings):
            tables = [table for table in tables_in(settings) if table]
            if not tables:
                return False
            table = self.one_of(tables)
            key = self.one_of(table)
            table[self.one_of([f"{key}x", key.upper(), key[1:]])] = table.pop(key)
            return True

        return self.change_settings(misspell)

    def slip_glob(self):
        tables = {
            "entries": {"no-such-*": {"exit": 3}},
            "variant": [{"name": "idle", "transform": "crlf", "paths": "*.xx"}],
            "normalize": [{"pattern": "x", "replace": "y", "in": ["*.logg"]}],
        }
        key = self.one_of([*tables, "with", "match"])

        def add(settings):
            if key == "entries":
                settings.setdefault(key, {}).update(tables[key])
            elif key in tables:
                settings.setdefault(key, []).extend(tables[key])
            elif "cases" not in settings:
                return False
            else:
                old = [settings["cases"][key]] if key in settings["cases"] else []
                settings["cases"][key] = [
                    *old,
                    "no-such-*" + ("/" if self.case.form == "example" and key == "match" else ""),
                ]
            return True

        # Variants do not run after a failure.
        return not (key == "variant" and self.case.gap != "none") and self.change_settings(add)

    def slip_golden(self):
        name = self.one_of(MISNAMED)
        if self.case.gap == "entry" and name.endswith("/none"):
            return False
        if self.case.form == "folder":
            return self.project.write(f"corpus/{self.case.id}/{name}", "E5\n")
        if self.case.form == "archive":
            return self.change(self.layout.input, lambda text: f"{text}-- {name} --\nE5\n")
        if self.case.form == "section":
            header = self.one_of(["[main.stdot]", "[case]", "[case a]", "[case two words] "])
            return self.change(self.layout.input, lambda text: f"{text}{header}\nsay it\n")
        return False

    def slip_case(self):
        """A copy of the case with a false answer, at a place or under a name that its group may miss."""
        case, files = self.case, self.layout.files
        if case.form in ("folder", "archive"):
            name = self.one_of(
                [".b.txtar", "b.txt", "b.txtar.new", "sub/b.txtar", "b.TXTAR", "a/b.txtar"]
            )
            return self.project.write(
                f"corpus/{case.name}/{name}",
                f"{README}-- a.x --\nsay it\n-- golden/main.stdout --\nwrong\n",
            )
        folder = self.one_of(["sub", "target", "readme", "sub/deeper", ""])
        stem = "a" if folder else "b"
        if case.form == "example" and not folder:
            return False
        for path, text in files.items():
            if path.startswith(self.layout.top):
                name = (
                    path.removeprefix(f"{self.layout.top}/")
                    .replace("a.", f"{stem}.", 1)
                    .replace("all.", f"{stem}ll.")
                )
                if not folder and name.endswith(
                    ("b.t", "ll.test") if case.form != "file" else "b.x"
                ):
                    name += self.one_of(["x", ".new"])
                self.project.write(
                    f"{self.layout.top}/{folder}/{name}",
                    text.replace("say ", "say wrong", 1).encode(),
                )
        # With no golden file and no annotation, nothing shows that a file is meant as a test.
        return case.form != "file" or case.answer == "annotations" or bool(self.layout.goldens)


def tables_in(value):
    """Each table of keys, but for those whose keys are the user's own words."""
    if isinstance(value, list):
        for item in value:
            yield from tables_in(item)
    elif isinstance(value, dict):
        yield value
        for key, inner in value.items():
            if key == "entries":
                yield from tables_in(list(inner.values()))
            elif key not in ("env", "files", "golden", "members"):
                yield from tables_in(inner)


SLIPS = [name for name in vars(Slips) if name.startswith("slip_")]


def check(cases, data, program=None):
    with project_of(cases, program) as project:
        made = {}
        for case in cases:
            slips = Slips(project, case, data.draw)
            made[case.name] = next(
                name for name in data.draw(st.permutations(SLIPS)) if getattr(slips, name)()
            )
        ran = project.run(*data.draw(st.sampled_from([(), tuple(made)])))
        failing = [
            entry for entry in ran.report["entries"] if entry["status"] in ("failed", "rejected")
        ]
        said = json.dumps([ran.report["findings"], [entry["id"] for entry in failing]])
        unread = {name: slip for name, slip in made.items() if name not in said}
        assert ran.exit != 0 and not unread, f"passed over in silence: {unread}"
