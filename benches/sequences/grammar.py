#!/usr/bin/env python3
"""Measures `ppl sequitur grammar`, and prints the tables of docs/methods/sequitur.md.

    grammar.py sizes   Calgary grammar sizes; fails unless the plain size is within 0.5% of the
                       reference's and the generous size is no larger than the plain one
    grammar.py speed   CPU time beside `gzip -6` on the same file, and peak memory

It needs a release build, the data sets in $PPL_DATA and, for speed, Debian's dict-gcide.
"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PPL = os.environ.get("PPL", Path(__file__).parents[2] / "target/release/ppl")
GRAMMAR = [PPL, "sequitur", "grammar"]
DICTIONARY = "/usr/share/dictd/gcide.dict.dz"
ROUNDS = int(os.environ.get("ROUNDS", 5))
BYTES = "--tokens bytes"


def sizes(data):
    def size(path, *options):
        command = [*GRAMMAR, path, *BYTES.split(), "--stats", *options]
        return json.loads(subprocess.check_output(command))["size"]

    print("| file | reference | plain | generous |\n|---|--:|--:|--:|")
    rows = []
    with open(data / "peers.tsv") as peers:
        for peer in csv.DictReader(peers, delimiter="\t"):
            path = data / "calgary" / peer["file"]
            if path.is_file():
                rows.append((path.name, int(peer["sequitur_size"]), size(path), size(path, "--generous")))
    total = ("total", *(sum(row[column] for row in rows) for column in (1, 2, 3)))
    for name, *numbers in [*rows, total]:
        print(f"| {name} |", *(f"{number:,} |" for number in numbers))
    assert len(rows) == 14, "the Calgary corpus has 14 files"
    for name, reference, plain, generous in rows:
        assert abs(plain / reference - 1) <= 0.005, f"{name}: the plain size is off"
        assert generous <= plain, f"{name}: generous parsing enlarged the grammar"


def cost(command):
    """CPU seconds and peak megabytes of one run."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{command} failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def compare(name, path, option_lines):
    """The commands take turns, so that a change of load falls on all alike."""
    commands = [["gzip", "-6", "-c", path], *([*GRAMMAR, path, *line.split()] for line in option_lines)]
    rounds = [[cost(command) for command in commands] for _ in range(ROUNDS)]
    yardstick, *results = ([statistics.median(part) for part in zip(*runs)] for runs in zip(*rounds))
    for line, (seconds, megabytes) in zip(option_lines, results):
        ratio = seconds / yardstick[0]
        print(f"| {name} | `{line}` | {seconds:.3f} | {ratio:.1f} | {megabytes:.0f} |", flush=True)


def write_logs(folder, events=500_000):
    """The same made-up requests as a table, as JSON Lines and as plain lines."""
    draw = random.Random(1)
    steps = [0] * 1000
    with open(folder / "csv", "w") as table, open(folder / "jsonl", "w") as objects, open(folder / "log", "w") as lines:
        table.write("time,user,action\n")
        for time in range(1_700_000_000, 1_700_000_000 + events):
            user = draw.randrange(len(steps))
            steps[user] = (steps[user] + 1) % 40 if draw.random() < 0.8 else draw.randrange(40)
            action = "/shop/" + "".join(chr(ord("a") + part) for part in divmod(steps[user], 8))
            table.write(f"{time},u{user},{action}\n")
            objects.write(json.dumps({"time": time, "user": f"u{user}", "action": action}) + "\n")
            lines.write(f"{time} user=u{user} action={action}\n")


def speed(data):
    print("| input | options | CPU s | × gzip | peak MB |\n|---|---|--:|--:|--:|")
    both = [f"{BYTES} --stats", f"{BYTES} --stats --generous"]
    compare("book1", data / "calgary/book1", [*both, "--stats", "--json"])
    with tempfile.TemporaryDirectory() as folder:
        folder = Path(folder)
        write_logs(folder)
        # The dictionary has a few Latin-1 bytes, so text tokens need a converted copy.
        script = f"zcat {DICTIONARY} | head -c 20000000 | tee saved | iconv -f latin1 -t utf8 > text"
        subprocess.run(script, shell=True, cwd=folder, check=True)
        assert (folder / "saved").stat().st_size == 20_000_000, "install dict-gcide"
        compare("20 MB", folder / "saved", [*both, f"{BYTES} --json", BYTES, f"{BYTES} --phrases"])
        kinds = [f"--tokens {kind} --stats" for kind in ("chars", "words", "lines")]
        compare("20 MB", folder / "text", kinds)
        compare("CSV log", folder / "csv", ["--column action --group-by user --stats"])
        compare("JSON log", folder / "jsonl", ["--field action --group-by user --stats"])
        captured = r"--capture action=(\S+) --group-by user=(\S+) --stats"
        compare("text log", folder / "log", [captured, "--tokens lines --mask-numbers --stats"])


if __name__ == "__main__":
    task = {"sizes": sizes, "speed": speed}.get(" ".join(sys.argv[1:]))
    if task is None or "PPL_DATA" not in os.environ:
        sys.exit(__doc__)
    task(Path(os.environ["PPL_DATA"]) / "sequitur")
