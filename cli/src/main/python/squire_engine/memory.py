"""Tunes glibc's allocator. With another C library it does nothing."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The parameters of mallopt(3).
M_TRIM_THRESHOLD = -1
M_TOP_PAD = -2
M_MMAP_THRESHOLD = -3

# A thread's heap has at most 64 MiB, and is unmapped only if the one before has the pad to spare.
REUSING = {M_MMAP_THRESHOLD: 32 << 20, M_TRIM_THRESHOLD: 1 << 30, M_TOP_PAD: 64 << 20}
# Where glibc's own adjustment ends in a process that frees large buffers.
USUAL = {M_MMAP_THRESHOLD: 32 << 20, M_TRIM_THRESHOLD: 64 << 20, M_TOP_PAD: 128 << 10}
# Each thread keeps what it has freed, so with many cores the memory multiplies for no gain.
MOST_CORES = 4
# A trim holds up every allocation, so the work's answer goes first.
SECONDS_UNTIL_TRIM = 0.02


@contextmanager
def reusing_freed_buffers() -> Iterator[None]:
    """For work that streams data through buffers of several MiB.

    glibc gives such a buffer back to the kernel, which must then map and clear the next one.
    """
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "gnu_get_libc_version") or len(os.sched_getaffinity(0)) > MOST_CORES:
        yield
        return
    configure(libc, REUSING)
    try:
        yield
    finally:
        configure(libc, USUAL)
        # What comes next, such as remapping an index, needs the room.
        threading.Timer(SECONDS_UNTIL_TRIM, libc.malloc_trim, [0]).start()


def configure(libc: ctypes.CDLL, parameters: dict[int, int]) -> None:
    for parameter, value in parameters.items():
        libc.mallopt(parameter, value)
