//! A progress bar and Ctrl-C, for long runs.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use ppl_infer::Progress;
use ppl_infer::summary::text::printable;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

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
    let bar = ProgressBar::no_length()
        .with_prefix(printable(label))
        .with_finish(ProgressFinish::AndClear);
    let mut is_shown = false;
    move |Progress { done, total, unit, .. }| {
        if bar.elapsed() < PATIENCE {
            return;
        }
        if !std::mem::replace(&mut is_shown, true) {
            let template = match total {
                Some(_) => "{prefix} [{bar:24}] {percent}%, {wide_msg}",
                None => "{prefix} {wide_msg}",
            };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style());
            bar.set_style(style.progress_chars("=> "));
        }
        let seconds = bar.elapsed().as_secs_f64();
        let time = match total {
            Some(total) => {
                bar.set_length(total);
                format!(
                    "{:.0} s left",
                    seconds * total.saturating_sub(done) as f64 / done.max(1) as f64
                )
            }
            None => format!("{seconds:.0} s"),
        };
        bar.set_position(done);
        bar.set_message(format!("{} {unit}, {time}", HumanCount(done)));
    }
}

/// A flag for [`Inference::stop_when`](ppl_infer::Inference::stop_when) that Ctrl-C sets, as does
/// the `SIGTERM` with which a scheduler ends a job. A second Ctrl-C ends the program at once.
///
/// # Errors
/// Says that the system refused the handlers.
pub fn ctrl_c() -> Result<&'static AtomicBool, Error> {
    static PRESSED: OnceLock<std::io::Result<Arc<AtomicBool>>> = OnceLock::new();
    // A hang-up is left alone, or it would stop a run under `nohup`.
    let register = || {
        let pressed = Arc::default();
        flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&pressed))?;
        flag::register(SIGINT, Arc::clone(&pressed))?;
        flag::register(SIGTERM, Arc::clone(&pressed))?;
        Ok(pressed)
    };
    PRESSED.get_or_init(register).as_deref().map_err(|error| Error::CtrlC(error.to_string()))
}
