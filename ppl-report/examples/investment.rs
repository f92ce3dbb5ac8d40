//! A whole study: how does a firm's investment follow its market value and its plant? Three models of
//! Grunfeld's data (see `examples/data/README.md`), checked and ranked. Try `--out results`.

use std::process::ExitCode;

use ppl_infer::prelude::*;
use ppl_report::{Groups, Labelled, Workbench};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Row {
    firm: String,
    invest: f64,
    value: f64,
    capital: f64,
}

struct Panel {
    firms: Groups<String>,
    /// The logs of market value and of plant, less those of a middling firm.
    sizes: Vec<[f64; 2]>,
}

/// What differs between firms.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Own {
    Nothing,
    Level,
    LevelAndNoise,
}

#[derive(Clone, Serialize)]
struct Fit {
    /// The percentage by which investment rises with 1% more market value, and with 1% more plant.
    by_value: f64,
    by_capital: f64,
    typical_level: f64,
    typical_noise: f64,
    level: Option<Labelled<Real>>,
    noise: Option<Labelled<Real>>,
}

impl Panel {
    /// A value for each firm: the `typical` one, or its own around that.
    fn by_firm(&self, cx: &mut Context, typical: Real, differs: bool) -> Result<Vec<Real>, Halt> {
        if !differs {
            return Ok(vec![typical; self.firms.count()]);
        }
        let spread = cx.sample_real(LogNormal::new(-0.7, 0.4))?;
        cx.repeat(self.firms.count(), |cx| cx.sample_real(Normal::new(typical, spread)))
    }

    fn model(&self, cx: &mut Context, invested: &[f64], own: Own) -> Result<Fit, Halt> {
        let by_value = cx.sample_real(Normal::new(0.5, 0.5))?;
        let by_capital = cx.sample_real(Normal::new(0.5, 0.5))?;
        let typical_level = cx.sample_real(Normal::new(4.0, 1.0))?;
        let log_noise = cx.sample_real(Normal::new(-1.0, 0.5))?;
        let level = self.by_firm(cx, typical_level, own >= Own::Level)?;
        let noise = self.by_firm(cx, log_noise, own >= Own::LevelAndNoise)?;
        let noise: Vec<_> = noise.into_iter().map(Real::exp).collect();
        cx.observe_each(0..invested.len(), |row| {
            let (firm, [value, capital]) = (self.firms.indices[row], self.sizes[row]);
            let expected = level[firm] + by_value * value + by_capital * capital;
            (Normal::new(expected, noise[firm]), invested[row])
        })?;
        Ok(Fit {
            by_value: by_value.value(),
            by_capital: by_capital.value(),
            typical_level: typical_level.value(),
            typical_noise: log_noise.value().exp(),
            level: (own >= Own::Level).then(|| self.firms.label(level)),
            noise: (own >= Own::LevelAndNoise).then(|| self.firms.label(noise)),
        })
    }
}

fn main() -> Result<ExitCode, ppl_report::Error> {
    let rows: Vec<Row> = ppl_report::read_csv(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../examples/data/grunfeld.csv"
    ))?;
    let panel = Panel {
        firms: ppl_report::groups(rows.iter().map(|row| row.firm.clone())),
        sizes: rows
            .iter()
            .map(|row| [(row.value / 400.0).ln(), (row.capital / 100.0).ln()])
            .collect(),
    };
    let invested: Vec<f64> = rows.iter().map(|row| row.invest.ln()).collect();
    Ok(Workbench::new("Investment in eleven firms, 1935 to 1954")
        .lines(["nuts"])
        .model("firms alike", &|cx| panel.model(cx, &invested, Own::Nothing))
        .model("own level", &|cx| panel.model(cx, &invested, Own::Level))
        .model("own level and noise", &|cx| panel.model(cx, &invested, Own::LevelAndNoise))
        .calibrate(
            &|cx, simulated| panel.model(cx, simulated, Own::LevelAndNoise),
            &invested,
            "nuts chains=1 warmup=200 samples=200",
            100,
        )
        .evidence("vi")
        .main())
}
