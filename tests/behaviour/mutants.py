"""Near misses of a function, which try whether each condition of a fold is really asked for."""

import re

from behaviour.oracle import syntax
from behaviour.oracle.arithmetic import BINARY, signed
from behaviour.oracle.refinement import edgy_number
from behaviour.translation import printed
from behaviour.vocabulary import FLAGS, FLOAT_PREDICATES, PREDICATES
from combench.errors import InputError

_INSTRUCTION = re.compile(rf"(  %\S+ = )(\w+) ((?:(?:{'|'.join(sum(FLAGS.values(), ()))}) )*)(.*)")
_NUMBER = re.compile(r"(?<!align)(?<= )-?\d+\b(?![.:]| x)")
_LOCAL = re.compile(r"(?<!label )%[\w.]+")
_KINDS = (
    BINARY,
    ("zext", "sext"),
    ("fadd", "fsub", "fmul", "fdiv"),
    ("sitofp", "uitofp"),
    ("smin", "smax", "umin", "umax"),
    PREDICATES,
    FLOAT_PREDICATES,
    ("true", "false"),
)
_NARROWER = {"8": "4", "16": "6", "32": "8", "64": "16"}


def _other_number(random, line, body):
    numbers, widths = list(_NUMBER.finditer(line)), re.findall(r"(?<![%.\w])i(\d+)", line)
    if not numbers or not widths:
        return line
    match, width = random.choice(numbers), int(widths[-1 if " to " not in line else 0])
    number = edgy_number(random, width, [int(each) for each in _NUMBER.findall(body)])
    spelled = random.choice([signed(number, width)] * 30 + ["poison"])
    return f"{line[: match.start()]}{spelled}{line[match.end() :]}"


def _other_flags(random, line, body):
    if not (match := _INSTRUCTION.fullmatch(line)):
        return line
    flags = "".join(f"{flag} " for flag in FLAGS.get(match[2], ()) if random.random() < 0.5)
    return f"{match[1]}{match[2]} {flags}{match[4]}"


def _other_word(random, line, body):
    found = [(word, kind) for word in re.findall(r"\w+", line) for kind in _KINDS if word in kind]
    if not found:
        return line
    word, kind = random.choice(found)
    return _other_flags(random, re.sub(rf"(?<=[ .]){word}\b", random.choice(kind), line), body)


def _other_operand(random, line, body):
    head, equals, tail = line.rpartition(" = ")
    if not (operands := list(_LOCAL.finditer(tail))):
        return line
    match, other = random.choice(operands), random.choice(_LOCAL.findall(body))
    return f"{head}{equals}{tail[: match.start()]}{other}{tail[match.end() :]}"


def _swapped_operands(random, line, body):
    return re.sub(r"(\w+ )?(\S+), (\w+ )?(\S+)$", r"\1\4, \3\2", line)


def _extra_use(random, line, body):
    if not (match := re.match(r"  (%\S+) = (icmp|.* to |\D*)(?:.*?(i\d+))?", line)):
        return line
    type = "i1" if match[2] == "icmp" else "i" + re.findall(r"\d+|$", line[match.end(2) :])[0]
    return f"{line}\n  call void @use.{type}({type} {match[1]})"


_CHANGES = (*[_other_number] * 3, *[_other_flags, _other_word] * 2, _other_operand)
_CHANGES += (_swapped_operands, _extra_use)


def narrowed(body):
    """The same at small widths, with each constant as near its edge as it was."""

    def narrow_line(line):
        widths = re.findall(r"\bi(8|16|32|64)\b", line)
        if not widths:
            return line
        old, new = int(widths[0]), int(_NARROWER[widths[0]])
        edges = {old - 1: new - 1, old: new, old // 2: new // 2}
        for bits, fewer in ((old - 1, new - 1), (8, 4), (7, 3), (16, 6)):
            edges |= {2**bits: 2**fewer, 2**bits - 1: 2**fewer - 1, -(2**bits): -(2**fewer)}
        line = _NUMBER.sub(
            lambda m: str(signed(edges.get(int(m[0]), int(m[0])) % 2**new, new)), line
        )
        return re.sub(r"(?<![%\w])i(8|16|32|64)\b", lambda m: f"i{_NARROWER[m[1]]}", line)

    return "\n".join(map(narrow_line, body.split("\n")))


def mutant(random, body):
    header, *lines = body.split("\n")
    for _ in range(random.choice((1, 1, 2, 2, 3, 4))):
        at = random.randrange(len(lines))
        lines[at] = random.choice(_CHANGES)(random, lines[at], body)
    return "\n".join([header, *lines])


def with_declarations(preamble, bodies):
    """A module of `bodies`, in which each `@use.<type>` that they call is declared."""
    text = "\n".join([preamble, *bodies])
    for type in sorted(set(re.findall(r"call void @use\.(i\d+)\(", text))):
        if f"declare void @use.{type}(" not in preamble:
            text += f"\ndeclare void @use.{type}({type})"
    return text


def is_valid(preamble, body):
    try:
        printed(with_declarations(preamble, [body]))
    except InputError:
        return False
    return True


def mutant_module(random, preamble, body, count):
    """A module with `body` and those of `count` mutants that are valid, each under its own name."""
    valid = []
    for candidate in dict.fromkeys([body, *[mutant(random, body) for _ in range(count)]]):
        name = syntax.bracketed(candidate[candidate.index("@") :])[0]
        candidate = candidate.replace(f"{name}(", f"{name}.{len(valid)}(", 1)
        if is_valid(preamble, candidate):
            valid.append(candidate)
    return with_declarations(preamble, valid)
