#!/usr/bin/env python3
"""Measures weft profile's overhead, and compares its coverage with perf's.

The program, known_split.c, also times its own loops.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any, Sequence

from toolchain import (BENCH, WEFT_BIN, Failure, Run, positive, require, run,
                       weft_driver)

SAMPLERS = ["perf", "timer"]
TIMEOUT = 600


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.weft = weft_driver(options.weft_bin, "weft")
        self.folder = folder
        program = str(folder / "known_split")
        run("gcc", [require("gcc", "install it"), "-O2", "-g", "-o", program,
                    str(BENCH / "known_split.c")], TIMEOUT)
        self.command = [program, str(options.rounds)]

    def profile(self, sampler: str, command: Sequence[str]) -> tuple[Run, Any]:
        report = self.folder / "profile.json"
        done = run("weft profile",
                   [self.weft, "profile", f"--sampler={sampler}", "-o",
                    str(report), "--", *command], TIMEOUT)
        return done, json.loads(report.read_text(encoding="utf-8"))


def own_shares(done: Run) -> dict[str, float]:
    pairs = re.findall(r"^(\w+) ([\d.]+)$", done.stdout, re.MULTILINE)
    return {name: float(share) for name, share in pairs}


def print_shares(label: str, shares: dict[str, float], done: Run) -> None:
    """Prints each loop's part of all four, and how far off the worst is."""
    truth = own_shares(done)
    total = sum(shares.get(name, 0) for name in truth)
    parts = [100 * shares.get(name, 0) / total for name in truth]
    worst = max(abs(a - b) for a, b in zip(parts, truth.values()))
    print(f"{label:24}", *(f"{part:7.2f}" for part in parts), f"{worst:7.2f}")


def loop_shares(profile: Any) -> dict[str, float]:
    shares: dict[str, float] = {}
    for loop in profile["loops"]:
        name = loop["function"]
        shares[name] = shares.get(name, 0) + loop["exclusive_percent"]
    return shares


def show_coverage(bench: Bench, sampler: str) -> None:
    """Both profilers watch one run, since no two runs split alike."""
    data = str(bench.folder / "perf.data")
    perf = shutil.which("perf")
    watcher = [perf, "record", "-e", "cpu-clock:u", "-o", data] if perf else []
    done, profile = bench.profile(sampler, [*watcher, *bench.command])
    truth = own_shares(done)
    print(f"{'':24}", *(f"{name:>7}" for name in [*truth, "off by"]))
    print_shares("the program's own clock", truth, done)
    if perf:
        report = run("perf report", [perf, "report", "--stdio", "-i", data,
                                     "--sort=symbol"], TIMEOUT)
        pairs = re.findall(r"([\d.]+)% +\[\.\] (\w+)", report.stdout)
        print_shares("perf record", {n: float(s) for s, n in pairs}, done)
    print_shares(f"weft profile, {sampler}", loop_shares(profile), done)


def show_overhead(bench: Bench, sampler: str, repeats: int) -> None:
    """Keeps every core busy, so that the profiler's own work counts too.

    Only the first loop runs, since the others vary with the memory's speed.
    Runs alternate, so that a drift in the machine's speed cancels.
    """
    copies = '"$@" 1 & ' * len(os.sched_getaffinity(0))
    command = ["sh", "-c", copies + "wait", "sh", *bench.command]
    ratios, reports = [], []
    for _ in range(repeats):
        alone = run("the program", command, TIMEOUT).wall_seconds
        done, profile = bench.profile(sampler, command)
        watched = profile["run"]["wall_seconds"]
        ratios.append(100 * (watched / alone - 1))
        reports.append(done.wall_seconds - watched)
    print(f"{sampler}: overhead {statistics.median(ratios):+.1f}% "
          f"({min(ratios):+.1f}% to {max(ratios):+.1f}%) on {alone:.1f} s, "
          f"and {statistics.median(reports):.2f} s for the report")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["coverage", "overhead"])
    parser.add_argument("--sampler", choices=SAMPLERS, default="perf")
    parser.add_argument(
        "--rounds", type=positive, default=5000, metavar="N",
        help="turns of each loop (default: %(default)s)")
    parser.add_argument(
        "--repeats", type=positive, default=9, metavar="N",
        help="pairs of runs for the overhead (default: %(default)s)")
    parser.add_argument(
        "--weft-bin", type=Path, default=WEFT_BIN, metavar="DIR",
        help="folder of the weft command (default: build/bin)")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(options, Path(folder))
            if options.what == "coverage":
                show_coverage(bench, options.sampler)
            else:
                show_overhead(bench, options.sampler, options.repeats)
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
