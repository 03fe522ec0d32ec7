"""Writes a scene as USD, with a layer for each prefab and model.

The engine composes the scene and each prefab. Comparing an instance with what USD will make of its prefab's layer gives
the `over`s, and comparing the choices of a variant set gives its variants. So no rule of the format is repeated here.
"""
from .stage import export_stage

__all__ = ["export_stage"]
