"""Builds one source with and without Weft, and compares what the two print."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from configuration import Configuration

INPUTS = Path(__file__).resolve().parent / "Inputs"
SOURCE = "kernels.c"


class Fault(Exception):
    """Weft went wrong; the program is given if it is known."""

    def __init__(self, kind: str, details: str,
                 seed: Optional[int] = None) -> None:
        super().__init__(f"{kind}: {details}")
        self.kind, self.seed = kind, seed


class BadProgram(Exception):
    """A step failed in which Weft has no part."""


@dataclass
class Outcome:
    # What the compiler and the program printed on standard error.
    remarks: str
    messages: str
    statistics: dict[str, int]


class Builds:
    def __init__(self, options: argparse.Namespace) -> None:
        self.folder: Path = options.folder.resolve()
        self.timeout: float = options.timeout
        self.clang: str = options.clang
        self.opt = str(Path(shutil.which(self.clang) or "").resolve().parent
                       / "opt")
        self.weft_cc: Path = options.weft_cc.resolve()
        # Those of the last comparison.
        self.commands: list[str] = []
        self.folder.mkdir(parents=True, exist_ok=True)
        self.trusted(self.clang, "-O2", "-c", str(INPUTS / "harness.c"))

    def execute(self, *command: str) -> "subprocess.CompletedProcess[str]":
        self.commands.append(shlex.join(command))
        try:
            return subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True,
                timeout=self.timeout, check=False)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 124, "", "timed out")

    def trusted(self, *command: str) -> str:
        result = self.execute(*command)
        if result.returncode:
            raise BadProgram(f"{self.commands[-1]} failed:\n{result.stderr}")
        return result.stdout

    def run_plain(self, *arguments: str) -> list[str]:
        self.trusted(self.clang, "-w", f"-I{INPUTS}", *arguments, "harness.o",
                     "-lm", "-o", "plain")
        return self.trusted("./plain").splitlines()

    def compile_with_weft(self, *command: str) -> str:
        result = self.execute(*command)
        if result.returncode or "a self-check failed" in result.stderr:
            said = [line[:300] for line in result.stderr.splitlines()
                    if "remark:" not in line or "self-check" in line]
            raise Fault("the compiler failed", "\n".join(said[:20]))
        return result.stderr

    def build(self, how: Configuration) -> tuple[str, list[str]]:
        """Returns the remarks, and the arguments for the plain build."""
        # A remark flag makes the IR keep its lines.
        to_ir = [self.clang, "-w", f"-I{INPUTS}", *how.flags, "-Rpass=weft",
                 "-c", "-emit-llvm", SOURCE]
        link = ["-w", f"-I{INPUTS}", "harness.o", "-lm", "-o", "weft",
                "-fverify-intermediate-code", "-fno-crash-diagnostics"]
        if how.is_quick:
            self.trusted(*to_ir, "-Xclang", "-disable-llvm-passes")
            lib = self.weft_cc.parent.parent / "lib"
            remarks = self.compile_with_weft(
                self.opt, f"-load-pass-plugin={lib}/libWeft.so", "kernels.bc",
                "-passes=function(lower-expect,simplifycfg,sroa,early-cse),"
                "weft,weft-residency", "-o", "weft.bc", "-pass-remarks=weft",
                "-pass-remarks-missed=weft",
                *(f"-weft-{option}" for option in how.weft_options))
            self.compile_with_weft(self.clang, "weft.bc", *link, f"-L{lib}",
                                   "-lweft_rt", f"-Wl,-rpath,{lib}")
            return remarks, ["kernels.bc"]
        if how.first_pass:
            self.trusted(*to_ir, *how.first_pass)
        arguments = [*how.flags, "kernels.bc" if how.first_pass else SOURCE]
        return self.compile_with_weft(
            str(self.weft_cc), *arguments, *link, "-Rpass=weft",
            "-Rpass-missed=weft", "-fno-caret-diagnostics",
            *(f"--weft-{option}" for option in how.weft_options)), arguments

    def compare(self, source: str, how: Configuration) -> Outcome:
        self.commands = []
        (self.folder / SOURCE).write_text(source)
        stats = self.folder / "stats.json"
        stats.unlink(missing_ok=True)
        remarks, arguments = self.build(how)
        expected = self.run_plain(*arguments)
        run = self.execute("env", *how.environment, f"WEFT_STATS={stats.name}",
                           "WEFT_BISECT=all", *how.launcher, "./weft")
        said = re.sub(r"weft: bisect:.*\n", "", run.stderr).strip()
        actual = run.stdout.splitlines()
        if actual != expected and not how.is_quick:
            # LLVM 22's vectoriser gets some stores to a[i & 3] wrong by itself.
            careful = self.run_plain(*arguments, "-fno-vectorize")
            padded = actual + expected[len(actual):]
            expected = [got if want != other else want
                        for want, other, got in zip(expected, careful, padded)]
        for want, got in zip(expected, actual):
            if want != got:
                raise Fault("the result is wrong", f"expected {want}\n"
                            f" but got {got}", int(want.split()[0]))
        if run.returncode or len(actual) != len(expected):
            raise Fault("the run failed", f"status {run.returncode} {said}")
        return Outcome(remarks, run.stderr,
                       json.loads(stats.read_text()) if stats.exists() else {})

    def is_defined(self, source: str) -> bool:
        """As far as sanitizers and other values in unset memory can tell."""
        (self.folder / SOURCE).write_text(source)
        try:
            return self.run_plain(
                SOURCE, "-fsanitize=address,undefined",
                "-fno-sanitize=bounds", "-fno-sanitize-recover=all",
                "-Werror=return-type", "-ftrivial-auto-var-init=pattern"
            ) == self.run_plain(SOURCE, "-ftrivial-auto-var-init=zero")
        except BadProgram:
            return False
