#!/usr/bin/env python3
"""Shows how a compile's time and memory grow with the nests in a file."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import toolchain
from toolchain import Failure

PARAMETERS = "int n, double *a, double *b, double *c"
NESTS = [
    "for (int i = 0; i < n; i++) a[i] = b[i] / {0} + c[i];",
    "for (int j = 1; j < n; j++) for (int i = 1; i < n; i++)"
    " b[i * n + j] = a[i * n + j - 1] * {0} + a[i * n + j - n];",
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
    " c[i] += a[i * n + j] * b[j] * {0};",
    "for (int i = 1; i < n; i++) c[i] = c[i - 1] * {0} + b[i];"]


def write_source(count: int, per_function: int) -> str:
    nests = [NESTS[n % len(NESTS)].format(n + 2) for n in range(count)]
    return "\n".join(
        "\n".join([f"void f{first}({PARAMETERS}) {{",
                   *nests[first:first + per_function], "}"])
        for first in range(0, count, per_function))


def measure(compiler: str, source: Path) -> tuple[float, float]:
    """Returns seconds of CPU time, and the peak memory in MiB."""
    command = [compiler, "-O2", "-c", str(source), "-o", os.devnull]
    child = os.posix_spawnp(compiler, command, os.environ)
    _, status, usage = os.wait4(child, 0)
    if status:
        raise Failure(f"{compiler} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nests", type=toolchain.positive, default=20,
                        help="in the smaller of the two files")
    parser.add_argument("--weft-bin", type=Path,
                        default=toolchain.BENCH.parent / "build" / "bin")
    options = parser.parse_args()
    try:
        compiler = toolchain.weft_driver(options.weft_bin, "weft-cc")
        layouts = {"four in each function": 4,
                   "all in one function": 10 * options.nests}
        for layout, per_function in layouts.items():
            costs = []
            for count in options.nests, 10 * options.nests:
                with tempfile.TemporaryDirectory() as folder:
                    source = Path(folder) / "nests.c"
                    source.write_text(write_source(count, per_function))
                    costs.append(measure(compiler, source))
            (few_s, few_mib), (many_s, many_mib) = costs
            print(f"{layout}: {few_s:.1f} s to {many_s:.1f} s "
                  f"({many_s / few_s:.1f} times), {few_mib:.0f} to "
                  f"{many_mib:.0f} MiB ({many_mib / few_mib:.1f} times)")
    except Failure as failure:
        print(f"compile_scaling.py: error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
