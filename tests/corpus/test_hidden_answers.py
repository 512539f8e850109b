"""Keys and answers that stand where a user may think that they are read."""

import pytest

from forms import lint
from forms.suites import codes_in, statuses_in, with_suites
from support import README, Project

NO_STEP = lint.CONFIG.partition("[[step]]")[0]
SAYS_HI = f"{README}-- main.x --\nsay hi\n-- golden/main.stdout --\nhi\n"
CONFIGS = "config = [{ name = 'a', env.MORE = 'a' }, { name = 'b', env.MORE = 'b' }]\n"


def archive(project, text=SAYS_HI, group="", name="g"):
    project.write("tool", lint.TOOL)
    project.config(NO_STEP)
    project.write(f"corpus/{name}/group.toml", group)
    project.write(f"corpus/{name}/a.txtar", text)


DEFAULTS = [
    ("args = '{file}'", []),
    ("args = '--version'", ["golden-mismatch"]),
    ("shell = 'lint {file} | tr h H'", ["golden-mismatch"]),
    ("absent = '{work}/main.x'", ["unread-setting"]),
    ("stderr = 'stdout'\nexpect = [{ stream = 'stderr', lacks = 'hi' }]", ["bad-entry"]),
    ("asserts = 'never'", ["bad-entry"]),
    ("stdin = 'main.x'\ninput = 'x'", ["bad-entry"]),
    ("absent = '{stem}.x'", ["unread-setting"]),
    ("absent = '*.{x,y}'", ["unread-setting"]),
    ("absent = 'out/*.x'\nshell = 'ln -s . out; lint main.x'", ["unexpected-file"]),
    ("absent = 'out/*.y'\nshell = 'ln -s . out; lint main.x'", []),
    ("absent = '{value}.tmp'", ["unread-setting"]),
    ("absent = '[VALUE].tmp'", ["unread-setting"]),
    ("absent = '{config}.o'", ["unread-setting"]),
    ("absent = '{file}'", ["unread-setting"]),
    ("expect = [{ lacks = 'in {file}' }]", ["unread-setting"]),
    ("expect = [{ lacks_match = '^{stem}:' }]", ["unread-setting"]),
    (r"expect = [{ lacks_match = '\{file\}' }]", []),
]


@pytest.fixture(scope="module")
def with_defaults(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("defaults"))
    for number, (defaults, _) in enumerate(DEFAULTS):
        archive(project, group=f"[defaults]\n{defaults}\n", name=f"g{number}")
    return project.run()


@pytest.mark.parametrize("number", range(len(DEFAULTS)), ids=[text for text, _ in DEFAULTS])
def test_a_default_acts_on_the_default_step_or_is_reported(with_defaults, number):
    assert with_defaults.codes(f"g{number}/a") == DEFAULTS[number][1]


CUT = r"""
match = '*.test'
split = '^\[case (?P<name>\w+)\]'
main = 'main.x'
members = { '^\[out\]' = 'golden/main.stdout' }
"""
HEADERS = {
    "remark": ("[case a] a remark\nsay hi\n[out]\nhi\n", []),
    "on-a-case": ("[case a]  #~v error[E1]\nsay hi\n[out]\nhi\n", ["bad-entry"]),
    "on-a-member": ("[case a]\nsay hi\n[out]  #~ exit: 4\nhi\n", ["bad-entry"]),
}
MEMBER_OR_FILE = r"""
match = '*.test'
main = 'main.x'
members = { '^\[out\]$' = 'golden/main.stdout' }
golden = { 'main.stdout' = '{stem}.out' }
"""
IN_A_FOLDER = {
    "codes": ("refuses.txt", ["unread-file"]),
    "settings": ("entry.toml", ["unread-file"]),
    "golden": ("golden/main.stderr", ["unread-file"]),
    "picture": ("golden/picture.png", []),
    "deeper": ("sub/refuses.txt", []),
}


@pytest.fixture(scope="module")
def in_place(tmp_path_factory):
    suites = {group: (CUT, {"all.test": text}) for group, (text, _) in HEADERS.items()}
    files = {"a.test": "say hi\n[out]\nhi\n", "a.out": "ho\n", "b.test": "say hi\n[out]\nhi\n"}
    project = with_suites(tmp_path_factory, suites | {"member": (MEMBER_OR_FILE, files)})
    folders = lint.NO_STEPS + "match = '*/'\ngolden = { 'main.stdout' = 'out' }\n"
    for group, (name, _) in IN_A_FOLDER.items():
        project.write(f"corpus/{group}/group.toml", folders.replace("suite", f"suite-{group}"))
        for path, text in {"main.x": "say hi\n", "out": "hi\n", name: "x\n"}.items():
            project.write(f"suite-{group}/a/{path}", text)
    return project.run()


@pytest.mark.parametrize("group", HEADERS)
def test_an_annotation_on_a_header_is_rejected(in_place, group):
    assert codes_in(in_place, group) == HEADERS[group][1]


def test_a_member_does_not_hide_a_golden_file(in_place):
    assert statuses_in(in_place, "member") == {"a.test": "rejected", "b.test": "passed"}


@pytest.mark.parametrize("group", IN_A_FOLDER)
def test_an_entrys_own_file_in_a_folder_in_place_is_reported(in_place, group):
    assert codes_in(in_place, group) == IN_A_FOLDER[group][1]


OVERLAYS = {
    "stream": ("stdout: ho", "main.stdout --\nhi"),
    "status": ("exit: 4", "main.exit --\n0"),
}


