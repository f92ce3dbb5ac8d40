#!/usr/bin/env bash
# The engine's benchmarks are outside the workspace, so they are linted here.
set -euo pipefail
cd benches/engine
cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- -D warnings
