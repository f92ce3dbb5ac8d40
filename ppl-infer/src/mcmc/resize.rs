//! Splits one of a model's parts in two, and merges two into one (Richardson and Green, 1997).
//!
//! The other parts keep their values, though their addresses shift. A new part's values are proposed
//! near its parent's, so that the split changes the likelihood little, or else from their prior.

use ppl_core::distributions::{Normal, log_sum_exp};
use ppl_core::handler::{Runner, Stop};
use ppl_core::{Distribution, Location, Random, Value};
use statrs::function::beta::ln_beta;

use super::lists::{Lists, Role};
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::{Choice, Execution};
use crate::transition::{Moved, Target};

/// How far from its parent a new value is proposed, in spreads of the prior. The prior itself gets as
/// many turns as two of these.
const REACHES: [f64; 4] = [0.003, 0.015, 0.07, 0.3];
const TURNS: usize = REACHES.len() + 2;

/// The choices of some [`Lists`], as they are being rearranged.
struct Parts {
    size: usize,
    /// For each place, what its choices are to be.
    places: Vec<(Location, Role, Vec<Slot>)>,
    shares: Vec<f64>,
    labels: Vec<usize>,
    /// ln q(reverse) − ln q(forward), less the old choices' log probabilities.
    log_ratio: f64,
}

#[derive(Clone)]
enum Slot {
    Old(Value, f64),
    /// With its parent's value and the spread of the prior, if it is a real.
    Born(Option<(f64, f64)>),
}

/// One move of one of the parts of `lists`.
pub(super) fn resize(
    lists: &Lists,
    target: &mut Target,
    at: &mut Execution,
    runner: &mut Runner,
) -> Moved {
    let (random, has_seats) = (&mut runner.random, lists.has(Role::Seats));
    let Some(mut parts) = Parts::read(lists, target, at) else { return Ok(false) };
    let rearranged = match lists.switches() {
        Some(switches) => parts.switch(switches, random),
        None if parts.size == 0 => None,
        None => match random.below(2 + usize::from(has_seats)) {
            0 => parts.split(has_seats, random),
            1 => parts.merge(has_seats, random),
            _ => parts.reseat(random),
        },
    };
    if rearranged.and_then(|()| parts.write(has_seats)).is_none() {
        return Ok(false);
    }
    let log_ratio = target.update(at, &mut parts, runner)? + parts.log_ratio;
    let is_whole = parts.places.iter().all(|(_, _, slots)| slots.is_empty());
    let is_listed = |own: &Choice| lists.0.iter().any(|list| own.address.is_at(list.0));
    let reverses = target.proposed(at).is_some_and(|mut all| {
        all.all(|(in_fold, own)| !is_listed(own) || may_shift(target, own, in_fold))
    });
    Ok(is_whole && reverses && target.accept(at, log_ratio, &mut runner.random))
}

/// A real that is a point mass might be scored by a density in its new place.
fn may_shift(target: &Target, choice: &Choice, is_in_fold: bool) -> bool {
    let may_be_atom = choice.support.dimension() == 0 && choice.value.get::<f64>().is_some();
    !may_be_atom && target.selects(choice.name, choice.support, is_in_fold)
}

impl Parts {
    /// `None` unless the lists agree about the number of parts, and all of them may move.
    fn read(lists: &Lists, target: &Target, at: &Execution) -> Option<Self> {
        let mut places: Vec<_> = lists.0.iter().map(|&(at, role)| (at, role, Vec::new())).collect();
        let (mut shares, mut labels, mut log_ratio) = (Vec::new(), Vec::new(), 0.0);
        for (place, choice @ Choice { address, value, log_prob, .. }) in at.choices() {
            let Some((_, role, slots)) = places.iter_mut().find(|own| address.is_at(own.0)) else {
                continue;
            };
            may_shift(target, choice, place.fold.is_some()).then_some(())?;
            slots.push(Slot::Old(value.clone(), *log_prob));
            log_ratio -= log_prob;
            match role {
                Role::Shares => shares = value.get()?,
                Role::Labels | Role::Seats => labels.push(value.convert()?),
                _ => {}
            }
        }
        let size_by = |(_, role, slots): &(Location, Role, Vec<Slot>)| match role {
            Role::Each(_) => Some(slots.len()),
            Role::Between => Some(slots.len() + 1),
            Role::Shares => Some(shares.len()),
            Role::Seats => Some(labels.iter().max().map_or(0, |last| last + 1)),
            Role::Switches { on, first } => Some(first + Slot::count(slots, *on)),
            Role::Count | Role::Labels => None,
        };
        let size = places.iter().find_map(size_by)?;
        let agree = places.iter().filter_map(size_by).all(|own| own == size)
            && labels.iter().all(|&own| own < size);
        agree.then_some(Self { size, places, shares, labels, log_ratio })
    }

