"""Measures the figures in docs/methods/compression.md.

Usage: python3 benches/compression/measure.py PPL sizes [DATA]
       python3 benches/compression/measure.py PPL speed FILE...

`sizes` reads the Calgary corpus and the peers' figures from DATA/sequitur, where DATA defaults to
$PPL_DATA, and fails if a file does not come back or a target is missed. `speed` gives the least
CPU time of several runs, taken in turn with those of xz and gzip.
"""
import csv
import filecmp
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_BITS_A_BYTE = 2.179
MOST_SYMBOLS = 640_000


def run(command, source, target):
    """The CPU seconds and peak megabytes of a filter."""
    with open(source, "rb") as stdin, open(target, "wb") as stdout:
        child = subprocess.Popen(command, stdin=stdin, stdout=stdout)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed on {source}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def round_trip(ppl, file, scratch):
    packed, unpacked = scratch / "ppl", scratch / "unpacked"
    costs = {
        "compress": run([ppl, "sequitur", "compress"], file, packed),
        "decompress": run([ppl, "sequitur", "decompress"], packed, unpacked),
    }
    if not filecmp.cmp(file, unpacked, shallow=False):
        sys.exit(f"{file} did not come back")
    return costs


def print_row(*cells):
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|")


def sizes(ppl, scratch, data=None):
    folder = Path(data or os.environ["PPL_DATA"]) / "sequitur"
    with open(folder / "peers.tsv", encoding="utf-8") as table:
        peers = [row for row in csv.DictReader(table, delimiter="\t") if "/" not in row["file"]]
    ours = ["text", "frequency", "adaptive", "compress without rules", "compress"]
    theirs = ["xz9_bpc", "glza_bpc", "ppmd_bpc"]
    print_row("file", *ours, *theirs, "smallest", "Re-Pair", "SEQUITUR")
    rates, symbols, seconds, report = [], [], 0, scratch / "report"
    for peer in peers:
        file = folder / "calgary" / peer["file"]
        round_trip(ppl, file, scratch)
        run([ppl, "sequitur", "encodings", "--json"], file, report)
        bits = {cost["name"]: cost["bits"] for cost in json.loads(report.read_bytes())["encodings"]}
        rates.append([bits[name] / file.stat().st_size for name in ours] + [float(peer[name]) for name in theirs])
        seconds += run([ppl, "sequitur", "grammar", "--smallest", "--stats", "--tokens", "bytes"], file, report)[0]
        symbols.append([json.loads(report.read_bytes())["size"], int(peer["repair_size"]), int(peer["sequitur_size"])])
        print_row(peer["file"], *rates[-1], *symbols[-1])
    means, totals = list(map(statistics.mean, zip(*rates))), list(map(sum, zip(*symbols)))
    print_row("mean or total", *means, *totals)
    print(f"--smallest took {seconds:.1f} s in all")
    if means[ours.index("compress")] > MOST_BITS_A_BYTE or totals[0] > MOST_SYMBOLS:
        sys.exit(f"the targets are {MOST_BITS_A_BYTE} bits a byte and {MOST_SYMBOLS} symbols")


def speed(ppl, scratch, *files):
    print_row("file", "bytes", "ppl bytes", "xz bytes", "compress s", "× xz -9", "MB", "decompress s", "× gzip -6", "MB")
    for file in map(Path, files):
        runs = []
        for _ in range(3 if file.stat().st_size > 2_000_000 else 11):
            runs.append(round_trip(ppl, file, scratch))
            runs[-1]["xz"] = run(["xz", "-9", "-T1"], file, scratch / "xz")
            runs[-1]["gzip"] = run(["gzip", "-6"], file, scratch / "gzip")
        best = {name: min(costs[name] for costs in runs) for name in runs[0]}
        cells = [path.stat().st_size for path in (file, scratch / "ppl", scratch / "xz")]
        for name, yardstick in [("compress", "xz"), ("decompress", "gzip")]:
            seconds, megabytes = best[name]
            cells += [seconds, f"{seconds / best[yardstick][0]:.2f}", round(megabytes)]
        print_row(file.name, *cells)


if __name__ == "__main__":
    tasks = {"sizes": sizes, "speed": speed}
    if len(sys.argv) < 3 or sys.argv[2] not in tasks:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        tasks[sys.argv[2]](sys.argv[1], Path(temporary), *sys.argv[3:])
