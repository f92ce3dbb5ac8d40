//! What lets a run be continued.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::contract::saved::Saved;
use crate::error::Error;
use crate::report::Report;

/// Where a run stands, apart from the draws that it has delivered; see
/// [`Inference::checkpoints`](crate::Inference::checkpoints).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) report: Report,
    pub(super) is_finished: bool,
    pub(super) draws: u64,
    pub(super) effects: u64,
    pub(super) sampler: Saved,
}

impl Checkpoint {
    /// The config of its run.
    pub fn config(&self) -> &Config {
        &self.report.config
    }

    /// Whether a run of `config` can go on from it: one of the same line, or of a longer one.
    pub fn leads_to(&self, config: &Config) -> bool {
        let ((own, rest), (wanted, other)) = (self.config().split_length(), config.split_length());
        rest == other && own.is_some() == wanted.is_some() && own <= wanted
    }

    /// Whether a run of `config` has nothing left to do.
    pub(super) fn completes(&self, config: &Config) -> bool {
        self.is_finished && self.config().split_length() == config.split_length()
    }
}

/// What a run does about checkpoints.
pub struct Keeping<'a> {
    pub from: Option<Checkpoint>,
    pub every: Duration,
    pub keep: Box<Keep<'a>>,
}

type Keep<'a> = dyn FnMut(&Checkpoint) -> Result<(), Error> + 'a;
