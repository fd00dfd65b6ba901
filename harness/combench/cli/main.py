"""The `combench` program: its commands and its exit status."""

import atexit
import gc
import os
import signal
import sys
import traceback
from io import TextIOWrapper
from typing import cast

import typer

from combench.cli import (
    caps,
    combine,
    compare,
    conformance,
    corpus,
    explain,
    generate,
    history,
    report,
    rules,
    run,
    table,
)
from combench.errors import InputError, explain_os_errors

# Plain help, because importing rich takes longer than all the rest of `--help`.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def combench() -> None:
    """Show how an instruction combiner reaches its fixpoint.

    Exit status: 0 for success, 1 for a finding, 2 for bad usage or input.
    """


app.command()(run.run)
app.command()(table.table)
app.command()(combine.combine)
app.command()(compare.compare)
app.command()(compare.baseline)
app.command()(history.history)
app.command()(report.report)
app.command()(caps.caps)
app.command()(explain.explain)
app.command()(explain.reduce)
app.command()(generate.generate)
app.command()(generate.growth)
app.command()(conformance.conformance)
app.add_typer(corpus.app, name="corpus")
app.add_typer(rules.app, name="rules")


def main() -> None:
    # Being terminated cleans up just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python's last collections would walk all of pandas, which takes longer than storing a run.
    atexit.register(gc.freeze)
    # A broken pipe or a full disk then shows within the command, and not as Python ends.
    cast(TextIOWrapper, sys.stdout).reconfigure(line_buffering=True)
    try:
        with explain_os_errors():
            app(prog_name="combench")
    except SystemExit as ending:
        # typer's status for a reader that has left, 1, would read as a finding.
        is_unread = isinstance(ending.__context__, BrokenPipeError)
        sys.exit(128 + signal.SIGPIPE if is_unread else ending.code)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        # Python's own status for this, 1, would read as a finding.
        traceback.print_exc()
        sys.exit(os.EX_SOFTWARE)
