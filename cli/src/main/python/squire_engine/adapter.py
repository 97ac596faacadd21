"""The calls of Engine.java and RowSampler.java, which describe them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import lance

from . import compaction, indexes, probes, rows
from .catalog import Json, StagingCatalog

# Lance's own limits are several GiB, more than a worker has.
CACHE_BYTES = 64 << 20
RANGES_AT_ONCE = 6


@dataclass
class Opened:
    table: lance.LanceDataset
    catalog: StagingCatalog


class Adapter:
    def __init__(self, uri: str, options: dict[str, str], root: str) -> None:
        self._uri = uri
        self._options = options
        self._root = root
        self._pace: dict[str, str] = {}
        self._opened: dict[str, Opened] = {}
        self._catalog = StagingCatalog(str)

    def pace(self, options: dict[str, str]) -> None:
        """Takes the options of Lance's throttle. A commit that has begun keeps its own."""
        if options != self._pace:
            self._pace = options
            self._opened = {}

    def describe(self, version: Json) -> Json:
        return {name: index.statistics for name, index in indexes.of(self._at(version)).items()}

    def count(self, version: Json, predicate: str) -> int:
        scanner = self._at(version).scanner(
            columns=[], with_row_id=True, filter=predicate, use_scalar_index=False
        )
        return int(scanner.count_rows())

    def rewrite(self, version: Json, task: Json) -> Json:
        return compaction.execute(self._at(version), **task)

    def stage(self, version: Json, kind: str, change: Json) -> Json | None:
        commits: dict[str, Callable[..., object]] = {
            "Rewrite": compaction.commit,
            "Optimize": indexes.optimize,
            "Rebuild": indexes.rebuild,
            "Delete": delete,
        }
        # A commit moves its handle on to the new version, so nothing may read through it again.
        opened = self._opened.pop(version["path"], None) or self._open(version)
        self._catalog = opened.catalog
        return self._catalog.stage(partial(commits[kind], opened.table, **change))

    def resume(self, published: bool) -> Json | None:
        return self._catalog.resume(published)

    def digest(self, before: Json, after: Json) -> Json:
        with ThreadPoolExecutor(1) as pool:
            old = pool.submit(
                lambda: digests(self._open(before["version"]).table, before["ranges"])
            )
            new = digests(self._at(after["version"]), after["ranges"])
            return {"before": old.result(), "after": new}

    def probe(self, version: Json, index: str, ranges: list[Json], thorough: bool) -> list[Json]:
        table = self._at(version)
        sample = [rows.Range(**each) for each in ranges]
        return list(probes.run(table, indexes.of(table)[index], sample, thorough))

    def external_blobs(self, version: Json, fragments: list[int]) -> list[str]:
        return rows.columns_with_external_blobs(self._at(version), fragments)

    def _at(self, version: Json) -> lance.LanceDataset:
        path = version["path"]
        if path not in self._opened:
            self._opened = {path: self._open(version)}
        return self._opened[path].table

    def _open(self, version: Json) -> Opened:
        catalog: Any = self._catalog_for(version)
        table = lance.LanceDataset(
            self._uri,
            version=version["number"],
            storage_options={**self._options, **self._pace},
            index_cache_size_bytes=CACHE_BYTES,
            metadata_cache_size_bytes=CACHE_BYTES,
            namespace_client=catalog,
            table_id=["table"],
            namespace_client_managed_versioning=True,
        )
        return Opened(table, catalog)

    def _catalog_for(self, version: Json) -> StagingCatalog:
        counts_down = not version["path"].endswith(f"/{version['number']}.manifest")

        def manifest_path(number: int) -> str:
            if number == version["number"]:
                return str(version["path"])
            return f"{self._root}_versions/{2**64 - 1 - number if counts_down else number}.manifest"

        return StagingCatalog(manifest_path)


def digests(table: lance.LanceDataset, ranges: list[Json]) -> list[list[str]]:
    with ThreadPoolExecutor(RANGES_AT_ONCE) as pool:
        return list(pool.map(lambda each: rows.digests(table, rows.Range(**each)), ranges))


def delete(table: lance.LanceDataset, predicate: str) -> None:
    # A retry would apply the predicate to rows that Squire has not counted.
    table.delete(predicate, conflict_retries=0)
