#!/usr/bin/env python3
"""Writes random C loop kernels whose behaviour is defined.

Each kernel depends on its own seed alone. Every index expression carries the
range of its values, which keeps subscripts inside their arrays whatever sizes
Inputs/harness.c passes. Integer data is computed in unsigned arithmetic.
"""

import argparse
import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Callable, Iterable, Iterator, Optional, Sequence, TypeVar

T = TypeVar("T")

MAX_SIZE = 40
# The length of each dimension, by the array's rank.
EXTENT = {1: 200, 2: 100, 3: 48}
FLOATS = ("double", "float")
INTEGERS = ("int", "unsigned long", "short", "unsigned char")
UNSIGNED = ("unsigned", "size_t")


@dataclass(frozen=True)
class Index:
    """An integer expression whose value in C is its mathematical value."""

    text: str
    low: int
    high: int
    unsigned: bool = False

    def __str__(self) -> str:
        return self.text

    def signed(self) -> "Index":
        if not self.unsigned:
            return self
        return Index(f"(int){self}", self.low, self.high)

    def __add__(self, other: "Index") -> "Index":
        return combine(self, "+", other, self.low + other.low,
                       self.high + other.high)

    def __sub__(self, other: "Index") -> "Index":
        return combine(self, "-", other, self.low - other.high,
                       self.high - other.low)

    def shifted(self, amount: int) -> "Index":
        if amount == 0:
            return self
        return self + const(amount) if amount > 0 else self - const(-amount)

    def natural(self) -> "Index":
        """Shifted so that it is never negative."""
        return self.shifted(max(0, -self.low))


def const(value: int) -> Index:
    return Index(str(value), value, value)


def combine(a: Index, op: str, b: Index, low: int, high: int) -> Index:
    result = Index(f"({a} {op} {b})", low, high, a.unsigned or b.unsigned)
    return result.signed() if low < 0 else result


def comparable(a: Index, b: Index) -> tuple[Index, Index]:
    return (a.signed(), b.signed()) if min(a.low, b.low) < 0 else (a, b)


def compare(a: Index, op: str, b: Index) -> str:
    a, b = comparable(a, b)
    return f"{a} {op} {b}"


def extreme(pick: Callable[[int, int], int], a: Index, b: Index) -> Index:
    a, b = comparable(a, b)
    return Index(f"{pick.__name__.upper()}({a}, {b})", pick(a.low, b.low),
                 pick(a.high, b.high), a.unsigned or b.unsigned)


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    rank: int
    # flat, vla, fixed, global, or local for one that is declared in a loop.
    layout: str
    stride: str

    def at(self, subscripts: Sequence[Index]) -> str:
        if self.layout != "flat":
            return self.name + "".join(f"[{s}]" for s in subscripts)
        offset = str(subscripts[0])
        for subscript in subscripts[1:]:
            offset = f"({offset} * {self.stride} + {subscript})"
        return f"{self.name}[{offset}]"

    def declaration(self, qualifier: str = "") -> str:
        if self.layout == "flat":
            return f"{self.type} *{qualifier}{self.name}"
        extent = EXTENT[self.rank]
        row = f"[w{self.rank}]" if self.layout == "vla" else f"[{extent}]"
        first = extent if self.layout == "global" else qualifier
        return f"{self.type} {self.name}[{first}]" + row * (self.rank - 1)


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str


