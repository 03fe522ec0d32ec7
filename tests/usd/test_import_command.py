"""The command, its report, bad input, and real projects."""
import json
import subprocess
import sys

import pytest
from import_support import TRIANGLE, Imported, cube, layer, project, surface, texture
from pxr import Sdf

import diorama
import diorama.usd

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def run(folder, *words):
    return subprocess.run(["diorama", "import", *words], cwd=folder, capture_output=True, text=True)


def warnings_of(made):
    return [(each.code, each.file.rpartition("/")[2], each.line) for each in made.report.warnings]


def test_the_command_prints_the_scene_first_and_warnings_with_their_places(tmp_path):
    layer(tmp_path, "main", 'def "A" {\ndef Cube "box" {}\ndef "gone" (references = @gone.usda@) {}\n}')
    done = run(tmp_path, "main.usda", "-o", "out")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "out/main.scene.json")
    assert done.stderr == "main.usda:8:26: warning[missing-file]: the layer gone.usda is left out: there is no such file\n"
    done = run(tmp_path, "main.usda", "-o", "out", "--json")
    assert json.loads(done.stdout)["brought"] == {"groups": 2, "shapes": 1}
    assert json.loads(done.stderr)["column"] == 26
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.usda", "out"]


def test_a_stage_that_does_not_open_is_one_error_and_writes_nothing(tmp_path):
    (tmp_path / "main.usda").write_text('#usda 1.0\ndef "A" {\n  def "b')
    done = run(tmp_path, "main.usda", "-o", "out")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("main.usda:3:") and "error[syntax]" in done.stderr and done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_without_openusd_it_says_what_to_install():
    program = "import sys, runpy; sys.modules['pxr'] = None; sys.argv[1:] = ['import', '-o', 'out', 'a.usda']; " \
              "runpy.run_module('diorama.usd', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 1 and "pip install usd-core" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("keep, cause", [(0, "empty"), (40, "truncated"), (-30, "truncated"), (None, "Git LFS pointer")])
def test_a_broken_binary_file_names_the_cause(tmp_path, keep, cause):
    Sdf.Layer.FindOrOpen(str(layer(tmp_path, "text", 'def Cube "A" {}'))).Export(str(tmp_path / "whole.usdc"))
    (tmp_path / "main.usdc").write_bytes(LFS_POINTER if keep is None else (tmp_path / "whole.usdc").read_bytes()[:keep])
    with pytest.raises(diorama.DioramaError, match=cause):
        diorama.usd.import_stage(tmp_path / "main.usdc", tmp_path / "out")


def test_a_cycle_is_named_once_and_cut(tmp_path):
    layer(tmp_path, "egg", 'def Cube "A" {\ndef "inside" (references = @hen.usda@) {}\n}')
    made = Imported(layer(tmp_path, "hen", 'def "A" {\ndef "laid" (references = @egg.usda@) {}\n}'))
    (warning,) = made.report.warnings
    assert warning.code == "prefab-cycle" and "hen.usda" in warning.message and "egg.usda" in warning.message
    made.assert_boxes([cube(0, 0, 0)])


def test_a_layer_that_only_an_unchosen_variant_lacks_is_reported(tmp_path):
    made = Imported(layer(tmp_path, "main", 'def "A" (variantSets = "v"\nvariants = {string v = "a"}) {\nvariantSet "v" = {\n'
                                            '"a" {}\n"b" {\ndef "x" (references = @gone.usda@) {}\n}\n}\n}'))
    assert warnings_of(made) == [("missing-file", "main.usda", 11)]


@pytest.mark.parametrize("content, code, cause", [
    (None, "missing-file", "no such file"), (LFS_POINTER, "bad-asset", "Git LFS"), (b"a private note", "bad-asset", "no PNG")])
def test_a_bad_texture_costs_only_that_map_and_is_not_copied(tmp_path, content, code, cause):
    if content:
        (tmp_path / "wood.png").write_bytes(content)
    paint = surface("color3f inputs:diffuseColor.connect = </A/Paint/Map.outputs:rgb>\nfloat inputs:metallic = 1", texture("Map", "./wood.png"))
    made = Imported(layer(tmp_path, "main", f'def Cube "A" {{\nrel material:binding = </A/Paint>\n{paint}\n}}'))
    assert warnings_of(made) == [(code, "main.usda", 18)] and cause in made.report.warnings[0].message
    assert made.text("materials/Paint.material.json")["metalness"] == 1
    assert made.files("textures") == []


@pytest.mark.parametrize("kind, text", [
    ("Mesh", TRIANGLE.replace("[0, 1, 2]", "[0, 1, 3]")), ("Mesh", TRIANGLE.replace("[3]", "[4]")),
    ("Mesh", TRIANGLE.replace("(1, 0, 0)", "(nan, 0, 0)")), ("Sphere", "double radius = inf"), ("Cube", 'string size = "big"'),
    ("Camera", "float clippingRange = 1"), ("PointInstancer", "int[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]"),
    ("PointInstancer", "rel prototypes = </A/bad>\nint[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]")])
