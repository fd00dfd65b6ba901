import codecs
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

from combench.corpus.admission import admit
from combench.corpus.content import MAX_FILE_BYTES
from combench.corpus.files import corpus_at
from combench.corpus.modules import UniqueNames
from combench.errors import InputError


def text_of(name):
    return f"define i32 @{name}(i32 %x) {{\n  ret i32 %x\n}}\n"


def bitcode_of(name):
    return llvm.parse_assembly(text_of(name)).as_bitcode()


def zig(folder, *arguments):
    subprocess.run([sys.executable, "-m", "ziglang", *arguments], cwd=folder, check=True)


def compile_object(folder, name, *flags):
    (folder / f"{name}.c").write_text(f"int {name}(int x) {{ return x + 1; }}")
    zig(folder, "clang", "--target=x86_64-linux-gnu", "-O2", "-c", *flags, f"{name}.c")
    return folder / f"{name}.o"


def test_a_broken_file_in_a_folder_spares_the_others(tmp_path, admitted, functions):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/b.bc").write_bytes(bitcode_of("b"))
    (tmp_path / "a.ll").write_text(text_of("a"))
    (tmp_path / "cut.bc").write_bytes(bitcode_of("c")[:600])
    (tmp_path / "gone.bc").symlink_to("nowhere")
    (tmp_path / "notes.txt").write_text("not a module")
    corpus = admitted(tmp_path)
    assert functions(corpus) == {"a.ll": ["a"], "deep/b.bc": ["b"]}
    assert sorted(corpus.rejected) == ["cut.bc", "gone.bc"]


def test_a_file_with_several_names_counts_once_and_a_copy_counts_again(tmp_path, admitted):
    for name in ("a.ll", "copy.ll"):
        (tmp_path / name).write_text(text_of("a"))
    (tmp_path / "hard.ll").hardlink_to(tmp_path / "a.ll")
    (tmp_path / "soft.ll").symlink_to("a.ll")
    assert [module.name for module in admitted(tmp_path).modules] == ["a.ll", "copy.ll"]


def test_text_as_windows_saves_it_is_the_clean_file(tmp_path, admitted):
    (tmp_path / "clean.ll").write_text(text_of("f"))
    (tmp_path / "saved.ll").write_text(text_of("f"), encoding="utf-8-sig", newline="\r\n")
    clean, saved = admitted(tmp_path).modules
    assert saved.sha256 == clean.sha256


def test_bytes_that_are_not_utf8_keep_their_value(tmp_path, admitted):
    (tmp_path / "a.ll").write_bytes(b'; caf\xe9\n@s = constant [2 x i8] c"\xe9\xff"\n')
    assert len(admitted(tmp_path / "a.ll").modules) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (bitcode_of("f")[:-40], "damaged"),
        (text_of("f")[:-3].encode(), "cannot parse it: line 2"),
        (text_of("f").encode("utf-16"), "UTF-16"),
        (text_of("f").encode("utf-16-be"), "UTF-16"),
        (codecs.encode(b"compressed" * 9, "zlib") + b"\0", "neither LLVM bitcode nor text"),
        (b"\x7fELF and no more", "damaged object"),
        (b"!<arch>\nhalf a header", "archive is truncated"),
        (b"define void @f() noinline optnone {\n ret void\n}", "all its functions are optnone"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, admitted, content, cause):
    (tmp_path / "bad.bc").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.bc: .*{cause}"):
        admitted(tmp_path / "bad.bc")


def from_llvm_23(bitcode):
    """Renames the producer, and cuts the module off in place of a record that is unknown."""
    bits = f"{int.from_bytes(bitcode[:64], 'little'):0512b}"
    last_letter_and_major = "{:06b}{:06b}{:06b}".format
    bits = bits.replace(last_letter_and_major(54, 54, 38), last_letter_and_major(55, 54, 38))
    return int(bits, 2).to_bytes(64, "little") + bitcode[64:-400]


def test_newer_bitcode_is_named_and_left_to_a_newer_opt(tmp_path, admitted, pool):
    (tmp_path / "new.bc").write_bytes(from_llvm_23(bitcode_of("f")))
    with pytest.raises(InputError, match=r"new.bc: it was written by LLVM 23, which is newer"):
        admitted(tmp_path / "new.bc")
    assert admit(corpus_at(tmp_path), pool, trust_newer=True).modules[0].name == "new.bc"


def test_the_verifier_speaks_for_invalid_ir(cases, admitted):
    with pytest.raises(InputError, match=r"invalid_ssa.ll: .*does not dominate all uses"):
        admitted(cases / "invalid_ssa.ll")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path, admitted):
    with (tmp_path / "huge.bc").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="past the size limit of 4 GiB"):
        admitted(tmp_path / "huge.bc")


def test_an_object_needs_embedded_bitcode(tmp_path, admitted, functions):
    compile_object(tmp_path, "plain")
    compile_object(tmp_path, "embedded", "-fembed-bitcode")
    corpus = admitted(tmp_path)
    assert functions(corpus) == {"embedded.o": ["embedded"]}
    assert "native object with no bitcode" in corpus.rejected["plain.o"]


def test_a_linked_object_gives_each_of_its_modules(tmp_path, admitted, functions):
    parts = [compile_object(tmp_path, name, "-fembed-bitcode") for name in ("one", "two")]
    zig(tmp_path, "ld.lld", "-r", *parts, "-o", "both.o")
    assert functions(admitted(tmp_path / "both.o")) == {"both.o": ["one"], "both.o#2": ["two"]}


@pytest.mark.parametrize("form", ["--format=gnu", "--format=bsd", "--format=darwin", "--thin"])
def test_an_archive_gives_its_members(tmp_path, admitted, functions, form):
    (tmp_path / "a name longer than the field.o").write_bytes(bitcode_of("first"))
    compile_object(tmp_path, "second", "-fembed-bitcode")
    zig(tmp_path, "ar", form, "qc", "lib.a", "a name longer than the field.o", *["second.o"] * 2)
    assert functions(admitted(tmp_path / "lib.a")) == {
        "lib.a(a name longer than the field.o)": ["first"],
        "lib.a(second.o)": ["second"],
        "lib.a(second.o)#2": ["second"],
    }


def test_link_joins_a_program_and_refuses_two(tmp_path, admitted, functions):
    for name in "abc":
        (tmp_path / f"{name}.ll").write_text(text_of(name))
    assert functions(admitted(tmp_path, linked=True)) == {"linked": ["a", "b", "c"]}
    (tmp_path / "again.bc").write_bytes(bitcode_of("c"))
    with pytest.raises(InputError, match=r"does not link: .*'c'.*multiply defined"):
        admitted(tmp_path, linked=True)


def test_an_unknown_corpus_gets_the_nearest_name(admitted):
    with pytest.raises(InputError, match=r"unknown corpus 'sqlit'.*Did you mean sqlite\?"):
        admitted("sqlit")


def test_source_code_is_refused_with_the_command_that_compiles_it(tmp_path, admitted):
    (tmp_path / "parser.c").write_text("int next(void) { return 1; }")
    with pytest.raises(InputError, match=r"clang -O3 .* -emit-llvm -c parser\.c"):
        admitted(tmp_path / "parser.c")


def test_a_numbered_namesake_takes_no_other_name():
    given = ["m", "m", "m#2", "m#3", "m"]
    assert list(map(UniqueNames(), given)) == ["m", "m#2", "m#2#2", "m#3", "m#4"]
