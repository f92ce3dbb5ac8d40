//! A recursive grammar with its stack in the state: which word does a phrase belong to?

use std::ops::ControlFlow::{Break, Continue};

use ppl_infer::prelude::*;

/// Capitals stand for phrases: a noun or a verb phrase may take a prepositional one, `P`.
const RULES: [(char, [&str; 2], f64); 2] = [('N', ["n", "nP"], 0.7), ('V', ["vN", "vNP"], 0.6)];

/// Gives whether the verb took a prepositional phrase, as in "saw the man [with the telescope]".
fn parse(cx: &mut Context, sentence: &[char]) -> Result<bool, Halt> {
    cx.iterate((String::from("VN"), 0, false), |cx, (mut stack, mut read, mut on_verb)| {
        let Some(symbol) = stack.pop() else {
            return cx.condition(read == sentence.len()).map(|()| Break(on_verb));
        };
        if let Some((_, bodies, first)) = RULES.iter().find(|rule| rule.0 == symbol) {
            let is_short = cx.sample(Bernoulli::new(*first))?;
            on_verb |= symbol == 'V' && !is_short;
            stack.extend(bodies[usize::from(!is_short)].chars().rev());
        } else if symbol == 'P' {
            stack.push_str("Np");
        } else {
            cx.condition(sentence.get(read) == Some(&symbol))?;
            read += 1;
        }
        Ok(Continue((stack, read, on_verb)))
    })
}

fn main() -> Result<(), ppl_infer::Error> {
    for phrases in [1, 10, 1000] {
        let sentence: Vec<char> = format!("nvn{}", "pn".repeat(phrases)).chars().collect();
        let parses = infer(&|cx: &mut Context| parse(cx, &sentence), "enumerate")?;
        let on_verb = parses.probability(|&on_verb| on_verb);
        println!("Of {phrases} phrases, one is the verb's with probability {on_verb:.4}.");
    }
    Ok(())
}
