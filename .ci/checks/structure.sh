#!/usr/bin/env bash
# L-systems recovered, process logs checked, and next commands predicted for people not fitted to.
set -euo pipefail
source .ci/needs.sh
need_data sequitur/commands
data="$PPL_DATA/sequitur"
python3 benches/sequences/lsystems.py target/release/ppl "$data/lsystems.jsonl"
python3 benches/sequences/processes.py target/release/ppl "$data/processes"
python3 benches/sequences/commands.py target/release/ppl "$data/commands" 2
