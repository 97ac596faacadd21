"""The tables of the matrix. Columns and indexes share one where they would share a refusal."""

from dataclasses import dataclass, field
from functools import partial

import changes
import columns as c
import numpy as np
import pyarrow as pa
import words
from indexes import FullText, Scalar, Vector, WholeText
from tables import ID, WRITER

NEWEST = range(14, 100)

NULLS = ("{} IS NULL", "{} IS NOT NULL")
NUMBERS = (*NULLS, *(f"{{}} = {n}" for n in range(11)), "{} > 7", "{} IN (1, 2)", "{} != 4")
STATES = (*NULLS, *(f"{{}} = '{state}'" for state in ("trash", "keep", "new", "")))
LABELS = (*NULLS, "array_has_any({}, ['a', 'c'])", "array_has_all({}, ['b', 'c'])")
PARTS = (*NULLS, *(f"contains({{}}, '{part}')" for part in ("apple", "pie", "brûl", "a", "App")))
FIELDS = tuple(f"json_get_int({{}}, 'n') {test}" for test in ("= 3", "> 7", "< 2"))
AREAS = tuple(
    f"st_intersects({{}}, st_geomfromtext('POLYGON ((0 0, {x} 0, {x} 3, 0 3, 0 0))'))"
    for x in (2, 8)
)

# With an index on the key, Lance does a partial upsert in place.
KEYS = (
    Scalar(ID, "BTREE", filters=("{} < 100", "{} >= 390", "{} = 17")),
    Scalar(c.STATE, "BITMAP", filters=STATES),
)
BTREE = Scalar(c.number("btree"), "BTREE", filters=NUMBERS)
BITMAP = Scalar(c.number("bitmap"), "BITMAP", filters=NUMBERS)
LABEL_LIST = Scalar(c.labels("label_list"), "LABEL_LIST", filters=LABELS)
NGRAM = Scalar(c.label("ngram"), "NGRAM", filters=PARTS)
ZONEMAP = Scalar(c.number("zonemap"), "ZONEMAP", filters=NUMBERS)
BLOOMFILTER = Scalar(c.number("bloomfilter"), "BLOOMFILTER", filters=NUMBERS)
RTREE = Scalar(c.point("rtree"), "RTREE", filters=AREAS, since=13)
JSON = Scalar(
    c.document("json_btree"), "JSON", {"target_index_type": "btree", "path": "n"}, filters=FIELDS
)
FM = Scalar(c.label("fm"), "FM", filters=PARTS, since=13)
MINHASH = WholeText(c.text("minhash"), "MINHASHLSH", since=15)


def full_text(name, languages=("en",), since=0, **settings):
    return FullText(c.text(name, languages), settings=settings, since=since)


def icu(name, tokenizer):
    # Releases differ in few of its stop words, so each step's new rows get one of those.
    column = c.text(name, MIXED, in_every_fifth_row="её")
    return FullText(column, settings={"base_tokenizer": tokenizer}, since=13)


def ivf(kind, metric="l2", since=0, **settings):
    name = "_".join([kind, metric, *settings]).lower()
    column = c.bits(name) if metric == "hamming" else c.vector(name)
    return Vector(column, kind, settings, since, metric=metric)


def each_distance(*kinds, since=0):
    return [ivf(kind, metric, since) for kind in kinds for metric in ("l2", "cosine", "dot")]


MIXED = ("en", "de", "ru", *words.UNSTEMMED)
AS_WRITTEN = {"stem": False, "remove_stop_words": False}
ENGLISH = full_text("english")
PLAIN = full_text("plain", **AS_WRITTEN)
ICU = icu("icu", "icu")
IVF_FLAT = ivf("IVF_FLAT")
IVF_RQ = ivf("IVF_RQ", since=13)
COMMON = (BTREE, LABEL_LIST, PLAIN, IVF_FLAT)
RARE = (NGRAM, ZONEMAP, BLOOMFILTER, RTREE, FM, MINHASH)


@dataclass
class Case:
    name: str
    title: str
    indexes: tuple = ()
    columns: tuple = ()
    kinds: tuple = changes.ROWS  # Of the changes between the operations.
    prepare: tuple = ()  # Changes before the first.
    steps: tuple = ()
    options: dict = field(default_factory=dict)
    metadata: dict | None = None
    rows: int = 400
    path: str = "table"
    on_s3: bool = False
    since: int = 0
    keys: tuple = KEYS
    quick: tuple = ()  # The writers with which CI runs it.

    def __post_init__(self):
        self.indexes = (*self.keys, *self.indexes)
        self.columns = (c.STATE, c.SEEN, *self.columns)
        write = changes.history(self.kinds)
        self.steps = self.steps or (
            *(write, "index", write, "compact", write, "merge", "expire"),
            *("verify", "rebuild", "cleanup", changes.append),
        )


def stored_as(version):
    return {"data_storage_version": version}


