//! WebPPL's inference test models (probmods/webppl, MIT), against exact answers.

use ppl_infer::prelude::*;

use crate::agreement::{ENUMERATE, REJECTION, WEIGHTED, case, coin};

fn flip(cx: &mut Context, p: f64) -> Result<bool, Halt> {
    cx.sample(Bernoulli::new(p))
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn prior_has_moments(prior: impl Distribution<Value = f64> + Sync, mean: f64, sd: f64) {
    case(|cx| cx.sample(&prior)).moments(mean, sd).log_evidence(0.0).holds_when_sampled();
}

/// beta, guidedBeta, guidedGamma, exponential, gaussian, laplace, logNormal, studentT, uniform.
#[test]
fn continuous_priors() {
    prior_has_moments(Beta::new(1.0, 1.0), 0.5, 0.288_675_134_594_812_87);
    prior_has_moments(Beta::new(6.0, 2.0), 0.75, 0.144_337_567_297_406_43);
    prior_has_moments(Gamma::new(12.0, 8.0), 1.5, 0.433_012_701_892_219_3);
    prior_has_moments(Exponential::new(2.0), 0.5, 0.5);
    prior_has_moments(Normal::new(3.0, 2.0), 3.0, 2.0);
    prior_has_moments(Laplace::new(0.0, 5.0 / 2.0_f64.sqrt()), 0.0, 5.0);
    prior_has_moments(LogNormal::new(0.0, 0.5), 1.133_148_453_066_826_3, 0.603_900_533_210_881_1);
    prior_has_moments(StudentT::new(5.0, -2.0, 3.0), -2.0, 3.872_983_346_207_417);
    prior_has_moments(Uniform::new(3.0, 5.0), 4.0, 0.577_350_269_189_625_7);
}

/// cauchy, notapes, dirichlet, multivariateGaussian.
#[test]
fn functions_of_continuous_priors() {
    let near = |cx: &mut Context| Ok((1.0..=3.0).contains(&cx.sample(Cauchy::new(2.0, 1.5))?));
    case(near).chances([(true, 0.374_334_083_621_997_6)]).log_evidence(0.0).holds_when_sampled();
    case(|cx| Ok(cx.sample(Uniform::new(0.0, 1.0))?.floor()))
        .chances([(0.0, 1.0)])
        .holds_when_sampled();

    let first_two = |parts: Vec<f64>| parts[0] + parts[1];
    let shares = case(|cx| cx.sample(Dirichlet::new(&[0.1, 0.2, 0.6])).map(first_two));
    shares.moments(1.0 / 3.0, 0.341_992_784_028_384_73).holds_when_sampled();
    let covariance = [[0.8, 0.4, 0.0], [0.4, 1.0, 0.0], [0.0, 0.0, 1.2]];
    let normal = MultivariateNormal::new(&[-1.0, 1.0, 2.0], &covariance);
    case(|cx| cx.sample(&normal).map(first_two)).moments(0.0, 2.6_f64.sqrt()).holds_when_sampled();
}

/// binomial, binomial2, poisson, multinomial, multinomial2, randomInteger.
#[test]
fn counts() {
    let binomial = case(|cx| Ok(cx.sample(Binomial::new(5, 0.4))? as f64));
    binomial.moments(2.0, 1.2_f64.sqrt()).log_evidence(0.0).holds_everywhere();
    let pair = case(|cx| cx.sample(Binomial::new(2, 0.4)));
    pair.chances([(0, 0.36), (1, 0.48), (2, 0.16)]).holds_everywhere();
    let poisson = case(|cx| Ok(cx.sample(Poisson::new(4.0))? as f64));
    poisson.moments(4.0, 2.0).log_evidence(0.0).holds_everywhere();
    let score = |counts: Vec<usize>| (counts[0] + 2 * counts[1] + 3 * counts[2]) as f64;
    let multinomial = case(|cx| cx.sample(Multinomial::new(5, &[0.4, 0.5, 0.1])).map(score));
    multinomial.moments(8.5, 1.431_782_106_327_635_3).log_evidence(0.0).holds_everywhere();
    let split = case(|cx| cx.sample(Multinomial::new(2, &[0.4, 0.6])));
    split.chances([(vec![2, 0], 0.16), (vec![1, 1], 0.48), (vec![0, 2], 0.36)]).holds_everywhere();
    let index = case(|cx| cx.sample(DiscreteUniform::new(0, 4)));
    index.chances((0..5).map(|index| (index, 0.2))).holds_everywhere();
}

/// categoricalArr, discreteArr, delta, deterministic, flips, multivariateBernoulli, partition1.
#[test]
fn small_discrete_priors() {
    let letter = case(|cx| cx.sample(Categorical::new(&[1.0, 3.0]).over(&["x", "y"])));
    letter.chances([("x", 0.25), ("y", 0.75)]).log_evidence(0.0).holds_everywhere();
    case(|cx| cx.sample(Categorical::new(&[1.0, 3.0]))).chances([(1, 0.75)]).holds_everywhere();
    case(|cx| cx.sample(Delta::new(42))).chances([(42, 1.0)]).log_evidence(0.0).holds_everywhere();
    case(|_| Ok(7)).chances([(7, 1.0)]).log_evidence(0.0).holds_everywhere();
    case(|cx| Ok(coin(cx)? & flip(cx, 0.2)?)).chances([(true, 0.1)]).holds_everywhere();
    let bits = case(|cx| Ok(usize::from(coin(cx)?) + usize::from(flip(cx, 0.1)?)));
    bits.chances([(0, 0.45), (1, 0.5), (2, 0.05)]).holds_everywhere();
    case(coin).log_evidence(0.0).holds_everywhere();
}

/// bivariateGaussian, indirectDependency, mixed1 to mixed4.
#[test]
fn parents_and_children() {
    let correlated = |cx: &mut Context| {
        let x = cx.sample(Normal::new(1.0, 1.0))?;
        cx.sample(Normal::new(1.05 + 0.95 * x, (1.0 - 0.95_f64.powi(2)).sqrt()))
    };
    case(correlated).moments(2.0, 1.0).holds_when_sampled();
    let indirect = |cx: &mut Context| {
        let x = cx.sample(Normal::new(0.0, 1.0))?;
        cx.sample(Normal::new((x.powi(3) + 5.0 * x) / 20.0, 0.5))
    };
    case(indirect).moments(0.0, 0.651_920_240_520_264_9).holds_when_sampled();
    let biased = |cx: &mut Context| cx.sample(Beta::new(1.0, 2.0)).and_then(|p| flip(cx, p));
    case(biased).chances([(true, 1.0 / 3.0)]).holds_when_sampled();
    let scaled = |cx: &mut Context| {
        let sd = if coin(cx)? { 0.5 } else { 3.0 };
        cx.sample(Normal::new(1.0, sd))
    };
    case(scaled).moments(1.0, 2.150_581_316_760_656_7).holds_when_sampled();
    let saturated =
        |cx: &mut Context| cx.sample(Normal::new(5.0, 10.0)).and_then(|x| flip(cx, logistic(x)));
    case(saturated).chances([(true, 0.688_654_430_732_499_5)]).holds_when_sampled();
    let real_options = |cx: &mut Context| {
        let spread: f64 = cx.sample(Categorical::new(&[1.0, 1.0]).over(&[0.5, 18.0]))?;
        cx.sample(Normal::new(1.0, (spread / 2.0).sqrt()))
    };
    case(real_options).moments(1.0, 2.150_581_316_760_656_7).holds_when_sampled();
}

/// The samplers at sizes for a posterior that the prior rarely visits.
const PATIENT: &[&str] = &[
    "importance samples=100000",
    "mh samples=10000 chains=1",
    "smc particles=100000",
    "smc particles=1000 temper=true rejuvenate=10",
    "pg particles=10 sweeps=1000 chains=1",
];

#[test]
fn mixed2_factor() {
    let model = |cx: &mut Context| {
        let sd: f64 = if coin(cx)? { 0.5 } else { 3.0 };
        let y = cx.sample(Normal::new(1.0, sd))?;
        cx.factor((1.0 - 2.0 * y) / (2.0 * sd * sd)).map(|()| y)
    };
    case(model).moments(0.0, 2.150_581_316_760_656_7).log_evidence(0.0).holds_under(PATIENT);
}

/// gaussianMean, partition3.
#[test]
fn normal_means() {
    let in_the_tail = |cx: &mut Context| {
        let mean = cx.sample(Normal::new(0.0, 2.0))?;
        cx.observe(Normal::new(mean, 1.0), 5.5)?;
        cx.observe(Normal::new(mean, 1.0), 6.5).map(|()| mean)
    };
    let exact =
        case(in_the_tail).moments(16.0 / 3.0, 2.0 / 3.0).log_evidence(-7.186_489_355_077_454_5);
    exact.holds_under(&[PATIENT, &["rejection samples=300 bound=-2.08"]].concat());
    let one_reading = |cx: &mut Context| {
        let mean = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean, 1.0), 2.0).map(|()| mean)
    };
    let exact = case(one_reading).moments(1.0, 0.5_f64.sqrt());
    exact.log_evidence(-2.265_512_123_484_645_4).holds_when_sampled();
}

