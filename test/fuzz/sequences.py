"""Kernels in a row, between which the host uses the same memory.

A device may keep data from one kernel to the next, so every host access is a
chance to see a stale value, or to be undone by a write-back. And a local
buffer may lose its memory only if nothing else looks at it.
"""

from writer import FLOATS, Writer, shape

# Each array has room for SIDE rows of SIDE, from any of the offsets used.
SIDE, ELEMENTS = 42, 1800


class Sequences(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.pick(FLOATS + ("unsigned", "unsigned char"))
        self.pointers = ["a", "b", "c"]
        self.arrays: list[str] = []
        self.functions: list[str] = []
        self.definitions: list[str] = []

    def array(self) -> str:
        return self.pick(self.pointers + self.arrays + self.arrays[-1:])

    def place(self) -> str:
        return self.pick(["0", "1", "n", "m", "n * m / 2", f"{SIDE} + m",
                          "n * m", "MAX(n * m - 1, 0)"])

    def value(self, *places: str) -> str:
        x, y = (f"{self.array()}[{self.pick(places)}]" for _ in "xy")
        return self.pick([x, f"{x} + {y}", f"{x} / 2 + s", f"{x} - {y} / 4",
                          f"{x} + {self.array()}[{self.place()}]", "s"])

    # What a device can run.

    def line(self) -> None:
        head = self.pick(["int i = 0; i < n * m; i++"] * 3 + [
            "int i = n; i < n * m; i++", "int i = 0; i < n; i++",
            "int i = n * m - 1; i >= 0; i--", "int i = 1; i < n * m; i += 2"])
        with self.block(f"for ({head})"):
            for _ in range(self.pick([1, 1, 2])):
                self.update("i", "i", "i", "i + 1")

    def grid(self) -> None:
        stride = self.pick(["m", str(SIDE)])
        start, end = self.pick([("0", "m"), ("1", "m - 1"), ("0", "MIN(i, m)"),
                                ("m / 2", "m"), ("0", "m / 2")])
        at = f"i * {stride} + j"
        with self.block(f"for (int i = {self.pick('01')}; i < n; i++)"), \
                self.block(f"for (int j = {start}; j < {end}; j++)"):
            self.update(at, at, f"(i + 1) * {stride} + j",
                        f"j * {SIDE} + i", "j")

    def update(self, target: str, *places: str) -> None:
        mask = ""
        if self.chance(0.25):
            mask = f"if ({self.array()}[{target}] > {self.pick(['0', 's'])}) "
        self.emit(f"{mask}{self.array()}[{target}] "
                  f"{self.pick(['=', '=', '+='])} {self.value(*places)};")

    def reduction(self) -> None:
        x = f"{self.array()}[i]"
        total = self.pick(["s", "s", f"{self.array()}[n * m]"])
        self.emit(f"for (int i = 0; i < n * m; i++) "
                  f"if ({x} > {total}) {total} = {x};")

    # What stays on the host.

    def single(self) -> None:
        x, y = (f"{self.array()}[{self.place()}]" for _ in "xy")
        self.emit(self.pick([
            f"s = {x};", f"s += {x};", f"{x} = s;", f"{x} += 1;", f"{x} = {y};",
            f"s += {x};", f"{x} = 3;", f"if ({x} > {y}) {x} = s;"]))

    def block_operation(self) -> None:
        x, y = (f"{self.array()} + {self.pick(['0', '0', 'n'])}" for _ in "xy")
        size = f"{self.pick(['n * m', 'm', '2'])} * sizeof s"
        self.emit(self.pick([f"memmove({x}, {y}, {size});",
                             f"memset({x}, 0, {size});"]))

    def host_only(self) -> None:
        x, y = self.array(), self.array()
        self.emit(self.pick([
            f"observe({x}[{self.place()}]);",
            f"for (int i = 0; i < m; i++) {x}[i + 1] += {x}[i] / 2;",
            f"for (int i = 0; i < n && {x}[i] != s; i++) {y}[i] = s;",
            f"for (int i = 0; i < n; i++) s = s / 2 + {x}[i * m];",
            f"if (flag && {x}[m] > s) return s;"]))

    def swap(self) -> None:
        x, y = self.random.sample(self.pointers, 2)
        self.emit(f"{{ {self.element} *old = {x}; {x} = {y}; {y} = old; }}")

    # What holds other steps.

    def temporary(self, depth: int) -> None:
        name, kind = self.fresh("w"), self.element
        count = self.pick([str(ELEMENTS), f"{ELEMENTS} + n"])
        where = self.pick(["stack", "stack", "malloc", "malloc", "calloc"])
        with self.block("", "}"):
            self.emit({
                "stack": f"{kind} {name}[{count}];",
                "malloc": f"{kind} *{name} = malloc(({count}) * sizeof s);",
                "calloc": f"{kind} *{name} = calloc({count}, sizeof s);",
            }[where])
            if where != "calloc":
                self.emit(self.pick([
                    f"memcpy({name}, {self.array()}, {ELEMENTS} * sizeof s);",
                    f"for (int i = 0; i < {ELEMENTS}; i++) "
                    f"{name}[i] = {self.array()}[i] + s;"]))
            self.arrays.append(name)
            self.steps(depth)
            self.arrays.pop()
            if where != "stack":
                self.emit(f"free({name});")

    def sweep(self, is_flat: bool, target: str, sources: list[str]) -> None:
        """Computes the first n * m elements of the target from the sources."""
        at = "i" if is_flat else "i * m + j"
        places = [at] * 8 + [f"n * m - 1 - ({at})", "0",
                             "i / 2" if is_flat else "i * m + m - 1 - j"]
        x, y = (f"{name}[{self.pick(places)}]"
                for name in (sources[-1], self.pick(sources)))
        loops = ("for (int i = 0; i < n * m; i++)" if is_flat else
                 "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)")
        self.emit(f"{loops} {target}[{at}] = {x} / 2 + {y};")

    def chain(self) -> None:
        """Buffers that mostly matter only to the next loops."""
        kind, is_flat = self.element, self.chance(0.5)
        live, heap = [self.array()], list[str]()
        with self.block("", "}"):
            for _ in range(self.random.randint(1, 4)):
                name = self.fresh("v")
                where = self.pick(["stack", "malloc", "malloc", "calloc"])
                self.emit({
                    "stack": f"{kind} {name}[n * m + 1];",
                    "malloc": f"{kind} *{name} = malloc(n * m * sizeof s + 8);",
                    "calloc": f"{kind} *{name} = calloc(n * m + 1, sizeof s);",
                }[where])
                heap += [name] * (where != "stack")
                if self.chance(0.2):
                    where = "calloc"
                    self.emit(f"memset({name}, 0, n * m * sizeof s);")
                self.sweep(is_flat, name, live + [name] * (
                    where == "calloc" and self.chance(0.3)))
                live.append(name)
                self.interrupt(live, heap)
            self.sweep(is_flat, self.array(), live)
            self.interrupt(live, heap)
            self.emit(" ".join(f"free({name});" for name in heap))

    def interrupt(self, live: list[str], heap: list[str]) -> None:
        frees = " ".join(f"free({name});" for name in heap)
        x = self.pick(live)
        if x in heap and self.chance(0.3):
            live.remove(x)
            heap.remove(x)
            self.emit(f"free({x});")
        elif self.chance(0.3):
            self.emit(self.pick([
                f"if (n * m > 0) s += {x}[0];", f"if (n * m > 0) {x}[0] = s;",
                f"if (flag && t > 2) {{ {frees} return s; }}",
                f"if (flag && n * m > 0) {{ s = {x}[0]; {frees} return s; }}"]))

    def call(self) -> None:
        arrays = ", ".join(self.array() for _ in self.pointers)
        self.emit(f"s += {self.pick(self.functions)}(n, m, t, flag, {arrays});")

    def steps(self, depth: int) -> None:
        simple = [self.line] * 4 + [self.grid] * 3 + [self.single] * 4 + [
            self.reduction, self.block_operation, self.host_only, self.swap]
        simple += [self.chain] * 4
        if self.functions:
            simple += [self.call] * 4
        for _ in range(self.random.randint(1, 2 + depth)):
            if depth == 0 or self.chance(0.65):
                self.pick(simple)()
            elif self.chance(0.4):
                self.temporary(depth - 1)
            else:
                k = self.fresh("k")
                loop = f"for (int {k} = 0; {k} < MIN(t, 2); {k}++)"
                with self.block(self.pick([loop, loop, "if (flag)"])):
                    self.steps(depth - 1)

    def function(self, depth: int) -> None:
        name, kind = self.fresh(f"step{self.seed}_"), self.element
        # As in Fortran, whose arguments never escape.
        promise = "__attribute__((noescape)) " * self.chance(0.2)
        arrays = ", ".join(f"{promise}{kind} *{x}" for x in self.pointers)
        self.lines = []
        self.steps(depth)
        self.definitions += [
            f"{self.linkage()} {kind} {name}(int n, int m, int t, int flag, "
            f"{arrays}) {{", f"  {kind} s = 1;", *self.lines,
            "  return s;", "}"]
        self.functions.append(name)

    def source(self) -> str:
        held, setup = shape(self.element, ELEMENTS), []
        if self.chance(0.3):
            name = f"g{self.seed}"
            self.arrays.append(name)
            self.definitions.append(
                f"static {self.element} {name}[{ELEMENTS}];")
            setup.append(f"  adopt({name}, {held});")
        for depth in self.pick([[2], [0, 2], [0, 0, 2], [1, 1], [0, 1, 1]]):
            self.function(depth)
        setup += [f"  void *{x} = allocate({held}, 1);" for x in self.pointers]
        return "\n".join([
            *self.definitions,
            f"static void call{self.seed}(const struct trial *t) {{", *setup,
            f"  observe({self.functions[-1]}(t->n, t->m, t->t, t->flag, "
            "a, b, c));", "}\n"])
