#!/usr/bin/env python3
"""Times programs as plain clang, Polly, Polly with threads, and Weft.

Repeats are interleaved, so that a change in the machine's load falls on every
build alike. A program's time is its "kernel seconds: X" line, or else its wall
time. Each run's stdout must equal plain clang's.

Exit status: 1 if a plain or Weft build fails or differs, 2 for bad input.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Iterable, Optional, Sequence

import toolchain
from toolchain import Failure

EXAMPLES = """examples (flags need the '=' form):
  compare.py --builds plain,weft kernels/matmul_*.c
  compare.py --extra-flags=-DSIZE=50 --repeats 1
  compare.py --program app src/*.cpp --extra-flags=-Iinclude --args='64 64'
"""


@dataclass(frozen=True)
class Language:
    suffixes: tuple[str, ...]
    plain_driver: str
    weft_driver: str


# A mixed program is linked by the driver of its last language in this list.
LANGUAGES = [
    Language((".c",), "clang-22", "weft-cc"),
    Language((".cpp", ".cc", ".cxx"), "clang++-22", "weft-c++"),
    Language((".f", ".f90", ".F", ".F90"), "flang-22", "weft-fortran"),
]
SUFFIXES = {s: language for language in LANGUAGES for s in language.suffixes}

POLLY = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]
POLLY_BUILDS = {
    "polly": POLLY,
    "polly-threads": [*POLLY, "-mllvm", "-polly-parallel",
                      "-mllvm", "-polly-omp-backend=LLVM"],
}
# What Weft is measured against. These may round differently.
RIVALS = {**POLLY_BUILDS, "openmp": ["-fopenmp"]}
BUILDS = ["plain", *RIVALS, "weft"]
DEFAULT_BUILDS = [build for build in BUILDS if build != "openmp"]
OVER_POLLY = "weft/Polly"


@dataclass
class Result:
    """What became of one build of one program."""

    compile_seconds: Optional[float] = None
    seconds: list[float] = field(default_factory=list)
    problem: Optional[str] = None

    @property
    def best(self) -> Optional[float]:
        return min(self.seconds, default=None)


Results = dict[str, Result]


def driver(build: str, language: Language, options: argparse.Namespace) -> str:
    if build == "weft":
        return toolchain.weft_driver(options.weft_bin, language.weft_driver)
    return toolchain.require(language.plain_driver, "install LLVM 22")


def compile_program(build: str, sources: Sequence[Path], executable: Path,
                    options: argparse.Namespace) -> float:
    """Builds the executable; returns the time taken, without the link."""
    flags = [*options.flags, *options.extra_flags]
    if build == "weft":
        flags += options.weft_flags
    seconds = 0.0
    objects = []
    for index, source in enumerate(sources):
        language = SUFFIXES[source.suffix]
        objects.append(f"{executable}.{index}.o")
        command = [driver(build, language, options), *flags,
                   *RIVALS.get(build, []),
                   "-c", str(source), "-o", objects[-1]]
        if language.plain_driver == "flang-22":
            command += ["-module-dir", str(executable.parent)]
        seconds += toolchain.run("compile", command,
                                 options.compile_timeout).wall_seconds
    # Polly gets it only here, or it would switch on the program's pragmas too.
    if build in ("polly-threads", "openmp"):
        flags.append("-fopenmp")
    language = max((SUFFIXES[s.suffix] for s in sources), key=LANGUAGES.index)
    toolchain.run("link", [driver(build, language, options), *flags, *objects,
                           *options.link_flags, "-lm", "-o", str(executable)],
                  options.compile_timeout)
    return seconds


def comparable(stdout: str, ignore: Optional[re.Pattern[str]]) -> list[str]:
    lines = toolchain.KERNEL_SECONDS.sub("", stdout).splitlines(keepends=True)
    return [line for line in lines if not (ignore and ignore.search(line))]


def measure(name: str, sources: Sequence[Path], folder: Path,
            options: argparse.Namespace) -> Results:
    results = {build: Result() for build in options.builds}

    def fail(build: str, failure: Failure) -> None:
        results[build].problem = failure.summary
        results[build].seconds.clear()
        print(f"{name}, {build}: {failure}", file=sys.stderr)

    for build, result in results.items():
        try:
            result.compile_seconds = compile_program(build, sources,
                                                     folder / build, options)
        except Failure as failure:
            fail(build, failure)

    expected = None
    environment = {"OMP_NUM_THREADS": str(options.threads)}
    for _ in range(options.repeats):
        for build, result in results.items():
            if results["plain"].problem:
                return results
            if result.problem and not result.seconds:
                continue
            try:
                run = toolchain.run("run",
                                    [str(folder / build), *options.args],
                                    options.timeout, environment)
            except Failure as failure:
                fail(build, failure)
                continue
            result.seconds.append(run.seconds)
            output = comparable(run.stdout, options.ignore)
            if expected is None:
                expected = output
            elif output != expected:
                result.problem = ("output varies between runs (see --ignore)"
                                  if build == "plain" else "output differs")
    return results


def speedups(results: Results) -> dict[str, float]:
    """Each build over plain, and Weft over the better Polly build.

    A rival whose output differs still counts, since a different
    rounding is enough for that. A Weft build that differs does not.
    """
    times = {build: result.best for build, result in results.items()
             if result.best and (build in RIVALS or not result.problem)}
    if "plain" not in times:
        return {}
    ratios = {build: times["plain"] / seconds
              for build, seconds in times.items() if build != "plain"}
    polly = [times[build] for build in POLLY_BUILDS if build in times]
    if polly and "weft" in times:
        ratios[OVER_POLLY] = min(polly) / times["weft"]
    return ratios


def geometric_means(programs: Iterable[Results]) -> dict[str, float]:
    rows = [speedups(results) for results in programs]
    return {column: statistics.geometric_mean(
                row[column] for row in rows if column in row)
            for column in [*BUILDS, OVER_POLLY]
            if any(column in row for row in rows)}


class Table:
    """Prints each row as it comes, since a whole run takes minutes."""

    def __init__(self, names: Iterable[str], columns: Sequence[str]) -> None:
        self.name_width = max(map(len, [*names, "geometric mean"]))
        self.widths = [max(len(column), 8) + 2 for column in columns]
        self.print_row("", columns)

    def print_row(self, name: str, cells: Sequence[str],
                  note: str = "") -> None:
        body = "".join(map(str.rjust, cells, self.widths))
        print(f"{name:{self.name_width}}{body}  {note}".rstrip(), flush=True)


def cell(value: Optional[float], pattern: str) -> str:
    return "-" if value is None else pattern.format(value)


def compare(programs: dict[str, list[Path]],
            options: argparse.Namespace) -> dict[str, Results]:
    """Measures the programs, and prints their times and speed-ups."""
    builds = options.builds
    ratios = builds[1:]
    if "weft" in builds and any(build in builds for build in POLLY_BUILDS):
        ratios.append(OVER_POLLY)

    def ratio_cells(values: dict[str, float]) -> list[str]:
        return [cell(values.get(column), "{:.2f}x") for column in ratios]

    print(f"Seconds (best of {options.repeats}, threads: {options.threads}), "
          "then speed-ups over plain and over the better Polly")
    table = Table(programs, builds + ratios)
    measured = {}
    for name, sources in programs.items():
        with tempfile.TemporaryDirectory(prefix="weft-compare-") as folder:
            results = measure(name, sources, Path(folder), options)
        measured[name] = results
        times = [cell(result.best, "{:.6f}") for result in results.values()]
        problems = [f"{build}: {result.problem}"
                    for build, result in results.items() if result.problem]
        table.print_row(name, times + ratio_cells(speedups(results)),
                        "; ".join(problems))
    table.print_row("geometric mean", [""] * len(builds)
                    + ratio_cells(geometric_means(measured.values())))
    return measured


def print_compile_times(measured: dict[str, Results],
                        builds: Sequence[str]) -> None:
    print("\nSeconds to compile")
    table = Table(measured, builds)
    for name, results in measured.items():
        table.print_row(name, [cell(results[build].compile_seconds, "{:.2f}")
                               for build in builds])
    totals = []
    for build in builds:
        times = [r[build].compile_seconds for r in measured.values()]
        totals.append("-" if None in times
                      else f"{sum(filter(None, times)):.2f}")
    table.print_row("total", totals)


def write_json(measured: dict[str, Results],
               options: argparse.Namespace) -> None:
    report = {
        "threads": options.threads,
        "flags": options.flags + options.extra_flags,
        "weft_flags": options.weft_flags,
        "programs": {
            name: {"builds": {b: asdict(r) for b, r in results.items()},
                   "speedups": speedups(results)}
            for name, results in measured.items()},
        "geometric_means": geometric_means(measured.values()),
    }
    options.json.write_text(json.dumps(report, indent=2) + "\n")


def find_programs(options: argparse.Namespace) -> dict[str, list[Path]]:
    """Checks all the input first, so that no error comes minutes late."""
    if options.program and not options.sources:
        raise Failure("--program needs the program's sources")
    if options.json and (options.json.is_dir()
                         or not options.json.parent.is_dir()):
        raise Failure(f"cannot write a file at {options.json}")
    sources: list[Path] = options.sources or sorted(
        path for path in (toolchain.BENCH / "kernels").iterdir()
        if path.suffix in SUFFIXES)
    for source in sources:
        if not source.is_file():
            raise Failure(f"{source} is not a file")
        if source.suffix not in SUFFIXES:
            raise Failure(f"{source} does not end in one of "
                          + ", ".join(SUFFIXES))
        for build in options.builds:
            driver(build, SUFFIXES[source.suffix], options)
    if options.program:
        return {options.program: sources}
    unique = len({source.stem for source in sources}) == len(sources)
    return {source.stem if unique else str(source): [source]
            for source in sources}


def build_list(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in BUILDS:
            raise argparse.ArgumentTypeError(
                f"unknown build '{name}'; choose from {', '.join(BUILDS)}")
    return [build for build in BUILDS if build in names or build == "plain"]


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}': {error}") from None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("sources", nargs="*", type=Path,
        help="each a program of its own (default: all of bench/kernels)")
    add("--program", metavar="NAME",
        help="link all the sources into one program of this name")
    add("--builds", type=build_list, default=DEFAULT_BUILDS, metavar="LIST",
        help=f"some of {','.join(BUILDS)}; plain always runs, and openmp, "
        "the program's own pragmas, only if it is named")
    add("--flags", type=toolchain.words, default="-O3 -march=native",
        help="flags for every build (default: %(default)s)")
    add("--extra-flags", type=toolchain.words, default=[], metavar="FLAGS",
        help="more flags for every build")
    add("--link-flags", type=toolchain.words, default=[], metavar="FLAGS",
        help="flags that follow the objects at the link")
    add("--args", type=toolchain.words, default=[],
        help="arguments for each program")
    add("--ignore", type=regex, metavar="REGEX",
        help="leave matching lines of stdout out of the comparison")
    add("--compile-timeout", type=toolchain.positive, default=120,
        metavar="SECONDS", help="limit on one file (default: %(default)s)")
    add("--json", type=Path, metavar="FILE",
        help="also write every measurement to this file")
    toolchain.add_common_options(parser)
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    try:
        measured = compare(find_programs(options), options)
        print_compile_times(measured, options.builds)
        if options.json:
            write_json(measured, options)
    except (Failure, OSError) as error:
        print(f"compare.py: error: {error}", file=sys.stderr)
        return 2
    failed = [f"{name}, {build}: {result.problem}"
              for name, results in measured.items()
              for build, result in results.items()
              if result.problem and build not in RIVALS]
    for line in failed:
        print(f"compare.py: error: {line}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
