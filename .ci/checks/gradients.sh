#!/usr/bin/env bash
# Plain `nuts` matches the references of thirteen posteriors, some in several spellings.
set -euo pipefail
source .ci/needs.sh
need_data engine/gradients
cargo run --release --locked --quiet --manifest-path benches/gradients/Cargo.toml -- nuts 1
