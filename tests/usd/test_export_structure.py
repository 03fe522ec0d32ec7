"""Prefabs, overrides and variant sets keep their form in USD."""
import json

import pytest
from export_support import (BOX, ROOT, TOWN, assert_same_surfaces, color_of, export, problems_of, shared, use, usd_surfaces,
                            write)
from pxr import Sdf, UsdGeom

import diorama
from diorama import _core

RED, BLUE = (1, 0, 0), (0, 0, 1)


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "lamp", {"pole": {"mesh": BOX, "material": {"color": {"$param": "paint"}}, "children": {
        "bulb": {"mesh": {"kind": "sphere"}, "position": [0, 3, 0]}}}}, params={"paint": "#f00"})
    write(tmp_path, "block", {"left": use("lamp"), "right": use("lamp", position=[5, 0, 0])})
    write(tmp_path, "flat", {"slab": {"mesh": BOX}})
    write(tmp_path, "house", {"top": use("lamp"), "chimney": {"mesh": BOX, "position": [0, 9, 0]}},
          variants={"roof": {"gable": {}, "flat": {"top": use("flat"), "chimney": {"removed": True}}}})
    return tmp_path


def custom(prim, *names):
    return json.loads(prim.GetCustomDataByKey(":".join(("diorama", *names))))


