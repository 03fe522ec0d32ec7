"""From a stage's path to the files of an import."""
import gc
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf, UsdUtils

from ... import _core
from ...errors import Diagnostic, failure, warn_of
from ...values import Pathish
from .custom_data import CustomData
from .documents import Conversion, Writer
from .findings import Findings, shown_path
from .images import Images
from .items import Fields, Origin
from .layer_errors import commentary_of
from .meshes import Meshes
from .prefabs import Library, Prefab
from .reading import Progress, Source
from .stages import Stages


@dataclass(frozen=True)
class ImportReport:
    """What an import did. As text it is what `diorama import` prints."""
    text: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    """As the command line prints it with `--json`."""
    warnings: list[Diagnostic]

    def __str__(self) -> str:
        return self.text

    @property
    def scene(self) -> Path:
        """The main scene."""
        return Path(self.details["scene"])

    @property
    def brought(self) -> dict[str, int]:
        """How many things of each kind were brought over."""
        return dict(self.details["brought"])

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The places in the source of what was not, by kind."""
        return dict(self.details["leftOut"])


def import_stage(source: Pathish, folder: Pathish, *, progress: Progress | None = None) -> ImportReport:
    """Writes a `.usda`, `.usdc`, `.usd` or `.usdz` stage into a folder as scenes, models, materials and images.

    Importing into the same folder again merges the source's changes with the edits made since. What is missing or
    broken in the source is a DioramaWarning; a stage that does not open is a DioramaError.
    """
    report = run_import(os.fspath(source), os.fspath(folder), progress or (lambda activity, done, total: None))
    warn_of(report.warnings)
    return report


def run_import(source: str, folder: str, progress: Progress) -> ImportReport:
    findings = Findings(source)
    conversion = Conversion(f'the USD stage "{os.path.basename(source)}"')
    # While this lives, OpenUSD prints no warnings of its own. Those that matter are found again, with their places.
    silence = UsdUtils.CoalescingDiagnosticDelegate()
    custom_data = CustomData(findings)
    try:
        progress("Opening the stage", 0, 0)
        _convert(source, findings, custom_data, progress, conversion)
    except RecursionError:
        raise failure("limit", "the stage's prims are nested too deeply for a scene", shown_path(source)) from None
    except Tf.ErrorException as error:
        reason = " ".join(commentary_of(error).partition("\n")[0].split())
        raise failure("bad-asset", f"OpenUSD cannot read the stage, which may be damaged: {reason}",
                      shown_path(source)) from None
    finally:
        custom_data.close()
        del silence
        # Prefabs and their states refer to each other. While they live, OpenUSD keeps the layers, and would give
        # those to the next import in place of the changed files.
        gc.collect()
    conversion.left_out = findings.left_out
    text, details, conflicts = _core.write_import(conversion, folder, progress)
    return ImportReport(text, details, findings.warnings + conflicts)


def _convert(path: str, findings: Findings, custom_data: CustomData, progress: Progress, conversion: Conversion) -> None:
    stages = Stages(path, findings)
    source = Source(stages, findings, Images(findings), Meshes(stages.time, findings), custom_data, progress)
    stage, top = source.stages.main, Sdf.Path.absoluteRootPath
    prims = stage.usd.GetPseudoRoot().GetChildren()
    default = stage.usd.GetDefaultPrim()
    subject = default.GetPath() if default in prims else prims[0].GetPath() if len(prims) == 1 else top

    # In a layer that Diorama wrote, the default prim stands for the file. In any other it is a node like the rest.
    written = source.custom_data.of_layer(stage.layer)
    top_level: Fields = {name: value for name, value in (written or {}).items() if name != "root"}
    is_root = written is not None and len(prims) == 1
    library = Library(source)
    main = Prefab(library, Origin("asset", None, stage.layer, subject if is_root else top), subject,
                  source.stages.to_metres)
    main.build()
    if source.environment and "env" not in top_level:
        top_level["env"] = {"environment": source.environment}
    Writer(conversion, source).write_main(main, top_level)
