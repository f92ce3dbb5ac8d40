use regex_model::Examples;
use regex_model::learner::fit::{Case, Task, fit};
use regex_model::learner::{UserKind, Weights, learn_with};

#[test]
fn fitted_weights_carry_a_habit_over_to_a_new_target() {
    // This user shows runs of three and four, and always means two or more.
    let task = |letter: &str| Task {
        examples: Examples::new([letter.repeat(3), letter.repeat(4)], ["0"]).unwrap(),
        target: format!("{letter}{{2,}}").parse().unwrap(),
        kind: UserKind::Teacher,
    };
    let mut cases = ["a", "b", "c", "d", "e", "f"].map(|letter| Case::new(task(letter)));
    for case in &mut cases {
        case.gather(&Weights::unfitted(), None).unwrap();
    }
    let unseen = task("z");
    let finds_it = |weights: &Weights| {
        let answer = learn_with(weights, &unseen.examples, 1, None).unwrap();
        unseen.judge()(&answer.candidates[0].regex)
    };
    assert!(!finds_it(&Weights::unfitted()));
    assert!(finds_it(&fit(&cases.each_ref(), None)));
}
