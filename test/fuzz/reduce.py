"""Shrinks a generated program while it stays interesting."""

import re
from typing import Callable, Iterator

Lines = list[str]
OPERAND = r"(?:[^()]|\([^()]*\))+?"
# The generators put brackets around each operation.
OPERATION = re.compile(
    rf"(?=((?<![\w)])\(({OPERAND}) [-+*/^|] ({OPERAND})\)))")


def depth_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def simplify(lines: Lines, at: int) -> Iterator[Lines]:
    """The ways to make what starts at a line smaller, the boldest first."""
    line = lines[at]
    if depth_of(line) == 0 or line.lstrip().startswith("}"):
        return
    end = at + 1
    if line.endswith("{"):
        while depth_of(lines[end]) > depth_of(line):
            end += 1
        end += 1
    yield lines[:at] + lines[end:]
    if end > at + 1:
        yield lines[:at] + [x[2:] for x in lines[at + 1:end - 1]] + lines[end:]
    for match in OPERATION.finditer(line):
        for operand in match[2], match[3]:
            shorter = line[:match.start(1)] + operand + line[match.end(1):]
            yield lines[:at] + [shorter] + lines[at + 1:]


def reduce(source: str, is_interesting: Callable[[str], bool]) -> str:
    """Drops statements, blocks and operands until no more can go."""
    lines = source.splitlines()
    has_shrunk = True
    while has_shrunk:
        has_shrunk, at = False, 0
        while at < len(lines):
            smaller = next((each for each in simplify(lines, at)
                            if is_interesting("\n".join(each) + "\n")), None)
            if smaller is None:
                at += 1
            else:
                lines, has_shrunk = smaller, True
    return "\n".join(lines) + "\n"
