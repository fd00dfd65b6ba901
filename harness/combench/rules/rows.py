"""A rule as the matcher sees it: for each commuted form, what every operand must be."""

from dataclasses import dataclass, field

from combench.ir import opcodes as op
from combench.rules.commuting import commuted_forms
from combench.rules.functions import FUNCTIONS
from combench.rules.syntax import (
    ROOT,
    AnyConstant,
    Apply,
    Expression,
    Literal,
    Name,
    Operation,
    Predicate,
    Rule,
    Term,
    Variable,
)
from combench.rules.typecheck import BOOLEAN, infer_types

# The operand indices that lead from the root to a value.
Path = tuple[int, ...]


def local(path: Path) -> str:
    """The generated code's name for the value at `path`."""
    return "v" + "".join(map(str, path)) if path else "root"


@dataclass
class Row:
    paths: list[Path] = field(default_factory=list)
    opcodes: dict[Path, int] = field(default_factory=dict)
    predicates: dict[Path, int] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)  # the rest of the pattern, as Python
    bindings: dict[str, str] = field(default_factory=dict)  # each name's value, as Python


def rows_of(rule: Rule) -> list[Row]:
    """One row for each commuted form that can do something which an earlier one cannot."""
    distinct: dict[object, Row] = {}
    typing = infer_types(rule)
    asymmetric_types = [*typing.narrower_tests, *typing.equal_tests]
    for form in commuted_forms(rule):
        row = Row()
        _add(row, form, ())
        truths = [name for name, type in typing.equal_tests if type == BOOLEAN]
        row.tests += [f"{row.bindings.get(name, ROOT)}.type.width == 1" for name in truths]
        condition = rule.condition and _canonical(rule.condition, row)
        where = tuple(sorted(row.opcodes.items())), tuple(sorted(row.predicates.items()))
        types = tuple((row.bindings.get(a), row.bindings.get(b)) for a, b in asymmetric_types)
        distinct.setdefault((where, frozenset(row.tests), condition, types), row)
    return list(distinct.values())


def _add(row: Row, term: Term, path: Path) -> None:
    value = local(path)
    row.paths.append(path)
    match term:
        case Variable(name):
            _bind(row, name, value)
        case AnyConstant(name):
            row.opcodes[path] = op.INT
            _bind(row, name, value)
        case Literal(number):
            row.opcodes[path] = op.INT
            row.tests.append(_literal_test(value, number))
        case Operation():
            _add_operation(row, term, path)


def _add_operation(row: Row, term: Operation, path: Path) -> None:
    value = local(path)
    row.opcodes[path] = term.opcode
    _bind(row, term.name, value)
    match term.predicate:
        case Predicate(code):
            row.predicates[path] = code
        case Name(name):
            _bind(row, name, f"{value}.predicate", "==")
        case Apply(_, (Name(name),)):
            _bind(row, name, f"predicates.swapped({value}.predicate)", "==")
    if term.flags:
        row.tests.append(f"{value}.flags & {term.flags} == {term.flags}")
    if term.once:
        row.tests.append(f"{value}.uses == 1")
    for index, operand in enumerate(term.operands):
        _add(row, operand, (*path, index))


def _bind(row: Row, name: str, value: str, same: str = "is") -> None:
    if row.bindings.setdefault(name, value) != value:
        row.tests.append(f"{row.bindings[name]} {same} {value}")


def _literal_test(value: str, number: int) -> str:
    if number <= 0:
        return f"{value}.number == {number}"
    return f"integers.unsigned({value}.number, {value}.type.width) == {number}"


def _canonical(expression: Expression, row: Row) -> str:
    """A spelling that is the same for conditions that differ only by symmetry."""
    match expression:
        case Name(name):
            return row.bindings[name]
        case Apply(function, arguments):
            spelled = [_canonical(argument, row) for argument in arguments]
            return f"{function}{sorted(spelled) if FUNCTIONS[function].symmetric else spelled}"
    return repr(expression)
