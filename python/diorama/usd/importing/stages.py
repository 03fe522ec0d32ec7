"""Opens one stage for each layer that holds a prefab, and chooses variants on it without changing any file."""
import math
import os

from pxr import Gf, Sdf, Tf, Usd, UsdGeom

from ...errors import error_for
from .findings import Findings
from .items import StageSelections
from .layer_errors import commentary_of, report_composition_error, unreadable_layer

_NO_VARIANT = "diorama-no-variant"
"""Selecting a variant that does not exist blocks a set. An empty selection would let a weaker one through."""


class Stage:
    def __init__(self, layer: Sdf.Layer) -> None:
        self.layer = layer
        self.usd = Usd.Stage.Open(layer, Usd.Stage.LoadAll)
        self.selections: StageSelections = {}

    def select(self, selections: StageSelections) -> None:
        """Forces exactly these choices, in the session layer. "" blocks a set."""
        session = self.usd.GetSessionLayer()
        with Sdf.ChangeBlock():
            for path, name in self.selections.keys() - selections.keys():
                del session.GetPrimAtPath(path).variantSelections[name]
            for (path, name), choice in selections.items() - self.selections.items():
                Sdf.CreatePrimInLayer(session, path).variantSelections[name] = choice or _NO_VARIANT
        self.selections = dict(selections)


class Stages:
    """The source's stage sets the time and the units for all, since USD converts none between layers."""

    def __init__(self, source: str, findings: Findings) -> None:
        self._by_layer: dict[str, Stage] = {}
        self.main = self.of(_open_layer(os.path.abspath(source)))
        stage = self.main.usd
        for error in stage.GetCompositionErrors():
            report_composition_error(error, self.main.layer.identifier, findings)

        def warn(message: str) -> None:
            findings.warn_at("bad-value", self.main.layer.identifier, Sdf.Path.absoluteRootPath, message)

        start = stage.GetStartTimeCode()
        self.time = Usd.TimeCode(start if math.isfinite(start) else 0)
        self.metres_per_unit: float = UsdGeom.GetStageMetersPerUnit(stage)
        if not 1e-15 < self.metres_per_unit < 1e20:
            warn(f"metersPerUnit must be a length above 0, not {self.metres_per_unit:g}; a unit counts as a metre")
            self.metres_per_unit = 1
        self.to_metres = Gf.Matrix4d().SetScale(self.metres_per_unit)
        up = UsdGeom.GetStageUpAxis(stage)
        if up == "Z":
            self.to_metres *= Gf.Matrix4d().SetRotate(Gf.Rotation((1, 0, 0), -90))
        elif up != "Y":
            warn(f'upAxis must be "Y" or "Z", not "{up}"; it counts as "Y"')
        if self.main.layer.defaultPrim and not stage.GetDefaultPrim():
            warn(f'the defaultPrim "{self.main.layer.defaultPrim}" does not exist; every top-level prim is imported')

    def of(self, layer: Sdf.Layer) -> Stage:
        if layer.identifier not in self._by_layer:
            self._by_layer[layer.identifier] = Stage(layer)
        return self._by_layer[layer.identifier]


def _open_layer(path: str) -> Sdf.Layer:
    commentary = ""
    try:
        if os.path.isfile(path) and (layer := Sdf.Layer.FindOrOpen(path)):
            return layer
    except Tf.ErrorException as error:
        commentary = commentary_of(error)
    raise error_for([unreadable_layer(path, commentary)])
