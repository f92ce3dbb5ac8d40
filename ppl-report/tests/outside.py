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
from pathlib import Path
from xml.etree import ElementTree

import arviz as az
import numpy as np
import pandas as pd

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

    # Points whose likelihood no draw changes have that likelihood when they are left out.
    points = draws[["chain", "draw"]].assign(first=-1 + 1e-6 * draws.slope, second=-2 + 1e-6 * draws.slope)
    points.to_csv("points.csv", index=False)
    assert abs(recipes["loo"]("points.csv").elpd_loo + 3) < 1e-3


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


def a_signal_keeps_what_was_gathered():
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
    parallel_runs_merge_and_arviz_agrees()
    the_manuals_recipes_read_the_comparison()
