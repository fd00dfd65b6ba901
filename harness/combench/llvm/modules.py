"""Reads, checks, prints and links modules. Call these through `call_llvm`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding as llvm

from combench.errors import InputError
from combench.llvm.calls import LLVM_VERSION
from combench.llvm.formats import is_bitcode, producer_major
from combench.llvm.old_text import upgrade_assembly_calls, upgrade_text

_MESSAGE_LINES = 8
_MESSAGE_WIDTH = 200
_BITCODE_SECTIONS = (b".llvmbc", b".llvm.lto", b"__bitcode")


class Survey(NamedTuple):
    bitcode_bytes: int
    has_definitions: bool
    # Whether any definition is without `optnone`.
    is_measurable: bool


def read_module(path: Path) -> llvm.ModuleRef:
    return parse_module(path.read_bytes())


def parse_module(content: bytes) -> llvm.ModuleRef:
    """Parse, upgrade and verify bitcode or text. An `InputError` gives the cause, not the name."""
    module = _parse_bitcode(content) if is_bitcode(content) else _parse_text(content)
    try:
        module.verify()
    except RuntimeError as error:
        raise InputError(f"LLVM's verifier rejects it: {_brief(error)}") from None
    return module


def too_new(content: bytes) -> str | None:
    """The likely cause if reading fails, should the bitcode be newer than our LLVM."""
    major = producer_major(content)
    if major is None or major <= llvm.llvm_version_info[0]:
        return None
    return (
        f"it was written by LLVM {major}, which is newer than our LLVM {LLVM_VERSION}. Build it "
        f"with an older compiler, or measure it as it is with only --driver opt, of LLVM {major}"
    )


def printed_text(content: bytes) -> str:
    """The module as LLVM prints it, which is the only form that our own reader takes."""
    with parse_module(content) as module:
        return str(module)


def bitcode_of(content: bytes) -> bytes:
    with parse_module(content) as module:
        return bytes(module.as_bitcode())


def print_to_file(path: Path, target: Path) -> None:
    with read_module(path) as module:
        text = str(module)
    target.write_text(text, encoding="utf-8")


def survey(path: Path) -> Survey:
    content = path.read_bytes()
    with parse_module(content) as module:
        size = len(content if is_bitcode(content) else module.as_bitcode())
        defined = [function for function in module.functions if not function.is_declaration]
        return Survey(size, bool(defined), not all(map(_is_optnone, defined)))


def link(modules: Sequence[Path], target: Path) -> None:
    """Join the modules in order, as `llvm-link` does."""
    with _link_range(modules, llvm.create_context()) as linked:
        target.write_bytes(linked.as_bitcode())


def embedded_bitcode(content: bytes) -> bytes | None:
    """The bitcode section of a native object file, if it has one."""
    try:
        native = llvm.ObjectFileRef.from_data(content)
    except ValueError:
        raise InputError("it is a damaged object file. Build it again") from None
    for section in native.sections():
        if section.name() in _BITCODE_SECTIONS:
            return bytes(section.data())
    return None


def _link_range(modules: Sequence[Path], context: llvm.ContextRef) -> llvm.ModuleRef:
    if len(modules) == 1:
        content = modules[0].read_bytes()
        parse = _parse_bitcode if is_bitcode(content) else _parse_text
        return parse(content, context)
    # By halves, because llvmlite scans the whole destination for each module that it links in.
    middle = len(modules) // 2
    linked = _link_range(modules[:middle], context)
    later = _link_range(modules[middle:], context)
    try:
        linked.link_in(later)
    except RuntimeError as error:
        raise InputError(_brief(error)) from None
    return linked


def _parse_bitcode(content: bytes, context: llvm.ContextRef | None = None) -> llvm.ModuleRef:
    try:
        # Each in a context of its own, or LLVM would rename the types that it has seen before.
        return llvm.parse_bitcode(content, context or llvm.create_context())
    except RuntimeError as error:
        cause = _brief(error, skip=1)
    raise InputError(
        too_new(content) or f"its bitcode is truncated or damaged ({cause}). Build it again"
    )


def _parse_text(content: bytes, context: llvm.ContextRef | None = None) -> llvm.ModuleRef:
    # llvmlite takes only Unicode, and LLVM's escape for a byte suits strings and comments alike.
    text = re.sub(rb"[\x80-\xff]", lambda byte: b"\\%02X" % byte[0][0], content).decode()
    text = upgrade_assembly_calls(text)
    try:
        return llvm.parse_assembly(text, context or llvm.create_context())
    except RuntimeError as error:
        failure = error
    if (upgraded := upgrade_text(text)) != text:
        try:
            return llvm.parse_assembly(upgraded, context or llvm.create_context())
        except RuntimeError as error:
            failure = error
    cause = _brief(failure, skip=1).replace("<string>:", "line ", 1)
    raise InputError(f"LLVM {LLVM_VERSION} cannot parse it: {cause}")


def _is_optnone(function: llvm.ValueRef) -> bool:
    return any(b"optnone" in attributes.split() for attributes in function.attributes)


def _brief(error: RuntimeError, skip: int = 0) -> str:
    lines = str(error).strip().splitlines()[skip : skip + _MESSAGE_LINES]
    return "\n".join(line[:_MESSAGE_WIDTH] for line in lines)
