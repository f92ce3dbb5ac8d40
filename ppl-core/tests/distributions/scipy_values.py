#!/usr/bin/env python3
"""Prints scipy_values.txt: SciPy's log densities and log tails, for `densities.rs`."""
import warnings

import numpy as np
from scipy import stats

warnings.simplefilter("ignore")
REALS = [-1e6, -40, -3, -1e-9, 0, 1e-300, 1e-9, 0.3, 0.5, 1 - 1e-9, 1, 2.5, 40, 1000, 1e6]
COUNTS = [0, 1, 2, 5, 6, 40, 1000]
FAMILIES = {
    "normal": (stats.norm, [(0, 1), (-3, 1e-3), (1e3, 50)]),
    "log_normal": (lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)), [(0, 0.5), (3, 4)]),
    "half_normal": (lambda scale: stats.halfnorm(scale=scale), [(2,)]),
    "student_t": (stats.t, [(5, -2, 3), (0.5, 0, 1), (1e5, 0, 1)]),
    "cauchy": (stats.cauchy, [(2, 1.5)]),
    "half_cauchy": (lambda scale: stats.halfcauchy(scale=scale), [(5,)]),
    "laplace": (stats.laplace, [(1, 3e3), (0, 2e3)]),
    "exponential": (lambda rate: stats.expon(scale=1 / rate), [(2,), (1e-3,)]),
    "gamma": (lambda shape, rate: stats.gamma(shape, scale=1 / rate), [(1, 2), (0.001, 1), (3, 0.5), (1000, 1)]),
    "inverse_gamma": (lambda shape, scale: stats.invgamma(shape, scale=scale), [(3, 2), (0.5, 10)]),
    "beta": (stats.beta, [(1, 1), (2, 3), (0.001, 0.001), (99999, 0.1)]),
    "uniform": (lambda low, high: stats.uniform(low, high - low), [(0, 1), (-3, 40)]),
    "truncated_normal": (stats.truncnorm, [(0, 1), (39, np.inf), (-np.inf, -39), (-3, 2.5)]),
    "poisson": (stats.poisson, [(0,), (4,), (1e-3,), (1000,)]),
    "binomial": (stats.binom, [(5, 0), (5, 1), (5, 0.4), (100000, 0.01), (10**7, 1e-4)]),
    "geometric": (lambda p: stats.geom(p, loc=-1), [(0.3,), (1,), (1e-9,)]),
    "negative_binomial": (stats.nbinom, [(3, 0.4), (0.5, 0.01), (1e5, 0.9999)]),
}


def log_mass(law, value):
    """`logpmf` loses digits to cancellation at large counts, where `pmf` does not."""
    return np.log(law.pmf(value)) if law.pmf(value) > 1e-300 else law.logpmf(value)


print("# family; parameters; value; log density; log mass up to the value; log mass above it")
for name, (family, settings) in FAMILIES.items():
    for parameters in settings:
        law = family(*parameters)
        is_discrete = hasattr(law, "logpmf")
        for value in COUNTS if is_discrete else REALS:
            figures = [log_mass(law, value) if is_discrete else law.logpdf(value), law.logcdf(value), law.logsf(value)]
            print(name, " ".join(map(str, parameters)), value, *(repr(float(figure)) for figure in figures), sep=";")
