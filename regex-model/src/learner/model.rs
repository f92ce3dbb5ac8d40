//! The generative model: a person has a regex in mind, and types examples of it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ppl_infer::prelude::*;
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::odds::{Chance, KINDS, Logs, Odds, Topic, way};
use super::pattern::Pattern;
use super::prior::{Forms, Prior};
use super::repertoire::Repertoire;
use super::typing::{Aim, Typist};
use crate::{CharSet, Examples, Label, Regex};

/// The chance that the rule is too intricate for the prior.
const INTRICATE: f64 = 1e-7;
/// The chance that a value which nobody has checked is dirt.
const DIRT: f64 = 0.05;

/// The chance that a person gives a string the wrong label halves with each example that they
/// bother to give, within these bounds.
const SLIP: RangeInclusive<f64> = 1e-22..=0.05;
/// How far, in nats, a pattern that ignores a label is to stay behind the best that heeds them all.
const HEED: f32 = 1.2;

/// The model of some examples. [`run`](Self::run) is its closure.
///
/// ```
/// use ppl_infer::prelude::*;
/// use regex_model::Examples;
/// use regex_model::learner::{Fields, Model};
///
/// let model = Model::new(&Examples::new(["02134", "60614"], ["1234", "123456"])?, &Fields::default());
/// let guide = model.search(1.0);
/// let posterior = infer(&|cx: &mut Context| model.run(cx, &guide), "importance samples=500")?;
/// assert_eq!(*posterior.marginal(Clone::clone).mode(), Some("[0-9]{5}".parse()?));
/// # Ok::<(), regex_model::Error>(())
/// ```
pub struct Model {
    pub(super) prior: Prior,
    pub(super) repertoire: Arc<Repertoire>,
    pub(super) labels: Vec<Labelling>,
    pub(super) texts: Arc<[String]>,
    /// The chance of a slip in a label that was checked.
    pub(super) slip: f64,
    reader: Mutex<Reader>,
}

/// A string's label, and whether a person has looked at it.
#[derive(Clone, Copy)]
pub(super) struct Labelling {
    pub is_negative: bool,
    pub is_checked: bool,
}

impl Labelling {
    /// The person aimed for a match and called it a negative, or the other way round.
    pub fn slipped(self, aim: Aim) -> bool {
        (aim == Aim::Match) == self.is_negative
    }
}

/// What draws the user and the pattern. Every guide that covers all patterns gives one posterior.
pub trait Guide: Sync {
    /// How likely each of the [`USERS`](super::USERS) is.
    fn users(&self) -> &[f64];
    /// The patterns to try for that kind of user.
    fn patterns(&self, user: usize) -> impl Distribution<Value = Pattern>;
    /// Whether it can draw `pattern`. The posterior is that among those that it can.
    fn covers(&self, user: usize, pattern: &Pattern) -> bool;
}

impl Model {
    /// The model itself, to pass to [`infer`] as `&|cx| model.run(cx, &guide)`.
    ///
    /// # Errors
    /// Only those of the engine's effects.
    pub fn run(&self, cx: &mut Context, guide: &impl Guide) -> Result<Option<Regex>, Halt> {
        // Some kind of user gives a lesson of this size. They have a pattern in mind, or else a
        // rule of which nothing can be said.
        let user = cx.guided(Categorical::new(&[1.0; KINDS]), Categorical::new(guide.users()))?;
        cx.factor(f64::from(self.lesson::<Logs>().0[user]))?;
        if cx.guided(Bernoulli::new(INTRICATE), Bernoulli::new(0.1))? {
            let (pattern, aims) = (&Pattern::anything(), &vec![Aim::Match; self.texts.len()]);
            cx.observe(Typing { model: self, user, pattern, aims }, Some(self.texts.clone()))?;
            return Ok(None);
        }
        let pattern = cx.guided(self.patterns(user), guide.patterns(user))?;
        cx.condition(guide.covers(user, &pattern))?;

        // For a positive they aim to match it, and for a negative to miss it, unless they slip.
        // They throw away a miss that matches after all, so each string's aim can be read off.
        let aims = self.read(&pattern).aims;
        for (label, &aim) in self.labels.iter().zip(aims.iter()) {
            cx.observe(self.slips_on(*label), label.slipped(aim))?;
        }

        // They type each string with that aim, and with the earlier ones in mind.
        let typing = Typing { model: self, user, pattern: &pattern, aims: &aims };
        cx.observe(typing, Some(self.texts.clone()))?;

        // The rule is the pattern, or has a twist that no example shows, or is just those strings.
        let odds = [0, 1, 2].map(|rule| f64::from(self.rule::<Logs>(&pattern, rule).0[user].exp()));
        Ok(match cx.sample(Categorical::new(&odds))? {
            0 => Some(pattern.to_regex()),
            1 => None,
            _ => Some(self.listing()),
        })
    }

