"""Takes one case through its steps under the writer's interpreter. Prints a line for each cell."""

import json
import random
import sys
import warnings

import cases
import lance
import operations
import stores
from judge import Judge, mistakes
from tables import ID, Table


def create(case, folder, seed):
    indexes = [index for index in case.indexes if index.since <= cases.WRITER]
    wanted = {c.name: c for c in (*case.columns, *(index.column for index in indexes))}
    columns = [c for c in wanted.values() if c.since <= cases.WRITER and c is not ID]
    root = f"s3://{stores.BUCKET}/{lance.__version__}/{case.name}" if case.on_s3 else folder
    table = Table(f"{root}/0-{case.path}", columns, indexes, random.Random(f"{case.name} {seed}"))
    table.metadata = case.metadata
    lance.write_dataset(
        table.new_rows(case.rows),
        table.uri,
        max_rows_per_file=case.rows // 2,
        storage_options=stores.options(table.uri),
        **case.options,
    )
    for index in indexes:
        index.create(table.open())
    for change in case.prepare:
        change(table)
    return table


class Trial:
    def __init__(self, case, engine, squire, python):
        self.case, self.engine, self.squire, self.python = case, engine, squire, python

    def run(self, table):
        for step in self.case.steps:
            if callable(step):
                step(table)
            elif step != "verify" or self.engine == "python":
                judge = Judge(self.case, step, table, self.python)
                verdict, details = self.cell(judge, table)
                yield {"operation": step, "verdict": verdict, "details": details, "uri": table.uri}
                if verdict == "wrong":  # The next cell starts from a sound table.
                    table = judge.before

    def cell(self, judge, table):
        if self.engine == "lance":
            failures = self.failures_of_lance(judge, table)
            return "wrong" if failures else "right", failures
        ended = self.squire.run(self.engine, judge.operation, table.uri)
        if "wrongIndexes" in ended.report:
            return verification(table, ended.report)
        if ended.reason in (
            "EngineUnproven",
            "CandidateRejected",
            "EngineFailed",
            "IndexWouldBeLost",
        ):
            return self.refusal(judge, table, ended)
        if ended.code != 0:
            return "wrong", [f"exit {ended.code}: {ended.message}"]
        if judge.operation != "cleanup" and ended.report["engine"]["name"] != self.engine:
            return "wrong", [f"done by {ended.report['engine']}"]
        faults = judge.faults(table) or judge.undone(table)
        return "wrong" if faults else "right", faults

    def refusal(self, judge, table, ended):
        """Only the bundled engine may refuse what Lance alone does right."""
        said = f"{ended.reason}: {ended.message}"
        changed = table.open().version != judge.before.open().version
        if changed and (
            faults := Judge(self.case, "verify", judge.before, self.python).faults(table)
        ):
            return "wrong", [said, *faults]
        if self.engine == "bundled":
            return "refused" if ended.reason != "EngineFailed" else "wrong", [said]
        failures = self.failures_of_lance(judge, judge.before.copy())
        if failures:
            return "refused", [said, *(f"Lance alone: {failure}" for failure in failures)]
        return "wrong", [said, "Lance alone does it right."]

    def failures_of_lance(self, judge, table):
        ended = operations.by_lance(self.python, self.case, judge.operation, table.uri)
        if ended.code != 0:
            return [f"exit {ended.code}: {ended.message}"]
        return judge.faults(table) or judge.undone(table)


def verification(table, report):
    accused = {each["name"]: each["problem"] for each in report["wrongIndexes"]}
    innocent = [i.name for i in table.indexes if i.name in accused and not mistakes(i, table)]
    if innocent:
        return "wrong", [f"index {name}: called wrong, as {accused[name]}" for name in innocent]
    if not report["whole"]:
        return "wrong", [f"called damaged: {report['problems']}"]
    return "right", [
        *(f"index {name}: not compared" for name in report["uncheckedIndexes"]),
        *(f"index {name}: rightly called wrong, as {why}" for name, why in accused.items()),
    ]


def main(name, folder, seed, engines, python, pipes):
    warnings.simplefilter("ignore", DeprecationWarning)
    case = cases.named(name)
    squire = operations.Squire(*pipes)
    table = create(case, folder, seed)
    for engine in engines:
        for cell in Trial(case, engine, squire, python).run(table.copy()):
            print(json.dumps(cell | {"engine": engine}), flush=True)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
