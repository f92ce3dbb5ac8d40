//! Cuts an input into numbered tokens.
//!
//! A [`TokenReader`] streams them as [`TokenOptions`] say, and a [`Corpus`] holds them all.
//!
//! ```
//! use ppl_input::Input;
//! use sequitur_model::tokens::{Field, TokenKind, TokenOptions, TokenReader};
//!
//! let log = "time,user,action\n1,ann,open\n2,bob,open\n3,ann,save\n";
//! let options = TokenOptions {
//!     kind: TokenKind::Lines,
//!     field: Some(Field::Column("action".into())),
//!     group_by: Some("user".into()),
//!     ..TokenOptions::default()
//! };
//! let corpus = TokenReader::new(Input::from_bytes("log", log), &options)?.into_corpus()?;
//! assert_eq!(corpus.sequences().collect::<Vec<_>>(), [&[0, 1][..], &[0]]);
//! assert_eq!((corpus.vocabulary.text(1), corpus.line_of(1)), ("save", 4));
//! # Ok::<(), sequitur_model::tokens::TokenError>(())
//! ```

mod corpus;
mod error;
mod json;
mod lines;
mod options;
mod parse;
mod reader;
mod records;
mod split;

pub use corpus::Corpus;
pub use error::TokenError;
pub use lines::LineMap;
pub use options::{Field, TokenOptions};
pub use parse::Parse;
pub use reader::{MAX_TOKENS, MAX_VOCABULARY_BYTES, Run, Token, TokenReader};

pub use crate::{TokenId, TokenKind, Vocabulary};
