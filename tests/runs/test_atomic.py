import os

import pytest

import combench
from combench.atomic import write_atomically


def test_output_goes_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_atomically(tmp_path / "link", b"page")
    assert (tmp_path / "target").read_bytes() == b"page"


def test_output_goes_into_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"page")
        assert reader.read() == b"page"


def test_reduce_needs_a_file_that_it_can_write_again(cases, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(combench.InputError, match="pipe is no regular file"):
        combench.reduce(cases / "late_flag.ll", "late_flag", output=pipe)
