"""Turns the Python syntax tree of a pattern or a result into terms."""

import ast
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.expression_parser import TRUTHS, ExpressionParser, literal, suggestion
from combench.rules.functions import FUNCTIONS, Sort
from combench.rules.instructions import FLAGS, FORMS, WITH_POISON_SWITCH
from combench.rules.syntax import (
    ROOT,
    AnyConstant,
    Computed,
    Expression,
    Literal,
    Name,
    Number,
    Operation,
    Poison,
    Predicate,
    Source,
    Term,
    Variable,
)

_INSTRUCTIONS = {op.NAMES[opcode]: opcode for opcode in FORMS}
_SHORTHANDS = {"not": op.XOR, "neg": op.SUB}
_RESERVED = {ROOT, "poison", *TRUTHS, *predicates.INTEGER}


class TermParser:
    """Reads the pattern first, which binds the names that the rest may use."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._sorts = {ROOT: Sort.VALUE}
        self._unnamed = count(1)
        self.expressions = ExpressionParser(source, self._sorts)

    def pattern(self, node: ast.expr) -> Operation:
        if not isinstance(node, ast.Call):
            raise self._source.error("a pattern must be an instruction, such as `add(x, y)`")
        return self._matched_operation(node, ROOT)

    def result(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(id="poison"):
                return Poison()
            case ast.Name(id=name) if name == ROOT:
                raise self._source.error("the result cannot use `root`, which it replaces")
            case ast.Name(id=name) if self._sorts.get(name) is Sort.VALUE:
                return Variable(name)
            case ast.Call(func=ast.Name(id=name)) if name in FUNCTIONS:
                pass
            case ast.Call():
                return self._built_operation(node)
        return Computed(self.expressions.parse(node, Sort.NUMBER))

    def _matched(self, node: ast.expr) -> Term:
        if (number := literal(node)) is not None:
            return Literal(number)
        match node:
            case ast.Name(id=name) if name[0].isupper():
                return AnyConstant(self._bind(name, Sort.NUMBER))
            case ast.Name(id=name):
                return Variable(self._bind(name, Sort.VALUE))
            case ast.NamedExpr(target=ast.Name(id=name), value=ast.Call() as call):
                if name in self._sorts or not name[0].islower():
                    raise self._source.error(f"`{name} :=` needs a new, lower-case name")
                operation = self._matched_operation(call, name)
                self._bind(name, Sort.VALUE)
                return operation
            case ast.Call():
                return self._matched_operation(node, f"_{next(self._unnamed)}")
        raise self._source.error(
            f"a pattern cannot compute `{ast.unparse(node)}`. Match a name and test it after `if`."
        )

    def _bind(self, name: str, sort: Sort) -> str:
        if name in _RESERVED or name.startswith("_") or not name.isascii():
            raise self._source.error(f"`{name}` cannot be the name of a matched value")
        if self._sorts.setdefault(name, sort) is not sort:
            raise self._source.error(f"`{name}` names both a value and a predicate")
        return name

    def _matched_operation(self, node: ast.Call, name: str) -> Operation:
        head, predicate_node = self._head(node)
        if node.keywords:
            raise self._source.error("in a pattern, flags follow a dot: `add.nsw(x, y)`")
        if isinstance(predicate_node, ast.Name):
            variable = self._bind(predicate_node.id, Sort.PREDICATE)
            head = replace(head, predicate=Name(variable))
        elif predicate_node is not None:
            raise self._source.error("in a pattern, `icmp[...]` takes just a name")
        operands = [self._matched(argument) for argument in node.args]
        if name in self._sorts and name != ROOT:
            raise self._source.error(f"`{name}` cannot be its own operand")
        return replace(head, operands=self._completed(node, operands, Literal), name=name)

    def _built_operation(self, node: ast.Call) -> Operation:
        head, predicate_node = self._head(node)
        if head.once:
            raise self._source.error("`once` belongs in the pattern")
        if predicate_node is not None:
            head = replace(head, predicate=self.expressions.parse(predicate_node, Sort.PREDICATE))
        for keyword in node.keywords:
            head = self._with_keyword(head, keyword)
        given = [self.result(argument) for argument in node.args]
        operands = self._completed(node, given, _computed)
        if head.opcode in WITH_POISON_SWITCH and not isinstance(operands[1], Computed):
            raise self._source.error(f"`{op.NAMES[head.opcode]}` needs a constant second operand")
        return replace(head, operands=operands)

    def _with_keyword(self, head: Operation, keyword: ast.keyword) -> Operation:
        if keyword.arg == "like":
            self.expressions.parse(keyword.value, Sort.VALUE)
            return replace(head, like=ast.unparse(keyword.value))
        flag = self._flag(head.opcode, keyword.arg or "**")
        condition = self.expressions.parse(keyword.value, Sort.TRUTH)
        return replace(head, flags_if=(*head.flags_if, (flag, condition)))

    def _head(self, node: ast.Call) -> tuple[Operation, ast.expr | None]:
        """What stands before the operands, and what stands there in square brackets."""
        name, words, bracketed = _split_head(node.func)
        opcode = _INSTRUCTIONS.get(name, _SHORTHANDS.get(name))
        if opcode is None:
            known = [*_INSTRUCTIONS, *_SHORTHANDS]
            raise self._source.error(
                f"rules know no instruction `{name}`.{suggestion(name, known)}"
            )
        named: list[Expression] = []
        flags = 0
        for word in words:
            if word in predicates.INTEGER:
                named.append(Predicate(predicates.INTEGER[word]))
            elif word != "once":
                flags |= self._flag(opcode, word)
        if len(named) + (bracketed is not None) != (opcode == op.ICMP):
            raise self._source.error(
                "`icmp`, and nothing else, takes one predicate: `icmp.eq(x, y)` or `icmp[p](x, y)`"
            )
        predicate = named[0] if named else None
        return Operation(opcode, (), flags, predicate, once="once" in words), bracketed

    def _flag(self, opcode: int, word: str) -> int:
        if not FLAGS.get(word, 0) & FORMS[opcode].flags:
            raise self._source.error(f"`{op.NAMES[opcode]}` has no flag `{word}`")
        return FLAGS[word]

    def _completed(
        self, node: ast.Call, operands: list[Term], constant: Callable[[int], Term]
    ) -> tuple[Term, ...]:
        """The operands, with the one that a shorthand leaves out."""
        name = _split_head(node.func)[0]
        arity = 1 if name in _SHORTHANDS else FORMS[_INSTRUCTIONS[name]].arity
        if len(operands) != arity:
            raise self._source.error(f"`{name}` takes {arity} operand(s), not {len(operands)}")
        if name == "not":
            return (*operands, constant(-1))
        return (constant(0), *operands) if name == "neg" else tuple(operands)


def _computed(number: int) -> Term:
    return Computed(Number(number))


def _split_head(node: ast.expr) -> tuple[str, list[str], ast.expr | None]:
    match node:
        case ast.Attribute():
            name, words, bracketed = _split_head(node.value)
            return name, [*words, node.attr], bracketed
        case ast.Subscript():
            name, words, _ = _split_head(node.value)
            return name, words, node.slice
    return ast.unparse(node).removesuffix("_"), [], None
