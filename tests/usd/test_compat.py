"""What Diorama 1.1 promised of `diorama.usd`."""
import subprocess
import sys
from pathlib import Path


def test_a_program_finds_every_name(tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-B", Path("tests/compat/v2/probe.py").resolve(), "usd"], cwd=tmp_path, check=True)
