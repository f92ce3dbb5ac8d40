//! Sums over the ways through a loop, a step at a time: the forward algorithm, for any step.

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Cohort, Outcome, Plan, Reached, Runner, Spread};
use ppl_core::real::Number;
use ppl_core::{Context, Real, Value};

use super::evidence::{Evidence, VANISHING};
use super::explorer::Explorer;
use super::frontier::{Branch, Strategy};
use super::paths::Paths;
use super::score::score;

/// An `iterate` is cut off once the executions that go on have this small a share, in logarithms.
const CUT: f64 = -50.0;
/// The most runs for a loop that may have no end. One state's step gets an eighth of that.
const PATIENCE: u64 = 1 << 25;
/// The most states to keep while none has merged.
const HOPEFUL: usize = 1 << 15;
/// The memory for the states of one step. One that owns memory is taken to have a kilobyte.
const ROOM: usize = 1 << 28;

/// The executions that are in one state.
#[derive(Clone, Copy)]
pub(super) struct Node {
    weight: Evidence,
    /// The log of that, if it is to be differentiated.
    pub real: Real,
    count: f64,
    /// See [`Paths`].
    pub edge: u32,
}

impl Node {
    pub fn log_weight(&self) -> f64 {
        self.weight.log()
    }
}

/// How a loop can end.
pub(super) struct Sum {
    pub states: Cohort,
    pub ends: Vec<Node>,
    pub paths: Option<Paths>,
    /// How many steps were run.
    pub steps: u64,
    /// The log weight of the executions that go on beyond those.
    pub log_beyond: f64,
    /// The log weight of an execution that did as well as any at each step, and never lost weight.
    pub peak: f64,
    /// Whether a step had outcomes that were too light to run.
    pub has_dropped: bool,
}

impl Sum {
    /// The ends that some execution comes to, with their numbers.
    pub fn ends(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.ends.iter().enumerate().filter(|(_, end)| end.count > 0.0)
    }

    /// How many executions end.
    pub fn count(&self) -> f64 {
        self.ends.iter().map(|end| end.count).sum()
    }

    pub fn log_total(&self) -> f64 {
        log_sum_exp(self.ends.iter().map(Node::log_weight).chain([self.log_beyond]))
    }
}

/// The means of one sum.
pub(super) struct Summing<'a> {
    pub runner: &'a mut Runner,
    /// Counts the runs of steps, up to `most_runs`.
    pub runs: &'a mut u64,
    pub most_runs: u64,
    /// The bytes that paths may take, if they are wanted.
    pub room_for_paths: Option<usize>,
    pub differentiates: bool,
}

/// A sum on its way.
struct Sweep<'a> {
    means: Summing<'a>,
    explorer: Explorer,
    choices: Vec<Value>,
    next: Vec<Node>,
    ends: Vec<Node>,
    /// The weight of all ends, and the largest that a run of this step has brought.
    ended: Evidence,
    heaviest: f64,
    /// The largest log weight of a run of this step on its own, or zero.
    peak: f64,
    counts_ends: bool,
    paths: Option<Paths>,
    most_states: usize,
    has_merged: bool,
    has_dropped: bool,
}

