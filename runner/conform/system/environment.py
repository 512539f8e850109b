"""Facts about this machine: its platform, its processors and its usual folders.

Steps there get `LANG=en_US.UTF-8` with `LC_COLLATE=C`, so that names sort by bytes. What a killed
worker had started is not seen, and a dialogue's line holds 1,023 bytes.
"""

import io
import os
import sys

from conform.system import linux
from conform.system.paths import realpath, slashed

IS_WINDOWS = sys.platform == "win32"
PLATFORM = "windows" if IS_WINDOWS else sys.platform
"""The name that `requires` knows this system by."""
PYTHON = "python" if IS_WINDOWS else "python3"
_WINDOWS_NEEDS = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "NUMBER_OF_PROCESSORS"),
    *("PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"),
)
UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
LOCALE_VARIABLES = {"LANG": UTF8_LOCALE, "LC_ALL": UTF8_LOCALE}
if sys.platform == "darwin":
    # There that locale does not sort by bytes, and LC_ALL would override LC_COLLATE.
    LOCALE_VARIABLES = {"LANG": UTF8_LOCALE, "LC_COLLATE": "C"}


def processor_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min([cores, *linux.cpu_quotas()])


def host_name() -> str:
    import platform

    return platform.node()


def temporary_folder() -> str:
    usual = os.environ.get("TEMP", ".") if IS_WINDOWS else "/tmp"
    return realpath(os.environ.get("TMPDIR") or usual)


def allows_programs(folder: str) -> bool:
    """False for a folder on a file system that is mounted `noexec`."""
    return sys.platform == "win32" or not os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0)


def cache_folder() -> str:
    # The XDG specification says to ignore a relative path.
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    usual = os.environ.get("LOCALAPPDATA") if IS_WINDOWS else None
    return slashed(chosen if os.path.isabs(chosen) else usual or os.path.expanduser("~/.cache"))


def search_path() -> str:
    return os.environ.get("PATH", os.defpath)


def settle_process() -> None:
    """Give this process its three standard streams, and UTF-8 file names in any locale."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdin", "stdout", "stderr"):
        # Its number would otherwise go to the next file that is opened.
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # In a pipe, Windows would use a code page that lacks most characters.
            stream.reconfigure(
                encoding="utf-8" if IS_WINDOWS else None, errors="backslashreplace", newline="\n"
            )


def private_folders(home: str, temp: str) -> dict[str, str]:
    """The variables that give a program its own home and temporary folder."""
    variables = {"HOME": home, "TMPDIR": temp}
    if not IS_WINDOWS:
        return variables
    variables |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), home)
    variables |= dict.fromkeys(("TEMP", "TMP"), temp)
    return {name: os.path.normpath(path) for name, path in variables.items()}


def needed_variables() -> dict[str, str]:
    """What programs need beside PATH and a locale, in order to start and to print UTF-8."""
    if not IS_WINDOWS:
        return {}
    inherited = {name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ}
    return inherited | {"PYTHONUTF8": "1"}


def variable_name(name: str) -> str:
    """On Windows, `Path` and `PATH` are one variable."""
    return name.upper() if IS_WINDOWS else name


def as_typed(command: str) -> str:
    """A command from the user's shell, ready to split. On Windows a backslash is no escape."""
    return command.replace("\\", "\\\\") if IS_WINDOWS else command
