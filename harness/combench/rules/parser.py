"""Reads a rule file: its lines, their alternatives and their three parts."""

import ast
import re
from collections.abc import Iterator

from combench.ir import opcodes as op
from combench.rules.commuting import check_commutable
from combench.rules.functions import Sort
from combench.rules.syntax import (
    Apply,
    Entry,
    Expression,
    Fold,
    Operation,
    Rule,
    Source,
    Term,
    expressions,
)
from combench.rules.term_parser import TermParser
from combench.rules.typecheck import infer_types

MAX_RULES = 5000  # in one file, each alternative counted
MAX_RULE_LENGTH = 1000
MAX_TERM_DEPTH = 12
MAX_EXPRESSION_DEPTH = 50

_RULE = re.compile(r"([A-Za-z_][\w.-]*)\s*:(?!=)(.*?)->(.*)", re.ASCII)
_FOLD = re.compile(r"fold (\w+)\.(\w+):(.*?)(?: if (.*))?")
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_IF_OR_BRACKET = re.compile(r"[()]|\bif\b")
# Python keeps these words for itself. As instructions, they touch their `(` or `.`.
_KEYWORD_INSTRUCTION = re.compile(r"\b(and|or|not)(?=[(.])")


def parse_rules(text: str, path: str, *, allow_folds: bool = False) -> list[Entry]:
    """The entries of one file in priority order. Only built-in files may name Python folds."""
    entries: list[Entry] = []
    for source in _sources(text, path):
        if allow_folds and (fold := _FOLD.fullmatch(source.text)):
            opcodes = tuple(op.BY_NAME[name] for name in fold[3].split())
            entries.append(Fold(fold[2], fold[1], opcodes, source, fold[4] or ""))
        else:
            entries += [_rule(line, source) for line in _alternatives(source)]
        if len(entries) > MAX_RULES:
            raise source.error(f"a file may hold at most {MAX_RULES} rules")
    return entries


def _sources(text: str, path: str) -> Iterator[Source]:
    """Each line without its comment. One that starts with `->` or `if` goes on from the last."""
    sources: list[Source] = []
    for number, line in enumerate(text.split("\n"), start=1):
        content = " ".join(line.partition("#")[0].split())
        if sources and content.startswith(("->", "if ")):
            last = sources.pop()
            sources.append(Source(path, last.line, f"{last.text} {content}"))
        elif content:
            sources.append(Source(path, number, content))
    for source in sources:
        if len(source.text) > MAX_RULE_LENGTH:
            raise source.error(f"a rule may be at most {MAX_RULE_LENGTH} characters long")
        yield source


def _alternatives(source: Source) -> list[str]:
    """The line once for each choice in its `{a, b}` groups, which advance together."""
    pieces = _ALTERNATIVES.split(source.text)
    groups = [[choice.strip() for choice in group.split(",")] for group in pieces[1::2]]
    if len({len(group) for group in groups}) > 1:
        raise source.error("every `{...}` in a rule must list the same number of alternatives")
    lines = []
    for choices in zip(*groups, strict=True) if groups else [()]:
        pieces[1::2] = choices
        lines.append("".join(pieces))
    return lines


def _rule(line: str, source: Source) -> Rule:
    match = _RULE.fullmatch(line)
    if match is None:
        raise source.error("a rule reads `name: pattern -> result`, with an optional `if ...`")
    result_text, condition_text = split_condition(match[3])
    terms = TermParser(source)
    try:
        pattern = terms.pattern(_tree(_KEYWORD_INSTRUCTION.sub(r"\1_", match[2]), source))
        result = terms.result(_tree(_KEYWORD_INSTRUCTION.sub(r"\1_", result_text), source))
        condition = None
        if condition_text is not None:
            condition = terms.expressions.parse(_tree(condition_text, source), Sort.TRUTH)
    except (RecursionError, MemoryError):
        raise source.error("the rule is nested too deeply") from None
    rule = Rule(match[1], pattern, result, condition, source, line[match.start(2) :].strip())
    if max(_depth(pattern), _depth(result)) > MAX_TERM_DEPTH:
        raise source.error(f"instructions may be nested at most {MAX_TERM_DEPTH} deep")
    if max(map(_depth, expressions(rule)), default=0) > MAX_EXPRESSION_DEPTH:
        raise source.error(f"an expression may be nested at most {MAX_EXPRESSION_DEPTH} deep")
    infer_types(rule)
    check_commutable(rule)
    return rule


def _depth(whole: Term | Expression) -> int:
    level, depth = [whole], 0
    while inner := [part for part in level if isinstance(part, Operation | Apply)]:
        below = (p.operands if isinstance(p, Operation) else p.arguments for p in inner)
        level, depth = (
            list({id(part): part for parts in below for part in parts}.values()),
            depth + 1,
        )
    return depth


def split_condition(text: str) -> tuple[str, str | None]:
    depth = 0
    for match in _IF_OR_BRACKET.finditer(text):
        if match[0] == "if" and depth == 0:
            return text[: match.start()], text[match.end() :]
        depth += {"(": 1, ")": -1}.get(match[0], 0)
    return text, None


def _tree(text: str, source: Source) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        shown = re.sub(r"\b(and|or|not)_", r"\1", text.strip())
        raise source.error(f"cannot read `{shown}`: {error.args[0]}") from None