#[test]
fn constrained_sum() {
    let model = |cx: &mut Context| {
        let parts = cx.repeat(10, |cx| cx.sample(Uniform::new(0.0, 1.0)))?;
        cx.factor(-5000.0 * (parts.iter().sum::<f64>() - 5.0).powi(2))?;
        Ok((10.0 * parts[0]) as usize)
    };
    let half = [
        0.092_685_062_834_248,
        0.097_439_043_756_881,
        0.101_156_588_720_698,
        0.103_709_848_427_204,
        0.105_009_456_260_969,
    ];
    let histogram = (0..10).map(|tenth: usize| (tenth, half[tenth.min(9 - tenth)]));
    let exact = case(model).chances(histogram).log_evidence(-4.529_287_105_693_85);
    exact.holds_under(&[
        "rejection samples=500",
        "importance samples=30000",
        "mh samples=100000 chains=1",
        "smc particles=30000",
        "pg particles=50 sweeps=500 chains=1",
    ]);
}

/// funnyDrift, gaussianDrift, uniformDrift.
#[test]
fn drift_proposals() {
    const SLOW_WALKS: [&str; 5] = [
        PATIENT[0],
        "mh samples=60000 chains=1",
        PATIENT[2],
        PATIENT[3],
        "pg particles=10 sweeps=4000 chains=1",
    ];
    let funny = |cx: &mut Context| {
        let heads = coin(cx)?;
        if heads {
            cx.sample(Normal::new(0.0, 2.0).with_drift(|_| Normal::new(100.0, 1.0)))?;
        }
        Ok(heads)
    };
    case(funny).chances([(true, 0.5)]).holds_when_sampled();

    let regression = |cx: &mut Context| {
        let walking = Normal::new(0.0, 2.0).with_drift(|&x| Normal::new(x, 1.4));
        let (slope, intercept) = (cx.sample(walking)?, cx.sample(walking)?);
        let sd = cx.sample(Gamma::new(1.0, 1.0))?;
        for (x, y) in [(0.0, 0.0), (1.0, 1.0), (2.0, 4.0), (3.0, 6.0)] {
            cx.observe(Normal::new(slope * x + intercept, sd), y)?;
        }
        Ok(slope)
    };
    let exact = case(regression).moments(2.006_906_058_646_455, 0.386_917_584_236_162_24);
    exact.log_evidence(-8.010_180_992_618_587).holds_under(&SLOW_WALKS);

    let clipped = |cx: &mut Context| {
        let near = |&x: &f64| Uniform::new((x - 0.2).max(-3.0), (x + 0.2).min(6.0));
        let x = cx.sample(Uniform::new(-3.0, 6.0).with_drift(near))?;
        cx.condition(x >= 0.0).map(|()| x)
    };
    let exact = case(clipped).moments(3.0, 3.0_f64.sqrt()).log_evidence(-0.405_465_108_108_164_44);
    exact.holds_under(&[REJECTION, &SLOW_WALKS, &["mh samples=250000 chains=1 redraw=0"]].concat());
}

