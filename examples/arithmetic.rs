//! Program induction: which expression in x maps 1 to 3, 2 to 7 and 3 to 13?

use ppl_infer::prelude::*;

#[derive(Clone)]
enum Expression {
    X,
    Number(i64),
    Sum(Box<[Expression; 2]>),
    Product(Box<[Expression; 2]>),
}

impl Expression {
    fn random(cx: &mut Context) -> Result<Self, Halt> {
        let pair =
            |cx: &mut Context| Ok::<_, Halt>(Box::new([Self::random(cx)?, Self::random(cx)?]));
        Ok(match cx.sample(Categorical::new(&[0.4, 0.3, 0.15, 0.15]))? {
            0 => Self::X,
            1 => Self::Number(cx.sample(DiscreteUniform::new(1, 3))?),
            2 => Self::Sum(pair(cx)?),
            _ => Self::Product(pair(cx)?),
        })
    }

    fn at(&self, x: i64) -> i64 {
        match self {
            Self::X => x,
            Self::Number(number) => *number,
            Self::Sum(terms) => terms[0].at(x).saturating_add(terms[1].at(x)),
            Self::Product(factors) => factors[0].at(x).saturating_mul(factors[1].at(x)),
        }
    }

    /// With its parts in order, so that `x + 1` and `1 + x` count as one answer.
    fn text(&self) -> String {
        let join = |parts: &[Self; 2], sign| {
            let mut texts = parts.each_ref().map(Self::text);
            texts.sort();
            format!("({})", texts.join(sign))
        };
        match self {
            Self::X => "x".into(),
            Self::Number(number) => number.to_string(),
            Self::Sum(terms) => join(terms, " + "),
            Self::Product(factors) => join(factors, " * "),
        }
    }
}

fn main() -> Result<(), ppl_infer::Error> {
    let induction = |cx: &mut Context| {
        let expression = Expression::random(cx)?;
        cx.condition([(1, 3), (2, 7), (3, 13)].iter().all(|&(x, y)| expression.at(x) == y))?;
        Ok(expression)
    };
    let posterior = infer(&induction, "rejection samples=1000")?;
    println!("{}\n", posterior.map(Expression::text));
    println!("The value at x = 10:\n{}", posterior.marginal(|expression| expression.at(10)));
    Ok(())
}
