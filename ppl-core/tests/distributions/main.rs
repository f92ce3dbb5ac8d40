//! Each density against SciPy's, each sampler against its own density, and all their gradients.

mod densities;
mod extremes;
mod gradients;
mod programs;
mod samplers;