def keep_some_trash(table):
    ids = pa.array(table.ids("state = 'trash'")[:20])
    schema = pa.schema([ID.field, c.STATE.field])
    changes.partial_upsert(table, pa.table([ids, ["keep"] * len(ids)], schema=schema))


def faults():
    """What lance-core 7 is known to get wrong, each in the smallest table that shows it."""
    fault = partial(Case, since=13, quick=(13,), keys=())
    ten_rows = partial(changes.append, count=10)
    stems = ("added", "internal", "organization", "university")
    stemmed = c.Column(pa.field("text", pa.string()), lambda n: stems[n % 4] if n >= 400 else "old")
    dot = c.Column(c.vector("dot").field, lambda n: c.unit_vector(n).astype(np.float32))
    return [
        fault(
            "fault-a",
            "A BITMAP on values that were replaced in place",
            keys=KEYS,
            steps=(keep_some_trash, "index", "expire"),
        ),
        fault(
            "fault-b",
            "IVF_FLAT on vectors that were replaced in place",
            [IVF_FLAT],
            keys=KEYS[:1],
            steps=(changes.partial_upsert, ten_rows, "merge"),
        ),
        fault(
            "fault-c",
            "English words that releases stem differently",
            [FullText(stemmed)],
            steps=(ten_rows, "index"),
        ),
        fault(
            "fault-d",
            "New rows for full text on a list",
            [FullText(c.texts("texts"), settings=AS_WRITTEN)],
            steps=(ten_rows, "index"),
        ),
        fault(
            "fault-e",
            "IVF_HNSW_SQ with dot distance",
            [Vector(dot, "IVF_HNSW_SQ", metric="dot")],
            rows=1000,
            steps=("compact",),
        ),
        fault(
            "fault-f-struct",
            "A null struct whose members may not be null",
            columns=[c.strict_struct()],
            steps=("compact",),
        ),
        fault(
            "fault-f-vector",
            "A vector whose elements are all null",
            columns=[c.hollow_vector()],
            steps=("compact",),
        ),
    ]


def index_types():
    tokenizers = [
        full_text("simple", MIXED, **AS_WRITTEN),
        full_text("positions", with_position=True, **AS_WRITTEN),
        full_text("whitespace", MIXED, base_tokenizer="whitespace", **AS_WRITTEN),
        full_text("exact", MIXED, lower_case=False, ascii_folding=False, **AS_WRITTEN),
        full_text("trigrams", ("ru", "zh", "en"), base_tokenizer="ngram", **AS_WRITTEN),
        WholeText(
            c.text("raw"), settings=AS_WRITTEN | {"base_tokenizer": "raw", "max_token_length": None}
        ),
        FullText(c.text("large", kind=pa.large_string()), settings=AS_WRITTEN),
    ]
    newer = [
        ICU,
        icu("icu_split", "icu/split"),
        full_text("code", base_tokenizer="code", split_identifiers=True),
        full_text("blocks", block_size=256),
    ]
    english = [
        ENGLISH,
        full_text("stems", remove_stop_words=False),
        full_text("stop_words", stem=False),
        full_text("own_stop_words", stem=False, custom_stop_words=["the", "time"]),
        full_text("phrases", with_position=True),
    ]
    languages = {
        code: full_text(name.lower(), (code,), language=name)
        for code, name in words.STEMMED.items()
        if code != "en"
    }
    later = [languages.pop(code) for code in ("ar", "el", "ro", "ta", "tr")]
    lists = [
        FullText(c.texts("texts"), settings=AS_WRITTEN),
        FullText(c.texts("phrases"), settings=AS_WRITTEN | {"with_position": True}),
    ]
    flat = [
        *each_distance("IVF_FLAT", "IVF_PQ"),
        ivf("IVF_FLAT", "hamming"),
        ivf("IVF_PQ", num_bits=4),
        Vector(c.vector("half", np.float16), "IVF_FLAT", since=13),
        Vector(c.vector("double", np.float64), "IVF_FLAT", since=13),
    ]
    graphs = [*each_distance("IVF_HNSW_PQ"), ivf("IVF_HNSW_SQ"), ivf("IVF_HNSW_SQ", "cosine")]
    others = [
        *each_distance("IVF_SQ", "IVF_HNSW_FLAT"),
        ivf("IVF_HNSW_SQ", "dot", m=12, ef_construction=80),
        ivf("IVF_HNSW_FLAT", "hamming", since=13),
    ]
    return [
        Case("scalar", "BTREE, BITMAP, LABEL_LIST", [BTREE, BITMAP, LABEL_LIST], quick=(0,)),
        Case("inexact", "NGRAM, ZONEMAP, BLOOMFILTER", [NGRAM, ZONEMAP, BLOOMFILTER]),
        Case("json", "A JSON index", [JSON], since=13),
        Case("rare", "RTREE, FM, MINHASHLSH", [RTREE, FM, MINHASH], since=13),
        Case("tokenizers", "Full text without stems and stop words", tokenizers),
        Case("english", "Full text in English", english),
        Case("languages", "Full text in 12 other languages", languages.values(), rows=200),
        Case(
            "later-languages",
            "Full text in Arabic, Greek, Romanian, Tamil, Turkish",
            later,
            rows=200,
            since=13,
        ),
        Case("icu", "Full text with `icu`, `code` or blocks of 256", newer, since=13),
        Case("lists", "Full text on lists of strings", lists),
        Case("ivf", "IVF_FLAT, IVF_PQ", flat, rows=600),
        Case("hnsw", "IVF_HNSW_PQ; IVF_HNSW_SQ with l2 or cosine", graphs, rows=600),
        Case("sq", "IVF_SQ, IVF_HNSW_FLAT; IVF_HNSW_SQ with dot", others),
        Case("rq", "IVF_RQ", [*each_distance("IVF_RQ"), ivf("IVF_RQ", num_bits=4)], since=13),
    ]


