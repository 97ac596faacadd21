"""The operations, as Squire does them and as Lance alone does."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import lance
import stores

HERE = Path(__file__).parent
TRASH = "state = 'trash'"
EXPIRED = f"{TRASH} AND seen < timestamp '2020-01-01 00:00:00'"

COMMANDS = {
    "index": ["index", "--max-segments=100"],
    "merge": ["index", "--max-segments=1"],
    "compact": ["compact"],
    "expire": ["expire-rows", "--column=seen", "--older-than=1d", f"--filter={TRASH}"],
    "verify": ["verify", "--indexes"],
    "rebuild": ["index", "--rebuild"],
    "cleanup": ["cleanup", "--keep-within=0s", "--settle=0s", "--orphan-age=0s", "--allow-unsafe"],
}


@dataclass(frozen=True)
class Ended:
    code: int
    report: dict
    message: str

    @property
    def reason(self):
        return self.report.get("error", {}).get("reason")


def gist(log):
    """The first panic, or else the last line."""
    panic = re.search(r"panicked at \S*?([^/\s]+\n.*)", log)
    return " ".join((panic[1] if panic else log.strip().rpartition("\n")[2]).split())[:400]


def runner(squire):
    """Starts Runner.java, with the options of the launcher."""
    java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
    options = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{squire}/lib/*"]
    return subprocess.Popen(
        [java, *options, f"-Dsquire.unpacked={squire}/lib/prepared", HERE / "Runner.java"],
        env=os.environ | {"SQUIRE_PYTHON": sys.executable, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


class Squire:
    """The other end of a runner's pipes."""

    def __init__(self, commands, answers):
        self.commands = os.fdopen(commands, "w")
        self.answers = os.fdopen(answers, encoding="utf-8")

    def run(self, engine, operation, uri):
        command = [*COMMANDS[operation], uri, "--output=json"]
        if operation != "cleanup":
            command.append(f"--engine={engine}")
        print(json.dumps(command), file=self.commands, flush=True)
        code, out, err = json.loads(self.answers.readline())
        report = json.loads(out) if out else {}
        return Ended(code, report, report.get("error", {}).get("message") or gist(err))


def by_lance(python, case, operation, uri):
    """In a process of its own, since it may be another version, and may abort."""
    command = [python, __file__, case.name, operation, uri]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    return Ended(ended.returncode, {}, gist(ended.stderr))


def perform(case, operation, uri):
    dataset = lance.dataset(uri, storage_options=stores.options(uri))
    if operation in ("index", "merge"):
        dataset.optimize.optimize_indices(num_indices_to_merge=0 if operation == "index" else 100)
    elif operation == "compact":
        dataset.optimize.compact_files()
    elif operation == "expire":
        dataset.delete(EXPIRED)
    elif operation == "cleanup":
        dataset.cleanup_old_versions(timedelta(0), error_if_tagged_old_versions=False)
    elif operation == "rebuild":
        names = {index["name"]: index["fields"] for index in dataset.list_indices()}
        for index in case.indexes:
            if index.name in names:
                field = index.column.field.with_name(names[index.name][0])
                replace(index, column=replace(index.column, field=field)).create(dataset)


if __name__ == "__main__":
    import cases

    perform(cases.named(sys.argv[1]), *sys.argv[2:])
