#!/usr/bin/env python3
"""Writes random C loop kernels whose behaviour is defined."""

import argparse
from typing import Callable, Iterable

from edges import Edges
from irregular import IrregularRows
from nests import Nests
from reductions import Reductions
from sequences import Sequences
from sweeps import Sweeps
from tensors import Tensors
from writer import Writer

FAMILIES: dict[str, Callable[[int], Writer]] = {
    "nests": Nests, "reductions": Reductions, "sequences": Sequences,
    "irregular": IrregularRows, "tensors": Tensors, "sweeps": Sweeps,
    "edges": Edges}


def batch(family: str, seeds: Iterable[int]) -> str:
    """One file of programs, which Inputs/harness.c runs one after another."""
    kernels = [FAMILIES[family](seed) for seed in seeds]
    table = "".join(f"  {{{k.seed}, call{k.seed}}},\n" for k in kernels)
    return "\n".join([
        '#include "harness.h"\n',
        *(f"// Program {k.seed}\n{k.source()}" for k in kernels),
        "const int math_sets_errno = math_errhandling & MATH_ERRNO;",
        f"const struct kernel kernels[] = {{\n{table}  {{0, 0}}}};\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    options = parser.parse_args()
    print(batch(options.family, options.seeds), end="")


if __name__ == "__main__":
    main()
