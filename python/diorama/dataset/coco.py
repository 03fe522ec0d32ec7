"""COCO's format for detection and segmentation."""
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def run_lengths(mask: NDArray[np.uint32], number: int, box: Sequence[int]) -> dict[str, list[int]]:
    """One object's pixels: down each column in turn, the lengths of the runs outside and inside it."""
    (height, width), (left, top, across, down) = mask.shape, box
    columns = np.zeros((across, height), dtype=np.int8)
    columns[:, top:top + down] = mask[top:top + down, left:left + across].T == number
    edges = np.flatnonzero(np.diff(columns.ravel(), prepend=np.int8(0), append=np.int8(0))) + left * height
    counts = np.diff(edges, prepend=0, append=width * height).tolist()
    return {"size": [height, width], "counts": counts if counts[-1] else counts[:-1]}


def _listed(name: str, entries: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield f',\n"{name}": ['
    for index, entry in enumerate(entries):
        yield (",\n" if index else "\n") + json.dumps(entry)
    yield "\n]"


def _annotations(records: Iterable[dict[str, Any]], classes: Sequence[str]) -> Iterator[dict[str, Any]]:
    objects = ((record["sample"], entry) for record in records for entry in record["objects"])
    for number, (sample, entry) in enumerate(objects, 1):
        yield {"id": number, "image_id": sample, "category_id": classes.index(entry["class"]) + 1, "bbox": entry["box"],
               "area": entry["pixels"], "iscrowd": 0, "segmentation": entry["segmentation"]}


def document(count: int, size: Sequence[int], classes: Sequence[str], image_name: Callable[[int], str],
             record: Callable[[int], dict[str, Any]]) -> Iterator[str]:
    """The annotations' file in pieces, so that no more than one sample is in memory."""
    width, height = size
    yield '{"info": {"description": "Rendered and labelled by Diorama"},\n"licenses": []'
    yield from _listed("categories", ({"id": number, "name": name, "supercategory": ""} for number, name in enumerate(classes, 1)))
    yield from _listed("images", ({"id": n, "file_name": image_name(n), "width": width, "height": height} for n in range(count)))
    yield from _listed("annotations", _annotations(map(record, range(count)), classes))
    yield "}\n"
