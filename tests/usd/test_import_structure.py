"""References, instancing and transforms become prefabs and overrides that give the same world."""
import json

import pytest
from import_support import TRIANGLE, Imported, at, cube, layer
from pxr import Sdf

LAMP = f'def Xform "A" {{\ndef Cube "pole" {{}}\ndef Sphere "bulb" {{\n{at(0, 3, 0)}\n}}\n}}'
SHEAR = 'matrix4d xformOp:transform = ((1, 0, 0, 0), (1, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))\n' \
        'uniform token[] xformOpOrder = ["xformOp:transform"]'


def test_references_and_payloads_share_a_prefab_and_write_only_what_differs(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    made = Imported(layer(tmp_path, "main", f'''def Xform "A" {{
        def "plain" (references = @lamp.usda@) {{}}
        def "shared" (payload = @lamp.usda@\ninstanceable = true) {{\n{at(5, 0, 0)}\n}}
        def "changed" (references = @lamp.usda@) {{
            over "pole" (active = false) {{}}
            over "bulb" {{\ndouble radius = 2\nuniform token[] xformOpOrder = []\ndef Xform "moth" {{}}\n}}
        }}\n}}'''))
    assert made.files("prefabs") == ["lamp.scene.json"]
    lamp = "prefabs/lamp.scene.json"
    assert made.text() == {"diorama": 2, "nodes": {"A": {"children": {
        "plain": {"prefab": lamp}, "shared": {"prefab": lamp, "position": [5, 0, 0]},
        "changed": {"prefab": lamp, "overrides": {
            "pole": {"removed": True}, "bulb": {"mesh": {"radius": 2}, "position": [0, 0, 0], "children": {"moth": {}}}}}}}}}


def test_an_asset_whose_root_has_a_reference_is_a_variant_of_it(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    layer(tmp_path, "dark", 'def "A" (references = @lamp.usda@) {\nover "bulb" {\ntoken visibility = "invisible"\n}\n}')
    made = Imported(layer(tmp_path, "main", 'def "A" (references = @dark.usda@) {}'))
    assert made.text("prefabs/dark.scene.json")["root"] == {"prefab": "lamp.scene.json", "overrides": {"bulb": {"visible": False}}}
    made.assert_boxes([cube(0, 0, 0)])


def test_overrides_and_further_references_reach_into_nested_prefabs(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    layer(tmp_path, "post", 'def Xform "A" {\ndef Cube "stump" {}\n}')
    layer(tmp_path, "street", 'def "A" {\ndef "left" (references = @lamp.usda@) {}\ndef "right" (references = @lamp.usda@) {}\n}')
    made = Imported(layer(tmp_path, "main", '''def "A" (references = @street.usda@) {
        over "left" {\nover "pole" {\ndouble size = 4\n}\n}
        over "right" (references = @post.usda@) {}\n}'''))
    assert made.text()["nodes"]["A"]["overrides"]["left/pole"] == {"mesh": {"size": 4}}
    made.assert_boxes([cube(0, 0, 0, 4), cube(0, 3, 0), cube(0, 0, 0), cube(0, 0, 0), cube(0, 3, 0)])


def test_each_of_two_references_on_one_prim_is_a_prefab(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    layer(tmp_path, "sign", f'def Xform "Sign" {{\ndef Cube "board" {{\n{at(4, 0, 0)}\n}}\n}}', default="Sign")
    made = Imported(layer(tmp_path, "main", 'def "A" (references = [@lamp.usda@, @sign.usda@]) {}'))
    assert made.text()["nodes"]["A"] == {"prefab": "prefabs/lamp.scene.json", "children": {"Sign": {"prefab": "prefabs/sign.scene.json"}}}


def test_instances_of_a_class_share_a_prefab(tmp_path):
    made = Imported(layer(tmp_path, "main", f'''class "Crate" {{\ndef Cube "box" {{}}\n}}\ndef "A" {{
        def "one" (inherits = </Crate>\ninstanceable = true) {{}}
        def Xform "two" (inherits = </Crate>\ninstanceable = true) {{\n{at(0, 0, 7)}\n}}\n}}'''))
    assert made.files("prefabs") == ["Crate.scene.json"]
    assert made.boxes() == {"one/box": cube(0, 0, 0), "two/box": cube(0, 0, 7)}


def test_instances_keep_the_colours_that_they_inherit(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    instances = "\n".join(f'def "{name}" (references = @lamp.usda@\ninstanceable = true) {{\n'
                          f'color3f[] primvars:displayColor = [{color}]\n}}' for name, color in [("r", (1, 0, 0)), ("b", (0, 0, 1))])
    nodes = Imported(layer(tmp_path, "main", f'def "A" {{\n{instances}\n}}')).text()["nodes"]["A"]["children"]
    assert [nodes[name]["overrides"]["pole"]["material"]["color"] for name in "rb"] == ["#ff0000", "#0000ff"]


def test_a_part_of_another_kind_is_replaced(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    made = Imported(layer(tmp_path, "main", f'def "A" (references = @lamp.usda@) {{\ndef Mesh "pole" {{\n{TRIANGLE}\n}}\n}}'))
    made.assert_boxes([[0, 0, 0, 1, 2, 0], cube(0, 3, 0)])


def test_points_become_instances_named_by_their_ids(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    made = Imported(layer(tmp_path, "main", f'''def PointInstancer "A" {{
        rel prototypes = [</A/rock>, </A/lamp>]
        int[] protoIndices = [0, 1, 0]
        int64[] ids = [7, 8, 9]
        int64[] invisibleIds = [9]
        point3f[] positions = [(10, 0, 0), (20, 0, 0), (30, 0, 0)]
        float3[] scales = [(2, 2, 2), (1, 1, 1), (1, 1, 1)]
        def Cube "rock" {{\n{at(0, 1, 0)}\n}}
        def "lamp" (references = @lamp.usda@) {{}}\n}}'''))
    assert made.files("prefabs") == ["lamp.scene.json", "rock.scene.json"]
    assert made.boxes() == {"rock_7": cube(10, 2, 0, 4), "lamp_8/pole": cube(20, 0, 0), "lamp_8/bulb": cube(20, 3, 0)}
    assert not made.open()["rock_9"].visible


def test_centimetres_with_z_up_become_metres_with_y_up(tmp_path):
    made = Imported(layer(tmp_path, "main", f'def Cube "A" {{\ndouble size = 100\n{at(100, 200, 300)}\n}}',
                          'metersPerUnit = 0.01\nupAxis = "Z"'))
    made.assert_boxes([cube(1, 3, -2, 1)])


def test_shear_stays_right_on_a_node_and_on_a_part(tmp_path):
    layer(tmp_path, "lamp", LAMP)
    layer(tmp_path, "leaning", f'def "A" (references = @lamp.usda@) {{\nover "pole" {{\n{SHEAR}\n}}\n}}')
    made = Imported(layer(tmp_path, "main", f'''def "A" {{
        def Cube "own" {{\n{SHEAR}\n}}
        def "leaning" (references = @leaning.usda@) {{}}
        def "mended" (references = @leaning.usda@) {{\nover "pole" {{\n{at(0, 0, 9)}\n}}\n}}\n}}'''))
    boxes = made.boxes()
    assert boxes["own"] == boxes["leaning/pole"] == pytest.approx([-2, -1, -1, 2, 1, 1], abs=1e-4)
    assert boxes["mended/pole"] == pytest.approx(cube(0, 0, 9), abs=1e-4)


def test_a_reset_transform_stack_ignores_each_instances_place(tmp_path):
    layer(tmp_path, "pin", 'def Xform "A" {\ndef Cube "head" {\ndouble3 xformOp:translate = (0, 8, 0)\n'
                           'uniform token[] xformOpOrder = ["!resetXformStack!", "xformOp:translate"]\n}\n}')
    pins = "\n".join(f'def "pin{x}" (references = @pin.usda@\ninstanceable = true) {{\n{at(x, 0, 0)}\n}}' for x in (3, 6))
    Imported(layer(tmp_path, "main", f'def "A" {{\n{pins}\n}}', "metersPerUnit = 0.5")).assert_boxes([cube(0, 4, 0, 1)] * 2)


def test_invisible_prims_proxies_and_guides_are_hidden(tmp_path):
    prims = "\n".join(f'def Cube "{value}" {{\ntoken {name} = "{value}"\n}}' for name, value in [
        ("visibility", "invisible"), ("purpose", "proxy"), ("purpose", "guide"), ("purpose", "render")])
    made = Imported(layer(tmp_path, "main", f'def "A" {{\n{prims}\n}}'))
    assert list(made.boxes()) == ["render"]
    assert len(made.open()) == 5


def test_keys_are_qualified_only_where_names_repeat_and_survive_a_new_prim(tmp_path):
    def keys(*rooms):
        text = "\n".join(f'def Xform "{room}" {{\ndef Cube "door" {{}}\n}}' for room in rooms)
        return list(Imported(layer(tmp_path, "main", f'def "A" {{\n{text}\n}}'), tmp_path / str(len(rooms))).boxes())

    assert keys("hall", "attic") == ["door", "attic_door"]
    assert keys("hall", "__cellar", "attic") == ["door", "_cellar_door", "attic_door"]


def test_custom_data_is_laid_over_the_node_and_references_become_addresses(tmp_path):
    def data(text):
        return f"customData = {{dictionary diorama = {{{text}}}}}"

    watch = data("""string tags = '["guard"]'; dictionary components = {string Watch = '{"with": {"$ref": "/A/eye"}}'}""")
    eye = data("""string key = '"left eye"'; string mesh = '{"kind": "ramp"}'""")
    layer(tmp_path, "guard", f'def Xform "A" ({watch}) {{\ndef Mesh "eye" ({eye}) {{\n{TRIANGLE}\n}}\n}}')
    asleep = data("dictionary components = {string Watch = 'null'}")
    follow = data("""dictionary components = {string Follow = '{"whom": {"$ref": "/A/one/eye"}}'}""")
    made = Imported(layer(tmp_path, "main", f'''def "A" {{\ndef "one" (references = @guard.usda@) {{}}
        def "two" (references = @guard.usda@\n{asleep}) {{}}\ndef "dog" ({follow}) {{}}\n}}''',
                          """metersPerUnit = 1\ncustomLayerData = {dictionary diorama = {string root = 'false'; string env = '{"exposure": 2}'}}"""))
    assert made.text("prefabs/guard.scene.json") == {
        "diorama": 2, "root": {"tags": ["guard"], "components": {"Watch": {"with": {"$ref": "left eye"}}}},
        "nodes": {"left eye": {"mesh": {"kind": "ramp"}}}}
    guard = "prefabs/guard.scene.json"
    assert made.text() == {"diorama": 2, "env": {"exposure": 2}, "nodes": {
        "one": {"prefab": guard}, "two": {"prefab": guard, "components": {"Watch": None}},
        "dog": {"components": {"Follow": {"whom": {"$ref": "one/left eye"}}}}}}


def test_the_same_stage_gives_the_same_bytes_from_any_folder_and_in_either_encoding(tmp_path):
    def imported(name, encoding):
        (tmp_path / name).mkdir()
        layer(tmp_path / name, "lamp", LAMP.replace('Cube "pole" {', f'Mesh "pole" {{\n{TRIANGLE}\n'))
        text = layer(tmp_path / name, "main", 'def "A" (references = @lamp.usda@) {}')
        Sdf.Layer.FindOrOpen(str(text)).Export(str(tmp_path / name / "main.usd"), args={"format": encoding})
        folder = Imported(tmp_path / name / "main.usd").folder
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    assert imported("here", "usda") == imported("elsewhere", "usdc")


def test_a_second_import_merges_the_sources_changes_with_edits(tmp_path):
    first = Imported(layer(tmp_path, "main", LAMP))
    edited = first.text()
    edited["nodes"]["A"]["children"]["pole"]["tags"] = ["mine"]
    first.report.scene.write_text(json.dumps(edited))
    scene = Imported(layer(tmp_path, "main", LAMP.replace("(0, 3, 0)", "(0, 4, 0)"))).open()
    assert (list(scene["pole"]["tags"]), scene["bulb"].position[1]) == (["mine"], 4)


def test_a_new_prim_does_not_take_another_nodes_key(tmp_path):
    first = Imported(layer(tmp_path, "main", 'def "A" {\ndef Xform "hall" {\ndef Cube "door" {}\n}\n}'))
    edited = first.text()
    edited["nodes"]["A"]["children"]["hall"]["children"]["door"]["tags"] = ["mine"]
    first.report.scene.write_text(json.dumps(edited))
    source = layer(tmp_path, "main", 'def "A" {\ndef Sphere "door" {}\ndef Xform "hall" {\ndef Cube "door" {}\n}\n}')
    scene = Imported(source).open()
    assert [node.address for node in scene.tagged("mine")] == ["door"]
    assert (scene["door"]["mesh.kind"], scene["door_2"]["mesh.kind"]) == ("box", "sphere")


def test_a_new_asset_does_not_take_another_assets_file(tmp_path):
    (tmp_path / "other").mkdir()
    layer(tmp_path, "lamp", 'def Xform "A" {\ndef Cube "pole" {}\n}')
    layer(tmp_path / "other", "lamp", 'def Xform "A" {\ndef Sphere "globe" {}\n}')
    old = 'def "old" (references = @lamp.usda@) {}'
    prefab = Imported(layer(tmp_path, "main", old, default="old")).report.scene.parent / "prefabs/lamp.scene.json"
    prefab.write_text(prefab.read_text().replace('"pole": {', '"pole": { "tags": ["mine"],'))
    scene = Imported(layer(tmp_path, "main", 'def "new" (references = @other/lamp.usda@) {}\n' + old, default="old")).open()
    assert [node.address for node in scene.tagged("mine")] == ["old/pole"]
    assert [node.name for node in scene["new"].children] == ["globe"]


def test_a_custom_attribute_is_listed(tmp_path):
    report = Imported(layer(tmp_path, "main", 'def Xform "A" {\ncustom int health = 3\n}')).report
    assert list(report.left_out) == ["custom attributes"]