def test_a_prim_with_senseless_values_stays_as_an_empty_node(tmp_path, kind, text):
    made = Imported(layer(tmp_path, "main", f'def "A" {{\ndef {kind} "bad" {{\n{text}\n}}\ndef Cube "good" {{}}\n}}'))
    assert warnings_of(made) == [("bad-value", "main.usda", 7)]
    assert list(made.boxes()) == ["good"] and "bad" in made.open()


def test_what_is_left_out_is_listed_by_kind_once_for_each_asset(tmp_path):
    layer(tmp_path, "pet", '''def SkelRoot "A" {\ndef Skeleton "bones" {}\ndef BasisCurves "fur" {}\ndef Volume "breath" {}
        def Material "Coat" {}\ndef Cube "body" {\nrel material:binding = </A/Coat>\ndouble size.timeSamples = {3: 4, 9: 8}\n}\n}''')
    made = Imported(layer(tmp_path, "main", 'def "A" {\ndef "cat" (references = @pet.usda@) {}\ndef "dog" (references = @pet.usda@) {}\n}',
                          "metersPerUnit = 1\nstartTimeCode = 6"))
    assert made.report.left_out == {kind: [f"pet.usda</A/{name}>"] for kind, name in [
        ("skeletons", "bones"), ("curves", "fur"), ("volumes", "breath"), ("shaders", "Coat"), ("animations", "body")]}
    assert made.text("prefabs/pet.scene.json")["nodes"] == {
        "bones": {}, "fur": {}, "breath": {}, "body": {"mesh": {"kind": "box", "size": 6}}}


@pytest.mark.parametrize("entry", [
    """string make = '{"fn": "evil.lua"}'""", """string prefab = '"../other.scene.json"'""", "string tags = '['", "string tags = '5'",
    "int scale = 2", "string scale = 'NaN'", """string material = '{"map": "../secret.png"}'""",
    """string material = '{"base": "../secret.json"}'""", """string position = '{"$expr": "1"}'""",
    """dictionary components = {string Spin = '{"file": {"$asset": "../secret"}}'}""",
    """dictionary components = {string Collider = '{"shape": "mesh", "model": "../secret.glb"}'}""",
    """dictionary components = {string Text = '{"text": "a", "font": "../secret.ttf"}'}""",
    """dictionary components = {string Animator = '{"from": "../secret.glb"}'}"""])
def test_custom_data_cannot_name_code_or_files_or_break_the_scene(tmp_path, entry):
    made = Imported(layer(tmp_path, "main", f'def Cube "A" (customData = {{dictionary diorama = {{{entry}; string locked = "true"}}}}) {{}}',
                          """metersPerUnit = 1\ncustomLayerData = {dictionary diorama = {string scripts = '{"Spin": "evil.lua"}'; """
                          """string env = '{"environment": "../secret.hdr"}'}}"""))
    assert made.text() == {"diorama": 2, "root": {"mesh": {"kind": "box", "size": 2}, "locked": True}, "nodes": {}}
    assert len(made.report.warnings) == 3


def test_prims_nested_deeper_than_a_scene_allows_are_a_limit(tmp_path):
    with pytest.raises(diorama.DioramaError, match="limit"):
        diorama.usd.import_stage(layer(tmp_path, "main", 'def "A" {\n' * 257 + "}\n" * 257), tmp_path / "out")


def test_progress_is_told(tmp_path):
    heard = []
    diorama.usd.import_stage(layer(tmp_path, "main", 'def Cube "A" {}'), tmp_path / "out", progress=lambda *step: heard.append(step))
    assert ("Reading prims", 1, 0) in heard and ("Writing", 0, 1) in heard


def true_boxes(name):
    return [json.loads(line)["bounds"] for line in project(f"{name}.meshes.jsonl").read_text().splitlines()]


def test_the_car_kit_has_its_true_boxes_with_either_vehicle(tmp_path):
    made = Imported(project("mini-car-kit/USD_Mini_Car_Kit/assets/vehicles/vehicleVariants.usda"), tmp_path)
    made.assert_boxes(true_boxes("mini-car-kit"), 2e-3)
    made.assert_boxes(true_boxes("mini-car-kit.sedan"), 2e-3, wheels="sedan")


def test_intent_vfx_has_its_true_boxes(tmp_path):
    made = Imported(project("intent-vfx/scenes/simpleAssetScene.usd"), tmp_path)
    made.assert_boxes(true_boxes("intent-vfx"), 2e-5)
    assert made.report.brought["instances"] == 1000


def test_every_foundation_stage_imports_unless_openusd_refuses_it(tmp_path):
    refused = []
    for index, source in enumerate(sorted(project("foundation/foundation").rglob("*.usda"))):
        try:
            Imported(source, tmp_path / str(index))
        except diorama.DioramaError:
            refused.append(source.stem)
    assert refused == ["framesPerSecond_-1", "framesPerSecond_0"]
