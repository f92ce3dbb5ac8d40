#!/usr/bin/env bash
# The engine's benchmarks are outside the workspace, so they are linted here.
set -euo pipefail
for bench in benches/calibration benches/engine benches/gradients; do
    (cd "$bench" && cargo fmt --all --check && cargo clippy --workspace --all-targets --locked -- -D warnings)
done
