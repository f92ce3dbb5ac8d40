"""Recovers each L-system of a JSON Lines file from its expansion, and times that.

Usage: python3 benches/sequences/lsystems.py PPL SYSTEMS.jsonl
Fails unless each answer grows the given generation and the next one too.
"""
import json
import resource
import subprocess
import sys


def expand(system, depth):
    text = system["axiom"]
    for _ in range(depth):
        text = "".join(system["rules"].get(symbol, symbol) for symbol in text)
    return text


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


ppl, path = sys.argv[1:]
failures = 0
with open(path, encoding="utf-8") as lines:
    for truth in map(json.loads, lines):
        text = expand(truth, truth["depth"])
        before = cpu_seconds()
        command = [ppl, "sequitur", "lsystem", "--json"]
        run = subprocess.run(command, input=text, text=True, capture_output=True)
        seconds = cpu_seconds() - before
        found = json.loads(run.stdout) if run.returncode == 0 else None
        is_right = found is not None and all(
            expand(found, found["depth"] + more) == expand(truth, truth["depth"] + more)
            for more in (0, 1)
        )
        failures += not is_right
        verdict = "recovered" if is_right else f"WRONG {found}"
        print(f"{truth['name']:14} {len(text):7} symbols {seconds:6.3f} s  {verdict}")
sys.exit(failures > 0)