def test_each_prefab_is_one_layer_that_its_instances_share(folder):
    stage, _ = export(write(folder, "main", {"a": use("block"), "b": use("block", position=[0, 0, 7])}))
    assert sorted(path.name for path in (folder / "out.usda.layers").iterdir()) == ["block.usda", "lamp.usda"]
    assert stage.GetPrimAtPath("/main/a").GetPrototype() == stage.GetPrimAtPath("/main/b").GetPrototype()
    assert len(stage.GetPrototypes()) == 2
    assert (stage.GetDefaultPrim().GetName(), UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("main", "Y", 1)
    assert stage.GetRootLayer().customLayerData == {"diorama": {"root": "false"}}


def test_an_override_is_an_over_and_ends_instancing_only_on_its_way(folder):
    stage, _ = export(write(folder, "main", {"a": use("block", overrides={"left/bulb": {"position": [0, 4, 0]}})}))
    assert [stage.GetPrimAtPath(f"/main/a{part}").IsInstance() for part in ("", "/left", "/right")] == [False, False, True]
    over = stage.GetRootLayer().GetPrimAtPath("/main/a/left/pole/bulb")
    assert over.specifier == Sdf.SpecifierOver and not over.nameChildren
    assert {each.name: each.default for each in over.attributes} == {"xformOp:translate": (0, 4, 0)}


def test_a_removed_part_is_inactive_and_an_outer_file_can_bring_it_back(folder):
    write(folder, "dark", {"one": use("lamp", overrides={"bulb": {"removed": True}})})
    stage, _ = export(write(folder, "main", {"a": use("dark"), "b": use("dark", overrides={"one/bulb": {"removed": False}})}))
    assert not stage.GetPrimAtPath("/main/a/one/pole/bulb").IsActive()
    assert stage.GetPrimAtPath("/main/b/one/pole/bulb").IsActive()


def test_a_plain_argument_becomes_an_override_of_its_values(folder):
    stage, heard = export(write(folder, "main", {"a": use("lamp", args={"paint": "#00f"}), "b": use("lamp", args={"paint": "#f00"})}))
    assert [color_of(stage.GetPrimAtPath(f"/main/{key}/pole/_cube")) for key in "ab"] == [BLUE, RED]
    assert stage.GetPrimAtPath("/main/b").IsInstance()
    assert [(each.code, each.file) for each in heard] == [("not-exported", str(folder / "lamp.scene.json"))]


def test_a_variant_set_stays_one_and_its_instances_stay_instances(folder):
    stage, _ = export(write(folder, "main", {"a": use("house", args={"roof": "flat"})}))
    house = stage.GetPrimAtPath("/main/a")
    roof = house.GetVariantSet("roof")
    assert house.IsInstance() and (roof.GetVariantNames(), roof.GetVariantSelection()) == (["flat", "gable"], "flat")
    assert stage.GetPrimAtPath("/main/a/top/slab") and not stage.GetPrimAtPath("/main/a/chimney").IsActive()
    roof.SetVariantSelection("gable")
    assert stage.GetPrimAtPath("/main/a/top/pole") and not stage.GetPrimAtPath("/main/a/top/slab")
    assert stage.GetPrimAtPath("/main/a/chimney").IsActive()


def test_a_choice_can_choose_for_a_nested_set_and_arguments_select_the_scenes_own(folder):
    scene = write(folder, "main", {"a": use("house")}, variants={"age": {"old": {}, "new": {"a": {"args": {"roof": "flat"}}}}})
    stage, _ = export(scene, args={"age": "new"})
    assert stage.GetPrimAtPath("/main/a").GetVariantSet("roof").GetVariantSelection() == "flat"
    stage.GetDefaultPrim().GetVariantSet("age").SetVariantSelection("old")
    assert stage.GetPrimAtPath("/main/a").GetVariantSet("roof").GetVariantSelection() == "gable"


def test_the_later_of_two_sets_wins_as_in_the_file(tmp_path):
    def lift(height):
        return {"box": {"position": [0, height, 0]}}

    stage, _ = export(write(tmp_path, "main", {"box": {"mesh": BOX, "position": [0, 1, 0]}},
                            variants={"first": {"off": {}, "on": lift(2)}, "second": {"off": {}, "on": lift(3)}}))
    for first, second, height in (("off", "off", 1), ("on", "off", 2), ("off", "on", 3), ("on", "on", 3)):
        stage.GetDefaultPrim().GetVariantSet("first").SetVariantSelection(first)
        stage.GetDefaultPrim().GetVariantSet("second").SetVariantSelection(second)
        assert stage.GetPrimAtPath("/main/box").GetAttribute("xformOp:translate").Get() == (0, height, 0)


def test_a_layer_refers_to_its_base_and_holds_only_its_changes(folder):
    stage, _ = export(write(folder, "night", {"moon": {"mesh": BOX}}, root=use("block", overrides={"right": {"removed": True}})))
    root = stage.GetRootLayer().GetPrimAtPath("/night")
    assert [each.assetPath for each in root.referenceList.prependedItems] == ["./out.usda.layers/block.usda"]
    assert set(root.nameChildren.keys()) == {"moon", "right", "_materials"}
    assert stage.GetRootLayer().customLayerData == {"diorama": {"root": "true"}}


def test_swapped_and_moved_parts_get_new_prims_and_a_warning(folder):
    scene = write(folder, "main", {"hook": {"position": [0, 0, 20]},
                                   "a": use("block", overrides={"left": use("flat"), "right/bulb": {"parent": "hook"}})})
    stage, heard = export(scene)
    assert not stage.GetPrimAtPath("/main/a/left").IsActive() and custom(stage.GetPrimAtPath("/main/a/left_2"), "key") == "left"
    assert not stage.GetPrimAtPath("/main/a/right/pole/bulb").IsActive()
    assert [-0.5, 2.5, 19.5, 0.5, 3.5, 20.5, 1, 1, 1] in usd_surfaces(stage)
    assert sum("moved or swapped" in each.message and "1 more" in each.message for each in heard) == 1


def test_keys_that_are_no_identifiers_stay_apart_and_are_kept(tmp_path):
    keys = ["a-b", "a_b", "a b", "9", "дом", "_materials", "_cube"]
    stage, _ = export(write(tmp_path, "2 main", {key: {"mesh": BOX} for key in keys}))
    prims = [prim for prim in stage.GetDefaultPrim().GetChildren() if prim.GetTypeName() == "Xform"]
    assert [custom(prim, "key") for prim in prims] == keys
    assert problems_of(stage) == []


def test_prefabs_of_one_name_in_two_folders_get_two_layers(folder):
    write(folder / "other", "lamp", {"candle": {"mesh": BOX}})
    stage, _ = export(write(folder, "main", {"a": use("lamp"), "b": use("other/lamp")}))
    assert stage.GetPrimAtPath("/main/a/pole") and stage.GetPrimAtPath("/main/b/candle")


def test_a_prefab_that_uses_itself_gets_a_layer_for_each_level(tmp_path):
    twig = {"prefab": {"$expr": "depth > 0 and 'tree.scene.json' or nil"}, "args": {"depth": {"$expr": "depth - 1"}}}
    scene = write(tmp_path, "tree", {"wood": {"mesh": BOX}, "left": {**twig, "position": [-1, 1, 0]}, "right": {**twig, "position": [1, 1, 0]}},
                  params={"depth": 3})
    stage, _ = export(scene)
    assert len(usd_surfaces(stage)) == 1 + 2 + 4 + 8 and len(stage.GetPrototypes()) == 3 and problems_of(stage) == []


def test_a_cycle_of_prefabs_is_refused(tmp_path):
    write(tmp_path, "egg", {"hen": use("hen")})
    with pytest.raises(diorama.DioramaError, match="prefab-cycle"):
        export(write(tmp_path, "hen", {"egg": use("egg")}))
    assert not (tmp_path / "out.usda").exists()


def test_references_are_prim_paths_in_the_layer_that_holds_them(folder):
    write(folder, "moth", {"a b": use("lamp"), "wing": {"tags": ["bug"], "components": {"Seek": {
        "to": {"$ref": "a b/bulb"}, "speed": {"$expr": "2 * 3"}, "song": {"$asset": "flat.scene.json"}}}}})
    stage, _ = export(write(folder, "main", {"one": use("moth"), "two": use("moth", overrides={"wing": {"components": {"Seek": None}}})}))
    wing = stage.GetPrimAtPath("/main/one/wing")
    assert wing.IsInstanceProxy() and custom(wing, "tags") == ["bug"]
    assert custom(wing, "components", "Seek") == {"to": {"$ref": "/moth/a_b/pole/bulb"}, "speed": 6, "song": None}
    assert custom(stage.GetPrimAtPath("/main/two/wing"), "components", "Seek") is None


def test_generated_nodes_follow_the_arguments_of_each_instance(tmp_path):
    (tmp_path / "row.lua").write_text("""return function(args)
      local nodes = {}
      for i = 1, args.count do nodes[i] = { name = "post", mesh = { kind = "box" }, position = { i, 0, 0 } } end
      return nodes
    end""")
    write(tmp_path, "fence", {"row": {"make": {"fn": "row.lua", "args": {"count": {"$param": "count"}}}}}, params={"count": 2})
    scene = write(tmp_path, "main", {f"f{count}": use("fence", args={"count": count}, position=[0, count, 0]) for count in (1, 2, 3)})
    stage, _ = export(scene)
    assert sorted((row[1] + 0.5, row[0] + 0.5) for row in usd_surfaces(stage)) == [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)]
    assert stage.GetPrimAtPath("/main/f2").IsInstance()


