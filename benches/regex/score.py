#!/usr/bin/env python3
"""Scores a regex learner on files of tasks, which docs/data.md describes. It needs `pip install interegular`.

    score.py tasks.jsonl -- target/release/ppl regex batch

The learner is shown the examples and never the target. The scores are percentages of the tasks.
"""
import json
import math
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import interegular

PRINTABLE = bytes(range(0x20, 0x7F)).decode()


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def ask(learner, task):
    examples = {key: value for key, value in task.items() if key in {"positive", "negative", "alphabet"}}
    learner.stdin.write(json.dumps(examples | {"id": "unnamed"}) + "\n")
    learner.stdin.flush()
    return json.loads(learner.stdout.readline())


@cache
def automaton(regex):
    return interegular.parse_pattern(regex).to_fsm()


def same_language(first, second, alphabet):
    """Walks both automata in step, in search of a string that only one accepts."""
    machines = automaton(first), automaton(second)
    waiting = [tuple(machine.initial for machine in machines)]
    seen = set(waiting)
    while waiting:
        states = list(zip(machines, waiting.pop()))
        if len({state in machine.finals for machine, state in states}) > 1:
            return False
        after = {
            tuple(machine.map.get(state, {}).get(machine.alphabet[char]) for machine, state in states)
            for char in alphabet
        }
        waiting += after - seen
        seen |= after
    return True


def solves(regex, task):
    if "valid" in task:
        accepted = {text for text in task["valid"] + task["invalid"] if re.fullmatch(regex, text)}
        return accepted == set(task["valid"])
    return same_language(regex, task["target"], task.get("alphabet", PRINTABLE))


def rank(task, answer):
    """The place of the first right regex among the best ten, from 1."""
    best = enumerate(answer.get("candidates", [])[:10], 1)
    return next((place for place, candidate in best if solves(candidate["regex"], task)), math.inf)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[2] != "--":
        sys.exit(__doc__)
    with subprocess.Popen(sys.argv[3:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as learner:
        ranks = [rank(task, ask(learner, task)) for task in read(sys.argv[1])]
    within = lambda top: round(100 * sum(place <= top for place in ranks) / len(ranks), 1)
    print(Path(sys.argv[1]).stem, json.dumps({f"top{top}": within(top) for top in (1, 5, 10)}))
