"""The workloads as jit-compiled f64 array code, with no probabilistic language in between."""
from functools import partial

import jax
import jax.numpy as jnp
from jax import lax, random

from timing import DATA, SMC_SIZES, report

jax.config.update("jax_enable_x64", True)


def weigh(positions, reading):
    """The normalised running totals of the weights, and the log mean weight."""
    log_weights = -0.5 * (reading - positions) ** 2
    largest = log_weights.max()
    totals = jnp.cumsum(jnp.exp(log_weights - largest))
    return totals / totals[-1], largest + jnp.log(totals[-1] / positions.size / jnp.sqrt(2 * jnp.pi))


def resample_by_search(totals, offset):
    return jnp.searchsorted(totals, (jnp.arange(totals.size) + offset) / totals.size)


def resample_by_scatter(totals, offset):
    ends = jnp.ceil(totals * totals.size - offset).astype(jnp.int32)
    return jnp.cumsum(jnp.zeros(totals.size, jnp.int32).at[ends].add(1, mode="drop"))


def particle_filter(readings, particles, resample, seed):
    def step(before, inputs):
        key, reading = inputs
        noise_key, offset_key = random.split(key)
        positions = 0.9 * before + random.normal(noise_key, before.shape)
        totals, log_mean = weigh(positions, reading)
        return positions[resample(totals, random.uniform(offset_key))], log_mean

    keys = random.split(random.key(seed), readings.size)
    return lax.scan(step, jnp.zeros(particles), (keys, readings))[1].sum()


def particle_gibbs(readings, particles, sweeps, seed):
    def step(before, inputs):
        key, reading, retained = inputs
        noise_key, pick_key = random.split(key)
        positions = (0.9 * before + random.normal(noise_key, before.shape)).at[0].set(retained)
        picks = random.uniform(pick_key, before.shape)
        ancestors = jnp.searchsorted(weigh(positions, reading)[0], picks).at[0].set(0)
        return positions[ancestors], (positions, ancestors)

    def trace_back(child, generation):
        positions, ancestors = generation
        return ancestors[child], positions[ancestors[child]]

    def sweep(reference, key):
        _, history = lax.scan(step, jnp.zeros(particles), (random.split(key, readings.size), readings, reference))
        _, path = lax.scan(trace_back, jnp.int32(1), history, reverse=True)
        return path, path[-1]

    return lax.scan(sweep, readings, random.split(random.key(seed), sweeps))[1].mean()


@jax.jit
def coins(p):
    flips = jnp.arange(1 << 18, dtype=jnp.int32)[:, None] >> jnp.arange(18, dtype=jnp.int32) & 1
    heads = flips.sum(axis=1)
    weights = jnp.exp(jnp.where(flips, jnp.log(p), jnp.log1p(-p)).sum(axis=1)) * (heads >= 12)
    return (weights * heads).sum() / weights.sum()


@jax.jit
def sprinkler(seed):
    # Enough tries for 200,000 acceptances.
    uniforms = random.uniform(random.key(seed), (4, 312_000))
    cloudy = uniforms[0] < 0.5
    rain = uniforms[1] < jnp.where(cloudy, 0.8, 0.2)
    watered = uniforms[2] < jnp.where(cloudy, 0.1, 0.5)
    wet = uniforms[3] < jnp.where(rain & watered, 0.99, jnp.where(rain | watered, 0.9, 0))
    kept = wet & (jnp.cumsum(wet) <= 200_000)
    return (rain & kept).sum() / kept.sum()


report("enumerate", "JAX", 1 << 18, lambda _: coins(0.5))
report("rejection", "JAX", 200_000, sprinkler, 9)
for steps, count in SMC_SIZES:
    for name, scheme in [("JAX, search", resample_by_search), ("JAX", resample_by_scatter)]:
        run = jax.jit(partial(particle_filter, jnp.asarray(DATA["readings"][:steps]), count, scheme))
        report(f"smc-{steps}-{count}", name, steps * count, run)
report("pg", "JAX", 1_000_000, jax.jit(partial(particle_gibbs, jnp.asarray(DATA["readings"][:100]), 100, 100)))
