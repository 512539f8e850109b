"""A program of its own, which the subject's Python runs. It imports modules once, then forks.

It must work on any Python from 3.8 on, and import nothing that the subject would not have. Its
requests come on descriptor 3. A fork leaves `serve`, runs the subject as Python itself would, and
ends as Python does.
"""

from __future__ import annotations

import _socket
import _weakref
import atexit
import gc
import io
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHANNEL = 3
_FILES = (io.FileIO, io.BufferedReader, io.BufferedWriter, io.TextIOWrapper)
_GENERATOR: Any = type(each for each in "")
_READS = (
    *("__getattribute__", "__getitem__", "__len__", "__iter__", "__contains__"),
    *("__eq__", "__ne__", "__add__", "__repr__"),
)
_STARTS_PROGRAMS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.chdir")


class _Watcher:
    """Notes what the imports ask of the scratch folder, which will be different in each step."""

    def __init__(self, scratch: str) -> None:
        self.scratch, self.cwd = scratch, os.getcwd()
        self.paths: set[str] = set()
        self.modules: set[str] = set()
        self.asks_cwd, self.obstacle, self.is_on = False, "", True

    def find_spec(self, name: str, *_: Any) -> None:
        """As an import finder, it sees the imports that fail too."""
        self.modules.add(name)

    def saw(self, path: Any, *, listed: bool = False) -> None:
        if self.is_on and not isinstance(path, int):
            whole = os.path.normpath(os.path.join(self.cwd, os.fsdecode(path or ".")))
            self.asks_cwd |= not os.path.isabs(path or ".")
            if (whole + "/").startswith(self.scratch + "/"):
                self.paths.add(whole)
                self.obstacle = "lists its folder" if listed else self.obstacle

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event in ("open", "os.mkdir", "sqlite3.connect"):
            self.saw(arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            is_importer = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            self.saw(arguments[0] if not is_importer else 0, listed=True)
        elif event in _STARTS_PROGRAMS:
            self.obstacle = "starts a program or changes its folder"

    def watching(self, function: Any) -> Any:
        def watched(*arguments: Any, **keywords: Any) -> Any:
            self.saw(arguments[0] if arguments else keywords.get("path"))
            return function(*arguments, **keywords)

        # shutil asks these sets what each function can do.
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if function in able:
                able.add(watched)
        return watched


class _Arguments(list):  # type: ignore[type-arg]
    """`sys.argv` during the imports, when any look at it is noticed."""


def _preload(modules: list[str], scratch: str) -> _Watcher:
    watcher = _Watcher(scratch)

    def reading(method: Any) -> Any:
        def read(own: Any, *index: Any) -> Any:
            watcher.obstacle = watcher.obstacle if index == (0,) else "reads its arguments"
            return method(own, *index)

        return read

    for name in _READS:
        setattr(_Arguments, name, reading(getattr(list, name)))
    real = {name: getattr(os, name) for name in ("stat", "lstat", "access", "getcwd")}
    sys.argv, sys.orig_argv = _Arguments(sys.argv), _Arguments([sys.executable])
    sys.meta_path.insert(0, watcher)
    sys.addaudithook(watcher.audit)
    vars(os).update({name: watcher.watching(function) for name, function in real.items()})
    try:
        for name in modules:
            __import__(name)
    except BaseException as error:
        watcher.obstacle = f"fails with {error!r}"
    watcher.is_on = False
    vars(os).update(real)
    sys.meta_path[:] = [each for each in sys.meta_path if each is not watcher]
    for name in _READS:
        delattr(_Arguments, name)
    sys.stdout.flush()
    sys.stderr.flush()
    if len(os.listdir("/proc/self/task")) > 1:
        watcher.obstacle = "starts a thread"
    # Three streams, the channel, and the listing itself.
    if len(os.listdir("/proc/self/fd")) > 5:
        watcher.obstacle = "leaves a file open"
    return watcher


def _facts(watcher: _Watcher) -> dict[str, Any]:
    """Return what the imports rested on, so that the worker can tell which steps may be forks."""
    files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    searched = {os.path.abspath(path) for path in sys.path if isinstance(path, str)}
    watcher.paths.update(path for path in searched if path.startswith(watcher.scratch + "/"))
    names = {name.partition(".")[0] for name in (*sys.modules, *watcher.modules)}
    return {
        "obstacle": watcher.obstacle,
        "paths": sorted(watcher.paths),
        "asks_cwd": watcher.asks_cwd,
        "shadowable": sorted(names) if os.getcwd() in searched else [],
        "files": [path for path in files if isinstance(path, str) and os.path.isabs(path)],
        "library": os.path.dirname(os.__file__),
    }


class _Ending:
    """The imports' objects are frozen, since collecting them would copy every page of a fork.

    But what they refer to is then never finalised, so they thaw if anything has a finaliser.
    """

    def __init__(self) -> None:
        # Python flushes its own streams in any case.
        streams: list[Any] = [sys.stdin, sys.stdout, sys.stderr]
        streams += [each.buffer for each in streams]
        self._streams = streams + [getattr(each, "raw", None) for each in streams]
        self._froze_a_finaliser = False

    def freeze(self) -> None:
        gc.collect()
        self._froze_a_finaliser = self._sees_a_finaliser()
        gc.freeze()

    def unfreeze(self) -> None:
        if self._froze_a_finaliser or self._sees_a_finaliser():
            gc.unfreeze()

    def _sees_a_finaliser(self) -> bool:
        objects, streams = gc.get_objects(), set(map(id, self._streams))
        kinds = {id(type(each)): type(each) for each in objects}
        with_finaliser = {
            key
            for key, kind in kinds.items()
            if any("__del__" in vars(base) for base in kind.__mro__)
        }
        return any(
            id(type(each)) in with_finaliser and not (id(each) in streams or _has_ended(each))
            for each in objects
        )


def _has_ended(thing: Any) -> bool:
    """Whether it is a finished generator or a closed file."""
    if type(thing) is _GENERATOR:
        return thing.gi_frame is None
    try:
        return type(thing) in _FILES and bool(thing.closed)
    except ValueError:
        return False


def serve(setup: dict[str, Any]) -> dict[str, Any]:
    """This returns only in a fork, with its request."""
    channel, worker = _socket.socket(fileno=_CHANNEL), os.getppid()
    # Under -P or -I, Python puts nothing of its own first on the path.
    has_own_folder = sys.path[0] == ""
    if has_own_folder:
        sys.path[0] = os.getcwd() if setup["kind"] == "-m" else setup["folder"]
    sys.argv = [setup["first"]]
    ending = _Ending()
    # Handlers run in reverse, so this one is the last.
    atexit.register(ending.unfreeze)
    modules = ["runpy", *setup["modules"]] if setup["kind"] == "-m" else setup["modules"]
    data = marshal.dumps(_facts(_preload(modules, setup["scratch"])), 4)
    channel.sendall(len(data).to_bytes(4, "big") + data)
    ending.freeze()
    while True:
        data, extras, _, _ = channel.recvmsg(1 << 17, _socket.CMSG_SPACE(12))
        if not data:
            os._exit(0)
        streams = list(memoryview(extras[0][2]).cast("i"))
        if between := os.fork():
            for each in streams:
                os.close(each)
            os.waitpid(between, 0)
        elif os.fork():
            os._exit(0)
        else:
            break
    # With the process in between gone, this one is the worker's own child, as a cold one is.
    while os.getppid() != worker:
        os.sched_yield()
    os.setpgid(0, 0)
    channel.sendall(os.getpid().to_bytes(4, "big"))
    channel.close()
    request: dict[str, Any] = marshal.loads(data)
    for number, each in enumerate(streams):
        os.dup2(each, number)
    for each in streams:
        os.close(each)
    os.chdir(request["cwd"])
    if has_own_folder and setup["kind"] == "-m":
        sys.path[0] = os.getcwd()
    for path in [each for each in sys.path_importer_cache if each.startswith(setup["scratch"])]:
        del sys.path_importer_cache[path]
    return request


def _set_arguments(name: str, words: list[str]) -> None:
    """The imports may have kept the list itself, as `def main(argv=sys.argv)` does."""
    old = _weakref.ref(getattr(sys, name)) if type(getattr(sys, name)) is _Arguments else None
    setattr(sys, name, words)
    if old and (kept := old()) is not None:
        kept[:] = words
        setattr(sys, name, kept)


def main(setup: dict[str, Any]) -> None:
    request = serve(setup)
    _set_arguments("argv", [setup["first"], *request["args"]])
    _set_arguments("orig_argv", [*setup["command"], *request["args"]])
    names, target = vars(sys.modules["__main__"]), setup["target"]
    try:
        if setup["kind"] == "-m":
            import runpy

            # A module that is to be the program must not count as imported.
            if not hasattr(sys.modules.get(target), "__path__"):
                sys.modules.pop(target, None)
            sys.modules.pop(target + ".__main__", None)
            runpy._run_module_as_main(target)  # type: ignore[attr-defined]
        elif setup["kind"] == "-c":
            exec(compile(target, "<string>", "exec", dont_inherit=True), names)
        else:
            with open(target, "rb") as file:
                source = file.read()
            names.update(__file__=target, __cached__=None)
            exec(compile(source, target, "exec", dont_inherit=True), names)
    except BaseException as error:
        # Python reports it, but without the frames of this file.
        hook, frames = sys.excepthook, error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook = lambda kind, value, _: hook(kind, value.with_traceback(frames), frames)
        raise
