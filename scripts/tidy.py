#!/usr/bin/env python3
"""Runs clang-tidy on sources, several at a time.

Nearly all of clang-tidy's time goes into the headers, so sources with the same
flags are joined and checked as one. If a batch has a finding, its sources are
checked again one by one, and only those findings count.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIDY = ["clang-tidy-22", "--quiet"]
BATCH_SIZE = 16
# What a source defines at file scope, as far as a line shows it.
DEFINITION = re.compile(
    r"^(?:static|constexpr)\b[^;({=]*?(\w+)\s*[({=;\[]"
    r"|^(?:struct|class|enum class|enum|using) (\w+) [{:=f]"
    r"|^[\w:<>]+ [*&]?(?:weft::)?(?:\w+::)*(\w+)\([^;]*?{$", re.MULTILINE)


@dataclass
class Batch:
    flags: list[str]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def read_flags(build: Path) -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        source = Path(entry["file"]).resolve()
        flags.setdefault(source, [*words[1:words.index("-o")],
                                  "-iquote", str(source.parent)])
    return flags


def form_batches(sources: list[Path], build: Path) -> list[Batch]:
    """Keeps apart the sources that define the same name."""
    flags = read_flags(build)
    batches: list[Batch] = []
    for source in sources:
        names = set(map("".join, DEFINITION.findall(source.read_text())))
        for batch in batches:
            if (batch.flags == flags.get(source) and not batch.names & names
                    and len(batch.sources) < BATCH_SIZE):
                break
        else:
            batch = Batch(flags.get(source, []))
            batches.append(batch)
        batch.sources.append(source)
        batch.names |= names
    return batches


def passes_as_one(batch: Batch) -> bool:
    # Text in the main file gets checks that an included file would not.
    config = next(folder / ".clang-tidy" for folder in batch.sources[0].parents
                  if (folder / ".clang-tidy").exists())
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("\n".join(path.read_text() for path in batch.sources))
        joined.flush()
        # Joining spoils the order of includes, which clang-format checks too.
        return subprocess.run(
            [*TIDY, f"--config-file={config}", "--checks=-llvm-include-order",
             joined.name, "--", *batch.flags],
            capture_output=True).returncode == 0


def check(batch: Batch, build: Path) -> bool:
    if len(batch.sources) > 1:
        if passes_as_one(batch):
            return True
        print("checking one by one:", *(path.name for path in batch.sources),
              flush=True)
    return all([subprocess.run([*TIDY, "-p", build, source]).returncode == 0
                for source in batch.sources])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    batches = form_batches([path.resolve() for path in options.sources],
                           options.build)
    # The biggest go first, so that no core idles at the end.
    batches.sort(key=lambda batch: -len(batch.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda batch: check(batch, options.build),
                               batches))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
