"""Builds a program with and without Weft, and compares what the builds do.

Each pair of builds has the same flags. Weft's runs on 1, 2 and 7 threads, and
must print what the plain one prints and exit with the same status.

    default   -O2, and -O3 -march=native; the latter also under --weft-stress.
              The same three for the emulator, which runs them with wavefronts
              of 32 and of 64, the latter on a tiny grid.
              A fifth of the programs, and those with expectations for it, also
              run at -O2 under MPI, each on one of 1, 2, 3, 4 and 7 ranks.
              Three of the builds also run under WEFT_CHECK=1.
    --ranks   only that, for any program and on all those rank counts
    --full    -O1, -O2, and -O3 -march=native; each with no, full and thin LTO

Comments in the program may hold these directives, one on a line:

    WEFT-FLAGS: -fopenmp              for both compilers
    WEFT-OPTIONS: --weft-steps=tile   for Weft only
    WEFT-SOURCES: Inputs/callee.c     more sources, relative to the program
    WEFT-MATRIX: full                 as --full, in addition to the stress runs
    WEFT-STRESS: 0 4 9                the stress values, or "none"
    WEFT-THREADS: own                 the program sets its own thread count
    WEFT-EXPECT: region_runs >= 2     a total of WEFT_STATS: >=, <= or ==
    WEFT-EXPECT: region_runs == 0 if O1 !lto

An expectation applies to the runs that have all the tags after "if" and none of
those marked "!". The tags are O1, O2, O3, lto, full, thin, stress, emulator,
mpi, and threads for a run on more than one. Stress, emulator and MPI builds are
exempt unless it names their tag.
With one thread, parallel_runs must be 0, whatever is expected of it, unless the
program sets its own thread count.

A stress build takes every nest at every size, so its totals can be exact: one
run for each harmless call, and one guard failure for each hazardous one. A nest
that is taken only from an inner loop down shows as too many runs.
"""

import argparse
import dataclasses
import difflib
import json
import operator
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

THREAD_COUNTS = (1, 2, 7)
DEFAULT_STRESS = ["0", "1", "3"]
EMULATORS = (
    {"WEFT_EMULATOR_WAVEFRONT": "32"},
    {"WEFT_EMULATOR_WAVEFRONT": "64", "WEFT_EMULATOR_MAX_GRID": "2"},
)
RANK_COUNTS = (1, 2, 3, 4, 7)
LAUNCHER = Path(__file__).resolve().parent.parent / "launch.sh"
TIMEOUT_SECONDS = 300
# What pays depends on the CPU's caches and preferred vectors. With this tuning
# and these caches, the totals depend on nothing but whether it has AVX-512.
TUNING = ("-mtune=icelake-server",) * (platform.machine() == "x86_64")
CACHES = "--weft-cache=32K,512K,32M"
LEVELS = {
    "O1": ("-O1",),
    "O2": ("-O2",),
    "O3": ("-O3", "-march=native", *TUNING),
}
LTO_KINDS = ("full", "thin")
TAGS = {*LEVELS, *LTO_KINDS, "lto", "stress", "threads", "emulator", "mpi"}
DIRECTIVES = "FLAGS OPTIONS SOURCES MATRIX STRESS THREADS EXPECT".split()
TOTALS = (
    "region_runs",
    "parallel_runs",
    "guard_failures",
    "device_runs",
    "index_scans",
    "blas_calls",
    "kernel_launches",
    "bytes_to_device",
    "bytes_from_device",
    "bytes_between_ranks",
    "rank_runs",
)
COMPARISONS = {">=": operator.ge, "<=": operator.le, "==": operator.eq}


class Failure(Exception):
    """The test fails, for the reason given."""


@dataclasses.dataclass(frozen=True)
class Build:
    level: str
    lto: str = ""
    stress: str = ""
    emulated: bool = False
    # Each job's MPI and its number of ranks.
    jobs: tuple = ()

    def options(self):
        stress = [f"--weft-stress={self.stress}"] * bool(self.stress)
        ranks = ["--weft-target=mpi"] * bool(self.jobs)
        emulator = ["--weft-target=emulator"] * self.emulated
        caches = [CACHES] * (self.level == "O3")
        return stress + caches + emulator + ranks

    def runs(self):
        """The thread count, further variables and launcher of each run."""
        if self.emulated:
            return [
                (2, {"WEFT_DEVICE": "emulator", **each}, [])
                for each in EMULATORS
            ]
        if self.jobs:
            return [
                (2, {"WEFT_DEVICE": "mpi"}, [str(LAUNCHER), mpi, str(ranks)])
                for mpi, ranks in self.jobs
            ]
        return [(threads, {}, []) for threads in THREAD_COUNTS]

    def is_checked(self):
        return self.stress == "0" or self.level == "O2" and (
            self.emulated or bool(self.jobs)
        )

    def flags(self):
        return LEVELS[self.level] + ((f"-flto={self.lto}",) * bool(self.lto))

    def tags(self):
        tags = {self.level}
        if self.lto:
            tags |= {"lto", self.lto}
        if self.stress:
            tags.add("stress")
        if self.emulated:
            tags.add("emulator")
        if self.jobs:
            tags.add("mpi")
        return tags

    def name(self):
        parts = (self.level, self.lto, self.stress and f"stress{self.stress}")
        parts += ("emulator",) * self.emulated + ("mpi",) * bool(self.jobs)
        return "-".join(part for part in parts if part)


