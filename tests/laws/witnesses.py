"""Law 6. An entry is a witness if the base is wrong in it, and only then."""

import shutil

from hypothesis import strategies as st

from laws.projects import project_of


def check(cases, data, program=None):
    case = data.draw(st.sampled_from(cases))
    with project_of([case], program) as project:
        old = shutil.copytree(project.root / "src", project.root.parent / "old")
        witness = ("witness", case.name, "--base-command", old / "tool")
        assert project.conform(*witness).exit == 1, "a base that is right gives a witness"
        mode, in_variant, kind = data.draw(st.sampled_from(case.damages()))
        (old / "damage").write_text(f"{case.name} {mode or 'a'}{'v' * in_variant} {kind}\n")
        # A known failure proves nothing, and a second subject is not replaced by the base.
        is_witness = case.gap == "none" and not (in_variant and case.variant == "subject")
        assert project.conform(*witness).exit == (0 if is_witness else 1), f"{kind} on the base"