/// simple, simpleSoft, zeroProb, withCaching, mapData, earlyExit.
#[test]
fn conditions_and_factors() {
    let either = |penalty: f64| {
        case(move |cx| {
            let (x, y) = (coin(cx)?, coin(cx)?);
            cx.factor(if x || y { 0.0 } else { penalty }).map(|()| x)
        })
    };
    let hard = either(f64::NEG_INFINITY).chances([(true, 2.0 / 3.0)]);
    hard.log_evidence(0.75_f64.ln()).holds_everywhere();
    let soft = either(-2.0).chances([(true, 0.637_890_311_346_669_2)]);
    soft.log_evidence(-0.243_558_244_352_75).holds_everywhere();
    let never_heads = case(|cx| coin(cx).and_then(|heads| cx.condition(!heads).map(|()| heads)));
    never_heads.chances([(false, 1.0)]).log_evidence(0.5_f64.ln()).holds_everywhere();
    let unused = case(|cx| coin(cx).and_then(|_| cx.observe(Bernoulli::new(0.5), true)));
    unused.chances([((), 1.0)]).log_evidence(0.5_f64.ln()).holds_everywhere();

    let guess = |cx: &mut Context, truth| {
        let guess = coin(cx)?;
        cx.factor(if guess == truth { 0.0 } else { -2.0 }).map(|()| guess)
    };
    let pair = case(|cx| Ok((guess(cx, true)?, guess(cx, false)?)));
    let pair = pair.chances([
        ((true, false), 0.775_803_492_574_375_8),
        ((true, true), 0.104_993_585_403_506_5),
    ]);
    pair.log_evidence(-1.132_438_339_033_95).holds_everywhere();

    let exactly = |cx: &mut Context, high, wanted| {
        let drawn = cx.sample(DiscreteUniform::new(0, high))?;
        cx.condition(drawn == wanted)?;
        assert_eq!(drawn, wanted);
        Ok::<i32, Halt>(drawn)
    };
    let product = case(|cx| Ok(exactly(cx, 9, 5)? * exactly(cx, 11, 6)?));
    let product = product.chances([(30, 1.0)]).log_evidence(-4.787_491_742_782_05);
    product.holds_under(
        &[
            ENUMERATE,
            REJECTION,
            &WEIGHTED[..5],
            &WEIGHTED[6..],
            &["smc particles=10000 temper=true rejuvenate=1"],
        ]
        .concat(),
    );
}

