"""The `python` driver: our own combiner, on pieces of LLVM's printed text."""

import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from combench.combiner.module import combine_module
from combench.combiner.options import CombinerOptions
from combench.corpus.cache import cached, file_digest, key_of
from combench.drivers import cutting
from combench.drivers.protocol import Shard, Snapshot
from combench.errors import InputError
from combench.ir.module import unescape
from combench.llvm.calls import LLVM_VERSION, call_llvm
from combench.llvm.modules import print_to_file
from combench.records.limits import Limits
from combench.records.manifest import DriverEntry
from combench.records.measures import Execution, Failure, Measurement, StopReason

_CUTTER = file_digest(Path(cutting.__file__))


@dataclass(frozen=True)
class PythonDriver:
    options: CombinerOptions
    limits: Limits
    variant: str = ""

    def describe(self) -> DriverEntry:
        rule_files = {
            file.path: hashlib.sha256(file.text.encode()).hexdigest()
            for file in self.options.rule_files
        }
        details = {
            "policies": dict(self.options.policies),
            "rule_files": rule_files,
            "disabled_rules": sorted(self.options.disabled_rules),
        }
        return {"driver": "python", "variant": self.variant, "details": details}

    def prepare(self, snapshot: Snapshot) -> int:
        with ZipFile(_pieces_of(snapshot.path)) as pieces:
            return len(pieces.namelist())

    def shards(self, snapshot: Snapshot) -> Iterator[Shard]:
        with ZipFile(_pieces_of(snapshot.path)) as pieces:
            for name in pieces.namelist():
                yield partial(self._measure, pieces.read(name))

    def _measure(self, compressed: bytes) -> Measurement:
        piece = zlib.decompress(compressed)
        try:
            return self._combine(piece)
        except Exception:
            return self._combine_one_by_one(piece)

    def _combine(self, piece: bytes) -> Measurement:
        combined = combine_module(piece.decode(), self.options, self.limits, emit=False)
        return Measurement(combined.executions, combined.rules)

    def _combine_one_by_one(self, piece: bytes) -> Measurement:
        """A fault of ours costs only the function that shows it."""
        whole = Measurement()
        for spelling, alone in cutting.single_functions(BytesIO(piece)):
            try:
                measurement = self._combine(alone)
                whole.executions += measurement.executions
                whole.rules += measurement.rules
            except Exception as error:
                name = unescape(spelling).decode(errors="backslashreplace")
                whole.executions.append(Execution(name, [], StopReason.CRASH))
                cause = str(error) if isinstance(error, InputError) else repr(error)
                whole.failures.append(Failure(StopReason.CRASH, cause, name))
        return whole


def _pieces_of(module: Path) -> Path:
    key = key_of(file_digest(module), LLVM_VERSION, _CUTTER)
    return cached(f"pieces/{key}.zip", partial(_write_pieces, module))


def _write_pieces(module: Path, target: Path) -> None:
    # Beside the cache, since the system's temporary folder may be memory.
    with tempfile.NamedTemporaryFile(dir=target.parent, suffix=".partial") as printed:
        call_llvm(partial(print_to_file, module, Path(printed.name)))
        with Path(printed.name).open("rb") as text, ZipFile(target, "w") as pieces:
            for number, piece in enumerate(cutting.cut(text)):
                # Compressed here, so that they stay so on their way to a worker.
                pieces.writestr(str(number), zlib.compress(piece, 1))
