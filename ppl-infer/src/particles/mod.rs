//! Populations of executions that go through a model a stage at a time.

mod entry;
mod families;
mod group;
mod history;
pub mod ladder;
mod population;
mod reference;
pub mod replicas;
mod stepper;
pub mod swarm;
pub mod sweep;
mod traced;
