"""Rewrites the fragments that Squire has chosen."""

import json
from typing import Any

import lance
from lance.optimize import Compaction, CompactionTask, RewriteResult

from .catalog import Json
from .memory import reusing_freed_buffers
from .rows import fragments_of


def execute(
    table: lance.LanceDataset, sources: list[int], target_rows: int, batch_rows: int, defer: bool
) -> Json:
    fragments = [fragment.metadata for fragment in fragments_of(table, sources)]
    # A task has no constructor, and only a plan shows which options this release has.
    wanted: Any = {"target_rows_per_fragment": target_rows, "defer_index_remap": defer}
    options = json.loads(Compaction.plan(table, wanted).json())["options"]
    # The table's config may have set these. A binary copy has mixed up columns without an error.
    options.update(batch_size=batch_rows, max_bytes_per_file=None, compaction_mode="Reencode")
    task = CompactionTask.from_json(
        json.dumps(
            {
                "task": {"fragments": [as_in_task(fragment) for fragment in fragments]},
                "read_version": table.version,
                "options": options,
            }
        )
    )
    if task.fragments != fragments:
        raise ValueError("this pylance loses a part of a fragment on its way into a task")
    with reusing_freed_buffers():
        result = task.execute(table)
    return {"fragments": new_fragments(result), "result": result.json()}


def as_in_task(fragment: lance.FragmentMetadata) -> Json:
    """A task takes an overlay's rows as the bytes of bitmaps, which only pickling gives."""

    def packed(bitmap: Any) -> list[int]:
        return list(bitmap.__reduce__()[1][0])

    written = fragment.to_json()
    for overlay, spelled in zip(fragment.overlays, written["overlays"], strict=True):
        rows = overlay.offsets
        spelled["coverage"] = (
            {"PerField": list(map(packed, rows))}
            if isinstance(rows, list)
            else {"Shared": packed(rows)}
        )
    return written


def commit(table: lance.LanceDataset, results: list[Json], read_version: int, defer: bool) -> None:
    loaded = [RewriteResult.from_json(each["result"]) for each in results]
    # After some failures Lance deletes the new files, so they must be those that Squire checked.
    if [new_fragments(result) for result in loaded] != [each["fragments"] for each in results]:
        raise ValueError("a result names other files than it says")
    if any(result.read_version != read_version for result in loaded):
        raise ValueError("a result was made from another version")
    Compaction.commit(table, loaded, {"defer_index_remap": defer})


def new_fragments(result: RewriteResult) -> list[Json]:
    return [
        {
            "rows": fragment.physical_rows,
            "files": [{"path": f.path, "bytes": f.file_size_bytes} for f in fragment.files],
        }
        for fragment in result.new_fragments
    ]
