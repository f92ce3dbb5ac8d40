//! Runs only the steps of a fold that a change affects.

use super::step::{Steps, run_one, unrepeatable};
use crate::saved::{Checkpoints, Kind, Output, Rerun, State, alike_steps_needed, are_alike};
use crate::{Context, Halt};

pub(super) fn rerun<K: Kind<S>, S, O, I, F>(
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
    let (old, old_outputs, first, old_is_complete) = match earlier {
        Some(Rerun { checkpoints, from_step }) => {
            let (old, outputs) = checkpoints.typed::<S, O>().ok_or_else(|| unrepeatable(cx))?;
            (&old[..], &outputs[..], from_step.min(old.len()), checkpoints.course.is_complete)
        }
        None => (&[][..], &[][..], 0, false),
    };
    let ((states, outputs), course) = new.restart::<S, O>(first);

    cx.skip_steps(first)?;
    let mut state = old[..first].last().unwrap_or(init).clone();
    if !(old_is_complete && first == old.len()) {
        let (weight_outside, mut alike) = (cx.progress.log_weight, 0);
        for (step, item) in (first..).zip(steps.items.clone().skip(first)) {
            if K::has_ended(&state) {
                break;
            }
            cx.progress.log_weight = 0.0;
            let stepped = cx.limit_step(|cx| run_one(cx, &steps.step, state, &item));
            let log_weight = std::mem::replace(&mut cx.progress.log_weight, weight_outside);
            let output;
            (state, output) = stepped?;
            cx.count_effect(steps.location)?;
            states.push(state.clone());
            outputs.push(output);
            course.log_weights.push(log_weight);
            cx.pass_stages(1)?;

            let is_alike = old.get(step).is_some_and(|old| are_alike(old, &state));
            alike = if is_alike { alike + 1 } else { 0 };
            if alike == alike_steps_needed::<S>() && step + 1 < old.len() {
                // The remaining steps would go exactly as they did before.
                course.has_rejoined = true;
                cx.skip_steps(old.len() - step - 1)?;
                state = old[old.len() - 1].clone();
                break;
            }
        }
    }

    course.is_complete = true;
    if !K::HAS_OUTPUTS {
        return Ok((state, Vec::new()));
    }
    let after = if course.has_rejoined { &old_outputs[first + outputs.len()..] } else { &[] };
    Ok((state, [&old_outputs[..first], outputs, after].concat()))
}
