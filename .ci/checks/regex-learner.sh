#!/usr/bin/env bash
# The default regex learner's scores and calibration, against their targets.
set -euo pipefail
if [[ ! -f "${PPL_DATA:-}/regex/score.py" ]]; then
    echo "skipped: no regex tasks under \$PPL_DATA"
    exit 0
fi
python3 benches/regex/learner.py target/release/ppl targets
