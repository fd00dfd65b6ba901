"""Writes a function line by line, and knows which values are in scope."""

from contextlib import contextmanager

from behaviour.oracle import syntax
from behaviour.oracle.arithmetic import signed
from behaviour.oracle.refinement import edgy_number

FLOATS = ("float", "double")
_FLOAT_CONSTANTS = (
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "1.0",
    "2.0",
    "0.25",
    "-3.0",
    "1.5",
    "0x7FF0000000000000",
)


def mangled(type):
    return f"v{len(syntax.members(type))}{syntax.lane(type)}" if syntax.is_vector(type) else type


def with_width(type, width):
    return type.replace(syntax.lane(type), f"i{width}")


class Writer:
    def __init__(self, random):
        self.random = random
        self.declarations = set()
        self.lines = []
        self.block = "entry"
        self.scope = []  # each value's type and name, oldest first
        self._numbers = []
        self._names_given = 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        return self.random.choice(options)

    def flags(self, *keywords):
        return "".join(f"{keyword} " for keyword in keywords if self.chance(0.25))

    def name(self, stem):
        self._names_given += 1
        return f"{stem}{self._names_given}"

    def do(self, text):
        self.lines.append(f"  {text}")

    def let(self, type, text):
        name = self.name("%v")
        self.do(f"{name} = {text}")
        self.scope.append((type, name))
        return name

    def start(self, block):
        self.block = block
        self.lines.append(f"{block}:")

    @contextmanager
    def inner_scope(self):
        length = len(self.scope)
        yield
        del self.scope[length:]

    def known(self, type):
        """A value in scope, if there is one of this type. Old and new ones are the likeliest."""
        names = [name for each, name in self.scope if each == type]
        if not names:
            return None
        return self.pick(names[0], self.pick(*names[:3]), self.pick(*names[-3:]), self.pick(*names))

    def constant(self, type, number=None):
        if type in FLOATS:
            return self.pick(*_FLOAT_CONSTANTS)
        if self.chance(0.004):
            return "poison"
        width = syntax.width(type)
        if number is None:
            number = edgy_number(self.random, width, self._numbers[-4:])
            self._numbers.append(number)
        text = str(signed(number % (1 << width), width))
        if not syntax.is_vector(type):
            return text
        if self.chance(0.1):
            lanes = [f"i{width} {self.constant(f'i{width}')}" for _ in syntax.members(type)]
            return f"<{', '.join(lanes)}>"
        return f"splat (i{width} {text})"

    def use(self, type, value):
        """Make `value` part of what the function is seen to do."""
        self.declarations.add(f"declare void @use.{mangled(type)}({type})")
        self.do(f"call void @use.{mangled(type)}({type} {value})")