/// geometric, variableSupport, varFactors1, varFactors2.
#[test]
fn changing_structure() {
    fn tries(cx: &mut Context) -> Result<i32, Halt> {
        Ok(if coin(cx)? { 1 + tries(cx)? } else { 1 })
    }
    case(tries).chances((1..=5).map(|n| (n, 0.5_f64.powi(n)))).log_evidence(0.0).holds_everywhere();

    let look_up = |cx: &mut Context| {
        let last = cx.sample(Poisson::new(10.0))?;
        Ok(vec![true; last + 1][cx.sample(DiscreteUniform::new(0, last))?])
    };
    case(look_up).chances([(true, 1.0)]).log_evidence(0.0).holds_everywhere();

    let telescoping = |cx: &mut Context| {
        let list: &[f64] = if coin(cx)? { &[10.0] } else { &[20.0, 10.0, 5.0] };
        let mut before = 0.0;
        for first in 0..list.len() {
            let now = -0.1 * cx.choose(&list[first..])?;
            cx.factor(now - std::mem::replace(&mut before, now))?;
        }
        cx.factor(-before).map(|()| list.len())
    };
    case(telescoping).chances([(1, 0.5)]).log_evidence(0.0).holds_everywhere();

    let one_sided =
        |cx: &mut Context| if coin(cx)? { cx.factor(0.5_f64.ln()).map(|()| 1) } else { Ok(2) };
    case(one_sided).chances([(1, 1.0 / 3.0)]).log_evidence(0.75_f64.ln()).holds_everywhere();
}

