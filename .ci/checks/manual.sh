#!/usr/bin/env bash
# Runs the manual's `console` blocks with prysk, each page in a folder of its own.
set -euo pipefail
export PYTHONPATH="$PWD/target/prysk" PATH="$PWD/target/release:$PATH" DOCS="$PWD/docs"
[[ -d $PYTHONPATH ]] || python3 -m pip install --quiet --target "$PYTHONPATH" 'prysk==0.20.*'
tests=$(mktemp -d)
trap 'rm -rf "$tests"' EXIT

for page in $(grep -l '^```console' docs/*.md docs/methods/*.md); do
    {
        echo '  $ ln -s "$DOCS" docs'
        sed -n '/^```console/,/^```$/{/^```/!s/^/  /; p}' "$page"
    } > "$tests/$(basename "$page" .md).t"
done
python3 -m prysk --shell /bin/bash "$tests" < /dev/null
