"""Creates or compacts the benchmark's table, with pylance alone."""

import json
import sys

import lance
import numpy as np
import pyarrow as pa

FRAGMENTS = 100
ROWS = 10_000
DIMENSIONS = 256

options, uri, work = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3]
if work == "compact":
    lance.dataset(uri, storage_options=options).optimize.compact_files()
else:
    random = np.random.default_rng(1)
    for first in range(0, FRAGMENTS * ROWS, ROWS):
        ids = range(first, first + ROWS)
        values = random.random(ROWS * DIMENSIONS, np.float32)
        rows = {
            "id": ids,
            "label": [f"label{row % 7}" for row in ids],
            "vector": pa.FixedSizeListArray.from_arrays(values, DIMENSIONS),
        }
        mode = "append" if first else "create"
        lance.write_dataset(pa.table(rows), uri, mode=mode, storage_options=options)
