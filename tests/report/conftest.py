import shutil

import pytest

from support import Project

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
# Its driver cannot switch the theme, nor follow a page that comes back from memory.
FIREFOX = {
    "layout.css.prefers-color-scheme.content-override": 0,
    "browser.sessionhistory.max_total_viewers": 0,
}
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


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    from playwright.sync_api import sync_playwright

    path = shutil.which(request.param)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=path, args=QUIET.split())
        else:
            yield launch_firefox(playwright.firefox)


def launch_firefox(firefox, **preferences):
    path = shutil.which("firefox-esr")
    return firefox.launch(
        executable_path=path, channel="moz-firefox", firefox_user_prefs=FIREFOX | preferences
    )


@pytest.fixture
def visit(browser):
    """Every page that a test opens must load nothing else, and raise no error."""
    pages, others, trouble = [], [], []

    def visit(path, **options):
        own = browser
        # Its driver cannot switch scripts off either, so that takes another Firefox.
        if browser.browser_type.name == "firefox" and options.get("java_script_enabled") is False:
            others.append(
                own := launch_firefox(browser.browser_type, **{"javascript.enabled": False})
            )
        page = own.new_page(**options)
        page.on(
            "request",
            lambda each: (
                each.url.partition("#")[0] in (path.as_uri(), "about:blank")
                or trouble.append(each.url)
            ),
        )
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield visit
    for opened in (*pages, *others):
        opened.close()
    assert trouble == []
