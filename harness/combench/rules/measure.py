"""The measure that most rules lower: a Knuth-Bendix order on values written out as trees.

It has no endless descent, and a lower operand makes a lower value. So rules that all lower it
cannot loop, in whatever order they fire.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from combench.ir import opcodes as op
from combench.ir import predicates
from combench.rules.commuting import commuted_forms
from combench.rules.functions import FUNCTIONS
from combench.rules.syntax import (
    Apply,
    Expression,
    Name,
    Operation,
    Predicate,
    Rule,
    Term,
    Variable,
    predicate_names,
    subterms,
)

# The cost of each instruction, lowest rank first. A constant or other value costs 1.
COSTS = {
    "zext": 1,
    "sext": 1,
    "xor": 2,
    "or": 2,
    "and": 2,
    "add": 2,
    "shl": 2,
    "lshr": 2,
    "ashr": 2,
    "trunc": 1,
    **dict.fromkeys(("umin", "umax", "smin", "smax", "uadd_sat", "usub_sat", "abs"), 2),
    **dict.fromkeys(("ctpop", "ctlz", "cttz", "bswap", "fshl", "fshr"), 2),
    "select": 2,
    "sub": 3,
    "mul": 4,
    **{f"icmp.{name}": 2 for name in ("eq", "ne", "ult", "ugt", "slt", "sgt")},
    **{f"icmp.{name}": 2 for name in ("ule", "uge", "sle", "sge")},
    "udiv": 8,
    "urem": 8,
    "sdiv": 8,
    "srem": 8,
}
_RANKS = {symbol: rank for rank, symbol in enumerate(COSTS)}
_CONSTANT = "constant"


@dataclass(frozen=True)
class _Tree:
    # A key of `COSTS`, or `_CONSTANT`, or a variable's name after a `%`.
    symbol: str
    operands: tuple["_Tree", ...] = ()

    def symbols(self) -> Counter[str]:
        return sum((operand.symbols() for operand in self.operands), Counter([self.symbol]))


def lowers_measure(rule: Rule) -> bool:
    """For every commuted form and every predicate, whatever the rule's condition."""
    names = predicate_names(rule)
    for pattern in commuted_forms(rule):
        named = {term.name: term for term in subterms(pattern) if isinstance(term, Operation)}
        for codes in product(predicates.INTEGER.values(), repeat=len(names)):
            chosen = dict(zip(names, codes, strict=True))
            if not _is_lower(_tree(rule.result, named, chosen), _tree(pattern, named, chosen)):
                return False
    return True


def _is_lower(new: _Tree, old: _Tree) -> bool:
    gained = new.symbols()
    gained.subtract(old.symbols())
    if any(symbol.startswith("%") and count > 0 for symbol, count in gained.items()):
        return False  # a variable may stand for a tree of any cost
    if growth := sum(COSTS.get(symbol, 1) * count for symbol, count in gained.items()):
        return growth < 0
    if new.symbol != old.symbol:
        return bool(new.operands and old.operands) and _RANKS[new.symbol] < _RANKS[old.symbol]
    differing = (
        pair for pair in zip(new.operands, old.operands, strict=True) if pair[0] != pair[1]
    )
    return next((_is_lower(*pair) for pair in differing), False)


def _tree(term: Term, named: Mapping[str, Operation], chosen: Mapping[str, int]) -> _Tree:
    if isinstance(term, Variable):
        return (
            _tree(named[term.name], named, chosen) if term.name in named else _Tree(f"%{term.name}")
        )
    if not isinstance(term, Operation):
        return _Tree(_CONSTANT)
    symbol = op.NAMES[term.opcode]
    if term.predicate is not None:
        symbol += f".{predicates.INTEGER_NAMES[_code(term.predicate, chosen)]}"
    return _Tree(symbol, tuple(_tree(operand, named, chosen) for operand in term.operands))


def _code(predicate: Expression, chosen: Mapping[str, int]) -> int:
    if isinstance(predicate, Apply):
        return int(FUNCTIONS[predicate.function].z3(_code(predicate.arguments[0], chosen)))
    assert isinstance(predicate, Name | Predicate)
    return chosen[predicate.name] if isinstance(predicate, Name) else predicate.code
