"""Generates the Python for one rule's conditions and result."""

from combench.ir import opcodes as op
from combench.rules.functions import FUNCTIONS, Sort
from combench.rules.instructions import WITH_POISON_SWITCH
from combench.rules.syntax import (
    ROOT,
    Apply,
    Computed,
    Expression,
    Name,
    Number,
    Operation,
    Poison,
    Predicate,
    Rule,
    Term,
    Variable,
    subterms,
)
from combench.rules.typecheck import BOOLEAN, infer_types


class Action:
    """A function that takes what the pattern bound, and rewrites if the conditions hold."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._typing = infer_types(rule)
        self._predicate_names = {
            term.predicate.name
            for term in subterms(rule.pattern)
            if isinstance(term, Operation) and isinstance(term.predicate, Name)
        }
        self._used: set[str] = set()
        self._conditions = self._type_conditions()
        if rule.condition is not None:
            self._conditions.append(self._expression(rule.condition))
        self._rewrite = self._root()
        self.parameters = sorted(self._used - {ROOT})

    def source(self, function: str, tally: int) -> list[str]:
        parameters = "".join(
            f", {_variable(name)}: {'int' if name in self._predicate_names else 'Value'}"
            for name in self.parameters
        )
        lines = [
            f"def {function}(rewriter: Rewriter, root: Instruction{parameters}) -> bool:",
            f"    rewriter.tried({tally})",
        ]
        if self._conditions:
            lines += [f"    if not ({' and '.join(self._conditions)}):", "        return False"]
        return [*lines, f"    {self._rewrite}", f"    return rewriter.fired({tally})", ""]

    def _name(self, name: str) -> str:
        self._used.add(name)
        return _variable(name)

    def _width(self, type: str) -> str:
        return "1" if type == BOOLEAN else f"{self._name(type)}.type.width"

    def _type(self, term: Term) -> str:
        type = self._typing.of_term[term]
        if type == self._typing.of_name[ROOT]:
            return "root.type"
        return "root.type.with_width(1)" if type == BOOLEAN else f"{self._name(type)}.type"

    def _type_conditions(self) -> list[str]:
        typing = self._typing
        conditions = [f"{self._width(type)} != 0" for type in typing.integer_tests]
        for name, type in typing.equal_tests:
            if type != BOOLEAN:  # the rows test for truths
                conditions.append(f"{self._name(name)}.type is {self._name(type)}.type")
        conditions += [f"{self._width(a)} < {self._width(b)}" for a, b in typing.narrower_tests]
        return conditions + [f"{self._width(t)} % 16 == 0" for t in sorted(typing.swaps_bytes)]

    def _expression(self, expression: Expression, sort: Sort = Sort.NUMBER) -> str:
        match expression:
            case Number(number) | Predicate(number):
                return f"({number})" if number < 0 else str(number)
            case Name(name):
                return self._name(name) + (".number" if sort is Sort.NUMBER else "")
            case Apply(name, arguments):
                function = FUNCTIONS[name]
                pairs = zip(arguments, function.parameters, strict=True)
                return function.python.format(*[self._expression(*pair) for pair in pairs])

    def _root(self) -> str:
        pattern, result = self._rule.pattern, self._rule.result
        if not isinstance(result, Operation):
            return f"rewriter.replace(root, {self._term(result)})"
        if _only_requalifies(pattern, result):
            return f"rewriter.requalify(root, {self._qualifiers(result)})"
        operands, qualifiers = self._operands(result), self._qualifiers(result)
        return f"rewriter.rebuild(root, {result.opcode}, {operands}, {qualifiers})"

    def _term(self, term: Term) -> str:
        match term:
            case Variable(name):
                return self._name(name)
            case Computed(value):
                return f"constants.integer({self._type(term)}, {self._expression(value)})"
            case Poison():
                return f"constants.poison({self._type(term)})"
        assert isinstance(term, Operation)
        arguments = [self._type(term), self._operands(term), self._qualifiers(term)]
        return f"rewriter.build({term.opcode}, {', '.join(arguments)})"

    def _operands(self, term: Operation) -> str:
        operands = [self._term(operand) for operand in term.operands]
        if term.opcode in WITH_POISON_SWITCH:
            # Their flag is one truth, even where they work on vectors.
            operands[1] = f"constants.integer(root.type.table.integer(1), {operands[1]}.number)"
        return "[" + ", ".join(operands) + "]"

    def _qualifiers(self, term: Operation) -> str:
        flags = [f"({flag} if {self._expression(when)} else 0)" for flag, when in term.flags_if]
        predicate = self._expression(term.predicate, Sort.PREDICATE) if term.predicate else "0"
        return f"{' | '.join([str(term.flags), *flags])}, {predicate}"


def _variable(name: str) -> str:
    """A rule's own names get a prefix, so that none can hide one of the generated code."""
    return name if name == ROOT else f"the_{name}"


def _only_requalifies(pattern: Operation, result: Operation) -> bool:
    """Whether the result is the matched instruction with other flags or another predicate."""
    if pattern.opcode != result.opcode:
        return False
    if result.opcode == op.ICMP and not _is_constant(pattern.operands[1]):
        return False  # a commuted match reads the predicate the other way round
    return all(
        _name_of(matched) != "" and _name_of(matched) == _name_of(built)
        for matched, built in zip(pattern.operands, result.operands, strict=True)
    )


def _is_constant(term: Term) -> bool:
    return not isinstance(term, Variable | Operation)


def _name_of(term: Term) -> str:
    match term:
        case Computed(Name(name)):
            return name
    return str(getattr(term, "name", ""))
