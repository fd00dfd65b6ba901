"""Spells a formula exactly in bit vectors, each number just wide enough never to overflow."""

from combench.rules.formulas import Integer, Truth, subformulas
from combench.rules.proof.script import Script

# The low bits of their result depend only on the low bits of their operands.
_MODULAR = {
    "+": "bvadd",
    "-": "bvsub",
    "&": "bvand",
    "|": "bvor",
    "^": "bvxor",
    "~": "bvnot",
}


class BitVectors(Script):
    def __init__(self) -> None:
        super().__init__()
        self._spelled: dict[tuple[Integer, int], str] = {}
        self._widths: set[int] = set()

    def asserting(self, claim: Truth) -> str:
        self._widths = {p.arguments[1] for p in subformulas(claim) if p.operator == "unsigned"}
        return super().asserting(claim)

    def _compare(self, operator: str, left: Integer, right: Integer) -> str:
        signed = min(left.low, right.low) < 0
        size = max(left.size, right.size) if signed else max(_length(left), _length(right))
        relation = "=" if operator == "=" else "bvslt" if signed else "bvult"
        return self._apply(relation, self._bits(left, size), self._bits(right, size))

    def _bits(self, number: Integer, size: int) -> str:
        """The low `size` bits."""
        if (number, size) not in self._spelled:
            self._spelled[number, size] = self._spell(number, size)
        return self._spelled[number, size]

    def _spell(self, number: Integer, size: int) -> str:
        operator, arguments = number.operator, number.arguments
        if operator == "constant":
            return _constant(number.low, size)
        if size > (length := _length(number)):
            return self._resize(self._bits(number, length), length, size, number.low < 0)
        match operator:
            case "unknown":
                return self._resize(self._unknown(number, f"(_ BitVec {length})"), length, size)
            case "wrap" | "unsigned":
                return self._bits(arguments[0], size)
            case "if" | "abs" | "min" | "max":
                condition, *arms = number.as_choice()
                return self._apply(
                    "ite", self.truth(condition), *[self._bits(a, size) for a in arms]
                )
            case "*":
                return self._multiply(number, size)
            case "<<":
                return self._shift_left(arguments[0], arguments[1], size)
            case ">>":
                shift = "bvashr" if arguments[0].low < 0 else "bvlshr"
                whole = max(_length(arguments[0]), _length(arguments[1]) + 1)
                return self._resize(self._on(shift, arguments, whole), whole, size)
            case "/" | "%":
                return self._divide(operator, arguments[0], arguments[1], size)
            case "log2":
                return self._log2(arguments[0], size)
        return self._on(_MODULAR[operator], arguments, size)

    def _on(self, operator: str, arguments: tuple[Integer, ...], size: int) -> str:
        return self._apply(operator, *[self._bits(argument, size) for argument in arguments])

    def _resize(self, bits: str, old: int, new: int, signed: bool = False) -> str:
        if new > old:
            return self._apply(f"(_ {'sign' if signed else 'zero'}_extend {new - old})", bits)
        return bits if new == old else self._apply(f"(_ extract {new - 1} 0)", bits)

    def _multiply(self, product: Integer, size: int) -> str:
        """The low bits are those of a narrower product, which a narrowed rule has as well."""
        whole = self._on("bvmul", product.arguments, size)
        low = max((width for width in self._widths if width < size), default=0)
        if not low:
            return whole
        return self._apply(
            "concat", f"((_ extract {size - 1} {low}) {whole})", self._bits(product, low)
        )

    def _shift_left(self, number: Integer, count: Integer, size: int) -> str:
        whole = max(size, _length(count))
        return self._resize(self._on("bvshl", (number, count), whole), whole, size)

    def _divide(self, operator: str, dividend: Integer, divisor: Integer, size: int) -> str:
        whole = max(_length(dividend), _length(divisor))
        result = self._on("bvudiv" if operator == "/" else "bvurem", (dividend, divisor), whole)
        if operator == "/":
            result = self._apply("ite", self.truth(divisor.equals(0)), _constant(0, whole), result)
        return self._resize(result, whole, size)

    def _log2(self, number: Integer, size: int) -> str:
        bits, result = self._bits(number, _length(number)), _constant(-1, size)
        for position in range(_length(number)):
            is_set = f"(= ((_ extract {position} {position}) {bits}) #b1)"
            result = self._apply("ite", is_set, _constant(position, size), result)
        return result


class Polynomials(BitVectors):
    """Has a left shift as a product with an unknown factor, so that multiplying out settles it.

    A solution found here need not be real.
    """

    def __init__(self) -> None:
        super().__init__()
        self._powers: dict[tuple[Integer, int], str] = {}

    def _multiply(self, product: Integer, size: int) -> str:
        return self._on("bvmul", product.arguments, size)

    def _shift_left(self, number: Integer, count: Integer, size: int) -> str:
        if count.is_constant:
            power = _constant(1 << count.low, size)
        else:
            power = self._powers.setdefault((count, size), self._declare(f"(_ BitVec {size})"))
        return self._apply("bvmul", self._bits(number, size), power)


def _length(number: Integer) -> int:
    """The bits that hold it: as unsigned if it cannot be negative."""
    return number.size if number.low < 0 else max(number.size - 1, 1)


def _constant(value: int, size: int) -> str:
    return f"#b{value % (1 << size):0{size}b}"
