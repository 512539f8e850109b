"""What a sweep takes for a hit, and what it only lists."""

import json

import pytest

from support import Project, tree
from sweeping import beside_base, causes, listed, many, plant, starts

CRASH = "holds boom && kill -SEGV $$"
WAYS = [{"args": "{files}"}, {"args": "{file}"}]
SCRIPTS = [[{"shell": '"$CONFORM_SUBJECT" {files} | cat'}], [{"run": "$CONFORM_SUBJECT {files}"}]]


@pytest.mark.parametrize("step", [*WAYS, *SCRIPTS], ids=range(4))
def test_a_crash_comes_first_and_the_rest_of_its_batch_is_compared(project, step):
    # Six files are left beside the crash, so the one that differs runs again by itself.
    files = many(7) | {
        "p/f02.x": "boom\n",
        "p/f06.x": "long line\n\nodd b\n",
        "q/-a b.x": "odd a\n",
    }
    plant(project, files, here=CRASH, word="strange", step=step)
    ran = beside_base(project)
    assert ran.exit == 1
    assert list(causes(ran).items()) == [
        ("SIGSEGV", ["p/f02.x"]),
        ("`odd` → `strange`", ["p/f06.x", "q/-a b.x"]),
    ]
    example = ran.report["details"]["causes"][1]["example"]
    assert (example["file"], example["line"], example["source"]) == ("q/-a b.x", 1, "odd a")
    assert ran.stdout.index("SIGSEGV") < ran.stdout.index("   >  odd a")
    assert set(starts(project, "tool")) == set(starts(project, "old"))


def test_equal_sides_take_one_start_each_and_give_no_hit(project):
    plant(project, many(30) | {"p/odd.x": "odd\n"})
    ran = beside_base(project)
    assert (ran.exit, len(starts(project, "tool"))) == (0, 1)
    assert "no hit in 31 files of 1 project" in ran.stdout


def test_with_no_base_only_a_failure_is_a_hit(project):
    hang, refuse = "holds hang && sleep 60", "holds bad && exit 4"
    files = many(9) | {"p/f01.x": "flood", "p/f05.x": "odd", "p/f06.x": "bad", "p/f08.x": "hang"}
    step = {"timeout": 0.5, "max_output": 5000}
    plant(project, files, here=f"{hang}; {refuse}; holds flood && yes", step=step)
    ran = project.conform("sweep")
    assert {name: ran.codes(name) for name in ran.statuses} == {
        "p/f01.x": ["too-much-output"],
        "p/f06.x": ["wrong-exit"],
        "p/f08.x": ["timed-out"],
    }


def test_a_batch_that_is_only_too_large_is_no_hit(project):
    # The whole takes 0.64 s, and each half 0.16 s.
    plant(project, many(8), here="sleep 0.2; seq 200", step={"timeout": 1.2})
    assert project.conform("sweep").exit == 0
    plant(project, many(8), here="seq 200", step={"max_output": 3000})
    assert project.conform("sweep").exit == 0


def test_a_set_that_will_not_split_is_the_hit(project):
    both = 'case "$*" in *f00*f03*) kill -SEGV $$;; esac'
    plant(project, many(4) | {"p/f01.x": "odd"}, here=both, word="strange")
    ran = beside_base(project)
    assert causes(ran) == {"SIGSEGV": ["p"], "`odd` → `strange`": ["p/f01.x"]}
    assert "these 4 files" in ran.findings("p")[0]["message"]


def test_a_shared_failure_is_only_listed_and_one_of_the_base_alone_is_a_hit(project):
    mended = "holds old && kill -ABRT $$"
    files = many(4) | {"p/f00.x": "boom", "p/f02.x": "old"}
    plant(project, files, here=CRASH, base=f"{CRASH}; {mended}")
    ran = beside_base(project)
    assert causes(ran) == {"only the base fails: SIGABRT": ["p/f02.x"]}
    assert listed(ran, "share") == ["p/f00.x"]


def test_sides_that_fail_on_every_file_have_swept_nothing(project):
    plant(project, many(100), here="exit 2", base="exit 2")
    ran = beside_base(project)
    assert (ran.exit, ran.codes()) == (3, ["not-swept", "nothing-swept"]) and len(
        starts(project, "tool")
    ) < 120


def by_project(lines):
    """A line of shell that does, in each project, what `lines` has under that project's name."""
    cases = " ".join(f"{name}) {line};;" for name, line in lines.items())
    return f"read -r name <name; case $name in {cases} esac"


def in_each(names, files):
    """The same files for each of these projects, and the one that `by_project` reads."""
    return {
        f"{name}/{path}": text for name in names for path, text in (files | {"name": name}).items()
    }


