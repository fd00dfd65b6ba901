import pytest

from combench.rules.parser import parse_rules


@pytest.fixture
def rule():
    def parse(text):
        (only,) = parse_rules(f"mine: {text}", "mine.rules")
        return only

    return parse


@pytest.fixture
def rule_file(tmp_path):
    def write(*lines):
        path = tmp_path / "mine.rules"
        path.write_text("\n".join(lines) + "\n")
        return path

    return write
