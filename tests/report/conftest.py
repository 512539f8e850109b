import pytest

from support import Project

CLASSES = """
[[class]]
id = "numbers.rounding"
invariant = "Halves round to even."
fixed_by = ["#12"]
oracle = "table"
gaps = [{ description = "Negative halves.", reference = "#31", canary = "numbers/negative" }]
"""


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """One run with every status. Its reports lie beside the project."""
    project = Project(tmp_path_factory.mktemp("mixed"))
    project.write("classes.toml", CLASSES)
    rounding = "guards: 2.5 rounded to 3 (#12)\nmethod: IEEE 754\nclass: numbers.rounding\n"
    gap = '[gap]\nreference = "#31"\nfindings = ["golden-mismatch"]\n'
    project.entry("numbers/halves", r"printf '0\n2\n3\n4 \n'", "0\n2\n2\n4\n", readme=rounding)
    project.entry("numbers/negative", "echo -3", "-2\n", readme=rounding, toml=gap)
    project.entry("numbers/whole", "echo 1", "1\n", readme=rounding)
    project.entry("text/v1.2/status", "echo a; exit 4", "a\n")
    project.entry("text/unpinned", "echo a")
    project.entry("tool", "echo a", "a\n", toml='requires = ["no-such-program"]\n')
    project.ran = project.run("-j1", "--junit", "../report.xml", "--html", "../report.html")
    project.folder = project.root.parent
    return project
