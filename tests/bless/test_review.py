"""A review shows every distinct change that it will write."""

from support import MAIN_STEP, SH


def plant(project, name, line, stream="stdout"):
    redirect = " >&2" * (stream == "stderr")
    golden = {f"golden/main.{stream}": line.replace("cannot", "can't") + "\n"}
    project.entry(name, f'echo "{line}"{redirect}', files=golden)


def test_one_rewording_is_one_question_that_shows_each_message_and_stream(project):
    for number in range(12):
        plant(project, f"many/{number}", f"f{number}.c:{number}: cannot assign to x{number}")
    plant(project, "odd/message", "the disk cannot be written")
    plant(project, "odd/stream", "f1.c:1: cannot assign to x1", "stderr")
    shown = project.run("--bless").stdout
    assert "change 1 of 1" in shown
    assert shown.count("cannot assign") == 2
    assert "+the disk cannot be written" in shown and "odd/stream/golden/main.stderr" in shown


def test_a_change_past_thousands_of_others_or_far_along_a_line_is_shown(project):
    old = "".join(f"line {number}\n" for number in range(3000))
    project.entry("long", "seq -f 'row %g' 0 2999; echo secret", old)
    wide = "word " * 2000
    project.entry("wide", f"echo 'A {wide}hidden {wide}'", f"B {wide}plain {wide}\n")
    shown = project.run("--bless").stdout
    assert "+secret" in shown and "hidden" in shown


def test_a_crash_is_not_sent_to_bless_and_is_never_blessed(project):
    project.config(SH + MAIN_STEP)
    project.entry("status", "echo new; exit 3", "old\n")
    project.entry("trace", "echo 'Traceback (most recent call last):'", "old\n")
    assert "--bless" not in project.run().stdout
    assert project.run("--bless").report["details"]["digest"] is None
