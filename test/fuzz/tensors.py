"""Convolutions and products in any layout, with the loops around them."""

from contextlib import ExitStack
from typing import Sequence

from writer import FLOATS, Writer, shape

ELEMENTS = 16000
# Each loop's bound, as a constant and from the trial.
EXTENTS = {
    "g": ("2", "1 + t % 2"), "b": ("2", "p % 3"), "k": ("7", "m % 15"),
    "c": ("3", "p % 4"), "y": ("3", "1 + m % 4"), "x": ("19", "n % 23"),
    "r": ("2", "1 + p % 3"), "s": ("3", "1 + m % 3"),
    "h": ("4", "1 + n % 5"), "w": ("20", "1 + m % 24")}
WINDOWS = (("y", "r", "h"), ("x", "s", "w"))


def flat(dims: Sequence[str]) -> str:
    """The row-major offset, where each dimension's bound is its capital."""
    offset = dims[0]
    for dim in dims[1:]:
        offset = f"({offset}) * {dim[-1].upper()} + {dim}"
    return offset


class Tensors(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.pick(FLOATS * 3 + ("unsigned",))
        self.windows = WINDOWS[self.pick([0, 0, 1, 1, 2]):]
        batch = ["b"] * self.chance(0.5 if self.windows else 1)
        group = ["g"] * self.odd(0.2)
        space = [window[0] for window in self.windows]
        taps = [window[1] for window in self.windows]
        image = ["i" + window[2] for window in self.windows]
        is_planar = self.chance(0.5)
        self.output = self.layout(batch + group, ["k"], space, is_planar)
        self.image = self.layout(batch + group, ["c"], image, is_planar)
        self.weights = self.layout(group + ["k"], ["c"], taps, is_planar)
        self.terms = self.shuffled(["c", *taps])
        self.target = f"out[{flat(self.output)}]"

    def layout(self, outer: list[str], channels: list[str], space: list[str],
               is_planar: bool) -> list[str]:
        dims = outer + (channels + space if is_planar else space + channels)
        return self.shuffled(dims) if self.odd(0.15) else dims

    def loops(self, dims: Sequence[str]) -> ExitStack:
        stack = ExitStack()
        for dim in dims:
            head = (f"int {dim} = {dim.upper()} - 1; {dim} >= 0; {dim}--"
                    if self.odd(0.05) else
                    f"int {dim} = 0; {dim} < {dim.upper()}; {dim}++")
            stack.enter_context(self.block(f"for ({head})"))
        return stack

    def term(self, total: str) -> None:
        skips, fills = [], []
        for position, tap, size in self.windows:
            at, end = "i" + size, size.upper()
            self.emit(f"int {at} = {position} * STRIDE + {tap} * GAP - PAD;")
            test = self.pick([f"{at} >= 0 && {at} < {end}",
                              f"(unsigned){at} < (unsigned){end}",
                              f"!({at} < 0 || {at} > {end} - 1)"])
            (fills if self.chance(0.3) else skips).append(test)
        value = f"in[{flat(self.image)}]"
        if fills:
            value = f"({' && '.join(fills)} ? {value} : {self.pick('001')})"
        factors = self.shuffled([value, f"f[{flat(self.weights)}]"])
        update = f"{total} {self.pick(['+=', '+=', '-='])} " \
                 f"{self.pick(['', '', '3 * '])}{' * '.join(factors)};"
        self.emit(f"if ({' && '.join(skips)}) {update}" if skips else update)

    def start(self) -> str:
        return self.pick(["0", "bias[k]", "flag ? bias[k] : 0"])

    def finish(self, total: str) -> str:
        return self.pick([total, f"MAX({total}, 0)", f"{total} * 2 + bias[1]",
                          f"{total} + in[0]"])

    def neighbour(self, statement: str) -> None:
        """Runs a statement about the element @ on each output."""
        if "k" not in statement and self.chance(0.5):
            count = " * ".join(dim.upper() for dim in self.output)
            self.emit(f"for (int i = 0; i < {count}; i++) "
                      + statement.replace("@", "i"))
            return
        with self.loops(self.output):
            self.emit(statement.replace("@", flat(self.output)))

    def body(self) -> None:
        if self.chance(0.5):
            with self.loops(self.shuffled(self.output)):
                self.emit(f"{self.element} sum = {self.start()};")
                with self.loops(self.terms):
                    self.term("sum")
                self.emit(f"{self.target} = {self.finish('sum')};")
        else:
            if self.chance(0.7):
                self.neighbour(f"out[@] = {self.start()};")
            with self.loops(self.shuffled(self.output + self.terms)):
                self.term(self.target)
        for _ in range(self.pick([0, 1, 1, 2])):
            target = self.pick(["out", "next", "next"] + ["in"] * self.odd(0.2))
            self.neighbour(f"{target}[@] = {self.finish('out[@]')};")

    def source(self) -> str:
        sizes = {name.upper(): choices for name, choices in EXTENTS.items()}
        sizes.update(STRIDE=(self.pick("112"), "1 + t % 2"),
                     GAP=(self.pick("112"), "1 + t / 3"),
                     PAD=(self.pick("0112"), "n % 3"))
        is_fixed = self.chance(0.3)
        fixed = [name for name in sizes if is_fixed or self.chance(
            0.5 if len(name) > 1 else 0.1)]
        given = [name for name in sizes if name not in fixed]
        for name in fixed:
            self.emit(f"enum {{ {name} = {sizes[name][0]} }};")
        if self.odd(0.1):
            with self.block("for (int again = 0; again < 2; again++)"):
                self.body()
        else:
            self.body()

        arrays = ["in", "f", "bias", "out", "next"]
        held = shape(self.element, ELEMENTS)
        parameters = [f"int {name}" for name in ["flag", *given]]
        parameters += [f"{self.element} *{name}" for name in arrays]
        arguments = ["trial->flag", *(sizes[name][1] for name in given)]
        arguments += [self.pick([f"allocate({held}, 1)",
                                 f"allocate_ties({held})"]) for _ in arrays]
        return "\n".join([
            f"{self.linkage()} void layer{self.seed}({', '.join(parameters)})",
            "{", *self.lines, "}",
            f"static void call{self.seed}(const struct trial *trial) {{",
            "  int n = trial->n, m = trial->m, p = trial->p, t = trial->t;",
            f"  layer{self.seed}({', '.join(arguments)});", "}\n"])