class Expectation:
    def __init__(self, text):
        match = re.fullmatch(r"(\w+) *([<>=]=) *(\d+)(?: +if +(.+))?", text)
        if not match or match[1] not in TOTALS:
            raise Failure(f"malformed WEFT-EXPECT: {text}")
        self.text = text
        self.total = match[1]
        self.compare = COMPARISONS[match[2]]
        self.bound = int(match[3])
        words = (match[4] or "").split()
        self.required = {word for word in words if word[0] != "!"}
        self.excluded = {word[1:] for word in words if word[0] == "!"}
        if not self.required | self.excluded <= TAGS:
            raise Failure(f"unknown tag in WEFT-EXPECT: {text}")
        self.excluded |= {"stress", "emulator", "mpi"} - self.required

    def applies_to(self, build, threads):
        tags = build.tags() | ({"threads"} if threads > 1 else set())
        return self.required <= tags and not self.excluded & tags


class Program:
    """A source file and what its directives say."""

    def __init__(self, path):
        lines = {name: [] for name in DIRECTIVES}
        pattern = r"WEFT-([A-Z]+):(.*?)(?:\*/)? *$"
        for name, text in re.findall(pattern, path.read_text(), re.MULTILINE):
            if name not in lines:
                raise Failure(f"unknown directive WEFT-{name}")
            lines[name].append(text.strip())
        words = {name: shlex.split(" ".join(lines[name])) for name in lines}
        if words["MATRIX"] not in ([], ["full"]):
            raise Failure("WEFT-MATRIX can only be 'full'")
        if words["THREADS"] not in ([], ["own"]):
            raise Failure("WEFT-THREADS can only be 'own'")

        # Flang's default lets it fuse any multiply and add, so no two builds
        # need agree.
        is_fortran = path.suffix == ".f90"
        usual = ["-ffp-contract=off"] if is_fortran else ["-lm", "-pthread"]
        others = [str(path.parent / name) for name in words["SOURCES"]]
        self.arguments = [*others, str(path), *usual, *words["FLAGS"]]
        self.name = path.name
        self.options = words["OPTIONS"]
        self.wants_full_matrix = bool(words["MATRIX"])
        self.stress = words["STRESS"]
        self.sets_own_threads = bool(words["THREADS"])
        self.expectations = [Expectation(text) for text in lines["EXPECT"]]


def plan_mpi_builds(program, installed, everything):
    """The program's name decides whether, and how, it is run by default."""
    number = zlib.crc32(program.name.encode())
    counts = RANK_COUNTS
    if not everything and not any(
        "mpi" in each.required for each in program.expectations
    ):
        counts = RANK_COUNTS[number % len(RANK_COUNTS) ** 2:][:1]
    jobs = tuple(
        (installed[(number + turn) % len(installed)], ranks)
        for turn, ranks in enumerate(counts if installed else ())
    )
    return [Build("O2", jobs=jobs)] * bool(jobs)


def plan_builds(program, full):
    if full or program.wants_full_matrix:
        kinds = ("", *LTO_KINDS)
        builds = [Build(level, lto) for level in LEVELS for lto in kinds]
    else:
        builds = [Build("O2"), Build("O3")]
    stress = program.stress or ([] if full else DEFAULT_STRESS)
    builds += [Build("O3", stress=seed) for seed in stress if seed != "none"]

    seeds = [b.stress for b in builds if b.stress not in ("", "0")]
    builds += [
        dataclasses.replace(build, emulated=True)
        for build in builds
        if build.stress in ("", *seeds[:1])
        and build.level in ("O2", "" if build.lto else "O3")
    ]

    runs = [(build, each[0]) for build in builds for each in build.runs()]
    for expectation in program.expectations:
        if "mpi" in expectation.required:
            continue
        if not any(expectation.applies_to(*each) for each in runs):
            raise Failure(f"no build matches WEFT-EXPECT: {expectation.text}")
    return builds


