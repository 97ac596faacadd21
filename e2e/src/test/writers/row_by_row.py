"""A writer that commits one row at a time, and a reader of its table; see NewestLanceIT.java.

write URI OPTIONS  Prints how many rows it has committed after each, until its input ends.
ask URI OPTIONS    Prints the indexes' answers, and those that follow from the number of rows.
"""

import json
import math
import select
import sys

import lance
import pyarrow as pa

MODE, URI, OPTIONS = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
INDEXED_AT = 30
UNHURRIED_FROM = 60
DIMENSIONS = 8
# Releases of Lance differ in how they stem the first four.
WORDS = ["added", "internal", "organization", "university", "harbor", "lantern", "meadow"]
STATES = ["new", "seen", "kept"]
SCHEMA = pa.schema(
    [
        ("id", pa.int64()),
        ("state", pa.string()),
        ("text", pa.string()),
        ("vector", pa.list_(pa.float32(), DIMENSIONS)),
    ]
)


def row(number):
    return {
        "id": number,
        "state": STATES[number % 3],
        "text": f"{WORDS[number % 7]} {WORDS[number % 5]}",
        "vector": [number * (2 * d + 3) * 7919 % 10007 / 10007 for d in range(DIMENSIONS)],
    }


def write():
    count = 0
    while not select.select([sys.stdin], [], [], 0 if count < UNHURRIED_FROM else 0.3)[0]:
        table = lance.write_dataset(
            pa.Table.from_pylist([row(count)], SCHEMA),
            URI,
            mode="append" if count else "create",
            storage_options=OPTIONS,
        )
        count += 1
        if count == INDEXED_AT:
            table.create_index("vector", "IVF_FLAT", num_partitions=2)
            table.create_scalar_index("text", "INVERTED")
            table.create_scalar_index("id", "BTREE")
            table.create_scalar_index("state", "BITMAP")
        print(count, flush=True)


def ask():
    table = lance.dataset(URI, storage_options=OPTIONS)
    rows = [row(number) for number in range(table.count_rows())]
    found, expected = {}, {}

    def compare(name, step, matches, **query):
        scanner = table.scanner(**query)
        plan = scanner.explain_plan()
        assert step in plan, f"{name} uses no index:\n{plan}"
        answer = scanner.to_table().select(SCHEMA.names).drop_columns("vector").to_pylist()
        found[name] = sorted(list(match.values()) for match in answer)
        expected[name] = sorted([match["id"], match["state"], match["text"]] for match in matches)

    compare("range", "ScalarIndexQuery", rows[20:], filter="id >= 20")
    for state in STATES:
        matches = [r for r in rows if r["state"] == state]
        compare(state, "ScalarIndexQuery", matches, filter=f"state = '{state}'")
    for word in WORDS:
        matches = [r for r in rows if word in r["text"].split()]
        compare(word, "MatchQuery", matches, full_text_query=word)
    for near in (rows[3], rows[45], rows[-1]):
        query = [x + 0.001 * d for d, x in enumerate(near["vector"])]
        matches = sorted(rows, key=lambda r, q=query: math.dist(r["vector"], q))[:5]
        nearest = {"column": "vector", "q": query, "k": 5, "nprobes": 2}
        compare(f"near {near['id']}", "ANN", matches, nearest=nearest)

    print(
        json.dumps(
            {"pylance": lance.__version__, "rows": len(rows), "found": found, "expected": expected}
        )
    )


{"write": write, "ask": ask}[MODE]()
