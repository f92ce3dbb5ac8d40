"""What the Python peers share: the data, and one line of JSON for each timed run."""
import json
import sys
import time

import numpy as np

with open(sys.argv[1]) as file:
    DATA = {name: np.asarray(values) for name, values in json.load(file).items()}
SMC_SIZES = [(steps, particles) for steps in (100, 1000) for particles in (1000, 10000)]


def report(workload, runner, units, run, repeats=5):
    """Times `run(seed)`, after one call that compiles it."""
    np.asarray(run(0))
    for seed in range(1, repeats + 1):
        started = time.process_time()
        result = np.asarray(run(seed))
        seconds = time.process_time() - started
        answer = {"columns": result.shape[1], "values": result.ravel().tolist()} if result.ndim else float(result)
        print(json.dumps({"workload": workload, "runner": runner, "units": units, "seconds": seconds, "answer": answer}))
