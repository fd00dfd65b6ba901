"""Random branches, switches and loops, and the function around them."""

import re

from behaviour.programs.inlining import Inlining
from behaviour.programs.writer import FLOATS

_SMALL_WIDTHS = ((4, 2, 8), (4, 3, 6), (3, 2, 4), (2, 4, 8))
_WIDTHS = ((8, 16, 32), (32, 8, 64), (16, 8, 32), (64, 32, 16), (32, 64, 8), (8, 5, 33), (64, 128))


class Statements(Inlining):
    def __init__(self, random, small):
        super().__init__(random, random.choice(_SMALL_WIDTHS if small else _WIDTHS))
        self._is_small = small
        self._uses_memory = not small and self.chance(0.4)
        self._has_vectors = not small and self.chance(0.2)
        self._has_floats = not small and self.chance(0.2)

    def function(self, name, example):
        """`example` is worked into it, so that even the rarest fold meets random surroundings."""
        fits = not self._is_small or not re.search(r"ptr|float|double|[<{].*[>}]", example.body)
        self._uses_memory |= fits and re.search(r"ptr|[<{].*[>}]", example.body) is not None
        first = f"i{self.widths[0]}"
        self.scope = [(first, "%a"), (self.pick(first, f"i{min(self.widths)}"), "%b")]
        self.scope += [(f"<2 x {first}>", "%v")] * self._has_vectors
        self.scope += [(self.pick(*FLOATS), "%f")] * self._has_floats
        parameters = [f"{type} {'noundef ' * self.chance(0.2)}{name}" for type, name in self.scope]
        if self._uses_memory:
            parameters += ["ptr %p", "ptr %q"]
            self.do("%slot = alloca [32 x i8], align 8")
            self.do("call void @llvm.memset.p0.i64(ptr %slot, i8 3, i64 32, i1 false)")
        self.statements(2, self.pick(0, 0, 1, 1))
        if fits:
            self.inline(example)
        self.statements(2, self.pick(0, 0, 1))
        type = self._some_type()
        self.do(f"ret {type} {self.value(type, 3)}")
        promise = " nounwind" * ("nounwind" in example.body)
        return "\n".join(
            [f"define {type} {name}({', '.join(parameters)}){promise} {{\nentry:", *self.lines, "}"]
        )

    def _some_type(self):
        if self._has_floats and self.chance(0.6):
            return self.pick(*FLOATS)
        type = self.pick(self.some_integer(), self.some_integer(), "i1")
        return f"<2 x {type}>" if self._has_vectors and self.chance(0.7) else type

    def statements(self, depth, count):
        simple = [self._show, self._show, self._assume]
        if self._uses_memory:
            simple += [*[self.accesses] * 5, *[self.two_addresses] * 2, self.scratch]
            simple.append(self.string_test)
        for _ in range(count):
            if depth > 0 and self.chance(0.5):
                self.pick(self._branch, self._branch, self._switch, self._loop)(depth - 1)
            else:
                self.pick(*simple)()

    def _show(self):
        type = self._some_type()
        self.use(type, self.value(type, self.pick(2, 3)))

    def _assume(self):
        self.do(f"call void @llvm.assume(i1 {self.value('i1', self.pick(1, 2, 2))})")

    def _branch(self, depth):
        condition = self.value_or_constant("i1", self.pick(1, 2, 2), 0.03)
        join = self.name("join")
        ways = self.random.sample([self.name("way"), self.pick(join, self.name("way"))], 2)
        self.do(f"br i1 {condition}, label %{ways[0]}, label %{ways[1]}")
        self._ways(depth, ways, join)

    def _switch(self, depth):
        type, join = self.some_integer(), self.name("join")
        value = self.value(type, self.pick(0, 1, 1))
        default, other = self.name("way"), self.name("way")
        numbers = self.random.sample(range(-2, 2) if type == "i2" else range(-4, 4), 3)
        ways = [default, *[self.pick(join, other, self.name("way")) for _ in numbers]]
        cases = [f"{type} {n}, label %{way}" for n, way in zip(numbers, ways[1:], strict=True)]
        self.do(f"switch {type} {value}, label %{default} [ {' '.join(cases)} ]")
        self._ways(depth, ways, join)

    def _ways(self, depth, ways, join):
        """Fill in the blocks that a terminator leads to, and the phi where they meet again."""
        type, above = self._some_type(), self.block
        direct = self.known(type) if self.chance(0.5) else None
        incoming = [(direct or self.constant(type), above)] * ways.count(join)
        operand = self._phi_operands(type)
        place = self.pick("%p", "%q") if self._uses_memory and self.chance(0.6) else None
        for way in dict.fromkeys(way for way in ways if way != join):
            self.start(way)
            with self.inner_scope():
                self.statements(depth, self.pick(0, 0, 1))
                if incoming and self.chance(0.05):
                    self.do("unreachable")
                    continue
                incoming.append((operand(), self.block))
                if place:
                    self.store(place, "i32")
            self.do(f"br label %{join}")
        self.start(join)
        pairs = ", ".join(f"[ {value}, %{block} ]" for value, block in incoming)
        phis = [self.let(type, f"phi {type} {pairs}") for _ in range(self.pick(1, 1, 1, 1, 2))]
        for phi in phis:
            self._consume(type, phi)

    def _phi_operands(self, type):
        """Makes each path's value. They often share a form, which can move below the phi."""
        makers = [lambda: self.constant(type), lambda: self.value_or_constant(type, 1, 0.4)]
        if type not in FLOATS and type[0] == "i":
            name, left = self.pick("add", "sub", "and", "shl", "udiv"), self.known(type)
            makers += [makers[-1], lambda: self.binary(type, 0, name, left)]
            if type not in ("i1", narrow := f"i{min(self.widths)}"):

                def extended():
                    return self.let(type, f"zext {narrow} {self.value(narrow, 1)} to {type}")

                makers.append(lambda: extended() if self.chance(0.7) else "1")
        if self._uses_memory and type in ("i8", "i32"):
            makers.append(lambda: self.let(type, f"load {type}, ptr {self.address(0)}, align 1"))
        return self.pick(*makers)

    def _consume(self, type, phi):
        kind = self.random.random()
        if type[0] != "i" or kind < 0.25:
            self.use(type, phi)
        elif type == "i1" and kind < 0.6:
            other = self.some_integer()
            arms = [f"{other} {self.known(other) or 1}" for _ in range(2)]
            self.use(other, self.let(other, f"select i1 {phi}, {', '.join(arms)}"))
        elif kind < 0.5:
            self.use("i1", self.compare("i1", 0, type, phi))
        elif kind < 0.65:
            self.use(other := self.some_integer(), self.resized(type, phi, other))
        elif kind < 0.8:
            self.use(type, self.binary(type, 0, left=phi))

    def _loop(self, depth):
        type, above = self.some_integer(), self.block
        first = self.value_or_constant(type, 1)
        head, latch, after = self.name("head"), self.name("latch"), self.name("after")
        count, carried = self.name("%count"), self.name("%carried")
        self.do(f"br label %{head}")
        self.start(head)
        position = len(self.lines)
        self.scope += [("i8", count), (type, carried)]
        self.statements(depth, self.pick(0, 1))
        leaves = self.value_or_constant("i1", 2, 0.3)
        self.do(f"br i1 {leaves}, label %{after}, label %{latch}")
        self.start(latch)
        with self.inner_scope():
            step = self.binary(type, 1, left=carried) if self.chance(0.7) else self.value(type, 2)
            following = self.let("i8", f"{self.keyword('add')}i8 {count}, 1")
            again = self.let("i1", f"icmp {self.pick('ult', 'slt', 'ne')} i8 {following}, 4")
        self.do(f"br i1 {again}, label %{head}, label %{after}")
        self.lines[position:position] = [
            f"  {count} = phi i8 [ 0, %{above} ], [ {following}, %{latch} ]",
            f"  {carried} = phi {type} [ {first}, %{above} ], [ {step}, %{latch} ]",
        ]
        self.start(after)
        self._consume(type, carried)
