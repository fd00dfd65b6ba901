import json

import pytest

from combench.corpus.imported import import_corpus
from combench.errors import InputError
from combench.llvm.modules import read_module

SOURCE = '#include "name.h"\nint NAME(int x) { return x + 1; }\n'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/name.h").write_text("#ifndef NAME\n#define NAME plain\n#endif\n")
    (tmp_path / "a.c").write_text(SOURCE)
    (tmp_path / "flags.rsp").write_text('-I"my headers"\r\n@inner.rsp', encoding="utf-8-sig")
    (tmp_path / "inner.rsp").write_text("-DNAME=answered")
    return tmp_path


def write_database(project, *entries):
    path = project / "compile_commands.json"
    path.write_text(json.dumps([{"directory": str(project), "file": "a.c"} | e for e in entries]))
    return path


@pytest.mark.parametrize(
    ("entry", "function"),
    [
        ({"arguments": ["cc", "-I", "my headers", "-c", "a.c", "-o", "a.o"]}, "plain"),
        ({"command": "/no/such/ccache gcc-99 -I'my headers' -O0 -g -c a.c -oa.o"}, "plain"),
        ({"command": "cmake -E env A=1 sccache cc @flags.rsp -c a.c"}, "answered"),
        ({"command": "gcc @flags.rsp -fconserve-stack -fipa-pta -flto=8 -Werror a.c"}, "answered"),
        ({"command": "g++ @flags.rsp -c a.c"}, "_Z8answeredi"),
        ({"command": "cc @flags.rsp -include 'my headers/name.h' -c a.c"}, "answered"),
        ({"command": "cc @flags.rsp -DX=$(touch\\ ran) -c a.c > log && touch ran"}, "answered"),
        (
            {
                "command": "cc @flags.rsp -MD -MF a.d -MT a.o -Wp,-MMD,b.d -save-temps --coverage "
                "-ftime-trace=t.json -gsplit-dwarf -Xclang -dependency-file -Xclang c.d -c a.c"
            },
            "answered",
        ),
    ],
)
def test_a_command_is_replayed_without_touching_the_tree(
    project, pool, admitted, functions, entry, function
):
    database = write_database(project, entry)
    before = sorted(project.rglob("*"))
    import_corpus(database, "mine", pool)
    assert functions(admitted("mine")) == {"a.c": [function]}
    assert sorted(project.rglob("*")) == before


def test_no_pass_has_run_on_an_imported_unit(project, pool):
    database = write_database(project, {"command": "cc -O2 @flags.rsp -c a.c"})
    [module] = import_corpus(database, "mine", pool).modules
    assert "alloca" in str(read_module(module.path))


def test_failed_units_are_listed_and_the_rest_go_on(project, cli, empty_cache):
    (project / "loop.rsp").write_text("@loop.rsp")
    database = write_database(
        project,
        {"command": "cc @flags.rsp -c a.c"},
        {"command": "cc -c a.c"},
        {"command": "cc @loop.rsp -c a.c"},
        {"command": "cc -DX=\0 -c a.c"},
    )
    imported = cli("corpus", "import", database, "--name", "mine")
    assert imported.returncode == 1
    assert "a.c#2: it does not compile: a.c:1:10: fatal error: 'name.h' file" in imported.stderr
    assert "a.c#3: it does not compile: its response files nest" in imported.stderr
    assert "a.c#4: it does not compile: its command has a NUL" in imported.stderr
    assert "1 module" in next(x for x in cli("corpus", "list").stdout.splitlines() if "mine" in x)
    assert cli("corpus", "clear").returncode == 0
    assert "mine" not in cli("corpus", "list").stdout


def test_a_failed_import_keeps_the_former_one(project, pool, admitted, functions):
    import_corpus(write_database(project, {"command": "cc @flags.rsp -c a.c"}), "mine", pool)
    with pytest.raises(InputError, match=r"no unit of .* compiles"):
        import_corpus(write_database(project, {"command": "cc -c a.c"}), "mine", pool)
    assert functions(admitted("mine")) == {"a.c": ["answered"]}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("[{", "mine", "not valid JSON"),
        ("[]", "mine", "lists no source file"),
        ('[{"file": "a.c"}]', "mine", "0.directory: Field required"),
        ("[]", "../up", "no name for a corpus"),
        ("[]", "sqlite", "name of a shipped corpus"),
    ],
)
def test_bad_input_is_refused(tmp_path, pool, content, name, cause):
    (tmp_path / "compile_commands.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        import_corpus(tmp_path, name, pool)
