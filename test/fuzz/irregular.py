"""Kernels whose rows have loaded bounds, gathers, scatters, histograms, scratch
arrays and error exits.

Some bounds and subscripts are loaded from arrays that the kernel may write,
and are masked to stay in range.
"""

from contextlib import contextmanager
from typing import Iterator

from indices import Index, const
from kernel import INTEGERS, MAX_SIZE, Array, Kernel, Scalar
from writer import FLOATS

SCRATCH = 8


class IrregularRows(Kernel):
    def own_array(self, kind: str) -> Array:
        """One that no other statement names, while there is room for it."""
        if len(self.arrays) >= 7:
            return self.array(1)
        self.arrays.append(Array(self.fresh("a"), kind, 1, "flat", ""))
        return self.arrays[-1]

    def loaded(self, at: Index, mask: int) -> Index:
        """A small number from any integer array."""
        known = [a for a in self.arrays if a.rank == 1 and a.type == "int"]
        if not known or len(self.arrays) < 7 and self.chance(0.3):
            known = [Array(self.fresh("a"), "int", 1, "flat", "")]
            self.arrays += known
        return Index(f"({self.pick(known).at([at])} & {mask})", 0, mask)

    def gathered(self, at: Index) -> Index:
        if self.odd(0.2) and at.high < 200:
            return self.loaded(at, 31)
        return Index(f"idx[{at}]", 0, MAX_SIZE)

    def read(self, array: Array, at: Index) -> str:
        return self.convert(Scalar(array.at([at]), array.type), self.element)

    @contextmanager
    def entries(self, row: Index) -> Iterator[Index]:
        """A loop over the entries of one row."""
        k = self.fresh("k")
        first, end = f"segments[{row}]", f"segments[{row} + 1]"
        if self.odd(0.2):
            first, end = self.pick([
                (first, f"{first} + {self.loaded(row, 7)}"),
                (self.loaded(row, 63).text,
                 self.loaded(row.shifted(1), 63).text),
                ("0", self.loaded(row, 7).text)])
        head = f"int {k} = {first}; {k} < {end}; {k}++"
        if self.odd(0.1):
            head = f"int {k} = {end} - 1; {k} >= {first}; {k}--"
        with self.block(f"for ({head})"):
            entry = Index(k, 0, 197)
            if self.odd(0.1):
                jump = self.pick(["break", "continue"])
                self.emit(f"if ({self.gathered(entry)} > 30) {jump};")
            if self.odd(0.05):
                self.check(entry)
            yield entry

    def term(self, entry: Index) -> str:
        x = self.read(self.array(1), self.gathered(entry))
        return self.pick([x, f"{x} * {self.read(self.array(1), entry)}",
                          f"{x} + {self.leaf(self.element)}"])

    def write(self, at: Index, value: str) -> None:
        array = self.array(1, fresh=self.chance(0.8))
        value = self.convert(Scalar(f"({value})", self.element), array.type)
        self.assign(Scalar(array.at([at]), array.type), value, "==+")

    def heavy(self, row: Index) -> str:
        """Enough work to pay for tests of addresses, or for a log."""
        total = self.declare(self.read(self.array(1), row))
        with self.loop(self.pick([const(30), *self.sizes]), plain=True) as j:
            at = self.gathered(j) if self.chance(0.3) else j
            old = self.convert(total, self.element)
            self.assign(total, f"{old} / 2 + {self.read(self.array(1), at)}")
        return self.convert(total, self.element)

    def output(self, row: Index) -> Index:
        return self.gathered(row) if self.odd(0.15) else row

    def row_sum(self, row: Index) -> None:
        total = self.declare("0")
        with self.entries(row) as k:
            self.assign(total, self.term(k), "+")
        self.write(self.output(row), self.convert(total, self.element))

    def row_update(self, row: Index) -> None:
        with self.entries(row) as k:
            self.write(self.output(row), self.term(k))

    def segment(self, row: Index) -> None:
        with self.entries(row) as k:
            at = k
            if self.odd(0.15):
                at = self.pick([k.shifted(1), self.gathered(k)])
            self.write(at, self.heavy(k) if self.chance(0.4) else self.term(k))

    def scatter(self, row: Index) -> None:
        value = self.heavy(row)
        with self.loop(const(self.pick([1, 2, 3])), plain=True) as j:
            self.write(self.gathered(row + j), value)

    def carry(self, row: Index) -> None:
        value = self.heavy(row)
        newest, older = (Scalar(self.fresh("x"), self.element) for _ in "xx")
        self.live_outs += [newest, older]
        old = self.convert(newest, self.element)
        if self.chance(0.3):
            self.assign(older, newest.name)
        self.assign(newest, self.pick([f"{old} + {value}", value,
                                       f"{old} / 2 - {value}",
                                       f"MAX({old}, {value})"]))
        self.write(row, old if self.odd(0.1) else value)

    def scratch(self, row: Index) -> None:
        work = Array(self.fresh("w"), self.element, 1, "local", "")
        filled = str(SCRATCH)
        if self.chance(0.5) or len(self.arrays) >= 7:
            self.emit(f"{work.type} {work.name}[{SCRATCH}];")
        else:
            work = Array(self.fresh("a"), self.element, 1, "flat", "")
            self.arrays.append(work)
            # What a row does not fill, it gets from an earlier one.
            if self.odd(0.3):
                filled = self.pick([str(SCRATCH - 1), self.loaded(row, 7).text])
        j = self.fresh("j")
        with self.block(f"for (int {j} = 0; {j} < {filled}; {j}++)"):
            start = self.heavy(row) if self.chance(0.6) else self.pick(["0", j])
            self.emit(f"{work.name}[{j}] = {start};")
        with self.entries(row) as k:
            slot = f"{work.name}[{self.gathered(k)} % {SCRATCH}]"
            self.assign(Scalar(slot, work.type), self.term(k), "=+")
        total = self.declare("0")
        with self.block(f"for (int {j} = 0; {j} < {SCRATCH}; {j}++)"):
            self.assign(total, self.read(work, Index(j, 0, SCRATCH)), "+")
        self.write(self.output(row), self.convert(total, self.element))

    def check(self, at: Index) -> None:
        """An error exit, which the caller catches."""
        condition = self.pick([
            f"{self.gathered(at)} > {self.pick([30, 38, MAX_SIZE])}",
            f"{at} > {self.pick(self.sizes)}",
            f"{self.leaf(self.element)} > {self.pick(['0.9f', '2', '4e9f'])}"])
        self.emit(f"if ({condition}) longjmp(escape{self.seed}, 1);")

    def checked_sum(self, row: Index) -> None:
        total = self.declare("0")
        with self.entries(row) as k:
            self.check(k)
            self.assign(total, self.term(k), "+")
        if self.chance(0.5):
            self.check(row)
        self.write(row, self.convert(total, self.element))

    def histogram(self, row: Index) -> None:
        bins = self.own_array(self.pick(INTEGERS * 2 + FLOATS))
        forms = ["{b} = MAX({b}, {v});", "{b} = {v} <= {b} ? {v} : {b};",
                 "if ({v} < {b}) {b} = {v};", "if ({v} >= {b}) {b} = {v};"]
        if bins.type not in FLOATS or self.odd(0.1):
            forms += ["{b} += {w};", "{b} -= {w};", "{b} = {w} + {b};"] * 2
        if bins.type not in FLOATS:
            forms += ["{b} |= {w};", "{b} ^= {w};", "{b} *= {w};"]
        form = self.pick(forms)

        def update(place: Index, at: Index) -> None:
            v = Scalar(self.fresh("v"), bins.type)
            term = Scalar(f"({self.term(at)})", self.element)
            self.emit(f"{v.type} {v.name} = {self.convert(term, v.type)};")
            self.emit((self.pick(forms) if self.odd(0.05) else form).format(
                b=bins.at([place]), v=v.name, w=self.convert(v, v.type)))

        for _ in range(self.pick([1, 1, 2])):
            place = self.pick(["row", "row", "entries", "line", "fixed"])
            if place == "entries":
                with self.entries(row) as k:
                    update(self.gathered(k), k)
            elif place == "line":
                with self.loop(plain=True) as j:
                    update(self.gathered(row) + j.signed(), j)
            else:
                update(self.gathered(row) if place == "row" else const(3), row)

    def total(self, row: Index) -> None:
        """An integer that runs through all rows."""
        total = Scalar(self.fresh("x"), "unsigned long")
        self.live_outs.append(total)
        with self.entries(row) as k:
            term = Scalar(f"({self.term(k)})", self.element)
            guard = f"if ({self.condition()}) " if self.chance(0.3) else ""
            self.emit(f"{guard}{total.name} {self.pick('+-^')}= "
                      f"{self.convert(term, total.type)};")
        if self.odd(0.1):
            self.write(row, self.convert(total, self.element))

    def stages(self, row: Index) -> None:
        """Two buffers that pass their contents back and forth."""
        source = self.array(1)
        pair = [self.own_array(self.element) for _ in "ab"]
        if any(array.type != self.element for array in pair):
            return
        a, b, step = self.fresh("from"), self.fresh("to"), self.fresh("step")
        self.emit(f"{self.element} *{a} = {pair[0].name}, "
                  f"*{b} = {pair[1].name};")
        size = self.pick(self.sizes)
        with self.loop(size, plain=not self.odd(0.2)) as j:
            self.emit(f"{a}[{j.natural()}] = "
                      f"{self.read(source, row + j.natural().signed())};")
        with self.block(f"for (int {step} = 1; {step} < 9; {step} *= 2)"):
            with self.loop(size, plain=True) as j:
                other = self.pick([f"({j} + {step}) % {size}"] * 6 + [
                    f"{j} + {step}", self.gathered(row).text])
                values = [self.convert(Scalar(f"{a}[{at}]", self.element),
                                       self.element) for at in (j, other)]
                self.emit(f"{b}[{j}] = {values[0]} / 2 - {values[1]};")
            self.emit(f"{self.element} *t = {a}; {a} = {b}; {b} = t;")
        total = self.declare("0")
        with self.loop(size, plain=True) as j:
            last = Scalar(f"{a}[{j}]", self.element)
            self.assign(total, self.convert(last, self.element), "+")
        self.write(row, self.convert(total, self.element))

    def rows(self) -> None:
        with self.loop() as i:
            row = i.natural()
            if self.chance(0.3):
                listed = self.pick(["order", "order", "idx"])
                row = Index(self.fresh("row"), 0, 63)
                self.emit(f"int {row} = {listed}[{i.natural()}];")
            for _ in range(self.pick([1, 1, 1, 2])):
                shape = self.pick([self.row_sum, self.row_update, self.segment,
                                   self.segment, self.scratch, self.scratch,
                                   self.scatter, self.carry, self.histogram,
                                   self.histogram, self.histogram, self.total,
                                   self.stages, self.stages, self.checked_sum,
                                   self.checked_sum])
                if self.chance(0.15):
                    self.check(row)
                if self.odd(0.1):
                    with self.block(f"if ({self.condition()})"):
                        shape(row)
                else:
                    shape(row)
            self.extras()

    def body(self) -> None:
        if self.chance(0.2):
            with self.loop(self.steps):
                self.rows()
        else:
            self.rows()

    def source(self) -> str:
        text, call, rest = super().source().rpartition(f"kernel{self.seed}(")
        escape = f"escape{self.seed}"
        return (f"#include <setjmp.h>\nstatic jmp_buf {escape};\n"
                f"{text}if (!setjmp({escape})) {call}{rest}")
