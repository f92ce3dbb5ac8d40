"""The two continuous models under NumPyro's NUTS, and under BlackJAX's random walk tuned by hand."""
import blackjax
import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax.flatten_util import ravel_pytree
from numpyro.infer import NUTS
from numpyro.infer.util import initialize_model

from timing import DATA, report

jax.config.update("jax_enable_x64", True)


def regression():
    slope = numpyro.sample("slope", dist.Normal(0, 10))
    intercept = numpyro.sample("intercept", dist.Normal(0, 10))
    noise = numpyro.sample("noise", dist.Gamma(2, 1))
    numpyro.sample("ys", dist.Normal(slope * DATA["xs"] + intercept, noise), obs=DATA["ys"])


def schools():
    mean = numpyro.sample("mean", dist.Normal(0, 5))
    spread = numpyro.sample("spread", dist.HalfCauchy(5))
    offsets = numpyro.sample("offsets", dist.Normal(0, 1).expand([8]))
    numpyro.sample("effects", dist.Normal(mean + spread * offsets, DATA["errors"]), obs=DATA["effects"])


def columns(draws, names):
    return jnp.column_stack([draws[name] for name in names])


def nuts(model, names):
    """The whole chain is inside one jit, so that no repeat compiles anything."""
    kernel = NUTS(model)
    start = kernel.init(jax.random.PRNGKey(0), 1000, None, (), {})
    constrain = jax.vmap(kernel.postprocess_fn((), {}))

    def step(state, _):
        state = kernel.sample(state, (), {})
        return state, state.z

    def run(seed):
        _, draws = jax.lax.scan(step, start._replace(rng_key=jax.random.PRNGKey(seed)), length=11_000)
        return columns(constrain(draws), names)[1000:]

    return jax.jit(run)


def random_walk(model, sds):
    start, potential, constrain, _ = initialize_model(jax.random.key(0), model)
    origin, unflatten = ravel_pytree(start.z)
    steps = ravel_pytree(sds)[0] * 2.38 / origin.size**0.5
    kernel = blackjax.additive_step_random_walk.normal_random_walk(lambda point: -potential(unflatten(point)), steps)

    def step(state, key):
        state, _ = kernel.step(key, state)
        return state, state.position

    def run(seed):
        _, points = jax.lax.scan(step, kernel.init(origin), jax.random.split(jax.random.key(seed), 110_000))
        return columns(jax.vmap(lambda point: constrain(unflatten(point)))(points), sds)[10_000:]

    return jax.jit(run)


for model, sds in [
    (regression, {"slope": 0.1, "intercept": 0.1, "noise": 0.07}),
    (schools, {"mean": 3.3, "spread": 1.1, "offsets": jnp.ones(8)}),
]:
    report(model.__name__, "NumPyro NUTS", 11_000, nuts(model, sds), 3)
    report(model.__name__, "BlackJAX", 110_000, random_walk(model, sds), 3)
