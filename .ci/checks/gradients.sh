#!/usr/bin/env bash
# Plain `nuts` matches the references of thirteen posteriors.
set -euo pipefail
[ -d "$PPL_DATA/engine/gradients" ] || { echo "skipped: no data for the thirteen posteriors"; exit 0; }
cargo run --release --locked --quiet --manifest-path benches/gradients/Cargo.toml -- nuts 1
