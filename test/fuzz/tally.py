"""Counts the programs that Weft has transformed, and by which steps."""

import re
from bisect import bisect_right
from collections import Counter
from typing import Sequence

from builds import Outcome

# Each step, by the words of its remark.
STEPS = {
    "privatize": "privatised", "distribute": "distributed loops",
    "fuse": "fused", "interchange": "interchanged", "tile": "tiled loops",
    "skew": "skewed", "block": "blocked", "time-tile": "in waves",
    "unroll-and-jam": "jammed", "vectorize": "vectorised",
    "contract": "the contraction", "convolve": "the convolution",
    "parallelize": "on threads", "reduce": "reduced", "defer": "split off",
    "reuse-buffers": "buffer", "offload": "offloaded as",
    "map-to-ranks": "nest distributed"}
TOTALS = ("region_runs", "parallel_runs", "device_runs", "rank_runs",
          "guard_failures")
# As clang and opt print it.
REMARK = re.compile(
    r"kernels\.c:(\d+):\d+: (?:remark: )?"
    r"(loop nest (?:optimised|offloaded|distributed).*)")
# Every function of a program has its number in its name.
REGION = re.compile(r"weft: bisect: region \d+ is on: [a-z_]+(\d+)")


def count(source: str, seeds: Sequence[int], outcome: Outcome) -> Counter[str]:
    """A program counts as transformed if a step applies to it, and Weft's code
    then gets past its guard. Code that needs no runtime cannot tell the latter.
    """
    starts = [number for number, line in enumerate(source.splitlines(), 1)
              if line.startswith("// Program ")]
    steps: dict[int, set[str]] = {}
    for line, text in REMARK.findall(outcome.remarks):
        seed = seeds[bisect_right(starts, int(line)) - 1]
        steps.setdefault(seed, set()).update(
            step for step, words in STEPS.items() if words in text)
    has_run = set(map(int, REGION.findall(outcome.messages)))

    totals = Counter({name: outcome.statistics.get(name, 0) for name in TOTALS})
    totals["programs"] = len(seeds)
    for seed, own in steps.items():
        if own and seed in has_run:
            totals.update(["transformed", *own])
    return totals


def describe(totals: Counter[str]) -> str:
    return "\n".join(
        f"{title}: " + ", ".join(f"{name} {totals[name]}" for name in names)
        for title, names in [("in all", ["programs", "transformed", "faults"]),
                             ("programs by step", list(STEPS)),
                             ("at run time", list(TOTALS))])
