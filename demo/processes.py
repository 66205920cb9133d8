"""Child processes that never outlive the demo, and messages for the user."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 10


class DemoError(Exception):
    """A failure whose message tells the user what to do next."""


class Stopped(BaseException):
    """Raised by a stop signal, so that clean-up code runs."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def raise_on_stop_signals() -> None:
    def stop(signal_number: int, _frame: FrameType | None) -> None:
        # A second Ctrl-C must not cut the clean-up short.
        for each in STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise Stopped(signal_number)

    for each in STOP_SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(each, stop)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def last_lines(log: Path, count: int) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-count:])


def failure(message: str, log: Path) -> DemoError:
    return DemoError(f"{message}\nThe log, {log}, ends with:\n{last_lines(log, 8)}")


@contextmanager
def background(
    command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command, and stop it and its children when the block ends."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=env,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            if process.poll() is None:
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, signal_number)
                    process.wait(GRACE_SECONDS)


def foreground(command: Sequence[str | Path]) -> int:
    """Run a command on the user's terminal and return its status as a shell would."""
    process = subprocess.Popen(command)
    try:
        process.wait()
    except Stopped as stopped:
        # The terminal sends Ctrl-C to the child too; a repeat could read as "force".
        if stopped.signal_number == signal.SIGINT:
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
        process.send_signal(stopped.signal_number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
        process.kill()
    status = process.wait()
    return status if status >= 0 else 128 - status
