//! What the nodes of the arena hold.

/// An index into the arena. A rule is named by that of its guard.
pub type NodeId = u32;

/// The start rule's guard.
pub const START: NodeId = 0;

/// Two adjacent symbols.
pub type Digram = (Value, Value);

/// A direction along a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// Two bits of kind and a number: a token's index, a rule's guard, or a guard's count of uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub u32);

impl Value {
    const RULE: u32 = 1 << 30;
    /// The largest number, and the mask for it.
    pub const NUMBER: u32 = Self::RULE - 1;
    /// The guard of a rule with no uses.
    pub const GUARD: Self = Self(2 << 30);
    /// Stands between separate sequences, and is part of no digram.
    pub const BOUNDARY: Self = Self(u32::MAX - 1);
    pub const FREE: Self = Self(u32::MAX);

    #[inline]
    pub fn token(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn rule(guard: NodeId) -> Self {
        Self(Self::RULE | guard)
    }

    #[inline]
    pub fn number(self) -> usize {
        (self.0 & Self::NUMBER) as usize
    }

    #[inline]
    pub fn is_symbol(self) -> bool {
        self.0 < Self::GUARD.0
    }

    #[inline]
    pub fn is_guard(self) -> bool {
        self.0 & !Self::NUMBER == Self::GUARD.0
    }

    #[inline]
    pub fn as_rule(self) -> Option<NodeId> {
        (self.0 & !Self::NUMBER == Self::RULE).then_some(self.0 & Self::NUMBER)
    }
}
