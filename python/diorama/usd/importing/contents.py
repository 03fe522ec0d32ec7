"""Diorama's export writes a node as an Xform, with its mesh, light or camera in a child. This joins the two again."""
from .fields import DRAWING, source_of
from .items import Item
from .values import short

_CONTENT_NAMES = ("_mesh", "_cube", "_sphere", "_cylinder", "_cone", "_capsule", "_plane", "_sun", "_point", "_spot",
                  "_camera")


def take_in_content(item: Item) -> None:
    """Does nothing unless the child says no more than the node itself can."""
    names = [name for name in _CONTENT_NAMES if name in item.children]
    if len(names) != 1 or source_of(item.fields):
        return
    content = item.children[names[0]]
    fields = dict(content.fields)
    if fields.get("mesh") == {"kind": "box"} and isinstance(fields.get("scale"), list) and min(fields["scale"]) >= 0:
        fields["mesh"] = {"kind": "box", "size": [short(each) for each in fields.pop("scale")]}
    if content.children or content.origins or content.wrapper is not None or fields.keys() - set(DRAWING):
        return
    item.fields = fields
    item.children = {name: child for name, child in item.children.items() if child is not content}
