"""Runs notebooks, and stores their output unless told only to check them.

Each notebook reads its corpora from the environment variable CORPUS, if that is set.
"""

import argparse
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config


def execute(path):
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": path.parent}}
    with tempfile.TemporaryDirectory() as sockets:
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}})
        NotebookClient(
            notebook, kernel_name="python3", record_timing=False, resources=resources, config=config
        ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # Progress goes to stderr. It differs each time, and may name this machine's paths.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--check", action="store_true", help="leave the files as they are")
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        print(f"Running {path}", flush=True)
        notebook = execute(path)
        if not arguments.check:
            nbformat.write(notebook, path)
