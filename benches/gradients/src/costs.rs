//! What `Real` costs the other algorithms, and how `nuts` grows with a model.

use cpu_time::ProcessTime;
use ppl_infer::Error;
use ppl_infer::prelude::*;

/// A group, a predictor and an outcome for each row.
fn rows(count: usize, groups: usize) -> Vec<(usize, f64, f64)> {
    let random = &mut Random::new(1);
    let effects: Vec<f64> = (0..groups).map(|_| random.normal()).collect();
    let row = |index: usize| {
        let (group, x) = (index % groups, random.normal());
        (group, x, effects[group] + 0.5 * x + random.normal())
    };
    (0..count).map(row).collect()
}

/// A regression with an effect for each group, whose choices `$sample` makes.
macro_rules! regression {
    ($sample:ident, $rows:expr, $groups:expr, $is_logistic:expr) => {
        |cx: &mut Context| {
            let slope = cx.$sample(Normal::new(0.0, 1.0))?;
            let noise = cx.$sample(HalfNormal::new(1.0))?;
            let effects = cx.repeat($groups, |cx| cx.$sample(Normal::new(0.0, 1.0)))?;
            for &(group, x, y) in $rows {
                let mean = effects[group] + slope * x;
                match $is_logistic {
                    true => cx.observe(Bernoulli::from_logit(mean), y > 0.0)?,
                    false => cx.observe(Normal::new(mean, noise), y)?,
                }
            }
            Ok(f64::from(slope))
        }
    };
}

fn seconds(
    model: &(dyn Fn(&mut Context) -> Result<f64, Halt> + Sync),
    line: &str,
) -> Result<(f64, Posterior<f64>), Error> {
    let started = ProcessTime::now();
    let posterior = infer(model, format!("{line} threads=1"))?;
    Ok((started.elapsed().as_secs_f64(), posterior))
}

/// The time of a model written with `Real`, over that of its twin with `f64`.
pub fn twins() -> Result<(), Error> {
    let rows = rows(100, 4);
    for line in ["importance samples=100000", "mh samples=20000 warmup=0", "smc particles=500"] {
        let mut least = [f64::INFINITY; 4];
        for _ in 0..7 {
            let times = [
                seconds(&regression!(sample_real, &rows, 4, false), line)?.0,
                seconds(&regression!(sample, &rows, 4, false), line)?.0,
                seconds(&regression!(sample_real, &rows, 4, true), line)?.0,
                seconds(&regression!(sample, &rows, 4, true), line)?.0,
            ];
            least = std::array::from_fn(|index| least[index].min(times[index]));
        }
        println!(
            "{line}: normal {:.2}×, logistic {:.2}×",
            least[0] / least[1],
            least[2] / least[3]
        );
    }
    Ok(())
}

/// The time of a short run, and the peak memory so far, at growing sizes.
pub fn sizes() -> Result<(), Error> {
    for (count, groups) in [(10_000, 100), (100_000, 1000), (1_000_000, 10_000)] {
        let rows = rows(count, groups);
        for (name, is_logistic) in [("normal", false), ("logistic", true)] {
            let model = regression!(sample_real, &rows, groups, is_logistic);
            let (seconds, posterior) = seconds(&model, "nuts chains=1 samples=50 warmup=100")?;
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let peak =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("?").trim();
            let steps = posterior.report().stats.counts["gradients"] / 50;
            println!(
                "{name}, {count} rows, {groups} groups: {seconds:.2} s, {steps} steps a draw, {peak}"
            );
        }
    }
    Ok(())
}
