"""The tables of a run. This one definition gives the Parquet types and the glossary."""

from typing import NamedTuple


class Column(NamedTuple):
    name: str
    type: type[str | int | float | bool]
    meaning: str


Table = tuple[Column, ...]

SOURCE: Table = (
    Column("corpus", str, "The corpus, or the input as it was named."),
    Column("module", str, "The module within the corpus."),
    Column(
        "stage",
        str,
        "`early`, `scalar` or `inlined` in `staged`; the pass's position in `pipeline`; "
        "empty in `as-is`.",
    ),
    Column("driver", str, "`python`, `llvm` or `opt`."),
    Column("variant", str, "One of several settings or builds of the driver, or empty."),
)

EXECUTION_KEY: Table = (
    *SOURCE,
    Column("function", str, "The function's name, as the linker sees it."),
    Column("execution", int, "0, 1, ... within that function and stage."),
)

WORK: Table = (
    Column("visits", int, "Instructions taken off the worklist and offered to the rules."),
    Column("rewrites", int, "Visits whose rules gave a result."),
    Column(
        "worklist_initial",
        int,
        "The worklist's size after prepare. For an execution, that of its first iteration.",
    ),
    Column("worklist_peak", int, "The worklist's greatest size at any visit."),
    Column("const_fold_calls", int, "Outermost calls of the constant folder."),
    Column("const_fold_seconds", float, "Time inside those calls."),
    Column("seconds", float, "The combiner's own time, without reading or printing."),
    Column("prepare_seconds", float, "The part of `seconds` spent filling the worklist."),
)

EXECUTIONS: Table = (
    *EXECUTION_KEY,
    Column("iterations", int, "Sweeps, the last idle one included."),
    Column(
        "stop_reason",
        str,
        "`fixpoint`, `cap`, `no_fixpoint`, `visit_budget`, `timeout` or `crash`.",
    ),
    Column("instructions_before", int, "The function's length before the execution."),
    Column("instructions_after", int, "Its length afterwards."),
    Column("assumes_before", int, "Calls of `llvm.assume` before the execution."),
    Column("assumes_after", int, "Calls of `llvm.assume` afterwards."),
    *WORK,
)

ITERATIONS: Table = (
    *EXECUTION_KEY,
    Column("iteration", int, "1, 2, ... within the execution."),
    Column("changed", bool, "Whether the sweep rewrote, folded, sank or deleted anything."),
    *WORK,
    Column("worklist_pushes", int, "Instructions put on the worklist after prepare."),
    Column("const_fold_instruction_calls", int, "Folder calls on instructions, in prepare."),
    Column("const_fold_instruction_seconds", float, "Time inside those calls."),
    Column("const_fold_operand_calls", int, "Folder calls on constant operands, in prepare."),
    Column("const_fold_operand_seconds", float, "Time inside those calls."),
    Column("const_fold_visit_calls", int, "Folder calls while the worklist drains."),
    Column("const_fold_visit_seconds", float, "Time inside those calls."),
)

RULES: Table = (
    *SOURCE,
    Column("rule", str, "The name of a rule or hand-written fold."),
    Column("tried", int, "Visits at which its pattern matched."),
    Column("fired", int, "Visits at which its conditions held too, so that it rewrote."),
)

ERRORS: Table = (
    *SOURCE,
    Column("function", str, "The function at fault, or null for a whole module."),
    Column("kind", str, "A stop reason, or `input` for a file that could not be used."),
    Column("message", str, "What went wrong."),
)

SAMPLES: Table = (
    *SOURCE,
    Column("repeat", int, "0, 1, ... up to `--repeat`. The other tables hold repeat 0."),
    Column("seconds", float, "The combiner's time on the whole module."),
    Column("const_fold_seconds", float, "The part of it spent in the constant folder."),
)

TABLES: dict[str, Table] = {
    "executions": EXECUTIONS,
    "iterations": ITERATIONS,
    "rules": RULES,
    "errors": ERRORS,
    "samples": SAMPLES,
}
