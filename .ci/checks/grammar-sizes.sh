#!/usr/bin/env bash
# Grammar sizes on the Calgary corpus, against the reference implementation's.
set -euo pipefail
source .ci/needs.sh
need_data sequitur/calgary
python3 benches/sequences/grammar.py sizes
