//! Numbers for tokens.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// What one token is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TokenKind {
    /// A Unicode character. Every line end is the one token `\n`.
    #[default]
    Chars,
    /// A byte, exactly as saved. Its text is the character of that number.
    Bytes,
    /// A stretch without white space.
    Words,
    /// A line without its end, or the whole of a field.
    Lines,
}

/// A token's number in its [`Vocabulary`]: 0, 1, 2 and so on, in order of first appearance.
pub type TokenId = u32;

/// The distinct tokens met so far.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    kind: TokenKind,
    texts: IndexSet<Box<str>, FxBuildHasher>,
    /// A short cut for the first 256 characters.
    latin: Box<[Option<TokenId>; 256]>,
    text_bytes: usize,
}

impl Vocabulary {
    /// An empty vocabulary for tokens of this kind.
    #[must_use]
    pub fn new(kind: TokenKind) -> Self {
        Self { kind, texts: IndexSet::default(), latin: Box::new([None; 256]), text_bytes: 0 }
    }

    /// What its tokens are.
    #[must_use]
    pub fn kind(&self) -> TokenKind {
        self.kind
    }

    /// The number of distinct tokens.
    #[must_use]
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether it has no tokens.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// A token's number, which is the next free one if it is new.
    pub fn intern(&mut self, text: &str) -> TokenId {
        self.get(text).unwrap_or_else(|| {
            self.text_bytes += text.len();
            self.texts.insert_full(text.into()).0 as TokenId
        })
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.text_bytes + 64 * self.len()
    }

    #[inline]
    pub(crate) fn intern_char(&mut self, character: char) -> TokenId {
        match self.latin.get(character as usize) {
            Some(&Some(token)) => token,
            _ => self.intern_rare_char(character),
        }
    }

    fn intern_rare_char(&mut self, character: char) -> TokenId {
        let token = self.intern(character.encode_utf8(&mut [0; 4]));
        if let Some(slot) = self.latin.get_mut(character as usize) {
            *slot = Some(token);
        }
        token
    }

    /// A token's number, if it has been met.
    #[must_use]
    pub fn get(&self, text: &str) -> Option<TokenId> {
        self.texts.get_index_of(text).map(|index| index as TokenId)
    }

    /// A token's text.
    ///
    /// # Panics
    /// If the number is not from this vocabulary.
    #[must_use]
    pub fn text(&self, token: TokenId) -> &str {
        &self.texts[token as usize]
    }

    /// The escape for a byte beyond ASCII, whose text would show a character that is not there.
    pub(crate) fn high_byte(&self, token: TokenId) -> Option<String> {
        let first = self.text(token).chars().next()?;
        (self.kind == TokenKind::Bytes && !first.is_ascii())
            .then(|| (first as u8).escape_ascii().to_string())
    }

    /// What stands between two tokens in running text: nothing, a space or a line end.
    #[must_use]
    pub fn separator(&self) -> &'static str {
        match self.kind {
            TokenKind::Chars | TokenKind::Bytes => "",
            TokenKind::Words => " ",
            TokenKind::Lines => "\n",
        }
    }

    /// Tokens as running text.
    pub fn join<'a>(&self, tokens: impl IntoIterator<Item = &'a TokenId>) -> String {
        let texts: Vec<_> = tokens.into_iter().map(|&token| self.text(token)).collect();
        texts.join(self.separator())
    }
}
