"""Counts what the jobs of kernels.c move, hold and choose."""

import json
import os
import re
import subprocess
import sys

launcher, plain, program, for_device = sys.argv[1:]


def run(ranks, *arguments, binary=program, mpi="openmpi", device="mpi"):
    """Returns the totals, and the arguments of each distributed run."""
    arguments = [str(each) for each in arguments]
    output = subprocess.check_output(
        [launcher, mpi, str(ranks), binary, *arguments],
        env={
            **os.environ,
            "WEFT_DEVICE": device,
            "WEFT_STATS": "stats.json",
            "WEFT_TRACE": "trace.json",
        },
    )
    assert output == subprocess.check_output([plain, *arguments])
    with open("stats.json") as stats, open("trace.json") as trace:
        events = [each["args"] for each in json.load(trace)["traceEvents"]]
        runs = [each for each in events if "overlapped" in each]
        return json.load(stats), runs


def predict(ranks, *arguments):
    report = subprocess.run(
        [program, *map(str, arguments)],
        env={**os.environ, "WEFT_PREDICT_RANKS": str(ranks)},
        capture_output=True,
        text=True,
    )
    return int(re.search(r"move (\d+) bytes", report.stderr)[1])


# A stencil on 2 x 2 ranks. Each sweep after the first two brings each rank a
# row, a column and a corner, and no more however many sweeps there are.
n, half = 130, 64
halos = 4 * (2 * half + 1) * 8
short, _ = run(4, "heat", n, 2)
long, sweeps = run(4, "heat", n, 12, mpi="openmpi-tcp")
assert long["bytes_between_ranks"] - short["bytes_between_ranks"] == 20 * halos
assert len(sweeps) == 24
for sweep in sweeps[2:]:
    assert sweep["grid"] == [2, 2, 1] and sweep["bytes"] == halos, sweep
    assert sweep["overlapped"], sweep
assert predict(4, "heat", n, 12) == long["bytes_between_ranks"]

# A worker holds its share of two arrays and their halos, in whole pages.
n = 1026
totals, _ = run(3, "heat", n, 2)
share = 2 * (342 + 2) * n * 8
page = os.sysconf("SC_PAGESIZE")
assert share * 0.98 <= totals["worker_bytes"] <= share + 4 * page

# SUMMA on a grid of r x c sends A to c - 1 more ranks and B to r - 1, once the
# three matrices have been scattered. It then gathers C.
n = 96
for ranks, rows, columns in [(4, 2, 2), (6, 3, 2)]:
    totals, (only,) = run(ranks, "product", n, 0)
    summa = (rows + columns - 2 + 4 * (ranks - 1) / ranks) * n * n * 8
    assert only["grid"] == [rows, columns, 1], only
    assert summa / 2 <= totals["bytes_between_ranks"] <= 1.5 * summa
    assert predict(ranks, "product", n, 0) == totals["bytes_between_ranks"]

# From rows to columns and back. Rank 0 sends no more than any other rank.
_, turns = run(4, "sweeps", n, 3)
for turn in turns[1:]:
    assert 0.7 <= turn["bytes"] / (n * n * 8) <= 0.8, turn
    assert turn["bytes_from_root"] <= 0.26 * turn["bytes"], turn

# The cost model leaves a few steps on rank 0, and hands over all of many. It
# would hand over none if the ranks had to share a processor.
if len(os.sched_getaffinity(0)) > 1:
    totals, _ = run(2, "heat", 600, 2, device="auto")
    assert totals["bytes_between_ranks"] == 0 and totals["rank_runs"] == 0
    totals, _ = run(2, "heat", 600, 200, device="auto")
    assert totals["rank_runs"] == 400, totals
    totals, _ = run(2, "heat", 600, 200, device="host")
    assert totals["rank_runs"] == 0

# Each rank runs its share on its device.
for case in ["heat", "product"]:
    totals, _ = run(3, case, 40, 2, binary=for_device, device="mpi,emulator")
    assert totals["rank_runs"] > 0 and totals["kernel_launches"] > 0, totals
