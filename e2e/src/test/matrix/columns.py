"""Column types. A value depends only on a serial number, which each write of a row uses up."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import lance
import numpy as np
import pyarrow as pa
import words

DIMENSIONS = 32
WORDS_IN_A_ROW = 6
LONG_AGO = datetime(2001, 1, 1)  # noqa: DTZ001 - The column has no zone.


@dataclass(frozen=True)
class Column:
    field: pa.Field
    value: Callable
    since: int = 0  # The first major version of pylance that the matrix asks to write it.

    @property
    def name(self):
        return self.field.name

    @property
    def is_blob(self):
        old = (self.field.metadata or {}).get(b"lance-encoding:blob")
        return bool(old) or "blob" in getattr(self.field.type, "extension_name", "")

    def array(self, serials):
        values = [self.value(n) for n in serials]
        if self.is_blob and self.field.type != pa.large_binary():
            return lance.blob_array(values)
        return pa.array(values, self.field.type)


def column(name, kind, value, since=0, metadata=None):
    """Null in one row of 13."""
    field = pa.field(name, kind, metadata=metadata)
    return Column(field, lambda n: None if n % 13 == 5 else value(n), since)


def cycle(name, kind, *values, since=0, metadata=None):
    return column(name, kind, lambda n: values[n % len(values)], since, metadata)


STATE = cycle("state", pa.string(), "trash", "new", "keep", "read", "sent", "", "held")
SEEN = column("seen", pa.timestamp("us"), lambda n: LONG_AGO.replace(year=2200 if n % 5 else 2001))


def number(name):
    return column(name, pa.int64(), lambda n: n % 11)


def label(name):
    return cycle(name, pa.string(), "", "a", "apple pie", "pineapple", "crème brûlée", "Apple")


def labels(name):
    return cycle(name, pa.list_(pa.string()), [], ["a"], ["a", "b"], ["c", None], ["b", "c", "b"])


def document(name):
    def value(n):
        return json.dumps({"n": n % 11, "s": f"word{n % 7}"} if n % 6 else {})

    return column(name, pa.json_(), value, since=13)


def point(name):
    kind = pa.struct([pa.field(axis, pa.float64(), nullable=False) for axis in "xy"])
    metadata = {"ARROW:extension:name": "geoarrow.point", "ARROW:extension:metadata": "{}"}
    return Column(pa.field(name, kind, metadata=metadata), lambda n: {"x": n % 11, "y": n % 7})


def words_of(languages, n):
    """Rows share few words, so that a word which is not found shows as a missing row."""
    known = words.load()[languages[n % len(languages)]]
    first = n // len(languages) * WORDS_IN_A_ROW
    # The stride spreads the stop words, which come first, over old and new rows.
    return [known[(first + i) * 1031 % len(known)] for i in range(WORDS_IN_A_ROW)]


def text(name, languages=("en",), kind=None, in_every_fifth_row=None):
    def value(n):
        chosen = words_of(languages, n)
        if in_every_fifth_row and n % 5 == 0:
            chosen[1] = in_every_fifth_row
        return "" if n % 31 == 7 else " ".join(chosen).capitalize()

    return column(name, kind or pa.string(), value)


def texts(name):
    def value(n):
        chosen = words_of(("en",), n)
        return [] if n % 31 == 7 else [" ".join(chosen[:3]), None, " ".join(chosen[3:])]

    return column(name, pa.list_(pa.string()), value)


def unit_vector(n):
    drawn = np.random.default_rng(n).standard_normal(DIMENSIONS)
    return drawn / np.linalg.norm(drawn)


def vector(name, element=np.float32):
    kind = pa.list_(pa.from_numpy_dtype(element), DIMENSIONS)
    return column(name, kind, lambda n: unit_vector(n).astype(element))


def bits(name):
    def value(n):
        return np.random.default_rng(n).integers(256, size=DIMENSIONS, dtype=np.uint8)

    return column(name, pa.list_(pa.uint8(), DIMENSIONS), value)


def payload(n):
    """Empty, or of a size for each place that a blob can lie in."""
    return n.to_bytes(4, "big") * (0, 1, 40, 400)[n % 4]


def old_blob(name):
    return column(name, pa.large_binary(), payload, metadata={"lance-encoding:blob": "true"})


def blob(name):
    field = lance.blob_field(name, inline_size_threshold=16, dedicated_size_threshold=1000)
    return Column(field, lambda n: None if n % 13 == 5 else payload(n), since=13)


def flat():
    integers = [f"{sign}int{size}" for sign in ("", "u") for size in (8, 16, 32, 64)]
    floats = (0.0, -0.0, 1.5, math.nan, math.inf, -math.inf)
    return [
        *(cycle(name, pa.type_for_alias(name), 0, 1, 127) for name in integers),
        cycle("extremes", pa.int64(), -(2**63), 2**63 - 1, 0),
        cycle("float16", pa.float16(), *map(np.float16, floats)),
        cycle("float32", pa.float32(), *floats),
        cycle("float64", pa.float64(), *floats),
        cycle("flag", pa.bool_(), True, False),
        cycle("decimal128", pa.decimal128(20, 2), Decimal("-1.25"), Decimal(0), Decimal(10**17)),
        cycle("decimal256", pa.decimal256(50, 2), Decimal("-1.25"), Decimal(0), Decimal(10**40)),
        cycle("string", pa.string(), "", "a", "naïve 表", "long" * 500),
        cycle("large_string", pa.large_string(), "", "a", "naïve 表"),
        cycle("bytes", pa.binary(), b"", b"\0", b"\xff" * 300),
        cycle("large_bytes", pa.large_binary(), b"", b"\0", b"\xff" * 300),
        cycle("fixed_bytes", pa.binary(2), b"\0\0", b"ab"),
        cycle("date32", pa.date32(), date(1969, 12, 31), date(2024, 2, 29)),
        cycle("date64", pa.date64(), date(1969, 12, 31), date(2024, 2, 29)),
        cycle("time32", pa.time32("s"), time(0), time(23, 59, 59)),
        cycle("time64", pa.time64("us"), time(0), time(23, 59, 59, 999999)),
        cycle("nanoseconds", pa.timestamp("ns"), 0, -1000, 10**18),
        cycle("zoned", pa.timestamp("ms", "Asia/Kolkata"), 0, -1, 10**12),
        cycle("duration", pa.duration("ms"), timedelta(0), timedelta(days=-3)),
        cycle("only_nulls", pa.string(), None),
        cycle("constant", pa.string(), "same"),
    ]


def nested():
    pair = pa.struct([("a", pa.int32()), ("b", pa.string())])
    pairs = ({"a": 1, "b": "x"}, {"a": None, "b": None}, {"a": 2, "b": ""})
    return [
        cycle("list", pa.list_(pa.int32()), [], [None], [1, 2, 3]),
        cycle("large_list", pa.large_list(pa.string()), [], [None, ""], ["a"]),
        cycle("lists", pa.list_(pa.list_(pa.int32())), [], [[]], [None], [[1, None], [2]]),
        cycle("pair", pair, *pairs),
        cycle("pairs", pa.list_(pair), [], [None], list(pairs)),
        cycle("deep", pa.struct([("inner", pair)]), {"inner": None}, {"inner": pairs[0]}),
        cycle("dictionary", pa.dictionary(pa.int32(), pa.string()), "a", "", "b"),
        cycle("nothing", pa.null(), None),
        cycle("holes", pa.list_(pa.float32(), 2), [1, None], [None, 2], [3, 4]),
        cycle("vectors", pa.list_(pa.list_(pa.float32(), 2)), [], [[1, 2], [3, 4]]),
        vector("vector16", np.float16),
        vector("vector64", np.float64),
        document("json"),
    ]


def mapping():
    return cycle("map", pa.map_(pa.string(), pa.int32()), [], [("a", 1), ("b", None)], since=13)


def offset_zone():
    return cycle("offset_zone", pa.timestamp("ms", "+05:30"), 0, -1, 10**12)


def strict_struct():
    """Null itself, though its members may not be."""
    members = [pa.field("a", pa.int32(), nullable=False), pa.field("b", pa.utf8(), nullable=False)]
    return cycle("strict", pa.struct(members), {"a": 1, "b": "x"}, {"a": 2, "b": ""})


def hollow_vector():
    return Column(pa.field("hollow", pa.list_(pa.float32(), 4)), lambda n: [None] * 4)


def absent_vector():
    return Column(pa.field("absent", pa.list_(pa.float32(), 4)), lambda n: None)
