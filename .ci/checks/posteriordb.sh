#!/usr/bin/env bash
# Untuned Metropolis-Hastings matches the reference posteriors.
set -euo pipefail
source .ci/needs.sh
need_data engine/posteriordb
cargo test --workspace --locked --test posteriordb -- --ignored --nocapture
