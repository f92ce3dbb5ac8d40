//! From offsets to line numbers, and back.

/// Consecutive lines that have the same number of tokens, so that a log of any length may need one.
#[derive(Clone, Copy, Debug)]
struct Block {
    offset: u64,
    line: u64,
    tokens_a_line: u64,
}

impl Block {
    fn line_of(self, offset: u64) -> u64 {
        self.line + (offset - self.offset) / self.tokens_a_line
    }
}

/// The line of each token, by its offset from the start of the first sequence. Over several
/// inputs the lines are numbered on, and [`place`](Self::place) tells them apart again.
#[derive(Clone, Debug, Default)]
pub struct LineMap {
    blocks: Vec<Block>,
    length: u64,
    /// The name of each input, and the number of the last line before it.
    pub(super) files: Vec<(String, u64)>,
}

impl LineMap {
    /// Records that the next `count` tokens are on `line`.
    pub fn push(&mut self, count: usize, line: u64) {
        let block = Block { offset: self.length, line, tokens_a_line: count as u64 };
        let continues = |last: &Block| {
            last.tokens_a_line == block.tokens_a_line && last.line_of(block.offset) == line
        };
        if count > 0 && !self.blocks.last().is_some_and(continues) {
            self.blocks.push(block);
        }
        self.length += count as u64;
    }

    /// The line of the token at `offset`, counted from 1. Past the end, it is the last token's.
    #[must_use]
    pub fn line_of(&self, offset: u64) -> u64 {
        let offset = offset.min(self.length.saturating_sub(1));
        let blocks = self.blocks.partition_point(|block| block.offset <= offset);
        self.blocks[..blocks].last().map_or(1, |block| block.line_of(offset))
    }

    /// The input that `line` lies in, if there are several, and its number there.
    #[must_use]
    pub fn place(&self, line: u64) -> (Option<&str>, u64) {
        match &self.files[..self.files.partition_point(|&(_, before)| before < line)] {
            [.., (name, before)] if self.files.len() > 1 => (Some(name), line - before),
            _ => (None, line),
        }
    }

    /// The offset of the first token on `line`, or else on the next line that has one.
    #[must_use]
    pub fn offset_of(&self, line: u64) -> Option<u64> {
        let ends = self.blocks.iter().skip(1).map(|next| next.offset).chain([self.length]);
        let candidates = self.blocks.iter().zip(ends).filter_map(|(block, end)| {
            let line = line.max(block.line);
            (line <= block.line_of(end - 1))
                .then(|| (line, block.offset + (line - block.line) * block.tokens_a_line))
        });
        candidates.min().map(|(_, offset)| offset)
    }
}
