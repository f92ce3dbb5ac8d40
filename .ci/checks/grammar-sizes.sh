#!/usr/bin/env bash
# Grammar sizes on the Calgary corpus, against the reference implementation's.
set -euo pipefail
if [[ ! -d "${PPL_DATA:-}/sequitur/calgary" ]]; then
    echo "skipped: no Calgary corpus under \$PPL_DATA"
    exit 0
fi
python3 benches/sequences/grammar.py sizes
