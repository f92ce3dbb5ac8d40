//! What a probabilistic model is: effects, distributions, traces and handlers.
