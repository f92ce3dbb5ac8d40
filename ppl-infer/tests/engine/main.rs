//! The engine against exact answers, through its public interface.

mod agreement;
mod cases;
mod conjugate;
mod exact;
mod state_space;
