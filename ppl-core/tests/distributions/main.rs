//! Each density against SciPy's, and each sampler against its own density.

mod densities;
mod extremes;
mod samplers;
