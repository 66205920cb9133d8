"""Runs chains of commands side by side and shows how far each has come."""

from __future__ import annotations

import re
import shutil
import sys
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from processes import background, failure

# Does a little work each time it is advanced, and yields where it stands.
Task = Generator[str, None, None]

POLL_SECONDS = 0.5
SECONDS_BETWEEN_PLAIN_LINES = 20


def step(
    label: str,
    command: Sequence[str | Path],
    *,
    log: Path,
    advice: str,
    env: Mapping[str, str],
    amount: Callable[[], str] | None = None,
) -> Task:
    with background(command, log, env) as process:
        while process.poll() is None:
            yield f"{label} {amount() if amount else logged_count(log)}".strip()
    if process.returncode != 0:
        raise failure(f"Set-up failed while {label}. {advice}", log)


def logged_count(log: Path) -> str:
    counts = re.findall(
        r"^\[(\d+/\d+)\]", log.read_text(errors="replace"), re.MULTILINE
    )
    return counts[-1] if counts else ""


def gigabytes_in(folder: Path) -> float:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A download was renamed meanwhile.
            total += path.lstat().st_size
    return total / 1e9


class StatusLine:
    """One line that is redrawn on a terminal, and repeated now and then elsewhere."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.next_plain_line = 0

    def show(self, status: str) -> None:
        elapsed = int(time.monotonic() - self.started)
        line = f"[{elapsed // 60}:{elapsed % 60:02}] {status}"
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{line[:width]}", end="", file=sys.stderr, flush=True)
        elif elapsed >= self.next_plain_line:
            self.next_plain_line = elapsed + SECONDS_BETWEEN_PLAIN_LINES
            print(line, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def run_together(status_line: StatusLine, *tasks: Task) -> None:
    """Run tasks to their end. When one fails, the others are stopped."""
    with ExitStack() as stack:
        stack.callback(status_line.clear)
        for task in tasks:
            stack.enter_context(closing(task))
        while statuses := [status for task in tasks if (status := next(task, ""))]:
            status_line.show("; ".join(statuses))
            time.sleep(POLL_SECONDS)
