#!/usr/bin/env bash
# Round trips, compressed sizes and smallest grammars on the Calgary corpus, against their targets.
set -euo pipefail
source .ci/needs.sh
need_data sequitur/calgary
python3 benches/compression/measure.py target/release/ppl sizes
