"""What the two spellings of a formula in SMT-LIB have in common."""

from abc import ABC, abstractmethod

from combench.rules.formulas import Formula, Integer, Truth


class Script(ABC):
    def __init__(self) -> None:
        self.unknowns: dict[Formula, str] = {}
        self._declarations: list[str] = []
        self._lemmas: dict[str, None] = {}
        self._names: dict[str, str] = {}
        self._truths: dict[Truth, str] = {}

    def asserting(self, claim: Truth) -> str:
        body = f"(and {self.truth(claim)} {' '.join(self._lemmas)})"
        bindings = "".join(f"(let (({name} {text}))\n" for text, name in self._names.items())
        return f"{''.join(self._declarations)}(assert {bindings}{body}{')' * len(self._names)})"

    def truth(self, formula: Truth) -> str:
        if formula not in self._truths:
            self._truths[formula] = self._spell_truth(formula)
        return self._truths[formula]

    def _spell_truth(self, formula: Truth) -> str:
        match formula.operator:
            case "constant":
                return "true" if formula.low else "false"
            case "unknown":
                return self._unknown(formula, "Bool")
            case "<" | "=":
                return self._compare(formula.operator, *formula.arguments)
        return self._apply(formula.operator, *map(self.truth, formula.arguments))

    @abstractmethod
    def _compare(self, operator: str, left: Integer, right: Integer) -> str: ...

    def _apply(self, operator: str, *arguments: str) -> str:
        text = f"({operator} {' '.join(arguments)})"
        return self._names.setdefault(text, f"t{len(self._names)}")

    def _unknown(self, formula: Formula, sort: str) -> str:
        if formula not in self.unknowns:
            self.unknowns[formula] = self._declare(sort)
        return self.unknowns[formula]

    def _declare(self, sort: str) -> str:
        name = f"v{len(self._declarations)}"
        self._declarations.append(f"(declare-const {name} {sort})\n")
        return name

    def _assume(self, *lemmas: str) -> None:
        self._lemmas.update(dict.fromkeys(lemmas))
