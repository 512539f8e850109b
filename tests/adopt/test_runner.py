"""`adopt --runner`: what it learns from a suite's own runner, and what it leaves alone."""

import json
import sys

import pytest

from blessing import bless
from scaffold.starting import QUICK_NODE
from support import Project, tree

CONFIG = 'format = 2\n[subject]\nsource = ".."\ncommand = "{source}/tool"\n'
TOOL = """#!/bin/sh
answer() {
  while read -r verb what rest || [ -n "$verb" ]; do
    case $verb in say) echo "$flags$MOOD$what";; bad) echo bad >&2; s=3;; esac
  done
}
for word; do shift; case $word in -?*) flags="$flags$word";; *) set -- "$@" "$word";; esac; done
for file in "${@:--}"; do if [ "$file" = - ]; then answer; else answer <"$file" || exit 2; fi; done
exit ${s-0}
"""
PAIRS = {"a.x": "say a\n", "a.want": "-va\n", "sub/b.x": "say b\nbad\n", "sub/b.want": "-vb\n"}
CHECK = './tool -v "$f" 2>/dev/null | cmp - "${f%.x}.want" || exit 1'
LOOP = f"for f in tests/*.x tests/sub/*.x; do {CHECK}; done"
PYTHON = """import pathlib, subprocess
for case in pathlib.Path("tests").rglob("*.x"):
    ran = subprocess.run(["./tool", "-v"], input=case.read_bytes(), stdout=subprocess.PIPE)
    assert ran.stdout == case.with_suffix(".want").read_bytes()
"""
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(t NONE)
enable_testing()
foreach(name a sub/b)
  add_test(NAME ${name} COMMAND sh -c
    "${CMAKE_SOURCE_DIR}/tool -v ${CMAKE_SOURCE_DIR}/tests/${name}.x 2>/dev/null | cmp - ${CMAKE_SOURCE_DIR}/tests/${name}.want")
