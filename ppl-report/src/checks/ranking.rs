//! Models side by side.

use std::fmt::{self, Display};

use ppl_infer::algorithm::Dependence;
use ppl_infer::summary::Measured;
use ppl_infer::summary::text::{Grid, printable};
use ppl_infer::{Posterior, Value};

use super::loo::{Loo, error_of_sum};
use super::psis::smooth;
use crate::Error;

/// What is known of one model, for a [`Ranking`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// The model's name.
    pub name: String,
    /// Its cross-validation.
    pub loo: Option<Loo>,
    /// Its log evidence.
    pub log_evidence: Option<Measured>,
    /// The first warning of the run that gave that.
    evidence_doubt: Option<String>,
}

impl Score {
    /// The score of a model, with its cross-validation unless that is `None`.
    pub fn new(name: &str, loo: impl Into<Option<Loo>>) -> Self {
        Self { name: name.into(), loo: loo.into(), log_evidence: None, evidence_doubt: None }
    }

    /// The same, with the evidence of a `run` of the model, unless that has none or a worse one.
    #[must_use]
    pub fn with_evidence<T>(self, run: &Posterior<T>) -> Self {
        // Warnings about the model's result do not bear on its evidence.
        let Ok(summary) = run.map(|_| ()).summary() else { return self };
        let Some(found) = summary.log_evidence else { return self };
        let doubt = summary.warnings.into_iter().find(|warning| warning.concern.casts_doubt());
        let evidence_doubt = doubt.map(|warning| warning.message).or_else(|| heavy_weights(run));
        let is_worse = |own: Measured| {
            (evidence_doubt.is_some(), found.error) > (self.evidence_doubt.is_some(), own.error)
        };
        match self.log_evidence.is_some_and(is_worse) {
            true => self,
            false => Self { log_evidence: Some(found), evidence_doubt, ..self },
        }
    }
}

/// Whether the mean weight of independent draws rests on rare ones.
fn heavy_weights<T>(run: &Posterior<T>) -> Option<String> {
    let mut log_weights: Vec<_> = run.iter().map(|(_, weight)| weight.ln()).collect();
    // Weights that are nearly equal have a tail of any shape, and it does no harm.
    let are_uneven = run.report().dependence == Dependence::Independent
        && run.report().effective? < 0.5 * log_weights.len() as f64;
    let shape = are_uneven.then(|| smooth(&mut log_weights, 1.0))?;
    (shape > 0.7 && shape.is_finite()).then(|| {
        format!("It rests on rare draws with a large weight (Pareto k {shape:.2}). Try `smc temper=true`.")
    })
}

/// Models of the same data, best first: by cross-validation, or without that by evidence. It prints
/// as a table, with what may be concluded.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<Score>);

impl Ranking {
    /// Ranks `scores`.
    ///
    /// # Errors
    /// Says that two models observe different data.
    pub fn of(scores: impl IntoIterator<Item = Score>) -> Result<Self, Error> {
        let mut scores: Vec<_> = scores.into_iter().collect();
        let key = |own: &Score| {
            [own.loo.as_ref().map(|loo| loo.elpd), own.log_evidence]
                .map(|score| score.map_or(f64::NEG_INFINITY, |score| score.value))
        };
        scores.sort_by(|left, right| {
            let ([elpd, evidence], [other_elpd, other_evidence]) = (key(left), key(right));
            other_elpd.total_cmp(&elpd).then(other_evidence.total_cmp(&evidence))
        });
        let agree = |(left, right): (&Value, &Value)| {
            left == right || left.number().is_some() && left.number() == right.number()
        };
        for (first, second) in scores.iter().zip(scores.iter().skip(1)) {
            if let (Some(Loo { data, .. }), Some(Loo { data: other, .. })) =
                (&first.loo, &second.loo)
                && !(data.len() == other.len() && data.iter().zip(other).all(agree))
            {
                return Err(Error::DifferentData(first.name.clone(), second.name.clone()));
            }
        }
        Ok(Self(scores))
    }

    /// The models, best first.
    pub fn scores(&self) -> &[Score] {
        &self.0
    }

    /// How far the elpd of the model at `place` is behind the best, and the standard error of that.
    pub fn behind(&self, place: usize) -> Option<(f64, f64)> {
        let (best, own) = (self.0.first()?.loo.as_ref()?, self.0.get(place)?.loo.as_ref()?);
        let gaps: Vec<_> =
            best.pointwise.iter().zip(&own.pointwise).map(|(best, own)| best - own).collect();
        Some((gaps.iter().sum(), error_of_sum(&gaps)))
    }

    pub(crate) fn grid(&self) -> Grid {
        let row = |(place, score): (usize, &Score)| {
            let of_loo =
                |text: fn(&Loo) -> String| score.loo.as_ref().map(text).unwrap_or_default();
            let behind = self.behind(place).filter(|_| place > 0);
            [
                printable(&score.name),
                of_loo(|loo| loo.elpd.to_string()),
                of_loo(|loo| format!("{:.1}", loo.se)),
                behind.map(|(gap, _)| format!("{gap:.1}")).unwrap_or_default(),
                behind.map(|(_, se)| format!("{se:.1}")).unwrap_or_default(),
                of_loo(|loo| format!("{:.1}", loo.parameters)),
                of_loo(|loo| loo.flagged().len().to_string()),
                score.log_evidence.map(|own| own.to_string()).unwrap_or_default(),
            ]
        };
        let header =
            ["model", "elpd", "SE", "behind", "SE", "parameters", "flagged", "log evidence"];
        Grid::new(header, self.0.iter().enumerate().map(row))
    }

    /// What each measure says of the two best models by it, as sentences.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = String> {
        // The SE of a smaller gap in elpd is not to be trusted.
        const LEAST_GAP: f64 = 4.0;
        // Odds of 20 to 1.
        const LEAST_LOG_FACTOR: f64 = 3.0;
        let say = |measure, (first, second): (&Score, &Score), is_clear| {
            let (first, second) = (printable(&first.name), printable(&second.name));
            match is_clear {
                true => format!("{measure} prefers `{first}`, ahead of `{second}`."),
                false => format!("{measure} cannot tell `{first}` from `{second}`."),
            }
        };
        let by_loo = self.behind(1).map(|(gap, se)| {
            say("Cross-validation", (&self.0[0], &self.0[1]), gap > LEAST_GAP.max(2.0 * se))
        });
        let mut known: Vec<_> =
            self.0.iter().filter_map(|own| Some((own, own.log_evidence?))).collect();
        known.sort_by(|left, right| right.1.value.total_cmp(&left.1.value));
        let by_evidence = known.first_chunk().map(|[(first, best), (second, next)]| {
            let error = best.error.unwrap_or(0.0).hypot(next.error.unwrap_or(0.0));
            say(
                "The evidence",
                (first, second),
                best.value - next.value > LEAST_LOG_FACTOR + 2.0 * error,
            )
        });
        by_loo.into_iter().chain(by_evidence)
    }

    /// Each reason for doubt, with the name of its model.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().flat_map(|score| {
            let evidence =
                score.evidence_doubt.iter().map(|own| format!("Its evidence is in doubt. {own}"));
            score.loo.iter().flat_map(Loo::warnings).chain(evidence).map(|own| (&*score.name, own))
        })
    }
}

impl Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.grid())?;
        self.verdicts().try_for_each(|verdict| write!(f, "\n{verdict}"))?;
        self.warnings()
            .try_for_each(|(name, own)| write!(f, "\nwarning: {}: {own}", printable(name)))
    }
}
