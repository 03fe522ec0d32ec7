"""Skips the suite where OpenUSD is missing, unless DIORAMA_REQUIRE_USD is set."""
import os
import sys
from importlib.util import find_spec

import pytest

MISSING = f"{sys.executable} has no OpenUSD; `./dev test` installs it where micromamba is on the PATH"


class ModuleWithoutOpenUsd(pytest.File):
    def collect(self):
        if os.environ.get("DIORAMA_REQUIRE_USD"):
            raise self.CollectError(MISSING)
        pytest.skip(MISSING)


def pytest_pycollect_makemodule(module_path, parent):
    return None if find_spec("pxr") else ModuleWithoutOpenUsd.from_parent(parent, path=module_path)


@pytest.fixture(autouse=True)
def program_uses_this_python(monkeypatch):
    monkeypatch.setenv("DIORAMA_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