endforeach()
"""
RUNNERS = [
    pytest.param("sh run.sh", {"run.sh": LOOP}, id="sh"),
    pytest.param(
        "sh run.sh",
        {"run.sh": f"find tests -name '*.x' | while read f; do {CHECK}; done"},
        id="read",
    ),
    pytest.param(f"{sys.executable} -S run.py", {"run.py": PYTHON}, id="python"),
    pytest.param(
        "make test",
        {"Makefile": f"test: tool\n\t{LOOP.replace('$', '$$')}\n"},
        marks=pytest.mark.needs("make"),
        id="make",
    ),
    pytest.param(
        "cmake -B build && ctest --test-dir build",
        {"CMakeLists.txt": CMAKE},
        marks=pytest.mark.needs("cmake"),
        id="ctest",
    ),
    pytest.param(
        "npm test",
        {"package.json": json.dumps({"scripts": {"test": LOOP}})},
        marks=pytest.mark.needs("npm"),
        id="npm",
    ),
]


def ending_with(line):
    """The usual subject, with another last line."""
    return TOOL.replace("exit ${s-0}", line)


def plant(project, cases, others=None, tool=TOOL, config=CONFIG):
    (project.root / "conform.toml").unlink()
    project.env |= QUICK_NODE
    project.write("conformance/conform.toml", config)
    project.write("tool", tool)
    for name, text in {**{f"tests/{n}": t for n, t in cases.items()}, **(others or {})}.items():
        project.write(name, text.encode())


def adopt(project, runner, *options):
    return project.conform("adopt", "tests", "--runner", runner, *options)


def group(project):
    return project.read("conformance/corpus/tests/group.toml").decode()


def failing_with(project, old, new):
    """The cases that fail once the subject is broken so."""
    right = project.read("tool")
    assert old.encode() in right
    project.write("tool", right.replace(old.encode(), new.encode()))
    statuses = project.run().statuses
    project.write("tool", right)
    return sorted(name.rpartition("/")[2] for name in statuses if statuses[name] != "passed")


@pytest.mark.parametrize(("runner", "files"), RUNNERS)
def test_each_kind_of_runner_teaches_arguments_answers_and_statuses(project, runner, files):
    plant(project, PAIRS | {"idle.y": "say c\n"}, files)
    before = tree(project.root)
    ran = adopt(project, runner)
    assert ran.statuses == {"tests/a.x": "passed", "tests/sub/b.x": "passed"}
    assert [entry["golden"] for entry in ran.report["entries"]] == ["pinned", "recorded"]
    assert tree(project.root).keys() - before.keys() == {"conformance/corpus/tests/group.toml"}
    assert "env" not in group(project)
    project.write("tool", TOOL.replace("s=3", "s=0").replace("$flags$MOOD", ""))
    ran = project.run()
    assert ran.statuses == {"tests/a.x": "failed", "tests/sub/b.x": "failed"}
    assert ran.codes("tests/a.x") == ["golden-mismatch"]
    assert ran.codes("tests/sub/b.x") == ["golden-mismatch", "wrong-exit"]


def each(body, glob="tests/*.x"):
    return f"set -e; for f in {glob}; do s=${{f%.*}}; {body}; done"


TWO = {"a.x": "say a\n", "b.x": "say b\n"}
OUT = {"a.out": "a\n", "b.out": "b\n"}
# The cases, their runner, and the texts that the group must then have.
LESSONS = {
    "variable+stdin+old-output": (
        TWO | {"a.out": "!a\n", "b.out": "!b\n", "a.new": "!a\n", "b.new": "!b\n"},
        each("MOOD=! ./tool <$f >$s.new; cmp $s.new $s.out"),
        'MOOD = "!"',
        'stdin = "{file}"',
        '"{stem}.out"',
    ),
    "further-stdin+spaces": (
        TWO | {"a.i": "say c\n", "b.i": "say d\n", "a.out": "a\nc  \n", "b.out": "b\nd"},
        each("cat $s.i | ./tool $f - | diff -b - $s.out"),
        'stdin = "{stem}.i"',
        'stdout = "spaces"',
    ),
    "shared-input": (
        TWO
        | {"c.x": "", "lib/p.x": "say p\n", "a.out": "p\na\n", "b.out": "p\nb\n", "c.out": "p\n"},
        each("./tool tests/lib/p.x $f | cmp - $s.out"),
        '"lib/p.x"',
    ),
    "merged+parallel": (
        {"in/a.x": "say a\n", "in/b.x": "bad\n", "out/a.txt": "a\n", "out/b.txt": "bad\n"},
        each("./tool $f 2>&1 | cmp - tests/out/${s##*/}.txt", "tests/in/*.x"),
        'stderr = "stdout"',
        '"../out/{stem}.txt"',
    ),
    "three-files": (
        TWO | OUT | {"c.x": "bad\n", "c.2": "bad\n", "c.rv": "3\n"},
        each(
            "./tool $f >o 2>e || echo $? | cmp - $s.rv; ! test -s o || cmp o $s.out; ! test -s e || cmp e $s.2"
        ),
        '"run.exit" = "{stem}.rv"',
    ),
    "by-case": (
        TWO | {"a.out": "a\n", "b.out": "-xb\n"},
        "./tool tests/a.x | cmp - tests/a.out && ./tool -x tests/b.x | cmp - tests/b.out",
        'extra_args = ["-x"]',
    ),
    "in-a-comment": (
        TWO | OUT | {"c.x": "% use -x -y\nsay c\n", "c.out": "-x-yc\n"},
        each("./tool $f $(sed -n 's/^% use //p' $f) | cmp - $s.out"),
        'means = "args"',
    ),
    "in-a-file": (
        TWO | {"a.out": "a\n", "b.out": "-xb\n", "b.cli": "-x\n"},
        each("./tool $f $(cat $s.cli 2>/dev/null) | cmp - $s.out"),
        'paths = "*.cli"',
    ),
    "answer-in-comments": (
        {"a.x": "say a ;=> a\nsay b ;=> b\n", "b.x": "nothing\n"},
        each("./tool $f >o; sed -n 's/.*;=> //p' $f | cmp - o"),
        'means = "stdout"',
    ),
    "answer-below": (
        {"a.x": "say a\n%%%\na\n", "b.x": "say b\nsay c\n%%%\nb\nc\n"},
        each("sed '/%%%/,$d' $f | ./tool >o; sed '1,/%%%/d' $f | cmp - o"),
        '"^%%%$" = "golden/run.stdout"',
    ),
    "shared-output": (
        {"a.x": "say ok\n", "b.x": "say ok\n#\n"},
        each("./tool $f | grep -qx ok"),
        '"run.stdout" = "ok\\n"',
    ),
    "json": (
        {"a.x": 'say {"a":1,"b":2}\n', "a.json": '{"b": 2,\n "a": 1}\n'},
        each("./tool $f >/dev/null"),
        'stdout = "json"',
    ),
    "folders": (
        {"a/in.x": "say a\n", "b/in.x": "say b\n", "a/want": "a\n", "b/want": "b\n"},
        each("(cd $f; ../../tool in.x | cmp - want)", "tests/*"),
        '"run.stdout" = "want"',
    ),
    "twice": (
        TWO | OUT | {"a.v": "-va\n", "b.v": "-vb\n"},
        each("./tool $f | cmp - $s.out; ./tool -v $f | cmp - $s.v"),
        '"run2.stdout" = "{stem}.v"',
    ),
}


@pytest.mark.parametrize("name", LESSONS)
def test_what_the_starts_show_is_learnt_and_held(project, name):
    cases, runner, *texts = LESSONS[name]
    plant(project, cases)
    ran = adopt(project, runner)
    assert ran.exit == 0 and all(text in group(project) for text in texts), group(project)
    assert failing_with(project, "$what", "${what}z")


def test_steps_start_where_the_runners_did_if_the_answers_need_that(project):
    answers = {"a.out": "tests/a.x top\n", "sub/b.out": "tests/sub/b.x top\n"}
    tool = '#!/bin/sh\necho "$1" $(cat settings)\n'
    plant(project, {"a.x": "", "sub/b.x": ""} | answers, {"settings": "top\n"}, tool)
    ran = adopt(project, each("./tool $f | cmp - $s.out", "tests/*.x tests/*/*.x"))
    assert (ran.exit, len(ran.statuses)) == (0, 2)


def test_answers_in_a_mirrored_tree_give_a_group_for_each_folder(project):
    others = {"want/a.txt": "a\n", "want/sub/b.txt": "b\n"}
    plant(project, {"a.x": "say a\n", "sub/b.x": "say b\n"}, others)
    ran = adopt(project, each("./tool $f | cmp - want/${s#tests/}.txt", "tests/*.x tests/*/*.x"))
    assert (ran.exit, len(ran.statuses), len(ran.report["details"]["groups"])) == (0, 2, 2)


@pytest.mark.parametrize(
    ("tool", "check"),
    [
        ('cut -c5- "$1" >"$3"', "./tool $f -o out/r.txt; cmp out/r.txt $s.out"),
        ('sed -i s/say.// "$1"', "cp $f out/; ./tool out/${f##*/}; cmp out/${f##*/} $s.out"),
        (
            '(echo "#!/bin/sh"; sed s/say/echo/ "$1") >"$3"; chmod +x "$3"',
            "./tool $f -o out/p; out/p | cmp - $s.out",
        ),
    ],
    ids=["a-file", "in-place", "a-program"],
)
def test_what_the_subject_writes_is_compared_or_run(project, tool, check):
    plant(project, TWO | OUT, tool=f"#!/bin/sh\n{tool}\n")
    assert adopt(project, "mkdir out; " + each(check)).exit == 0
    assert failing_with(project, '"$1"', "/dev/null") == ["a.x", "b.x"]


@pytest.mark.parametrize(
    ("command", "script"),
    [
        pytest.param(
            ["{python}", "-S"],
            "import sys\nprint(open(sys.argv[1]).read()[4:], end='')\n",
            id="python",
        ),
        pytest.param(
            ["node"],
            "process.stdout.write(require('fs').readFileSync(process.argv[2], 'utf8').slice(4))\n",
            marks=pytest.mark.needs("node"),
            id="node",
        ),
    ],
)
def test_a_script_is_seen_when_its_interpreter_is_given_it(project, command, script):
    config = CONFIG.replace('"{source}/tool"', json.dumps([*command, "{source}/tool"]))
    plant(project, TWO | OUT, tool=script, config=config)
    interpreter = " ".join(command).replace("{python}", sys.executable)
    assert adopt(project, each(f"{interpreter} tool $f | cmp - $s.out")).exit == 0


def test_statuses_become_a_few_globs_and_their_exceptions(project):
    cases = {
        f"{folder}/{n}.x": text for n in range(3) for folder, text in (("ok", ""), ("no", "bad\n"))
    }
    plant(project, cases | {"no/mended.x": ""})
    assert adopt(project, each("./tool $f 2>/dev/null || true", "tests/*/*.x")).exit == 0
    assert group(project).count("exit = ") == 2
    assert len(failing_with(project, "s=3", "s=4")) == 3


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """Its runner leaves out c.x and sizes/, passes secrets on, and writes to the real checkout."""
    project = Project(tmp_path_factory.mktemp("untidy"))
    tool = ending_with(f'[ "${{1##*/}}" != c.x ] || touch {project.root}/started')
    idle = {"c.x": "say c\n", "c.out": "c\n", "sizes/a.txt": "2\n", "sizes/b.txt": "2\n"}
    plant(project, TWO | OUT | idle, tool=tool)
    project.env["MINE"] = "hunter2hunter2"
    loop = each("API_KEY=made-up URL=u:$MINE@host ./tool $f | cmp - $s.out", "tests/[ab].x")
    return project, adopt(project, f"touch {project.root}/log; {loop}")


def test_a_file_that_the_runner_leaves_out_is_named_and_never_run(untidy):
    project, ran = untidy
    assert (ran.exit, len(ran.statuses)) == (0, 2) and not (project.root / "started").exists()
    assert "c.x" in ran.stdout and 'exclude = ["c.x"]' in group(project)


def test_an_answer_that_no_start_explains_is_named(untidy):
    _, ran = untidy
    assert "nothing reads 3 files that may be answers: c.out, sizes/a.txt" in ran.stdout


def test_a_secret_that_the_runner_passes_on_is_not_written(untidy):
    project, ran = untidy
    assert "API_KEY, URL" in ran.stdout
    assert not any(secret in ran.output + group(project) for secret in ("made-up", "hunter2"))


def test_a_write_to_the_real_checkout_is_named(untidy):
    _, ran = untidy
    assert ran.report["notes"] == ["the runner itself wrote to your checkout: log"]


@pytest.mark.parametrize(
    "left", [{"old/c.y": "say c\n", "old/c.out": "c\n"}, {"c.y": "", "c.out": ""}, {"c.out": "c\n"}]
)
def test_what_only_looks_like_a_test_is_named_and_leaves_the_run_green(project, left):
    plant(project, TWO | OUT | left)
    ran = adopt(project, each("./tool $f | cmp - $s.out", "tests/[ab].x"))
    assert (ran.exit, list(ran.statuses.values())) == (0, ["passed", "passed"])
    assert min(left, key=lambda name: name.endswith(".out")) in ran.stdout


def test_a_temporary_file_of_the_runner_gets_the_same_name_each_time(project):
    plant(project, TWO | {"a.out": "a\nz\n", "b.out": "b\nz\n"})
    runner = each("t=$(mktemp); echo say z >$t; ./tool $f $t | cmp - $s.out && rm $t")
    assert adopt(project, runner).exit == 0
    first = group(project)
    assert (adopt(project, runner).exit, group(project)) == (0, first)


def test_a_crash_is_never_learnt(project):
    tool = ending_with("case $1 in *b.x) kill -SEGV $$;; *c.x) exit 127;; esac")
    plant(project, TWO | OUT | {"c.x": "say c\n", "c.out": "c\n"}, tool=tool)
    ran = adopt(project, each("./tool $f | cmp - $s.out"))
    assert ran.statuses == {"tests/a.x": "passed", "tests/b.x": "failed", "tests/c.x": "failed"}


@pytest.mark.parametrize(
    ("runner", "says"),
    [
        ("./tool tests/a.x; echo wrong; false", "failed with status 1"),
        ("true", "never started the subject"),
        ("sleep 100", "seems to hang"),
        ("rm tool; echo true >tool; sh tool", "built tool again"),
        ("./tool tests/a.x tests/b.x tests/c.x", "no start of the subject was for one file"),
    ],
)
def test_a_runner_that_teaches_nothing_gets_a_message_and_nothing_is_written(project, runner, says):
    plant(project, TWO | OUT | {"c.x": ""})
    before = tree(project.root)
    ran = adopt(project, runner, "--timeout-scale", "0.02" if "sleep" in runner else "1")
    assert (ran.exit, ran.codes()) == (2, ["cannot-adopt"])
    assert says in ran.output and tree(project.root) == before


def test_it_can_be_run_again_until_someone_edits_the_group(project):
    plant(project, TWO | OUT)
    assert len(adopt(project, each("./tool $f | cmp - $s.out", "tests/a.x")).statuses) == 1
    assert len(adopt(project, each("./tool $f | cmp - $s.out")).statuses) == 2
    project.write("conformance/corpus/tests/group.toml", edited := group(project) + "# Mine.\n")
    assert adopt(project, "true").codes() == ["already-exists"] and group(project) == edited


@pytest.mark.needs("make", "cc")
def test_with_no_corpus_it_starts_one_and_builds_the_copy(project):
    (project.root / "conform.toml").unlink()
    project.write(
        "hi.c", '#include <stdio.h>\nint main(int n, char **v) { puts("hi"); return 0; }\n'
    )
    project.write(
        "Makefile", "hi: hi.c\n\t$(CC) -o hi hi.c\ntest: hi\n\t./hi tests/a.x | cmp - tests/a.out\n"
    )
    project.write("tests/a.x", "")
    project.write("tests/a.out", "hi\n")
    project.write(".gitignore", "/hi\n")
    project.commit()
    assert adopt(project, "make test").statuses == {"tests/a.x": "passed"}


def test_an_input_with_several_answers_has_an_entry_for_each(project):
    answers = {"a.one": "-onea\n", "a.two": "-twoa\n", "b.two": "-twob\n"}
    plant(project, TWO | answers)
    check = "for k in one two; do [ ! -f $s.$k ] || ./tool -$k $f | cmp - $s.$k || exit 1; done"
    ran = adopt(project, each(check))
    assert (ran.exit, len(ran.statuses)) == (0, 3)
    assert failing_with(project, "$flags$word", "$flags${word%two}") == ["a.two", "b.two"]


def test_answers_that_are_not_named_after_their_inputs_are_the_cases(project):
    answers = {"gold-both.txt": "a\nb\n", "gold-back.txt": "b\na\n", "gold-loud": "-va\n"}
    plant(project, TWO | answers | {"gold-piped.txt": "z\n"})
    checks = {"a.x b.x": "both.txt", "b.x a.x": "back.txt", "-v a.x": "loud"}
    checks["<(echo say z)"] = "piped.txt"
    lines = (f"../tool {words} | cmp - gold-{name}" for words, name in checks.items())
    ran = adopt(project, "cd tests && " + " && ".join(lines))
    assert (ran.exit, len(ran.statuses)) == (0, 3) and "/dev/fd/" in ran.stdout
    assert failing_with(project, "$flags$word", "$flags") == ["gold-loud"]
    project.write("tests/a.x", "say c\n")
    bless(project)
    assert (project.read("tests/gold-back.txt"), project.read("tests/b.x")) == (
        b"b\nc\n",
        b"say b\n",
    )


def test_a_case_that_a_step_is_given_cannot_be_its_own_golden(project):
    plant(project, TWO)
    table = '[cases]\nfrom = "{source}/tests"\nmatch = "*.x"\ngolden."run.stdout" = "{file}"\n'
    start = (
        'provenance = { feature = "f", method = "m" }\nstep = [{ name = "run", args = "{file}" }]\n'
    )
    project.write("conformance/corpus/g/group.toml", start + table)
    assert set(project.run().statuses.values()) == {"rejected"}


@pytest.mark.linux
@pytest.mark.parametrize(
    ("names", "runner", "tool"),
    [
        (
            ("{}/cmd", "{}/expected.stdout"),
            "for d in tests/*/; do (cd $d; bash cmd | cmp - expected.stdout) || exit 1; done",
            "../../tool",
        ),
        (
            ("{}.sh", "{}.out"),
            "for f in tests/*.sh; do TOOL=$PWD/tool sh $f | cmp - ${f%.sh}.out || exit 1; done",
            "$TOOL",
        ),
    ],
)
def test_scripts_that_start_the_subject_are_the_cases(project, names, runner, tool):
    scripts = {
        "a": (f"echo first\necho say x | {tool}\n", "first\nx\n"),
        "b": (f"echo say x | {tool} -v\necho say x | {tool} | tr x y\n", "-vx\ny\n"),
    }
    files = {names[n].format(name): texts[n] for name, texts in scripts.items() for n in (0, 1)}
    plant(project, files)
    ran = adopt(project, runner)
    assert (ran.exit, len(ran.statuses)) == (0, 2)
    project.write("tool", TOOL.replace("$flags$word", "$flags"))
    assert list(project.run().statuses.values()) == ["passed", "failed"]


def test_a_test_that_imports_the_subject_gets_its_code(project):
    tool = "import sys\nWORD = 'a'\nif __name__ == '__main__': print(open(sys.argv[1]).read().split()[1])\n"
    config = CONFIG.replace('"{source}/tool"', f'["{sys.executable}", "-S", "{{source}}/lib.py"]')
    plant(project, TWO | OUT, {"lib.py": tool}, config=config)
    unit = f"{sys.executable} -S -c 'import lib; assert lib.WORD' && "
    ran = adopt(project, unit + each(f"{sys.executable} -S lib.py $f | cmp - $s.out"))
    assert (ran.exit, len(ran.statuses)) == (0, 2)


def test_answers_with_colours_get_a_subject_that_may_print_them(project):
    tool = '#!/bin/sh\n[ -n "$NO_COLOR" ] || printf "\\033[1m"\ncut -c5- "$1"\n'
    plant(project, TWO | {"a.out": "\x1b[1ma\n", "b.out": "\x1b[1mb\n"}, tool=tool)
    assert adopt(project, "unset NO_COLOR; " + each("./tool $f | cmp - $s.out")).exit == 0


WRITER = '#!/bin/sh\nn=${1##*/}; mkdir -p "$2"; cut -c5- "$1" >"$2/${n%.x}.c"; echo done\n'


@pytest.mark.parametrize(
    ("answer", "check"),
    [
        (
            "expected/{}.c",
            "./tool $f out >/dev/null && cmp out/${s##*/}.c tests/expected/${s##*/}.c",
        ),
        ("{0}.d/{0}.c", "t=$(mktemp -d); ./tool $f $t >/dev/null && diff -r $t $s.d && rm -r $t"),
    ],
)
def test_a_written_file_that_no_argument_names_is_compared(project, answer, check):
    plant(project, TWO | {answer.format(name): f"{name}\n" for name in "ab"}, tool=WRITER)
    assert adopt(project, each(check)).exit == 0
    assert failing_with(project, "-c5-", "-c4-") == ["a.x", "b.x"]


def test_a_second_start_with_a_warm_cache_is_kept(project):
    tool = '#!/bin/sh\n[ -f "$1.c" ] && exec cat "$1.c"\ncut -c5- "$1" | tee "$1.c"\n'
    plant(project, TWO | OUT, tool=tool)
    assert adopt(project, each("./tool $f | cmp - $s.out && ./tool $f | cmp - $s.out")).exit == 0
    assert failing_with(project, 'cat "$1.c"', "echo stale") == ["a.x", "b.x"]
    # Both steps have one golden, which no bless can make right for both.
    project.write("tool", tool.replace('cat "$1.c"', "echo stale"))
    review = project.run("--bless")
    assert review.exit == 1 and "--accept" not in review.stdout


def test_one_sloppy_answer_loosens_no_other_case(project):
    plant(project, TWO | {"c.x": "say c\n", "a.out": "a\n", "b.out": "b\n", "c.out": "c  \n"})
    assert adopt(project, each("./tool $f | diff -Z - $s.out")).exit == 0
    assert failing_with(project, "$what", "$what ") == ["a.x", "b.x"]


UPPER = '#!/bin/sh\ntr a-z A-Z <"$3" >"$2"\n'
REUSING = """got=$(mktemp)
for f in tests/*.x; do ./tool -o $got $f && cat "${f%.x}".[wp]* | cmp - $got || exit 1; done; rm $got"""


def test_an_output_file_that_the_last_case_left_is_no_input(project):
    cases = {"a.x": "a\n", "b.x": "A\n", "c.x": "c\n", "d.x": "d\n"}
    cases |= {name.replace("x", "want"): text.upper() for name, text in cases.items()}
    plant(project, cases, {"run.sh": REUSING}, UPPER)
    assert adopt(project, "sh run.sh").exit == 0
    project.write("tool", "#!/bin/sh\n")
    assert set(project.run().statuses.values()) == {"failed"}


def test_silence_is_not_the_answer_of_a_case_whose_file_has_another_ending(project):
    # If more than one answer in ten had another ending, the answers would be the cases.
    cases = {f"{name}.x": f"{name}\n" for name in "abcdefghi"}
    cases |= {name.replace("x", "want"): text.upper() for name, text in cases.items()}
    plant(project, cases | {"z.x": "z\n", "z.pp": "Z\n"}, {"run.sh": REUSING}, UPPER)
    ran = adopt(project, "sh run.sh")
    assert ran.statuses["tests/z.x"] == "rejected"
    assert "{stem}.pp is the answer of 1 case" in ran.stdout
