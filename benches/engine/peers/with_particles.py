"""The linear-Gaussian workloads under Chopin's `particles`."""
from functools import partial

import numpy as np
import particles
from particles import distributions, mcmc, state_space_models

from timing import DATA, SMC_SIZES, report


class Tracker(state_space_models.StateSpaceModel):
    def PX0(self):
        return distributions.Normal()

    def PX(self, t, xp):
        return distributions.Normal(loc=0.9 * xp)

    def PY(self, t, xp, x):
        return distributions.Normal(loc=x)


def bootstrap(steps):
    return state_space_models.Bootstrap(ssm=Tracker(), data=DATA["readings"][:steps])


def log_evidence(steps, count, seed):
    np.random.seed(seed)
    smc = particles.SMC(fk=bootstrap(steps), N=count, resampling="systematic", ESSrmin=1.0, collect="off")
    smc.run()
    return smc.logLt


def particle_gibbs(seed):
    np.random.seed(seed)
    sweep, lasts = particles.SMC(fk=bootstrap(100), N=100, ESSrmin=1.0, store_history=True), []
    for _ in range(100):
        sweep.run()
        path = sweep.hist.extract_one_trajectory()
        lasts.append(path[-1])
        sweep = mcmc.CSMC(fk=bootstrap(100), N=100, ESSrmin=1.0, xstar=path)
    return np.mean(lasts)


for steps, count in SMC_SIZES:
    report(f"smc-{steps}-{count}", "particles", steps * count, partial(log_evidence, steps, count), 3)
report("pg", "particles", 1_000_000, particle_gibbs, 3)