/// mem, query, query2, store, store2.
#[test]
fn state_within_an_execution() {
    let memoised = |cx: &mut Context| {
        let mut table = Memo::new();
        let mut bit = |cx: &mut Context, name| table.get(cx, name, |cx, _| coin(cx).map(u8::from));
        assert_eq!(bit(cx, "x")?, bit(cx, "x")?);
        Ok(bit(cx, "x")? + bit(cx, "y")?)
    };
    case(memoised).chances([(0, 0.25), (1, 0.5), (2, 0.25)]).holds_everywhere();

    let query = |cx: &mut Context| {
        let table = vec![("x", coin(cx)?)];
        let y = coin(cx)?;
        cx.condition(table[0].1 || y).map(|()| table)
    };
    case(query).chances([(vec![("x", true)], 2.0 / 3.0)]).holds_everywhere();
    let both = case(|cx| Ok([("x", coin(cx)?), ("y", coin(cx)?)]));
    both.chances((0..4).map(|bits| ([("x", bits < 2), ("y", bits % 2 == 0)], 0.25)))
        .holds_everywhere();

    let counting = |cx: &mut Context| {
        let mut counter = 1;
        let (x, y) = (coin(cx)?, coin(cx)?);
        cx.condition(x || y)?;
        counter += 1;
        let z = coin(cx)?;
        cx.condition(y || z).map(|()| counter + 1)
    };
    case(counting).chances([(3, 1.0)]).log_evidence(-0.470_003_629_245_74).holds_everywhere();
    let adding = |cx: &mut Context| {
        let x = coin(cx)?;
        let mut counter = u8::from(x);
        let y = coin(cx)?;
        counter += u8::from(y);
        cx.factor(0.0).map(|()| counter == u8::from(x) + u8::from(y))
    };
    case(adding).chances([(true, 1.0)]).holds_everywhere();
}

/// The exact posterior of a draw of `prior`, with one log weight if true and another if false.
fn tilted(
    prior: impl Distribution<Value = bool> + Sync,
    if_true: f64,
    if_false: f64,
) -> Result<Posterior<bool>, Halt> {
    let model = |cx: &mut Context| {
        let truth = cx.sample(&prior)?;
        cx.factor(if truth { if_true } else { if_false }).map(|()| truth)
    };
    Ok(infer(&model, "enumerate")?)
}

/// Each execution runs an inference, so these are smaller.
const OUTER: &[&str] = &[
    "rejection samples=500",
    "importance samples=500",
    "mh samples=1000 warmup=200 chains=1",
    "smc particles=500",
    "pg particles=3 sweeps=300 chains=1 rejuvenate=1",
];