def column_types():
    hollow = [c.strict_struct(), c.hollow_vector(), c.absent_vector()]
    blobs = partial(Case, indexes=[BTREE], kinds=(changes.delete,), rows=100)
    found = [
        Case("flat", "Numbers, strings, bytes and times", columns=c.flat()),
        Case("nested", "Lists, structs, dictionaries, JSON", columns=c.nested()),
        Case("offset", "A time zone such as +05:30", columns=[c.offset_zone()], since=13),
        Case("maps", "Maps", columns=[c.mapping()], options=stored_as("2.2"), since=13),
        Case("hollow", "Null structs of required members, vectors of nulls", columns=hollow),
        blobs(
            "old-blobs", "Blobs of format 2.0", columns=[c.old_blob("b")], options=stored_as("2.0")
        ),
        blobs(
            "blobs-2.1",
            "Blobs of format 2.1",
            columns=[c.old_blob("b")],
            options=stored_as("2.1"),
            since=13,
        ),
    ]
    if WRITER >= 13:
        new = partial(blobs, columns=[c.blob("b")], options=stored_as("2.2"))
        found += [
            new("blobs", "Blobs of format 2.2", since=13, quick=NEWEST),
            new(
                "managed-blobs", "Managed blobs", metadata={"lance.blob.managed": "true"}, since=14
            ),
        ]
    return found


def layouts():
    every_type = [*c.flat(), *c.nested()]
    no_structs = [
        t for t in every_type if "struct" not in str(t.field.type)
    ]  # 2.0 has no null ones.
    in_place = (*changes.ROWS, changes.partial_upsert)
    stable = {"enable_stable_row_ids": True}
    return [
        Case(
            "format-2.0", "File format 2.0", COMMON, no_structs, options=stored_as("2.0"), since=13
        ),
        Case(
            "format-2.1", "File format 2.1", COMMON, every_type, options=stored_as("2.1"), since=13
        ),
        Case(
            "in-place", "Partial upserts under scalar indexes", [BTREE, LABEL_LIST], kinds=in_place
        ),
        Case(
            "in-place-search",
            "Partial upserts under full text and IVF",
            [PLAIN, IVF_FLAT, ivf("IVF_PQ")],
            kinds=in_place,
            rows=600,
            since=13,
        ),
        Case(
            "uncovered",
            "Indexes that partial upserts have left with no rows",
            COMMON,
            steps=(changes.replace_everywhere, "rebuild", changes.replace_everywhere, "index"),
            since=13,
        ),
        Case(
            "in-place-rare", "Partial upserts under rarer indexes", RARE, kinds=in_place, since=13
        ),
        Case(
            "schema",
            "Columns added, dropped, cast, renamed",
            COMMON,
            kinds=(*changes.ROWS, *changes.SCHEMA),
        ),
        Case("stable", "Stable row ids", COMMON, options=stable, since=13, quick=NEWEST),
        Case(
            "stable-in-place",
            "Stable row ids and partial upserts",
            COMMON,
            options=stable,
            kinds=in_place,
            since=13,
        ),
        Case("stable-rare", "Stable row ids under rarer indexes", RARE, options=stable, since=13),
        Case("segments", "Indexes in several segments", COMMON, prepare=[changes.add_segment] * 2),
        Case("reuse", "A fragment-reuse index", COMMON, prepare=[changes.defer_remap], since=13),
        Case("overlays", "Overlays", COMMON, kinds=(changes.delete, changes.overlay), since=15),
        Case("inline", "Inline deletions", COMMON, prepare=[changes.inline_deletions], since=15),
        Case("clone", "A shallow clone with its source's indexes", COMMON, prepare=[changes.clone]),
        Case("path", "A space and non-ASCII letters in a folder's path", path="my tablé 表"),
        Case("s3", "S3", [IVF_FLAT], on_s3=True),
        Case(
            "s3-path",
            "A space and non-ASCII letters in a path on S3",
            path="my tablé 表",
            on_s3=True,
            since=13,
        ),
    ]


ALL = [*faults(), *index_types(), *column_types(), *layouts()]


def named(name):
    return next(case for case in ALL if case.name == name)
