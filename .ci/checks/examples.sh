#!/usr/bin/env bash
# Runs every example, and checks the answers that are known and the warnings that are meant.
set -euo pipefail
[[ -n "${EXAMPLES:-}" ]] || cargo build --workspace --examples --locked --quiet
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

fail() { cat "$out/$1"; echo "$1: $2"; exit 1; }
expect() { grep -Eq -- "$2" "$out/$1" || fail "$1" "no line matches: $2"; }

for source in examples/*.rs ppl-report/examples/*.rs; do
    name=$(basename "$source" .rs)
    "${EXAMPLES:-target/debug/examples}/$name" > "$out/$name"
    case $name in
        compare | custom_proposal | investment | tracker) expect "$name" '^warning: ' ;;
        *) if grep -q '^warning: ' "$out/$name"; then fail "$name" "an unmeant warning"; fi ;;
    esac
done

expect annealing '^value +6\.[34]'
expect arithmetic '^111 +(1\.0|0\.9)'
expect coin '^value +0\.6[67]'
expect custom_proposal 'positive with probability 0\.(59|60|61)'
expect eight_schools '^mu +4\.[345]'
expect epidemic '^value +0\.9[0-3]'
expect grammar 'Of 1 phrases.* 0\.6087'
expect investment '^firms alike +-177\.'
expect investment '^Calibration .* passes'
expect mixture '^3 +0\.[456]'
expect regex_paper '^has_loop '
expect speech_acts '^blue square +0\.6000'
expect sprinkler '^true +0\.7079'
expect summed_labels ' 0\.6[123]'