/// nestedEnum1 to nestedEnum8.
#[test]
fn nested_enumeration_over_an_outer_value() {
    type Inner = fn(f64) -> Result<Posterior<bool>, Halt>;
    let product = |inner: Inner, mean, sd| {
        let model = |cx: &mut Context| {
            let x = cx.sample(Uniform::new(0.0, 1.0))?;
            Ok(x * f64::from(cx.sample(inner(x)?)?))
        };
        case(model).moments(mean, sd).log_evidence(0.0).holds_under(OUTER);
    };
    product(|x| tilted(Bernoulli::new(x), 0.0, 0.0), 1.0 / 3.0, 0.372_677_996_249_964_9);
    let (mean, sd) = (0.159_420_806_056_672_05, 0.326_780_406_142_922);
    product(|x| tilted(Bernoulli::new(x), -2.0, 0.0), mean, sd);
    let fused: Inner = |x| {
        let weights = [1.0 - x, x * f64::exp(-2.0)];
        tilted(Categorical::new(&weights).over(&[false, true]), 0.0, 0.0)
    };
    product(fused, mean, sd);
    let in_turn: Inner = |x| tilted(tilted(Bernoulli::new(x), -3.0, 0.0)?, 1.0, -1.0);
    product(in_turn, 0.244_822_233_023_934_3, 0.365_202_558_262_759_27);
    let two_deep: Inner = |x| {
        let middle = |cx: &mut Context| {
            let truth = cx.sample(tilted(Bernoulli::new(x), 1.0, -1.0)?)?;
            cx.factor(if truth { -4.0 } else { 0.0 }).map(|()| truth)
        };
        Ok(infer(&middle, "enumerate")?)
    };
    product(two_deep, mean, sd);
    product(
        |x| tilted(Bernoulli::new(0.5), -2.0 * x, 0.0),
        0.109_399_631_655_936_12,
        0.226_194_517_419_982_4,
    );

    let certain = |cx: &mut Context| {
        let x = cx.sample(Uniform::new(0.0, 1.0))?;
        cx.sample(tilted(Bernoulli::new(x), 0.0, f64::NEG_INFINITY)?)
    };
    case(certain).chances([(true, 1.0)]).log_evidence(0.0).holds_under(OUTER);
    let squashed = |cx: &mut Context| {
        let x = logistic(cx.sample(Normal::new(3.0, 2.0))?);
        Ok(x * f64::from(cx.sample(tilted(Bernoulli::new(x), -2.0, 0.0)?)?))
    };
    case(squashed).moments(0.612_873_189_925_214_8, 0.457_323_943_636_226_25).holds_under(OUTER);
}

/// nestedEnumWithFactor, nestedEnumDiscrete, cache.
#[test]
fn posteriors_as_distributions() {
    let scored = |cx: &mut Context| {
        let x = cx.sample(Uniform::new(0.0, 1.0))?;
        cx.observe(tilted(Bernoulli::new(x), -2.0, 0.0)?, true).map(|()| x)
    };
    let exact = case(scored).moments(0.775_720_564_771_783_2, 0.203_782_741_517_838_46);
    exact.log_evidence(-1.582_245_073_219_309_4).holds_under(OUTER);

    let first_of_either = |cx: &mut Context, law: &dyn Distribution<Value = bool>| {
        let (x, y) = (cx.sample(law)?, cx.sample(law)?);
        cx.condition(x || y).map(|()| x)
    };
    let inner =
        infer(&|cx: &mut Context| first_of_either(cx, &Bernoulli::new(0.5)), "enumerate").unwrap();
    let outer = case(|cx| first_of_either(cx, &inner)).chances([(true, 0.75)]);
    outer.log_evidence(-0.117_783_035_656_38).holds_everywhere();

    let cache = Cache::new();
    let conjunction = |cx: &mut Context| {
        let both = coin(cx)? & coin(cx)?;
        cx.factor(if both { 2.0 } else { 0.3_f64.ln() }).map(|()| both)
    };
    let draw = |cx: &mut Context| cx.sample(cache.infer((), &conjunction, "enumerate")?);
    let twice = case(|cx| Ok(draw(cx)? & draw(cx)?)).chances([(true, 0.794_635_146_471_704_2)]);
    twice.log_evidence(0.0).holds_under(&[ENUMERATE, REJECTION, WEIGHTED].concat());
}
