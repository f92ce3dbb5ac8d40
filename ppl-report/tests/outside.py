"""Checks the example programs with outside tools. Usage: outside.py FOLDER_OF_BUILT_EXAMPLES"""
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import arviz as az
import numpy as np
import pandas as pd
from scipy.stats import norm

EXAMPLES = Path(sys.argv[1]).resolve()
SCHOOLS = EXAMPLES / "eight_schools"
MANUAL = Path(__file__).resolve().parents[2] / "docs/workbench.md"


def run(*command, code=0):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, done
    return done.stdout + done.stderr


def the_manuals_recipes_read_the_comparison():
    run(EXAMPLES / "compare", "--out", "results")
    assert "<svg" in Path("results/report.html").read_text()
    for plot in Path("results/plots").iterdir():
        ElementTree.parse(plot)
    recipes = {}
    exec("".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)), recipes)
    draws, weighted = recipes["draws"], recipes["weighted"]
    assert abs(draws.slope.mean() - np.average(weighted.slope, weights=weighted.weight)) < 0.005

    # Runs that a timeout ended at different lengths, with a text column and one that draws lack.
    ragged = draws[(draws.chain > 0) | (draws.draw < 4000)].assign(label="a", maybe=draws.slope.where(draws.slope > 0.5))
    assert az.summary(recipes["by_chain"](ragged)).ess_bulk.gt(400).all()


def cross_validation_equals_arviz():
    printed = run(EXAMPLES / "investment", "--out", "study").split("== Ranking ==")[1]
    for plot in Path("study/plots").iterdir():
        ElementTree.parse(plot)
    data = pd.read_csv(MANUAL.parents[1] / "examples/data/grunfeld.csv")
    theirs = {}
    for name in ["firms alike", "own level", "own level and noise"]:
        folder = Path("study", name.replace(" ", "_"))
        draws = pd.read_csv(next(folder.glob("nuts*.csv")))
        level, noise = (np.array([draws.get(f"{part}.{firm}", draws[f"typical_{part}"]) for firm in data.firm]).T for part in ["level", "noise"])
        expected = level + np.outer(draws.by_value, np.log(data.value / 400)) + np.outer(draws.by_capital, np.log(data.capital / 100))
        fits = norm.logpdf(np.log(data.invest.values), expected, noise).reshape(4, -1, len(data))
        columns = {column: draws[column].values.reshape(4, -1) for column in draws.columns[2:] if not column.endswith("__")}
        theirs[name] = az.loo(az.from_dict(posterior=columns, log_likelihood={"y": fits}), pointwise=True)
        ours = pd.read_csv(folder / "loo.csv")
        assert np.abs(ours.elpd - theirs[name].loo_i.values).max() < 1e-9, name
        assert np.abs(ours.pareto_k - theirs[name].pareto_k.values).max() < 1e-9, name
    for name, row in az.compare(theirs).iterrows():
        cells = next(line for line in printed.splitlines() if line.startswith(name + "  "))[len(name):].split()
        wanted = [row.se, row.elpd_diff, row.dse, row.p_loo] if row["rank"] else [row.se, row.p_loo]
        assert np.allclose([float(cell) for cell in cells[1:-2]], wanted, rtol=0, atol=0.051), (cells, row)


def kill_when(command, has_happened):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while not has_happened() and child.poll() is None:
            time.sleep(0.005)
        child.kill()
    assert child.returncode == -signal.SIGKILL, command


def a_killed_run_resumes_and_a_killed_stream_loads():
    job = [SCHOOLS, "--infer", "mh samples=600000 thin=100", "--out"]
    resumed = [*job, "resumed", "--resume", "--checkpoint-every", "20ms"]
    dates = lambda: [path.stat().st_mtime_ns for path in Path("resumed/checkpoints").glob("*.checkpoint")]
    for _ in range(3):
        before = dates()
        kill_when(resumed, lambda: dates() != before)
    run(*resumed)
    run(*job, "unbroken")
    name = "mh_samples=600000_thin=100.csv"
    assert Path("resumed", name).read_bytes() == Path("unbroken", name).read_bytes()

    parts = lambda: [path for path in Path("cut").glob("*.json.*.part") if path.stat().st_size > 100_000]
    kill_when([SCHOOLS, "--infer", "mh samples=1e9 thin=100", "--out", "cut", "--stream"], parts)
    assert "partial result" in run(SCHOOLS, "--merge", *parts())


def parallel_runs_merge_and_arviz_agrees():
    job = [SCHOOLS, "--infer", "mh samples=2000", "--seed", "{}", "--out", "runs", "--stream"]
    run("parallel", "--quote", *job, ":::", "1", "2", "3", "4")
    files = sorted(Path("runs").iterdir())
    saved = json.loads(files[2].read_text())
    assert saved["seed"] == 3 and saved["config"].startswith("mh samples=2000") and saved["version"]
    assert len(pd.json_normalize(saved["draws"])["value.mu"]) == 8000

    printed = run(SCHOOLS, "--merge", *files, "--out", "merged")
    draws = pd.read_csv("merged/mh_samples=2000_seeds=1-4.csv").set_index(["chain", "draw"]).to_xarray()
    assert dict(draws.sizes) == {"chain": 16, "draw": 2000}
    for name, theirs in az.summary(draws, round_to="none").iterrows():
        row = next(line for line in printed.splitlines() if line.startswith(name + " "))
        bulk, tail, rhat = (float(cell.replace(",", "")) for cell in row.split()[-3:])
        assert max(abs(bulk - theirs.ess_bulk), abs(tail - theirs.ess_tail)) <= 0.51, (row, theirs)
        assert abs(rhat - theirs.r_hat) <= 0.00051, (row, theirs)
    assert "seed 1 comes twice" in run(SCHOOLS, "--merge", files[0], files[0], code=1)


def wrong_calls_exit_with_2():
    assert "did you mean `samples`" in run(SCHOOLS, "--infer", "mh sample=1", code=2)
    assert "comes twice" in run(SCHOOLS, "--seed", "1,1", code=2)
    assert "its own seed" in run(SCHOOLS, "--infer", "mh seed=1", "--seed", "2", code=2)
    assert "--out" in run(SCHOOLS, "--stream", code=2)
    assert "--out" in run(SCHOOLS, "--resume", code=2)
    assert "such as 30s" in run(SCHOOLS, "--out", "none", "--resume", "--checkpoint-every", "often", code=2)


def a_signal_keeps_what_was_gathered():
    # A shell's background job ignores SIGINT, and so would the program.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for sign, more in [(signal.SIGINT, []), (signal.SIGTERM, ["--stream"])]:
        screen, terminal = pty.openpty()
        command = [SCHOOLS, "--infer", "mh samples=1000000000 warmup=0 thin=100", "--out", sign.name, *more]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env={"TERM": "xterm"}) as child:
            os.close(terminal)
            shown = b""
            while b"%" not in shown and select.select([screen], [], [], 30)[0]:
                shown += os.read(screen, 4096)
            child.send_signal(sign)
        assert b" left, " in shown, shown
        saved = json.loads(next(Path(sign.name).glob("*.json")).read_text())
        assert child.returncode == -sign and saved["report"]["partial"] and saved["draws"]


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    wrong_calls_exit_with_2()
    a_signal_keeps_what_was_gathered()
    a_killed_run_resumes_and_a_killed_stream_loads()
    cross_validation_equals_arviz()
    parallel_runs_merge_and_arviz_agrees()
    the_manuals_recipes_read_the_comparison()
