import io
import tarfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from combench.corpus.cache import cached, file_digest
from combench.corpus.recipe import read_recipe, shipped_recipes
from combench.corpus.unpack import unpack
from combench.errors import InputError


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A recipe for a wheel in a folder, which is all that pip is allowed to see."""
    wheel = tmp_path / "index/demo-1.0-py3-none-any.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as files:
        files.writestr("demo/one.c", '#include "config.h"\nint NAME(int x) { return x * 2; }')
        files.writestr("demo-1.0.dist-info/METADATA", "Name: demo\nVersion: 1.0\n")
        files.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheel.parent))
    recipe = tmp_path / "demo.toml"
    recipe.write_text(f"""
        [source]
        registry = "pypi"
        package = "demo"
        version = "1.0"
        wheel = "any"
        sha256 = "{file_digest(wheel)}"
        generated = {{ "demo/config.h" = "#define NAME twice" }}
        [[build]]
        directory = "demo"
        files = ["*.c"]
    """)
    return recipe, wheel


def test_a_warm_recipe_needs_no_registry(published, admitted, functions):
    recipe, wheel = published
    cold = admitted(recipe)
    assert functions(cold) == {"one.c": ["twice"]}
    wheel.unlink()
    assert admitted(recipe) == cold


def test_a_wrong_hash_is_refused_and_leaves_nothing(published, admitted, empty_cache):
    recipe, wheel = published
    recipe.write_text(recipe.read_text().replace(file_digest(wheel), "0" * 64))
    with pytest.raises(InputError, match=f"wrong hash: its SHA-256 is {file_digest(wheel)}"):
        admitted(recipe)
    assert not list(empty_cache.glob("*/sources/*"))


def test_a_package_out_of_reach_names_the_way_out(published, admitted):
    recipe, wheel = published
    wheel.unlink()
    with pytest.raises(InputError, match=r"(?s)could not fetch demo 1.0.*Check the network"):
        admitted(recipe)


def test_a_local_recipe_follows_its_headers(tmp_path, admitted, functions):
    (tmp_path / "a.c").write_text('#include "name.h"\nint NAME(void) { return 1; }')
    (tmp_path / "broken.c").write_text("int f( {")
    (tmp_path / "mine.toml").write_text('[[build]]\nfiles = ["*.c"]')
    for name in ("before", "after"):
        (tmp_path / "name.h").write_text(f"#define NAME {name}")
        corpus = admitted(tmp_path / "mine.toml")
        assert functions(corpus) == {"a.c": [name]}
    assert "broken.c:1:8: error:" in corpus.rejected["broken.c"]


def test_unity_compiles_a_folder_as_one_unit(tmp_path, admitted, functions):
    (tmp_path / "src").mkdir()
    for name in "abc":
        (tmp_path / f"src/{name}.c").write_text(f"int {name}(void) {{ return 1; }}")
    recipe = tmp_path / "mine.toml"
    recipe.write_text('[[build]]\nfiles = ["src/*.c"]\nunity = true\nseparate = ["src/c.c"]')
    assert functions(admitted(recipe)) == {"src/*.c": ["a", "b"], "src/c.c": ["c"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[[build]\n", "not valid TOML"),
        (b'[[build]]\nfile = ["a.c"]', "build.0.file: Extra inputs"),
        (b'[[build]]\nfiles = ["missing.c"]', "no file matches 'missing.c'"),
        (b'[[build]]\nfiles = ["**.c"]', "must stand alone"),
        (b'[[build]]\nfiles = ["*"]\nexclude = ["*.toml"]', "`exclude` leaves none"),
        (b'[source]\npackage = "--index-url"', "source.package: String should match"),
        ("[[build]]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_recipe_is_refused(tmp_path, admitted, content, cause):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"(?s)bad.toml.*{cause}"):
        admitted(tmp_path / "bad.toml")


def test_shipped_recipes_say_where_they_come_from():
    recipes = [read_recipe(path) for path in shipped_recipes().values()]
    assert len(recipes) >= 8
    assert all(recipe.source and recipe.licence and recipe.description for recipe in recipes)


def write_tar(path, *members):
    with tarfile.open(path, "w:gz") as tar:
        for name, link in members:
            info = tarfile.TarInfo(name)
            if link:
                info.type, info.linkname = tarfile.SYMTYPE, link
            tar.addfile(info, io.BytesIO())
    return path


@pytest.mark.parametrize("name", ["../escaped", "top/../../escaped", "{folder}/escaped"])
def test_an_archive_cannot_name_a_file_outside(tmp_path, name):
    archive = write_tar(tmp_path / "a.tar.gz", (name.format(folder=tmp_path), None))
    with pytest.raises(InputError, match="lies outside"):
        unpack(archive, tmp_path / "tree")
    assert list(tmp_path.iterdir()) == [archive]


def test_an_archive_cannot_write_through_a_link(tmp_path):
    archive = write_tar(tmp_path / "a.tgz", ("top/out", str(tmp_path)), ("top/out/escaped", None))
    unpack(archive, tmp_path / "tree")
    assert list(tmp_path.rglob("escaped")) == [tmp_path / "tree/out/escaped"]


def test_an_entry_is_made_once_for_rival_runs(empty_cache):
    made = []

    def make(path):
        made.append(path)
        time.sleep(0.1)
        path.write_text("whole")

    with ThreadPoolExecutor(4) as rivals:
        found = list(rivals.map(lambda _: cached("kind/entry", make).read_text(), range(4)))
    assert (found, len(made)) == (["whole"] * 4, 1)


def test_an_interrupted_entry_leaves_nothing(empty_cache):
    def make(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("kind/entry", make)
    assert not list(empty_cache.glob("*/kind/*"))
