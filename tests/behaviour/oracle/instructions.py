"""Turns an instruction's text into a Python function of the frame that it runs in."""

import re
import struct
from functools import partial

from behaviour.oracle import arithmetic, memory, syntax
from behaviour.oracle.arithmetic import POISON, UndefinedBehaviourError
from behaviour.oracle.syntax import UnsupportedError, split, typed

FLAGS = {
    *("nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw"),
    *("nnan", "ninf", "nsz", "volatile"),
}


def take_flags(text):
    flags = set()
    while (word := text.partition(" ")[0]) in FLAGS:
        flags.add(word)
        text = text.partition(" ")[2]
    return flags, text


def filled(type, scalar):
    """A value of `type`, with what `scalar` gives for each type in it."""
    members = syntax.members(type)
    return tuple(filled(member, scalar) for member in members) if members else scalar(type)


def operand(type, text):
    if text.startswith("%"):
        return lambda frame: frame.values[text]
    if text.startswith("@"):
        return lambda frame: frame.run.global_address(text)
    if text == "undef":
        return lambda frame: filled(type, frame.run.choose)
    if text.startswith("splat ("):
        each, count = typed_operand(text[7:-1])[1], len(syntax.members(type))
        return lambda frame: (each(frame),) * count
    if text.startswith(("<", "[", "{")):
        parts = [typed_operand(part)[1] for part in split(text[1:-1])]
        return lambda frame: tuple(part(frame) for part in parts)
    if text.endswith(")"):
        head, inside, _ = syntax.bracketed(text)
        return compile_instruction(head + inside)
    constant = _literal(type, text)
    return lambda frame: constant


def typed_operand(text):
    type, rest = typed(text)
    return type, operand(type, rest)


def _literal(type, text):
    if text == "poison":
        return filled(type, lambda scalar: POISON)
    if text in ("zeroinitializer", "null", "false"):
        return filled(type, lambda scalar: 0.0 if scalar in ("float", "double") else 0)
    if text.startswith('c"'):
        characters = re.findall(r"\\\\|\\..|.", text[2:-1])
        return tuple(int(each[1:], 16) if len(each) == 3 else ord(each[0]) for each in characters)
    if type in ("float", "double"):
        is_hex = text.startswith("0x")
        return struct.unpack(">d", int(text, 16).to_bytes(8))[0] if is_hex else float(text)
    if not re.fullmatch(r"true|-?\d+", text):
        raise UnsupportedError(text)
    return 1 if text == "true" else int(text) % (1 << syntax.width(type))


def lanewise(type, function, operands):
    if syntax.is_vector(type):
        return lambda frame: tuple(map(function, *[each(frame) for each in operands]))
    if len(operands) == 2:
        left, right = operands
        return lambda frame: function(left(frame), right(frame))
    return lambda frame: function(*[each(frame) for each in operands])


def _with_either_zero(flags, getter):
    """Under `nsz`, a zero may have either sign."""

    def loosened(run, value):
        if isinstance(value, tuple):
            return tuple(loosened(run, each) for each in value)
        return -value if isinstance(value, float) and value == 0 and run.choose("i1") else value

    return (lambda frame: loosened(frame.run, getter(frame))) if "nsz" in flags else getter


def with_float_flags(flags, type, getter):
    def kept(value):
        return POISON if arithmetic.breaks_float_promise(flags, value) else value

    return _with_either_zero(flags, lanewise(type, kept, [getter])) if flags else getter


def float_operation(name, flags, type, operands):
    function = partial(arithmetic.float_operation, name, flags, syntax.lane(type))
    loose = [_with_either_zero(flags, each) for each in operands]
    return _with_either_zero(flags, lanewise(type, function, loose))


def _operands_of_one_type(text):
    type, rest = typed(text)
    return type, [operand(type, part) for part in split(rest)]


def _operation(name, flags, text):
    type, operands = _operands_of_one_type(text)
    if name in arithmetic.FLOAT_OPERATIONS:
        return float_operation(name, flags, type, operands)
    return lanewise(type, partial(arithmetic.binary, name, flags, syntax.width(type)), operands)


def _compare(name, flags, text):
    predicate, _, text = text.partition(" ")
    type, operands = _operands_of_one_type(text)
    if name == "fcmp":
        return lanewise(type, partial(arithmetic.float_compare, predicate, flags), operands)
    return lanewise(
        type, partial(arithmetic.compare, predicate, flags, syntax.width(type)), operands
    )


