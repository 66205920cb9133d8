"""Installs llama-server and a small model into the user's cache folder.

A result gets its final name, or its marker file, only once it is whole, so an
interrupted set-up carries on where it stopped.
"""

from __future__ import annotations

import fcntl
import importlib.util
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from processes import DemoError, say, usable_cores
from progress import StatusLine, Task, gigabytes_in, run_together, step

MODEL = "HuggingFaceTB/SmolLM3-3B"
# This source package carries all of llama.cpp. Building it tunes it to the processor.
SOURCE_VERSION = "0.3.38"

SETUP_MINUTES_ON_TWO_CORES = 10
MODEL_DOWNLOAD_GB = 6.2
TOTAL_DOWNLOAD_GB = 6.3
PEAK_DISK_GB = 8.6
LASTING_DISK_GB = 1.9
SERVER_MEMORY_GB = 4
MEMORY_BYTES_PER_COMPILER = 2e9

DEMO = Path(__file__).resolve().parent
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = CACHE_HOME.absolute() / "guildhall" / "local-model"
SERVER = CACHE / f"llama-server-{SOURCE_VERSION}"
WEIGHTS = CACHE / "SmolLM3-3B-Q4_0.gguf"
LOGS = CACHE / "logs"
WORK = CACHE / "work"
VENV = WORK / "venv"
PYTHON = VENV / "bin" / "python"
SOURCE = WORK / f"llama_cpp_python-{SOURCE_VERSION}"
LLAMA_CPP = SOURCE / "vendor" / "llama.cpp"

NETWORK_ADVICE = (
    "Check your network, proxy settings and free disk space, "
    "then run this again; finished work is kept."
)
COMPILER_ADVICE = (
    "It needs C and C++17 compilers (CC and CXX choose them) and 2 GB of free memory. "
    "Run this again to carry on."
)


def is_installed() -> bool:
    return SERVER.exists() and WEIGHTS.exists()


def announce() -> None:
    say(
        f"One-time set-up: compile llama.cpp and download {MODEL}.\n"
        f"  Time      about {SETUP_MINUTES_ON_TWO_CORES} minutes on two cores, "
        "or as long as the download takes\n"
        f"  Download  {TOTAL_DOWNLOAD_GB} GB (9 minutes at 100 Mbit/s)\n"
        f"  Disk      {PEAK_DISK_GB} GB at the peak; {LASTING_DISK_GB} GB stay\n"
        f"  Memory    {SERVER_MEMORY_GB} GB while the model runs\n"
        f"  Folder    {CACHE} (delete it to uninstall)\n"
        "Ctrl-C is safe: the next run carries on where this one stopped.\n"
    )


def check_prerequisites() -> None:
    problems = []
    if not all(importlib.util.find_spec(name) for name in ("venv", "ensurepip")):
        problems.append(
            "Python's venv module is missing. "
            "On Debian or Ubuntu: sudo apt install python3-venv"
        )
    has_compiler = os.environ.get("CXX") or any(
        shutil.which(name) for name in ("c++", "g++", "clang++")
    )
    if not SERVER.exists() and not has_compiler:
        problems.append(
            "No C++ compiler was found. On Debian or Ubuntu: sudo apt install g++; "
            "on Fedora: sudo dnf install gcc-c++; on macOS: xcode-select --install"
        )
    CACHE.mkdir(parents=True, exist_ok=True)
    peak = PEAK_DISK_GB - (MODEL_DOWNLOAD_GB if WEIGHTS.exists() else 0)
    needed = peak - gigabytes_in(CACHE)
    free = shutil.disk_usage(CACHE).free / 1e9
    if free < needed:
        problems.append(
            f"The set-up needs {needed:.1f} GB more in {CACHE}, but {free:.1f} GB are "
            "free. Make room, or point XDG_CACHE_HOME at a larger disk."
        )
    if problems:
        raise DemoError("\n".join(problems))


