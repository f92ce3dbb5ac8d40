"""Prints ArviZ's diagnostics for the draws that reference.rs makes, as the rows of its table."""
import arviz as az
import numpy as np

# chains, draws, persistence, offset between chains, share of repeats, whether rounded
CASES = [
    (4, 1000, 0.0, 0.0, 0.0, False),
    (4, 1001, 0.9, 0.0, 0.6, False),
    (3, 500, 0.5, 0.4, 0.0, False),
    (2, 2040, 0.995, 0.0, 0.0, False),
    (4, 600, -0.7, 0.0, 0.0, False),
    (4, 800, 0.8, 0.0, 0.3, True),
    (2, 21, 0.3, 0.0, 0.0, False),
]


def draws(chains, length, persistence, offset, repeats, rounded):
    state = 1

    def uniform():
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (state >> 11) / 2**53

    rows = np.zeros((chains, length))
    for chain in range(chains):
        level = 0.0
        for draw in range(length):
            if uniform() >= repeats:
                level = persistence * level + (uniform() - 0.5)
            value = level * (1.0 + abs(level)) + offset * chain
            rows[chain, draw] = np.floor(value) if rounded else value
    return rows


for case in CASES:
    own = draws(*case)
    figures = [az.rhat(own), az.ess(own, method="bulk"), az.ess(own, method="tail")]
    figures += [az.mcse(own, method=method) for method in ("mean", "sd", "median")]
    print(f"    ({str(case).lower()}, [{', '.join(f'{np.ravel(x)[0]:.6e}' for x in figures)}]),")
