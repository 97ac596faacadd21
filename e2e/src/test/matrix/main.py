"""The writer matrix. Runs under the interpreter of the Python engine; dev/matrix starts it."""

import argparse
import contextlib
import json
import os
import queue
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import operations
import report
import stores

HERE = Path(__file__).parent
ROOT = HERE.parents[3]
ENGINES = ["bundled", "python"]


def arguments():
    parser = argparse.ArgumentParser(prog="dev/matrix [PYLANCE_VERSION]")
    add = parser.add_argument
    add("--quick", action="store_true", help="only the slice that CI runs")
    add("--cases", nargs="+", choices=[c.name for c in cases.ALL], metavar="NAME")
    add("--writers", nargs="+", type=int, metavar="MAJOR", help="such as 0 or 13")
    add("--engines", nargs="+", choices=[*ENGINES, "lance"], default=ENGINES, help="lance: alone")
    add("--seed", default="0", help="of the random histories")
    add("--jobs", type=int, default=os.cpu_count(), help="cases at a time")
    add("--squire", type=Path, default=ROOT / "cli/target/squire", help="the built distribution")
    add("--out", type=Path, default=ROOT / "e2e/target/matrix", help="for tables and logs")
    add("--regenerate", action="store_true", help=f"rewrite the results in {report.PAGE}")
    add("--minio", required=True, help=argparse.SUPPRESS)
    add("--writer", action="append", required=True, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if not (asked.squire / "bin/squire").exists():
        parser.error(f"{asked.squire} has no Squire. Run 'mvn package -DskipTests'.")
    partial = asked.quick or asked.cases or asked.writers or asked.engines != ENGINES
    if asked.regenerate and partial:
        parser.error("--regenerate needs the whole matrix.")
    return asked


def version_of(python):
    code = "import lance; print(lance.__version__)"
    return subprocess.check_output([python, "-c", code], text=True).strip()


def chosen(asked):
    """Each case with each of its writers."""
    for version, python in {version_of(python): python for python in asked.writer}.items():
        major = int(version.split(".")[0])
        for case in cases.ALL:
            if (
                case.since <= major
                and (not asked.cases or case.name in asked.cases)
                and (not asked.writers or major in asked.writers)
                and (not asked.quick or major in case.quick)
            ):
                yield case, python, version


def run(case, python, version, asked, runners):
    """In a process of its own, so that a writer which aborts costs only this case."""
    folder = asked.out / "tables" / version / case.name
    folder.mkdir(parents=True)
    start = time.monotonic()
    runner = runners.get()
    pipes = runner.stdin.fileno(), runner.stdout.fileno()
    order = {
        "name": case.name,
        "folder": str(folder),
        "seed": asked.seed,
        "engines": asked.engines,
        "python": sys.executable,
        "pipes": pipes,
    }
    ended = subprocess.run(
        [python, HERE / "trial.py", json.dumps(order)],
        pass_fds=pipes,
        capture_output=True,
        text=True,
        check=False,
    )
    runners.put(runner)
    (folder / "log").write_text(ended.stderr)
    cells = [json.loads(line) for line in ended.stdout.splitlines()]
    if ended.returncode != 0:
        details = [f"exit {ended.returncode}: {operations.gist(ended.stderr)}"]
        cells.append({"engine": "writer", "operation": "write", "verdict": "wrong"})
        cells[-1] |= {"details": details, "uri": str(folder)}
    cells = [cell | {"case": case.name, "writer": version} for cell in cells]
    print(report.progress(cells, time.monotonic() - start), flush=True)
    return cells


def main():
    asked = arguments()
    asked.out = asked.out.absolute()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    )
    if (asked.out / "tables").exists():
        shutil.rmtree(asked.out / "tables")
    trials = list(chosen(asked))
    if not trials:
        sys.exit("dev/matrix: none of these writers has any of these cases.")
    with contextlib.ExitStack() as stack:
        if any(case.on_s3 for case, _, _ in trials):
            stack.enter_context(stores.minio(asked.minio, asked.out / "tables" / "minio"))
        runners = queue.SimpleQueue()
        for _ in range(asked.jobs):
            runners.put(stack.enter_context(operations.runner(asked.squire)))
        # Only now: Squire gets no setting that only the table's writer would know.
        os.environ["LANCE_ENABLE_UNSTABLE_DATA_OVERLAY_FILES"] = "1"
        pool = stack.enter_context(ThreadPoolExecutor(asked.jobs))
        done = pool.map(lambda trial: run(*trial, asked, runners), trials)
        cells = [cell for each in done for cell in each]
    (asked.out / "cells.json").write_text(json.dumps(cells, indent=1))
    print(report.summary(cells))
    if any(cell["verdict"] == "wrong" for cell in cells):
        sys.exit(1)
    if asked.regenerate:
        report.regenerate(ROOT / report.PAGE, cells, version_of(sys.executable))


if __name__ == "__main__":
    main()
