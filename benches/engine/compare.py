#!/usr/bin/env python3
"""Installs the peers, runs them and ppl on one core, checks the answers and prints the ratios.

    benches/engine/compare.py [WORK_DIR]

It needs Linux, cargo, npm and Python 3.11 or later. The peers go in WORK_DIR, by default target/peers.
"""
import json
import math
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = Path(sys.argv[1] if len(sys.argv) > 1 else HERE / "../../target/peers").resolve()
# `particles` needs an older NumPy than JAX does.
ENVIRONMENTS = {"venv": ["jax", "numpyro", "blackjax", "arviz"], "venv-particles": ["particles"]}

# workload: its title, and the peer that the ratio is against (None for the fastest)
WORKLOADS = {
    "enumerate": ("enumerate 18 coins", "WebPPL"),
    "rejection": ("rejection, sprinkler", None),
    "regression": ("MH, regression", None),
    "schools": ("MH, eight schools", None),
    "hmm": ("MH, HMM of 100 states", None),
    **{f"smc-{t}-{n}": (f"SMC, {t:,} steps, {n:,} particles", None) for t in (100, 1000) for n in (1000, 10000)},
    "loop-100-1000": ("SMC on a plain loop, 100 steps", "WebPPL"),
    "pg": ("particle Gibbs", None),
}


def install():
    WORK.mkdir(parents=True, exist_ok=True)
    for name, packages in ENVIRONMENTS.items():
        if not (WORK / name).exists():
            subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        subprocess.run([WORK / name / "bin/pip", "install", "-q", *packages], check=True)
    subprocess.run(["npm", "install", "--silent", "--prefix", WORK, "webppl"], check=True)
    subprocess.run(["cargo", "build", "-q", "--release", "--workspace"], cwd=HERE, check=True)


def run_all():
    programs, data = HERE / "target/release", WORK / "data.json"
    data.write_bytes(subprocess.check_output([programs / "engine-bench", "data"]))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "NODE_PATH": str(WORK / "node_modules")}
    runs = defaultdict(lambda: defaultdict(list))
    for command in [
        [programs / "engine-bench", "workloads"],
        [sys.executable, HERE / "peers/with_jax.py", data],
        [sys.executable, HERE / "peers/with_numpyro.py", data],
        [WORK / "venv-particles/bin/python", HERE / "peers/with_particles.py", data],
        ["node", "--single-threaded", HERE / "peers/with_webppl.js", data],
        [programs / "rust-peers"],
    ]:
        for line in subprocess.check_output(command, env=environment, text=True).splitlines():
            if line.startswith("{"):
                row = json.loads(line)
                runs[row["workload"]][row["runner"]].append(row)
    return runs, json.loads(data.read_text())


def kalman(readings):
    """The last position's mean, and the log evidence."""
    mean = variance = log_evidence = 0.0
    for reading in readings:
        mean, variance = 0.9 * mean, 0.81 * variance + 1
        log_evidence -= 0.5 * ((reading - mean) ** 2 / (variance + 1) + math.log(math.tau * (variance + 1)))
        gain = variance / (variance + 1)
        mean, variance = mean + gain * (reading - mean), (1 - gain) * variance
    return mean, log_evidence


def last_state_mean(data):
    chances = [1.0] * 3
    for reading in data["hmm"]:
        weights = [chance * math.exp(-0.5 * (reading - mean) ** 2) for chance, mean in zip(chances, data["means"])]
        weights = [weight / sum(weights) for weight in weights]
        chances = [sum(weight * row[to] for weight, row in zip(weights, data["transitions"])) for to in range(3)]
    return weights[1] + 2 * weights[2]


def exact_answer(workload, data):
    """The exact answer, and how far the mean of a runner's answers may be from it."""
    if workload == "enumerate":
        ways = {heads: math.comb(18, heads) for heads in range(12, 19)}
        return sum(heads * count for heads, count in ways.items()) / sum(ways.values()), 1e-9
    if workload == "rejection":
        return 0.4581 / 0.6471, 0.004
    if workload == "hmm":
        return last_state_mean(data), 0.15
    if workload == "pg":
        return kalman(data["readings"][:100])[0], 0.25
    steps, particles = map(int, workload.split("-")[1:])
    # The log of an unbiased estimate is low by about half of its variance.
    variance = 3 * steps / particles
    return kalman(data["readings"][:steps])[1], variance + 3 * math.sqrt(variance)


def check(workload, runners, data):
    if isinstance(runners["ppl"][0]["answer"], dict):
        pooled = {name: np.vstack([draws(row) for row in rows]) for name, rows in runners.items()}
        reference = pooled["NumPyro NUTS"]
        errors = {name: np.abs((own.mean(0) - reference.mean(0)) / reference.std(0)).max() for name, own in pooled.items()}
        tolerance = 0.1
    else:
        exact, tolerance = exact_answer(workload, data)
        errors = {name: abs(statistics.mean(row["answer"] for row in rows) - exact) for name, rows in runners.items()}
    for name, error in errors.items():
        if not error <= tolerance:
            sys.exit(f"{name} is wrong on {workload}: off by {error:.3g}, where {tolerance:.3g} is allowed")


def draws(row):
    return np.reshape(row["answer"]["values"], (-1, row["answer"]["columns"]))


def cost(row):
    """Nanoseconds for each unit of work; for a chain, for each effective draw of its worst column."""
    if not isinstance(row["answer"], dict):
        return row["seconds"] * 1e9 / row["units"]
    return row["seconds"] * 1e9 / min(float(arviz.ess(column[None, :], method="bulk")) for column in draws(row).T)


def print_table(runs):
    print("| workload | ppl | by hand | peers | ratio |\n|---|---|---|---|---|")
    for workload, (title, rival) in WORKLOADS.items():
        costs = {name: statistics.median(map(cost, rows)) for name, rows in runs[workload].items()}
        ours, by_hand = costs.pop("ppl"), costs.pop("by hand")
        rival = rival or min(costs, key=costs.get)
        show = lambda time: f"{time:,.1f}" if time < 100 else f"{time:,.0f}"
        peers = "; ".join(f"{name} {show(costs[name])}" for name in sorted(costs, key=costs.get))
        print(f"| {title} | {show(ours)} | {show(by_hand)} | {peers} | **{costs[rival] / ours:.1f}×** {rival} |")


if __name__ == "__main__":
    if Path(sys.prefix).resolve() != (WORK / "venv").resolve():
        install()
        os.execv(WORK / "venv/bin/python", [WORK / "venv/bin/python", __file__, WORK])
    import arviz
    import numpy as np

    runs, data = run_all()
    for workload, runners in runs.items():
        check(workload, runners, data)
    print_table(runs)
