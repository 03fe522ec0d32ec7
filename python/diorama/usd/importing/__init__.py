"""USD stages as scenes, prefabs and overrides. OpenUSD composes; this package only compares what it gives.

`reading` turns composed prims into items. `prefabs` makes a file for each asset, `overriding` finds where an item
differs from the `parts` that its prefab gives, and `documents` names everything and writes it out.
"""
from .conversion import ImportReport, import_stage

__all__ = ["ImportReport", "import_stage"]
