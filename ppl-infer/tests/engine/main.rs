//! The engine against exact answers, through its public interface.

mod agreement;
mod assumptions;
mod cases;
mod config;
mod conjugate;
mod enumeration;
mod exact;
mod failures;
mod features;
mod gradients;
mod jacobians;
mod known;
mod loops;
mod nesting;
mod rules;
mod state_space;
mod structures;
mod traps;
