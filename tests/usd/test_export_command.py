"""`diorama export` for USD: its files, its messages, and how it finds Python."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from export_support import BOX, TOWN, export, use, usd_surfaces, write
from pxr import Usd

import diorama


def run(folder, *words, program="diorama", **environment):
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run([program, "export", *words], cwd=folder, env=kept | environment, capture_output=True, text=True)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "crate", {"box": {"mesh": BOX}})
    write(tmp_path, "main", {"a": use("crate", position=[0, {"$param": "lift"}, 0])}, params={"lift": 0})
    return tmp_path


def test_it_takes_arguments_and_writes_only_the_output_and_one_folder(folder):
    before = set(contents(folder))
    done = run(folder, "main.scene.json", "-o", "my [1].usda", "--arg", "lift=3")
    assert done.returncode == 0 and done.stderr.startswith("main.scene.json: warning[not-exported]: USD cannot hold parameters")
    assert set(contents(folder)) - before == {"my [1].usda", "my__1_.usda.layers/crate.usda"}
    assert usd_surfaces(Usd.Stage.Open(str(folder / "my [1].usda"))) == [[-0.5, 2.5, -0.5, 0.5, 3.5, 0.5, 1, 1, 1]]


def test_a_cell_is_exported_however_far_it_is(folder):
    write(folder, "main", {"eye": {"camera": {}}, "a": use("crate", position=[900, 0, 0], stream={"distance": 1})})
    assert run(folder, "main.scene.json", "-o", "all.usda").returncode == 0
    assert usd_surfaces(Usd.Stage.Open(str(folder / "all.usda"))) == [[899.5, -0.5, -0.5, 900.5, 0.5, 0.5, 1, 1, 1]]


@pytest.mark.parametrize("ending, start", [("usda", b"#usda"), ("usd", b"PXR-USDC"), ("usdz", b"PK")])
def test_the_same_world_gives_the_same_bytes(tmp_path, ending, start):
    for seed, zone in (("1", "UTC0"), ("2", "ABC-9")):
        (tmp_path / seed).mkdir()
        assert run(tmp_path / seed, TOWN, "-o", f"town.{ending}", PYTHONHASHSEED=seed, TZ=zone).returncode == 0
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert (tmp_path / f"1/town.{ending}").read_bytes().startswith(start)


@pytest.mark.skipif(not Path(sys.executable).with_name("usdchecker").exists(), reason="this OpenUSD has no usdchecker")
def test_usdchecker_passes_the_town(tmp_path):
    export(TOWN, tmp_path / "town.usdz")
    checker = Path(sys.executable).with_name("usdchecker")
    done = subprocess.run([checker, "--strict", "--skipVariants", tmp_path / "town.usdz"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("link", ["out.usda", "out.usda.layers/crate.usda"])
def test_it_never_replaces_a_file_of_the_scene(folder, link):
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(folder / "crate.scene.json")
    before = contents(folder)
    with pytest.raises(diorama.DioramaError, match="the scene uses this file"):
        export(folder / "main.scene.json")
    assert contents(folder) == before


@pytest.mark.parametrize("words, status, message", [
    (["none.scene.json"], 1, 'error[missing-file]: there is no file "none.scene.json"'),
    (["main.scene.json", "--arg", "lift"], 2, "error[usage]: an argument is NAME=VALUE"),
    (["main.scene.json", "--arg", "drop=1"], 1, "error[unknown-field]"),
    (["main.scene.json", "--project", "nowhere"], 1, "nowhere: error[missing-file]"),
    (["main.scene.json", "--instancing"], 2, "error[usage]: --instancing is for glTF"),
    (["main.scene.json", "--trust"], 2, "error[usage]: USD export loads no plugins"),
])
def test_a_wrong_command_says_why_and_writes_nothing(folder, words, status, message):
    done = run(folder, *words, "-o", "out.usda")
    assert done.returncode == status and message in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (folder / "out.usda").exists()


def test_a_missing_prefab_costs_that_node_and_the_status(folder):
    write(folder, "broken", {"a": use("crate"), "b": use("none")})
    done = run(folder, "broken.scene.json", "-o", "out.usda", "--json")
    assert done.returncode == 1 and [json.loads(line)["code"] for line in done.stderr.splitlines()] == ["missing-file"]
    assert len(usd_surfaces(Usd.Stage.Open(str(folder / "out.usda")))) == 1


def test_it_imports_nothing_from_the_current_folder(folder):
    for name in ("json", "runpy", "numpy", "pxr", "diorama"):
        (folder / f"{name}.py").write_text("raise SystemExit('imported from the current folder')")
    assert run(folder, "main.scene.json", "-o", "out.usda", PYTHONPATH=":").returncode == 0


def test_an_installed_program_finds_its_package_and_says_when_there_is_none(folder):
    (folder / "prefix/bin").mkdir(parents=True)
    program = shutil.copy(shutil.which("diorama"), folder / "prefix/bin")
    done = run(folder, "main.scene.json", "-o", "out.usda", program=program, DIORAMA_PYTHON=bare_python(folder))
    assert done.returncode == 1 and done.stderr.startswith("error[no-python]") and "python3-diorama" in done.stderr
    (folder / "prefix/lib/python3").mkdir(parents=True)
    (folder / "prefix/lib/python3/dist-packages").symlink_to(Path(diorama.__file__).parents[1])
    assert run(folder, "main.scene.json", "-o", "out.usda", program=program).returncode == 0


def bare_python(folder):
    """One with no packages."""
    script = folder / "bare-python"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    script.chmod(0o755)
    return str(script)


def test_it_says_what_to_install(folder):
    for python, code in ((bare_python(folder), "no-usd"), (str(folder / "no-such-python"), "no-python")):
        done = run(folder, "main.scene.json", "-o", "out.usda", "--json", DIORAMA_PYTHON=python)
        problem = json.loads(done.stderr)
        assert (done.returncode, problem["code"]) == (1, code)
        assert "pip install usd-core" in problem["message"] and "conda-forge's `openusd`" in problem["message"]
