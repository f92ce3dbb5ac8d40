#!/usr/bin/env bash
# Round trips, compressed sizes and smallest grammars on the Calgary corpus, against their targets.
set -euo pipefail
if [[ ! -d "${PPL_DATA:-}/sequitur/calgary" ]]; then
    echo "skipped: no Calgary corpus under \$PPL_DATA"
    exit 0
fi
python3 benches/compression/measure.py target/release/ppl sizes
