//! Runs only the steps of a fold that a change affects.

use super::step::{Steps, run_one, unrepeatable};
use crate::saved::{Checkpoints, Output, Rerun, State, alike_steps_needed, are_alike};
use crate::{Context, Halt};

pub(super) fn rerun<S, O, I, F, const SCAN: bool>(
    steps: &Steps<I, F>,
    init: &S,
    cx: &mut Context,
    earlier: Option<Rerun>,
    new: &mut Checkpoints,
) -> Result<(S, Vec<O>), Halt>
where
    S: State,
    O: Output,
    I: Iterator<Item: Clone> + Clone,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
{
    let (old, first, old_is_complete) = match earlier {
        Some(Rerun { checkpoints, from_step }) => {
            let old = checkpoints.typed::<S, O>().ok_or_else(|| unrepeatable(cx))?;
            (&old[..], from_step.min(old.len()), checkpoints.complete)
        }
        None => (&[][..], 0, false),
    };
    let (saved, log_weights) = new.restart::<S, O>(first);

    cx.skip_steps(first)?;
    let mut state = old[..first].last().map_or(init, |(state, _)| state).clone();
    if !(old_is_complete && first == old.len()) {
        let (weight_outside, mut alike) = (cx.progress.log_weight, 0);
        for (step, item) in (first..).zip(steps.items.clone().skip(first)) {
            cx.progress.log_weight = 0.0;
            let stepped = cx.limit_step(|cx| run_one(cx, &steps.step, state, &item));
            let log_weight = std::mem::replace(&mut cx.progress.log_weight, weight_outside);
            let output;
            (state, output) = stepped?;
            cx.count_effect(steps.location)?;
            saved.push((state.clone(), output));
            log_weights.push(log_weight);
            cx.pass_stages(1)?;

            let is_alike = old.get(step).is_some_and(|(old, _)| are_alike(old, &state));
            alike = if is_alike { alike + 1 } else { 0 };
            if alike == alike_steps_needed::<S>() {
                // The remaining steps would go exactly as they did before.
                cx.skip_steps(old.len() - step - 1)?;
                state = old[old.len() - 1].0.clone();
                break;
            }
        }
    }

    let mut outputs = Vec::new();
    if SCAN {
        let after = old.get(first + saved.len()..).unwrap_or_default();
        let all = old[..first].iter().chain(saved.iter()).chain(after);
        outputs.extend(all.map(|(_, output)| output.clone()));
    }
    new.complete = true;
    Ok((state, outputs))
}
