#!/usr/bin/env python3
"""Times a triple-loop product built by Weft against OpenBLAS.

Covers dgemm and sgemm, square and thin, with interleaved repeats. Each
run is a process of its own, so that neither side's idle threads slow the
other, and each checks its product.
"""

import argparse
import itertools
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Sequence

import toolchain
from toolchain import Failure

TYPES = {"dgemm": "double", "sgemm": "float"}
ORDERS = ["".join(order) for order in itertools.permutations("ijk")]

# OpenBLAS falls back to a slow kernel on a CPU newer than itself, so each
# kernel whose instructions the CPU has is worth a try.
CORE_TYPES = {
    "avx": ["Sandybridge"],
    "avx2": ["Haswell", "Zen"],
    "avx512vl": ["SkylakeX"],
    "avx512_bf16": ["Cooperlake"],
    "asimd": ["ARMV8", "NeoverseN1"],
    "sve": ["NeoverseV1"],
}

Environment = dict[str, str]
Shape = tuple[int, ...]

SHAPES = ["256", "512", "1000", "2000", "4000", "20000x64x64", "64x20000x64",
          "64x64x20000", "4000x16x4000", "16x4000x4000", "2000x2000x32"]


def shape(text: str) -> Shape:
    edges = tuple(map(toolchain.positive, text.split("x")))
    if len(edges) not in (1, 3):
        raise argparse.ArgumentTypeError(f"'{text}' is neither N nor MxNxK")
    return edges * (3 // len(edges))


def build(compiler: str, flags: Sequence[str], executable: Path) -> Path:
    source = toolchain.BENCH / "gemm_vs_blas.c"
    toolchain.run("compile", [compiler, "-O3", "-march=native", str(source),
                              *flags, "-o", str(executable)], timeout=120)
    return executable


def run(executable: Path, edges: Shape, environment: Environment,
        options: argparse.Namespace) -> toolchain.Run:
    threads = str(options.threads)
    return toolchain.run(
        "run", [str(executable), *map(str, edges)], options.timeout,
        {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads,
         **environment})


def fastest_core(blas: Path,
                 options: argparse.Namespace) -> tuple[str, Environment]:
    """Returns the name of OpenBLAS's best kernel, and how to select it."""
    features = set(Path("/proc/cpuinfo").read_text().split())
    candidates: list[Environment] = [{}]
    candidates += [{"OPENBLAS_CORETYPE": core}
                   for feature, cores in CORE_TYPES.items()
                   if feature in features for core in cores]
    trials = []
    for environment in candidates:
        try:
            trials.append((run(blas, shape("1000"), environment, options),
                           environment))
        except Failure as failure:
            core = environment.get("OPENBLAS_CORETYPE", "its default")
            print(f"OpenBLAS on {core}: {failure}", file=sys.stderr)
    if not trials:
        raise Failure("no OpenBLAS kernel ran correctly")
    best, environment = min(trials, key=lambda trial: trial[0].seconds)
    core, threads = best.stdout.split()
    if int(threads) != options.threads:
        raise Failure(f"OpenBLAS runs {threads} threads here, "
                      f"not {options.threads}: lower --threads")
    return core, environment


def compare(routine: str, folder: Path, options: argparse.Namespace) -> None:
    weft = toolchain.weft_driver(options.weft_bin, "weft-cc")
    real = f"-DREAL={TYPES[routine]}"
    blas = build(toolchain.require("clang-22", "install LLVM 22"),
                 [real, "-DUSE_OPENBLAS", "-lopenblas"], folder / "blas")
    nests = {}
    for order in options.orders:
        loops = [f"-D{level}={index}" for level, index
                 in zip(["OUTER", "MIDDLE", "INNER"], order.upper())]
        nests[order] = build(weft, [real, *loops, *options.weft_flags],
                             folder / order)
    core, environment = fastest_core(blas, options)

    print(f"{routine}, threads: {options.threads}, OpenBLAS kernel: {core}")
    print(f"{'rows x columns x terms':24}"
          "order  Weft GFLOP/s  OpenBLAS GFLOP/s  Weft/OpenBLAS")
    for edges, order in itertools.product(options.shapes, nests):
        # In turns, both meet the same load.
        times = [(run(nests[order], edges, {}, options).seconds,
                  run(blas, edges, environment, options).seconds)
                 for _ in range(options.repeats)]
        ours, theirs = (2 * math.prod(edges) / 1e9 / min(side)
                        for side in zip(*times))
        print(f"{'x'.join(map(str, edges)):24}{order:5}{ours:14.1f}"
              f"{theirs:18.1f}{ours / theirs:15.0%}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", type=shape, metavar="N|MxNxK",
                        default=list(map(shape, SHAPES)),
                        help=f"default: {' '.join(SHAPES)}")
    parser.add_argument("--routines", nargs="+", choices=list(TYPES),
                        default=list(TYPES), help="default: both")
    parser.add_argument("--orders", nargs="+", choices=ORDERS,
                        default=ORDERS[:1],
                        help="outermost loop first (default: ijk)")
    toolchain.add_common_options(parser)
    options = parser.parse_args()
    # Inherited settings could hold OpenBLAS back.
    for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(variable, None)
    try:
        for routine in options.routines:
            with tempfile.TemporaryDirectory(prefix="weft-gemm-") as folder:
                compare(routine, Path(folder), options)
    except Failure as failure:
        print(f"gemm_vs_blas.py: error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
