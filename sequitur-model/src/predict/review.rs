//! Keeps the structure up to date, without ever making a token wait long.
//!
//! Each new structure is learned on a thread of its own. It takes over at a token that was fixed
//! when the learning began, so no result depends on how long that took.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use super::evidence::END;
use crate::structure::Tracker;

/// The structure is learned from this many recent tokens: first when there are [`FIRST_REVIEW`],
/// then each time that they double, and at least every [`INTERVAL`].
pub(super) const WINDOW: usize = 4096;
pub(super) const INTERVAL: usize = 1 << 15;
const FIRST_REVIEW: usize = 32;

/// The learning is due after a few tokens, and one more for each so many that it learns from.
const LEAST_DELAY: usize = 12;
const LEARNED_A_TOKEN: usize = 4;

/// Until it is done, each token yields for this long. So tokens that come without a break share the
/// wait, which would otherwise all fall on the one at which it is due.
const YIELD: Duration = Duration::from_micros(200);

/// A new structure reads this many of the tokens that it missed for each that arrives.
const CATCH_UP: usize = 4;

/// Whoever asks for the result first does the work, and any other waits for it.
type Job = LazyLock<Tracker, Box<dyn FnOnce() -> Tracker + Send>>;

#[derive(Clone)]
enum Review {
    Idle,
    Learning { job: Arc<Job>, tokens_left: usize },
    CatchingUp(Tracker),
}

#[derive(Clone)]
pub(super) struct Reviewer {
    tracker: Option<Tracker>,
    /// The one before it, kept so that the next job's thread can free it.
    retired: Option<Tracker>,
    review: Review,
    /// The tokens that the structure under review has yet to read.
    missed: VecDeque<u32>,
    /// The tokens until the next review, and from then until the one after.
    countdown: usize,
    interval: usize,
    /// What the structure expects next, likeliest first. It is empty while that has no view.
    pub expected: Vec<(u32, f64)>,
}

impl Reviewer {
    pub fn new() -> Self {
        Self::starting_after(FIRST_REVIEW, FIRST_REVIEW)
    }

    /// For a long history that went by unread.
    pub fn overdue() -> Self {
        Self::starting_after(1, INTERVAL)
    }

    fn starting_after(countdown: usize, interval: usize) -> Self {
        Self {
            tracker: None,
            retired: None,
            review: Review::Idle,
            missed: VecDeque::new(),
            countdown,
            interval,
            expected: Vec::new(),
        }
    }

    /// Starts no more reviews.
    pub fn stop(&mut self) {
        self.countdown = usize::MAX;
    }

    /// Takes in a token. `window` is the latest stretch of the history, which ends with it.
    pub fn read(&mut self, token: u32, window: &[u32]) {
        if let Some(tracker) = &mut self.tracker {
            tracker.read(token);
        }
        self.continue_review(token);
        self.countdown -= 1;
        if self.countdown == 0 {
            (self.countdown, self.interval) = (self.interval, INTERVAL.min(2 * self.interval));
            self.start_review(window.to_vec());
        }
        self.expected = self.tracker.as_mut().map(Tracker::expected).unwrap_or_default();
    }

    fn start_review(&mut self, window: Vec<u32>) {
        let tokens_left = LEAST_DELAY + window.len() / LEARNED_A_TOKEN;
        let retired = self.retired.take();
        let job = Arc::new(Job::new(Box::new(move || {
            drop(retired);
            Tracker::learn(&window, END)
        })));
        let shared = Arc::clone(&job);
        // If no thread can be had, the job runs here when it is due.
        let _ = thread::Builder::new().spawn(move || _ = LazyLock::force(&shared));
        self.review = Review::Learning { job, tokens_left };
        self.missed.clear();
    }

    fn continue_review(&mut self, token: u32) {
        self.review = match std::mem::replace(&mut self.review, Review::Idle) {
            Review::Idle => return,
            Review::Learning { job, tokens_left: 0 } => {
                self.missed.push_back(token);
                Review::CatchingUp(Tracker::clone(&job))
            }
            Review::Learning { job, tokens_left } => {
                self.missed.push_back(token);
                if LazyLock::get(&job).is_none() {
                    thread::sleep(YIELD);
                }
                Review::Learning { job, tokens_left: tokens_left - 1 }
            }
            Review::CatchingUp(mut tracker) => {
                self.missed.push_back(token);
                let count = self.missed.len().min(1 + CATCH_UP);
                self.missed.drain(..count).for_each(|token| tracker.read(token));
                if self.missed.is_empty() {
                    self.retired = self.tracker.replace(tracker);
                    return;
                }
                Review::CatchingUp(tracker)
            }
        };
    }
}
