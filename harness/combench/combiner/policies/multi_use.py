"""`multi_use=keep`: no rule reaches past an inner instruction that has other users."""

from dataclasses import replace

from combench.combiner.folds import unshared
from combench.rules.syntax import Entry, Fold, Operation, Term, Variable, subterms


def keeping_shared(entry: Entry) -> Entry:
    """A rule whose result is a constant, or that keeps the inner instruction, is not held back."""
    if isinstance(entry, Fold):
        return replace(entry, module="unshared") if hasattr(unshared, entry.name) else entry
    pattern = entry.pattern
    # The root reads its own operands in any case.
    reached = _values_in(entry.result) - {_name_of(operand) for operand in pattern.operands}
    return replace(entry, pattern=_guarding_operands(pattern, reached))


def _guarding_operands(operation: Operation, reached: set[str]) -> Operation:
    return replace(operation, operands=tuple(_guarded(o, reached) for o in operation.operands))


def _guarded(term: Term, reached: set[str]) -> Term:
    if not isinstance(term, Operation):
        return term
    is_passed = any(_values_in(operand) & reached for operand in term.operands)
    return replace(_guarding_operands(term, reached), once=term.once or is_passed)


def _values_in(whole: Term) -> set[str]:
    return {_name_of(term) for term in subterms(whole)} - {""}


def _name_of(term: Term) -> str:
    return str(term.name) if isinstance(term, Variable | Operation) else ""