    /// The new part goes on either side of its parent, and takes a uniform share of its weight and of
    /// its items.
    fn split(&mut self, has_seats: bool, random: &mut Random) -> Option<()> {
        let first = random.below(self.size);
        let (parent, child) =
            if random.flip(0.5) { (first, first + 1) } else { (first + 1, first) };
        let share = if self.shares.is_empty() { None } else { Some(random.uniform()) };
        let mut counts = [0.0; 2];
        for label in &mut self.labels {
            if *label == first {
                // With no weights, the share is summed out: Pólya's urn.
                let goes =
                    random.flip(share.unwrap_or((counts[1] + 1.0) / (counts[0] + counts[1] + 2.0)));
                counts[usize::from(goes)] += 1.0;
                *label = if goes { child } else { parent };
            } else {
                *label += usize::from(*label > first);
            }
        }
        if let Some(share) = share {
            let whole = std::mem::replace(&mut self.shares[first], 0.0);
            self.shares.insert(first, 0.0);
            (self.shares[parent], self.shares[child]) = ((1.0 - share) * whole, share * whole);
        }
        for (_, role, slots) in &mut self.places {
            match *role {
                Role::Each(spread) => {
                    slots.insert(child, Slot::Born(slots[first].real().zip(spread)))
                }
                Role::Between => slots.insert(first, Slot::Born(None)),
                _ => {}
            }
        }
        self.size += 1;
        self.log_ratio += self.log_split_ratio((parent, child), counts, has_seats);
        self.count(1).filter(|()| !has_seats || counts.iter().all(|&count| count > 0.0))
    }

    /// Tables have no order, so any two may merge. Other parts merge with a neighbour.
    fn merge(&mut self, has_seats: bool, random: &mut Random) -> Option<()> {
        let first = (self.size > 1).then(|| random.below(self.size - 1))?;
        let (parent, child) = match has_seats {
            true => Some(random.below(self.size))
                .map(|child| (first + usize::from(first >= child), child))?,
            false if random.flip(0.5) => (first, first + 1),
            false => (first + 1, first),
        };
        let counts = [parent, child]
            .map(|part| self.labels.iter().filter(|&&own| own == part).count() as f64);
        self.log_ratio -= self.log_split_ratio((parent, child), counts, has_seats);
        for label in &mut self.labels {
            *label = if *label == child { parent } else { *label };
            *label -= usize::from(*label > child);
        }
        if !self.shares.is_empty() {
            self.shares[parent] += self.shares[child];
            self.shares.remove(child);
            // A lone share is a discrete value, so rounding would make it another one.
            let total: f64 = self.shares.iter().sum();
            self.shares.iter_mut().for_each(|share| *share /= total);
        }
        for (_, role, slots) in &mut self.places {
            let (near, gone) = match *role {
                Role::Each(spread) => (slots[parent].real().zip(spread), slots.remove(child)),
                Role::Between => (None, slots.remove(first)),
                _ => continue,
            };
            let Slot::Old(value, log_prob) = gone else { return None };
            self.log_ratio += log_birth(&value, log_prob, near);
        }
        self.size -= 1;
        self.count(-1)
    }

    /// The part of a split's ratio that is not from the new values, worked out after the split.
    fn log_split_ratio(
        &self,
        (parent, child): (usize, usize),
        counts: [f64; 2],
        has_seats: bool,
    ) -> f64 {
        let picking = if has_seats { -(self.size as f64).ln() } else { 0.0 };
        let (Some(&kept), Some(&given)) = (self.shares.get(parent), self.shares.get(child)) else {
            return picking - ln_beta(counts[0] + 1.0, counts[1] + 1.0);
        };
        let whole = kept + given;
        whole.ln() - counts[0] * (kept / whole).ln() - counts[1] * (given / whole).ln()
    }

