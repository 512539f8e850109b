"""A runner that filters both sides passes answers that are not the output. None may be dropped."""

import pytest

from adopt.test_runner import adopt, group, plant

FILTER = "tr -d ' \\n' | tr A-Z a-z"
RUNNER = (
    "for f in tests/*.x; do "
    f'[ "$(./tool $f | {FILTER})" = "$(cat ${{f%.x}}.html | {FILTER})" ] || exit 1; done'
)


def suite(**answers):
    cases = {f"{name}.x": f"say {name}\n" for name in answers}
    return cases | {f"{name}.html": text for name, text in answers.items()}


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        ({"aa": "aa\n", "bb": "b\nb\n", "cc": "c\nc\n", "dd": "DD\n"}, ()),
        ({"aa": "aa\n", "bb": "BB\n", "cc": "CC\n"}, ("--golden", "{stem}.html")),
    ],
)
def test_each_input_stays_a_case(project, answers, options):
    plant(project, suite(**answers))
    statuses = adopt(project, RUNNER, *options).statuses
    assert statuses == {
        f"tests/{name}.x": "passed" if name == "aa" else "failed" for name in answers
    }
    assert "{stem}.html" in str(group(project))


def test_where_each_answer_is_a_case_one_that_differs_is_known_by_its_name(project):
    names = ("aa", "bb", "cc")
    files = {f"{name}.x": f"say {name}\n" for name in names}
    files |= {f"{name}.html": f"{name}\n" for name in names} | {"cc.html": "CC\n"}
    plant(project, files | {"loud.txt": "-vaa\n", "louder.txt": "-wbb\n"})
    further = (
        "./tool -v tests/aa.x | cmp - tests/loud.txt; ./tool -w tests/bb.x | cmp - tests/louder.txt"
    )
    statuses = adopt(project, f"{RUNNER}; {further}").statuses
    failing = [name.rpartition("/")[2] for name in statuses if statuses[name] != "passed"]
    assert (len(statuses), failing) == (5, ["cc.html"])


def test_two_answers_with_one_text_never_get_each_others_command(project):
    tool = '#!/bin/sh\ncase $1 in -p) echo same ;; -q) echo same ;; *) echo "$1" | tr -- -rs xyz ;; esac\n'
    tests = {"one": "-q", "two": "-p", "three": "-r", "four": "-s"}
    answers = {"one": "same\n", "two": "same\n", "three": "xy\n", "four": "xz\n"}
    plant(project, {f"{name}.txt": text for name, text in answers.items()}, tool=tool)
    checks = (f"./tool {flag} | cmp - tests/{name}.txt" for name, flag in tests.items())
    ran = adopt(project, " && ".join(checks))
    assert ran.exit == 0 and "several starts print the text of" in ran.stdout
    for flag, name in (("-q", "one"), ("-p", "two")):
        project.write("tool", tool.replace(f"{flag}) echo same", f"{flag}) echo other"))
        assert project.run().statuses[f"tests/2-starts/{name}.txt"] == "failed"


@pytest.mark.parametrize("ending", ["expout", "says"])
def test_scripts_are_the_cases_whatever_their_answers_are_called(project, ending):
    files = {f"{name}.sh": f"echo say {name} | ../tool\n" for name in ("aa", "bb")}
    plant(project, files | {f"{name}.{ending}": f"{name}\n" for name in ("aa", "bb")})
    runner = f"cd tests; for t in aa bb; do sh $t.sh | cmp - $t.{ending} || exit 1; done"
    statuses = adopt(project, runner).statuses
    assert statuses == {"tests/tests/aa.sh": "passed", "tests/tests/bb.sh": "passed"}


def test_a_program_that_a_script_does_not_find_is_a_further_subject(project):
    files = {"aa.sh": "echo say aa | ../tool\n", "bb.sh": "echo say bb | ../tool\n"}
    files |= {"cc.sh": "echo say cc | ../tool | sister\n"}
    files |= {f"{name}.out": f"{name}\n" for name in ("aa", "bb", "cc")}
    plant(project, files, {"bin/sister": "#!/bin/sh\nexec cat\n"})
    runner = "cd tests; for t in aa bb cc; do sh $t.sh | cmp - $t.out || exit 1; done"
    ran = adopt(project, f"PATH=$PWD/bin:$PATH; {runner}")
    assert "`sister` is not found: if it is yours, add it to [subjects]" in ran.stdout


def test_the_output_of_a_case_that_the_runner_lets_fail_is_not_recorded(project):
    plant(project, suite(aa="aa\n", bb="bb\n", cc="right\n"))
    ran = adopt(project, "for f in tests/*.x; do ./tool $f | cmp - ${f%.x}.html; done; true")
    assert "the answer of cc.x differed under the runner too" in ran.stdout
    (project.root / "tests/cc.html").unlink()
    ran = project.run()
    assert ran.codes("tests/cc.x") == ["no-golden"]
    assert "write cc.html beside the case" in ran.stdout


@pytest.mark.needs("git")
def test_answers_that_the_runner_writes_over_and_git_compares_are_goldens(project):
    plant(project, suite(aa="aa\n", bb="bb\n"))
    project.commit()
    runner = "for f in tests/*.x; do ./tool $f >${f%.x}.html; done; git diff --exit-code tests"
    ran = adopt(project, runner)
    assert ran.statuses == {"tests/aa.x": "passed", "tests/bb.x": "passed"}
    assert "the runner writes over {stem}.html" in ran.stdout


def test_an_answer_goes_to_the_input_that_it_is_named_after_even_on_stdin(project):
    files = {"piped.txt": "say same\n", "twin.txt": "say same\n\n", "other.txt": "say other\n"}
    files |= {"piped_results.txt": "same\n", "last.txt": "other\n"}
    plant(project, files)
    runner = (
        "cd tests; ../tool twin.txt >/dev/null; ../tool other.txt | cmp - last.txt && "
        "../tool <piped.txt | cmp - piped_results.txt; ../tool twin.txt | cat"
    )
    assert adopt(project, runner).exit == 0
    project.write("tool", project.read("tool").replace(b"\n", b"\n[ $# = 0 ] && exit\n", 1))
    statuses = project.run().statuses
    assert [name.rpartition("/")[2] for name in statuses if statuses[name] != "passed"] == [
        "piped_results.txt"
    ]
