"""Rewrites the spellings of LLVM 9 to 20 that LLVM upgrades in bitcode but not in text."""

import re
from dataclasses import dataclass

from combench.ir.cursor import split_list

_STRING = r'"[^"\n]*"'
_TOKEN = re.compile(rf"{_STRING}|[(),*\[\]{{}}<>]")
# Up to LLVM 11 these took their type from the pointer.
_UNTYPED = re.compile(rf"{_STRING}|(?<= )(sret|byval|inalloca)(?=[ ,)])")
_OLD_INRANGE = re.compile(rf"({_STRING})|(?<=, )inrange (?=i\d)")
_POINTEE = re.compile(r"(.*?)(?: addrspace\(\d+\))?\*[^*]*$")
# Its arguments go on in the next line after a comma.
_ASSEMBLY_CALL = re.compile(
    rf'( asm [a-z ]*{_STRING}, "([^"\n]*\*[^"\n]*)"\(\s*)((?:.*,[^\S\n]*\n)*.*)'
)
_PLAIN_TYPE = re.compile(r"<[^>]*>|\w+(?: addrspace\(\d+\))?")

_REMOVED_BINARY = "icmp|fcmp|and|or|mul|shl|lshr|ashr|[us]div|[us]rem|fadd|fsub|fmul|fdiv|frem"
_REMOVED = re.compile(rf"{_REMOVED_BINARY}|[zs]ext|fptrunc|fpext|fpto[us]i|[us]itofp|select|fneg")
_BINARY = re.compile(rf"{_REMOVED_BINARY}|add|sub|xor")
_KEPT = "add|sub|xor|trunc|bitcast|ptrtoint|inttoptr|addrspacecast|getelementptr"
_PARENTHESIS = re.compile(
    rf"{_STRING}|;.*|(?<= )(?P<head>(?P<opcode>{_REMOVED.pattern}|{_KEPT})(?: [a-z]+)*) \(|[()]"
)
_LABEL = re.compile(rf"(?:{_STRING}|[-\w$.]+):")


def upgrade_text(text: str) -> str:
    lines: list[str] = []
    expander = _Expander()
    entry = None  # the line after which the current function's first instruction stands
    for line in map(_upgrade_markers, text.split("\n")):
        if line.startswith("define ") or (entry == len(lines) - 1 and _LABEL.match(line)):
            entry = len(lines)
        elif line.startswith("}"):
            entry = None
        elif entry is not None and " (" in line:
            instructions, line = expander.expand(line)
            # All on existing lines, so that LLVM's messages keep the user's line numbers.
            if " = phi " in line:
                lines[entry] = re.sub(r"\s*;[^\"]*$", "", lines[entry]) + instructions
            else:
                line = instructions + line
        lines.append(line)
    return "\n".join(lines)


def upgrade_assembly_calls(text: str) -> str:
    """From LLVM 14, an operand in memory names its type. Without that, parsing can abort."""
    return _ASSEMBLY_CALL.sub(_add_element_types, text)


def _add_element_types(call: re.Match[str]) -> str:
    start, constraints, rest = call.groups()
    if "elementtype(" in rest:
        return call[0]
    # Clobbers and results in registers take no argument.
    taken = [each for each in constraints.split(",") if not re.match(r"~|=(?!\*)", each)]
    arguments, tail = split_list(rest)
    for number, (constraint, argument) in enumerate(zip(taken, arguments, strict=False)):
        end = _after_last(argument, "*")
        if "*" in constraint and (pointee := _POINTEE.match(argument[:end].lstrip())):
            arguments[number] = f"{argument[:end]} elementtype({pointee[1]}){argument[end:]}"
    return start + ",".join(arguments) + tail


def _upgrade_markers(line: str) -> str:
    if "inrange " in line:
        # The marker only promises something, so dropping it is safe.
        line = _OLD_INRANGE.sub(lambda match: match[1] or "", line)
    if " sret" in line or " byval" in line or " inalloca" in line:
        line = _UNTYPED.sub(_add_pointee, line)
    return line


def _add_pointee(attribute: re.Match[str]) -> str:
    if attribute[1] is None:
        return attribute[0]
    before = attribute.string[: attribute.start()]
    pointee = _POINTEE.match(before[_after_last(before, ",") :])
    return f"{attribute[1]}({pointee[1].strip()})" if pointee else attribute[0]


def _after_last(text: str, mark: str) -> int:
    """The place after the last `mark` within the brackets that are open where `text` ends."""
    places = [0]
    for token in _TOKEN.finditer(text):
        if token[0] in "([{<":
            places.append(token.end())
        elif token[0] in ")]}>" and len(places) > 1:
            places.pop()
        elif token[0] == mark:
            places[-1] = token.end()
    return places[-1]


@dataclass
class _Group:
    """An open parenthesis, and the text since."""

    opener: re.Match[str] | None
    text: str = ""
    holds_instruction: bool = False


class _Expander:
    """Makes instructions of the constant expressions that LLVM has lost, and of their users."""

    def __init__(self) -> None:
        self._count = 0
        self._instructions = ""

    def expand(self, line: str) -> tuple[str, str]:
        self._instructions = ""
        groups, position = [_Group(None)], 0
        for token in _PARENTHESIS.finditer(line):
            groups[-1].text += line[position : token.start()]
            position = token.end()
            if token[0] == "(" or token["head"]:
                groups.append(_Group(token))
            elif token[0] == ")" and len(groups) > 1:
                self._close(groups.pop(), groups[-1])
            else:
                groups[-1].text += token[0]
        if not self._instructions or len(groups) > 1:
            return "", line
        return self._instructions, groups[0].text + line[position:]

    def _close(self, group: _Group, outer: _Group) -> None:
        assert group.opener is not None
        opcode, operands = group.opener["opcode"], group.text
        if not opcode or not (group.holds_instruction or _REMOVED.fullmatch(opcode)):
            outer.text += f"{group.opener[0]}{operands})"
            return
        if _BINARY.fullmatch(opcode):
            second = _after_last(operands, ",")
            operands = operands[:second] + _without_type(operands[second:].lstrip())
        self._count += 1
        name = f"%upgraded.constexpr.{self._count}"
        self._instructions += f" {name} = {group.opener['head']} {operands} "
        outer.text += name
        outer.holds_instruction = True


def _without_type(operand: str) -> str:
    plain = _PLAIN_TYPE.match(operand)
    return operand[_after_last(operand, "*") or (plain.end() if plain else 0) :]
