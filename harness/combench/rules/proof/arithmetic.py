"""Spells a formula in integer arithmetic, where wide products and quotients are tractable.

Of a bitwise operation it states only some true things. So a formula with no solution here has
none at all, but a solution found here need not be real.
"""

from combench.rules.formulas import Integer
from combench.rules.proof.script import Script

# Functions of which Z3 knows only the lemmas that come with each use.
_STAND_INS = """
(declare-fun quotient (Int Int) Int)
(declare-fun remainder (Int Int) Int)
(declare-fun both (Int Int) Int)
(declare-fun two_to (Int) Int)
(declare-fun logarithm (Int) Int)
"""


class Arithmetic(Script):
    def __init__(self) -> None:
        super().__init__()
        self._spelled: dict[Integer, str] = {}
        self._residues: dict[tuple[Integer, int, int], str] = {}
        self._factors: list[tuple[str, str]] = []
        self._declarations.append(_STAND_INS)

    def _compare(self, operator: str, left: Integer, right: Integer) -> str:
        return self._apply(operator, self._number(left), self._number(right))

    def _number(self, number: Integer) -> str:
        if number not in self._spelled:
            self._spelled[number] = self._spell(number)
        return self._spelled[number]

    def _spell(self, number: Integer) -> str:
        operator, arguments = number.operator, number.arguments
        match operator:
            case "constant":
                return _constant(number.low)
            case "unknown":
                return self._bounded(self._unknown(number, "Int"), number)
            case "wrap" | "unsigned":
                return self._residue(arguments[0], number.low, number.high)
            case "abs":
                return self._magnitude(arguments[0])
            case "if" | "min" | "max":
                condition, *arms = number.as_choice()
                return self._apply("ite", self.truth(condition), *map(self._number, arms))
            case "~":
                return self._apply("-", _constant(-1), self._number(arguments[0]))
            case "&" | "|" | "^":
                return self._bounded(self._bitwise(operator, *arguments), number)
            case "<<":
                return self._apply("*", self._number(arguments[0]), self._power(arguments[1]))
            case ">>":
                return self._divide(self._number(arguments[0]), self._power(arguments[1]))[0]
            case "/" | "%":
                quotient, remainder = self._divide(*map(self._number, arguments))
                return quotient if operator == "/" else remainder
            case "log2":
                return self._log2(number)
        return self._apply(operator, *map(self._number, arguments))

    def _residue(self, number: Integer, low: int, high: int) -> str:
        """The number in that range with the same low bits.

        Operands are first brought into the same range, since that is where flags speak of them.
        """
        if (number, low, high) not in self._residues:
            self._residues[number, low, high] = self._spell_residue(number, low, high)
        return self._residues[number, low, high]

    def _spell_residue(self, number: Integer, low: int, high: int) -> str:
        operator, arguments, modulus = number.operator, number.arguments, high - low + 1
        if number.is_constant:
            return _constant((number.low - low) % modulus + low)
        if low <= number.low and number.high <= high:
            return self._number(number)
        if operator in ("wrap", "unsigned") and 1 << arguments[1] >= modulus:
            return self._residue(arguments[0], low, high)
        if operator in ("+", "-", "*"):
            a, b = (self._residue(each, low, high) for each in arguments)
            whole = self._apply(operator, a, b)
            self._factors += [(a, b), (b, a)] if operator == "*" else []
        elif operator == "<<":
            factors = self._residue(arguments[0], low, high), self._power(arguments[1])
            whole = self._apply("*", *factors)
        else:
            whole = self._number(number)
        bottom, top = _constant(low), _constant(high)
        wrapped = f"(+ {bottom} (mod (- {whole} {bottom}) {modulus}))"
        is_near = low - modulus <= number.low and number.high <= high + modulus
        if operator in ("+", "-") or (is_near and operator not in ("*", "<<")):
            wrapped = f"(ite (< {whole} {bottom}) (+ {whole} {modulus}) (- {whole} {modulus}))"
        return self._apply("ite", f"(and (<= {bottom} {whole}) (<= {whole} {top}))", whole, wrapped)

    def _magnitude(self, number: Integer) -> str:
        if number.operator == "wrap" and (product := number.arguments[0]).operator == "*":
            # Z3 does not see this for itself.
            a, b = (self._residue(each, number.low, number.high) for each in product.arguments)
            self._assume(f"(= (abs (* {a} {b})) (* (abs {a}) (abs {b})))")
            self._factors += [(f"(abs {a})", f"(abs {b})"), (f"(abs {b})", f"(abs {a})")]
        return self._apply("abs", self._number(number))

    def _bounded(self, name: str, number: Integer) -> str:
        self._assume(f"(<= {_constant(number.low)} {name} {_constant(number.high)})")
        return name

    def _power(self, count: Integer) -> str:
        if count.is_constant:
            return _constant(1 << count.low)
        exponent = self._number(count)
        power = self._apply("two_to", exponent)
        self._assume(f"(<= {1 << count.low} {power} {1 << count.high})")
        for n in range(count.low, count.high):
            self._assume(f"(ite (<= {exponent} {n}) (<= {power} {1 << n}) (>= {power} {2 << n}))")
        return power

    def _divide(self, dividend: str, divisor: str) -> tuple[str, str]:
        """Rounds down. The divisor is not negative, and zero gives a quotient of zero."""
        quotient = self._apply("quotient", dividend, divisor)
        remainder = self._apply("remainder", dividend, divisor)
        self._assume(
            f"(= {dividend} (+ (* {quotient} {divisor}) {remainder}))",
            f"(ite (= {divisor} 0) (= {quotient} 0) (< (- 1) {remainder} {divisor}))",
        )
        for a, b in self._factors:
            divides = f"(and (= {dividend} (* {a} {b})) (= {divisor} {b}))"
            self._assume(f"(=> {divides} (= {remainder} 0))")
        return quotient, remainder

    def _log2(self, logarithm: Integer) -> str:
        number = self._number(logarithm.arguments[0])
        result = self._bounded(self._apply("logarithm", number), logarithm)
        for n in range(logarithm.low + 1, logarithm.high + 1):
            self._assume(f"(= (>= {result} {n}) (>= {number} {1 << n}))")
        return result

    def _bitwise(self, operator: str, left: Integer, right: Integer) -> str:
        a, b = self._number(left), self._number(right)
        both = self._apply("both", a, b)
        either = self._apply("-", f"(+ {a} {b})", both)
        self._assume(
            f"(= (< {both} 0) (and (< {a} 0) (< {b} 0)))",
            f"(= (< {either} 0) (or (< {a} 0) (< {b} 0)))",
            f"(=> (or (>= {a} 0) (< {b} 0)) (<= {both} {a}))",
            f"(=> (or (>= {b} 0) (< {a} 0)) (<= {both} {b}))",
        )
        self._bounded(both, left & right)
        self._bounded(either, left | right)
        return {"&": both, "|": either, "^": self._apply("-", either, both)}[operator]


def _constant(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"
