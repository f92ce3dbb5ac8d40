#!/usr/bin/env bash
# Remakes report.png and marginal.svg from the comparison example. Needs `chromium` on the PATH.
set -euo pipefail
cd "$(dirname "$0")/../.."
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

cargo run --release --quiet --example compare -- --out "$out"
cp "$out/plots/marginal_slope.svg" docs/images/marginal.svg
flags=(--headless --disable-gpu --disable-background-networking --hide-scrollbars)
if [[ $EUID == 0 ]]; then flags+=(--no-sandbox); fi
chromium "${flags[@]}" --user-data-dir="$out/profile" --window-size=1140,1160 \
    --screenshot=docs/images/report.png "file://$out/report.html"
