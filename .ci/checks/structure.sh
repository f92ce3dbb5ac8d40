#!/usr/bin/env bash
# L-systems recovered, process logs checked, and next commands predicted for people not fitted to.
set -euo pipefail
data="${PPL_DATA:-}/sequitur"
if [[ ! -d "$data/commands" ]]; then
    echo "skipped: no sequence data under \$PPL_DATA"
    exit 0
fi
python3 benches/sequences/lsystems.py target/release/ppl "$data/lsystems.jsonl"
python3 benches/sequences/processes.py target/release/ppl "$data/processes"
python3 benches/sequences/commands.py target/release/ppl "$data/commands" 2
