//! Several models, in a report.

use super::page::Page;
use crate::plot::{self, escape};
use crate::{Calibration, Chapter, Check, Error, Loo, Ranking};

impl Page {
    pub fn of_study(title: &str, ranking: &Result<Ranking, Error>, chapters: &[Chapter]) -> Self {
        Self::new(title, |page| {
            match ranking {
                Ok(ranking) => page.ranking(ranking, chapters),
                Err(error) => page.notice("failure", "No ranking", &error.to_string()),
            }
            for (number, chapter) in chapters.iter().enumerate() {
                let mut scores = ranking.iter().flat_map(Ranking::scores);
                let score = scores.find(|score| score.name == chapter.name());
                page.chapter = Some((number, chapter.name().to_owned()));
                page.model(number, chapter, score.and_then(|score| score.loo.as_ref()));
            }
        })
    }

    fn ranking(&mut self, ranking: &Ranking, chapters: &[Chapter]) {
        self.table(&ranking.grid(), |place, label| {
            let name = &ranking.scores()[place].name;
            let number = chapters.iter().position(|own| own.name() == name).unwrap_or_default();
            format!(r##"<a href="#model-{number}">{label}</a>"##)
        });
        self.remark(
            "elpd is the sum of each observation's log density given all the others; higher is \
             better. SE is the error that comes from the size of the data, and ± is a Monte Carlo \
             standard error.",
        );
        ranking.verdicts().for_each(|verdict| self.notice("note", "", &verdict));
        ranking.warnings().for_each(|(name, warning)| self.notice("warning", name, &warning));
        self.figures("", [("ranking".into(), plot::ranking(ranking))], true);
    }

    fn model(&mut self, number: usize, chapter: &Chapter, loo: Option<&Loo>) {
        let name = escape(chapter.name());
        self.add(format_args!(r#"<section class="run" id="model-{number}"><h2>{name}</h2>"#));
        self.overview(&chapter.findings);
        for (check, error) in &chapter.skipped {
            self.notice("note", &format!("No {check}"), &error.to_string());
        }
        self.marginals(chapter.analyses());
        chapter.prior.iter().for_each(|check| self.check(check, None));
        chapter.posterior.iter().for_each(|check| self.check(check, loo));
        chapter.calibration.iter().for_each(|own| self.calibration(own));
        self.add(format_args!("<details><summary>Estimates and diagnostics</summary>"));
        self.each_run(&chapter.findings);
        self.add(format_args!("</details></section>"));
    }

    fn check(&mut self, check: &Check, loo: Option<&Loo>) {
        const MOST_PARTS: usize = 6;
        self.add(format_args!("<h3>{}</h3>", escape(&check.headline())));
        check.misfit().iter().for_each(|misfit| self.notice("warning", "", misfit));
        let mut pareto = loo.map(|loo| ("pareto k".into(), Ok(plot::pareto_k(loo))));
        for (name, part) in check.parts().take(MOST_PARTS) {
            let stem = format!("{} {name}", check.kind.to_lowercase());
            let plots = [
                (format!("replicates {stem}"), plot::replicates(&part)),
                (format!("predictions {stem}"), plot::predictions(&part)),
            ];
            let opening =
                if name.is_empty() { String::new() } else { self.heading(3, &escape(name)) };
            self.figures(&opening, plots.into_iter().chain(pareto.take()), true);
        }
        self.table(&check.grid(), |_, name| name);
        self.remark("Statistics of the data, their quantiles in its replicates, and the share of those above it.");
    }

    fn calibration(&mut self, calibration: &Calibration) {
        const MOST_PLOTS: usize = 6;
        self.add(format_args!("<h3>Simulation-based calibration</h3>"));
        let class = if calibration.passes() { "note" } else { "warning" };
        self.notice(class, "", &calibration.to_string());
        self.remark(
            "The share of true values below each posterior quantile, less what it should be. The \
             worst columns come first, and each must stay in its band.",
        );
        let plots = calibration.columns.iter().take(MOST_PLOTS);
        let plots =
            plots.map(|own| (format!("calibration {}", own.name), Ok(plot::calibration(own))));
        self.figures("", plots, true);
    }
}
