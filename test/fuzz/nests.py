"""Kernels of loop nests: contractions, stencils, recurrences and any other."""

from typing import Callable, Optional

from indices import Index, const
from kernel import MAX_SIZE, Array, Kernel, Scalar


class Nests(Kernel):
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

    def tiled(self) -> None:
        with self.tiles(self.pick([1, 2, 2])):
            self.pick([self.free_nest, self.contraction, self.stencil])()

    def body(self) -> None:
        nests: list[Callable[[], None]] = [
            self.free_nest, self.free_nest, self.free_nest, self.free_nest,
            self.contraction, self.contraction, self.contraction, self.stencil,
            self.recurrence, self.scratch_row, self.scratch_row,
            self.sparse_rows, self.pointer_walk, self.tiled, self.tiled]
        for _ in range(self.pick([1, 1, 1, 2])):
            if self.odd(0.2):
                self.declare()
            if self.chance(0.25):
                with self.loop(self.steps):
                    for _ in range(self.pick([1, 1, 2])):
                        self.pick(nests)()
            else:
                self.pick(nests)()
