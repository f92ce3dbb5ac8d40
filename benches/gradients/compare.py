#!/usr/bin/env python3
"""Times NUTS beside the best peers on each posterior, and prints the table of docs/gradients.md.

    PPL_DATA=... benches/gradients/compare.py [POSTERIOR...]

Run it with Python 3.12 or later, in an environment that has numpyro, nutpie, pymc, numba and arviz.
The peers' models are in $PPL_DATA/engine/gradients. Both sides run one chain of 1,000 warm-up
trajectories and 1,000 draws for each seed; the figure is the lowest bulk ESS a CPU second.
"""
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

SEEDS = 8
NUMPYRO = ["with_numpyro.py"]
NUTPIE = ["with_nutpie.py", "--adaptation", "diag"]
LOW_RANK = ["with_nutpie.py", "--adaptation", "low_rank"]
# The fastest of NumPyro and nutpie on each. CmdStan is level with NumPyro on `hmm`, and behind on
# the others but `lotka_volterra`, on which neither of these comes near it.
PEERS = {
    "eight_schools": NUMPYRO, "kidiq": LOW_RANK, "wells": LOW_RANK, "diamonds": LOW_RANK,
    "radon_mn": NUTPIE, "radon_all": NUTPIE, "irt_2pl": NUMPYRO, "garch11": NUMPYRO,
    "gauss_mix": NUMPYRO, "hmm": NUMPYRO, "gp_pois": LOW_RANK, "stoch_vol": NUMPYRO,
}


def rows(command, **options):
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def main():
    here, peers = Path(__file__).resolve().parent, Path(os.environ["PPL_DATA"]) / "engine/gradients"
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    print("| posterior | ppl | best peer | ratio |\n|---|---|---|---|")
    ratios = []
    for name in sys.argv[1:] or PEERS:
        script, *options = PEERS[name]
        runs = rows([sys.executable, peers / script, *options, "--seeds", str(SEEDS), name])
        theirs = sum(run["min_ess"] for run in runs) / sum(run["cpu_s"] for run in runs)
        line = "nuts chains=1 samples=1000 warmup=1000"
        [ours] = rows(["cargo", "run", "--release", "--quiet", "--", line, str(SEEDS), name], cwd=here)
        ratios.append(ours["ess_per_s"] / theirs)
        print(f"| {name} | {ours['ess_per_s']:,.0f} | {runs[0]['peer']} {theirs:,.0f} | {ratios[-1]:.1f}× |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.1f}× |")


if __name__ == "__main__":
    main()