def test_frames_that_have_played_reach_the_parts_of_instances(tmp_path):
    write(tmp_path, "fan", {"blade": {"mesh": {"kind": "box", "size": [4, 1, 1]}, "components": {"Spin": {"speed": 90}}}})
    stage, _ = export(write(tmp_path, "main", {"a": use("fan")}), frames=60)
    assert usd_surfaces(stage)[0][:6] == pytest.approx([-0.5, -0.5, -2, 0.5, 0.5, 2], abs=1e-3)


def test_a_million_nodes_cost_what_their_files_hold(tmp_path, monkeypatch):
    write(tmp_path, "level0", {f"n{i}": {"mesh": BOX} for i in range(10)})
    for level in range(1, 5):
        write(tmp_path, f"level{level}", {f"n{i}": use(f"level{level - 1}") for i in range(10)})
    scene = write(tmp_path, "main", {f"n{i}": use("level4", overrides={"n1/n2/n3/n4/n5": {"scale": 2}}) for i in range(10)})
    read, describe = [], _core.describe_node
    monkeypatch.setattr(_core, "describe_node", lambda node: read.append(node) or describe(node))
    stage, _ = export(scene)
    assert len(read) == 6 * 10 + 10 * 5
    assert stage.GetPrimAtPath("/main/n9/n1/n2/n3/n4/n5").GetAttribute("xformOp:scale").Get() == (2, 2, 2)


@pytest.mark.parametrize("name", ["town/town", "town/night", "prefabs/dusk", "coins/coins", "warehouse/warehouse"])
def test_an_example_is_valid_and_has_the_same_surfaces(tmp_path, name):
    scene = ROOT / f"examples/{name}.scene.json"
    stage, _ = export(scene, tmp_path / "out.usda")
    assert problems_of(stage) == []
    assert_same_surfaces(stage, scene)


def test_a_real_level_is_valid_and_has_the_same_surfaces(tmp_path):
    scene = shared("scenes/platformer/main.scene.json")
    stage, _ = export(scene, tmp_path / "out.usdz")
    assert problems_of(stage) == []
    assert_same_surfaces(stage, scene)


def test_a_pack_keeps_its_prefabs(tmp_path):
    diorama.Game().open(TOWN).pack(tmp_path / "town.pack")
    stage, _ = export(tmp_path / "town.pack")
    assert stage.GetPrimAtPath("/town/lamps/lamp2").IsInstance()
    assert_same_surfaces(stage, TOWN)
