"""Answers each line of JSON on stdin with one on stdout."""

import json
import os
import queue
import sys
import threading
from importlib import metadata
from typing import Any, TextIO


def main() -> None:
    # Whatever a library prints must not get between the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read, args=(requests,), daemon=True).start()

    # Before the slow import, which a run with nothing to do never waits for.
    try:
        send(answers, {"value": metadata.version("pylance")})
    except metadata.PackageNotFoundError:
        send(answers, {"value": None})
        return
    from .adapter import Adapter

    adapter = Adapter(**json.loads(requests.get()))
    while True:
        request = json.loads(requests.get())
        try:
            send(answers, {"value": getattr(adapter, request["call"])(**request["arguments"])})
        except BaseException as error:  # noqa: BLE001 - A panic in Lance is no Exception.
            send(answers, {"error": str(error) or repr(error)})


def read(requests: "queue.SimpleQueue[bytes]") -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # Squire has gone, and so must work that is under way.


def send(answers: TextIO, answer: dict[str, Any]) -> None:
    print(json.dumps(answer), file=answers, flush=True)
