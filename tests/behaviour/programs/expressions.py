"""Random expressions of integers and floats."""

from behaviour.oracle import syntax
from behaviour.programs.writer import FLOATS, Writer, mangled, with_width
from behaviour.vocabulary import FLAGS, FLOAT_PREDICATES, PREDICATES

_COMMON = ("add", "add", "sub", "sub", "mul", "and", "and", "or", "xor", "shl", "lshr", "ashr")


class Expressions(Writer):
    def __init__(self, random, widths):
        super().__init__(random)
        self.widths = widths

    def keyword(self, name):
        return f"{name} {self.flags(*FLAGS.get(name, ()))}"

    def some_integer(self, like="i1"):
        return with_width(like, self.pick(self.widths[0], *self.widths))

    def value(self, type, depth):
        if (depth <= 0 or self.chance(0.15)) and (known := self.known(type)):
            return known
        if type in FLOATS:
            return self._float(type, depth - 1)
        if depth <= 0:
            return self._from_parameter(type)
        if syntax.width(type) == 1:
            make = self.pick(*[self.compare] * 4, self._logic, self._logic, self._rare)
        else:
            make = self.pick(*[self.binary] * 7, self.cast, self.cast, self.select, self._rare)
        return make(type, depth - 1)

    def value_or_constant(self, type, depth, chance=0.55):
        return self.constant(type) if self.chance(chance) else self.value(type, depth)

    def _from_parameter(self, type):
        source, name = self.scope[2] if syntax.is_vector(type) else self.pick(*self.scope[:2])
        return self.resized(source, name, type)

    def resized(self, source, value, type):
        if source == type:
            return value
        name = "trunc" if syntax.width(type) < syntax.width(source) else self.pick("zext", "sext")
        keyword = self.keyword(name) if self.chance(0.4) else name
        return self.let(type, f"{keyword} {source} {value} to {type}")

    def binary(self, type, depth, name=None, left=None):
        name = name or self.pick(*_COMMON, self.pick("udiv", "sdiv", "urem", "srem"))
        left = left or self.value_or_constant(type, depth, 0.1)
        if name in ("shl", "lshr", "ashr") and self.chance(0.8):
            last = syntax.width(type) - 1
            right = self.constant(type, self.pick(1, 2, last, self.random.randint(0, last)))
        else:
            right = self.value_or_constant(type, depth, 0.8 if name[1:] in ("div", "rem") else 0.55)
        return self.let(type, f"{self.keyword(name)}{type} {left}, {right}")

    def cast(self, type, depth):
        source = self.pick(*[self.some_integer(type)] * 4, with_width(type, 1))
        return self.resized(source, self.value(source, depth), type)

    def select(self, type, depth):
        truth = with_width(type, 1) if type not in FLOATS and self.chance(0.9) else "i1"
        condition = self.value(truth, max(1, depth))
        first, second = (self.value_or_constant(type, depth - 1, 0.35) for _ in range(2))
        if type not in FLOATS and self.chance(0.3):
            name, left = self.pick(*_COMMON), self.value(type, 0)
            first = self.binary(type, 0, name, left)
            second = self.pick(left, self.binary(type, 0, name, left))
        first, second = self.random.sample([first, second], 2)
        return self.let(type, f"select {truth} {condition}, {type} {first}, {type} {second}")

    def compare(self, truth, depth, type=None, left=None):
        type = type or self.some_integer(truth)
        left = left or self.value(type, depth)
        right = self.pick(self.constant(type, 0), *[self.value_or_constant(type, depth, 0.7)] * 4)
        keyword = self.keyword("icmp") if self.chance(0.4) else "icmp "
        return self.let(truth, f"{keyword}{self.pick(*PREDICATES)} {type} {left}, {right}")

    def _logic(self, truth, depth):
        """An and or an or, often of two tests of one value."""
        first, second = (self._test_or_any(truth, depth) for _ in range(2))
        if self.chance(0.5):
            return self.let(truth, f"{self.pick('and', 'or', 'xor')} {truth} {first}, {second}")
        arms = self.random.sample([second, self.constant(truth, self.pick(0, 1))], 2)
        return self.let(truth, f"select {truth} {first}, {truth} {arms[0]}, {truth} {arms[1]}")

    def _test_or_any(self, truth, depth):
        type, value = self.scope[0]
        if self.chance(0.3) or syntax.is_vector(type) != syntax.is_vector(truth):
            return self.value(truth, depth)
        if self.chance(0.5):
            value = self.binary(type, 0, self.pick("and", "and", "add"), value)
        return self.compare(truth, 0, type, value)

    def _rare(self, type, depth):
        makers = [self._intrinsic, self._intrinsic, self._unary, self._unary, self.binary]
        if not syntax.is_vector(type) and self.widths[0] >= 8:
            makers.append(self._of_float)
        return self.pick(*makers)(type, depth)

    def _unary(self, type, depth):
        value, zero, ones = self.value(type, depth), *(self.constant(type, n) for n in (0, -1))
        spellings = f"xor {type} {value}, {ones}", f"{self.keyword('sub')}{type} {zero}, {value}"
        return self.let(type, self.pick(*spellings, *spellings, f"freeze {type} {value}"))

    def _intrinsic(self, type, depth):
        name = self.pick(
            *("smin", "smax", "umin", "umax", "abs", "ctlz", "cttz", "ctpop", "fshl", "fshr"),
            *("uadd.sat", "usub.sat", "bswap" if syntax.width(type) % 16 == 0 else "abs"),
        )
        arguments = [f"{type} {self.value(type, depth)}"]
        if name in ("abs", "ctlz", "cttz"):
            arguments.append(f"i1 {self.pick('true', 'false')}")
        elif name not in ("ctpop", "bswap"):
            count = 2 if name.startswith("fsh") else 1
            arguments += [f"{type} {self.value_or_constant(type, depth)}" for _ in range(count)]
        return self.let(type, f"call {type} @llvm.{name}.{mangled(type)}({', '.join(arguments)})")

    def _of_float(self, type, depth):
        source = self.pick(*FLOATS)
        left = self.value(source, depth + 1)
        if type != "i1":
            return self.let(type, f"{self.pick('fptosi', 'fptoui')} {source} {left} to {type}")
        test = f"{self.keyword('fcmp')}{self.pick(*FLOAT_PREDICATES)}"
        return self.let(type, f"{test} {source} {left}, {self.value_or_constant(source, depth)}")

    def _float(self, type, depth):
        kind = self.random.random()
        if depth < 0 or kind < 0.15:
            source = self.some_integer()
            keyword = self.keyword(self.pick("sitofp", "uitofp"))
            return self.let(type, f"{keyword}{source} {self.value(source, depth)} to {type}")
        if kind < 0.3:
            name, source = ("fpext", "float") if type == "double" else ("fptrunc", "double")
            return self.let(type, f"{name} {source} {self.value(source, depth)} to {type}")
        if kind < 0.5:
            return self.let(type, f"{self.keyword('fneg')}{type} {self.value(type, depth)}")
        if kind < 0.55:
            callee = f"@llvm.fabs.f{syntax.width(type)}"
            return self.let(type, f"call {type} {callee}({type} {self.value(type, depth)})")
        if kind < 0.6:
            return self.select(type, depth)
        operands = self.value_or_constant(type, depth, 0.2), self.value_or_constant(type, depth)
        keyword = self.keyword(self.pick("fadd", "fsub", "fmul", "fdiv"))
        return self.let(type, f"{keyword}{type} {', '.join(operands)}")
