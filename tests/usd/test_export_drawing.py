"""Shapes, models, materials, lights and cameras in USD."""
import base64
import json
import math
import struct

import pytest
from export_support import (BOX, assert_same_surfaces, color_of, export, open_scene, problems_of, shared, surface_of, usd_surfaces,
                            write)
from PIL import Image
from pxr import Gf, UsdGeom, UsdLux, UsdShade


def one(folder, **fields):
    """The prim of what a lone node draws."""
    stage, _ = export(write(folder, "main", {"it": fields}))
    assert problems_of(stage) == []
    return stage, stage.GetPrimAtPath("/main/it").GetChildren()[0]


def write_model(folder, nodes, **members):
    """Its mesh has a red and a blue triangle, each with the corners (0, 0, 0), (1, 0, 0) and (0, 2, 0)."""
    data = struct.pack("15f", 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0.25)
    primitives = [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": index} for index in (0, 1)]
    gltf = {
        "asset": {"version": "2.0"}, "nodes": nodes, "meshes": [{"primitives": primitives}],
        "materials": [{"name": name, "pbrMetallicRoughness": {"baseColorFactor": color}}
                      for name, color in (("Red", [1, 0, 0, 1]), ("Blue", [0, 0, 1, 1]))],
        "buffers": [{"byteLength": 60, "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 2, 0]},
                      {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"}],
        **members}
    if "KHR_materials_variants" in members.get("extensions", {}):
        primitives[0]["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    (folder / "flag.gltf").write_text(json.dumps(gltf))


@pytest.mark.parametrize("mesh, type, half", [
    ({"kind": "box", "size": [2, 4, 6]}, "Cube", (1, 2, 3)),
    ({"kind": "sphere", "radius": 2}, "Sphere", (2, 2, 2)),
    ({"kind": "cylinder", "radius": 2, "height": 6}, "Cylinder", (2, 3, 2)),
    ({"kind": "cone", "radius": 2, "height": 6}, "Cone", (2, 3, 2)),
    ({"kind": "capsule", "radius": 1, "height": 6}, "Capsule", (1, 3, 1)),
    ({"kind": "capsule", "radius": 1, "height": 1}, "Capsule", (1, 1, 1)),
    ({"kind": "plane", "size": [2, 6]}, "Plane", (1, 0, 3)),
    ({"kind": "ramp", "size": [2, 4, 6]}, "Mesh", (1, 2, 3)),
    ({"kind": "cylinder", "radius": 1, "height": 2, "segments": 6}, "Mesh", (math.sqrt(3) / 2, 1, 1)),
])
def test_a_shape_has_its_type_and_its_box(tmp_path, mesh, type, half):
    stage, prim = one(tmp_path, mesh=mesh)
    assert prim.GetTypeName() == type
    assert usd_surfaces(stage)[0][:6] == pytest.approx([*(-each for each in half), *half], abs=1e-6)


def test_the_normals_of_a_stretched_ramp_stand_on_its_slope(tmp_path):
    _, prim = one(tmp_path, mesh={"kind": "ramp", "size": [1, 3, 4]})
    assert pytest.approx((0, 0.8, 0.6)) in [tuple(normal) for normal in UsdGeom.Mesh(prim).GetNormalsAttr().Get()]


def test_angles_turn_about_z_then_x_then_y(tmp_path):
    _, prim = one(tmp_path, mesh=BOX, eulerAngles=[90, 90, 90])
    matrix = UsdGeom.XformCache().GetLocalToWorldTransform(prim)
    # X goes to Y, then to Z, and then to X.
    assert Gf.IsClose(matrix.TransformDir((1, 0, 0)), (1, 0, 0), 1e-6) and Gf.IsClose(matrix.TransformDir((0, 1, 0)), (0, 0, 1), 1e-6)


def test_a_materials_numbers(tmp_path):
    _, prim = one(tmp_path, mesh=BOX, material={"color": "#808080", "emissive": "#00f", "metalness": 1, "opacity": 0.5,
                                                "ior": 2, "clearcoat": 0.25, "doubleSided": True})
    values = {each.GetBaseName(): each.Get() for each in surface_of(prim).GetInputs()}
    assert tuple(values.pop("diffuseColor")) == pytest.approx((0.21586,) * 3, abs=1e-5) and values.pop("emissiveColor") == (0, 0, 1)
    assert values == pytest.approx({"roughness": 0.8, "metallic": 1, "opacity": 0.5, "ior": 2, "clearcoat": 0.25, "clearcoatRoughness": 0})
    assert prim.GetAttribute("doubleSided").Get()


def test_a_hidden_shape_keeps_its_maps_with_v_turned_over(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "wall.png")
    Image.new("RGBA", (2, 2), (128, 128, 255, 7)).save(tmp_path / "bumps.webp", lossless=True)
    stage, prim = one(tmp_path, mesh=BOX, visible=False,
                      material={"map": "wall.png", "normalMap": "bumps.webp", "uvScale": [2, 3], "uvOffset": [0.5, 0.25]})
    assert prim.GetTypeName() == "Mesh" and usd_surfaces(stage) == []

    def source(shader, name):
        return UsdShade.Shader(shader.GetInput(name).GetConnectedSources()[0][0].source)

    color, bumps = (source(surface_of(prim), name) for name in ("diffuseColor", "normal"))
    with open(color.GetInput("file").Get().resolvedPath, "rb") as copy:
        assert copy.read() == (tmp_path / "wall.png").read_bytes()
    assert Image.open(bumps.GetInput("file").Get().resolvedPath, formats=["PNG"]).getpixel((0, 0)) == (128, 128, 255, 7)
    # USD's t is 1 - v, so 1 - (3 (1 - t) + 0.25) is 3 t - 2.25.
    assert [source(color, "st").GetInput(name).Get() for name in ("scale", "rotation", "translation")] == [(2, 3), 0, (0.5, -2.25)]


def test_a_model_is_a_layer_whose_primitives_are_subsets(tmp_path):
    write_model(tmp_path, [{"name": "cloth", "mesh": 0}])
    stage, _ = export(write(tmp_path, "main", {
        "a": {"model": "flag.gltf"}, "b": {"model": "flag.gltf", "materials": {"Blue": {"color": "#0f0"}}}}))
    assert problems_of(stage) == [] and stage.GetPrimAtPath("/main/a").IsInstance()
    mesh = UsdGeom.Mesh(stage.GetPrimAtPath("/main/b/cloth/_mesh"))
    corners = mesh.GetFaceVertexIndicesAttr().Get()[3:]
    assert [mesh.GetPointsAttr().Get()[index] for index in corners] == [(0, 0, 0), (1, 0, 0), (0, 2, 0)]
    assert [UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()[index] for index in corners] == [(0, 1), (1, 1), (0, 0.75)]
    assert list(mesh.GetNormalsAttr().Get()) == [(0, 0, 1)] * 6
    assert [(list(each.GetIndicesAttr().Get()), color_of(each.GetPrim())) for each in UsdGeom.Subset.GetAllGeomSubsets(mesh)] == [
        ([0], (1, 0, 0)), ([1], (0, 1, 0))]
    assert not stage.GetRootLayer().GetAttributeAtPath("/main/b/cloth/_mesh.points")


def test_a_models_material_variants_are_a_variant_set(tmp_path):
    write_model(tmp_path, [{"name": "cloth", "mesh": 0}], extensions={"KHR_materials_variants": {"variants": [{"name": "sea"}]}})
    stage, _ = export(write(tmp_path, "main", {"a": {"model": "flag.gltf", "args": {"variant": "sea"}}, "b": {"model": "flag.gltf"}}))
    chosen = stage.GetPrimAtPath("/main/a")
    assert chosen.IsInstance() and chosen.GetVariantSet("variant").GetVariantSelection() == "sea"
    assert [color_of(stage.GetPrimAtPath(f"/main/{key}/cloth/_mesh/_subset0")) for key in "ab"] == [(0, 0, 1), (1, 0, 0)]


def test_a_models_sheared_node_stays_sheared(tmp_path):
    write_model(tmp_path, [{"mesh": 0, "matrix": [1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}])
    stage, _ = export(write(tmp_path, "main", {"a": {"model": "flag.gltf"}}))
    assert usd_surfaces(stage)[0][:6] == pytest.approx([10, 0, 0, 17, 2, 0])


def test_a_models_own_instances_are_a_point_instancer(tmp_path):
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    write_model(tmp_path, [{"name": "row", "mesh": 0, "extensions": instancing}], extensionsUsed=list(instancing))
    stage, _ = export(write(tmp_path, "main", {"a": {"model": "flag.gltf"}}))
    points = UsdGeom.PointInstancer(stage.GetPrimAtPath("/main/a/row/_instances"))
    assert list(points.ComputeExtentAtTime(0, 0)) == [(0, 0, 0), (2, 4, 0)] and problems_of(stage) == []


def test_a_material_on_a_prefab_whose_root_is_a_model_reaches_its_parts(tmp_path):
    write_model(tmp_path, [{"name": "pole", "children": [1]}, {"name": "cloth", "mesh": 0}])
    write(tmp_path, "banner", root={"model": "flag.gltf"})
    scene = write(tmp_path, "main", {"a": {"prefab": "banner.scene.json", "material": {"color": "#0f0"}},
                                     "b": {"prefab": "banner.scene.json", "overrides": {"pole": {"material": {"color": "#ff0"}}}}})
    stage, _ = export(scene)
    assert [row[6:] for row in usd_surfaces(stage)] == [[0, 1, 0], [1, 1, 0]]
    assert_same_surfaces(stage, scene)


def test_an_animated_model_keeps_its_pose_with_one_warning(tmp_path):
    fox = {"model": str(shared("models/khronos-sample-assets/Fox/glTF-Binary/Fox.glb"))}
    path = write(tmp_path, "main", {"runs": {**fox, "components": {"Animator": {"clip": "Run"}}}, "rests": fox})
    stage, heard = export(path, frames=20)
    scene = open_scene(path)
    scene.game.step(20)
    for row, key in zip(usd_surfaces(stage), ("runs", "rests"), strict=True):
        assert row[:6] == pytest.approx(list(scene[key].bounds.ravel()), abs=1e-3)
    assert len(heard) == 1 and "clips" in heard[0].message


def test_a_spot_light(tmp_path):
    _, prim = one(tmp_path, light={"kind": "spot", "color": "#f00", "intensity": 100, "angle": 30, "range": 8})
    light = UsdLux.SphereLight(prim)
    assert (light.GetColorAttr().Get(), light.GetIntensityAttr().Get(), light.GetNormalizeAttr().Get()) == ((1, 0, 0), 400, True)
    assert UsdLux.ShapingAPI(prim).GetShapingConeAngleAttr().Get() == 30
    assert prim.GetCustomDataByKey("diorama:light:range") == "8"


def test_cameras_see_what_they_saw(tmp_path):
    stage, _ = export(write(tmp_path, "main", {"eye": {"camera": {"fov": 60, "near": 2, "far": 50}}, "map": {"camera": {"ortho": 12}}}))
    eye, map = (UsdGeom.Camera(stage.GetPrimAtPath(f"/main/{key}/_camera")).GetCamera().frustum for key in ("eye", "map"))
    assert eye.GetFOV(True) == pytest.approx(60) and eye.nearFar == Gf.Range1d(2, 50)
    assert map.projectionType == Gf.Frustum.Orthographic and map.window.GetSize()[1] == pytest.approx(12)