class Kernel:
    """One function, and the function that calls it for the harness."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.indent = 1
        self.names = 0
        self.counters: list[Index] = []
        self.arrays: list[Array] = []
        self.scalars: list[Scalar] = []
        self.live_outs: list[Scalar] = []
        # Most kernels have few oddities, or none would be transformed.
        self.oddity = self.pick([0.3, 0.6, 1.0, 2.0])
        self.may_overlap = self.chance(0.7)
        self.element = self.pick(FLOATS * 3 + INTEGERS)
        self.size_type = self.pick(("int", "int", "int", "long") + UNSIGNED)
        self.owner = "s->" if self.chance(0.15) else ""
        unsigned = self.size_type in UNSIGNED
        self.sizes = [Index(self.owner + name, 0, MAX_SIZE, unsigned)
                      for name in "nmp"]
        self.steps = Index(self.owner + "t", 0, 4, unsigned)
        if self.chance(0.15):
            self.sizes = [const(self.random.randint(1, MAX_SIZE))
                          for _ in "nmp"]

    # Choices and text.

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def odd(self, probability: float) -> bool:
        return self.chance(probability * self.oddity)

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.random.sample(items, len(items))

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.indent + line)

    @contextmanager
    def block(self, head: str, tail: str = "}") -> Iterator[None]:
        """What is declared inside goes out of scope at the end."""
        saved = self.counters[:], self.scalars[:]
        self.emit(head + " {")
        self.indent += 1
        yield
        self.indent -= 1
        self.emit(tail)
        self.counters, self.scalars = saved

    # Loops.

    def bounds(self, size: Index) -> tuple[Index, Index]:
        start, end = const(0), size
        if self.odd(0.25):
            start = const(self.pick([1, 1, 2, -1]))
        if self.odd(0.25):
            end = end.shifted(self.pick([-1, -1, -2, 1]))
        if self.counters and self.odd(0.25):
            outer = self.pick(self.counters).shifted(self.pick([0, 0, 1, -1]))
            start, end = self.pick([
                (outer, end), (start, outer), (start, end - outer),
                (start, extreme(min, outer, end)),
                (extreme(max, start, outer.shifted(-3)),
                 extreme(min, end, outer.shifted(4))),
                (outer, extreme(min, outer.shifted(8), end))])
        elif self.odd(0.05):
            end = extreme(min, end, self.pick(self.sizes))
        elif self.odd(0.05):
            end = const(self.random.randint(1, 5))
        fits = -MAX_SIZE <= start.low and end.high <= MAX_SIZE + 6
        return (start, end) if fits else (const(0), size)

    @contextmanager
    def loop(self, size: Optional[Index] = None,
             plain: bool = False) -> Iterator[Index]:
        """A loop over part of [0, size), or over all of it if plain."""
        size = size or self.pick(self.sizes)
        start, end = (const(0), size) if plain else self.bounds(size)
        form = "up"
        if not plain and self.odd(0.25):
            form = self.pick(["down", "down", "step", "step", "down-step",
                              "inclusive", "do", "unequal", "decrement"])
        kind = self.size_type
        if self.odd(0.1):
            kind = self.pick(("int", "long", "short", "unsigned char",
                              "signed char") + UNSIGNED)
        if kind.startswith(UNSIGNED) and (
                min(start.low, end.low) < 0 or form.startswith("down")):
            kind = "int"
        i = Index(self.fresh("i"), start.low, max(start.low, end.high - 1),
                  kind in UNSIGNED)
        if not i.unsigned:
            start, end = start.signed(), end.signed()
        declared = f"{kind} {i}"
        if self.odd(0.04):
            self.live_outs.append(Scalar(i.text, kind))
            declared = i.text
        step = self.pick([2, 2, 3, 4, 8]) if form.endswith("step") else 1
        first, tail = f"{declared} = {start}", "}"
        if form.startswith("down"):
            head = f"for ({declared} = {end} - 1; {i} >= {start}; " \
                   f"{i} -= {step})"
        elif form == "inclusive":
            head = f"for ({first}; {compare(i, '<=', end.shifted(-1))}; {i}++)"
        elif form == "unequal":
            head = f"if ({start} <= {end}) for ({first}; {i} != {end}; {i}++)"
        elif form == "decrement":
            head = f"for ({declared} = {end}; {i}-- > {start};)"
        elif form == "do":
            self.emit(first + ";")
            head, tail = "do", f"}} while (++{i} < {end});"
            i = replace(i, high=max(i.high, start.high))
        else:
            head = f"for ({first}; {i} < {end}; {i} += {step})"
        with self.block(head, tail):
            self.counters.append(i)
            yield i

    @contextmanager
    def loops(self, count: int) -> Iterator[list[Index]]:
        if count == 0:
            yield []
            return
        with self.loop() as i, self.loops(count - 1) as rest:
            yield [i] + rest

    # Accesses.

    def array(self, rank: int, fresh: bool = False) -> Array:
        known = [a for a in self.arrays if a.rank == rank]
        if known and (len(self.arrays) >= 7 or not fresh and self.chance(0.6)):
            return self.pick(known)
        layout = self.pick(["flat", "flat", "vla", "fixed", "global"])
        name = self.fresh(f"g{self.seed}_" if layout == "global" else "a")
        kind = self.pick(FLOATS + INTEGERS) if self.odd(0.1) else self.element
        stride = self.owner + "ld" if rank == 2 else "w3"
        if self.odd(0.15):
            stride = self.pick(self.sizes).text
        self.arrays.append(Array(name, kind, rank, layout, stride))
        return self.arrays[-1]

    def subscript(self, base: Index, extent: int, write: bool) -> Index:
        result = base
        if self.odd(0.2):
            result = base.shifted(self.pick([-2, -1, -1, 1, 1, 2, 5]))
        elif self.odd(0.1):
            other = self.pick(self.counters + self.sizes)
            x, by = base.natural(), self.pick([2, 3, 4])
            result = self.pick([
                base + other, base - other, other - base, other,
                const(self.pick([0, 1, 7])), extreme(min, base, other),
                extreme(max, base.shifted(-1), const(0)),
                combine(x, "*", const(2), 2 * x.low, 2 * x.high),
                combine(base, "/", const(by), -(-base.low // by)
                        if base.low < 0 else 0, max(0, base.high // by)),
                combine(base, "%", const(by), 1 - by if base.low < 0 else 0,
                        by - 1),
                combine(base, ">>", const(1), base.low >> 1, base.high >> 1),
                combine(base, "&", const(3), 0, 3)])
        elif self.odd(0.003 if write else 0.02):
            result = Index(f"idx[{base.natural()}]", 0, MAX_SIZE)
        for candidate in (result.natural(), base.natural()):
            if candidate.high < extent:
                return candidate
        return const(1)

    def access(self, array: Array, bases: Sequence[Index],
               write: bool = False) -> str:
        extent = EXTENT[array.rank]
        return array.at([self.subscript(b, extent, write) for b in bases])

    def any_element(self, write: bool = False) -> Scalar:
        counters = self.counters or [const(0)]
        rank = min(len(counters), self.pick([1, 2, 2, 2, 2, 3]))
        bases = counters[-rank:]
        if self.chance(0.35):
            bases = self.random.sample(counters, rank)
        array = self.array(rank)
        return Scalar(self.access(array, bases, write), array.type)

    # Values. Each is computed in the arithmetic of the given type.

    @staticmethod
    def convert(value: Scalar, kind: str) -> str:
        x = value.name
        if kind in FLOATS:
            return x if value.type in FLOATS else f"({kind}){x}"
        if value.type in FLOATS:
            x = f"({x} > -9 && {x} < 9 ? (int)({x} * 64) : 1)"
        return x if value.type == "unsigned long" else f"(unsigned){x}"

    def leaf(self, kind: str) -> str:
        if self.scalars and self.chance(0.3):
            return self.convert(self.pick(self.scalars), kind)
        if self.counters and self.chance(0.07):
            counter = self.pick(self.counters).text
            return self.convert(Scalar(counter, "int"), kind)
        if self.chance(0.12):
            return self.pick(["0.5f", "0.75f", "-0.25f", "alpha"]
                             if kind in FLOATS else ["3u", "1u", "77u"])
        return self.convert(self.any_element(), kind)

    def value(self, kind: str, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.25):
            return self.leaf(kind)
        a = self.value(kind, depth - 1)
        if kind in FLOATS and self.odd(0.08):
            name = self.pick(["sqrt", "sqrt", "fabs", "floor", "exp", "log"])
            return f"{name}{'f' if kind == 'float' else ''}({a})"
        b = self.value(kind, depth - 1)
        if self.odd(0.07):
            return f"({self.condition()} ? {a} : {b})"
        if self.odd(0.05):
            return f"{self.pick(['MIN', 'MAX'])}({a}, {b})"
        if self.odd(0.06):
            return f"({b} != 0 ? {a} / {b} : {a})"
        operators = "++-**" if kind in FLOATS else "++-*^|"
        return f"({a} {self.pick(operators)} {b})"

    def condition(self) -> str:
        if self.chance(0.25):
            operator = self.pick(["&&", "||"])
            return f"({self.condition()} {operator} {self.condition()})"
        if self.chance(0.1):
            return self.pick(["flag", "!flag", "alpha > 0"])
        if self.counters and self.chance(0.55):
            i = self.pick(self.counters)
            if self.chance(0.2):
                return f"{i} % {self.pick([2, 3])} == {self.pick([0, 1])}"
            other = self.pick(self.counters + self.sizes + [const(3)])
            if self.chance(0.15):
                other = other + other
            return compare(i, self.pick(["<", "<=", ">", ">=", "==", "!="]),
                           other.shifted(self.pick([0, 0, 1, -1, -4])))
        x = self.any_element()
        if self.scalars and self.chance(0.3):
            x = self.pick(self.scalars)
        limit = "0.25f" if x.type in FLOATS else "100"
        return f"{x.name} {self.pick('<>')} {limit}"

    # Statements.

    def assign(self, target: Scalar, value: str, operators: str = "=") -> None:
        operator = self.pick(operators).strip("=")
        self.emit(f"{target.name} {operator}= {value};")

    def declare(self, value: Optional[str] = None) -> Scalar:
        scalar = Scalar(self.fresh("x"), self.element)
        value = value or self.value(scalar.type)
        if self.odd(0.15):
            self.live_outs.append(scalar)
            self.assign(scalar, value)
        else:
            self.emit(f"{scalar.type} {scalar.name} = {value};")
        self.scalars.append(scalar)
        return scalar

    def statement(self) -> None:
        if self.odd(0.15):
            with self.block(f"if ({self.condition()})"):
                self.statement()
            if self.chance(0.4):
                with self.block("else"):
                    self.statement()
        elif self.counters and self.odd(0.02):
            jump = self.pick(["continue", "continue", "break"])
            self.emit(f"if ({self.condition()}) {jump};")
        elif self.chance(0.15):
            self.declare()
        else:
            target = self.any_element(write=True)
            if self.scalars and self.chance(0.3):
                target = self.pick(self.scalars)
            self.assign(target, self.value(target.type), "===++-")

    def extras(self) -> None:
        while self.odd(0.15):
            self.statement()

    # Nests.

    def free_nest(self, depth: Optional[int] = None) -> None:
        depth = depth or self.pick([1, 2, 2, 2, 3, 3])
        with self.loop():
            if depth == 1:
                for _ in range(self.pick([1, 1, 2, 3])):
                    self.statement()
                return
            for _ in range(self.pick([1, 1, 1, 2])):
                if self.chance(0.3):
                    self.statement()
                self.free_nest(depth - 1)
            if self.chance(0.3):
                self.statement()

    def contraction(self) -> None:
        batch = []
        if self.counters and self.chance(0.6):
            batch = self.counters[-1:]
        c, a, b = (self.array(2 + len(batch) * self.pick([0, 1, 1]),
                              fresh=self.chance(0.9)) for _ in range(3))

        def element(array: Array, *bases: Index) -> Scalar:
            order = batch[:array.rank - 2] + self.shuffled(bases)
            return Scalar(self.access(array, order, array is c), array.type)

        def update(total: Scalar, i: Index, j: Index, k: Index) -> None:
            x = self.convert(element(a, i, k), total.type)
            y = self.convert(element(b, k, j), total.type)
            old, z = total.name, self.leaf(total.type)
            self.assign(total, self.pick(
                [f"{old} + {x} * {y}"] * 5 +
                [f"{old} - {x} * {y}", f"{old} + {z} * {x} * {y}",
                 f"MIN({old}, {x} + {y})", f"{x} * {y} - {old}",
                 f"{old} + ({x} - {y}) * ({x} - {y})",
                 f"{self.condition()} ? {old} + {x} * {y} : {old}"]))
            self.extras()

        if self.chance(0.4):
            with self.loops(3) as counters:
                i, j, k = self.shuffled(counters)
                update(element(c, i, j), i, j, k)
            return
        with self.loops(2) as (i, j):
            output = element(c, i, j)
            start = self.pick(["0", output.name, self.value(c.type, 1)])
            if self.chance(0.6) and c.type == self.element:
                total = self.declare(start)
            else:
                total = output
                self.assign(output, start)
            self.extras()
            with self.loop() as k:
                update(total, i, j, k)
            result = self.convert(total, c.type)
            if self.chance(0.4):
                result += f" * {self.leaf(c.type)} + {self.leaf(c.type)}"
            self.assign(output, result, "===+")
            self.extras()

    def stencil(self) -> None:
        rank = self.pick([1, 2, 2, 3])
        source, target = self.array(rank), self.array(rank)
        for _ in range(self.pick([1, 2])):
            with self.loops(rank) as counters:
                def near(array: Array, reach: int) -> Scalar:
                    return Scalar(self.access(array, [
                        i.shifted(1 + self.random.randint(-reach, reach))
                        for i in counters], reach == 0), array.type)
                terms = (self.convert(near(source, 1), target.type)
                         for _ in range(self.pick([2, 3, 5])))
                self.assign(near(target, 0), f"({' + '.join(terms)}) / 4")
                self.extras()
            source, target = target, source

    def recurrence(self) -> None:
        with self.loop():
            delays = [self.declare() for _ in range(self.pick([1, 2, 3]))]
            with self.loop():
                new = self.declare()
                self.statement()
                for old, newer in zip(delays, delays[1:] + [new]):
                    self.assign(old, newer.name)
                self.extras()
            self.statement()

    def scratch_row(self) -> None:
        size = self.pick(self.sizes)
        with self.loop() as i:
            row = self.array(1)
            is_local = self.chance(0.5)
            if is_local:
                row = Array(self.fresh("row"), self.element, 1, "local", "")
                self.emit(f"{row.type} {row.name}[{MAX_SIZE + 1}];")
            matrix = self.array(2)
            line = "&" + matrix.at([i.natural(), const(0)])
            length = f"{size} * sizeof({row.type})"
            copies = matrix.type == row.type and not self.may_overlap
            if self.chance(0.25):
                self.emit(f"memset({row.name}, 0, {length});")
            elif copies and self.chance(0.5):
                self.emit(f"memcpy({row.name}, {line}, {length});")
            else:
                with self.loop(size, is_local or self.chance(0.7)) as j:
                    self.assign(Scalar(row.at([j]), row.type),
                                self.value(row.type))
            for _ in range(self.pick([1, 2])):
                with self.loops(self.pick([0, 0, 1])), \
                        self.loop(size, plain=True) as j:
                    at = self.pick([j, j, j, size - j - const(1)])
                    self.scalars.append(Scalar(row.at([at]), row.type))
                    target = self.any_element(write=True)
                    kept = self.convert(self.scalars[-1], target.type)
                    self.assign(target, f"{kept} + {self.value(target.type)}",
                                "=+")
                    self.extras()
            if copies and self.chance(0.4):
                self.emit(f"memcpy({line}, {row.name}, {length});")
            elif self.chance(0.1):
                self.emit(f"memset({line}, 0, "
                          f"{size} * sizeof({matrix.type}));")

    def sparse_rows(self) -> None:
        x, y = self.array(1), self.array(1, fresh=self.chance(0.8))
        with self.loop() as i:
            row, k = i.natural(), self.fresh("k")
            total = self.declare()
            with self.block(f"for (int {k} = starts[{row}]; "
                            f"{k} < starts[{row} + 1]; {k}++)"):
                self.counters.append(Index(f"idx[{k}]", 0, MAX_SIZE))
                term = Scalar(x.at(self.counters[-1:]), x.type)
                self.assign(total, f"{self.convert(term, total.type)} * "
                            f"{self.leaf(total.type)}", "+")
                self.extras()
            self.assign(Scalar(self.access(y, [i], True), y.type),
                        self.convert(total, y.type), "=+")
            self.extras()

    def pointer_walk(self) -> None:
        matrix, pointer = self.array(2), self.fresh("q")
        per_row = self.chance(0.6)
        if not per_row:
            origin = matrix.at([const(0), const(0)])
            self.emit(f"{matrix.type} *{pointer} = &{origin};")
        with self.loop(plain=not per_row) as i:
            if per_row:
                origin = matrix.at([i.natural(), const(0)])
                self.emit(f"{matrix.type} *{pointer} = &{origin};")
            with self.loop(plain=True):
                self.assign(Scalar(f"*{pointer}++", matrix.type),
                            self.value(matrix.type), "=+")

    def body(self) -> None:
        nests: list[Callable[[], None]] = [
            self.free_nest, self.free_nest, self.free_nest, self.free_nest,
            self.contraction, self.contraction, self.contraction, self.stencil,
            self.recurrence, self.scratch_row, self.scratch_row,
            self.sparse_rows, self.pointer_walk]
        for _ in range(self.pick([1, 1, 1, 2])):
            if self.odd(0.2):
                self.declare()
            if self.chance(0.25):
                with self.loop(self.steps):
                    for _ in range(self.pick([1, 1, 2])):
                        self.pick(nests)()
            else:
                self.pick(nests)()

    def source(self) -> str:
        self.body()
        name, sizes = f"kernel{self.seed}", ["n", "m", "p", "t", "ld"]
        arguments = [f"t->{size}" for size in sizes]
        parameters = [f"{self.size_type} {size}" for size in sizes]
        before, setup = [], []
        if self.owner:
            before.append(f"struct sizes{self.seed} "
                          f"{{ {'; '.join(parameters)}; }};")
            parameters = [f"struct sizes{self.seed} *s"]
            arguments = [f"&(struct sizes{self.seed})"
                         f"{{{', '.join(arguments)}}}"]
        parameters += ["int w2", "int w3", "int flag", "float alpha",
                       "const int *idx", "const int *starts"]
        arguments += [str(EXTENT[2]), str(EXTENT[3]), "t->flag",
                      "t->t * 0.3f - 0.5f", "t->idx", "t->starts"]
        restrict = not self.may_overlap and self.chance(0.5)
        for array in self.arrays:
            kind = array.type if array.type in FLOATS else "integer"
            shape = f"KIND_{kind}, sizeof({array.type}), " \
                    f"{EXTENT[array.rank] ** array.rank}"
            if array.layout == "global":
                before.append(f"static {array.declaration()};")
                setup.append(f"  adopt({array.name}, {shape});")
                continue
            parameters.append(array.declaration("restrict " * restrict))
            arguments.append(array.name)
            setup.append(f"  void *{array.name} = "
                         f"allocate({shape}, {int(self.may_overlap)});")
        linkage = self.pick(["static", "__attribute__((noinline))",
                             "__attribute__((noinline))"])
        return "\n".join([
            *before,
            f"{linkage} void {name}({', '.join(parameters)}) {{",
            *(f"  {x.type} {x.name} = 0;" for x in self.live_outs),
            *self.lines,
            *(f"  observe({x.name});" for x in self.live_outs),
            "}",
            f"static void call{self.seed}(const struct trial *t) {{",
            *setup,
            f"  {name}({', '.join(arguments)});",
            "}\n"])


def program(seeds: Iterable[int]) -> str:
    """A file of kernels, to be linked with Inputs/harness.c."""
    kernels = [Kernel(seed) for seed in seeds]
    table = "".join(f"  {{{k.seed}, call{k.seed}}},\n" for k in kernels)
    return "\n".join([
        '#include "harness.h"\n', *(k.source() for k in kernels),
        "const int math_sets_errno = math_errhandling & MATH_ERRNO;",
        f"const struct kernel kernels[] = {{\n{table}  {{0, 0}}}};\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+", metavar="SEED")
    print(program(parser.parse_args().seeds), end="")


if __name__ == "__main__":
    main()
