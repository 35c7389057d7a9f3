#!/usr/bin/env python3
"""Compares Weft with plain clang on the programs of generate.py.

Programs are compiled in batches. A batch's number decides its programs, its
flags, its schedules and its target. Each fault is narrowed to one program,
which is reduced, and kept with the commands that show it.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Sequence

import generate
import tally
from builds import BadProgram, Builds, Fault
from configuration import Configuration
from reduce import reduce

SEEDS_PER_BATCH = 100


class Search:
    def __init__(self, options: argparse.Namespace) -> None:
        self.builds = Builds(options)
        self.reduces: bool = options.reduce
        self.totals: Counter[str] = Counter()

    def check(self, seeds: Sequence[int], how: Configuration) -> None:
        """Narrows each fault to one program, and goes on with the others."""
        source = generate.batch(how.family, seeds)
        try:
            outcome = self.builds.compare(source, how)
            self.totals += tally.count(source, seeds, outcome)
        except Fault as fault:
            commands, known = self.builds.commands, self.totals["faults"]
            if len(seeds) > 1:
                first = seeds[:len(seeds) // 2]
                if fault.seed is not None:
                    first = [fault.seed]
                self.check(first, how)
                self.check([s for s in seeds if s not in first], how)
            if self.totals["faults"] == known:
                self.report(seeds[0], source, how, fault, commands)

    def shows(self, kind: str, source: str, how: Configuration) -> bool:
        try:
            self.builds.compare(source, how)
        except Fault as fault:
            return fault.kind == kind and self.builds.is_defined(source)
        except BadProgram:
            pass
        return False

    def report(self, seed: int, source: str, how: Configuration, fault: Fault,
               commands: list[str]) -> None:
        self.totals["faults"] += 1
        path = self.builds.folder / f"fault{seed}.c"
        notes = "".join(f"// {line}\n"
                        for line in [*str(fault).splitlines(), *commands])
        path.write_text(notes + source)
        print(f"FAULT {path}: {fault}", flush=True)
        if self.reduces:
            path.with_suffix(".reduced.c").write_text(notes + reduce(
                source, lambda smaller: self.shows(fault.kind, smaller, how)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for builds and faults")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--weft-cc", type=Path,
                        default=Path("build/bin/weft-cc"))
    parser.add_argument("--first", type=int, default=1,
                        help="the number of the first batch")
    parser.add_argument("--batches", type=int, default=12)
    parser.add_argument("--programs", type=int, default=20, metavar="N",
                        choices=range(1, SEEDS_PER_BATCH + 1),
                        help="in each batch")
    parser.add_argument("--family", choices=generate.FAMILIES,
                        help="skip the batches of other families")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"],
                        help="run on ranks too")
    parser.add_argument("--quick", action="store_true",
                        help="leave out LLVM's own optimisations")
    parser.add_argument("--no-reduce", dest="reduce", action="store_false")
    parser.add_argument("--timeout", type=float, default=120,
                        help="seconds for each command")
    parser.add_argument("--min-transformed", type=int, default=0, metavar="N",
                        help="fail if fewer programs are transformed")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    search = Search(options)
    try:
        for number in range(options.first, options.first + options.batches):
            start = number * SEEDS_PER_BATCH
            how = Configuration.choose(number, options.mpi, options.quick)
            if options.family in (None, how.family):
                search.check(range(start, start + options.programs), how)
    except BadProgram as error:
        sys.exit(f"run.py: error: {error}")
    except KeyboardInterrupt:
        return 130
    finally:
        print(tally.describe(search.totals))
    return int(search.totals["faults"] > 0 or
               search.totals["transformed"] < options.min_transformed)


if __name__ == "__main__":
    sys.exit(main())