    /// Turns a switch, which adds or drops its part. Where the parts are segments, a new one is proposed
    /// near the one before.
    fn switch(
        &mut self,
        (place, on, first): (usize, bool, usize),
        random: &mut Random,
    ) -> Option<()> {
        let switches = &mut self.places[place].2;
        let turned = random.below(switches.len());
        let part = first + Slot::count(&switches[..turned], on);
        let was_on = Slot::count(switches.get(turned..=turned)?, on) == 1;
        switches[turned] = Slot::Old(Value::new(on != was_on), 0.0);
        for (_, role, slots) in &mut self.places {
            let Role::Each(spread) = *role else { continue };
            let near = (first > 0).then(|| slots[part - 1].real().zip(spread)).flatten();
            if !was_on {
                slots.insert(part, Slot::Born(near));
            } else if let Slot::Old(value, log_prob) = slots.remove(part) {
                self.log_ratio += log_birth(&value, log_prob, near);
            }
        }
        Some(())
    }

    /// Moves an item that is not alone to another table, which is as likely in reverse.
    fn reseat(&mut self, random: &mut Random) -> Option<()> {
        let item = random.below(self.labels.len());
        let (old, other) =
            (self.labels[item], (self.size > 1).then(|| random.below(self.size - 1))?);
        self.labels[item] = other + usize::from(other >= old);
        self.labels.contains(&old).then_some(())
    }

    fn count(&mut self, change: i64) -> Option<()> {
        for (_, _, slots) in self.places.iter_mut().filter(|own| own.1 == Role::Count) {
            let [Slot::Old(count, _)] = &mut slots[..] else { return None };
            *count = count.offset_by(change)?;
        }
        Some(())
    }

    /// Puts the shares and the labels in their slots, and each list in the order for popping.
    fn write(&mut self, has_seats: bool) -> Option<()> {
        let mut order = Vec::new();
        for label in self.labels.iter_mut().filter(|_| has_seats) {
            let known = order.iter().position(|own| own == label);
            order.extend(known.is_none().then_some(*label));
            *label = known.unwrap_or(order.len() - 1);
        }
        for (_, role, slots) in &mut self.places {
            match role {
                Role::Each(_) if has_seats => {
                    *slots = order.iter().map(|&old| slots[old].clone()).collect()
                }
                Role::Shares => *slots = vec![Slot::Old(Value::new(self.shares.clone()), 0.0)],
                Role::Labels | Role::Seats => {
                    for (slot, &label) in slots.iter_mut().zip(&self.labels) {
                        let Slot::Old(value, _) = slot else { return None };
                        *value = value.offset_by(label as i64 - value.convert::<i64>()?)?;
                    }
                }
                _ => {}
            }
            slots.reverse();
        }
        Some(())
    }
}

impl Slot {
    fn count(slots: &[Self], on: bool) -> usize {
        slots
            .iter()
            .filter(|own| matches!(own, Self::Old(value, _) if value.get() == Some(on)))
            .count()
    }

    fn real(&self) -> Option<f64> {
        if let Self::Old(value, _) = self { value.get() } else { None }
    }
}

impl Edit for Parts {
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        let Some((_, _, slots)) = self.places.iter_mut().find(|own| request.address.is_at(own.0))
        else {
            return Ok(Decision::Carry);
        };
        let distribution = request.site.distribution;
        let near = match slots.pop().ok_or(Stop::Reject)? {
            Slot::Old(value, log_prob) => {
                distribution.score(&value).ok_or(Stop::Reject)?;
                self.log_ratio += log_prob;
                return Ok(request.relocate(value, log_prob));
            }
            Slot::Born(near) => near,
        };
        let value = match near.and_then(|near| Some((near, REACHES.get(random.below(TURNS))?))) {
            Some(((parent, spread), reach)) => {
                Value::new(parent + spread * reach * random.normal())
            }
            None => distribution.draw(random),
        };
        let log_prob = distribution.score(&value).ok_or(Stop::Reject)?;
        self.log_ratio += log_prob - log_birth(&value, log_prob, near);
        request.replace(value)
    }
}

/// The log density with which a new part is given `value`, whose prior is `log_prob`.
fn log_birth(value: &Value, log_prob: f64, near: Option<(f64, f64)>) -> f64 {
    let Some(((parent, spread), value)) = near.zip(value.get::<f64>()) else { return log_prob };
    let close = REACHES.map(|reach| Normal::new(parent, spread * reach).log_prob(&value));
    log_sum_exp(close.into_iter().chain([log_prob; TURNS - REACHES.len()])) - (TURNS as f64).ln()
}
