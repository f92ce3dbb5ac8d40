#!/usr/bin/env bash
# The default regex learner's scores and calibration on the sets that it was never fitted to.
set -euo pipefail
source .ci/needs.sh
need_data regex/fields.jsonl
need_regex_scorer
python3 benches/regex/learner.py target/release/ppl targets
