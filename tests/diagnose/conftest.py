import pytest


@pytest.fixture
def write(tmp_path):
    def to(name, text):
        path = tmp_path / name
        path.write_text(text)
        return path

    return to


@pytest.fixture
def undoing_rules(write):
    """Two rules that undo each other, and a function that they meet on."""
    rules = "to_sub: xor(x, 127) -> sub(127, x)\nto_xor: sub(127, x) -> xor(x, 127)\n"
    function = """
    define i32 @f(i32 %x, i32 %other) {
      %y = xor i32 %x, 127
      %z = mul i32 %y, %other
      %w = udiv i32 %z, %x
      ret i32 %w
    }"""
    return write("loop.ll", function), write("loop.rules", rules)
