#!/usr/bin/env bash
# Every dialect gives the same verdicts in its real engine: Python's re, Node, grep -E and grep -P.
set -euo pipefail

if ! command -v node >/dev/null || [ ! -f /usr/share/i18n/locales/en_US ]; then
    apt-get update -qq && apt-get install -y -qq nodejs locales >/dev/null
fi

# POSIX ranges follow the locale, so grep also runs in one that sorts é between a and z.
export LOCPATH
LOCPATH=$(mktemp -d)
trap 'rm -r "$LOCPATH"' EXIT
localedef -i en_US -f UTF-8 "$LOCPATH/en_US.UTF-8"
localedef -i C -f UTF-8 "$LOCPATH/C.UTF-8"

cargo run --quiet --locked -p regex-model --example dialect_cases |
    python3 .ci/checks/regex_dialects.py "${PPL:-target/release/ppl}"
