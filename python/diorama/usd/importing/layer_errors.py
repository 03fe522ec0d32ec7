"""OpenUSD's errors, as messages that name the place, the cause and the way out."""
import os
import re

from pxr import Pcp, Sdf, Tf

from ...errors import Diagnostic
from .findings import Findings, shown_path

_LFS_POINTER = b"version https://git-lfs"
_SITE = re.compile(r"@([^@]*)@(?:,@anon:[^@]*@)?(?:<([^>]*)>)?")


def is_lfs_pointer(start: bytes) -> bool:
    return start.startswith(_LFS_POINTER)


def unreadable_layer(path: str, commentary: str) -> Diagnostic:
    """Why OpenUSD could not open a file. `commentary` is what it said."""
    def error(code: str, message: str, line: int = 0, column: int = 0) -> Diagnostic:
        return Diagnostic("error", code, shown_path(path), line, column, message)

    if not os.path.isfile(path):
        return error("missing-file", "there is no such file")
    try:
        with open(path, "rb") as file:
            start = file.read(64)
    except OSError as problem:
        return error("missing-file", f"the file cannot be read: {problem.strerror}")
    if is_lfs_pointer(start):
        return error("bad-asset", "the file is a Git LFS pointer; run `git lfs pull`")
    if not start:
        return error("bad-asset", "the file is empty")
    if start.startswith(b"#usda"):
        place = re.search(r":(\d+):(\d+): ", commentary)
        line, column = (int(place[1]), int(place[2])) if place else (0, 0)
        return error("syntax", f"the text is truncated, or is not valid USD{_parser_reason(commentary)}", line, column)
    if start.startswith((b"PXR-USDC", b"PK")):
        return error("bad-asset", "the file is truncated or damaged; copy or export it again")
    return error("bad-asset", "the file is not in a format that this OpenUSD reads")


def _parser_reason(commentary: str) -> str:
    """The parser's own words, unless they are the names of its C++ rules."""
    reason = re.search(r":\d+:\d+: (.*)", commentary)
    return f": {reason[1].strip()}" if reason and "pegtl" not in reason[1] and "pxr" not in reason[1] else ""


def commentary_of(error: Tf.ErrorException) -> str:
    return "\n".join(getattr(each, "commentary", str(each)) for each in error.args).strip()


def report_composition_error(error: Pcp.ErrorBase, root_layer: str, findings: Findings) -> None:
    """OpenUSD gives Python only the kind and the text of such an error, so the places come from the text."""
    text = str(error)
    kind = str(error.errorType).rpartition("_")[2]
    sites = [(layer, Sdf.Path(path or "/")) for layer, path in _SITE.findall(text.partition(" -- ")[0])]
    layer, path = sites[-1] if sites else (root_layer, Sdf.Path.absoluteRootPath)
    code, message, spelled = "composition", " ".join(re.sub(r",?@anon:[^@]*@", "", text).split()), ""
    cause: object = None

    if kind in ("InvalidAssetPath", "InvalidSublayerPath") and len(sites) == 2:
        asset = os.path.normpath(os.path.join(os.path.dirname(layer), sites[0][0]))
        why = unreadable_layer(asset, text)
        place = f"{why.file}:{why.line}:{why.column}" if why.line else why.file
        code, message = why.code, f"the layer {place} is left out: {why.message}"
        spelled = f"@{sites[0][0]}@"
    elif kind == "UnresolvedPrimPath" and len(sites) == 2:
        target = sites[0][1] if sites[0][1].IsPrimPath() else "that is its defaultPrim"
        message = f"{path} refers to the prim {target}, which {shown_path(sites[0][0])} does not have"
        spelled = f"<{target}>"
    elif kind == "ArcCycle" and len(sites) > 1:
        chain = " -> ".join(f"{os.path.basename(each)}<{prim}>" for each, prim in sites)
        layer, path = sites[-2]
        code, message = "prefab-cycle", f"these prims form a cycle, and its last step is left out: {chain}"
        # Each layer of a cycle meets it again, under other paths, when it is opened as a prefab.
        layers = frozenset(os.path.abspath(each) for each, _ in sites)
        cause = layers if len(layers) > 1 else (layers, frozenset(prim for _, prim in sites))
    elif kind == "SublayerCycle":
        code, message = "prefab-cycle", "this layer is in a cycle of sublayers, and is used only once"

    layer = os.path.abspath(layer)
    findings.warn_at(code, layer, path, message, spelled, cause)
    findings.leave_out_at("composition errors", layer, path)
