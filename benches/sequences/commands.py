"""Scores next-command prediction on people whom the weights were not fitted to.

Usage: python3 benches/sequences/commands.py PPL FOLDER [FOLDS]
The histories are dealt into folds, and each fold is scored with weights fitted to the others.
Fails below 40% top-1 or 74% top-5.
"""
import json
import pathlib
import subprocess
import sys
import tempfile

ppl, folder = sys.argv[1:3]
folds = int(sys.argv[3]) if len(sys.argv) > 3 else 5
people = sorted(pathlib.Path(folder).glob("*.txt"))


def predict(*arguments):
    return subprocess.check_output([ppl, "sequitur", "predict", "--tokens", "lines", *arguments])


scores = []
with tempfile.TemporaryDirectory() as scratch:
    weights = pathlib.Path(scratch, "weights.json")
    for fold in range(folds):
        held_out = people[fold::folds]
        weights.write_bytes(predict("--fit", *(it for it in people if it not in held_out)))
        scores += [json.loads(predict(it, "--weights", weights, "--json")) for it in held_out]

tokens = sum(score["tokens"] for score in scores)
top_1, top_5, bits = (sum(it[key] for it in scores) / tokens for key in ("top_1", "top_5", "bits"))
print(f"{len(scores)} people, {tokens} commands: top-1 {top_1:.2%}, top-5 {top_5:.2%}, {bits:.3f} bits")
sys.exit(top_1 < 0.40 or top_5 < 0.74)
