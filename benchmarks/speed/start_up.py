"""How soon a small command answers, against the import that any tool with DataFrames pays."""

import sys
from collections.abc import Iterator

from benchmarks.speed.race import COMBENCH, command, race
from benchmarks.speed.results import Result, at_most
from benchmarks.speed.setting import Setting

TEN_LINES = """\
define i32 @f(i32 %x, i32 %y) {
  %eight = mul i32 %x, 8
  %less = sub i32 %eight, 1
  %same = add i32 %y, 0
  %low = and i32 %same, 255
  %lower = and i32 %low, 15
  %test = icmp sge i32 %less, 1
  %chosen = select i1 %test, i32 %less, i32 %lower
  ret i32 %chosen
}
"""


def against_pandas(setting: Setting) -> Iterator[Result]:
    file = setting.scratch / "ten_lines.ll"
    file.write_text(TEN_LINES)
    contenders = [
        command(sys.executable, "-c", "import pandas"),
        command(*COMBENCH, "--help"),
        command(*COMBENCH, "combine", file),
    ]
    pandas, helping, combining = race(contenders, setting.rounds or 5)
    against = '`python -c "import pandas"`'
    yield Result("`combench --help`", against, helping, pandas, at_most(0.5))
    yield Result("`combench combine` on ten lines", against, combining, pandas, at_most(1.5))
