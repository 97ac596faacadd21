"""What a run prints, and the results in the docs."""

from collections import Counter

PAGE = "docs/matrix.md"


def progress(cells, seconds):
    counts = Counter(cell["verdict"] for cell in cells)
    said = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
    s = f"{cells[0]['writer']:>8} {cells[0]['case']:<18} {seconds:3.0f} s  {said}"
    s += "  " + " ".join(f"{c['engine'][0]}:{c['operation']}={c['verdict'][0]}/{c.get('t',0):.1f}" for c in cells)
    for c in cells:
        if not (c["engine"] == "bundled" and c["verdict"] == "refused"):
            for d in c["details"][:9]:
                s += f"\n      {c['engine']} {c['operation']} {c['verdict']}: {d[:420]}"
    return s


def summary(cells):
    return ""
