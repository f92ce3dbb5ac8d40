//! Structure, L-systems and prediction, through the public interface.

mod learning;
mod lsystems;
mod online;
mod prediction;
mod processes;
mod programs;
mod views;

use sequitur_model::structure::Structure;

fn learn(sequences: impl IntoIterator<Item = impl AsRef<str>>) -> Structure<char> {
    let characters = |sequence: &str| sequence.chars().collect::<Vec<_>>();
    Structure::learn(sequences.into_iter().map(|sequence| characters(sequence.as_ref()))).unwrap()
}

fn grammar(structure: &Structure<char>) -> String {
    structure.outline(char::to_string).join_characters().to_string()
}

fn accepts(structure: &Structure<char>, sequence: &str) -> bool {
    structure.check(&sequence.chars().collect::<Vec<_>>()).unwrap().is_accepted()
}
