"""What a writer does to a table between Squire's operations."""

from dataclasses import replace

import columns
import lance
import pyarrow as pa
from tables import WRITER


def among(ids):
    return f"id IN ({', '.join(map(str, ids))})"


def append(table, count=60):
    table.open().insert(table.new_rows(count))


def delete(table):
    table.open().delete(among(table.some_ids(15)))


def update(table):
    table.open().update({"state": "'keep'"}, among(table.some_ids(15)))


def merge(table):
    # Through an index, 0.38 matches a row twice once it has been changed in place.
    return table.open().merge_insert("id").when_matched_update_all().use_index(WRITER > 0)


def upsert(table):
    ids = [*table.some_ids(12), table.serial + 12]
    merge(table).when_not_matched_insert_all().execute(table.new_values(ids, table.columns))


def partial_upsert(table, rows=None):
    """Lance gives the fragments a new file for these columns, and the rows stay where they are."""
    if rows is None:
        changed = [c for c in table.columns if c is not columns.SEEN]
        # In one fragment, so that the indexes still cover the others.
        fragment = table.random.choice(table.open().get_fragments()[:2])
        ids = fragment.to_table(columns=["id"])["id"].to_pylist()
        rows = table.new_values(table.random.sample(ids, min(12, len(ids))), changed)
    merge(table).execute(rows)


def replace_everywhere(table):
    changed = [c for c in table.columns if c is not columns.SEEN]
    partial_upsert(table, table.new_values(table.ids()[::40], changed))


def add_column(table):
    added = columns.number(f"added{table.open().version}")
    table.open().add_columns({added.name: "nullif(id % 11, 3)"})
    table.columns.append(added)


def add_empty_column(table):
    added = columns.number(f"added{table.open().version}")
    table.open().add_columns(added.field)
    table.columns.append(added)


def drop_column(table):
    add_column(table)
    dropped = next(c for c in table.columns if c.name.startswith("added"))
    table.open().drop_columns([dropped.name])
    table.columns.remove(dropped)


def cast_column(table):
    add_column(table)
    old = table.columns.pop()
    table.open().alter_columns({"path": old.name, "data_type": pa.int32()})
    table.columns.append(replace(old, field=old.field.with_type(pa.int32())))


def rename_column(table):
    """One that has an index, which keeps its name."""
    old = table.random.choice([i.column for i in table.indexes if i.name not in ("id", "state")])
    new = replace(old, field=old.field.with_name(old.name + "_"))
    table.open().alter_columns({"path": old.name, "name": new.name})
    table.columns = [new if c is old else c for c in table.columns]
    table.indexes = [replace(i, column=new) if i.column is old else i for i in table.indexes]


def add_segment(table):
    append(table)
    table.open().optimize.optimize_indices(num_indices_to_merge=0)


def defer_remap(table):
    """Leaves a fragment-reuse index."""
    add_segment(table)
    delete(table)
    table.open().optimize.compact_files(target_rows_per_fragment=500, defer_index_remap=True)


def overlay(table):
    dataset = table.open()
    fragment = dataset.get_fragments()[0]
    rows = fragment.to_table(columns=["id"], with_row_address=True).slice(table.serial % 50, 12)
    changed = [c for c in table.columns if not c.is_blob]
    values = table.new_values(rows["id"].to_pylist(), changed)
    with fragment.write_overlay([c.name for c in changed]) as writer:
        writer.write_batch(values.set_column(0, "_rowaddr", rows["_rowaddr"]))
        operation = lance.LanceOperation.DataOverlay([writer.finish()])
    lance.LanceDataset.commit(dataset, operation, read_version=dataset.version)


def inline_deletions(table):
    table.open().update_config({"lance.deletions.inline_max_bytes": "65536"})


def clone(table):
    """Goes on with a shallow clone, whose data and indexes lie in its source."""
    source = table.open()
    source.tags.create("cloned", source.version)
    table.uri += "-clone"
    source.shallow_clone(table.uri, "cloned")


ROWS = (delete, update, upsert)
SCHEMA = (add_column, add_empty_column, drop_column, cast_column, rename_column)


def history(kinds):
    """Each kind of change and two appends, in a random order."""

    def write(table):
        for change in table.random.sample([*kinds, append, append], len(kinds) + 2):
            change(table)

    return write
