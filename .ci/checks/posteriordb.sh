#!/usr/bin/env bash
# Untuned Metropolis-Hastings matches the reference posteriors.
set -euo pipefail
[ -d "$PPL_DATA/engine/posteriordb" ] || { echo "skipped: no posteriordb data"; exit 0; }
cargo test --workspace --locked --test posteriordb -- --ignored --nocapture
