"""`combench generate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from combench.diagnose import generators

Kind = Annotated[str, Argument(metavar="KIND", help=f"One of {', '.join(generators.GENERATORS)}.")]


def generate(
    kind: Kind,
    size: Annotated[int, Argument(metavar="N", help="The number of rungs or loads.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="Default: stdout.")
    ] = None,
) -> None:
    """Write a stress input as LLVM text."""
    text = generators.generate(kind, size)
    if output is None or output == Path("-"):
        sys.stdout.write(text)
    else:
        output.write_text(text, encoding="utf-8")
