"""Index types: how to build each, and which of its answers are wrong.

`mistakes` gives a set of short texts, each about one question and one row, so that the mistakes of
two tables can be subtracted.
"""

import functools
from collections import Counter
from dataclasses import dataclass, field

import columns
import lance
import numpy as np
from lance.query import FullTextOperator, MatchQuery, PhraseQuery
from tables import WRITER

EVERY_ROW = 100_000


def ids(dataset, **query):
    """Looks them up by row id, which is several times as fast as Lance's fetching them."""
    known = ids_by_row(dataset)
    found = dataset.scanner(columns=[], with_row_id=True, **query).to_table()
    return [known.get(row, "that is gone") for row in found["_rowid"].to_pylist()]


@functools.lru_cache(maxsize=4)
def ids_by_row(dataset):
    rows = dataset.to_table(["id"], with_row_id=True)
    return dict(zip(rows["_rowid"].to_pylist(), rows["id"].to_pylist()))


def differences(question, found, expected):
    found, expected = Counter(found), Counter(expected)
    return {f"{question} misses row {row}" for row in expected - found} | {
        f"{question} {'repeats' if row in expected else 'wrongly finds'} row {row}"
        for row in found - expected
    }


@dataclass(frozen=True)
class Index:
    column: columns.Column
    kind: str
    settings: dict = field(default_factory=dict)
    since: int = 0
    name: str = ""

    def __post_init__(self):
        object.__setattr__(self, "name", self.name or self.column.name)

    def create(self, dataset):
        dataset.create_scalar_index(self.column.name, self.kind, self.name, **self.settings)

    def afresh(self, dataset):
        """A table in memory with the same values, and this index newly built."""
        rows = dataset.to_table(list(dict.fromkeys(["id", self.column.name])))
        twin = lance.write_dataset(
            rows, "memory://", data_storage_version=dataset.data_storage_version
        )
        self.create(twin)
        return twin

    def scores(self, dataset, table):
        """Shares between 0 and 1, for an index that may be inexact."""
        return {}


@dataclass(frozen=True)
class Scalar(Index):
    filters: tuple = ()  # With {} for the column.

    def create(self, dataset):
        if self.kind not in ("JSON", "FM"):
            return super().create(dataset)
        config = lance.indices.IndexConfig(self.kind.lower(), self.settings)
        return dataset.create_scalar_index(self.column.name, config, self.name)

    def mistakes(self, dataset, table):
        wrong = set()
        for template in self.filters:
            where = template.format(self.column.name)
            found, scanned = (
                ids(dataset, filter=where, use_scalar_index=indexed) for indexed in (True, False)
            )
            wrong |= differences(where, found, scanned)
        return wrong


@dataclass(frozen=True)
class FullText(Index):
    """No scan can tokenize, so the judge is an index that the writer builds afresh."""

    kind: str = "INVERTED"

    def questions(self, table):
        """Every word that the column ever held, 150 at a time, and some pairs."""
        name = self.column.name
        values = [self.column.value(n) or "" for n in range(table.serial)]
        rows = [(v if isinstance(v, str) else " ".join(filter(None, v))).split() for v in values]
        rows = [row for row in rows if row]
        # Only stems and stop words make one word fare unlike another.
        as_written = self.settings.get("stem") is self.settings.get("remove_stop_words") is False
        for place in (-1,) if as_written else range(columns.WORDS_IN_A_ROW):
            for start in range(0, len(rows), 150):
                asked = " ".join(row[place % len(row)] for row in rows[start : start + 150])
                yield f"word {place}", MatchQuery(asked, name)
        for row in rows[::-60]:
            both = f"{row[0]} {row[-1]}"
            if WRITER > 0:  # 0.38 drops from an AND each word that a part of the index lacks.
                yield f"all of '{both}'", MatchQuery(both, name, operator=FullTextOperator.AND)
            if self.settings.get("with_position"):
                yield f"the phrase '{' '.join(row[:3])}'", PhraseQuery(" ".join(row[:3]), name)

    def answer(self, dataset, query):
        return ids(dataset, full_text_query=query)

    def mistakes(self, dataset, table):
        twin = self.afresh(dataset)
        wrong, answered = set(), False
        for question, query in self.questions(table):
            expected = self.answer(twin, query)
            answered |= bool(expected)
            wrong |= differences(question, self.answer(dataset, query), expected)
        assert answered, f"No question about {self.name} has an answer."
        return wrong


@dataclass(frozen=True)
class WholeText(FullText):
    """For the tokenizer that takes a whole value for one word, and for MinHash."""

    def questions(self, table):
        for n in [*range(0, table.serial, 40), *(old for _, old in table.replaced[-15:])]:
            if value := self.column.value(n):
                yield f"'{value}'", value

    def answer(self, dataset, query):
        if self.kind == "INVERTED":
            return super().answer(dataset, MatchQuery(query, self.column.name))
        nearest = lance.query.MinHashQuery(query, self.column.name)
        return ids(dataset, nearest=nearest, limit=EVERY_ROW)


@dataclass(frozen=True)
class Vector(Index):
    metric: str = "l2"

    def create(self, dataset):
        settings = {"num_partitions": 2} | self.settings
        if "PQ" in self.kind:
            settings = {"num_sub_vectors": 8, "max_iters": 5} | settings
        dataset.create_index(
            self.column.name, self.kind, self.name, self.metric, replace=True, **settings
        )

    def search(self, dataset, query, k, **more):
        nearest = {"column": self.column.name, "q": query, "k": k, "metric": self.metric}
        return ids(dataset, nearest=nearest | {"nprobes": 2} | more)

    def stored(self, dataset):
        rows = dataset.to_table(["id", self.column.name]).drop_null()
        values = rows[self.column.name].combine_chunks().flatten().to_numpy()
        return rows["id"].to_numpy(), values.reshape(len(rows), -1)

    def ranked(self, stored, query):
        """All rows, nearest first. Vectors have length 1, so the distances agree on the order."""
        rows, vectors = stored
        if self.metric == "hamming":
            distances = np.unpackbits(vectors ^ query, axis=1).sum(axis=1)
        else:
            distances = -vectors.astype(float) @ query.astype(float)
        return rows[np.lexsort((rows, distances))].tolist()

    def mistakes(self, dataset, table):
        stored = self.stored(dataset)
        rows, vectors = stored
        found = self.search(dataset, vectors[0], 2 * len(rows))
        # A graph need not reach every row.
        expected = set(found) & set(rows.tolist()) if "HNSW" in self.kind else rows.tolist()
        wrong = differences("a search for all", found, expected)
        for row, old in table.replaced[-12:]:
            query = self.column.value(old)
            far = query is not None and row not in self.ranked(stored, query)[:100]
            if far and row in self.search(dataset, query, 2):
                wrong.add(f"a vector that it no longer has finds row {row}")
        return wrong

    def scores(self, dataset, table):
        stored = self.stored(dataset)
        rows, vectors = stored
        sample = np.argsort(rows)[:: len(rows) // 25]
        recalled = [
            len(set(self.search(dataset, q, 10)) & set(self.ranked(stored, q)[:10])) / 10
            for q in vectors[sample]
        ]
        # A row in the wrong partition shows only when not all are searched.
        placed = [rows[i] in self.search(dataset, vectors[i], 10, nprobes=1) for i in sample[::2]]
        return {"recall@10": np.mean(recalled), "rows in their own partition": np.mean(placed)}
