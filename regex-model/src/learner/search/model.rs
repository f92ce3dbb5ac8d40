//! The model: draw a draft, and weigh it by how well it explains the examples.
//!
//! As in the paper, the program's job is to meet the good regexes. Their probabilities then come
//! from their exact scores in the [`Pool`], and not from how often each was drawn.

use ppl_infer::config::Smc;
use ppl_infer::prelude::*;

use super::Pool;
use super::draft::Drafts;

/// The powers to which the score is raised, stage by stage, so that SMC anneals. The last is below
/// one because the runners-up are wanted too, and is given twice so that the particles move at it.
const POWERS: [f64; 9] = [0.15, 0.2, 0.25, 0.3, 0.38, 0.46, 0.55, 0.7, 0.7];
/// Makes up for what the prior over drafts charges for a revision, so that a chain goes on revising.
const REVISION_CREDIT: f64 = 4.0;

/// The number of particles, times the symbols that each is scored on plus a fixed overhead.
const BUDGET: usize = 34_000;
/// A few symbols leave little to search: the particles that are enough for none, and for each.
const ENOUGH: (usize, usize) = (10, 6);

/// Runs the model, which fills `pool` with the patterns that it meets.
pub(crate) fn explore(pool: &Pool, config: Option<&Config>) -> Result<(), ppl_infer::Error> {
    let drafts = Drafts(pool);
    let model = |cx: &mut Context| {
        let draft = cx.sample(drafts.with_proposal(drafts))?;
        cx.condition(draft.score().is_finite())?;
        let (mut power, mut credit) = (0.0, REVISION_CREDIT * draft.revisions() as f64);
        for next_power in POWERS {
            cx.factor((next_power - power) * draft.score() + credit)?;
            (power, credit) = (next_power, 0.0);
        }
        Ok(())
    };
    infer(&model, config.cloned().unwrap_or_else(|| default_config(pool))).map(drop)
}

/// SMC with rejuvenation. Scoring takes time in proportion to the examples' length, so long ones
/// get fewer particles: the budget counts work, and is the same on every machine.
fn default_config(pool: &Pool) -> Config {
    let length = pool.evidence.length();
    let particles = (BUDGET / (length + 300)).clamp(8, ENOUGH.0 + ENOUGH.1 * length);
    let smc =
        Smc { particles, ess: 1.0, rejuvenate: Some(20), redraw: Some(0.02), ..Smc::default() };
    Config { threads: Some(1), ..smc.into() }
}
