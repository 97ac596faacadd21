"""Writes SQL conditions that an index can answer, from a sample of its column."""

import math
import re
from itertools import pairwise
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

T = TypeVar("T")

TIME_UNITS = {"s": "Second", "ms": "Millisecond", "us": "Microsecond", "ns": "Nanosecond"}
LONGEST_LITERAL = 1000


def column(schema: pa.Schema, path: str) -> str | None:
    """The path in SQL, or None if it leads through a list."""
    names = [name.strip("`") for name in re.findall(r"`[^`]*`|[^.]+", path)]
    parent = pa.struct(schema)
    for name in names:
        if not pa.types.is_struct(parent) or parent.get_field_index(name) < 0:
            return None
        parent = parent.field(name).type
    return ".".join(f"`{name}`" for name in names)


def json_value(name: str, path: str, kind: str | None) -> str | None:
    function = {"utf8": "json_get_string", "int64": "json_get_int"}.get(kind or "")
    return function and f"{function}({name}, {literal(pa.scalar(path))})"


def for_index(kind: str, name: str, sample: pa.ChunkedArray, limit: int) -> list[str]:
    if kind == "LabelList":
        labels = literals(pc.list_flatten(sample), limit)
        return [f"array_has_any({name}, [{label}])" for label in labels]
    if kind in ("NGram", "Fm") and "string" in str(sample.type):
        words = pa.chunked_array(
            [re.findall(r"\w{3,}", " ".join(filter(None, sample.to_pylist())))], pa.string()
        )
        return [f"contains({name}, {word})" for word in literals(words, limit)]
    if kind not in ("BTree", "Bitmap", "ZoneMap", "BloomFilter"):
        return []
    values = literals(sample, limit)
    conditions = [f"{name} IS NULL", *(f"{name} = {value}" for value in values)]
    if values and kind != "BloomFilter":
        # Together with the ones above, these take in every entry of the index.
        conditions += [f"{name} > {low} AND {name} < {high}" for low, high in pairwise(values)]
        conditions += [f"{name} < {values[0]}", f"{name} > {values[-1]}"]
    return conditions


def literals(sample: pa.ChunkedArray, limit: int) -> list[str]:
    """Some of the values, in ascending order."""
    if isinstance(sample.type, pa.BaseExtensionType):
        return []
    if pa.types.is_dictionary(sample.type):
        sample = sample.cast(sample.type.value_type)
    written = [(value, literal(value)) for value in sample if value.is_valid]
    by_text = {text: value for value, text in written if text and len(text) < LONGEST_LITERAL}
    return spread(sorted(by_text, key=lambda text: order(by_text[text])), limit)


def order(value: pa.Scalar) -> Any:
    return value.value if pa.types.is_temporal(value.type) else value.as_py()


def literal(value: pa.Scalar) -> str | None:
    """None for a value that SQL cannot spell."""
    kind = value.type
    if pa.types.is_timestamp(kind):
        zone = f'Some("{kind.tz}")' if kind.tz else "None"
        return f"arrow_cast({value.value}, 'Timestamp({TIME_UNITS[kind.unit]}, {zone})')"
    if pa.types.is_date(kind):
        return f"arrow_cast({value.value}, 'Date{kind.bit_width}')"
    if pa.types.is_temporal(kind):
        return None
    if pa.types.is_decimal128(kind):
        return f"CAST('{value.as_py():f}' AS DECIMAL({kind.precision}, {kind.scale}))"
    plain = value.as_py()
    if isinstance(plain, str):
        return "'" + plain.replace("'", "''") + "'"
    if isinstance(plain, bytes):
        return f"X'{plain.hex()}'" if plain else None
    if isinstance(plain, float) and kind.bit_width > 16:
        # An index and a scan may differ over the order of NaN and of the two zeros.
        return repr(plain) if math.isfinite(plain) and plain else None
    return str(plain) if isinstance(plain, int) and abs(plain) < 2**63 else None


def spread(items: list[T], limit: int) -> list[T]:
    """At most so many, from all over the list."""
    return items[:: max(1, math.ceil(len(items) / limit))]
