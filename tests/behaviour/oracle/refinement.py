"""Whether one function may stand in for another, on given inputs."""

import itertools
import math
import re

from behaviour.oracle import syntax
from behaviour.oracle.arithmetic import POISON, UndecidedError, UndefinedBehaviourError, rounded
from behaviour.oracle.instructions import filled
from behaviour.oracle.machine import BUFFER, Run
from behaviour.oracle.memory import UNWRITTEN

UNDEFINED = "undefined behaviour"
MAX_RUNS = 40
_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.1, 2.0, -2.5, 3e38, 1e-40, math.inf, -math.inf, math.nan)


def outcomes(module, name, arguments):
    """What the function can do with these arguments, and whether that is surely all."""
    found, choices, is_all = [], [], True
    for _ in range(MAX_RUNS):
        run = Run(module, choices)
        try:
            found.append(run.outcome(name, arguments))
        except UndefinedBehaviourError:
            return [UNDEFINED], True
        is_all &= run.is_exhaustive
        choices = run.choices
        while choices and choices[-1] + 1 == run.options[len(choices) - 1]:
            choices.pop()
        if not choices:
            return found, is_all
        choices[-1] += 1
    return found, False


def refines(old, new):
    """Poison may become anything. All else must stay as it is."""
    if isinstance(old, tuple):
        if not isinstance(new, tuple) or len(old) != len(new):
            return False
        is_bytes = len(old) > 16 and old == new
        return is_bytes or all(map(refines, old, new))
    if isinstance(old, dict):
        return all(refines(old[name], new[name]) for name in old.keys() & new.keys())
    if isinstance(old, float):
        return repr(old) == repr(new)
    return old is POISON or old in (new, UNWRITTEN)


class MiscompileError(AssertionError):
    pass


def check_refinement(before, after, name, inputs):
    """Raise for an input on which `after` does what `before` cannot. Returns how many it judged."""
    judged = 0
    for arguments in inputs:
        try:
            allowed, is_all = outcomes(before, name, arguments)
            if not is_all or allowed == [UNDEFINED]:
                continue
            found, _ = outcomes(after, name, arguments)
        except UndecidedError:
            continue
        judged += 1
        for new in found:
            if not any(refines(old, new) for old in allowed):
                raise MiscompileError(
                    f"{before.bodies[name]}\nbecame\n{after.bodies[name]}\n"
                    f"On {arguments}, {_brief(allowed[0], new)} became {_brief(new, allowed[0])}"
                )
    return judged


def _brief(outcome, other):
    if outcome is UNDEFINED:
        return outcome
    shown = [outcome.result, *[(name, *values) for name, values, _ in outcome.events]]
    return shown if other is UNDEFINED or outcome.buffer == other.buffer else [*shown, outcome[2]]


def inputs_for(module, name, random, limit, tame=False):
    """Every input if there are at most `limit`. Otherwise so many, drawn near the edges.

    A `tame` one holds neither poison nor a null pointer.
    """
    types = list(module.function(name).parameters.values())
    extra = [] if tame else [POISON]
    is_small = all(re.fullmatch(r"i\d", type) for type in types)
    if is_small and math.prod(2 ** int(type[1]) + len(extra) for type in types) <= limit:
        return list(itertools.product(*[[*range(2 ** int(type[1])), *extra] for type in types]))
    seen = [int(number) for number in re.findall(r" (-?\d+)\b", module.bodies[name])]

    def draw(type):
        if not tame and random.random() < 0.04:
            return POISON
        if type in ("float", "double"):
            return rounded(random.choice(_FLOATS), type)
        if type == "ptr":
            return BUFFER + random.choice((32, 32, 32, 32, 40, 48, 36, 0, 32 if tame else -BUFFER))
        number = edgy_number(random, syntax.width(type), drawn + seen)
        drawn.append(number)
        return number

    inputs = []
    for _ in range(limit):
        drawn = []
        inputs.append(tuple(filled(type, draw) for type in types))
    return inputs


def edgy_number(random, width, near):
    kind = random.random()
    if kind < 0.3 and near:
        number = random.choice(near) * random.choice((1, 1, 1, -1)) + random.choice((0, 0, 1, -1))
    elif kind < 0.55:
        number = random.randint(-2, 5)
    elif kind < 0.8:
        power = 1 << random.choice((width - 1, random.randrange(width)))
        number = random.choice((power, power - 1, -power, power + 1))
    else:
        number = random.getrandbits(width)
    return number % (1 << width)
