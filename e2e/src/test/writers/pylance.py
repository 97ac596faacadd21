"""Any pylance. Answers one JSON request per line; see Lance.java."""

import json
import sys
import zlib
from datetime import datetime, timedelta, timezone
from pathlib import Path

import lance
import lance.file
import pyarrow as pa

DIMENSIONS = 8
IS_OLDEST = lance.__version__.startswith("0.")
SIDECAR_BYTES = 70_000
OPTIONS = json.loads(sys.argv[1])
SCHEMA = pa.schema(
    [
        pa.field("id", pa.int64(), nullable=False),
        pa.field("label", pa.string()),
        pa.field("vector", pa.list_(pa.float32(), DIMENSIONS)),
    ]
)
handles = {}
scans = {}


def vector(row):
    return [row * (2 * d + 3) * 7919 % 10007 / 10007 for d in range(DIMENSIONS)]


def rows(request):
    ids = range(request["from"], request["from"] + request["count"])
    made = pa.table([list(ids), [f"label{i % 7}" for i in ids], [vector(i) for i in ids]], SCHEMA)
    if request.get("blobs"):
        blobs = lance.blob_array([bytes([i % 256]) * SIDECAR_BYTES for i in ids])
        made = made.append_column(lance.blob_field("blob"), blobs)
    if request.get("created"):
        times = [datetime(2020 if i % 10 else 2200, 1, 1, tzinfo=timezone.utc) for i in ids]
        made = made.append_column("created", pa.array(times, pa.timestamp("ms", "UTC")))
    return made


def options(request):
    return None if request["uri"].startswith(("/", "file:")) else OPTIONS


def open_table(request):
    handle = request.get("handle")
    if handle in handles:
        return handles[handle]
    table = lance.dataset(request["uri"], storage_options=options(request))
    branch = request.get("branch", "main")
    if branch != "main":
        table = (
            table.checkout_branch(branch) if IS_OLDEST else table.checkout_version((branch, None))
        )
    if "version" in request:
        version = request["version"]
        table = table.checkout_version(version if branch == "main" else (branch, version))
    if handle:
        handles[handle] = table
    return table


def write(table, request, mode):
    more = {"transaction_properties": request["properties"]} if "properties" in request else {}
    lance.write_dataset(rows(request), table, mode=mode, storage_options=options(request), **more)


def index(table, request):
    kind = request["kind"]
    if kind == "IVF_PQ":
        table.create_index("vector", kind, num_partitions=2, num_sub_vectors=4, replace=True)
    else:
        table.create_scalar_index("id" if kind == "BTREE" else "label", kind)


def ids(found):
    return sorted(found["id"].to_pylist())


def query(table, _):
    answers = [
        f"{where}: {ids(table.to_table(['id'], filter=where))}"
        for where in ("id >= 10 AND id < 300", "label = 'label3'")
    ]
    for row in range(1, 400, 37):
        nearest = {"column": "vector", "q": vector(row), "k": 1, "nprobes": 2, "refine_factor": 50}
        answers.append(f"near {row}: {ids(table.to_table(['id', '_distance'], nearest=nearest))}")
    return answers


def find_nearest(table, request):
    near = {"column": "vector", "q": vector(request["id"]), "k": 1, "nprobes": 100}
    return ids(table.to_table(["id", "_distance"], nearest=near))


def read(table, _):
    lines = [f"{r['id']} {r['label']}" for r in table.to_table(["id", "label"]).to_pylist()]
    if "blob" in table.schema.names:
        blobs = table.take_blobs("blob", indices=list(range(len(lines))))
        lines = [
            f"{line} {zlib.crc32(blob.read())}" for line, blob in zip(lines, blobs, strict=True)
        ]
    return sorted(lines)


def tag(table, request):
    branch = None if request["branch"] == "main" else request["branch"]
    if IS_OLDEST:
        table.tags.create(request["name"], table.version, branch)
    else:
        table.tags.create(request["name"], (branch, table.version))


def compact(table, request):
    table.optimize.compact_files(**({"defer_index_remap": True} if "deferRemap" in request else {}))


def commit(table, request, operation):
    lance.LanceDataset.commit(
        request["uri"], operation, read_version=table.version, storage_options=options(request)
    )


