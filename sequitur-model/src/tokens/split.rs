//! Cuts text into tokens.

use std::borrow::Cow;

use regex::Regex;

use super::{TokenId, TokenKind, TokenOptions, Vocabulary};

/// UUIDs, hexadecimal numbers and ids, and decimal numbers with any dotted parts.
const NUMBER: &str = r"(?xi-u)
    \b (?: [0-9a-f]{8} (?: -[0-9a-f]{4} ){3} -[0-9a-f]{12} | 0x[0-9a-f]+ | [0-9a-f]{8,} ) \b
    | [0-9]+ (?: \.[0-9]+ )*";

pub struct Splitter {
    kind: TokenKind,
    keeps_line_ends: bool,
    number: Option<Regex>,
    /// The start of a word whose end has not arrived.
    partial_word: String,
}

impl Splitter {
    pub fn new(options: &TokenOptions) -> Self {
        let number = || Regex::new(NUMBER).expect("the pattern is valid");
        Self {
            kind: options.kind,
            keeps_line_ends: !options.each_line,
            number: options.mask_numbers.then(number),
            partial_word: String::new(),
        }
    }

    pub fn split_bytes(&self, bytes: &[u8], vocabulary: &mut Vocabulary, out: &mut Vec<TokenId>) {
        let bytes = bytes.strip_suffix(b"\n").filter(|_| !self.keeps_line_ends).unwrap_or(bytes);
        out.extend(bytes.iter().map(|&byte| vocabulary.intern_char(byte.into())));
    }

    pub fn split(
        &mut self,
        text: &str,
        ends_line: bool,
        vocabulary: &mut Vocabulary,
        out: &mut Vec<TokenId>,
    ) {
        let text = self.number.as_ref().map_or(Cow::Borrowed(text), |it| it.replace_all(text, "#"));
        match self.kind {
            TokenKind::Chars | TokenKind::Bytes => {
                out.extend(text.chars().map(|character| vocabulary.intern_char(character)));
                if ends_line && self.keeps_line_ends {
                    out.push(vocabulary.intern_char('\n'));
                }
            }
            TokenKind::Lines => out.push(vocabulary.intern(&text)),
            TokenKind::Words => {
                let mut words = text.split(char::is_whitespace);
                let unfinished = if ends_line { None } else { words.next_back() };
                for word in words {
                    if !self.partial_word.is_empty() {
                        self.partial_word.push_str(word);
                        self.finish(vocabulary, out);
                    } else if !word.is_empty() {
                        out.push(vocabulary.intern(word));
                    }
                }
                self.partial_word.extend(unfinished);
            }
        }
    }

    /// The length in bytes of the word that is still arriving.
    pub fn held_back(&self) -> usize {
        self.partial_word.len()
    }

    /// Gives the word that was still arriving, if any.
    pub fn finish(&mut self, vocabulary: &mut Vocabulary, out: &mut Vec<TokenId>) {
        if !self.partial_word.is_empty() {
            out.push(vocabulary.intern(&self.partial_word));
            self.partial_word.clear();
        }
    }
}