@pytest.mark.parametrize("name", OVERLAYS)
def test_an_overlay_does_not_hide_its_configurations_annotation(archives, name):
    assert statuses_in(archives, name) == {"a@a": "passed", "a@b": "rejected"}


def test_bless_writes_no_overlay_over_a_configurations_annotation(project):
    source = "odd #~ warning\n#~@a stderr: old\n#~@b stderr: older\n"
    archive(project, f"{README}-- main.x --\n{source}", CONFIGS)
    ran = project.run("--bless")
    assert ran.report["details"]["digest"] is None
    assert "its stderr is annotated for this configuration" in ran.stdout


def test_a_golden_with_a_backslash_in_its_name_is_reported(archives):
    (finding,) = archives.findings("backslash/a")
    assert finding["code"] == "unread-file"
    assert "`golden\\main.stderr`" in finding["message"]


CHECKED = "step = [{ name = 'main', args = 'main.x' }, { name = 'check', run = 'false' }]\n"


@pytest.mark.parametrize(("key", "codes"), [("subject = 'old'", ["unread-setting"]), ("", [])])
def test_a_configuration_s_subject_that_no_step_starts_is_reported(project, key, codes):
    group = f"config = [{{ name = 'a', subject = 'new' }}]\n[[step]]\nname = 'main'\n{key}\n"
    archive(project, group=group + "args = 'main.x'")
    project.config(
        NO_STEP + "".join(f"[subjects.{n}]\ncommand = '{{source}}/tool'\n" for n in ("old", "new"))
    )
    assert project.run().codes() == codes


def atop(readme):
    return SAYS_HI.replace("-- main.x", f"\n{readme}-- main.x")


def with_an_old_golden(config):
    gap = "gap = { reference = '#2', findings = ['golden-mismatch'], configs = ['a'] }"
    members = f"-- entry.toml --\n{gap}\n-- golden/@a/main.stdout --\nright\n"
    return f"{SAYS_HI}{members}-- golden/@{config}/@gap/main.stdout --\nold\n"


def with_an_error(toml, configs=""):
    return f"{README}-- main.x --\nbad #~{configs} error\n-- entry.toml --\n{toml}"


def exits_with(status):
    return with_an_error(f"step = [{{ name = 'main', args = 'main.x', exit = {status} }}]\n")


VARIANT = "name = 'v', values = ['a'], env.MORE = '{value}', files.extra = 'is {value}'"
# Each group's archive, its group.toml, the id within it and that entry's codes.
ARCHIVES = {
    "a-default-that-fits-only-the-steps-that-entries-give-is-no-fault": (
        SAYS_HI + "-- entry.toml --\nstep = [{ name = 'main', args = 'main.x', when = '*.x' }]\n",
        "[defaults]\nasserts = 'say'\n",
        "a",
        [],
    ),
    "a-shared-step-is-left-out-after-an-error": (
        f"{README}-- main.x --\nbad #~ error\n",
        f"[entries.'*']\n{CHECKED}",
        "a",
        [],
    ),
    "an-annotation-atop-is-reported": (atop("#~ exit: 4\n"), "", "a", ["unread-setting"]),
    "a-quoted-annotation-atop-is-not": (
        atop("```\n#~ exit: 4\n```\nWrite `#~ exit: 4`.\n"),
        "",
        "a",
        [],
    ),
    "a-gaps-golden-is-read-in-its-configuration": (
        with_an_old_golden("a"),
        CONFIGS,
        "a@a",
        ["gap-changed", "golden-mismatch"],
    ),
    "a-gaps-golden-is-reported-in-another": (
        with_an_old_golden("b"),
        CONFIGS,
        "a@b",
        ["orphan-golden"],
    ),
    "a-value-in-a-variants-file-is-reported": (
        f"{SAYS_HI}-- entry.toml --\nvariant = [{{ {VARIANT} }}]\n",
        "",
        "a",
        ["unread-setting"],
    ),
    "a-step-in-entry-toml-runs-after-an-error": (with_an_error(CHECKED), "", "a", ["wrong-exit"]),
    "a-step-is-left-out-after-an-error-of-some-configurations": (
        with_an_error(CHECKED, "@a"),
        CONFIGS,
        "a@a",
        [],
    ),
    "a-step-runs-after-an-error-of-every-configuration": (
        with_an_error(CHECKED, "@a,b"),
        CONFIGS,
        "a@a",
        ["wrong-exit"],
    ),
    "a-step-in-a-table-for-one-entry-runs-after-an-error": (
        f"{README}-- main.x --\nbad #~ error\n",
        f"[entries.a]\n{CHECKED}",
        "a",
        ["wrong-exit"],
    ),
    "an-own-steps-right-status-passes-at-an-error": (
        exits_with(1),
        "refusal.exit = [1, 2]",
        "a",
        [],
    ),
    "an-own-steps-wrong-status-fails-at-an-error": (
        exits_with(2),
        "refusal.exit = [1, 2]",
        "a",
        ["wrong-exit"],
    ),
}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("archives"))
    for name, (text, group, _, _) in ARCHIVES.items():
        archive(project, text, group, name)
    for name, (annotation, overlay) in OVERLAYS.items():
        source = f"say hi #~@a stdout: hi\n#~@b {annotation}\n"
        archive(project, f"{README}-- main.x --\n{source}-- golden/@b/{overlay}\n", CONFIGS, name)
    archive(project, SAYS_HI + "-- golden\\main.stderr --\nnever printed\n", name="backslash")
    return project.run()


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_read_or_reported(archives, name):
    _, _, entry, codes = ARCHIVES[name]
    assert archives.codes(f"{name}/{entry}") == codes
    assert archives.report["findings"] == []
