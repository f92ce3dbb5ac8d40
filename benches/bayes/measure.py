#!/usr/bin/env python3
"""Measures `ppl sequitur infer`, and prints the tables of docs/methods/bayesian-grammars.md.

    measure.py bits      the best grammar beside SEQUITUR's; fails unless it takes 5% fewer bits
    measure.py evidence  the evidence from `smc`; fails if it is less than one grammar's probability
    measure.py words     word segmentation of the Bernstein-Ratner corpus; fails below 87%
    measure.py others    the same without vowels, and on other kinds of text

It needs a release build, and the data sets in $PPL_DATA.
"""

import json
import math
import os
import random
import re
import resource
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

PPL = os.environ.get("PPL", Path(__file__).parents[2] / "target/release/ppl")


def infer(options, text):
    """What the command prints, and its CPU seconds."""
    used = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    before = used()
    output = subprocess.check_output([PPL, "sequitur", "infer", *options], input=text)
    return output, used() - before


def bits(data):
    print("| file | SEQUITUR's bits | best found | fewer by | CPU seconds |\n|---|--:|--:|--:|--:|")
    for name in ["paper1", "progc"]:
        text = (data / "calgary" / name).read_bytes()
        output, seconds = infer(["--json", "--tokens", "bytes"], text)
        answer = json.loads(output)
        best, greedy = answer["grammars"][0], answer["sequitur_bits"]
        saving = 1 - best["bits"] / greedy
        print(f"| {name} | {greedy:,.0f} | {best['bits']:,.0f} | {saving:.1%} | {seconds:.0f} |", flush=True)
        assert expand(best["rules"], 0).encode("latin-1") == text, f"{name}: the grammar is of another text"
        assert saving >= 0.05, f"{name}: the saving is under 5%"


def evidence(data):
    print("| text | best grammar's bits | evidence in bits | CPU seconds |\n|---|--:|--:|--:|")
    for name, length in [("paper2", 1000), ("progl", 3000), ("paper2", 10_000), ("paper1", 50_000)]:
        text = (data / "calgary" / name).read_bytes()[:length]
        output, seconds = infer(["--json", "--tokens", "bytes", "--infer", "smc"], text)
        answer = json.loads(output)
        best, together = answer["grammars"][0]["bits"], -answer["log_evidence"] / math.log(2)
        print(f"| {length:,} bytes of {name} | {best:,.0f} | {together:,.0f} | {seconds:.0f} |", flush=True)
        assert together < best, f"{name}: the particles missed the probable grammars"


def expand(rules, symbol):
    return symbol if isinstance(symbol, str) else "".join(expand(rules, part) for part in rules[symbol])


def spans(lines):
    """Each word's line, start and end."""
    found = set()
    for number, line in enumerate(lines):
        ends = list(accumulate(map(len, line.split())))
        found.update((number, start, end) for start, end in zip([0, *ends], ends))
    return found


def segment(name, lines, *options):
    """Prints a row of token scores, and returns the F-score."""
    unspaced = "".join(line.replace(" ", "") + "\n" for line in lines)
    output, seconds = infer(["--each-line", "--segment", *options], unspaced.encode())
    assert output.decode().replace(" ", "") == unspaced, f"{name}: the text has changed"
    found, right = spans(output.decode().splitlines()), spans(lines)
    hits = len(found & right)
    score = 2 * hits / (len(found) + len(right))
    print(f"| {name} | {hits / len(found):.1%} | {hits / len(right):.1%} | {score:.1%} | {seconds:.0f} |", flush=True)
    return score


HEADING = "| text | precision | recall | F-score | CPU seconds |\n|---|--:|--:|--:|--:|"


def words(data):
    print(HEADING)
    assert segment("Bernstein-Ratner", (data / "br-phono.txt").read_text().splitlines()) >= 0.87


def others(data):
    print(HEADING)
    speech = (data / "br-phono.txt").read_text().splitlines()
    segment("its first 1,000 lines", speech[:1000])
    segment('its first 3,000 lines, with `--vowels ""`', speech[:3000], "--vowels", "")

    novel = (data / "calgary/book1").read_text("latin-1")[:100_000]
    novel = re.sub(r"<[^>]*>|-\n|'", "", novel).lower()
    clauses = (" ".join(re.findall("[a-z]+", clause)) for clause in re.split(r'[.,;:!?"]', novel))
    segment("the letters of 100 kB of `book1`, a clause a line", [clause for clause in clauses if clause])

    chance = random.Random(1)
    lexicon = ["".join(chance.choices("abcdefghijklmnopqrst", k=chance.randint(2, 7))) for _ in range(300)]
    weights = [1 / rank for rank in range(1, 301)]
    lines = [" ".join(chance.choices(lexicon, weights, k=chance.randint(2, 6))) for _ in range(1000)]
    segment("1,000 lines of 300 random words", lines)


if __name__ == "__main__":
    tables = {"bits": bits, "evidence": evidence, "words": words, "others": others}
    if len(sys.argv) != 2 or sys.argv[1] not in tables or "PPL_DATA" not in os.environ:
        sys.exit(__doc__)
    tables[sys.argv[1]](Path(os.environ["PPL_DATA"]) / "sequitur")
