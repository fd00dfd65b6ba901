"""Turns one of a project's compile commands into one that writes unoptimised bitcode.

Nothing that the command names is run: our clang takes the place of its launcher and compiler.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from combench.corpus.compile_commands import CompileCommand, resolve, split_words
from combench.corpus.compiler import NO_PASSES, CompileError, Compiler
from combench.errors import InputError

MAX_RESPONSE_FILE_DEPTH = 16

_SHELL_OPERATOR = re.compile(r"&&|\|\|?|;|\d?>.*")
_CROSS_COMPILER = re.compile(r"(\w+(?:-\w+){1,3})-(?:gcc|g\+\+|clang|clang\+\+)(?:-[\d.]+)?")
_REFUSED = re.compile(r"(?:unknown argument:?|unsupported option) '([^']+)'")
_REFUSED_VALUE = re.compile(r"unsupported argument '([^']+)' to option '([^']+)'")

# These write files, load code, or choose a result other than one module of bitcode.
_DROPPED_WITH_VALUE = frozenset(
    [
        "-o",
        "--output",
        "-MF",
        "-MT",
        "-MQ",
        "-MJ",
        "-include-pch",
        "-dependency-file",
        "-dependency-dot",
        "-load",
        "-plugin",
        "-add-plugin",
        "--serialize-diagnostics",
        "-serialize-diagnostics",
        "-gen-cdb-fragment-path",
        "-index-store-path",
        "-dumpbase",
        "-dumpbase-ext",
        "-dumpdir",
        "-aux-info",
        "-wrapper",
        "--param",
        "-mllvm",
        "-Xlinker",
        "-Xassembler",
    ]
)
_DROPPED = re.compile(
    r"-[cSE]|-o(?!bj).+|--output=.*|-M.*|--write-(user-)?dependencies|-Wp,-M.*|-W[al],.*"
    r"|-Werror.*|-pedantic-errors|--?save-(temps|stats).*|--?coverage|-gsplit-dwarf.*|-emit-.*"
    r"|--?specs=.*|--param=.*|-f(lto|fat-lto|embed-bitcode|thin-?l|syntax-only|plugin|pass-plugin"
    r"|profile|cs-profile|test-coverage|coverage|time-trace|stack-usage|dump-|opt-info|deps-"
    r"|callgraph-info|save-optimization|optimization-record|proc-stat|crash-diag|module-output"
    r"|module-mapper|modules-cache-path|modules-ts).*"
)
_UNOPTIMISED = ("-O0", "-Og")


def replay(compiler: Compiler, command: CompileCommand, target: Path) -> None:
    if not command.directory.is_dir():
        raise InputError(f"its directory {command.directory} does not exist")
    program, arguments = _split_program(command)
    arguments = [*_target_of(program), *_harmless(_expanded(arguments, command.directory))]
    levels = [word for word in arguments if word.startswith("-O")]
    # At -O0 clang would mark every function optnone.
    level = ["-O3"] if not levels or levels[-1] in _UNOPTIMISED else []
    extra = [*level, *NO_PASSES, "-fno-crash-diagnostics"]
    while True:
        try:
            return compiler.run(
                [*arguments, *extra], command.directory, target, cxx="++" in program
            )
        except CompileError as error:
            refused = _refused_flags(str(error))
            if refused.isdisjoint(arguments):
                raise
            arguments = [word for word in arguments if word not in refused]


def _split_program(command: CompileCommand) -> tuple[str, list[str]]:
    """The compiler is the last word before the first flag or the source, after any launchers."""
    words = command.words()
    for position, word in enumerate(words[1:], 1):
        if word.startswith(("-", "@")) or resolve(command.directory, word) == command.source:
            if words[position - 1].endswith("cmake") and word == "-E":
                continue
            return Path(words[position - 1]).name, words[position:]
    raise InputError("its command does not name that source file")


def _target_of(program: str) -> list[str]:
    cross = _CROSS_COMPILER.fullmatch(program)
    return [f"--target={cross[1]}"] if cross else []


def _expanded(words: list[str], directory: Path, depth: int = 0) -> Iterator[str]:
    for word in words:
        if _SHELL_OPERATOR.fullmatch(word):
            return
        if not word.startswith("@"):
            yield word
        elif word.endswith(".modmap") and not (directory / word[1:]).exists():
            continue  # CMake writes these only during the build
        elif depth < MAX_RESPONSE_FILE_DEPTH:
            yield from _expanded(_response_file(directory, word[1:]), directory, depth + 1)
        else:
            raise InputError(f"its response files nest more than {MAX_RESPONSE_FILE_DEPTH} deep")


def _response_file(directory: Path, name: str) -> list[str]:
    try:
        text = (directory / name).read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"its response file {name} cannot be read: {error.strerror}") from None
    return split_words(text)


def _harmless(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        prefix = [word] if word in ("-Xclang", "-Xpreprocessor") else []
        flag = next(words, "") if prefix else word
        if flag in _DROPPED_WITH_VALUE or (prefix and flag in ("-MD", "-MMD")):
            if next(words, "") in prefix:
                next(words, "")
        elif flag == "-include" and not prefix:
            # Past the driver, which would load another compiler's precompiled header instead.
            yield from ("-Xclang", flag, "-Xclang", next(words, ""))
        elif flag in ("-I", "-D", "-U", "-isystem", "-iquote", "-x") and not prefix:
            yield from (flag, next(words, ""))
        elif not _DROPPED.fullmatch(flag):
            yield from (*prefix, flag)


def _refused_flags(complaint: str) -> set[str]:
    """The flags that only gcc knows."""
    values = {option + value for value, option in _REFUSED_VALUE.findall(complaint)}
    return values | set(_REFUSED.findall(complaint))
