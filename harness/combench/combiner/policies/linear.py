"""`matcher=linear`: each rule tests its whole pattern for itself, as hand-written C++ does."""

from combench.rules.generator import Candidate, opening
from combench.rules.rows import Row, local


def rules_in_turn(opcode: int, candidates: list[Candidate]) -> list[str]:
    lines = opening(opcode, candidates)
    for candidate in candidates:
        tests = [] if candidate.row is None else _tests_of(candidate.row)
        lines += [f"    if {' and '.join([*tests, candidate.call])}:", "        return True"]
    return [*lines, "    return False", ""]


def _tests_of(row: Row) -> list[str]:
    """Those that can fail come first. An operand that may be anything is loaded last."""
    tests: list[str] = []
    loads: list[str] = []
    for path in row.paths:
        if path:
            loaded = f"({local(path)} := {local(path[:-1])}.operands[{path[-1]}])"
            if path in row.opcodes:
                tests.append(f"{loaded}.opcode == {row.opcodes[path]}")
            else:
                loads.append(loaded)
        if path in row.predicates:
            tests.append(f"{local(path)}.predicate == {row.predicates[path]}")
    return [*tests, *loads, *row.tests]
