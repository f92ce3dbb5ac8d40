#!/usr/bin/env python3
"""Measures the default regex learner through `ppl regex batch`, judged by score.py.

    learner.py target/release/ppl scores    top-1, top-5, top-10, calibration and time on every set
    learner.py target/release/ppl targets   the sets never fitted to; fails if one is missed
    learner.py target/release/ppl questions top-1 by the number of questions answered, on every fourth task
    learner.py target/release/ppl columns   time on columns of 10,000 values

The data folder is $PPL_DATA, or a third argument. Times are the learner's CPU time (Linux).
"""
import json
import os
import random
import re
import statistics
import subprocess
import sys
from pathlib import Path

import score

# The sets that the learner was never fitted to, each with the least top-1 that it must keep.
TARGETS = {"fields": 75, "log-lines": 90, "simple-rules": 85}
FITTED_SETS = [
    "ouyang", "prax-replay", "forest", "columns", "regel",
    "prax-annotated", "structured-regex", "alpharegex", "automata-tutor",
]
QUESTIONS = [0, 1, 2, 3, 5, 10, 20]


def cpu_ms(process):
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e6


def ask(learner, task, times):
    before = cpu_ms(learner)
    answer = score.ask(learner, task)
    times.append(cpu_ms(learner) - before)
    return answer


def percent(hits):
    return round(100 * statistics.mean(hits), 1)


def timing(times):
    return f"median {statistics.median(times):.0f} ms, max {max(times):.0f} ms"


def scores(learner, sets):
    missed, confident = [], []
    for name in sets:
        ranks, times = [], []
        for task in score.read(data / f"{name}.jsonl"):
            answer = ask(learner, task, times)
            ranks.append(score.rank(task, answer))
            if answer["candidates"][0]["probability"] >= 0.8:
                confident.append(ranks[-1] == 1)
        top1, top5, top10 = (percent([rank <= top for rank in ranks]) for top in (1, 5, 10))
        print(f"{name:17} top-1 {top1}, top-5 {top5}, top-10 {top10}; {timing(times)}", flush=True)
        missed += [name] * (top1 < TARGETS.get(name, 0))
    print(f"given 80% or more: {len(confident)} tasks, {percent(confident)}% right")
    missed += ["calibration"] * (percent(confident) < 80)
    if missed:
        sys.exit(f"below target: {', '.join(missed)}")


def questions_needed(learner, task, times):
    for asked in range(QUESTIONS[-1] + 1):
        answer = ask(learner, task, times)
        if score.rank(task, {"candidates": answer["candidates"][:1]}) == 1:
            return asked
        if answer["question"] is None:
            break
        side = "positive" if re.fullmatch(task["target"], answer["question"]) else "negative"
        task = {**task, side: task[side] + [answer["question"]]}
    return float("inf")


def questions(learner):
    for name in ["ouyang", "prax-replay", "forest"]:
        times = []
        needed = [questions_needed(learner, task, times) for task in score.read(data / f"{name}.jsonl")[::4]]
        curve = {most: percent([count <= most for count in needed]) for most in QUESTIONS}
        print(f"{name:12} {curve}; {timing(times)}", flush=True)


def columns(learner):
    draw = random.Random(1)
    pick = lambda chars, count: "".join(draw.choices(chars, k=count))
    lower, hexadecimal = "abcdefghijklmnopqrstuvwxyz", "0123456789abcdef"
    code = lambda: f"{pick(lower.upper(), 2)}-{draw.randrange(10**5):05}"
    cells = {
        "codes": code,
        "codes, 2% junk": lambda: code() if draw.random() > 0.02 else pick(lower + " ?/", draw.randint(1, 12)),
        "amounts": lambda: f"{draw.lognormvariate(4, 2) * (-1 if draw.random() < 0.005 else 1):.2f}",
        "addresses": lambda: f"{pick(lower, draw.randint(2, 9))}@{pick(lower, draw.randint(3, 8))}.{draw.choice(['com', 'org', 'de'])}",
        "UUIDs": lambda: "-".join(pick(hexadecimal, count) for count in (8, 4, 4, 4, 12)),
    }
    for name, cell in cells.items():
        times = []
        task = {"id": name, "positive": [cell() for _ in range(10_000)], "negative": []}
        best = ask(learner, task, times)["candidates"][0]
        outliers = len(best.get("contradicts", []))
        print(f"{name:15} {times[0]:4.0f} ms  {best['regex']}  ({outliers} outliers)", flush=True)


if __name__ == "__main__":
    measures = {
        "scores": lambda learner: scores(learner, [*TARGETS, "wishes", "one-wrong-label", *FITTED_SETS]),
        "targets": lambda learner: scores(learner, TARGETS),
        "questions": questions,
        "columns": columns,
    }
    folder = (sys.argv[3:] or [os.environ.get("PPL_DATA")])[0]
    if len(sys.argv) < 3 or sys.argv[2] not in measures or not folder:
        sys.exit(__doc__)
    data = Path(folder) / "regex"
    command = [sys.argv[1], "regex", "batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        measures[sys.argv[2]](process)