    /// The model of all of `examples`. Its time grows with their number, so [`learn`](crate::learn())
    /// reads a sample of many.
    #[must_use]
    pub fn new(examples: &Examples, fields: &Fields) -> Self {
        let positive = examples.positive().iter().zip(examples.positive_counts());
        let positive = positive.flat_map(|(text, &count)| std::iter::repeat_n(text, count));
        let negative = examples.negative().iter().map(|text| (text.as_str(), Label::Negative));
        let all = positive.map(|text| (text.as_str(), Label::Positive)).chain(negative);
        Self::of(&all.collect::<Vec<_>>(), examples, fields, Odds::fitted())
    }

    /// The model of `sample`, whose positives come first.
    pub(super) fn of(
        sample: &[(&str, Label)],
        examples: &Examples,
        fields: &Fields,
        odds: Arc<Odds>,
    ) -> Self {
        let typed: CharSet = sample.iter().flat_map(|(text, _)| text.chars()).collect();
        let repertoire = Arc::new(Repertoire::new(&typed, examples.alphabet(), fields));
        let labelling = |&(text, label): &(&str, Label)| {
            let is_negative = label == Label::Negative;
            Labelling { is_negative, is_checked: is_negative || examples.insists_on(text) }
        };
        let count = examples.positive_counts().iter().sum::<usize>() + examples.negative().len();
        let strings = sample.iter().map(|&(text, label)| (text, label == Label::Negative));
        let typist = Typist::new(odds.clone(), repertoire.clone(), strings);
        Self {
            prior: Prior { odds, forms: Forms::new(&repertoire, fields) },
            repertoire,
            labels: sample.iter().map(labelling).collect(),
            texts: sample.iter().map(|&(text, _)| text.to_owned()).collect(),
            slip: 0.5_f64.powf(count as f64).clamp(*SLIP.start(), *SLIP.end()),
            reader: Mutex::new(Reader { typist, readings: FxHashMap::default() }),
        }
    }

    /// The prior of one of the [`USERS`](super::USERS).
    #[must_use]
    pub fn patterns(&self, user: usize) -> impl Distribution<Value = Pattern> + Copy {
        Patterns { prior: &self.prior, user: user.min(KINDS - 1) }
    }

    fn slips_on(&self, label: Labelling) -> impl Distribution<Value = bool> {
        Bernoulli::new(if label.is_checked { self.slip } else { DIRT })
    }

    /// The chance of a lesson with about so many negatives, or with values that are unchecked.
    pub(super) fn lesson<C: Chance>(&self) -> C {
        let negatives = self.labels.iter().filter(|it| it.is_negative).count();
        let is_checked = self.labels.iter().all(|it| it.is_checked);
        let own =
            usize::from(is_checked) * (1 + usize::from(negatives > 0) + usize::from(negatives > 5));
        self.prior.choice(Topic::Lesson, 0, &[0, 1, 2, 3].map(|size| way(size == own)))
    }

    /// The chance of one way of [`Topic::Rule`].
    pub(super) fn rule<C: Chance>(&self, pattern: &Pattern, rule: usize) -> C {
        self.prior.rule(pattern, (self.positives().count(), self.texts.len()), rule)
    }

    fn positives(&self) -> impl Iterator<Item = &String> {
        self.texts.iter().zip(&self.labels).filter(|it| !it.1.is_negative).map(|it| it.0)
    }

    /// The regex of the positives as they are.
    pub(super) fn listing(&self) -> Regex {
        let distinct: BTreeSet<_> = self.positives().collect();
        Regex::alt(distinct.into_iter().map(|text| Regex::literal(text)))
    }

    /// Lowers the chance of a slip until the likeliest of `ranked` fits every label, if it can, and
    /// scores them again. People do slip, but an answer that ignores an example is the worse mistake.
    pub(super) fn heed_labels(&mut self, ranked: &mut [(Pattern, Logs)]) {
        let slips: Vec<_> =
            ranked.iter().map(|it| self.slips(&self.read(&it.0).aims) as f32).collect();
        let scores = || ranked.iter().map(|it| it.1.total()).zip(&slips);
        let fitting = scores().find(|it| *it.1 == 0.0).map_or(f32::MIN, |it| it.0);
        let leads =
            scores().filter(|it| *it.1 > 0.0).map(|(score, n)| (score - fitting + HEED) / n);
        let cut = leads.fold(0.0, f32::max).min(self.room_to_heed());
        self.slip *= f64::from(-cut).exp();
        for ((_, score), slips) in ranked.iter_mut().zip(slips) {
            *score *= Logs::from_log(-cut * slips);
        }
        ranked.sort_by_cached_key(|(_, logs)| OrderedFloat(-logs.total()));
    }

