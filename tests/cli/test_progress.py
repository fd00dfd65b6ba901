import io
import sys
from threading import Event

from combench.progress import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.drawn = Event()

    def isatty(self):
        return True

    def write(self, text):
        if text:
            self.drawn.set()
        return super().write(text)


def test_the_bar_shows_while_the_first_step_is_under_way(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    steps = (terminal.drawn.wait(60) for _ in range(1))
    assert list(progress(steps, "Staging", 1)) == [True]
    assert "Staging:   0%" in terminal.getvalue()
    assert "1/1" in terminal.getvalue()
