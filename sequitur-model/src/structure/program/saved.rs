//! A block as it is stored: flat, since readers of JSON refuse deep nesting.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Block, Count, Item};

/// Far deeper than a tidy program, and shallow enough for any stack.
const MAX_DEPTH: usize = 400;

/// An item is followed by its blocks, each up to its `End`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Token(u32),
    Call(usize),
    Choice(usize),
    Loop(Count),
    End,
}

pub fn serialize<S: Serializer>(block: &[Item], serializer: S) -> Result<S::Ok, S::Error> {
    let mut words = Vec::new();
    write(block, &mut words);
    words.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Block, D::Error> {
    let mut words = Vec::deserialize(deserializer)?.into_iter();
    let block = read(&mut words, 0).filter(|_| words.len() == 0);
    block.ok_or_else(|| D::Error::custom("the structure is damaged: a rule is not well nested"))
}

fn write(block: &[Item], words: &mut Vec<Word>) {
    for item in block {
        words.push(match *item {
            Item::Token(token) => Word::Token(token),
            Item::Call(rule) => Word::Call(rule),
            Item::Choice(ref arms) => Word::Choice(arms.len()),
            Item::Loop(_, count) => Word::Loop(count),
        });
        item.blocks().iter().for_each(|inner| write(inner, words));
    }
    words.push(Word::End);
}

fn read(words: &mut impl Iterator<Item = Word>, depth: usize) -> Option<Block> {
    let mut block = Block::new();
    loop {
        block.push(match words.next().filter(|_| depth < MAX_DEPTH)? {
            Word::Token(token) => Item::Token(token),
            Word::Call(rule) => Item::Call(rule),
            Word::Choice(0) => return None,
            Word::Choice(arms) => {
                Item::Choice((0..arms).map(|_| read(words, depth + 1)).collect::<Option<_>>()?)
            }
            Word::Loop(count) => Item::Loop(read(words, depth + 1)?, count),
            Word::End => return Some(block),
        });
    }
}
