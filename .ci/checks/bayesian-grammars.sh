#!/usr/bin/env bash
# Description lengths against SEQUITUR's, the evidence on long texts, and the word segmentation score.
set -euo pipefail
# The closures build without the tools.
cargo check -p sequitur-model --no-default-features --locked --quiet
if [[ ! -f "${PPL_DATA:-}/sequitur/br-phono.txt" ]]; then
    echo "skipped: no sequence data under \$PPL_DATA"
    exit 0
fi
python3 benches/bayes/measure.py bits
python3 benches/bayes/measure.py evidence
python3 benches/bayes/measure.py words
