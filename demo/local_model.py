"""Starts and stops the installed model's server."""

from __future__ import annotations

import http.client
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from install import CACHE, DEMO, LOGS, SERVER, SERVER_MEMORY_GB, WEIGHTS
from processes import DemoError, background, failure, say, usable_cores

LOOPBACK = "127.0.0.1"
SERVER_LOG = LOGS / "server.log"
CONTEXT_TOKENS = 8192  # As in local.toml.
# Generation is bound by memory speed, so further threads only contend.
MAX_THREADS = 8
PROMPT_CACHE_MB = 512
START_TIMEOUT_SECONDS = 300


def config_for(port: int) -> str:
    return (DEMO / "local.toml").read_text().replace("PORT", str(port))


def free_port(wanted: int = 0) -> int:
    """Return the wanted port if it is free; by default, any free one."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, wanted))
        except OSError as error:
            raise DemoError(
                f"Cannot use port {wanted}: {error.strerror}. "
                "Choose another with demo/run --serve PORT."
            ) from error
        return int(probe.getsockname()[1])


def is_healthy(port: int) -> bool:
    # Unlike urllib, http.client never sends a loopback request to a proxy.
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False


def server_failure(what_happened: str) -> DemoError:
    return failure(
        f"The model server {what_happened}. It needs {SERVER_MEMORY_GB} GB of free "
        f"memory. To install it afresh, delete {CACHE}.",
        SERVER_LOG,
    )


@contextmanager
def serving(port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Serve the model for as long as the block runs."""
    options = {
        "--model": WEIGHTS,
        "--alias": "local",
        "--host": LOOPBACK,
        "--port": port,
        "--ctx-size": CONTEXT_TOKENS,
        "--parallel": 1,
        "--threads": min(usable_cores(), MAX_THREADS),
        "--cache-ram": PROMPT_CACHE_MB,
        "--chat-template-file": DEMO / "chat.jinja",
    }
    arguments = [str(word) for option in options.items() for word in option]
    say("Starting the local model.")
    LOGS.mkdir(exist_ok=True)
    with background([SERVER, "--jinja", *arguments], SERVER_LOG) as server:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not is_healthy(port):
            if server.poll() is not None:
                raise server_failure("failed to start")
            if time.monotonic() > deadline:
                raise server_failure(f"was not ready in {START_TIMEOUT_SECONDS} s")
            time.sleep(0.25)
        yield server
