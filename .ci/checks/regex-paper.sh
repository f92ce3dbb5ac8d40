#!/usr/bin/env bash
# The paper's model reaches the paper's top-10 score on the paper's data.
set -euo pipefail
source .ci/needs.sh
need_data regex/ouyang.jsonl
need_regex_scorer

benches/regex/score.py "$PPL_DATA/regex/ouyang.jsonl" -- target/release/ppl regex batch --preset paper |
    python3 -c '
import json, sys
line = input()
print(line)
sys.exit(json.loads(line.split(" ", 1)[1])["top10"] < 85)'
