"""Meshes, shapes, materials, lights and cameras."""
import json
import math
import struct

import numpy as np
import pytest
from import_support import TRIANGLE, Imported, layer, surface, texture
from PIL import Image
from pxr import Sdf, UsdUtils

QUADS = "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (1, 0, -1), (1, 1, -1)]\n" \
        "int[] faceVertexCounts = [4, 4]\nint[] faceVertexIndices = [0, 1, 2, 3, 1, 4, 5, 2]\n"
"""Two sides of a box, which face +Z and +X."""
PAINTED = "rel material:binding = </A/Paint>"


def corners(made):
    """For each material of the import's one model, each attribute's value at each corner of each triangle."""
    (path,) = (made.folder / "models").iterdir()
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20:20 + length]), data[28 + length:]

    def read(index):
        accessor = gltf["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        dtype = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(binary, dtype, accessor["count"] * width, start).reshape(-1, width)

    return {gltf["materials"][each["material"]]["name"]: {
        name: read(index)[read(each["indices"]).reshape(-1, 3)] for name, index in each["attributes"].items()}
        for each in gltf["meshes"][0]["primitives"]}


def mesh(tmp_path, text):
    return corners(Imported(layer(tmp_path, "main", f'def Mesh "A" {{\n{text}\n}}')))["default"]


def areas(positions):
    """A vector for each triangle, on its front side."""
    return np.cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0]) / 2


def node(tmp_path, kind, text, settings="metersPerUnit = 1"):
    return Imported(layer(tmp_path, "main", f'def {kind} "A" {{\n{text}\n}}', settings)).text()["nodes"]["A"]


def painted(tmp_path, inputs, more=""):
    return layer(tmp_path, "main", f'def "A" {{\n{surface(inputs, more)}\ndef Mesh "m" {{\n{TRIANGLE}\n{PAINTED}\n}}\n}}')


def test_a_concave_face_is_covered_exactly(tmp_path):
    found = mesh(tmp_path, "point3f[] points = [(3, 0, 0), (3, 3, 0), (2, 3, 0), (2, 1, 0), (1, 1, 0), (1, 3, 0), (0, 3, 0), (0, 0, 0)]\n"
                           "int[] faceVertexCounts = [8]\nint[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 6, 7]")
    assert areas(found["POSITION"])[:, 2].min() >= 0
    assert areas(found["POSITION"])[:, 2].sum() == 7


def test_holes_are_left_open_and_left_handed_faces_are_turned(tmp_path):
    found = mesh(tmp_path, QUADS + 'int[] holeIndices = [0]\nuniform token orientation = "leftHanded"\n'
                                   'uniform token subdivisionScheme = "none"')
    assert areas(found["POSITION"]).tolist() == [[-0.5, 0, 0]] * 2
    assert (found["NORMAL"] == [-1, 0, 0]).all()


@pytest.mark.parametrize("text, normals", [
    ('uniform token subdivisionScheme = "none"', {(0, 0, 1), (1, 0, 0)}),
    ("", {(0, 0, 1), (1, 0, 0), (0.707, 0, 0.707)}),
    ('normal3f[] normals = [(0, 2, 0), (0, -1, 0)] (interpolation = "uniform")', {(0, 1, 0), (0, -1, 0)})])
def test_normals_are_flat_or_smooth_or_as_written(tmp_path, text, normals):
    assert {tuple(each) for each in mesh(tmp_path, QUADS + text)["NORMAL"].reshape(-1, 3).astype(float).round(3)} == normals


def test_indexed_coordinates_are_flipped_and_colours_reach_the_vertices(tmp_path):
    found = mesh(tmp_path, TRIANGLE + '\ntexCoord2f[] primvars:st = [(0, 0.25), (1, 1)] (interpolation = "faceVarying")\n'
                 'int[] primvars:st:indices = [1, 0, 0]\n'
                 'color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = "vertex")')
    assert found["TEXCOORD_0"].tolist() == [[[1, 0], [0, 0.75], [0, 0.75]]]
    assert found["COLOR_0"][0, :, :3].tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_subsets_get_their_materials_and_equal_meshes_share_a_file(tmp_path):
    def box(name, binding):
        return f'def Mesh "{name}" {{\n{QUADS}def GeomSubset "side" {{\nuniform token familyName = "materialBind"\n' \
               f'int[] indices = [1]\n{binding}\n}}\n}}'

    paint = surface("color3f inputs:diffuseColor = (1, 0.2159, 0)\nfloat inputs:metallic = 1")
    made = Imported(layer(tmp_path, "main", f'def "A" {{\ndef Scope "Looks" {{\ndef Material "Unused" {{}}\n}}\n'
                                            f'{paint}\n{box("one", PAINTED)}\n{box("two", "")}\n}}'))
    assert made.text()["nodes"]["A"]["children"] == {
        "one": {"model": "models/one.glb", "materials": {"side": {"base": "materials/Paint.material.json"}}},
        "two": {"model": "models/one.glb"}}
    assert made.text("materials/Paint.material.json") == {"color": "#ff8000", "roughness": 0.5, "metalness": 1}
    assert {name: areas(each["POSITION"]).sum(axis=0).tolist() for name, each in corners(made).items()} == {
        "side": [1, 0, 0], "(rest)": [0, 0, 1]}


