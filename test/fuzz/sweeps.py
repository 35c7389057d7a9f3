"""Nests that are blocked or tiled through time, and near misses of them.

Subscripts are perturbed at random, so many kernels only look like a stencil or
a factorisation, and must keep their order.
"""

from writer import Writer, shape

# Iterators stay within 0 to 40, and offsets within MARGIN.
MARGIN, SIDE = 4, 50


class Sweeps(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.pick(["double", "double", "float", "unsigned"])
        self.stride = self.pick([str(SIDE), "ld"])

    def at(self, array: str, *indices: str) -> str:
        """Three axes are short, so that they fit the same arrays."""
        first, *rest = (f"({index} + {MARGIN})" for index in indices)
        for index in rest:
            pitch = self.stride if len(indices) == 2 else "16"
            first = f"({first} * {pitch} + {index})"
        return f"{array}[{first}]"

    def near(self, array: str, *indices: str) -> str:
        return self.at(array, *(
            f"{index} + {self.pick([-1, 1])}" if self.odd(0.04) else index
            for index in indices))

    def loop(self, name: str, start: str, end: str, down: float = 0.1) -> str:
        if self.odd(down):
            return f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)"
        return f"for (int {name} = {start}; {name} < {end}; {name}++)"

    def sweep(self, axes: list[tuple[str, str]], out: str, inputs: str) -> None:
        names = [name for name, _ in axes]
        reach = self.pick([1, 1, 1, 2, 3])
        terms = " + ".join(
            self.at(self.pick(inputs), *(
                f"{name} + {self.random.randint(-reach, reach)}"
                if self.chance(0.6) else name for name in names))
            for _ in range(self.random.randint(1, 4)))
        order = self.shuffled(axes) if self.odd(0.15) else axes
        heads = " ".join(self.loop(name, self.pick("001"), end)
                         for name, end in order)
        target = self.near(out, *names)
        with self.block(heads):
            if self.odd(0.2):
                self.emit(f"{self.element} s = {terms};")
                self.emit(f"{self.at('c', *names)} = s / 3;")
                terms = "s"
            mask = f"if ({target} > 0) " if self.odd(0.1) else ""
            self.emit(f"{mask}{target} = ({terms}) / 3 + t;")

    def boundary(self, axes: list[tuple[str, str]], array: str) -> None:
        fixed, end = self.pick(axes)
        edge, source = self.pick([("0", "1"), ("-1", "0"), (end, f"{end} - 1"),
                                  ("-1", f"{end} - 1")])
        heads = " ".join(self.loop(name, "0", own)
                         for name, own in axes if name != fixed)
        target, value = (
            self.at(array, *(place if name == fixed else name
                             for name, _ in axes)) for place in (edge, source))
        self.emit(f"{heads} {target} = {value};")

    def stencil(self) -> None:
        axes = self.pick([[("i", "n")], [("i", "n"), ("j", "m")],
                          [("i", "n"), ("j", "m")],
                          [("i", "n / 5"), ("j", "m / 5"), ("k", "p / 5")]])
        with self.block(self.loop("t", "0", self.pick(["p / 3", "steps"]))):
            for out, inputs in self.pick([
                    ["ba", "ab"], ["ba", "ab"], ["aa"], ["ba", "cb", "ac"],
                    [("a", "ab"), ("b", "ab")]]):
                self.sweep(axes, out, inputs)
                if self.chance(0.25):
                    self.boundary(axes, out)

    def table(self) -> None:
        terms = " + ".join(
            self.at("a", f"i + {self.pick([-2, -1, -1, 0, 1])}",
                    f"j + {self.pick([-2, -1, -1, 0, 1])}") for _ in "123")
        self.emit(f"{self.loop('i', '0', 'n')} {self.loop('j', '0', 'm')} "
                  f"{self.at('a', 'i', 'j')} = ({terms}) / 3;")

    def update(self, out: str, left: str, right: str) -> str:
        """Each argument is an array and its subscripts, such as aij."""
        target, x, y = (self.near(own[0], *own[1:])
                        for own in (out, left, right))
        return f"{target} -= {x} * {y} / 8;"

    def scale(self, out: str, pivot: str) -> str:
        target = self.near(out[0], *out[1:])
        return f"{target} = {target} / 2 + {self.near(pivot[0], *pivot[1:])};"

    def factorisation(self) -> None:
        def over(name: str, start: str, end: str) -> str:
            return self.loop(name, start, end, down=0.04)

        columns = self.pick(["n", "n", "m"])
        self.emit(self.pick([
            f"{over('k', '0', 'n')} {over('i', 'k + 1', 'n')} {{"
            f"{self.scale('aik', 'akk')} {over('j', 'k + 1', columns)} "
            f"{self.update('aij', 'aik', 'akj')}}}",
            f"{over('i', '0', 'n')} {{{over('j', '0', 'i')} {{"
            f"{over('k', '0', 'j')} {self.update('aij', 'aik', 'akj')}"
            f"{self.scale('aij', 'ajj')}}} {over('j', 'i', columns)} "
            f"{over('k', '0', 'i')} {self.update('aij', 'aik', 'akj')}}}",
            f"{over('i', '0', 'n')} {over('j', '0', 'i + 1')} {{"
            f"{over('k', '0', 'j')} {self.update('aij', 'aik', 'ajk')}"
            f"{self.scale('aij', 'ajj')}}}",
            f"{over('j', '0', 'm')} {over('i', '0', 'n')} {{"
            f"{over('k', '0', 'i')} {self.update('bij', 'aik', 'bkj')}"
            f"{self.scale('bij', 'aii')}}}",
            f"{over('i', '0', 'n')} {{{over('k', '0', 'i')} "
            f"{self.update('bi', 'aik', 'bk')} {self.scale('bi', 'aii')}}}",
            f"{over('k', '0', 'n')} {{{self.element} s = 0;"
            f"{over('i', '0', 'm')} s += {self.near('a', 'i', 'k')} / 8;"
            f"{over('i', '0', 'm')} {self.at('b', 'i', 'k')} = s;"
            f"{over('j', 'k + 1', 'n')} {{"
            f"{over('i', '0', 'm')} {self.update('ckj', 'bik', 'aij')}"
            f"{over('i', '0', 'm')} {self.update('aij', 'bik', 'ckj')}}}}}"]))

    def extreme(self, target: str, value: str, kind: str) -> str:
        kind = self.pick(["MIN", "MAX"]) if self.odd(0.1) else kind
        operands = ", ".join(self.shuffled([target, value]))
        return f"{target} = {kind}({operands});"

    def pivots(self) -> None:
        heads = " ".join(
            self.loop(name, self.pick("001"), self.pick("nnm"), 0.04)
            for name in self.pick(["kij", "kij", "kji"]))
        through = f"{self.near('a', 'i', 'k')} - {self.near('a', 'k', 'j')} / 2"
        self.emit(f"{heads} "
                  f"{self.extreme(self.at('a', 'i', 'j'), through, 'MIN')}")

    def folding(self) -> None:
        self.element = "unsigned"
        own = self.at("a", "i", "j")
        with self.block("for (int i = n - 1; i >= 0; i--) "
                        "for (int j = i + 1; j < n; j++)"):
            for row, column in [("i", "j - 1"), ("i + 1", "j")]:
                self.emit(self.extreme(own, self.near("a", row, column), "MAX"))
            value = self.near("a", "i", "k") + " + "
            value += self.near("a", "k + 1", "j")
            self.emit(f"{self.loop('k', 'i + 1', 'j')} "
                      f"{self.extreme(own, value, 'MAX')}")

    def chain(self) -> None:
        """Products of one matrix with vectors, in one nest or in several."""
        rows, columns = self.pick(["nm", "nn"])
        outer = self.loop("i", "0", rows)
        joint = self.chance(0.5)
        with self.block(outer if joint else ""):
            for _ in range(self.random.randint(2, 3)):
                out, other = self.pick(["bc", "cb", "bb"] if self.odd(0.2)
                                       else ["bc", "cb"])
                matrix = self.pick(["aij", "aij", "aji"])
                inner = self.loop("j", "0", self.pick([columns] * 4 + ["i"]))
                term = self.near("a", *matrix[1:]) + "*" + self.near(other, "j")
                body = self.pick([
                    f"{inner} {self.update(out + 'i', matrix, other + 'j')}",
                    f"{inner} {self.update(out + 'j', matrix, other + 'i')}",
                    f"{{{self.element} s = 0; {inner} s += {term} / 8; "
                    f"{self.near(out, 'i')} = s;}}"])
                self.emit(body if joint else f"{outer} {body}")

    def source(self) -> str:
        self.pick([self.stencil] * 5 + [self.factorisation] * 3
                  + [self.table, self.pivots, self.folding]
                  + [self.chain] * 2)()
        kind = self.element
        arrays = ", ".join(f"allocate({shape(kind, 2 * SIDE * SIDE)}, 1)"
                           for _ in "abc")
        return "\n".join([
            f"{self.linkage()} void kernel{self.seed}(int n, int m, int p, "
            f"int steps, int ld, {kind} *a, {kind} *b, {kind} *c) {{",
            *self.lines, "}",
            f"static void call{self.seed}(const struct trial *t) {{",
            f"  kernel{self.seed}(t->n, t->m, t->p, t->t, MAX(t->ld, 40), "
            f"{arrays});", "}\n"])
