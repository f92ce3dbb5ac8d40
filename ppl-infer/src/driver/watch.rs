//! Timeouts and stop flags. A sleeping thread watches them, so that executions need only read one
//! flag and never a clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use ppl_core::handler::Environment;

use crate::error::Error;

pub(crate) struct Watch<'a> {
    timeout: Option<Duration>,
    stop: Option<&'a AtomicBool>,
    /// The flag of the inference that this one is nested in, or else one that is never set.
    outer: Arc<AtomicBool>,
    /// The flag that this inference's executions read, unless that is the outer one.
    own: Option<Arc<AtomicBool>>,
}

impl<'a> Watch<'a> {
    /// Gives `environment` a flag of its own, if it needs one.
    pub fn over(
        environment: &mut Environment,
        timeout: Option<Duration>,
        stop: Option<&'a AtomicBool>,
    ) -> Self {
        let outer = Arc::clone(&environment.interrupt);
        let own = (timeout.is_some() || stop.is_some()).then(Arc::default);
        environment.interrupt = Arc::clone(own.as_ref().unwrap_or(&outer));
        Self { timeout, stop, outer, own }
    }

    pub fn can_interrupt(&self) -> bool {
        self.own.is_some()
    }

    /// Calls `work`, and interrupts it when its time is up or a flag is set.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, Error> {
        let result = match &self.own {
            None => work(),
            Some(own) => {
                let started = Instant::now();
                let scoped = std::thread::scope(|scope| {
                    let (_working, finished) = mpsc::channel();
                    let watcher =
                        move || own.store(self.wait(started, &finished), Ordering::Relaxed);
                    std::thread::Builder::new().spawn_scoped(scope, watcher).map(|_| work())
                });
                scoped.map_err(Error::Thread)?
            }
        };
        // A partial inner posterior would be a wrong one to the outer model.
        if self.outer.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(result) }
    }

    /// True once the work must stop, and false once it has finished.
    fn wait(&self, started: Instant, finished: &mpsc::Receiver<()>) -> bool {
        const POLL: Duration = Duration::from_millis(10);
        loop {
            let left =
                self.timeout.map_or(POLL, |timeout| timeout.saturating_sub(started.elapsed()));
            let mut flags = self.stop.into_iter().chain([&*self.outer]);
            if left.is_zero() || flags.any(|flag| flag.load(Ordering::Relaxed)) {
                return true;
            }
            if finished.recv_timeout(left.min(POLL)) != Err(mpsc::RecvTimeoutError::Timeout) {
                return false;
            }
        }
    }
}