def test_a_binding_on_an_instance_takes_back_the_prefabs_display_colour(tmp_path):
    layer(tmp_path, "crate", 'def "A" {\ndef Cube "box" {\ncolor3f[] primvars:displayColor = [(1, 0, 0)]\n}\n}')
    paint = surface("color3f inputs:diffuseColor = (0, 0, 1)")
    made = Imported(layer(tmp_path, "main", f'def "A" {{\n{paint}\ndef "crate" (references = @crate.usda@) {{\n{PAINTED}\n}}\n}}'))
    assert made.open()["crate/box"]["material.color"] == "#0000ff"


def test_a_texture_comes_out_of_a_package_with_its_transform(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "brick.png")
    place = 'def Shader "Place" {\nuniform token info:id = "UsdTransform2d"\nfloat2 inputs:scale = (2, 3)\n' \
            'float2 inputs:translation = (0.5, 0.25)\nfloat2 outputs:result\n}'
    source = painted(tmp_path, "color3f inputs:diffuseColor.connect = </A/Paint/Map.outputs:rgb>",
                     place + "\n" + texture("Map", "./brick.png", "float2 inputs:st.connect = </A/Paint/Place.outputs:result>"))
    assert UsdUtils.CreateNewUsdzPackage(Sdf.AssetPath(str(source)), str(tmp_path / "kit.usdz"))
    image = (tmp_path / "brick.png").read_bytes()
    (tmp_path / "brick.png").unlink()
    made = Imported(tmp_path / "kit.usdz")
    assert made.text("materials/Paint.material.json") == {
        "map": "../textures/brick.png", "roughness": 0.5, "uvScale": [2, 3], "uvOffset": [0.5, -2.25]}
    assert (made.folder / "textures/brick.png").read_bytes() == image


def test_separate_maps_are_packed_into_the_channels_that_diorama_reads(tmp_path):
    for name, value in [("rough", 60), ("metal", 200), ("mask", 30)]:
        Image.new("L", (2, 2), value).save(tmp_path / f"{name}.tga")
    names = {"roughness": "rough", "metallic": "metal", "opacity": "mask"}
    made = Imported(painted(tmp_path, "\n".join(f"float inputs:{key}.connect = </A/Paint/{name}.outputs:r>" for key, name in names.items()),
                            "\n".join(texture(name, f"./{name}.tga") for name in names.values())))
    material = made.text("materials/Paint.material.json")
    pixels = [Image.open(made.folder / "materials" / material[key]).getpixel((0, 0)) for key in ("metalRoughnessMap", "map")]
    assert pixels == [(255, 60, 200), (255, 255, 255, 30)]
    assert material["opacity"] < 1 and "roughness" not in material and "metalness" not in material


@pytest.mark.parametrize("kind, text, half", [
    ("Cylinder", "double radius = 2\ndouble height = 10", (2, 2, 5)),
    ("Capsule", 'double radius = 1\ndouble height = 4\nuniform token axis = "X"', (3, 1, 1)),
    ("Plane", "double width = 4\ndouble length = 6", (2, 3, 0)),
    ("Plane", 'double width = 4\ndouble length = 6\nuniform token axis = "X"', (0, 3, 2)),
    ("Plane", 'double width = 4\ndouble length = 6\nuniform token axis = "Y"', (2, 0, 3))])
def test_shapes_lie_along_their_axes(tmp_path, kind, text, half):
    Imported(layer(tmp_path, "main", f'def {kind} "A" {{\n{text}\n}}')).assert_boxes([[*(-each for each in half), *half]])


def test_a_cones_tip_is_along_its_axis_and_its_children_are_not_turned(tmp_path):
    scene = Imported(layer(tmp_path, "main", 'def Cone "A" {\nuniform token axis = "X"\ndef Xform "child" {}\n}')).open()
    assert scene["A_shape"].world_matrix[:3, 1] == pytest.approx([1, 0, 0], abs=1e-6)
    assert (scene["child"].world_matrix == np.eye(4)).all()


@pytest.mark.parametrize("kind, text, light", [
    ("DistantLight", "float inputs:angle = 60\nfloat inputs:intensity = 8", {"kind": "sun", "intensity": 2 * math.pi}),
    ("SphereLight", "float inputs:intensity = 10\nfloat inputs:exposure = 3\nbool inputs:normalize = 1\ncolor3f inputs:color = (2, 0, 0)",
     {"kind": "point", "color": "#ff0000", "intensity": 40}),
    ("SphereLight", "float inputs:radius = 1\nfloat inputs:shaping:cone:angle = 30", {"kind": "spot", "angle": 30, "intensity": math.pi}),
    ("RectLight", "float inputs:width = 2\nfloat inputs:height = 3", {"kind": "spot", "angle": 90, "intensity": 6})])
def test_a_lights_luminance_becomes_lux_or_candela(tmp_path, kind, text, light):
    assert node(tmp_path, kind, text)["light"] == pytest.approx(light, rel=1e-4)


def test_cameras_are_in_degrees_and_metres(tmp_path):
    lens = "float verticalAperture = 40\nfloat focalLength = 20\nfloat2 clippingRange = (50, 900)"
    assert node(tmp_path, "Camera", lens, "metersPerUnit = 0.01")["camera"] == {"fov": 90, "near": 0.5, "far": 9}
    assert node(tmp_path, "Camera", 'token projection = "orthographic"\nfloat verticalAperture = 40')["camera"] == {"ortho": 4, "near": 1}


def test_a_dome_lights_panorama_is_the_environment(tmp_path):
    (tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\x80\x80\x80\x81" * 2)
    made = Imported(layer(tmp_path, "main", 'def DomeLight "A" {\nasset inputs:texture:file = @./sky.hdr@\n}'))
    assert made.text()["env"] == {"environment": "textures/sky.hdr"}
