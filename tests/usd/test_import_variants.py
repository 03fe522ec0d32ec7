"""Variant sets stay variant sets, also where they depend on each other."""
import pytest
from import_support import TRIANGLE, Imported, at, cube, layer


def prim(header, sets, selections, body=""):
    """`sets` has the text of each choice, by set. Text in a pair is the variant's metadata and its body."""
    def variant(name, text):
        return f'"{name}" ({text[0]}) {{\n{text[1]}\n}}' if isinstance(text, tuple) else f'"{name}" {{\n{text}\n}}'

    chosen = "\n".join(f'string {name} = "{choice}"' for name, choice in selections.items())
    metadata = f"prepend variantSets = {list(sets)}\nvariants = {{\n{chosen}\n}}"
    text = body + "".join(f'\nvariantSet "{name}" = {{\n' + "\n".join(variant(*each) for each in choices.items()) + "\n}"
                          for name, choices in sets.items())
    return f"{header} ({metadata}) {{\n{text}\n}}" if header else (metadata, text)


def sized(size):
    return f'over "box" {{\ndouble size = {size}\n}}'


SHAPES = {"box": 'def Cube "box" {}', "ball": f'def Sphere "ball" {{\n{at(0, 5, 0)}\n}}'}


def test_the_default_prims_sets_are_arguments_of_the_main_scene(tmp_path):
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', {"shape": SHAPES}, {"shape": "box"})))
    assert made.text() == {"diorama": 2, "nodes": {"A": {}}, "variants": {"shape": {
        "box": {"A": {"children": {"box": {"mesh": {"kind": "box", "size": 2}}}}},
        "ball": {"A": {"children": {"ball": {"mesh": {"kind": "sphere", "radius": 1}, "position": [0, 5, 0]}}}}}}}
    assert made.boxes() == {"box": cube(0, 0, 0)}
    assert made.boxes(shape="ball") == {"ball": cube(0, 5, 0)}


def test_selections_become_args_at_any_depth(tmp_path):
    layer(tmp_path, "toy", prim('def Xform "A"', {"shape": SHAPES}, {"shape": "box"}))
    layer(tmp_path, "shelf", 'def "A" {\ndef "toy" (references = @toy.usda@) {}\n}')
    ball = 'variants = {string shape = "ball"}'
    made = Imported(layer(tmp_path, "main", f'''def "A" {{\ndef "near" (references = @toy.usda@\n{ball}) {{}}
        def "shelf" (references = @shelf.usda@) {{\nover "toy" ({ball}) {{}}\n}}\n}}'''))
    assert made.text()["nodes"]["A"]["children"] == {
        "near": {"prefab": "prefabs/toy.scene.json", "args": {"shape": "ball"}},
        "shelf": {"prefab": "prefabs/shelf.scene.json", "overrides": {"toy": {"args": {"shape": "ball"}}}}}


def test_a_set_with_no_selection_starts_with_a_choice_that_does_nothing(tmp_path):
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', {"shape": SHAPES}, {})))
    assert list(made.text()["variants"]["shape"]) == ["(none)", "ball", "box"]
    assert made.boxes() == {}


def test_a_prim_with_sets_of_its_own_becomes_a_prefab(tmp_path):
    made = Imported(layer(tmp_path, "main", 'def "A" {\n' + prim('def Xform "toy"', {"shape": SHAPES}, {"shape": "ball"}) + "\n}"))
    assert made.text()["nodes"]["A"]["children"] == {"toy": {"prefab": "prefabs/toy.scene.json"}}
    assert list(made.text("prefabs/toy.scene.json")["variants"]["shape"]) == ["ball", "box"]


def test_a_local_opinion_beats_every_choice(tmp_path):
    made = Imported(layer(tmp_path, "main", prim('def Cube "A"', {"size": {"big": "double size = 8", "moved": at(1, 0, 0)}},
                                                 {"size": "big"}, "double size = 4")))
    made.assert_boxes([cube(0, 0, 0, 4)])
    made.assert_boxes([cube(1, 0, 0, 4)], size="moved")


def test_a_set_may_change_what_another_adds_and_both_stay_plain_sets(tmp_path):
    sets = {"shape": SHAPES, "size": {"small": "", "big": sized(6) + '\nover "ball" {\ndouble radius = 4\n}'}}
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', sets, {"shape": "box", "size": "small"})))
    assert list(made.text()["variants"]) == ["shape", "size"] and "params" not in made.text()
    made.assert_boxes([cube(0, 0, 0, 6)], size="big")
    made.assert_boxes([cube(0, 5, 0, 8)], size="big", shape="ball")


