#!/usr/bin/env bash
# The scores in docs/methods/regex-paper.md. Usage: benches/regex/paper.sh [DATA], after a release build.
set -euo pipefail
data="${1:-$PPL_DATA}/regex"
TIMEFORMAT='  %U + %S s of CPU'

score() {
    echo -n "${*:-ensemble}: "
    time "$(dirname "$0")/score.py" "$data/ouyang.jsonl" -- "${PPL:-target/release/ppl}" regex batch --preset paper "$@"
}

score
score --alphas printed
for order in serial random parallel staged; do
    score --infer "smc particles=500" --order "$order"
done
score --infer "enumerate executions=2000"
score --infer "rejection samples=400 attempts=10000"
score --infer "importance samples=4000"
score --infer "mh samples=5000 warmup=0 chains=1 attempts=3000"
score --infer "pg particles=500 sweeps=4 chains=1 population=true attempts=300"