def _cast(name, flags, text):
    text, _, target = text.rpartition(" to ")
    type, source = typed_operand(text)
    widths = syntax.width(type), syntax.width(typed(target)[0])
    if name == "bitcast":
        return lambda frame: memory.from_bits(target, memory.to_bits(type, source(frame)))
    if name in ("fpext", "fptrunc"):
        return float_operation(name, flags, target, [source])
    if name in ("sitofp", "uitofp"):
        function = partial(arithmetic.to_float, name, flags, widths[0], syntax.lane(target))
    elif name in ("fptosi", "fptoui"):
        function = partial(arithmetic.from_float, name, widths[1])
    else:
        function = partial(arithmetic.resize, name, flags, *widths)
    return lanewise(type, function, [source])


def _select(name, flags, text):
    (condition_type, condition), (type, first), (_, second) = map(typed_operand, split(text))
    poison = POISON if syntax.is_vector(condition_type) else _literal(type, "poison")

    def pick(truth, one, other):
        return poison if truth is POISON else one if truth else other

    return with_float_flags(flags, type, lanewise(condition_type, pick, [condition, first, second]))


def _freeze(name, flags, text):
    def frozen(run, type, value):
        if members := syntax.members(type):
            return tuple(map(partial(frozen, run), members, value))
        return run.choose(type) if value is POISON else value

    type, source = typed_operand(text)
    return lambda frame: frozen(frame.run, type, source(frame))


def _element_address(name, flags, text):
    type, *parts = split(text)
    syntax.size(typed(type)[0])
    (_, base), *indices = operands = [typed_operand(part) for part in parts]
    if any(syntax.is_vector(each) for each, _ in operands):
        raise UnsupportedError(text)
    return lambda frame: frame.run.memory.element_address(
        flags, type, base(frame), [(index(frame), syntax.width(each)) for each, index in indices]
    )


def _access(name, flags, text):
    first, pointer, alignment = split(text)
    address, alignment = typed_operand(pointer)[1], int(alignment.removeprefix("align "))
    type, value = typed_operand(first) if name == "store" else (typed(first)[0], None)
    syntax.size(type)

    def access(frame):
        at = address(frame)
        stored = value(frame) if value else 0
        if "volatile" in flags:
            frame.run.observe(name, [at, stored])
        if value:
            return frame.run.memory.store(type, stored, at, alignment)
        return frame.run.memory.load(type, at, alignment)

    return access


def _field(name, flags, text):
    parts = split(text)
    aggregate = typed_operand(parts[0])[1]
    path = [int(part) for part in parts if part.isdigit()]

    def extracted(value):
        for index in path:
            value = value[index]
        return value

    def inserted(value, path, part):
        if not path:
            return part
        return (*value[: path[0]], inserted(value[path[0]], path[1:], part), *value[path[0] + 1 :])

    if name == "extractvalue":
        return lambda frame: extracted(aggregate(frame))
    part = typed_operand(parts[1])[1]
    return lambda frame: inserted(aggregate(frame), path, part(frame))


def _lanes(name, flags, text):
    def extractelement(vector, index):
        return vector[index] if index is not POISON and index < len(vector) else POISON

    def insertelement(vector, part, index):
        if index is POISON or index >= len(vector):
            return (POISON,) * len(vector)
        return (*vector[:index], part, *vector[index + 1 :])

    def shufflevector(first, second, mask):
        return tuple(extractelement(first + second, index) for index in mask)

    function = {f.__name__: f for f in (extractelement, insertelement, shufflevector)}[name]
    operands = [typed_operand(part)[1] for part in split(text)]
    return lambda frame: function(*[each(frame) for each in operands])


def _unreachable(name, flags, text):
    def fail(frame):
        raise UndefinedBehaviourError

    return fail


_CASTS = ("trunc", "zext", "sext", "ptrtoint", "inttoptr", "bitcast", "fpext", "fptrunc")
_COMPILERS = {
    **dict.fromkeys((*arithmetic.BINARY, "fadd", "fsub", "fmul", "fdiv", "fneg"), _operation),
    **dict.fromkeys(("icmp", "fcmp"), _compare),
    **dict.fromkeys((*_CASTS, "sitofp", "uitofp", "fptosi", "fptoui"), _cast),
    **dict.fromkeys(("load", "store"), _access),
    **dict.fromkeys(("extractvalue", "insertvalue"), _field),
    **dict.fromkeys(("extractelement", "insertelement", "shufflevector"), _lanes),
    "select": _select,
    "freeze": _freeze,
    "getelementptr": _element_address,
    "unreachable": _unreachable,
}


def compile_instruction(text):
    name, _, rest = text.partition(" ")
    if name not in _COMPILERS:
        raise UnsupportedError(text)
    return _COMPILERS[name](name, *take_flags(rest))
