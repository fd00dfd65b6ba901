"""Calls, and the attributes that make promises about a value."""

import re
from functools import partial

from behaviour.oracle import arithmetic, syntax
from behaviour.oracle.arithmetic import POISON, UndecidedError, UndefinedBehaviourError
from behaviour.oracle.instructions import float_operation, lanewise, operand, take_flags
from behaviour.oracle.syntax import UnsupportedError, split, typed

_ATTRIBUTE = re.compile(
    r"(noundef|nonnull|align \d+|(?:range|dereferenceable|captures)\([^)]*\)"
    r"|signext|zeroext|readonly|writeonly|returned)(?: |$)"
)
# LLVM knows what these do, so they are not merely events.
_LIBRARY = re.compile(r"@_*(str|stp|mem|bcmp|Z|free|.*alloc|llvm\.)")


def take_attributes(text):
    attributes = []
    while match := _ATTRIBUTE.match(text):
        attributes.append(match[1])
        text = text[match.end() :]
    return attributes, text


def promised(attributes, type, getter):
    """`getter`, with the poison or undefined behaviour that a broken promise brings."""
    if not attributes:
        return getter

    def checked(run, value):
        if isinstance(value, tuple):
            return tuple(checked(run, each) for each in value)
        if value is not POISON and not all(_keeps(each, type, value) for each in attributes):
            value = POISON
        for attribute in attributes:
            if attribute.startswith(("noundef", "deref")) and value is POISON:
                raise UndefinedBehaviourError
            if attribute.startswith("deref") and not run.memory.holds(value, int(attribute[16:-1])):
                raise UndefinedBehaviourError
        return value

    return lambda frame: checked(frame.run, getter(frame))


def _keeps(attribute, type, value):
    if attribute.startswith("range"):
        spelled = attribute.replace("true", "1").replace("false", "0")
        bounds = [int(number) for number in re.findall(r" (-?\d+)", spelled)]
        modulus = 1 << syntax.width(type)
        pairs = zip(bounds[::2], bounds[1::2], strict=True)
        return any((value - low) % modulus < (high - low) % modulus for low, high in pairs)
    if attribute.startswith("align"):
        return value % int(attribute[6:]) == 0
    return attribute != "nonnull" or value != 0


def _argument(text):
    type, rest = typed(text)
    attributes, rest = take_attributes(rest)
    return type, promised(attributes, type, operand(type, rest))


def compile_call(text, module):
    """`text` is what follows `call`."""
    flags, text = take_flags(text)
    attributes, text = take_attributes(text)
    type, text = typed(text)
    callee, inside, after = syntax.bracketed(text)
    if after not in ("", " nounwind") or not callee.startswith("@"):
        raise UnsupportedError(text)
    arguments = [_argument(part) for part in split(inside)]
    getters = [getter for _, getter in arguments]
    if callee.startswith("@llvm."):
        name = re.sub(r"(\.[a-z]+\d\w*)+$", "", callee.removeprefix("@llvm."))
        call = _intrinsic(name, flags, type, arguments)
    elif callee in ("@strlen", "@strcmp") and callee in module.plain_declarations:
        call = partial(_on_strings, getters)
    elif callee in module.bodies:
        call = partial(_call_defined, callee, getters)
    elif callee in module.plain_declarations and not _LIBRARY.match(callee):
        returned = [at for at, part in enumerate(split(inside)) if " returned " in part]
        call = partial(_call_unknown, callee, type, getters, returned)
    else:
        raise UnsupportedError(text)
    return promised(attributes, type, call)


def _call_defined(callee, arguments, frame):
    return frame.run.call(callee, [each(frame) for each in arguments])


def _call_unknown(callee, type, arguments, returned, frame):
    frame.run.observe(callee, values := [each(frame) for each in arguments])
    if returned:
        return values[returned[0]]
    return None if type == "void" else frame.run.answer(type)


def _on_strings(arguments, frame):
    """`strlen`, or the sign of `strcmp`."""
    first, *others = [frame.run.memory.string(each(frame)) for each in arguments]
    return ((first > others[0]) - (first < others[0])) % 2**32 if others else len(first)


def _intrinsic(name, flags, type, arguments):
    operands = [getter for _, getter in arguments]
    if name in _EFFECTS:
        return lambda frame: _EFFECTS[name](frame.run, *[each(frame) for each in operands])
    if name == "fabs":
        return float_operation(name, flags, type, operands)
    if name in ("scmp", "ucmp"):
        widths = syntax.width(arguments[0][0]), syntax.width(type)
        return lanewise(type, partial(arithmetic.three_way, name, *widths), operands)
    if name.endswith(".with.overflow") and not syntax.is_vector(arguments[0][0]):
        function = partial(arithmetic.with_overflow, name[:4], syntax.width(arguments[0][0]))
        return lanewise(type, function, operands)
    if name not in arithmetic.INTRINSICS:
        raise UnsupportedError(name)
    # A flag such as that of `abs` is a scalar, even among vectors.
    flag = [operands.pop()(None)] if name in ("abs", "ctlz", "cttz") else []
    width = syntax.width(type)
    return lanewise(type, lambda *lanes: arithmetic.intrinsic(name, width, *lanes, *flag), operands)


def _assume(run, truth):
    if not truth:
        raise UndefinedBehaviourError


def _move(run, target, source, count, is_volatile):
    if count is POISON:
        raise UndefinedBehaviourError
    if count:
        run.memory.write(target, run.memory.read(source, count))
        if is_volatile:
            run.observe("memmove", [target, source, count])


def _copy(run, target, source, count, is_volatile):
    _move(run, target, source, count, is_volatile)
    if count and 0 < abs(target - source) < count:
        raise UndefinedBehaviourError


def _fill(run, target, byte, count, is_volatile):
    if count is POISON:
        raise UndefinedBehaviourError
    if count:
        run.memory.write(target, [byte for _ in run.memory.read(target, count)])
        if is_volatile:
            run.observe("memset", [target, byte, count])


def _mark_lifetime(run, pointer):
    if pointer is POISON:
        raise UndecidedError
    run.memory.forget(pointer)


_EFFECTS = {
    "assume": _assume,
    "memcpy": _copy,
    "memmove": _move,
    "memset": _fill,
    "lifetime.start": _mark_lifetime,
    "lifetime.end": _mark_lifetime,
}
