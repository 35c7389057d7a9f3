#!/usr/bin/env python3
"""Times ResNet-50's convolutions, as seven plain loops, against oneDNN.

oneDNN runs its direct convolution in the layouts that it prefers, and its
reorders from and to plain arrays count. The builds run in interleaved repeats,
and each checks a sample of its outputs.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import compare
import toolchain
from toolchain import Failure

# For each layer, its GFLOP/s.
Speeds = dict[str, float]


def build_all(folder: Path, options: argparse.Namespace) -> dict[str, Path]:
    clang = toolchain.require("clang-22", "install LLVM 22")
    commands = {
        "Weft": [toolchain.weft_driver(options.weft_bin, "weft-cc"),
                 *options.weft_flags],
        "oneDNN": [clang, "-DUSE_ONEDNN", "-ldnnl"],
    }
    if options.polly:
        commands["Polly"] = [clang, *compare.POLLY_BUILDS["polly-threads"],
                             "-fopenmp"]
    source = toolchain.BENCH / "conv_vs_onednn.c"
    for name, (compiler, *flags) in commands.items():
        toolchain.run("compile", [compiler, "-O3", "-march=native",
                                  str(source), *flags, "-lm",
                                  "-o", str(folder / name)], timeout=600)
    return {name: folder / name for name in commands}


def measure(executables: dict[str, Path],
            options: argparse.Namespace) -> dict[str, Speeds]:
    best: dict[str, Speeds] = {name: {} for name in executables}
    for _ in range(options.repeats):
        for name, executable in executables.items():
            run = toolchain.run("run", [str(executable), str(options.batch)],
                                options.timeout,
                                {"OMP_NUM_THREADS": str(options.threads)})
            for layer, work, seconds in map(str.split,
                                            run.stdout.splitlines()):
                best[name][layer] = max(best[name].get(layer, 0),
                                        float(work) / float(seconds))
    return best


def report(best: dict[str, Speeds]) -> None:
    print(f"{'GFLOP/s':26}" + "".join(f"{name:>8}" for name in best))
    for layer in best["Weft"]:
        print(f"{layer:26}" + "".join(f"{speeds[layer]:8.1f}"
                                      for speeds in best.values()))
    means = {name: statistics.geometric_mean(speeds.values())
             for name, speeds in best.items()}
    print(f"{'geometric mean':26}"
          + "".join(f"{mean:8.1f}" for mean in means.values()))
    print(f"{'Weft over it':26}"
          + "".join(f"{means['Weft'] / mean:8.2f}" for mean in means.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=toolchain.positive, default=1,
                        metavar="N", help="images (default: %(default)s)")
    parser.add_argument("--no-polly", dest="polly", action="store_false",
                        help="leave out Polly, whose build is slow to run")
    toolchain.add_common_options(parser)
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="weft-conv-") as folder:
            report(measure(build_all(Path(folder), options), options))
    except Failure as failure:
        print(f"conv_vs_onednn.py: error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
