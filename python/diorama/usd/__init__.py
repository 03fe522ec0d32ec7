"""Brings USD stages in, and writes scenes as USD. It needs OpenUSD's own Python package, `pxr`.

    report = diorama.usd.import_stage("kitchen.usda", "kitchen")
    scene = diorama.Game().open(report.scene)
"""
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import failure


def require_openusd() -> None:
    """Raises a DioramaError that says what to install, unless OpenUSD is there."""
    if find_spec("pxr") is None:
        raise failure("no-usd", "USD needs OpenUSD's Python package; run `pip install usd-core`, "
                                "or install conda-forge's `openusd`")


_HOMES = {"ImportReport": "importing", "import_stage": "importing", "export_stage": "exporting"}

if TYPE_CHECKING:
    from .exporting import export_stage
    from .importing import ImportReport, import_stage
else:
    def __getattr__(name: str) -> object:
        """Each direction loads on first use, so that this package loads without OpenUSD."""
        if name not in _HOMES:
            raise AttributeError(f"module 'diorama.usd' has no attribute {name!r}")
        require_openusd()
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

__all__ = ["ImportReport", "export_stage", "import_stage", "require_openusd"]
