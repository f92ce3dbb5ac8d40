#!/usr/bin/env bash
# Remakes study.png, report.png and marginal.svg from the examples. Needs `chromium` on the PATH.
set -euo pipefail
cd "$(dirname "$0")/../.."
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

cargo run --release --quiet --example compare -- --out "$out/report"
cargo run --release --quiet --example investment -- --out "$out/study"
cp "$out/report/plots/marginal_slope.svg" docs/images/marginal.svg
flags=(--headless --disable-gpu --disable-background-networking --hide-scrollbars)
if [[ $EUID == 0 ]]; then flags+=(--no-sandbox); fi
for page in report:1160 study:1100; do
    chromium "${flags[@]}" --user-data-dir="$out/profile" --window-size="1140,${page#*:}" \
        --screenshot="docs/images/${page%:*}.png" "file://$out/${page%:*}/report.html"
done
