"""Every Linux-only mechanism. Elsewhere each does nothing, or says that it cannot."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

IS_LINUX = sys.platform == "linux" and not os.environ.get("CONFORM_AS_MACOS")
"""The tests set that variable, to take on Linux the path that macOS takes."""
HELPERS: set[int] = set()
"""Children that outlive an entry on purpose, and count as none: warm servers."""
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)


def adopt_orphans(adopt: bool) -> None:
    """Make a daemon our child once its parent is gone, however it detached itself."""
    # Also as macOS, where a dead orphan is collected at once. In a container, nothing may do that.
    if sys.platform == "linux":
        _libc().prctl(_PR_SET_CHILD_SUBREAPER, int(adopt), 0, 0, 0)


def end_with_parent() -> None:
    """Ask for SIGTERM when the parent process dies."""
    if IS_LINUX:
        _libc().prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM), 0, 0, 0)


def has_children() -> bool:
    return bool(children()) if HELPERS else _has_any_child()


def _has_any_child() -> bool:
    if not IS_LINUX:
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def children() -> list[int]:
    if not _has_any_child():
        return []
    try:
        lists = [
            _read(f"/proc/self/task/{each}/children") for each in os.listdir("/proc/self/task")
        ]
        found = [int(pid) for text in lists for pid in text.split()]
    except OSError:
        # A kernel may be built without those lists.
        found = _children_among_all()
    return [pid for pid in found if pid not in HELPERS]


def _children_among_all() -> list[int]:
    found, own = [], os.getpid()
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == own:
                found.append(int(name))
    return found


def command_line(pid: int) -> str:
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            return os.fsdecode(file.read(300)).replace("\0", " ").strip()
    except OSError:
        return f"process {pid}"


def kill_children(spare: set[int]) -> None:
    """Kill all descendants but those spared. A dead child's orphans become our children."""
    while doomed := [pid for pid in children() if pid not in spare]:
        for pid in doomed:
            try:
                os.kill(pid, signal.SIGKILL)
            except PermissionError:
                spare = spare | {pid}
        for pid in set(doomed) - spare:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def leave_network() -> None:
    """Give this process and its children a private, working loopback and nothing else."""
    import ctypes
    import fcntl
    import socket
    import struct

    user, group = os.geteuid(), os.getegid()
    if _libc().unshare(_CLONE_NEWNET):
        if _libc().unshare(_CLONE_NEWUSER | _CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        # Keep the user's own ids, so that file permissions mean what they did outside.
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def network_obstacle() -> str:
    """Why `leave_network` would fail here, found by trying it in a child. Empty if it works."""
    if not IS_LINUX:
        return "only Linux has network namespaces"
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            leave_network()
            status = 0
        except OSError as error:
            status = error.errno or 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return os.strerror(status) if status else ""


def cpu_quotas() -> Iterator[int]:
    """How many cores' worth of time each control group above this process allows it."""
    with suppress(OSError, ValueError):
        for line in _read("/proc/self/cgroup").splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers not in ("", "cpu", "cpu,cpuacct"):
                continue
            names = group.rstrip("/").split("/")
            for depth in range(len(names), 0, -1):
                folder = f"/sys/fs/cgroup/{controllers}{'/'.join(names[:depth])}"
                files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
                # No limit is written `max` in version 2, and -1 in version 1.
                with suppress(OSError, ValueError):
                    numbers = " ".join(_read(f"{folder}/{file}") for file in files).split()
                    quota, period = map(int, numbers)
                    if quota > 0:
                        yield -(-quota // period)


def _read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def memory_folder() -> str | None:
    """A folder that lists files in the order of their making, and lets programs run."""
    folder = "/dev/shm"
    if IS_LINUX and os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC:
        return os.path.realpath(folder)
    return None
