#!/usr/bin/env python3
"""Measures the MPI target on the product and the stencil of ranks.c.

time     Weft's ranks against one rank, and against the explicit MPI version
bytes    the bytes that the cost model predicts, against those that are counted
predict  the cost model's speed-up on more ranks than can be run

Each rank has one thread, and all run on this machine. For timing, each is bound
to a core.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Mapping, Sequence

import toolchain
from toolchain import Failure

LAUNCHER = toolchain.BENCH.parent / "test" / "launch.sh"
PACKAGES = {"openmpi": "ompi-c", "mpich": "mpich"}
PREDICTION = re.compile(
    r"(\d+) ranks move (\d+) bytes and take (\d+) us, against (\d+) us")


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.program = self.build("sequential", ["--weft-target=mpi"])

    def build(self, name: str, flags: Sequence[str]) -> str:
        program = str(self.folder / name)
        toolchain.run("compile", [
            toolchain.weft_driver(self.options.weft_bin, "weft-cc"), "-O3",
            "-march=native", str(toolchain.BENCH / "ranks.c"), *flags, "-o",
            program], timeout=120)
        return program

    def run(self, command: Sequence[str],
            environment: Mapping[str, str]) -> toolchain.Run:
        return toolchain.run("run", command, 600,
                             {"OMP_NUM_THREADS": "1", **environment})

    def launcher(self, ranks: int) -> list[str]:
        return [str(LAUNCHER), self.options.mpi, str(ranks)]

    def time(self, case: Sequence[str]) -> None:
        # The explicit version's loops get Weft's code too, so that only the
        # distribution differs.
        flags = self.run(["pkg-config", "--cflags", "--libs",
                          PACKAGES[self.options.mpi]], {}).stdout.split()
        explicit = self.build("explicit", ["-DEXPLICIT", *flags])
        for ranks in self.options.ranks or [2]:
            jobs = [[*self.launcher(1), self.program],
                    [*self.launcher(ranks), self.program],
                    [*self.launcher(ranks), explicit]]
            bound = {"WEFT_TEST_BINDING": "core"}
            rounds = [[self.run([*job, *case], bound) for job in jobs]
                      for _ in range(self.options.repeats)]
            if len({run.stdout.split()[-1]
                    for runs in rounds for run in runs}) > 1:
                raise Failure("the results differ")
            one, weft, own = (statistics.median(run.seconds for run in runs)
                              for runs in zip(*rounds))
            print(f"1 rank {one:.3f} s; {ranks} ranks {weft:.3f} s "
                  f"({one / weft:.2f} times); explicit {own:.3f} s "
                  f"(Weft takes {weft / own:.0%} of that)")

    def forecast(self, case: Sequence[str],
                 counts: Sequence[int]) -> list[list[int]]:
        report = self.run([self.program, *case], {
            "WEFT_PREDICT_RANKS": ",".join(map(str, counts))}).stderr
        return [list(map(int, row)) for row in PREDICTION.findall(report)]

    def bytes(self, case: Sequence[str]) -> None:
        stats = self.folder / "stats.json"
        for ranks, predicted, _, _ in self.forecast(
                case, self.options.ranks or [2, 3, 4, 7, 8, 16]):
            self.run([*self.launcher(ranks), self.program, *case],
                     {"WEFT_DEVICE": "mpi", "WEFT_STATS": str(stats)})
            counted = json.loads(stats.read_text())["bytes_between_ranks"]
            print(f"{ranks} ranks: predicted {predicted:,} bytes, "
                  f"counted {counted:,}")

    def predict(self, case: Sequence[str]) -> None:
        for ranks, moved, time, alone in self.forecast(
                case, self.options.ranks or [2, 4, 16, 64, 256, 1024]):
            print(f"{ranks} ranks: predicted {moved / 1e9:.2f} GB, "
                  f"{alone / time:.1f} times one rank")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["time", "bytes", "predict"])
    parser.add_argument("case", nargs="+",
                        help="'product N' or 'stencil N STEPS'")
    parser.add_argument("--ranks", type=toolchain.positive, action="append")
    parser.add_argument("--mpi", choices=PACKAGES, default="openmpi")
    parser.add_argument("--repeats", type=toolchain.positive, default=3,
                        help="interleaved runs; the median counts")
    parser.add_argument("--weft-bin", type=Path, default=toolchain.WEFT_BIN)
    options = parser.parse_args()
    if (options.case[0], len(options.case)) not in [("product", 2),
                                                    ("stencil", 3)]:
        parser.error("the case is 'product N' or 'stencil N STEPS'")
    try:
        with tempfile.TemporaryDirectory() as folder:
            getattr(Bench(options, Path(folder)), options.what)(options.case)
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