def within(name, paths):
    return [path for path in paths if path.partition("/")[0] == name]


def causes_in(name, ran):
    return {text: own for text, paths in causes(ran).items() if (own := within(name, paths))}


NOISES = {
    "a-time": "echo took $$ ms",
    "a-note": 'echo "$f:1: note: at $$"',
    "an-order": "shuf -i 1-9",
    "a-file": "echo $$ >stamp",
    "the-order-of-files": '[ "$f" = f00.x ] && echo "$@" | tr " " "\\n" | shuf',
}


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """A sweep of one project for each noise, and another after each has got a real hit."""
    project, noise = Project(tmp_path_factory.mktemp("noisy")), by_project(NOISES)
    plant(project, in_each(NOISES, {f"f{n:02}.x": "" for n in range(12)}), here=noise, base=noise)
    first = beside_base(project)
    plant(project, in_each(NOISES, {"f03.x": "odd"}), here=noise, base=noise, word="strange")
    return first, beside_base(project)


@pytest.mark.parametrize("name", NOISES)
def test_what_does_not_repeat_is_listed_and_hides_no_hit(noisy, name):
    first, second = noisy
    assert first.exit == 0 and within(name, listed(first, "unstable"))
    assert causes_in(name, second) == {"`odd` → `strange`": [f"{name}/f03.x"]}


@pytest.mark.parametrize(("once", "status"), [("kill -SEGV $$", 1), ("exit 9", 0)])
def test_a_failure_that_comes_once_is_a_hit_only_if_it_is_a_crash(project, once, status):
    plant(project, many(4), here=f"mkdir {project.root}/../once 2>/dev/null && {once}")
    assert beside_base(project).exit == status


def test_a_later_step_tests_an_invariant_on_fresh_files(project):
    fix = '[ -e "$f.seen" ] && exit 7; touch "$f.seen"; holds break && echo "(" >>"$f"'
    steps = [{"args": "{files}"}, {"shell": 'for f in {files}; do sh -n "./$f" || exit; done'}]
    plant(project, many(9) | {"p/f05.x": "break\n"}, here=fix, step=steps)
    before = tree(project.root / "../code")
    ran = project.conform("sweep")
    assert [(name, ran.codes(name)) for name in ran.statuses] == [("p/f05.x", ["wrong-exit"])]
    assert tree(project.root / "../code") == before


# What the subject writes, and the cause that this gives.
WRITES = {
    "replaced": ('sed -i s/0/7/ "$f"', "`0` → `7`"),
    "overwritten": ('printf "line 7\\n" 1<>"$f"', "`0` → `7`"),
    "removed": ('rm "$f"; set -- ; break', "no longer writes `*.x`"),
    "made": ("mkdir -p a/b; echo >a/b/c.o", "writes `*.o`"),
    "appended": ("echo more >>deep/er/settings", "adds `more`"),
    "a-folder-removed": ("rm -rf deep", "no longer writes `settings`"),
}


@pytest.fixture(scope="module", params=WAYS)
def written(request, tmp_path_factory):
    """A sweep of one project for each of the writes."""
    project = Project(tmp_path_factory.mktemp("written"))
    files = in_each(WRITES, {"in/f0.x": "line 0\n", "in/f1.x": "", "deep/er/settings": "a\n"})
    fresh = '[ "$f" = in/f0.x ] || [ $# = 2 ] || { cat in/f0.x deep/er/settings; ls -R; }'
    write = by_project({name: line for name, (line, _) in WRITES.items()})
    here = f'{fresh}; [ "$f" = in/f0.x ] && {{ {write}; }}'
    plant(project, files, here=here, base=fresh, step=request.param)
    return beside_base(project)


@pytest.mark.parametrize("name", WRITES)
def test_a_written_file_is_compared_and_never_reaches_the_next_run(written, name):
    found = causes_in(name, written)
    assert WRITES[name][1] in found
    assert not any(f"{name}/in/f1.x" in files for files in found.values())


def test_the_comparison_of_a_step_and_normalisers_apply(project):
    plant(
        project,
        many(3),
        here="echo v2 $PWD; echo x >&2",
        base="echo v1 $PWD",
        step={"stderr": "ignore"},
    )
    assert beside_base(project).exit == 1
    project.config(
        project.read("conform.toml").decode() + "[[normalize]]\npattern = 'v\\d'\nreplace = 'v'\n"
    )
    assert beside_base(project).exit == 0


