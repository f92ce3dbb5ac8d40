use sequitur_model::structure::{
    MAX_DISTINCT_TOKENS, MAX_TOKENS, StructureError, StructureLearner,
};

use super::{accepts, grammar};

fn push(learner: &mut StructureLearner<char>, text: &str) {
    for token in text.chars() {
        if token == '\n' { learner.end_sequence() } else { learner.push(token) }.unwrap();
    }
}

#[test]
fn the_structure_explains_the_input_after_every_push() {
    let (text, mut learner) = ("aaabaaabaaabccaaab", StructureLearner::new());
    for end in 1..=text.len() {
        push(&mut learner, &text[end - 1..end]);
        assert!(accepts(learner.structure().unwrap(), &text[..end]));
    }
}

#[test]
fn hindsight_undoes_a_fixed_count_and_an_equivalence() {
    let mut learner = StructureLearner::new();
    push(&mut learner, &"abbbbc\n".repeat(4));
    assert_eq!(grammar(learner.structure().unwrap()), "S → a b{4} c\n");
    push(&mut learner, "abc\nabbbbbbc\nabbc\n");
    assert_eq!(grammar(learner.structure().unwrap()), "S → a b+ c\n");

    let mut learner = StructureLearner::new();
    push(&mut learner, "ax\nay\nbx\n");
    assert!(accepts(learner.structure().unwrap(), "by"));
    push(&mut learner, &"ax\nay\nbx\n".repeat(40));
    assert!(!accepts(learner.structure().unwrap(), "by"));
}

#[test]
fn an_unfinished_sequence_counts_only_once_it_departs() {
    let mut learner = StructureLearner::new();
    push(&mut learner, "abc\nabc\nab");
    assert!(!accepts(learner.structure().unwrap(), "ab"));
    push(&mut learner, "d");
    assert!(accepts(learner.structure().unwrap(), "abd"));
}

#[test]
fn every_transformation_can_be_vetoed_and_stays_so() {
    let traces = "pxyyqamxyz\npxyqbmxyyyzz\npxyyyqamxyy\npxyqbmxyz\n".repeat(3);
    let mut original = StructureLearner::new().with_effort(0.02);
    push(&mut original, &traces);
    let made = original.structure().unwrap().transformations();
    assert!(made.len() >= 4, "{made:?}");
    let mut all_vetoed = original.clone();
    for transformation in made {
        let mut learner = original.clone();
        for learner in [&mut learner, &mut all_vetoed] {
            learner.veto(transformation.clone());
            push(learner, "pxyqamxy\n");
            let structure = learner.structure().unwrap();
            assert!(!structure.transformations().contains(&transformation));
            assert!(traces.lines().all(|trace| accepts(structure, trace)));
        }
    }
}

#[test]
fn limits_are_refusals() {
    let mut learner = StructureLearner::new();
    assert_eq!(learner.structure().unwrap_err(), StructureError::NoSequences);
    (0..MAX_DISTINCT_TOKENS).try_for_each(|token| learner.push(token)).unwrap();
    assert_eq!(learner.push(usize::MAX), Err(StructureError::TooManyDistinctTokens));
    (MAX_DISTINCT_TOKENS..MAX_TOKENS).try_for_each(|_| learner.push(0)).unwrap();
    assert_eq!(learner.push(0), Err(StructureError::TooManyTokens));
}
