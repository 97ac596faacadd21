"""Decides whether an operation left a table right, by what the table's own writer reads."""

import functools
import sys

import changes
import operations

# How far a score may fall below the twin's. Lance's training is random, and takes no seed.
SLACK = 0.1

SETTINGS = {
    *("index_type", "metric_type", "num_partitions", "nbits", "num_bits", "num_sub_vectors"),
    *("m", "ef_construction", "rows_per_zone", "number_of_items", "probability"),
    *("base_tokenizer", "language", "with_position", "max_token_length", "lower_case", "stem"),
    *("remove_stop_words", "ascii_folding", "min_ngram_length", "max_ngram_length", "prefix_only"),
}


def attempt(read, *arguments):
    """Its result, or a set with the error. A panic in Lance is no Exception."""
    try:
        return read(*arguments)
    except (KeyboardInterrupt, AssertionError):
        raise
    except BaseException as error:  # noqa: BLE001
        return {f"{type(error).__name__}: {str(error)[:200]}"}


def settings(statistics):
    if isinstance(statistics, list):
        return set().union(*map(settings, statistics))
    if not isinstance(statistics, dict):
        return set()
    own = {f"{name}={statistics[name]}" for name in SETTINGS & statistics.keys()}
    return own | settings(list(statistics.values()))


def mistakes(index, table):
    return attempt(lambda: index.mistakes(table.open(), table))


class Judge:
    """Holds a copy of the table from before the operation."""

    def __init__(self, case, operation, table, engines_python):
        self.case, self.operation, self.engines_python = case, operation, engines_python
        self.before = table.copy()

    @functools.cached_property
    def contents(self):
        """What the rows must be afterwards."""
        if self.operation != "expire":
            return self.before.contents()
        gone = set(self.before.ids(operations.EXPIRED))
        assert gone, "No row has expired."
        return self.before.contents(without=gone)

    @functools.cached_property
    def twin(self):
        """The table after the writer's own Lance did the same, or as before if that failed."""
        return self.done_by(sys.executable)

    @functools.cached_property
    def engines_twin(self):
        """A newer Lance builds sparser graphs, in which an old one finds less."""
        return self.done_by(self.engines_python)

    def done_by(self, python):
        twin = self.before.copy()
        ended = operations.by_lance(python, self.case, self.operation, twin.uri)
        return twin if ended.code == 0 else self.before

    def faults(self, table):
        """One line for each column or index that is wrong."""
        found = attempt(lambda: [*self.of_rows(table)])
        if found:
            return sorted(found)
        return [
            f"index {index.name}: {fault}"
            for index in table.indexes
            for fault in attempt(self.of_index, index, table)
        ]

    def of_rows(self, table):
        shape = self.before.shape()
        for what, value in table.shape().items():
            if value != shape[what]:
                yield f"{what} was {shape[what]}, and is {value}"
        contents = table.contents()
        if contents["id"] != self.contents["id"]:
            yield f"{len(contents['id'])} rows, which are not the {len(self.contents['id'])} due"
            return
        for name, values in contents.items():
            for (row, now), (_, then) in zip(values, self.contents[name]):
                if now != then:
                    yield f"column {name}: row {row} was {then[:60]}, and is {now[:60]}"
                    break
        changes.append(table.copy(), 1)  # Raises if the writer is locked out.

    def of_index(self, index, table):
        found = []
        if wrong := self.new_mistakes(index, table):
            found.append(f"{max(wrong)} (1 of {len(wrong)})")
        scores = index.scores(table.open(), table)
        if any(score < 1 - SLACK for score in scores.values()):
            due = index.scores(self.twin.open(), self.twin)
            found += [
                f"{name} is {score:.2f}, and {due[name]:.2f} on the twin"
                for name, score in scores.items()
                if score < due[name] - SLACK
                and score < index.scores(self.engines_twin.open(), self.engines_twin)[name] - SLACK
            ]
        if self.operation in ("index", "merge", "rebuild"):
            now, then = (settings(statistics(t, index)) for t in (table, self.before))
            if then - now - {"index_type=N/A"}:  # That of an index which covers no row.
                found.append(f"had {sorted(then - now)}, and has {sorted(now - then)}")
        return found

    def new_mistakes(self, index, table):
        """Without the writer's: those of a new index, and old ones that its own Lance leaves."""
        wrong = mistakes(index, table)
        if wrong:
            wrong -= attempt(lambda: index.mistakes(index.afresh(self.before.open()), table))
        if wrong and self.operation != "rebuild" and (old := wrong & mistakes(index, self.before)):
            wrong -= old & mistakes(index, self.twin)
        return wrong

    def undone(self, table):
        """Work that was due and is not done, since doing nothing is always right."""
        return sorted(attempt(self.remainder, table))

    def remainder(self, table):
        if self.operation == "compact":
            now, then = (len(t.open().get_fragments()) for t in (table, self.before))
            return [f"still {now} fragments"] if now >= then else []
        if self.operation == "cleanup":
            now, then = (len(t.open().versions()) for t in (table, self.before))
            return [f"still {now} versions"] if now >= then else []
        found = []
        for index in table.indexes if self.operation in ("index", "merge", "rebuild") else ():
            state = statistics(table, index)
            if state["num_unindexed_rows"]:
                found.append(f"index {index.name}: lacks {state['num_unindexed_rows']} rows")
            if self.operation == "merge" and state["num_indices"] > 1:
                found.append(f"index {index.name}: still {state['num_indices']} segments")
            if self.operation == "rebuild" and segments(table, index) & segments(
                self.before, index
            ):
                found.append(f"index {index.name}: not built afresh")
        return found


def statistics(table, index):
    return table.open().stats.index_stats(index.name)


def segments(table, index):
    return {i["uuid"] for i in table.open().list_indices() if i["name"] == index.name}