def test_a_status_that_differs_is_a_hit_though_both_are_allowed(project):
    plant(project, many(1), here="trap 'exit 1' EXIT", step={"exit": [0, 1]})
    assert causes(beside_base(project)) == {
        "exits with 1, where the base exits with 0": ["p/f00.x"]
    }


def test_a_file_that_is_no_utf_8_is_swept_like_any_other(project):
    plant(project, {"p/\udcff.x": b"odd \xff\xfe\n", "p/b.x": b"\0\1"}, word="strange")
    ran = beside_base(project, "--html", "../out.html", "--markdown", "../out.md")
    assert causes(ran) == {"`odd` → `strange`": ["p/\\xff.x"]}


def test_shards_merge_to_the_causes_of_one_run_and_a_lost_one_is_seen(project):
    files = {f"p{n}/f{m}.x": "odd\n" * n + "boom" * (m == n) for n in range(3) for m in range(3)}
    plant(project, files, here=CRASH, word="strange")
    whole, names = beside_base(project).report["details"], []
    for shard in range(1, 5):
        names.append(
            project.write(
                f"../{shard}.json", json.dumps(beside_base(project, "--shard", f"{shard}/4").report)
            )
        )
    merged = project.conform("merge", *names, "--markdown", "../out.md")
    assert (merged.exit, merged.report["findings"]) == (1, [])
    assert merged.report["details"]["causes"] == whole["causes"]
    assert "bad-shards" in project.conform("merge", *names[1:]).codes()


def test_a_base_is_built_from_a_revision(project):
    plant(project, {"p/a.x": "odd"})
    project.commit()
    assert project.conform("sweep", "--base", "HEAD").exit == 0
    plant(project, {}, word="strange")
    assert causes(project.conform("sweep", "--base", "HEAD")) == {"`odd` → `strange`": ["p/a.x"]}


def test_many_shared_failures_hide_no_crash(project):
    refuse = "holds bad && exit 2"
    # The whole first half fails, and 16 failures with no pass look like a tool that always does.
    files = many(32) | dict.fromkeys(many(20), "bad") | {"p/f27.x": "boom"}
    plant(project, files, here=f"{refuse}; {CRASH}", base=refuse)
    assert causes(beside_base(project)) == {"SIGSEGV": ["p/f27.x"]}


def test_files_that_many_shared_hangs_leave_unswept_are_not_green(project):
    hang = "holds hang && sleep 60"
    files = many(8) | dict.fromkeys(many(5), "hang") | {"q/a.x": ""}
    plant(project, files, here=hang, base=hang, step={"timeout": 0.3})
    ran = beside_base(project)
    assert (ran.exit, ran.codes()) == (3, ["not-swept"])


def test_an_execute_bit_counts_and_any_steps_comparison_of_files_holds(project):
    steps = [{"args": "{files}", "compare_files": {"*.log": "ignore"}}, {"run": "true"}]
    plant(project, many(1), here="echo a >out >a.log; chmod +x out", base=": >out", step=steps)
    assert causes(beside_base(project)) == {"changes the execute bit of `out`": ["p/f00.x"]}


def test_a_name_with_spaces_is_not_taken_for_its_end(project):
    files = {"p/a.x": "", "p/copy of a.x": "new", "p/b.x": ""}
    plant(project, files, here='holds new && echo "would change $f"')
    assert list(beside_base(project).statuses) == ["p/copy of a.x"]


def test_a_change_that_repeats_is_a_hit_beside_a_number_that_does_not(project):
    plant(project, many(1), here="echo took $$ ms, wrong", base="echo took $$ ms, right")
    assert list(causes(beside_base(project))) == ["`right` → `wrong`"]


@pytest.mark.parametrize("side", ["here", "base"])
def test_a_line_of_one_side_is_a_hit_next_to_a_line_that_varies(project, side):
    scripts = {"here": 'echo "$f: t$$"', "base": 'echo "$f: t$$"'}
    scripts[side] = f'echo "$f: alpha"; {scripts[side]}'
    plant(project, many(1), **scripts)
    ((cause, files),) = causes(beside_base(project)).items()
    assert "alpha" in cause and files == ["p/f00.x"]


def test_two_installed_programs_may_print_their_own_paths(project):
    plant(project, many(1), here="echo $0", base="echo $0")
    config = project.read("conform.toml").decode()
    project.config(config.replace('"{source}/tool"', f'"{project.root}/tool"\ninstalled = true'))
    assert beside_base(project).exit == 0


def test_a_shared_failure_is_listed_with_the_last_words_of_the_tool(project):
    line = "echo no such option >&2; exit 2"
    plant(project, many(1), here=line, base=line)
    assert "expected 0: no such option" in beside_base(project).stdout