    /// By how many nats the chance of a slip may yet be lowered.
    pub(super) fn room_to_heed(&self) -> f32 {
        (self.slip / SLIP.start()).ln() as f32
    }

    /// The log probability of the labels, given the aims.
    pub(super) fn log_slips(&self, aims: &[Aim]) -> f32 {
        let each = |(&it, &aim): (&Labelling, _)| self.slips_on(it).log_prob(&it.slipped(aim));
        self.labels.iter().zip(aims).map(each).sum::<f64>() as f32
    }

    /// How many of the checked examples these aims take for slips.
    pub(super) fn slips(&self, aims: &[Aim]) -> usize {
        self.labels.iter().zip(aims).filter(|(it, aim)| it.is_checked && it.slipped(**aim)).count()
    }

    pub(super) fn reader(&self) -> MutexGuard<'_, Reader> {
        self.reader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn read(&self, pattern: &Pattern) -> Reading {
        self.reader().read(pattern)
    }

    /// A typist who has typed `texts` with this model's labels.
    pub(super) fn typist<C: Chance>(&self, texts: &[String]) -> Typist<C> {
        let strings = texts.iter().zip(&self.labels).map(|(text, it)| (&**text, it.is_negative));
        Typist::new(self.prior.odds.clone(), self.repertoire.clone(), strings)
    }
}

/// The typist of the examples, and what is known of each pattern.
pub(super) struct Reader {
    pub typist: Typist<Logs>,
    pub readings: FxHashMap<Pattern, Reading>,
}

/// The aims that a pattern implies, and the chance of the examples given those.
#[derive(Clone)]
pub(super) struct Reading {
    pub aims: Arc<[Aim]>,
    pub chance: Logs,
}

impl Reader {
    pub fn read(&mut self, pattern: &Pattern) -> Reading {
        const MAX_KEPT: usize = 50_000;
        self.readings.get(pattern).cloned().unwrap_or_else(|| {
            let (chance, aims) =
                self.typist.chance(&pattern.0, None).unwrap_or((Logs::NEVER, Vec::new()));
            let reading = Reading { aims: aims.into(), chance };
            if self.readings.len() < MAX_KEPT {
                self.readings.insert(pattern.clone(), reading.clone());
            }
            reading
        })
    }
}

#[derive(Clone, Copy)]
struct Patterns<'a> {
    prior: &'a Prior,
    user: usize,
}

impl Distribution for Patterns<'_> {
    type Value = Pattern;

    fn sample(&self, random: &mut Random) -> Pattern {
        self.prior.draw(self.user, random)
    }

    fn log_prob(&self, pattern: &Pattern) -> f64 {
        self.prior.chance::<Logs>(pattern).0[self.user].into()
    }
}

/// The strings that a user types for a pattern, one for each aim, or `None` if an attempt fails.
/// That is never observed, and its probability, the rest, is not worked out.
pub(super) struct Typing<'a> {
    pub model: &'a Model,
    pub user: usize,
    pub pattern: &'a Pattern,
    pub aims: &'a [Aim],
}

impl Distribution for Typing<'_> {
    type Value = Option<Arc<[String]>>;

    fn sample(&self, random: &mut Random) -> Self::Value {
        let wanted =
            self.aims.iter().zip(&self.model.labels).map(|(&aim, it)| (aim, it.is_negative));
        self.model.typist(&[]).write(&self.pattern.0, wanted, self.user, random).map(Arc::from)
    }

    fn log_prob(&self, texts: &Self::Value) -> f64 {
        let (model, Some(texts)) = (self.model, texts) else { return f64::NEG_INFINITY };
        let known = Arc::ptr_eq(texts, &model.texts).then(|| model.read(self.pattern));
        let chance = known.filter(|known| *known.aims == *self.aims).map(|known| known.chance);
        let read = || Some(model.typist::<Logs>(texts).chance(&self.pattern.0, Some(self.aims))?.0);
        chance.or_else(read).unwrap_or(Logs::NEVER).0[self.user].into()
    }
}
