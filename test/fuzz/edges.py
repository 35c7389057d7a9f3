"""Kernels with calls, counters at the ends of their types, and long loops."""

from contextlib import contextmanager
from typing import Iterator, Optional

from indices import Index, const
from kernel import MAX_SIZE, Kernel, Scalar
from writer import FLOATS

# A counter's type, a start, and the steps that leave room for MAX_SIZE of them.
# Unsigned counters may pass through zero.
FAR_COUNTERS = (
    ("int", "2147483647 - 200", (1, 2, 4)),
    ("int", "-2147483647", (1, 3, 1 << 25)),
    ("unsigned", "4294967295u - 20", (1, 2, 1 << 26)),
    ("unsigned", "2147483647u - 9", (1, 5)),
    ("unsigned char", "240", (1, 3)),
    ("unsigned short", "65530", (1, 1000)),
    ("long", "(1L << 31) - 9", (1, 1 << 31)),
    ("long", "(1L << 40) - 20", (1, 7, 1 << 33)),
    ("long", "-(1L << 62)", (1, 1 << 56)),
    ("size_t", "-20UL", (1, 8, 1 << 57)))


class Edges(Kernel):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.helpers: list[str] = []

    @contextmanager
    def far_loop(self, size: Index) -> Iterator[Index]:
        kind, origin, steps = self.pick(FAR_COUNTERS)
        step = f"({kind}){self.pick((1, *steps))}"
        start, i = self.fresh("start"), self.fresh("i")
        self.emit(f"{kind} {start} = {origin} + {self.pick(['0', 'flag'])};")
        end = f"({kind})({start} + ({kind}){size} * {step})"
        test = self.pick(["<", "!="])
        with self.block(f"for ({kind} {i} = {start}; {i} {test} {end}; "
                        f"{i} += {step})"):
            trip = f"(int)(({kind})({i} - {start}) / {step})"
            self.counters.append(Index(trip, 0, MAX_SIZE - 1))
            yield self.counters[-1]

    @contextmanager
    def loop(self, size: Optional[Index] = None,
             plain: bool = False) -> Iterator[Index]:
        size = size or self.pick(self.sizes)
        with (self.far_loop(size) if self.chance(0.15)
              else super().loop(size, plain)) as i:
            yield i

    def helper(self, result: str, parameters: str, body: str) -> str:
        name = self.fresh(f"helper{self.seed}_")
        linkage = self.pick(["static", "static inline", "", self.linkage()])
        self.helpers.append(
            f"{linkage} {result} {name}({parameters}) {{ {body} }}\n")
        return name

    def arithmetic(self, kind: str) -> str:
        return kind if kind in FLOATS else "unsigned long"

    def value(self, kind: str, depth: int = 2) -> str:
        if depth == 0 or not self.chance(0.15):
            return super().value(kind, depth)
        own = self.arithmetic(kind)
        name = self.helper(own, f"{own} x, {own} y", self.pick([
            "return x * y + 1;", "if (x > y) return x - y; return y;",
            "for (int k = 0; k < 3; k++) x = x / 2 + y; return x;",
            f"{own} pair[2] = {{x, y}}; return pair[x < y];"]))
        return f"{name}({self.leaf(kind)}, {self.value(kind, depth - 1)})"

    def call_with_pointers(self) -> None:
        target, size = self.array(self.pick([1, 2])), self.pick(self.sizes)
        source = self.pick([a for a in self.arrays if a.type == target.type])
        kind, own = target.type, self.arithmetic(target.type)
        i = self.pick(self.counters).natural()
        y, x = ("&" + array.at([i, const(0), const(0)][:array.rank])
                if i.high < MAX_SIZE + 7 else f"({kind} *){array.name}"
                for array in (target, source))
        name = self.helper(
            "void", f"int n, {own} a, const {kind} *x, {kind} *y", self.pick([
                "*y += a * *x;",
                "for (int k = 0; k < n; k++) y[k] += a * x[k];",
                "while (n-- > 0) *y++ = a - *x++;",
                "for (int k = 0; k < n; k++) a += x[k]; *y = a;"]))
        self.emit(f"{name}({size}, {self.leaf(kind)}, {x}, {y});")

    def long_loop(self) -> None:
        """Up to 256,000 trips, or none."""
        i = self.fresh("i")
        trips = " * ".join(map(str, [*self.sizes, self.steps]))
        with self.block(f"for ({self.size_type} {i} = 0; {i} < {trips}; "
                        f"{i}++)"):
            total = Scalar(self.fresh("x"), "unsigned long")
            self.live_outs.append(total)
            at = self.pick([f"({i} % 40)", f"({i} >> 13)", f"({i} & 31)"])
            self.counters.append(
                Index(at, 0, MAX_SIZE - 1, self.sizes[0].unsigned))
            self.assign(total, f"{self.value(total.type, 1)} * "
                        f"(unsigned long){i}", "+^")
            self.extras()

    def body(self) -> None:
        if self.chance(0.1):
            self.long_loop()
            return
        with self.loops(self.pick([1, 1, 2])):
            if self.chance(0.25):
                self.call_with_pointers()
            else:
                target = self.any_element(write=True)
                self.assign(target, self.value(target.type), "==+")
            self.extras()

    def source(self) -> str:
        text = super().source()
        return "".join(self.helpers) + text
