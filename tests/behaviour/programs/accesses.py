"""Random addresses, loads and stores. No address itself is ever shown, since a run chooses it."""

from behaviour.programs.expressions import Expressions
from behaviour.vocabulary import PREDICATES

_STORED = ("i8", "i16", "i32", "i32", "i64", "float", "<2 x i16>")
_SAME_SIZE = ("i32", "float", "<2 x i16>", "<4 x i8>")
_PAIR = "{ i16, [2 x i8], i32 }"


class Accesses(Expressions):
    def index(self):
        """A small index, with its type."""
        type = self.pick("i64", "i64", "i64", "i32")
        if self.chance(0.5):
            return f"{type} {self.random.randint(-1, 3)}"
        index = self.let(type, f"and {type} {self.value(type, 1)}, {self.pick(1, 3, 2)}")
        if self.chance(0.5):
            keyword = self.keyword(self.pick("add", "add", "shl", "mul", "or", "lshr", "ashr"))
            index = self.let(type, f"{keyword}{type} {index}, {self.pick(1, 2)}")
        return f"{type} {index}"

    def address(self, depth, bases=("%p", "%p", "%q")):
        """An address in the buffer, unless other `bases` are given."""
        if depth <= 0 or self.chance(0.25):
            return self.pick(*bases)
        base = self.address(depth - 1, bases)
        if self.chance(0.15):
            other = self.address(depth - 1, bases)
            return self.let("", f"select i1 {self.value('i1', 1)}, ptr {base}, ptr {other}")
        if self.chance(0.1):
            number = self.let("", f"ptrtoint ptr {base} to i64")
            return self.let("", f"inttoptr i64 {number} to ptr")
        element, indices = self.pick("i8", "i8", "i16", "i32"), [self.index()]
        if self.chance(0.25):
            element, indices = "[2 x i16]", [self.pick("i64 0", *indices), self.index()]
        elif self.chance(0.2):
            element = _PAIR
            indices += self.pick(["i32 0"], ["i32 2"], ["i32 1", self.index()])
        keyword = self.keyword("getelementptr")
        return self.let("", f"{keyword}{element}, ptr {base}, {', '.join(indices)}")

    def place(self):
        """Somewhere to write. Often it is where the last access went."""
        if self.chance(0.55) and (known := self.known("ptr")):
            return known
        place = self.address(2, self.pick(("%p", "%q"), ("%p",), ("%slot",)))
        self.scope.append(("ptr", place))
        return place

    def _stored_type(self):
        return self.pick("i32", self.pick(*_STORED))

    def store(self, place=None, type=None):
        type = type or self._stored_type()
        if type in _SAME_SIZE and self.chance(0.2):
            value = self._bitcast("i32", self.value("i32", 1), type)
        elif type.startswith("<"):
            value = self.constant(type)
        else:
            value = self.value_or_constant(type, 1, 0.4)
        volatile = "volatile " * self.chance(0.04)
        self.do(f"store {volatile}{type} {value}, ptr {place or self.place()}, align 1")

    def _bitcast(self, source, value, type):
        if self.chance(0.3):
            between = self.pick(*_SAME_SIZE)
            source, value = between, self.let("", f"bitcast {source} {value} to {between}")
        return self.let("", f"bitcast {source} {value} to {type}")

    def load(self, type=None):
        type = type or self._stored_type()
        place = self.address(2, ("@shorts", "@record")) if self.chance(0.15) else self.place()
        value = self.let(type * (type[0] != "<"), f"load {type}, ptr {place}, align 1")
        if type in _SAME_SIZE and self.chance(0.3):
            type, value = "i32", self._bitcast(type, value, "i32")
        return type, value

    def accesses(self):
        """A few in a row, so that nothing else comes between them."""
        loaded = []
        for _ in range(self.random.randint(2, 4)):
            make = self.pick(*[self.store, self.load] * 4, self._block, self._touch, self._field)
            loaded.append(make())
        for type, value in filter(None, loaded):
            self.use(type, value)

    def _block(self):
        length, volatile = self.pick(0, 1, 2, 3, 4, 4, 8, 12), self.pick(*["false"] * 9, "true")
        target, rest = self.place(), f"i64 {length}, i1 {volatile}"
        if self.chance(0.4):
            byte = self.value_or_constant("i8", 0, 0.8)
            self.do(f"call void @llvm.memset.p0.i64(ptr {target}, i8 {byte}, {rest})")
        else:
            name, source = self.pick("memcpy", "memmove"), self.pick(self.place(), "@record")
            self.do(f"call void @llvm.{name}.p0.p0.i64(ptr {target}, ptr {source}, {rest})")

    def _touch(self):
        self.do(f"call void @touch(ptr {self.place()})")

    def _field(self):
        whole = self.let("", f"load {_PAIR}, ptr {self.place()}, align 1")
        if self.chance(0.6):
            type, path = self.pick(("i16", "0"), ("i8", "1, 1"), ("i32", "2"))
            whole = self.let(
                "", f"insertvalue {_PAIR} {whole}, {type} {self.value(type, 0)}, {path}"
            )
        type, path = self.pick(("i16", "0"), ("i8", "1, 0"), ("i8", "1, 1"), ("i32", "2"))
        return type, self.let(type, f"extractvalue {_PAIR} {whole}, {path}")

    def scratch(self):
        """Memory of its own, which may or may not be read."""
        slot = self.let("", f"alloca i32, i32 {self.pick(1, 4)}, align 4")
        self.do(f"call void @llvm.lifetime.start.p0(ptr {slot})")
        for _ in range(self.pick(0, 1, 2)):
            self.store(slot, "i32")
            if self.chance(0.4):
                self.do(f"call void @touch(ptr {slot})")
                self.use("i32", self.let("i32", f"load i32, ptr {slot}, align 4"))
        self.do(f"call void @llvm.lifetime.end.p0(ptr {slot})")

    def two_addresses(self):
        first, second = self.address(2), self.pick(*[self.address(2)] * 5, "null")
        if second != "null" and self.chance(0.5):
            first, second = (self.let("", f"ptrtoint ptr {p} to i64") for p in (first, second))
            self.use("i64", self.let("i64", f"sub i64 {first}, {second}"))
        else:
            self.use("i1", self.let("i1", f"icmp {self.pick(*PREDICATES)} ptr {first}, {second}"))

    def string_test(self):
        first, second = (self.pick("%p", "%q", "@word", "@empty") for _ in range(2))
        if self.chance(0.5):
            type, result = "i64", self.let("", f"call i64 @strlen(ptr {first})")
        else:
            type, result = "i32", self.let("", f"call i32 @strcmp(ptr {first}, ptr {second})")
        self.use("i1", self.let("i1", f"icmp {self.pick('eq', 'ne', 'sgt')} {type} {result}, 0"))
