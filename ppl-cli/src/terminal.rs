//! What every command shares at the terminal: output, colour, progress and safe text.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use ppl_input::Input;
pub use ppl_input::visible;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// Buffered standard output. Flush it, or a failed write goes unnoticed.
pub fn output() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Writes a value as one line of JSON, and flushes it.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> anyhow::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Disarming))?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Also escapes what a terminal would obey or hide, which changes no JSON value.
struct Disarming;

impl serde_json::ser::Formatter for Disarming {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut done = 0;
        for (start, hidden) in text.match_indices(ppl_input::is_hidden) {
            out.write_all(&text.as_bytes()[done..start])?;
            hidden.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            done = start + hidden.len();
        }
        out.write_all(&text.as_bytes()[done..])
    }

    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        // A tab can only stand between values, where a space does as well.
        self.write_string_fragment(out, &json.replace('\t', " "))
    }
}

/// A path that is safe to print.
pub fn shown(path: &Path) -> String {
    visible(&path.to_string_lossy()).into_owned()
}

/// Tells the user what went wrong.
pub fn report(error: &anyhow::Error) {
    // With standard error closed too, the exit code is all that is left to report with.
    for line in format!("error: {error:#}").lines() {
        let _ = writeln!(io::stderr(), "{}", visible(line));
    }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let direct = cause.downcast_ref().map(io::Error::kind);
        let in_json = || cause.downcast_ref().and_then(serde_json::Error::io_error_kind);
        direct.or_else(in_json) == Some(io::ErrorKind::BrokenPipe)
    })
}

/// Whether it would be no use to go on to another file.
pub fn ends_the_command(error: &anyhow::Error) -> bool {
    is_closed_pipe(error) || error.is::<clap::Error>()
}

/// Tells the user something beside the result.
pub fn note(message: impl Display) {
    // A closed standard error must not cost the result.
    let _ = writeln!(io::stderr(), "note: {message}");
}

/// The error for a wrong call that the argument parser could not see, which exits with 2.
pub fn wrong_call(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).into()
}

/// The width of the terminal on standard output, if it is one.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// Styles text if standard output is a terminal and `NO_COLOR` is not set.
#[derive(Clone, Copy)]
pub struct Colour(bool);

impl Colour {
    pub fn for_stdout() -> Self {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self(io::stdout().is_terminal() && !refused && !dumb)
    }

    pub fn paint(self, style: Style, text: impl Display) -> impl Display {
        let style = if self.0 { style } else { Style::new() };
        fmt::from_fn(move |out| write!(out, "{style}{text}{style:#}"))
    }
}

/// A bar over `total` steps, or a count if that is unknown. It shows on standard error, only on a
/// terminal and once the work has proved long, and clears itself when dropped.
pub fn progress(label: &str, total: Option<u64>) -> ProgressBar {
    let label = visible(label).into_owned();
    let start = Instant::now();
    let line = move |state: &ProgressState, out: &mut dyn fmt::Write| {
        if start.elapsed() >= PATIENCE {
            let _ = write!(out, "{label} {}", describe(state));
        }
    };
    let style = ProgressStyle::with_template("{line}").expect("the template is valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.with_key("line", line)).with_finish(ProgressFinish::AndClear)
}

/// Shows the time that some work has taken, for work that cannot count its steps.
pub fn busy(label: &str) -> ProgressBar {
    let bar = progress(label, None);
    bar.enable_steady_tick(PATIENCE);
    bar
}

fn describe(state: &ProgressState) -> String {
    const CELLS: usize = 24;
    let seconds = state.elapsed().as_secs();
    match (state.len(), state.pos()) {
        (None, 0) => return format!("for {seconds} s"),
        (None, steps) => return format!("{}, {seconds} s", indicatif::HumanCount(steps)),
        (Some(_), _) => {}
    }
    let done = "=".repeat((state.fraction() * CELLS as f32) as usize);
    format!("[{done:CELLS$}] {:.0}%, {} s left", state.fraction() * 100.0, state.eta().as_secs())
}

/// Shows [`progress`] through the bytes of an input, until it is dropped.
pub fn with_progress(input: Input) -> Input {
    // Someone who is typing the input needs no bar over it.
    if input.size().is_none() && io::stdin().is_terminal() {
        return input;
    }
    let bar = progress("reading", input.size());
    input.wrap(|reader| bar.wrap_read(reader))
}