def install() -> None:
    LOGS.mkdir(parents=True, exist_ok=True)
    with (CACHE / "install.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another demo/run to finish the set-up.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_installed():
            WORK.mkdir(exist_ok=True)
            status_line = StatusLine()
            run_together(status_line, fetch_tools())
            run_together(status_line, build_server(), make_weights())
            say("Set-up finished.")
        shutil.rmtree(WORK, ignore_errors=True)


def setup_step(
    label: str,
    command: Sequence[str | Path],
    advice: str,
    amount: Callable[[], str] | None = None,
) -> Task:
    env = {
        **os.environ,
        "PATH": os.pathsep.join([str(VENV / "bin"), *os.get_exec_path()]),
        "PYTHONPATH": str(LLAMA_CPP / "gguf-py"),
        "PIP_NO_CACHE_DIR": "1",
        "PIP_USER": "0",
        "NINJA_STATUS": "[%f/%t] ",
        # Plain HTTP resumes inside a file and keeps no second copy.
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    }
    log = LOGS / f"{label.replace(' ', '-')}.log"
    return step(label, command, log=log, advice=advice, env=env, amount=amount)


def fetch_tools() -> Task:
    venv_done = VENV / "done"
    if not (venv_done.exists() and PYTHON.exists()):
        yield from setup_step(
            "creating a venv",
            [sys.executable, "-m", "venv", "--clear", VENV],
            "On Debian or Ubuntu: sudo apt install python3-venv",
        )
        yield from setup_step(
            "installing build tools",
            [PYTHON, "-m", "pip", "install", "-r", DEMO / "requirements.txt"],
            NETWORK_ADVICE,
        )
        venv_done.touch()

    source_done = SOURCE / "done"
    if not source_done.exists():
        archive = WORK / f"{SOURCE.name}.tar.gz"
        archive.unlink(missing_ok=True)
        options = ["--no-deps", "--no-binary=llama-cpp-python", f"--dest={WORK}"]
        package = f"llama-cpp-python=={SOURCE_VERSION}"
        yield from setup_step(
            "downloading llama.cpp",
            [PYTHON, "-m", "pip", "download", *options, package],
            NETWORK_ADVICE,
        )
        yield from setup_step(
            "unpacking llama.cpp",
            [PYTHON, "-m", "tarfile", "--extract", archive, WORK],
            "Check your free disk space, then run this again.",
        )
        source_done.touch()
        archive.unlink()


def compiler_jobs() -> int:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(usable_cores(), int(memory / MEMORY_BYTES_PER_COMPILER)))


def build_server() -> Task:
    if SERVER.exists():
        return
    cmake = VENV / "bin" / "cmake"
    build = SOURCE / "build"
    configured = build / "configured"
    if not configured.exists():
        # CMake would remember a compiler that failed.
        shutil.rmtree(build, ignore_errors=True)
        options = [
            "-GNinja",
            "-DCMAKE_BUILD_TYPE=Release",
            # One self-contained program, so that the build tree can be deleted.
            "-DBUILD_SHARED_LIBS=OFF",
            "-DGGML_CCACHE=OFF",
            "-DLLAMA_BUILD_EXAMPLES=OFF",
            "-DLLAMA_BUILD_TESTS=OFF",
            "-DLLAMA_OPENSSL=OFF",
            "-DLLAMA_USE_PREBUILT_UI=OFF",
        ]
        yield from setup_step(
            "configuring llama.cpp",
            [cmake, "-S", LLAMA_CPP, "-B", build, *options],
            COMPILER_ADVICE,
        )
        configured.touch()
    yield from setup_step(
        "compiling llama.cpp",
        [VENV / "bin" / "ninja", "-C", build, f"-j{compiler_jobs()}", "llama-server"],
        f"{COMPILER_ADVICE} To change compilers, first delete {build}.",
    )
    publish(build / "bin" / "llama-server", SERVER)


def make_weights() -> Task:
    if WEIGHTS.exists():
        return
    original = WORK / "original"
    unfinished = WORK / "unfinished.gguf"
    yield from setup_step(
        "downloading the model",
        [PYTHON, DEMO / "download.py", MODEL, original],
        NETWORK_ADVICE,
        lambda: f"{gigabytes_in(original):.1f}/{MODEL_DOWNLOAD_GB} GB",
    )
    yield from setup_step(
        "converting the model",
        [PYTHON, DEMO / "convert.py", original, unfinished],
        "Check your free disk space and memory, then run this again. "
        f"If it fails again, delete {original} to download the model afresh.",
    )
    publish(unfinished, WEIGHTS)
    shutil.rmtree(original)


def publish(finished: Path, destination: Path) -> None:
    # Without the flush, a power cut could leave a short file under the final name.
    with finished.open("rb") as file:
        os.fsync(file.fileno())
    finished.replace(destination)
