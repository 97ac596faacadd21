"""Reads samples of rows."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import lance
import pyarrow as pa

T = TypeVar("T")

BLOB_FIELDS = {"kind", "position", "size", "blob_id", "blob_uri"}
BLOB_BYTES_TO_READ = 64 << 10
EXTERNAL_BLOB = 3


@dataclass
class Range:
    """Live rows of some fragments, counted through them in order."""

    fragments: list[int]
    offset: int
    count: int

    def read(self, table: lance.LanceDataset, **options: Any) -> pa.Table:
        fragments = fragments_of(table, self.fragments)
        return table.scanner(
            fragments=fragments, offset=self.offset, limit=self.count, **options
        ).to_table()


def fragments_of(table: lance.LanceDataset, ids: list[int]) -> list[lance.LanceFragment]:
    return [present(table.get_fragment(each), f"fragment {each}") for each in ids]


def present(found: T | None, what: str) -> T:
    if found is None:
        raise LookupError(f"{what} is not in this version")
    return found


def digests(table: lance.LanceDataset, rows: Range) -> list[str]:
    """One for each row. It does not depend on where or how the row is stored."""
    found = rows.read(table, with_row_address=True, with_row_id=table.has_stable_row_ids)
    return [
        hashlib.sha256(repr(list(values(table, found, row))).encode()).hexdigest()
        for row in range(found.num_rows)
    ]


def values(table: lance.LanceDataset, found: pa.Table, row: int) -> Iterator[object]:
    for name in found.drop_columns("_rowaddr").column_names:
        value = found[name][row]
        yield plain(value)
        if is_stored_blob(value):
            address = found["_rowaddr"][row].as_py()
            with present(table.take_blobs(f"`{name}`", addresses=[address])[0], "a blob") as blob:
                yield blob.read(BLOB_BYTES_TO_READ)


def plain(value: pa.Scalar) -> object:
    if not value.is_valid:
        return None
    if is_blob(value):
        return value["size"].as_py()
    if isinstance(value, pa.StructScalar):
        return [plain(member) for member in value.values()]
    if isinstance(value, pa.ListScalar):
        items = value.values
        if pa.types.is_floating(items.type) or pa.types.is_integer(items.type):
            return items.to_pylist()
        return [plain(item) for item in items]
    if isinstance(value, (pa.ExtensionScalar, pa.DictionaryScalar)):
        return plain(value.value)
    # Python's own types cannot hold every time.
    return value.value if pa.types.is_temporal(value.type) else value.as_py()


def is_blob(value: pa.Scalar) -> bool:
    """A scan gives a blob's place in its stead."""
    return isinstance(value, pa.StructScalar) and {"position", "size"} <= set(value) <= BLOB_FIELDS


def is_stored_blob(value: pa.Scalar) -> bool:
    return bool(
        value.is_valid
        and is_blob(value)
        and value["size"].as_py()
        and not ("kind" in set(value) and value["kind"].as_py() == EXTERNAL_BLOB)
    )
