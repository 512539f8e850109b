"""What the quick launcher cannot tell gets its verdict from the exact one."""

import pytest

from support import SH

ONCE = 'if [ ! -e "$MARK" ]; then : >"$MARK"; {}; fi; echo hi'
# No entry may hint at a signal, so the subject's script lies outside the package.
CASES = {
    "a high status": ("exit 139", 'tool "$SCRIPT" || echo $?', "139\n", []),
    "a crash": ("kill -SEGV $$", 'tool "$SCRIPT" 2>&1 | cat; echo 1', "1\n", ["crashed"]),
    "a rare crash": (ONCE.format("kill -SEGV $$"), 'tool "$SCRIPT"; true', "hi\n", ["crashed"]),
    "a rare hang": (ONCE.format("sleep 99"), 'tool "$SCRIPT"', "hi\n", ["timed-out"]),
    "a broken pipe": ("while echo y; do :; done", 'tool "$SCRIPT" | head -1; true', "y\n", []),
    "a hidden sender": (
        """[ "$1" ] && { trap 'echo got; exit' TERM; echo >up; while sleep .01; do :; done; }
        tool "$0" inner & until [ -s up ]; do sleep .01; done; kill $!; wait $!""",
        'sh "$SCRIPT"',
        "got\n",
        [],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict(project, tmp_path, name):
    script, line, golden, codes = CASES[name]
    project.write(tmp_path / "script", script)
    env = f"env = {{ SCRIPT = '{tmp_path}/script', MARK = '{tmp_path}/mark' }}"
    project.config(f"{SH}names = ['tool']\n{env}")
    step = f"[[step]]\nname = 'main'\nshell = '''{line}'''\ntimeout = 3"
    project.entry("a", stdout=golden, toml=step)
    assert project.run().codes() == codes


@pytest.mark.needs("ps")
def test_a_plain_script_starts_no_python(project):
    project.config(f"{SH}names = ['tool']")
    line = "tool -c 'ps -o comm= -p $PPID' | grep -c python || true"
    project.entry("a", stdout="0\n", toml=f"[[step]]\nname = 'main'\nshell = \"{line}\"")
    assert project.run().exit == 0
