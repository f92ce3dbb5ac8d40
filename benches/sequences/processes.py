"""Checks unseen cases of each process log, whole and with one event dropped or doubled.

Usage: python3 benches/sequences/processes.py PPL FOLDER
Fails unless 95% of the cases pass, 85% of the damaged ones fail, and the default view fits a screen.
"""
import json
import pathlib
import random
import subprocess
import sys

ppl, folder = sys.argv[1:3]
chance, failed = random.Random(0), False
for train in sorted(pathlib.Path(folder).glob("*.train")):
    known, cases = ([it.split() for it in path.open()] for path in (train, train.with_suffix(".test")))
    places = [(case, chance.randrange(len(case))) for case in cases for _ in range(10)]
    damaged = [case[:at] + case[at : at + 1] * chance.choice([0, 2]) + case[at + 1 :] for case, at in places]
    damaged = [case for case in damaged if case not in known]
    command = [ppl, "sequitur", "structure", train, "--tokens", "words", "--each-line"]
    lines = "".join(" ".join(case) + "\n" for case in cases + damaged)
    report = subprocess.check_output([*command, "--accept", "-", "--json"], input=lines, text=True)
    accepted = json.loads(report)["accepted"]
    passed, caught = sum(accepted[: len(cases)]) / len(cases), 1 - sum(accepted[len(cases) :]) / len(damaged)
    view = subprocess.check_output(command, text=True).splitlines()
    print(f"{train.stem}: {passed:.1%} of {len(cases)} pass, {caught:.1%} of {len(damaged)} damaged fail; {len(view)} lines")
    failed |= passed < 0.95 or caught < 0.85 or len(view) > 24 or max(map(len, view)) > 80
sys.exit(failed)
