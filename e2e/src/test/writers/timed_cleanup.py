"""Lance's own cleanup, for the benchmark. Prints how many seconds it took."""

import json
import sys
import time

import lance

options, uri, keep = json.loads(sys.argv[1]), sys.argv[2], int(sys.argv[3])
start = time.monotonic()
lance.dataset(uri, storage_options=options).cleanup_old_versions(retain_versions=keep)
print(time.monotonic() - start)
