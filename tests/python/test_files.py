import threading

import pytest
from conftest import STREET

import diorama


def test_a_save_changes_only_what_was_written(street):
    street.save()
    assert street.path.read_text() == STREET
    street["lamp1/bulb"].position = (0, 3.1, 0)
    street.save()
    assert street.path.read_text() == STREET.replace('["lamp"] },', '["lamp"], "overrides": { "bulb": { "position": [0, 3.1, 0] } } },')


def test_a_save_keeps_what_another_has_written(street):
    street.edit.remove("lamp2")
    street.path.write_text(STREET + "// mine")
    with pytest.raises(diorama.DioramaError, match="changed-on-disk"):
        street.save()
    with pytest.warns(diorama.DioramaWarning, match="changed-on-disk"):
        street.game.refresh()
    assert street.path.read_text() == STREET + "// mine"


def test_edits_undo_and_transactions(street):
    game = street.game
    with game.transaction("Third lamp"):
        copy = street.edit.duplicate("lamp2")
        street.edit.set(copy, "position", (9, 0, 0))
        street.edit.prefab("lamp.scene.json").add("cap", parent="bulb", mesh={"kind": "cone"})
        street.edit.move(copy, "lamp1", keep_world=True)
        street.edit.rename(copy, "far")
    assert game.history == ["Third lamp"] and len(game.unsaved) == 2
    assert street["far/cap"].world_position.tolist() == [9, 3, 0]
    text = street.text
    with pytest.raises(ValueError), game.transaction():
        street.edit.unset("lamp1", "tags")
        street.edit.set("lamp1", "scale", "big")
    assert street.text == text
    game.undo()
    assert street.text == STREET and not game.unsaved
    game.redo()
    assert street.text == text


def test_another_threads_edit_waits_for_a_transaction(street):
    other = threading.Thread(target=street.edit.remove, args=["lamp2"])
    with pytest.raises(ZeroDivisionError), street.game.transaction():
        other.start()
        other.join(0.1)
        1 / 0
    other.join()
    assert "lamp2" not in street


def test_a_copy_is_refused_while_a_prefab_has_unsaved_edits(street, tmp_path):
    street.edit.prefab("lamp.scene.json").set("bulb", "scale", 2)
    with pytest.raises(diorama.DioramaError, match="lamp.scene.json.*unsaved-edits"):
        street.save_to(tmp_path / "copy.json")


def test_a_new_scene_a_copy_and_a_layer(street, tmp_path):
    (tmp_path / "out").mkdir()
    new = diorama.Game().create(tmp_path / "out/new.scene.json")
    new.edit.add("street", prefab="../street.scene.json", args={"lift": 4})
    new.save()
    new["street/lamp2"].remove()
    new.save_to(tmp_path / "copy.scene.json")
    new.save_layer(tmp_path / "layer.scene.json")
    for name in ("copy", "layer"):
        assert len(diorama.Game().open(tmp_path / f"{name}.scene.json").tagged("lamp")) == 1
    assert len(diorama.Game().open(new.path).tagged("lamp")) == 2


def test_packs_and_exports(street, tmp_path):
    street.pack(tmp_path / "street.pack")
    street.export(tmp_path / "street.glb")
    packed, exported = (diorama.Game().open(tmp_path / name) for name in ("street.pack", "street.glb"))
    assert packed["lamp2/bulb"].world_position.tolist() == [2, 4, 0]
    assert exported["model"].bounds.tolist() == [[-3, 2.5, -0.5], [2.5, 4.5, 0.5]]
    with pytest.raises(diorama.DioramaError, match="file-exists"):
        street.export(tmp_path / "lamp.scene.json")
    street.edit.remove("lamp1")
    with pytest.raises(diorama.DioramaError, match="unsaved-edits"):
        street.pack(tmp_path / "street.pack")


def test_diff_and_merge(street, write):
    ours = write("ours.json", STREET.replace("-2.50", "-7"))
    (difference,) = diorama.diff(street.path, ours)
    assert (difference.address, difference.details["field"]) == ("lamp1", "position")
    merged = diorama.merge(street.path, ours, write("theirs.json", STREET.replace('"lift": 1', '"lift": 2')))
    assert merged.data.decode() == STREET.replace("-2.50", "-7").replace('"lift": 1', '"lift": 2') and not merged.conflicts
    clash = diorama.merge(street.path, ours, write("clash.json", STREET.replace("-2.50", "8")), prefer="theirs")
    assert [conflict.address for conflict in clash.conflicts] == ["lamp1"]
    clash.save(ours)
    assert ours.read_text() == STREET.replace("-2.50", "8")
