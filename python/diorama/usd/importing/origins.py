"""Finds, in a prim's composition graph, the things that should be prefabs."""
from collections.abc import Iterator

from pxr import Pcp, Sdf, Usd

from .items import Origin
from .stages import Stage

_REFERENCES = (Pcp.ArcTypeReference, Pcp.ArcTypePayload)
_CLASSES = (Pcp.ArcTypeInherit, Pcp.ArcTypeSpecialize)


def origins_of(prim: Usd.Prim, stage: Stage, is_prototype: bool) -> tuple[Origin, ...]:
    """The prim itself, if it has variant sets of its own or is a PointInstancer's prototype; then its assets."""
    has_sets, instanceable = prim.HasVariantSets(), prim.IsInstanceable()
    if not (has_sets or instanceable or is_prototype or prim.HasAuthoredReferences() or prim.HasAuthoredPayloads()):
        return ()
    index = prim.GetPrimIndex()
    nodes = list(_nodes_down_to_assets(index.rootNode))
    targets = [node for node in nodes if _is_new(node, _REFERENCES)]
    if instanceable and not targets:
        targets = [node for node in nodes if _is_new(node, _CLASSES) and node.hasSpecs and node.origin == node.parent]
    found = [_asset(node) for node in targets]

    if has_sets or is_prototype:
        own = [spec for node in nodes if node.hasSpecs and node not in targets for spec in _specs(node)]
        with_sets = [spec for spec in own if spec.HasInfo("variantSetNames")]
        if with_sets or is_prototype:
            identity = tuple((spec.layer.identifier, spec.path) for spec in with_sets or own[-1:])
            found.insert(0, Origin("variants" if with_sets else "prototype", identity, stage.layer, prim.GetPath(),
                                   stage.selections))
    return tuple(dict.fromkeys(found))


def _is_new(node: Pcp.NodeRef, arcs: tuple[object, ...]) -> bool:
    """Whether the prim itself has the arc, and not one of its ancestors."""
    return node.arcType in arcs and not node.IsDueToAncestor()


def _nodes_down_to_assets(node: Pcp.NodeRef) -> Iterator[Pcp.NodeRef]:
    """Strongest first. What lies below a reference is the business of that asset's own prefab."""
    yield node
    if not _is_new(node, _REFERENCES):
        for child in node.children:
            yield from _nodes_down_to_assets(child)


def _specs(node: Pcp.NodeRef) -> Iterator[Sdf.PrimSpec]:
    """Those in the prim's own variants are left out, since they come and go with its choices."""
    if not node.path.IsPrimVariantSelectionPath():
        for layer in node.layerStack.layers:
            if not layer.anonymous and (spec := layer.GetPrimAtPath(node.path)):
                yield spec


def _asset(node: Pcp.NodeRef) -> Origin:
    # The graph's own handle would expire when another variant is chosen. Opening the layer keeps it.
    layer = Sdf.Layer.FindOrOpen(node.layerStack.identifier.rootLayer.identifier)
    path = node.path.StripAllVariantSelections()
    return Origin("asset", (layer.identifier, path), layer, path)
