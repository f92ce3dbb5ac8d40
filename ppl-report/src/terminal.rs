//! A progress bar and Ctrl-C, for long runs.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use ppl_infer::Progress;
use ppl_infer::summary::text::printable;

use crate::Error;

/// A callback for [`Inference::on_progress`](ppl_infer::Inference::on_progress) that draws a bar on
/// standard error, if that is a terminal and the run proves long. Dropping it clears the bar.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
/// let posterior = Inference::new("mh")?
///     .on_progress(ppl_report::progress_bar("sampling"))
///     .stop_when(ppl_report::ctrl_c()?)
///     .run(&model)?;
/// # Ok::<(), ppl_report::Error>(())
/// ```
pub fn progress_bar(label: &str) -> impl FnMut(Progress) + use<> {
    const PATIENCE: Duration = Duration::from_millis(500);
    let label = printable(label);
    let started = Instant::now();
    let mut bar = None;
    move |Progress { done, total, unit, .. }| {
        let elapsed = started.elapsed();
        if elapsed < PATIENCE {
            return;
        }
        let time = match total {
            Some(total) => {
                let seconds =
                    elapsed.as_secs_f64() * total.saturating_sub(done) as f64 / done.max(1) as f64;
                format!("{} left", HumanDuration(Duration::from_secs(seconds.min(1e9) as u64)))
            }
            None => HumanDuration(elapsed).to_string(),
        };
        let bar = bar.get_or_insert_with(|| new_bar(total.is_some()));
        // The label comes last, because a narrow terminal cuts the end off.
        bar.set_message(format!("{time}, {} {unit}: {label}", HumanCount(done)));
        bar.update(|state| {
            state.set_len(total.unwrap_or(u64::MAX));
            state.set_pos(done);
        });
    }
}

fn new_bar(has_total: bool) -> ProgressBar {
    let template = if has_total { "[{bar:20}] {percent}%, {wide_msg}" } else { "{wide_msg}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::no_length()
        .with_style(style.progress_chars("=> "))
        .with_finish(ProgressFinish::AndClear)
}

/// A flag for [`Inference::stop_when`](ppl_infer::Inference::stop_when) that Ctrl-C sets, as do
/// a hang-up and a scheduler's `SIGTERM`. A second Ctrl-C ends the program at once.
///
/// # Errors
/// Says that the system refused the handlers.
pub fn ctrl_c() -> Result<&'static AtomicBool, Error> {
    ppl_output::signals::stop_flag().map_err(|error| Error::CtrlC(error.to_string()))
}
