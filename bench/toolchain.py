"""Finds and runs compilers and programs, for the benchmark scripts."""

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence

BENCH = Path(__file__).resolve().parent
WEFT_BIN = BENCH.parent / "build" / "bin"
KERNEL_SECONDS = re.compile(
    r"^kernel seconds: *(\d*\.?\d+(?:[eE][-+]?\d+)?) *$\n?", re.MULTILINE)


class Failure(Exception):
    """A step that went wrong: a few words for a table, then the detail."""

    def __init__(self, summary: str, detail: str = "") -> None:
        super().__init__(f"{summary}\n{detail}".strip())
        self.summary = summary


@dataclass(frozen=True)
class Run:
    stdout: str
    stderr: str
    wall_seconds: float

    @property
    def seconds(self) -> float:
        """The sum of the times that the program reports, or the wall time."""
        reported = KERNEL_SECONDS.findall(f"{self.stdout}\n{self.stderr}")
        return sum(map(float, reported)) if reported else self.wall_seconds


def run(step: str, command: Sequence[str], timeout: float,
        environment: Optional[Mapping[str, str]] = None) -> Run:
    """Runs a command to a clean exit, or raises a Failure that names step."""
    shown = shlex.join(command)
    start = time.perf_counter()
    try:
        # In its own process group, so that a driver's children end with it.
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, start_new_session=True,
            env={**os.environ, **(environment or {})})
    except OSError as error:
        raise Failure(f"{step} failed", f"{shown}\n{error}") from None
    with process:
        try:
            streams = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise Failure(f"{step} timed out",
                          f"{shown}\nstopped after {timeout:g} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    seconds = time.perf_counter() - start
    stdout, stderr = (s.decode(errors="backslashreplace") for s in streams)
    if process.returncode != 0:
        raise Failure(f"{step} failed", f"{shown}\nexit status "
                      f"{process.returncode}\n{stderr[-2000:]}")
    return Run(stdout, stderr, seconds)


def require(program: str, remedy: str) -> str:
    if shutil.which(program) is None:
        raise Failure(f"cannot find {program}: {remedy}")
    return program


def weft_driver(folder: Path, name: str) -> str:
    return require(str(folder.absolute() / name),
                   "run scripts/build.sh, or give --weft-bin")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a positive whole number")
    return int(text)


def words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error} in {text}") from None


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=positive, default=len(os.sched_getaffinity(0)),
        metavar="N", help="threads for each program (default: %(default)s)")
    parser.add_argument(
        "--repeats", type=positive, default=3, metavar="N",
        help="runs of each program; the best counts (default: %(default)s)")
    parser.add_argument(
        "--timeout", type=positive, default=600, metavar="SECONDS",
        help="limit on one run (default: %(default)s)")
    parser.add_argument(
        "--weft-bin", type=Path, default=WEFT_BIN, metavar="DIR",
        help="folder of Weft's drivers (default: build/bin)")
    parser.add_argument(
        "--weft-flags", type=words, default=[], metavar="FLAGS",
        help="more flags for Weft alone")
