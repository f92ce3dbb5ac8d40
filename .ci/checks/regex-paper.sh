#!/usr/bin/env bash
# The paper's model reaches the paper's top-10 score on the paper's data.
set -euo pipefail
data="${PPL_DATA:-}/regex"
[ -f "$data/ouyang.jsonl" ] || { echo "skipped: no data"; exit 0; }

"$data/score.py" "$data/ouyang.jsonl" -- target/release/ppl regex batch --preset paper |
    python3 -c '
import json, sys
line = input()
print(line)
sys.exit(json.loads(line.split(" ", 1)[1])["top10"] < 85)'