def restate_deletions(table, request):
    """Gives the first fragment's deletions another path on disk, or another count."""
    fragment = table.get_fragments()[0].metadata
    old = fragment.deletion_file
    path = request.get("path")
    if path:
        target = Path(table.uri, path)
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(Path(table.uri, old.path(fragment.id)).read_bytes())
    count = request.get("count", old.num_deleted_rows)
    fragment.deletion_file = lance.fragment.DeletionFile(
        old.read_version, old.id, old.file_type, count, inline=old.inline, path=path
    )
    commit(table, request, lance.LanceOperation.Delete([fragment], [], "false"))


def annotate(table, request):
    fragments = [fragment.metadata for fragment in table.get_fragments()]
    fragments[0].metadata = {"note": "x"}
    commit(table, request, lance.LanceOperation.Overwrite(table.schema, fragments))


def overlay(table, request):
    """Lays a new label over the first row. Only on disk."""
    with lance.file.LanceFileWriter(
        f"{table.uri}/data/overlay.lance", version=table.data_storage_version
    ) as writer:
        writer.write_batch(pa.table({"label": ["overlaid"]}))
    operations = lance.LanceOperation
    laid = operations.DataOverlayFile(lance.fragment.DataFile.create(table, "overlay.lance"), [0])
    group = operations.DataOverlayGroup(table.get_fragments()[0].fragment_id, [laid])
    commit(table, request, operations.DataOverlay([group]))


def commit_detached(table, request):
    fragments = lance.fragment.write_fragments(
        rows(request), request["uri"], storage_options=options(request)
    )
    detached = lance.LanceDataset.commit(
        request["uri"],
        lance.LanceOperation.Append(fragments),
        read_version=table.version,
        detached=True,
        storage_options=options(request),
    )
    return str(detached.version)


def start_scan(table, request):
    batches = table.to_batches(batch_readahead=1, fragment_readahead=1)
    scans[request["uri"]] = (next(batches).num_rows, batches)


def finish_scan(request):
    first, batches = scans.pop(request["uri"])
    return first + sum(batch.num_rows for batch in batches)


def create(request):
    lance.write_dataset(
        rows(request),
        request["uri"],
        storage_options=options(request),
        enable_v2_manifest_paths=not request.get("oldNames", False),
        enable_stable_row_ids=request.get("stableRowIds", False),
        max_rows_per_file=request.get("rowsPerFragment", 1 << 20),
    )


ON_TABLE = {
    "open": lambda t, r: None,
    "append": lambda t, r: write(t, r, "append"),
    "overwrite": lambda t, r: write(t, r, "overwrite"),
    "delete": lambda t, r: t.delete(r["where"]),
    "update": lambda t, r: t.update({"label": "'updated'"}, r["where"]),
    "index": index,
    "compact": compact,
    "cleanup": lambda t, r: t.cleanup_old_versions(timedelta(0)),
    "restore": lambda t, r: t.restore(),
    "tag": tag,
    "branch": lambda t, r: t.create_branch(
        r["name"], t.version if r["branch"] == "main" else (r["branch"], t.version), options(r)
    ),
    "config": lambda t, r: t.update_config(r["config"]),
    "detached": commit_detached,
    "version": lambda t, r: t.version,
    "read": read,
    "query": query,
    "where": lambda t, r: ids(t.to_table(["id"], filter=r["where"])),
    "nearest": find_nearest,
    "startScan": start_scan,
    # Not in the oldest.
    "metadata": lambda t, r: t.update_metadata(r["metadata"]),
    "manageBlobs": lambda t, r: t.update_schema_metadata({"lance.blob.managed": "true"}),
    "inlineDeletions": lambda t, r: t.optimize.inline_deletions(),
    "restateDeletions": restate_deletions,
    "annotate": annotate,
    "overlay": overlay,
    "clone": lambda t, r: t.shallow_clone(r["target"], t.version, options(r)).version,
    "validate": lambda t, r: t.validate(),
    "operation": lambda t, r: type(t.read_transaction(t.version).operation).__name__,
}
WITHOUT_TABLE = {"create": create, "finishScan": finish_scan}

for line in sys.stdin:
    asked = json.loads(line)
    try:
        if asked["op"] in WITHOUT_TABLE:
            reply = {"value": WITHOUT_TABLE[asked["op"]](asked)}
        else:
            reply = {"value": ON_TABLE[asked["op"]](open_table(asked), asked)}
    except Exception as error:  # noqa: BLE001 - The test decides whether it was expected.
        reply = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply, default=str), flush=True)
