"""Generates the matcher and compiles the core. All else about the package is in pyproject.toml."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

BUILD = Path("build").absolute()
CORE = ("ir", "facts", "combiner")
# mypyc reads the types of these too. All else that the core imports is `Any` to it.
IMPORTED = ("records", "errors.py")
# These run once, and options go to workers by pickle.
INTERPRETED = ("__init__.py", "catalogue.py", "options.py")
MATCHER = "combench/combiner/builtin_matcher.py"
OPTIMISATION = "2"
# Calls within the core then go direct, and not through the dynamic linker's table.
C_FLAGS = ["-fvisibility=hidden"]

_PRINT_MATCHER = (
    "import sys; sys.path.insert(0, sys.argv[1]);"
    "from combench.combiner.matching import builtin_matcher_source;"
    "sys.stdout.buffer.write(builtin_matcher_source().encode())"
)


class BuildPython(build_py):
    """An editable installation gets no matcher and no compiled core, which would go stale."""

    def run(self) -> None:
        if self.editable_mode:
            return super().run()
        # setuptools would ship whatever an earlier build left here.
        shutil.rmtree(Path(self.build_lib, "combench"), ignore_errors=True)
        super().run()
        source = subprocess.check_output(
            [sys.executable, "-B", "-c", _PRINT_MATCHER, self.build_lib]
        )
        Path(self.build_lib, MATCHER).write_bytes(source)
        return None


class BuildCore(build_ext):
    """Runs mypyc only when a wheel is built, and only if the core's content has changed."""

    def run(self) -> None:
        if self.editable_mode:
            self.extensions = []
            return
        package = Path(self.build_lib).absolute()
        compiled = BUILD / "core" / fingerprint(package)
        if not compiled.exists():
            shutil.rmtree(compiled.parent, ignore_errors=True)
            compile_core(package, compiled.with_name("work")).rename(compiled)
        shutil.copytree(compiled, package, dirs_exist_ok=True)


def sources(package: Path, parts: tuple[str, ...]) -> list[Path]:
    """The Python files of `parts`, relative to `package`."""
    places = [package / "combench" / part for part in parts]
    files = [file for at in places for file in ([at] if at.is_file() else at.rglob("*.py"))]
    return sorted(file.relative_to(package) for file in files)


def fingerprint(package: Path) -> str:
    tools = [sys.version, sysconfig.get_config_var("EXT_SUFFIX"), version("mypy")]
    flags = [os.environ.get(name) for name in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")]
    files = {file: (package / file).read_bytes() for file in sources(package, CORE + IMPORTED)}
    ingredients = repr([tools, flags, files, Path(__file__).read_bytes()])
    return hashlib.sha256(ingredients.encode()).hexdigest()[:16]


def compile_core(package: Path, work: Path) -> Path:
    """Returns a folder with the extension modules, laid out as the package is."""
    from mypyc.build import mypycify

    # A copy of just these layers keeps mypy from following `combench/__init__.py` into pandas.
    for file in sources(package, CORE + IMPORTED):
        (work / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(package / file, work / file)
    (work / "combench/__init__.py").touch()
    files = [str(file) for file in sources(work, CORE) if file.name not in INTERPRETED]
    with chdir(work):
        library, *stubs = mypycify(
            ["--config-file=", "--ignore-missing-imports", "--no-site-packages", *files],
            opt_level=OPTIMISATION,
            debug_level="0",
            multi_file=True,
            group_name="combench.core",
        )
        library.include_dirs.append("build/combench")  # where a dotted group's headers go
        library.extra_compile_args = [*library.extra_compile_args, *C_FLAGS]
        build_in_parallel([library, *stubs], Path("lib"))
    return work / "lib"


def build_in_parallel(extensions: list[Extension], folder: Path) -> None:
    """setuptools compiles the files of one extension in turn, and nearly all are in one."""
    compiler = c_compiler()

    def compile_file(extension: Extension, file: str) -> list[str]:
        flags = extension.extra_compile_args
        return compiler.compile([file], include_dirs=extension.include_dirs, extra_postargs=flags)

    owners = {file: extension for extension in extensions for file in extension.sources}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        longest_first = sorted(owners, key=os.path.getsize, reverse=True)
        objects = {file: pool.submit(compile_file, owners[file], file) for file in longest_first}
        for extension in extensions:
            name = extension.name.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX")
            parts = [part for file in extension.sources for part in objects[file].result()]
            compiler.link_shared_object(parts, str(folder / name))


def c_compiler():
    # Once setuptools is imported, these are its own copies.
    from distutils.ccompiler import new_compiler
    from distutils.sysconfig import customize_compiler

    compiler = new_compiler()
    customize_compiler(compiler)
    compiler.add_include_dir(sysconfig.get_path("include"))
    compiler.add_include_dir(sysconfig.get_path("platinclude"))
    return compiler


def can_compile() -> bool:
    from setuptools.errors import CCompilerError, ExecError

    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("trial.c").write_text("#include <Python.h>\n")
        try:
            compiler = c_compiler()
            compiler.link_shared_object(compiler.compile(["trial.c"]), "./trial.so")
        except (CCompilerError, ExecError, OSError) as error:
            print(f"combench's core stays interpreted, since C does not compile: {error}")
            return False
    return True


BUILD.mkdir(exist_ok=True)
setup(
    # It stands for what mypyc will make, so that the wheel is tagged with this platform.
    ext_modules=[Extension("combench.core", [])] if can_compile() else [],
    cmdclass={"build_py": BuildPython, "build_ext": BuildCore},
    options={"egg_info": {"egg_base": BUILD.name}},
)
