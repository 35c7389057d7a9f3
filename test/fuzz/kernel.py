"""Random loops, accesses and statements whose behaviour is defined.

Every index expression carries the range of its values, which keeps subscripts
inside their arrays whatever sizes Inputs/harness.c passes. Integer data is
computed in unsigned arithmetic.
"""

from abc import abstractmethod
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Iterator, Optional, Sequence

from indices import Index, combine, compare, const, extreme
from writer import FLOATS, Writer, shape

MAX_SIZE = 40
# The length of each dimension, by the array's rank.
EXTENT = {1: 200, 2: 100, 3: 48}
INTEGERS = ("int", "unsigned long", "short", "unsigned char")
UNSIGNED = ("unsigned", "size_t")
# The harness's arrays of indices.
TABLES = ("idx", "starts", "segments", "order")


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


@dataclass(frozen=True)
class Tile:
    origin: str
    end: Index
    size: str


class Kernel(Writer):
    """One function, and the function that calls it for the harness."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.counters: list[Index] = []
        self.arrays: list[Array] = []
        self.scalars: list[Scalar] = []
        self.live_outs: list[Scalar] = []
        self.open_tiles: list[Tile] = []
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

    @contextmanager
    def block(self, head: str, tail: str = "}") -> Iterator[None]:
        """What is declared inside goes out of scope at the end."""
        saved = self.counters[:], self.scalars[:]
        with super().block(head, tail):
            yield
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
        if self.open_tiles and not size and self.chance(0.8):
            with self.points(self.open_tiles[-1]) as i:
                yield i
            return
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
    def tiles(self, count: int) -> Iterator[None]:
        """Loops over tiles of a run-time size, for later loops to fill."""
        if count == 0:
            yield
            return
        tile = Tile(self.fresh("tile"), self.pick(self.sizes),
                    f"({self.steps} + {self.pick([1, 2, 5])})")
        with self.block(f"for ({self.size_type} {tile.origin} = "
                        f"{self.pick([0, 0, 1])}; {tile.origin} < {tile.end};"
                        f" {tile.origin} += {tile.size})"):
            self.open_tiles.append(tile)
            with self.tiles(count - 1):
                yield
            self.open_tiles.pop()

    @contextmanager
    def points(self, tile: Tile) -> Iterator[Index]:
        i = Index(self.fresh("i"), 0, MAX_SIZE - 1, self.size_type in UNSIGNED)
        start, stop = tile.origin, f"{tile.origin} + {tile.size}"
        if self.odd(0.1):
            start += " + 1"
        if self.odd(0.1):
            stop += self.pick([" + 1", " - 1"])
        test = self.pick([f"{i} < MIN({stop}, {tile.end})",
                          f"{i} < {stop} && {i} < {tile.end}"])
        self.open_tiles.pop()
        head = f"for ({self.size_type} {i} = {start}; {test}; {i}++)"
        with self.block(head):
            self.counters.append(i)
            yield i
        self.open_tiles.append(tile)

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

    def arms(self) -> None:
        """Branches that store to one element."""
        target = self.any_element(write=True)
        heads = [f"if ({self.condition()})"]
        if self.chance(0.4):
            chain = self.pick(["else if", "if"])
            heads.append(f"{chain} ({self.condition()})")
        if self.chance(0.7):
            heads.append("else")
        for head in heads:
            with self.block(head):
                self.assign(target, self.value(target.type), "===+")
                if self.chance(0.2):
                    self.statement()

    def statement(self) -> None:
        if self.odd(0.15):
            with self.block(f"if ({self.condition()})"):
                self.statement()
            if self.chance(0.4):
                with self.block("else"):
                    self.statement()
        elif self.odd(0.06):
            self.arms()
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

    # The whole function.

    @abstractmethod
    def body(self) -> None:
        """Emits the nests."""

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
                       *(f"const int *{table}" for table in TABLES)]
        arguments += [str(EXTENT[2]), str(EXTENT[3]), "t->flag",
                      "t->t * 0.3f - 0.5f", *(f"t->{x}" for x in TABLES)]
        restrict = not self.may_overlap and self.chance(0.5)
        for array in self.arrays:
            held = shape(array.type, EXTENT[array.rank] ** array.rank)
            if array.layout == "global":
                before.append(f"static {array.declaration()};")
                setup.append(f"  adopt({array.name}, {held});")
                continue
            parameters.append(array.declaration("restrict " * restrict))
            arguments.append(array.name)
            setup.append(f"  void *{array.name} = "
                         f"allocate({held}, {int(self.may_overlap)});")
        return "\n".join([
            *before,
            f"{self.linkage()} void {name}({', '.join(parameters)}) {{",
            *(f"  {x.type} {x.name} = 0;" for x in self.live_outs),
            *self.lines,
            *(f"  observe({x.name});" for x in self.live_outs),
            "}",
            f"static void call{self.seed}(const struct trial *t) {{",
            *setup,
            f"  {name}({', '.join(arguments)});",
            "}\n"])
