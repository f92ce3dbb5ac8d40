//! Ctrl-C, `SIGTERM` and a hang-up.
//!
//! A program that one of them ends must die of that signal, or a shell would go on with the loop
//! around it. A signal that the program was started to ignore, as under `nohup`, stays ignored.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, io};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The last signal that came, or 0. The handler itself sets it, so it is never late.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Set by any signal, once the program has asked for it.
static STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on, a signal removes every unfinished [`Output`](crate::Output) before it ends the
/// program. This is for a program's `main`, since a library must leave signals to its user.
///
/// # Errors
/// If the system refuses the handlers.
pub fn watch() -> io::Result<()> {
    static STARTED: OnceLock<io::Result<()>> = OnceLock::new();
    let started = STARTED.get_or_init(start).as_ref();
    started.copied().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

/// As [`watch`], but a signal only sets the flag. The program should then save what it has, and
/// [`obey`]. A second Ctrl-C ends it at once.
///
/// # Errors
/// If the system refuses the handlers.
pub fn stop_flag() -> io::Result<&'static AtomicBool> {
    let stop = STOP.get_or_init(Arc::default);
    #[cfg(not(unix))]
    flag::register(SIGINT, Arc::clone(stop))?;
    watch().map(|()| &**stop)
}

/// Dies of the signal that has come, if any has.
pub fn obey() {
    match RECEIVED.load(SeqCst) {
        0 => {}
        signal => die_of(signal as c_int),
    }
}

/// Dies as Ctrl-C would have it, for a program that reads that key itself.
pub fn interrupt() {
    die_of(SIGINT);
}

pub(crate) fn obey_if_fatal() {
    if STOP.get().is_none() {
        obey();
    }
}

fn die_of(signal: c_int) {
    // The list stays locked, so that no other thread starts a file.
    let list = unfinished_files();
    for path in list.0.iter() {
        _ = fs::remove_file(path);
    }
    _ = low_level::emulate_default_handler(signal);
}

#[cfg(unix)]
fn start() -> io::Result<()> {
    let heeded = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP].into_iter();
    let heeded: Vec<_> = heeded.filter(|&signal| !is_ignored(signal)).collect();
    let mut signals = signal_hook::iterator::Signals::new(&heeded)?;
    for signal in heeded {
        flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
    }
    let watcher = move || {
        for signal in &mut signals {
            // Schedulers and `timeout` repeat their `SIGTERM`, and mean no more by it.
            if STOP.get().is_none_or(|stop| stop.swap(true, SeqCst) && signal == SIGINT) {
                die_of(signal);
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 16).spawn(watcher).map(drop)
}

#[cfg(not(unix))]
fn start() -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call tells how a signal is handled")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// The files that a signal would remove. While this is held, it waits.
pub(crate) struct UnfinishedFiles(MutexGuard<'static, Vec<PathBuf>>);

pub(crate) fn unfinished_files() -> UnfinishedFiles {
    UnfinishedFiles(UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner))
}

impl UnfinishedFiles {
    pub fn add(&mut self, path: &Path) -> Listed {
        self.0.push(path.to_owned());
        Listed(path.to_owned())
    }
}

/// Keeps a file among the unfinished ones until it is dropped.
#[derive(Debug)]
pub(crate) struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished_files().0.retain(|path| *path != self.0);
    }
}
