#!/usr/bin/env bash
# A workbench program as its users meet it: with pandas, ArviZ, GNU parallel, signals and a terminal.
set -euo pipefail
[[ -n "${EXAMPLES:-}" ]] || cargo build --workspace --examples --locked --quiet
command -v parallel > /dev/null || { apt-get update -qq && apt-get install -y -qq parallel; }
if [[ -z "${PYTHON:-}" ]]; then
    python3 -m venv target/workbench-venv
    PYTHON=target/workbench-venv/bin/python
    "$PYTHON" -m pip install --quiet 'arviz==0.23.*' pandas
fi
"$PYTHON" -W ignore ppl-report/tests/outside.py "${EXAMPLES:-target/debug/examples}"
