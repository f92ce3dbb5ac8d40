//! A row for each draw.

use std::fmt::Write as _;
use std::io::Write;

use ppl_infer::summary::{Columns, Plain};
use ppl_infer::{Draws, Posterior};
use serde::Serialize;

use super::rows::{Numbering, once_a_stay};
use crate::Error;

/// Writes a row for each draw: `chain`, `draw`, `weight` if the draws have weights, any measures of the
/// algorithm such as `energy__`, and then the result's [`Columns`]. A cell is empty where a draw lacks its column.
///
/// Text that a spreadsheet would run as a formula gets a `'` in front. A field that is itself
/// called `chain`, `draw`, `weight` or `log_weight` becomes `value.chain` and so on.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let coin = infer(&|cx: &mut Context| Ok((cx.sample(Bernoulli::new(1.0))?, 2.5)), "enumerate")?;
/// let mut csv = Vec::new();
/// ppl_report::write_csv(&coin, &mut csv)?;
/// assert_eq!(csv, b"chain,draw,weight,value[0],value[1]\n0,0,1.0,true,2.5\n");
/// # Ok::<(), ppl_report::Error>(())
/// ```
///
/// # Errors
/// Says that writing failed, or why the results cannot be laid out as columns.
pub fn write_csv<T: Serialize>(posterior: &Posterior<T>, out: impl Write) -> Result<(), Error> {
    let mut writer = CsvStream::new(out);
    writer.series = series_of(posterior);
    writer.begin(
        posterior.iter().map(|(value, _)| value),
        posterior.is_weighted().then_some("weight"),
    )?;
    writer.write_rows(posterior.draws().map(|draw| (draw.chain, draw.value, draw.weight)))?;
    writer.finish()
}

/// The algorithm's measures at the steps that gave draws. A run that was cut short has others too.
fn series_of<T>(posterior: &Posterior<T>) -> Vec<(String, std::vec::IntoIter<f64>)> {
    let report = posterior.report();
    let thin = report.config.number("thin").map_or(1, |thin| thin as usize);
    let at_draws = |(steps, draws): (&Vec<f64>, usize)| {
        // A line with no size is thinned further as it grows.
        let strides = [thin, steps.len() / draws.max(1)];
        let stride =
            strides.into_iter().find(|&own| own > 0 && steps.len().div_ceil(own) == draws)?;
        Some(steps.iter().copied().step_by(stride).collect::<Vec<_>>())
    };
    let column = |(name, chains): (_, &Vec<Vec<f64>>)| {
        let all = chains.iter().zip(posterior.chains().map(Iterator::count)).map(at_draws);
        let is_whole = !report.partial && chains.len() == posterior.chains().len();
        let all = all.collect::<Option<Vec<_>>>().filter(|_| is_whole)?;
        Some((format!("{name}__"), all.concat().into_iter()))
    };
    report.series.iter().filter_map(column).collect()
}

pub(super) struct CsvStream<W: Write> {
    out: csv::Writer<W>,
    columns: Columns,
    /// The columns' numbers in the header's order, once that is written.
    order: Option<Vec<usize>>,
    numbering: Numbering,
    /// What the algorithm measured at each draw that is still to be written.
    series: Vec<(String, std::vec::IntoIter<f64>)>,
}

impl<W: Write> CsvStream<W> {
    pub fn new(out: W) -> Self {
        let (columns, order, numbering, series) = Default::default();
        Self { out: csv::Writer::from_writer(out), columns, order, numbering, series }
    }

    pub fn add<T: Serialize>(&mut self, draws: &Draws<T>) -> Result<(), Error> {
        if self.order.is_none() {
            let weight = draws.iter().next().and_then(|(_, weight)| weight).map(|_| "log_weight");
            self.begin(draws.iter().map(|(value, _)| value), weight)?;
        }
        self.write_rows(draws.iter().map(|(value, weight)| (draws.chain(), value, weight)))?;
        Ok(self.out.flush()?)
    }

    /// Writes a header with every column that `values` have.
    fn begin<'a, T: Serialize + 'a>(
        &mut self,
        values: impl Iterator<Item = &'a T>,
        weight: Option<&str>,
    ) -> Result<(), Error> {
        for value in values {
            self.columns.flatten(&Plain::of(value)?, |_, _| {})?;
        }
        let own = self.columns.iter().map(|(_, name)| match name {
            "chain" | "draw" | "weight" | "log_weight" => format!("value.{name}"),
            _ => inert(name),
        });
        let header = ["chain", "draw"].into_iter().chain(weight).map(String::from);
        let header = header.chain(self.series.iter().map(|own| inert(&own.0))).chain(own);
        self.out.write_record(header).map_err(std::io::Error::from)?;
        self.order = Some(self.columns.iter().map(|(index, _)| index).collect());
        Ok(())
    }

    fn write_rows<'a, T: Serialize + 'a>(
        &mut self,
        rows: impl Iterator<Item = (usize, &'a T, Option<f64>)>,
    ) -> Result<(), Error> {
        let order = self.order.as_deref().unwrap_or_default();
        let mut last = (None, vec![String::new(); order.len()]);
        let mut start = String::new();
        for (chain, value, weight) in rows {
            once_a_stay(&mut last, value, |cells| {
                fill(cells, &mut self.columns, &Plain::of(value)?)
            })?;
            start.clear();
            _ = write!(start, "{chain},{}", self.numbering.next(chain));
            if let Some(weight) = weight {
                _ = write!(start, ",{weight:?}");
            }
            for measured in self.series.iter_mut().filter_map(|own| own.1.next()) {
                _ = write!(start, ",{measured}");
            }
            let cells = order.iter().map(|&index| last.1[index].as_str());
            self.out.write_record(start.split(',').chain(cells)).map_err(std::io::Error::from)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        Ok(self.out.flush()?)
    }
}

fn fill(cells: &mut [String], columns: &mut Columns, value: &Plain) -> Result<(), Error> {
    cells.iter_mut().for_each(String::clear);
    let mut late = None;
    columns.flatten(value, |index, content| match (cells.get_mut(index), content) {
        (None, _) => late = late.or(Some(index)),
        (Some(cell), Plain::Text(text)) => *cell = inert(text),
        (Some(cell), number) => _ = write!(cell, "{number}"),
    })?;
    match late.and_then(|late| columns.iter().find(|&(index, _)| index == late)) {
        Some((_, name)) => Err(Error::LateColumn(name.to_owned())),
        None => Ok(()),
    }
}

/// Text that no spreadsheet takes for a formula.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
