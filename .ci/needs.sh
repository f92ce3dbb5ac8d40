# What a check may need. Source this from the root.

# Ends the check, loudly, unless $PPL_DATA has the given path.
need_data() {
    [[ -e "${PPL_DATA:-}/$1" ]] && return
    echo "SKIPPED: the rest of $0, for want of \$PPL_DATA/$1. See docs/data.md." >&2
    exit 0
}

# Installs what benches/regex/score.py imports.
need_regex_scorer() {
    export PYTHONPATH=target/regex-scorer
    [[ -d $PYTHONPATH ]] || python3 -m pip install --quiet --target "$PYTHONPATH" 'interegular==0.3.*'
}
