"""The manual's Python runs, and the package explains itself."""
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import diorama
from diorama import _core


def blocks_of(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", Path(page).read_text())


def test_the_guide_runs_and_prints_what_its_comments_say(tmp_path):
    folder = shutil.copytree("examples/first", tmp_path / "first")
    program = "".join(text for language, text in blocks_of("docs/guides/python.md") if language == "python")
    printed = subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", program], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert printed.splitlines() == re.findall(r"print\(.*\) +# (.*)", program)


def test_the_tutorial_ends_as_the_example_and_runs(tmp_path):
    for language, text in blocks_of("docs/tutorials/dataset.md"):
        if language in ("jsonc", "lua", "python"):
            (tmp_path / text.split()[1]).write_text(text)
    for file in Path("examples/warehouse").glob("*.*"):
        assert file.name == "diorama.project.json" or (tmp_path / file.name).read_text() == file.read_text()
    for command in (["look.py"], ["generate.py", "out", "2"]):
        subprocess.run([sys.executable, "-B", *command], cwd=tmp_path, check=True)
    assert (tmp_path / "look.png").exists() and (tmp_path / "out/sheet.png").exists()


def test_every_public_name_has_a_docstring():
    members = [getattr(module, name) for module in (diorama, diorama.dataset) for name in module.__all__ if name != "Vary"]
    members += [inner for outer in members if inspect.isclass(outer) for name, inner in vars(outer).items()
                if not name.startswith("_") and isinstance(inner, (property, type(blocks_of)))]
    assert len(members) > 100 and [member for member in members if not member.__doc__] == []


def test_the_stub_of_the_native_module_names_what_that_has():
    stub = Path(_core.__file__).with_name("_core.pyi").read_text()
    native = [name for owner in (_core, *filter(inspect.isclass, vars(_core).values())) for name, member in vars(owner).items()
              if not name.startswith("_") and inspect.isroutine(member)]
    assert sorted(native) == sorted(re.findall(r"def ([a-z]\w*)", stub))
