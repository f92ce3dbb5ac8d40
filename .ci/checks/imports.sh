#!/usr/bin/env bash
# Modules import one way.
set -euo pipefail
python3 .ci/checks/imports.py ppl-core ppl-infer ppl-report regex-model sequitur-model
