"""How a run was made: the content of its `manifest.json`."""

from typing import Any, NotRequired, TypedDict

FORMAT_VERSION = 1


class InputEntry(TypedDict):
    corpus: str
    module: str
    sha256: str
    bitcode_bytes: int


class DriverEntry(TypedDict):
    driver: str
    variant: str
    # Its method, its LLVM version, its policies, and caveats that go with its figures.
    details: dict[str, Any]


class Manifest(TypedDict):
    format_version: int
    complete: bool
    created: str
    settings: dict[str, Any]
    # The names and paths that the user gave. A corpus's name does not lead back to a recipe.
    given: NotRequired[list[str]]
    inputs: list[InputEntry]
    drivers: list[DriverEntry]
    tools: dict[str, str]
    commit: str | None
    machine: dict[str, Any]


def driver_label(driver: str, variant: str) -> str:
    """The name under which a driver is shown, and by which `RUN:DRIVER` picks it."""
    return f"{driver}:{variant}" if variant else driver


def given_inputs(manifest: Manifest) -> list[str]:
    """What to name in order to measure the same inputs again."""
    return manifest.get("given") or list(dict.fromkeys(e["corpus"] for e in manifest["inputs"]))
