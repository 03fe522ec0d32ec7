"""Writes layers with OpenUSD."""
from collections.abc import Callable
from typing import Any

import numpy as np
from pxr import Gf, Sdf

from .materials import Image, Material, write_material
from .prims import (ACTIVE, BINDING, INSTANCEABLE, MATERIALS_SCOPE, PROTOTYPE, REFERENCE, SCHEMA, TYPE, Attribute, Json, Key,
                    Layer, Lazy, Prim)

_MAKERS: dict[str, Callable[[Any], Any]] = {"Quatf": lambda value: Gf.Quatf(*value), "Matrix4d": Gf.Matrix4d}


def _custom_data(fields: dict[Key, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, leaf in fields.items():
        if isinstance(leaf, Json):
            names = ("diorama", *key[1:]) if key[0] == "data" else key
            holder = tree
            for name in names[:-1]:
                holder = holder.setdefault(name, {})
            holder[names[-1]] = leaf.with_paths or leaf.text
    return tree


def _write_attribute(prim: Sdf.PrimSpec, name: str, attribute: Attribute) -> None:
    type = getattr(Sdf.ValueTypeNames, attribute.type)
    spec = Sdf.AttributeSpec(prim, name, type, Sdf.VariabilityUniform if attribute.uniform else Sdf.VariabilityVarying)
    value = attribute.value.make() if isinstance(attribute.value, Lazy) else attribute.value
    if value is None:
        value = Sdf.ValueBlock()
    elif isinstance(value, np.ndarray):
        value = type.type.pythonClass.FromNumpy(np.ascontiguousarray(value))
    elif type.isArray:
        value = type.type.pythonClass(value)
    elif attribute.type in _MAKERS:
        value = _MAKERS[attribute.type](value)
    spec.default = value
    if attribute.interpolation:
        spec.SetInfo("interpolation", attribute.interpolation)


class LayerWriter:
    """`path_to` gives the path from this layer to another, and `images_folder` is the path to the images."""

    def __init__(self, layer: Layer, path_to: Callable[[Layer], str], images_folder: str) -> None:
        self._layer, self._path_to, self._images_folder = layer, path_to, images_folder
        self._scope = Sdf.Path(f"/{layer.default_prim}/{MATERIALS_SCOPE}")
        self._materials: dict[Material, Sdf.Path] = {}

    @property
    def images(self) -> set[Image]:
        """Those that the written layer names."""
        return {texture.image for material in self._materials for texture in material.textures}

    def write(self) -> Sdf.Layer:
        layer, written = self._layer, Sdf.Layer.CreateAnonymous(".usda")
        written.defaultPrim = layer.default_prim
        written.pseudoRoot.SetInfo("upAxis", "Y")
        written.pseudoRoot.SetInfo("metersPerUnit", 1.0)
        if layer.settings:
            written.customLayerData = _custom_data(layer.settings)
        with Sdf.ChangeBlock():
            root = Sdf.PrimSpec(written, layer.default_prim, Sdf.SpecifierDef, "Xform")
            self._fill(root, layer.root)
            # USD lists the strongest set first.
            for name, choices in reversed(layer.variants.items()):
                variant_set = Sdf.VariantSetSpec(root, name)
                root.variantSetNameList.prependedItems.append(name)
                for choice, prim in choices.items():
                    self._fill(Sdf.VariantSpec(variant_set, choice).primSpec, prim)
            if self._materials:
                scope = Sdf.PrimSpec(root, MATERIALS_SCOPE, Sdf.SpecifierDef, "Scope")
                for material, path in self._materials.items():
                    write_material(scope, path.name, material, self._images_folder)
        return written

    def _fill(self, spec: Sdf.PrimSpec, prim: Prim) -> None:
        fields = prim.fields
        for key, value in fields.items():
            if key[0] == "attribute":
                _write_attribute(spec, key[1], value)
            elif key[0] == "selection":
                spec.variantSelections[key[1]] = value
        if REFERENCE in fields:
            spec.referenceList.Prepend(Sdf.Reference(self._path_to(fields[REFERENCE])))
        if ACTIVE in fields:
            spec.active = fields[ACTIVE]
        if INSTANCEABLE in fields and (fields[INSTANCEABLE] or TYPE not in fields):
            spec.instanceable = fields[INSTANCEABLE]
        if custom_data := _custom_data(fields):
            spec.SetInfo("customData", custom_data)
        if schemas := [*fields.get(SCHEMA, ()), *(["MaterialBindingAPI"] if BINDING in fields else [])]:
            spec.SetInfo("apiSchemas", Sdf.TokenListOp.Create(prependedItems=schemas))
        if BINDING in fields:
            material = fields[BINDING]
            if material not in self._materials:
                self._materials[material] = self._scope.AppendChild(material.prim_name)
            Sdf.RelationshipSpec(spec, "material:binding", False).targetPathList.explicitItems = [self._materials[material]]
        if PROTOTYPE in fields:
            prototype = spec.path.StripAllVariantSelections().AppendChild(fields[PROTOTYPE])
            Sdf.RelationshipSpec(spec, "prototypes", False).targetPathList.explicitItems = [prototype]
        for name, child in prim.children.items():
            specifier = Sdf.SpecifierDef if TYPE in child.fields else Sdf.SpecifierOver
            self._fill(Sdf.PrimSpec(spec, name, specifier, child.fields.get(TYPE, "")), child)
