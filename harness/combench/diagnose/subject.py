"""One function, alone in a module, and the driver to try it on."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, TypeAlias

from combench.diagnose.extraction import PrintedModule
from combench.drivers.llvm import LlvmDriver
from combench.drivers.opt import OptDriver
from combench.drivers.python import PythonDriver
from combench.errors import InputError
from combench.llvm import stepping
from combench.llvm.plan import Plan
from combench.llvm.watch import gist
from combench.records.limits import Limits
from combench.records.manifest import driver_label
from combench.reports.names import demangle

AnyDriver: TypeAlias = PythonDriver | LlvmDriver | OptDriver

_NAMES_SHOWN = 5
_FIRST_WITH_NEW_PASSES = 13


@dataclass(frozen=True)
class Subject:
    driver: AnyDriver
    function: str
    text: str
    corpus: str
    module: str
    stage: str
    # How many iterations a run saw it take, if it comes from one.
    iterations: int | None = None


def label_of(driver: AnyDriver) -> str:
    entry = driver.describe()
    return driver_label(entry["driver"], entry["variant"])


def limits_of(driver: AnyDriver) -> Limits:
    return driver.limits if isinstance(driver, PythonDriver) else driver.plan.limits


def combiner_alone(driver: AnyDriver, **limits: Any) -> AnyDriver:
    """The same combiner, outside any pipeline and without a cap."""
    changed = replace(limits_of(driver), max_iterations=None, **limits)
    if isinstance(driver, PythonDriver):
        return replace(driver, limits=changed)
    return replace(driver, plan=Plan(changed))


def printed_for(driver: AnyDriver, module: bytes) -> PrintedModule:
    """An `opt` prints for itself, since it may not read what our LLVM writes."""
    if not isinstance(driver, OptDriver):
        return PrintedModule(stepping.ordered_text(module))
    namer = "-passes=instnamer" if driver.opt.major >= _FIRST_WITH_NEW_PASSES else "-instnamer"
    result = driver.opt.run([namer, "-S", "-preserve-ll-uselistorder"], module)
    if result.returncode:
        raise InputError(f"{driver.opt.name} cannot read it: {gist(result.stderr)}")
    return PrintedModule(result.stdout.decode(errors="replace"))


def extract(driver: AnyDriver, module: PrintedModule, function: str) -> str:
    """Every value gets a name, by which it can be followed: `%12` becomes `%v12`."""
    text = module.alone(function)
    if isinstance(driver, OptDriver):
        return text
    return stepping.with_names(text, function, "v", "bb")


def resolve_name(wanted: str, names: list[str], where: object) -> str:
    """A C++ or Rust function goes by its symbol, its signature, or its path alone."""
    # A leading \01, as on Objective-C methods and asm labels, is no part of the symbol.
    for exact in (wanted, wanted.removeprefix("@").strip('"'), f"\x01{wanted}"):
        if exact in names:
            return exact
    signatures = {name: demangle(name) for name in names}
    paths = {name: signature.partition("(")[0] for name, signature in signatures.items()}
    for spellings in (signatures, paths):
        found = [name for name in names if _same(spellings[name], wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            listed = _listed(found, signatures)
            raise InputError(f"{where} has {len(found)} functions called {wanted!r}:{listed}")
    by_spelling = {spelling: name for name in names for spelling in (name, paths[name])}
    close = [by_spelling[each] for each in get_close_matches(wanted, by_spelling, _NAMES_SHOWN)]
    containing = [name for name in names if wanted.lower() in signatures[name].lower()]
    nearest = list(dict.fromkeys([*close, *containing]))
    hint = "The nearest are" if nearest else "It defines"
    listed = _listed(nearest or names, signatures)
    raise InputError(f"{where} defines no function {wanted!r}. {hint}:{listed}")


def _same(spelling: str, wanted: str) -> bool:
    return spelling.replace(" ", "") == wanted.replace(" ", "")


def _listed(names: list[str], signatures: dict[str, str]) -> str:
    lines = [n if signatures[n] == n else f"{n}  {signatures[n]}" for n in names[:_NAMES_SHOWN]]
    if len(names) > _NAMES_SHOWN:
        lines.append(f"and {len(names) - _NAMES_SHOWN:,} more")
    return "".join(f"\n  {line}" for line in lines)