impl Summing<'_> {
    /// Leaves out the executions that end within `skipped` steps. `None` if that would take too much,
    /// or meets a fault: a search of single executions then does better, or finds the fault itself.
    pub fn over(self, spread: &mut dyn Spread, skipped: u64) -> Option<Sum> {
        let limit = self.runner.environment().effect_limit;
        let (fewest, most) = spread.size_hint();
        (fewest as u64 <= limit).then_some(())?;
        let deadline = *self.runs + PATIENCE;
        let mut sweep = Sweep {
            explorer: Explorer::new(Strategy::DepthFirst, false),
            choices: Vec::new(),
            next: Vec::new(),
            ends: Vec::new(),
            ended: Evidence::NONE,
            heaviest: 0.0,
            peak: 0.0,
            counts_ends: false,
            paths: self.room_for_paths.map(|_| Paths::default()),
            most_states: ROOM / (spread.state_size().unwrap_or(1024) + 2 * size_of::<Node>()),
            has_merged: false,
            has_dropped: false,
            means: self,
        };
        let mut first =
            Node { weight: Evidence::NONE, real: 0.0.into(), count: 1.0, edge: Paths::NONE };
        first.weight.add(0.0);
        let (mut nodes, mut steps, mut peak) = (vec![first], 0, 0.0);
        let (mut log_beyond, mut settled) = (f64::NEG_INFINITY, Real::default());
        while spread.begin_step() && !nodes.is_empty() {
            if let [only] = &mut nodes[..]
                && sweep.means.differentiates
                && most.is_some()
            {
                // Steps that share nothing then add up side by side, which replays in vectors.
                settled += std::mem::take(&mut only.real);
            }
            (sweep.heaviest, sweep.peak) = (f64::NEG_INFINITY, 0.0);
            sweep.counts_ends = steps >= skipped;
            for (from, node) in nodes.iter().enumerate() {
                sweep.leave(spread, from, node)?;
            }
            std::mem::swap(&mut nodes, &mut sweep.next);
            sweep.next.clear();
            (steps, peak) = (steps + 1, peak + sweep.peak);
            if steps > limit || most.is_none() && *sweep.means.runs > deadline {
                return None;
            }
            if !sweep.ends.is_empty() {
                let log_left = log_sum_exp(nodes.iter().map(Node::log_weight));
                if log_left < sweep.ended.log_scale + CUT {
                    (log_beyond, nodes) = (log_left, Vec::new());
                }
            }
        }
        let Sweep { ends, paths, has_dropped, .. } = sweep;
        nodes.iter_mut().for_each(|node| node.real += settled);
        let ends = if ends.is_empty() { nodes } else { ends };
        Some(Sum { states: spread.ends(), ends, paths, steps, log_beyond, peak, has_dropped })
    }
}

impl Sweep<'_> {
    /// Runs the step from one state, in each way that its choices can go.
    fn leave(&mut self, spread: &mut dyn Spread, from: usize, node: &Node) -> Option<()> {
        let log_before = node.log_weight();
        self.explorer.restart(&mut self.choices);
        let first_run = *self.means.runs;
        loop {
            let (means, explorer) = (&mut self.means, &mut self.explorer);
            let run = *means.runs - first_run;
            *means.runs += 1;
            if *means.runs > means.most_runs || run > PATIENCE / 8 || means.runner.is_interrupted()
            {
                return None;
            }
            let plan = Plan { replay: &self.choices, ..Plan::handled_by(explorer) };
            let outcome =
                means.runner.run_with(|cx| spread.run(cx, from, Some(run as usize)), plan);
            let log_prior = explorer.end(&mut self.choices);
            let mut real = node.real;
            if means.differentiates {
                let step = &mut |cx: &mut Context| spread.run(cx, from, None).map(drop);
                real += score(step, &self.choices, means.runner).ok()?;
            }
            if let Outcome::Finished { value, log_weight } = outcome.ok()? {
                self.peak = self.peak.max(log_weight);
                self.arrive(node, value, log_before + (log_prior + log_weight), real)?;
            }

            let Self { explorer, has_dropped, .. } = self;
            if explorer.seems_endless {
                let floor = self.heaviest - log_before - self.peak + VANISHING;
                let is_light = |own: &mut Branch| own.log_prior < floor && own.log_score < floor;
                while explorer.frontier.stack.pop_if(is_light).is_some() {
                    *has_dropped = true;
                }
            }
            let Some(branch) = explorer.frontier.stack.pop() else { return Some(()) };
            explorer.begin(branch, 0, &mut self.choices);
        }
    }

    #[inline(always)]
    fn arrive(&mut self, from: &Node, to: Reached, log_weight: f64, real: Real) -> Option<()> {
        let (nodes, place) = match to {
            Reached::Next(place) => (&mut self.next, place),
            Reached::End(place) => (&mut self.ends, place),
        };
        self.has_merged |= place < nodes.len();
        if place == nodes.len() {
            let most =
                if self.has_merged { self.most_states } else { self.most_states.min(HOPEFUL) };
            (place < most).then_some(())?;
            nodes.push(Node { weight: Evidence::NONE, real, count: 0.0, edge: Paths::NONE });
        }
        if let Reached::End(_) = to {
            if !self.counts_ends {
                return Some(());
            }
            self.ended.add(log_weight);
        }
        let node = &mut nodes[place];
        if self.means.differentiates {
            node.real = if node.count == 0.0 { real } else { Number::ln_add_exp(node.real, real) };
        }
        let share = node.weight.add(log_weight);
        (node.count, self.heaviest) = (node.count + from.count, self.heaviest.max(log_weight));
        if let Some(paths) = &mut self.paths {
            node.edge = paths.add(from.edge, node.edge, share, &self.choices);
            (Some(paths.bytes()) <= self.means.room_for_paths).then_some(())?;
        }
        Some(())
    }
}
