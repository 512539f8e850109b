"""A program of its own, through which scripts start a subject so that conform can see it.

    launcher.py LOG LABEL IGNORED [NAME[=VALUE]...] -- PROGRAM [ARGUMENT...]

It acts as the program does: it passes signals on, and ends in the same way. A shell could not do
this, since it cannot tell a signal from a status. A NAME with no value is removed.
IGNORED is the mask of the signals that the script ignores, in hexadecimal, where that is known.

Each event is an empty folder `LABEL-EVENT-NUMBER-PID` in LOG, which no `ulimit -f` forbids:
`started`, `died` on a signal that nobody sent here, or `stopped` with a status after one was sent.
If none was sent, it has also `ended` with the status that a shell would see.
"""

import os
import signal
import sys
import time
from contextlib import suppress

_PASSED_ON = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGABRT),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGWINCH),
}
_PR_SET_PDEATHSIG = 1


def _record(log: str, label: str, event: str, number: int = 0) -> None:
    os.makedirs(f"{log}/{label}-{event}-{number}-{os.getpid()}", exist_ok=True)


class _Bystander:
    """A process that gets only the signals which are sent to the whole group.

    The program has had those already, and must not get them twice.
    """

    def __init__(self) -> None:
        (questions, self._questions), (self._answers, answers) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            os.close(self._questions)
            os.closerange(0, questions)
            while question := os.read(questions, 1):
                time.sleep(0.002)
                has = question[0] in signal.sigpending()
                os.write(answers, bytes([has and bool(signal.sigwait([question[0]]))]))
            os._exit(0)
        os.close(answers)
        self.lowest_descriptor = questions

    def got(self, number: int) -> bool:
        with suppress(OSError):
            os.write(self._questions, bytes([number]))
            return os.read(self._answers, 1) == b"\1"
        return False

    def end(self) -> None:
        os.close(self._questions)
        os.waitpid(self._pid, 0)


def _become(command: list[str], variables: list[str], ignored: int) -> None:
    os.environ.pop("LC_CTYPE", None)
    for name, is_set, value in (each.partition("=") for each in variables):
        os.environ.pop(name, None)
        if is_set:
            os.environ[name] = value
    # Python ignores these two, whatever it inherited.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        if not ignored >> (number - 1) & 1:
            signal.signal(number, signal.SIG_DFL)
    if sys.platform == "linux":
        import ctypes

        # SIGKILL cannot be passed on, so the system is asked to do that.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    try:
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"{command[0]}: {error.strerror}\n"))
        os._exit(126)


def main() -> None:
    log, label, ignored, *rest = sys.argv[1:]
    variables, command = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    _record(log, label, "started")
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
    if not (child := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        _become(command, variables, int(ignored or "0", 16))
    # The script may have closed a standard stream, whose number no pipe of ours must get.
    while os.open(os.devnull, os.O_RDWR) < 2:
        pass
    received, bystander = set[int](), _Bystander()

    def pass_on(number: int, _frame: object) -> None:
        received.add(number)
        with suppress(ProcessLookupError):
            if not bystander.got(number):
                os.kill(child, number)

    for each in _PASSED_ON:
        signal.signal(each, pass_on)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    # A reader must see the end of a pipe as soon as the program closes it.
    os.closerange(0, bystander.lowest_descriptor)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
    bystander.end()
    if not received:
        _record(log, label, "ended", status if status >= 0 else 128 - status)
    if status < 0:
        if -status not in (signal.SIGPIPE, *received):
            _record(log, label, "died", -status)
        _die(-status)
    if received - {signal.SIGWINCH}:
        _record(log, label, "stopped", status)
    os._exit(status)


def _die(number: int) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    os.kill(os.getpid(), number)


if __name__ == "__main__":
    main()