@pytest.mark.parametrize("args, size", [
    ({}, 3), ({"size": "big"}, 4), ({"maker": "b"}, 6), ({"maker": "b", "size": "small"}, 5), ({"maker": "c", "size": "big"}, 2)])
def test_a_nested_set_does_what_its_outer_choice_says(tmp_path, args, size):
    makers = {"a": prim("", {"size": {"small": sized(3), "big": sized(4)}}, {"size": "small"}),
              "b": prim("", {"size": {"small": sized(5), "big": sized(6)}}, {"size": "big"}), "c": ""}
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', {"maker": makers}, {"maker": "a"}, SHAPES["box"])))
    made.assert_boxes([cube(0, 0, 0, size)], **args)


def test_a_preset_chooses_in_a_set_that_is_listed_before_it(tmp_path):
    presets = {name: (f'variants = {{string shape = "{shape}"}}', "") for name, shape in [("work", "box"), ("play", "ball")]}
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', {"shape": SHAPES, "preset": presets}, {"preset": "work"})))
    assert list(made.boxes(preset="play")) == ["ball"]
    assert list(made.boxes(preset="play", shape="box")) == ["box"]


def test_a_reference_in_a_choice_is_still_a_prefab(tmp_path):
    layer(tmp_path, "low", 'def Xform "A" {\ndef Cube "body" {}\n}')
    layer(tmp_path, "high", f'def Xform "A" {{\ndef Mesh "body" {{\n{TRIANGLE}\n}}\n}}')
    layer(tmp_path, "tree", prim('def Xform "A"', {"lod": {each: (f"payload = @{each}.usda@", "") for each in ("low", "high")}},
                                 {"lod": "low"}))
    made = Imported(layer(tmp_path, "main", 'def "A" (references = @tree.usda@) {}'))
    assert made.files("prefabs") == ["high.scene.json", "low.scene.json", "tree.scene.json"]
    made.assert_boxes([cube(0, 0, 0)])
    made.assert_boxes([[0, 0, 0, 1, 2, 0]], lod="high")


def test_an_asset_passes_on_the_sets_of_its_base_with_a_new_default(tmp_path):
    layer(tmp_path, "toy", prim('def Xform "A"', {"shape": SHAPES}, {"shape": "box"}))
    layer(tmp_path, "gift", f'def "A" (references = @toy.usda@\nvariants = {{string shape = "ball"}}) {{\n{sized(6)}\n}}')
    made = Imported(layer(tmp_path, "main", 'def "A" (references = @gift.usda@) {}'))
    assert made.text("prefabs/gift.scene.json")["root"] == {"prefab": "toy.scene.json", "args": {"shape": "ball"}}
    made.assert_boxes([cube(0, 5, 0)])
    made.assert_boxes([cube(0, 0, 0, 6)], shape="box")


def test_a_choice_can_change_the_points_of_a_root_that_is_a_referenced_mesh(tmp_path):
    layer(tmp_path, "shard", f'def Mesh "A" {{\n{TRIANGLE}\n}}')
    choices = {"whole": "", "long": "point3f[] points = [(0, 0, 0), (9, 0, 0), (0, 2, 0)]"}
    layer(tmp_path, "glass", prim('def "A"', {"cut": choices}, {"cut": "whole"}).replace("prepend", "references = @shard.usda@\nprepend"))
    made = Imported(layer(tmp_path, "main", 'def "A" (references = @glass.usda@) {}'))
    made.assert_boxes([[0, 0, 0, 1, 2, 0]])
    made.assert_boxes([[0, 0, 0, 9, 2, 0]], cut="long")


def test_a_million_combinations_are_not_all_composed(tmp_path):
    sets = {f"lamp{index}": {"off": "", "on": f'def Cube "box{index}" {{\n{at(index, 0, 0)}\n}}'} for index in range(20)}
    made = Imported(layer(tmp_path, "main", prim('def Xform "A"', sets, dict.fromkeys(sets, "off"))))
    made.assert_boxes([cube(2, 0, 0), cube(11, 0, 0), cube(19, 0, 0)], lamp2="on", lamp11="on", lamp19="on")
    assert made.report.left_out == {}
