"""What USD cannot hold, gathered into one warning for each kind."""
import os
from enum import Enum

from ...errors import Diagnostic
from .reading import Facts


class Loss(Enum):
    BEHAVIOUR = "what components and factories do; their present output remains, and components are in customData"
    FILES = "the files that components name; each is null in customData"
    ANIMATION = "clips, skins and morph targets as Diorama has them; each mesh keeps its present pose"
    PARAMETERS = "parameters; their values in force are written"
    ADDRESSES = "a part that was moved or swapped; it is inactive, and a new prim takes its place"
    CHOICE = "a choice that does not load; it is left out of its variant set"
    SHADOWS = "castShadows and receiveShadows; they are in customData"
    RANGE = "a light's range; it is in customData"
    UNLIT = "unlit materials and transmission; they are in customData where a node has one material"
    EXTENSIONS = ("volume, sheen, specular, glossiness, a normal map's strength, and maps for clearcoat and transmission; "
                  "they are dropped")
    SHEARED_MAP = "an uneven uvScale over a rotated texture; the shear is dropped"
    VERTEX_COLORS = "vertex colours that multiply a material; they are written as displayColor"
    SETTINGS = "env and the camera block; they are in customLayerData"
    ENVIRONMENT = "env.environment; it is dropped"


class Losses:
    def __init__(self) -> None:
        self._places: dict[Loss, dict[tuple[str, int, int], None]] = {}

    def add(self, kind: Loss, cause: Facts | str) -> None:
        """The cause is a node or a file."""
        file, line, column = (cause, 0, 0) if isinstance(cause, str) else cause.place()
        self._places.setdefault(kind, {})[os.path.abspath(file), line, column] = None

    def warnings(self) -> list[Diagnostic]:
        found = []
        for kind in Loss:
            if places := list(self._places.get(kind, ())):
                more = f" (here and in {len(places) - 1} more)" if len(places) > 1 else ""
                found.append(Diagnostic("warning", "not-exported", *places[0], f"USD cannot hold {kind.value}{more}"))
        return found
