import pytest

import combench


@pytest.fixture
def combine():
    """`combench.combine` with the policies as keywords."""

    def call(module, *, max_iterations=None, **policies):
        return combench.combine(module, max_iterations=max_iterations, policies=policies)

    return call


@pytest.fixture
def blocks():
    """The lines of each named block in some LLVM text."""

    def of(text):
        found = {}
        for paragraph in text.replace("{\n", "\n\n").split("\n\n"):
            label, *lines = paragraph.split("\n")
            found[label.partition(":")[0]] = "\n".join(lines)
        return found

    return of
