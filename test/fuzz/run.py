#!/usr/bin/env python3
"""Compares Weft with plain clang on the kernels of generate.py.

A program's number decides its kernels, its flags, and whether it runs on
threads or on the emulator. With --mpi it runs on ranks too. Each fault is
narrowed to one kernel, which is kept with the commands that show it.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

import generate

INPUTS = Path(__file__).resolve().parent / "Inputs"
LAUNCHER = Path(__file__).resolve().parent.parent / "launch.sh"
SEEDS_PER_PROGRAM = 100
RUN_TOTALS = ("region_runs", "parallel_runs", "device_runs", "kernel_launches",
              "index_scans", "rank_runs", "guard_failures")
ROTATION = (("nests", False), ("reductions", True), ("sequences", True),
            ("irregular", False), ("nests", True), ("reductions", False),
            ("irregular", True), ("sequences", False), ("tensors", False),
            ("sweeps", False))


class Fault(Exception):
    """Weft went wrong; the kernel is given if it is known."""

    def __init__(self, what: str, seed: Optional[int] = None) -> None:
        super().__init__(what)
        self.seed = seed


@dataclass(frozen=True)
class Configuration:
    family: str
    flags: list[str]
    weft_flags: list[str]
    environment: list[str]
    # If not empty, Weft is given IR that these flags have already optimised.
    first_pass: list[str]
    launcher: list[str]

    @staticmethod
    def choose(number: int, mpi: Optional[str]) -> "Configuration":
        rng = random.Random(number)
        family, is_emulated = ROTATION[number % len(ROTATION)]
        flags = [rng.choice(["-O1", "-O2", "-O2", "-O3"])]
        flags += [flag for flag, share in [
            ("-march=native", 0.6), ("-g", 0.2), ("-fwrapv", 0.15),
            ("-fno-strict-aliasing", 0.2), ("-fno-math-errno", 0.15),
        ] if rng.random() < share]
        weft_flags = []
        # All that an irregular loop can get on the host is threads.
        needs_threads = family == "irregular"
        environment = [f"OMP_NUM_THREADS={rng.randint(1 + needs_threads, 4)}"]
        if is_emulated:
            weft_flags.append("--weft-target=emulator")
            environment += ["WEFT_DEVICE=emulator",
                            f"WEFT_EMULATOR_WAVEFRONT={rng.choice([32, 64])}"]
            if rng.random() < 0.5:
                blocks = rng.randint(1, 3)
                environment.append(f"WEFT_EMULATOR_MAX_GRID={blocks}")
        # Without stress, the host leaves sizes this small to the original code.
        if needs_threads:
            weft_flags.append("--weft-stress=0")
        elif rng.random() < (0.5 if is_emulated else 0.9):
            weft_flags.append(f"--weft-stress={number * rng.choice([0, 1, 1])}")
        if rng.random() < 0.5:
            weft_flags.append("--weft-cache=1K,4K,16K")
        first_pass = []
        if rng.random() < 0.25:
            first_pass = [rng.choice(["-O1", "-O2"]), "-fno-vectorize",
                          "-fno-slp-vectorize"]
        launcher = []
        if mpi:
            target = "mpi,emulator" if is_emulated else "mpi"
            weft_flags.append(f"--weft-target={target}")
            environment.append(f"WEFT_DEVICE={target}")
            launcher = [str(LAUNCHER), mpi, str(rng.choice([2, 3, 4, 6]))]
        return Configuration(family, flags, weft_flags, environment, first_pass,
                             launcher)


class Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder.resolve()
        self.weft_cc = str(options.weft_cc.resolve())
        self.commands: list[str] = []
        self.totals: Counter[str] = Counter()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.trusted(options.clang, "-O2", "-c", str(INPUTS / "harness.c"))

    def execute(self, *command: str) -> "subprocess.CompletedProcess[str]":
        self.commands.append(shlex.join(command))
        try:
            return subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True,
                timeout=self.options.timeout, check=False)
        except subprocess.TimeoutExpired as error:
            raise Fault(f"{command[0]} took too long") from error

    def trusted(self, *command: str) -> str:
        """Runs a step in which Weft has no part."""
        result = self.execute(*command)
        if result.returncode:
            sys.exit(f"{self.commands[-1]} failed:\n{result.stderr}")
        return result.stdout

    def is_miscompiled_by_llvm(self, flags: list[str], line: str) -> bool:
        """LLVM 22's vectoriser gets some stores to a[i & 3] wrong by itself."""
        self.trusted(self.options.clang, *flags, "-fno-vectorize", "-o", "safe")
        return line not in self.trusted("./safe").splitlines()

    def compare(self, seeds: Sequence[int], how: Configuration) -> Counter[str]:
        """Returns what Weft did, or raises a Fault."""
        self.commands = []
        source = "kernels.c"
        (self.folder / source).write_text(generate.program(how.family, seeds))
        flags = [*how.flags, "-w", f"-I{INPUTS}"]
        if how.first_pass:
            self.trusted(self.options.clang, *flags, *how.first_pass, "-S",
                         "-emit-llvm", source)
            source = "kernels.ll"
        flags += [source, "harness.o", "-lm"]
        build = self.execute(
            self.weft_cc, *flags, *how.weft_flags, "-o", "weft",
            "-fverify-intermediate-code", "-Rpass=weft", "-Rpass-missed=weft",
            "-fno-caret-diagnostics", "-fno-crash-diagnostics")
        if build.returncode:
            said = [line[:200] for line in build.stderr.splitlines()
                    if "remark:" not in line]
            raise Fault("\n".join(["the compiler failed:", *said[:20]]))
        for line in build.stderr.splitlines():
            if "a self-check failed" in line:
                raise Fault(line)
        self.trusted(self.options.clang, *flags, "-o", "plain")
        expected = self.trusted("./plain").splitlines()
        run = self.execute("env", *how.environment, "WEFT_STATS=stats.json",
                           *how.launcher, "./weft")
        actual = run.stdout.splitlines()
        ending = f"status {run.returncode} {run.stderr.strip()}"
        for want, got in zip(expected, actual + [ending]):
            if want != got:
                if self.is_miscompiled_by_llvm(flags, want):
                    continue
                raise Fault(f"expected {want}\n but got {got}",
                            int(want.split()[0]))
        done = Counter(kernels=len(seeds),
                       nests=build.stderr.count("loop nest optimised"),
                       offloaded=build.stderr.count("loop nest offloaded"))
        stats = self.folder / "stats.json"
        if stats.exists():
            counts = json.loads(stats.read_text())
            for name in RUN_TOTALS:
                done[name] = counts[name]
            stats.unlink()
        return done

    def check(self, seeds: Sequence[int], how: Configuration) -> None:
        """Narrows each fault to one kernel, and goes on with the others."""
        try:
            self.totals += self.compare(seeds, how)
        except Fault as fault:
            if len(seeds) == 1:
                self.report(seeds, how, fault)
                return
            if fault.seed is None:
                parts = [seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]]
            else:
                parts = [[fault.seed], [s for s in seeds if s != fault.seed]]
            known = self.totals["faults"]
            for part in parts:
                self.check(part, how)
            if self.totals["faults"] == known:
                self.report(seeds, how, fault)

    def report(self, seeds: Sequence[int], how: Configuration,
               fault: Fault) -> None:
        self.totals["faults"] += 1
        path = self.folder / f"fault{seeds[0]}.c"
        notes = [*str(fault).splitlines(), *self.commands]
        path.write_text("".join(f"// {line}\n" for line in notes) +
                        generate.program(how.family, seeds))
        print(f"FAULT {path}: {fault}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for builds and faults")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--weft-cc", type=Path,
                        default=Path("build/bin/weft-cc"))
    parser.add_argument("--first", type=int, default=1,
                        help="the number of the first program")
    parser.add_argument("--programs", type=int, default=10)
    parser.add_argument("--family", choices=generate.FAMILIES,
                        help="skip the programs of other families")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"])
    parser.add_argument("--kernels", type=int, default=20, metavar="N",
                        choices=range(1, SEEDS_PER_PROGRAM + 1),
                        help="in each program")
    parser.add_argument("--timeout", type=float, default=120,
                        help="seconds for each command")
    parser.add_argument("--min-nests", type=int, default=0,
                        help="fail if fewer nests are transformed")
    parser.add_argument("--min-device-runs", type=int, default=0,
                        help="fail if fewer regions run on the emulator")
    options = parser.parse_args()

    runner = Runner(options)
    for number in range(options.first, options.first + options.programs):
        start = number * SEEDS_PER_PROGRAM
        how = Configuration.choose(number, options.mpi)
        if options.family in (None, how.family):
            runner.check(range(start, start + options.kernels), how)
    totals = runner.totals
    print(", ".join(f"{name} {totals[name]}" for name in (
        "kernels", "nests", "offloaded", *RUN_TOTALS, "faults")))
    return int(totals["faults"] > 0 or totals["nests"] < options.min_nests or
               totals["device_runs"] < options.min_device_runs)


if __name__ == "__main__":
    sys.exit(main())
