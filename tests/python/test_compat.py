"""What Diorama 1.1 promised of the package."""
import shutil
import subprocess
import sys
from pathlib import Path

FROZEN = Path("tests/compat/v2").resolve()


def test_a_program_finds_every_name(tmp_path: Path) -> None:
    project = shutil.copytree(FROZEN / "project", tmp_path / "project")
    subprocess.run([sys.executable, "-B", FROZEN / "probe.py"], cwd=project, check=True)
