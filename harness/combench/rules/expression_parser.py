"""Turns the Python syntax tree of a condition or computed constant into an expression.

The tree is only read. Nothing in a rule file is ever run.
"""

import ast
from difflib import get_close_matches
from functools import reduce
from itertools import pairwise

from combench.ir import predicates
from combench.rules.functions import FUNCTIONS, OPERATORS, Sort
from combench.rules.syntax import (
    Apply,
    Expression,
    Name,
    Number,
    Predicate,
    Source,
    subexpressions,
)

TRUTHS = {"true": -1, "false": 0}

_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.Invert: "~",
}


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def literal(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(value=value) if type(value) is int:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=value)) if type(value) is int:
            return -value
        case ast.Name(id=name):
            return TRUTHS.get(name)
    return None


class ExpressionParser:
    def __init__(self, source: Source, sorts: dict[str, Sort]) -> None:
        self._source = source
        self._sorts = sorts  # of the names that the pattern binds
        self._parsed: dict[ast.expr, Expression] = {}

    def parse(self, node: ast.expr, wanted: Sort) -> Expression:
        expression = self._parse(node)
        found = self._sort(expression)
        is_constant = isinstance(expression, Name) and found is Sort.NUMBER
        if found is not wanted and not (is_constant and wanted is Sort.VALUE):
            raise self._source.error(
                f"`{ast.unparse(node)}` is {found.value}, where {wanted.value} is needed"
            )
        return expression

    def _sort(self, expression: Expression) -> Sort:
        match expression:
            case Number():
                return Sort.NUMBER
            case Predicate():
                return Sort.PREDICATE
            case Name(name):
                return self._sorts[name]
            case Apply(function):
                return FUNCTIONS[function].result

    def _parse(self, node: ast.expr) -> Expression:
        """Some nodes are asked for twice, which would double the work at each level."""
        if node not in self._parsed:
            self._parsed[node] = self._translate(node)
        return self._parsed[node]

    def _translate(self, node: ast.expr) -> Expression:
        if (number := literal(node)) is not None:
            return Number(number)
        match node:
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=ast.USub()):
                return self._apply("-", [ast.Constant(0), node.operand])
            case ast.UnaryOp() if type(node.op) in _SYMBOLS:
                return self._apply(_SYMBOLS[type(node.op)], [node.operand])
            case ast.BinOp() if type(node.op) in _SYMBOLS:
                return self._apply(_SYMBOLS[type(node.op)], [node.left, node.right])
            case ast.BoolOp():
                parts = [self.parse(value, Sort.TRUTH) for value in node.values]
                return _chain(_SYMBOLS[type(node.op)], parts)
            case ast.Compare():
                steps = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
                return _chain("and", [self._compare(test, *sides) for test, sides in steps])
            case ast.IfExp():
                return self._apply("if", [node.test, node.body, node.orelse])
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node.args)
        raise self._source.error(f"`{ast.unparse(node)}` is not part of the rule language")

    def _name(self, name: str) -> Expression:
        if name in predicates.INTEGER:
            return Predicate(predicates.INTEGER[name])
        if name not in self._sorts:
            raise self._source.error(f"`{name}` does not appear in the pattern")
        return Name(name)

    def _compare(self, test: ast.cmpop, left: ast.expr, right: ast.expr) -> Expression:
        if isinstance(test, ast.NotEq):
            return Apply("not", (self._compare(ast.Eq(), left, right),))
        if type(test) not in _SYMBOLS:
            raise self._source.error("compare with `==`, `!=`, `<`, `<=`, `>` or `>=`")
        if isinstance(test, ast.Eq) and self._sort(self._parse(left)) is Sort.PREDICATE:
            return self._apply("is", [left, right])
        return self._apply(_SYMBOLS[type(test)], [left, right])

    def _call(self, name: str, arguments: list[ast.expr]) -> Expression:
        function = FUNCTIONS.get(name)
        if function is None:
            known = [known for known in FUNCTIONS if known not in OPERATORS]
            raise self._source.error(f"there is no function `{name}`.{suggestion(name, known)}")
        if function.sized and len(arguments) == 1:
            arguments = [*arguments, self._first_value_in(name, arguments[0])]
        if len(arguments) != len(function.parameters):
            wanted = " and ".join(sort.value for sort in function.parameters)
            raise self._source.error(f"`{name}` takes {wanted}")
        return self._apply(name, arguments)

    def _first_value_in(self, function: str, node: ast.expr) -> ast.Name:
        for part in subexpressions(self._parse(node)):
            if isinstance(part, Name) and self._sorts[part.name] is not Sort.PREDICATE:
                return ast.Name(part.name)
        raise self._source.error(f"`{function}` needs a width: name a value as a second argument")

    def _apply(self, name: str, arguments: list[ast.expr]) -> Expression:
        pairs = zip(arguments, FUNCTIONS[name].parameters, strict=True)
        return Apply(name, tuple(self.parse(argument, sort) for argument, sort in pairs))


def _chain(function: str, parts: list[Expression]) -> Expression:
    return reduce(lambda left, right: Apply(function, (left, right)), parts)
