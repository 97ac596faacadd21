"""A table under test, as its writer sees it."""

import copy
import os
import random
from dataclasses import dataclass, field, replace

import lance
import pyarrow as pa
import stores
from columns import Column

WRITER = int(lance.__version__.split(".")[0])
ID = Column(pa.field("id", pa.int64(), nullable=False), lambda n: n)


@dataclass
class Table:
    uri: str
    columns: list
    indexes: list
    random: random.Random
    serial: int = 0
    serials: dict = field(default_factory=dict)  # By id, that of the row's last write.
    replaced: list = field(default_factory=list)  # Pairs of an id and a serial that it had.
    metadata: dict | None = None

    def open(self):
        return lance.dataset(self.uri, storage_options=stores.options(self.uri))

    def copy(self):
        parent, name = self.uri.rsplit("/", 1)
        uri = f"{parent}/{os.urandom(3).hex()}-{name.split('-', 1)[1]}"
        stores.copy(self.uri, uri)
        fields = ("columns", "indexes", "random", "serials", "replaced")
        return replace(self, uri=uri, **{name: copy.copy(getattr(self, name)) for name in fields})

    def new_rows(self, count):
        return self.new_values(range(self.serial, self.serial + count), self.columns)

    def new_values(self, ids, columns):
        serials = range(self.serial, self.serial + len(ids))
        self.serial = serials.stop
        self.replaced += [(row, self.serials[row]) for row in ids if row in self.serials]
        self.serials.update(zip(ids, serials))
        schema = pa.schema([c.field for c in (ID, *columns)], self.metadata)
        return pa.table([ID.array(ids), *(c.array(serials) for c in columns)], schema=schema)

    def some_ids(self, count):
        return self.random.sample(sorted(self.ids()), count)

    def ids(self, where=None):
        return self.open().to_table(["id"], filter=where, use_scalar_index=False)["id"].to_pylist()

    def contents(self, without=()):
        """Each column's values in the order of the ids, as text, which tells -0.0 and NaN apart."""
        dataset = self.open()
        names = ["id", *(c.name for c in self.columns if not c.is_blob)]
        if getattr(dataset, "has_stable_row_ids", False):
            names += ["_rowid", "_row_created_at_version", "_row_last_updated_at_version"]
        rows = dataset.to_table(names)
        values = rows.to_pydict()
        values |= {c.name: blobs(dataset, c.name) for c in self.columns if c.is_blob}
        ids = values["id"]
        order = [i for i in sorted(range(len(ids)), key=ids.__getitem__) if ids[i] not in without]
        return {name: [(ids[i], repr(held[i])) for i in order] for name, held in values.items()}

    def shape(self):
        """What no maintenance may change."""
        dataset = self.open()
        return {
            "the schema": [(str(f), f.metadata or {}) for f in dataset.schema],
            "the metadata": dataset.schema.metadata,
            "the file format": dataset.data_storage_version,
            "the list of indexes": sorted(
                {i["name"] for i in dataset.list_indices() if not i["name"].startswith("__")}
            ),
        }


def blobs(dataset, name):
    every = list(range(dataset.count_rows()))
    if hasattr(dataset, "read_blobs"):
        return [value for _, value in dataset.read_blobs(name, indices=every, preserve_order=True)]
    sizes = [place and place["size"] for place in dataset.to_table([name])[name].to_pylist()]
    files = iter(dataset.take_blobs(name, indices=[i for i in every if sizes[i]]))
    return [next(files).readall() if size else size for size in sizes]
