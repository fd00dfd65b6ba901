"""Runs functions as machine code under llvmlite's JIT. Call `run_natively` in a child process."""

import ctypes
import mmap
import struct

import llvmlite.binding as llvm

from behaviour.oracle import syntax
from behaviour.oracle.machine import BUFFER, BUFFER_CONTENT, Module

_SLOT = 64  # bytes for each argument, and for each value that is shown
_MAX_SHOWN = 1024


def run_natively(text, inputs):
    """For each function's each input: the values that it shows, its result last, and the buffer."""
    module = Module(text)
    engine = _compile(_with_entry_points(text, module, inputs))
    arguments, shown = (mmap.mmap(-1, _SLOT * _MAX_SHOWN) for _ in range(2))
    cursor = ctypes.c_uint64.from_address(engine.get_global_value_address("cursor"))
    fresh_memory = {BUFFER: BUFFER_CONTENT, **_variables(module, engine)}
    results = {}
    for name, rows in inputs.items():
        entry = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address(f"run.{name}"))
        results[name] = []
        for row in rows:
            arguments[: _SLOT * len(row)] = packed(row)
            for address, content in fresh_memory.items():
                ctypes.memmove(address, content, len(content))
            cursor.value = _address(shown)
            entry(_address(arguments))
            count = cursor.value - _address(shown)
            results[name].append((shown[:count], ctypes.string_at(BUFFER, len(BUFFER_CONTENT))))
    return results


def map_buffer():
    """Put memory where the oracle's buffer lies, so that addresses in it can be compared."""
    call = ctypes.CDLL(None).mmap
    call.restype, call.argtypes = ctypes.c_size_t, [ctypes.c_size_t] * 2 + [ctypes.c_long] * 4
    access, kind = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    assert call(BUFFER, mmap.PAGESIZE, access, kind, -1, 0) == BUFFER


def packed(values):
    """Each value in a slot: a lane as 128 bits, and a float as a double with one NaN for all."""

    def slot(value):
        if isinstance(value, float):
            return struct.pack("<d", value if value == value else float("nan")).ljust(_SLOT, b"\0")
        lanes = value if isinstance(value, tuple) else (value,)
        return b"".join(lane.to_bytes(16, "little") for lane in lanes)

    return b"".join(slot(value).ljust(_SLOT, b"\0") for value in values)


def _variables(module, engine):
    """The first content of each global that a function can change, by its address."""
    sizes = {
        engine.get_global_value_address(name[1:]): syntax.size(syntax.typed(rest)[0])
        for name, (kind, rest) in module.globals.items()
        if kind == "global"
    }
    return {address: ctypes.string_at(address, size) for address, size in sizes.items()}


def _address(memory):
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _slot_type(type):
    return "double" if type in ("float", "double") else type.replace(syntax.lane(type), "i128")


def _converted(name, value, source, target):
    if source == target:
        return f"  {name} = bitcast {source} {value} to {target}"
    widens = syntax.width(source) < syntax.width(target)
    cast = "zext" if widens else "trunc"
    if "ptr" in (source, target):
        cast = "ptrtoint" if widens else "inttoptr"
    if "double" in (source, target):
        cast = "fpext" if widens else "fptrunc"
    return f"  {name} = {cast} {source} {value} to {target}"


def _showing(type, value):
    lines = [_converted("%wide", value, type, slot := _slot_type(type))]
    if slot == "double":
        lines += [
            "  %is_nan = fcmp uno double %wide, 0.0",
            "  %plain = select i1 %is_nan, double 0x7FF8000000000000, double %wide",
        ]
    return [
        *lines,
        "  %at = load ptr, ptr @cursor",
        "  store <4 x i128> zeroinitializer, ptr %at",
        f"  store {slot} {'%plain' if slot == 'double' else '%wide'}, ptr %at",
        f"  %next = getelementptr i8, ptr %at, i64 {_SLOT}",
        "  store ptr %next, ptr @cursor",
        "  ret void\n}",
    ]


def _with_entry_points(text, module, names):
    lines = ["@cursor = global ptr null"]
    for line in text.split("\n"):
        if line.startswith("declare void @use."):
            head, type, _ = syntax.bracketed(line.removeprefix("declare "))
            lines += [f"define {head}({type} %value) {{", *_showing(type, "%value")]
        elif not line.startswith(("target ", "source_filename")):
            lines.append(line)
    for name in names:
        function, arguments = module.function(name), []
        lines.append(f'define void @"run.{name}"(ptr %slots) {{')
        for index, type in enumerate(function.parameters.values()):
            lines += [
                f"  %at{index} = getelementptr i8, ptr %slots, i64 {index * _SLOT}",
                f"  %slot{index} = load {_slot_type(type)}, ptr %at{index}",
                _converted(f"%argument{index}", f"%slot{index}", _slot_type(type), type),
            ]
            arguments.append(f"{type} %argument{index}")
        lines.append(f"  %result = call {function.type} {name}({', '.join(arguments)})")
        lines += _showing(function.type, "%result")
    return "\n".join(lines)


def _compile(text):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # For the helpers that divide 128-bit integers.
    llvm.load_library_permanently("libgcc_s.so.1")
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), machine)
    engine.finalize_object()
    return engine
