"""The presets that test a project's own checkout, each on a small real project."""

import json
import tomllib

import pytest

from conform.scaffold.init import init
from scaffold.starting import QUICK_NODE, without_corpus
from support import README

PYTHON = """import argparse
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("number")
    print(2 * int(parser.parse_args().number))
"""
RUST = """fn main() {
    let word = std::env::args().nth(1).unwrap();
    if word == "--bogus" { eprintln!("Usage: twice NUMBER"); std::process::exit(2); }
    println!("{}", 2 * word.parse::<i32>().unwrap());
}
"""
NODE = """const word = process.argv[2];
if (word === "--bogus") { console.error("Usage: twice NUMBER"); process.exit(2); }
console.log(String(2n * BigInt(word)));
"""
SCRIPTS = '[project]\nname = "Two-Fold"\n[project.scripts]\ntwice = "fold.cli:main"\n'


def start(project, preset, files):
    without_corpus(project)
    for name, text in files.items():
        project.write(name, text)
    assert project.conform("init", "--preset", preset, report=False).exit == 0
    for name, args in {"passes": "21", "crashes": "x", "misuses": "--bogus"}.items():
        entry = {
            "README.md": README,
            "entry.toml": f"[[step]]\nname = 'main'\nargs = '{args}'\n",
            "golden/main.stdout": "42\n",
            "argparse.py": "raise SystemExit('an entry shadowed a module')\n",
        }
        for path, text in entry.items():
            project.write(f"conformance/corpus/{name}/{path}", text)


def assert_verdicts(ran):
    codes = {name: ran.codes(name) for name in ran.statuses}
    assert codes == {"passes": [], "crashes": ["crashed"], "misuses": ["misused"]}


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": SCRIPTS, "src/fold/__init__.py": "", "src/fold/cli.py": PYTHON},
        {"pyproject.toml": SCRIPTS.replace("fold.cli", "fold"), "src/fold.py": PYTHON},
        {
            "pyproject.toml": '[project]\nname = "Two-Fold"\n',
            "two_fold/__init__.py": "",
            "two_fold/__main__.py": PYTHON + "main()\n",
        },
    ],
    ids=["script", "one-module", "main"],
)
def test_python(project, files):
    start(project, "python", files)
    ran = project.run()
    assert_verdicts(ran)
    assert "usage: -c" not in ran.output


def test_python_does_not_fall_back_to_an_installed_copy(project):
    start(project, "python", {"pyproject.toml": '[project]\nname = "pytest"\n'})
    ran = project.run()
    assert (ran.exit, ran.codes()) == (3, ["wrong-origin"])


@pytest.mark.needs("cargo")
def test_cargo_builds_where_the_command_looks(project, tmp_path):
    manifest = '[package]\nname = "two-fold"\nversion = "0.1.0"\nedition = "2021"\n'
    manifest += "[profile.dev]\ndebug = false\nincremental = false\n"
    start(project, "cargo", {"Cargo.toml": manifest, "src/main.rs": RUST})
    assert_verdicts(project.run(env={"CARGO_TARGET_DIR": tmp_path / "elsewhere"}))


@pytest.mark.needs("node", "npm")
def test_node_builds_first(project):
    scripts = {"prepare": "true", "build": "cp in.js out.js"}
    manifest = json.dumps({"bin": {"twice": "./out.js"}, "scripts": scripts})
    start(project, "node", {"package.json": manifest, "in.js": NODE})
    assert_verdicts(project.run(env=QUICK_NODE))


@pytest.mark.parametrize("script", ["build", "compile", "prepack", "prepare"])
def test_node_builds_with_the_usual_script(project, script):
    scripts = {"prepare": "true", script: "cp in.js out.js"}
    manifest = json.dumps({"bin": {"twice": "./out.js"}, "scripts": scripts})
    start(project, "node", {"package.json": manifest, "in.js": NODE})
    subject = tomllib.loads(project.read("conformance/conform.toml").decode())["subject"]
    assert subject["build"] == [["npm", "run", script]]
    assert subject["command"] == ["node", "{source}/out.js"]


def config(folder, preset):
    (folder / "conformance/.schemas").mkdir(parents=True)
    init(folder, preset, print)
    return tomllib.loads((folder / "conformance/conform.toml").read_text())


@pytest.mark.parametrize(
    ("preset", "manifest", "text", "ending"),
    [
        ("cargo", "Cargo.toml", '[package]\nname = "a"\n[[bin]]\npath = "x"\nname = "b"', "/b"),
        ("cargo", "Cargo.toml", '[package]\ndefault-run = "c"\n[[bin]]\nname = "b"', "/c"),
        ("cargo", "Cargo.toml", "not toml", "/my-tool"),
        ("node", "package.json", '{"main": "a \\"b\\".js"}', '/a "b".js'),
        ("node", "package.json", "[1]", "/index.js"),
        ("python", "setup.cfg", "[options.entry_points]\nconsole_scripts =\n a = b:c", "(b.c())"),
        ("python", "setup.cfg", "[entry_points]\nconsole_scripts =\n a = b:c", "(b.c())"),
        ("python", "setup.cfg", "[metadata]\nname = lint", "lint"),
        ("python", "setup.cfg", "no section", "my_tool"),
        ("python", "pyproject.toml", "project = 1", "my_tool"),
        ("python", "pyproject.toml", '[project.scripts]\na = "b.c : d.e [x]"', "(b.c.d.e())"),
    ],
)
def test_guesses(tmp_path, preset, manifest, text, ending):
    top = tmp_path / 'my "tool"'
    top.mkdir()
    (top / manifest).write_text(text)
    assert config(top, preset)["subject"]["command"][-1].endswith(ending)