def run(command, **variables):
    try:
        return subprocess.run(
            command,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"did not finish: {shlex.join(command)}") from None


def compile_program(command):
    result = run(command)
    if result.returncode != 0:
        raise Failure(f"failed: {shlex.join(command)}\n{result.stderr}")


def run_plain_build(compiler, program, build):
    """Returns the result to expect for each thread count."""
    binary = os.path.abspath(f"plain-{build.name()}")
    linker = ["-fuse-ld=lld"] if build.lto else []
    compile_program(
        [compiler, *build.flags(), *linker, *program.arguments, "-o", binary]
    )
    results = {}
    result = None
    for threads in THREAD_COUNTS:
        if result is None or "-fopenmp" in program.arguments:
            result = run([binary], OMP_NUM_THREADS=str(threads))
        if result.returncode < 0 or not result.stdout:
            raise Failure(f"{binary} crashed or printed nothing to compare")
        results[threads] = result
    return results


def find_differences(expected, actual):
    if actual.returncode != expected.returncode:
        yield (
            f"exit status {actual.returncode}, not {expected.returncode}\n"
            + actual.stderr
        )
    if actual.stdout != expected.stdout:
        diff = difflib.unified_diff(
            expected.stdout.splitlines(keepends=True),
            actual.stdout.splitlines(keepends=True),
            "plain",
            "weft",
            n=1,
        )
        yield "the output differs\n" + "".join(list(diff)[:20])


def find_unmet_expectations(program, build, threads, stats):
    # A program with no region does not link the runtime, so it writes no file.
    totals = dict.fromkeys(TOTALS, 0)
    if stats.exists():
        totals = json.loads(stats.read_text())
    expectations = [
        e for e in program.expectations if e.applies_to(build, threads)
    ]
    if threads == 1 and not program.sets_own_threads:
        expectations = [e for e in expectations if e.total != "parallel_runs"]
        expectations.append(Expectation("parallel_runs == 0"))
    for expectation in expectations:
        value = totals[expectation.total]
        if not expectation.compare(value, expectation.bound):
            yield f"expected {expectation.text}, but it is {value}"


def check_weft_build(driver, program, build, expected):
    binary = os.path.abspath(f"weft-{build.name()}")
    command = [driver, *build.flags(), *build.options(), *program.options]
    command += [*program.arguments, "-o", binary]
    compile_program(command)

    runs = build.runs()
    if build.is_checked():
        threads, variables, launcher = runs[len(runs) // 2]
        runs.append((threads, {**variables, "WEFT_CHECK": "1"}, launcher))
    for number, (threads, variables, launcher) in enumerate(runs):
        stats = Path(f"{binary}-{number}.json")
        variables = {"OMP_NUM_THREADS": str(threads), **variables}
        actual = run([*launcher, binary], WEFT_STATS=str(stats), **variables)
        problems = list(find_differences(expected[threads], actual))
        # A check brings the data home after each region.
        if "WEFT_CHECK" not in variables:
            problems += find_unmet_expectations(program, build, threads, stats)
        if problems:
            settings = [f"{name}={value}" for name, value in variables.items()]
            rerun = shlex.join([*settings, *launcher, binary])
            raise Failure("\n".join([shlex.join(command), rerun, *problems]))


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for suffix in ("c", "cpp", "f90"):
        parser.add_argument(
            f"--{suffix}", nargs=2, required=True, metavar=("PLAIN", "WEFT")
        )
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--ranks", action="store_true")
    parser.add_argument(
        "--mpi", action="append", default=[], help="an MPI that launch.sh knows"
    )
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path, help="emptied first")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    compiler, driver = getattr(arguments, arguments.source.suffix[1:])
    program = Program(arguments.source.resolve())
    shutil.rmtree(arguments.scratch, ignore_errors=True)
    arguments.scratch.mkdir(parents=True)
    os.chdir(arguments.scratch)

    expected = {}
    failed = False
    builds = [] if arguments.ranks else plan_builds(program, arguments.full)
    builds += plan_mpi_builds(program, arguments.mpi, arguments.ranks)
    if not builds:
        raise Failure("--ranks needs an MPI")
    for build in builds:
        flags = build.flags()
        if flags not in expected:
            expected[flags] = run_plain_build(compiler, program, build)
        try:
            check_weft_build(driver, program, build, expected[flags])
        except Failure as failure:
            print(f"FAILED {build.name()}: {failure}\n")
            failed = True
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"error: {failure}")
