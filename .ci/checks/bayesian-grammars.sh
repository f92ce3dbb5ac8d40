#!/usr/bin/env bash
# Description lengths against SEQUITUR's, the evidence on long texts, and the word segmentation score.
set -euo pipefail
# The closures build without the tools.
cargo check -p sequitur-model --no-default-features --locked --quiet
source .ci/needs.sh
need_data sequitur/br-phono.txt
python3 benches/bayes/measure.py bits
python3 benches/bayes/measure.py evidence
python3 benches/bayes/measure.py words
