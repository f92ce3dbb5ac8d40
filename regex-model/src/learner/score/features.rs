//! Every feature, with the weight that fitting starts from and shrinks towards.

use super::Landmark;
use super::evidence::Stroke;
use super::prior::{COUNT_FORMS, FAMILIES, ROLES};
use crate::learner::language::{ClassKind, Fault};

/// Receives the features of a pattern.
pub(crate) trait Tally {
    /// Adds `value` to entry `index` of the table `feature`.
    fn add(&mut self, feature: Feature, index: usize, value: f32);

    fn count(&mut self, feature: Feature, index: usize) {
        self.add(feature, index, 1.0);
    }
}

/// The parts of the model, which can be left out one at a time to see what each adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Which kind of user wrote the examples. Without it, all share one set of weights.
    User,
    /// The prior cost of each class, count and group.
    Prior,
    /// The prior's taste in neighbours, and for items that repeat an earlier one.
    Context,
    /// The size principle: a regex that allows less makes each example likelier.
    Size,
    /// How people type within a class.
    Typing,
    /// Whether the positives show the bounds.
    Bounds,
    /// Whether the negatives are near misses.
    Teaching,
    /// Wrong labels.
    Noise,
    /// The chance that the user's regex was not found.
    Coverage,
}

macro_rules! features {
    ($($part:ident { $($(#[$doc:meta])* $name:ident = $start:expr;)* })*) => {
        /// A table of related features.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Feature { $($($(#[$doc])* $name,)*)* }

        impl Feature {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// The weights before fitting, in nats.
            pub const fn start(self) -> &'static [f32] {
                match self { $($(Self::$name => &$start,)*)* }
            }

            pub const fn part(self) -> Part {
                match self { $($(Self::$name => Part::$part,)*)* }
            }
        }
    };
}

const CLASS_COSTS: [f32; ClassKind::COUNT] = [
    -4.5, -4.0, -3.0, -1.5, -7.0, -5.0, -2.0, -2.5, -2.5, -2.5, -3.5, -3.2, -4.5, -4.5, -5.5, -6.0,
    -5.0, -2.5, -4.5, -5.0, -3.5,
];
const COUNT_COSTS: [f32; COUNT_FORMS] =
    [0.0, -2.0, -1.5, -1.0, -1.5, -1.8, -2.0, -2.5, -2.8, -4.5, -4.0, -3.0, -3.5, -4.5, -4.0, -5.5];

const OVERLOOKED: [f32; Landmark::COUNT] = [-0.6, -0.2, -1.0];

features! {
    User {
        /// What the examples look like, whatever the regex.
        Habit = [0.0; 18];
    }
    Coverage {
        /// The log odds that the user's regex is among those found: a constant, and by the log of
        /// the likeliest one's probability and of its size, and when there is no positive.
        Coverage = [1.5, 0.0, 0.0, -2.0];
    }
    Prior {
        /// A class, by kind.
        Class = CLASS_COSTS;
        /// A character that a class lists: punctuation or not, in a set, an extension or an exception.
        Member = [-2.0, -2.8, -2.2, -4.5, -2.5, -5.0];
        /// A set of two, of three, or of more.
        SetSize = [0.0; 3];
        /// A range that starts at `0`, `1` or `a`, and a range of letters.
        RoundRange = [1.5, -2.5];
        /// The form of a count.
        Count = COUNT_COSTS;
        /// The form of a count, by what it counts.
        CountOf = [0.0; ROLES * COUNT_FORMS];
        /// The logarithm of a large bound: exact, lower or upper.
        LargeBound = [-0.5, -1.5, -0.7];
        /// An optional group, a repeated group, a list or a choice.
        Group = [-1.0, -3.5, -1.5, -2.5];
        /// A branch after the second.
        Branch = [-1.0];
        /// A group inside a group, and a repeated group whose rounds have no clear end.
        Nesting = [-1.0, -3.0];
        /// What people seldom write: a repeated group of one run, a free count in a repeated group,
        /// a large count of a wide or ragged class, and each listed character after the third.
        Oddity = [-4.0, -2.0, -6.0, -1.0];
        /// A list whose element may be empty, is a list too, or holds a choice.
        OddList = [-4.0, -3.0, -2.0];
        /// A bracket without its partner.
        Unpaired = [-1.5];
    }
    Context {
        /// An item that repeats an earlier one, by role. It pays nothing else to the prior.
        Copy = [-3.5, -1.5, -2.5, -2.5, -2.5, -2.5, -3.0, -3.0, -3.0, -3.0];
        /// A branch that spells an earlier one in another case. It pays nothing else to the prior.
        OtherCase = [0.0];
        /// A class that an earlier item has too, by family.
        SameClass = [0.0; FAMILIES];
        /// The roles of two neighbours, or of an item and the end of the pattern.
        Neighbours = [0.0; (ROLES + 1) * (ROLES + 1)];
        /// Neighbours that share characters: by which is wider, whether one is literal, and how
        /// many have a free count.
        Overlap = [-0.7; 3 * 2 * 3];
        /// The number of items at the top.
        Length = [0.0; 7];
        /// The number of items in an optional group, a repeated group, a list or a choice.
        InnerLength = [0.0; 4 * 3];
        /// A pattern that only lists words: once, and for each word, letter and other character.
        Listing = [-6.0, -1.5, -2.8, -3.2];
        /// The classes that are not literals, beyond the third and beyond the sixth.
        Intricacy = [0.0; 2];
        /// Those beyond the first two, in a pattern that gives up on some of the text.
        Patchy = [-0.3];
        /// Of those, the ones between the text given up on and a word: before it, and after it.
        Fringe = [-0.7; 2];
        /// A set of one letter in both cases.
        EitherCase = [1.5];
        /// Two branches that differ in their classes alone, and two that are plain words.
        Parallel = [2.0, 1.0];
    }
    Size {
        /// The log of the number of characters to choose from, for each kind of stroke.
        Choice = [-0.7, -0.3, -0.4, -0.4];
        /// A stroke that a class, and not a literal, has to explain.
        Stroke = [0.0; Stroke::COUNT];
        /// The log of the number of blocks to choose from: at a start, a switch, or a stay.
        BlockChoice = [-0.7, -0.7, -0.1];
        /// The log of the number of counts to choose from, for each use and each distinct count.
        CountChoice = [-0.4, -0.3];
        /// An unbounded count: its uses, its distinct counts, and the log of each one's excess.
        OpenCount = [-0.5, -0.3, -0.4];
        /// The log of the number of branches, for each use.
        BranchChoice = [-0.6];
        /// A use of an optional item.
        OptionalUse = [-0.4];
    }
    Typing {
        /// A switch of block within a run.
        Switch = [-0.5];
        /// A class by family, by how many distinct characters it matched, and in how many uses.
        Variety = [0.0; 4 * 4 * 4];
        /// A block of a class that no example uses, by family; then times the log of its uses.
        UnseenBlock = [-0.5, -0.5, -0.2, -0.2];
        /// A wide class, by how many blocks it matched, and whether punctuation was one.
        SeenBlocks = [0.0; 4 * 2];
        /// A listed character that no example uses.
        UnseenMember = [-5.5];
        /// A class whose every use starts, or ends, with one character; times the log of its uses.
        ConstantEdge = [0.0; 2];
        /// The share of positives in which two items meet inside a number, and inside a word: by
        /// whether the first and the second are literal.
        Seam = [0.0; 2 * 4];
        /// The seams inside numbers again, times the positives beyond the first few: a long column
        /// has room to spell out the ranges of its digits, which is seldom wanted.
        NumberSeam = [0.0; 4];
        /// The characters of each kind of landmark that a class matches, times the log of the
        /// number of positives.
        Overlooked = OVERLOOKED;
        /// Each item past a dozen that has only one use to speak for it.
        Unsupported = [-3.0];
        /// An item that only one of several positives uses: a literal, a class.
        OneOff = [-0.5; 2];
        /// Punctuation that a class matches in every use, times the log of its uses.
        SharedMark = [-0.5];
        /// A pattern that only lists words, times how often the positives repeat.
        Repeats = [1.0];
        /// A literal, by family and by how many uses it has.
        LiteralUses = [0.0; 2 * 4];
    }
    Bounds {
        /// A lower bound that no example attains, by bound; then the log of the gap.
        LowerUnattained = [-0.5, -0.3, -1.5, -0.5];
        /// An upper bound that no example attains; then the log of the gap.
        UpperUnattained = [-1.5, -1.0];
        /// The longest run of an unbounded count.
        Longest = [0.0; 2 * 6];
        /// How far the counts spread, for a bounded and an unbounded count.
        Spread = [0.0; 2 * 6];
        /// A free count that never varies: times its uses, and times their log.
        NeverVaries = [-0.1, -0.5];
        /// A class, or a group, that may repeat and never does.
        NeverRepeats = [-0.5, -2.0];
        /// An exact count of a class, a literal, small letters or a group, by how many uses it has.
        ExactUses = [0.0; 4 * 4];
        /// An optional item that is never left out, an item that is never used, a branch that is
        /// used once, and one that never is.
        Unshown = [-1.5, -3.0, -0.7, -6.0];
    }
    Teaching {
        /// A negative with one fault, by fault, in a literal and elsewhere.
        NearMiss = [0.4; 2 * Fault::COUNT];
        /// The same, for the first negative to show that fault in that item.
        Lesson = [0.4; 2 * Fault::COUNT];
        /// A bound of a free count that a negative crosses by one: lower, upper.
        Crossed = [0.5; 2];
        /// The share of the negatives that have one fault.
        NearShare = [0.5];
        /// Without positives, a near miss stands in for one: it counts once, by the nats that the
        /// pattern's classes save on its characters, and by the pattern's free counts.
        StandIn = [3.0, 0.4, -1.0];
    }
    Noise {
        /// A positive that the pattern rejects.
        MissedPositive = [-7.0];
        /// A negative that the pattern accepts.
        AcceptedNegative = [-7.0];
        /// A mistake after the first.
        FurtherMistake = [-3.0];
        /// A character of a rejected positive.
        StrayStroke = [-2.8, -1.2, -1.5, -1.5];
    }
}

impl Feature {
    const OFFSETS: [usize; Self::ALL.len() + 1] = {
        let mut offsets = [0; Self::ALL.len() + 1];
        let mut table = 0;
        while table < Self::ALL.len() {
            offsets[table + 1] = offsets[table] + Self::ALL[table].len();
            table += 1;
        }
        offsets
    };

    /// The number of features in all the tables.
    pub const TOTAL: usize = Self::OFFSETS[Self::ALL.len()];

    pub const fn len(self) -> usize {
        self.start().len()
    }

    /// The most that fitting may make a weight. A cost that grows with the examples has to stay
    /// a cost, or more examples would favour a looser regex.
    pub fn ceiling(self) -> f32 {
        match self {
            Self::Choice | Self::NeverVaries => -0.02,
            Self::Listing | Self::Member | Self::StrayStroke => -0.3,
            Self::Unsupported => -3.0,
            Self::Overlooked | Self::Fringe | Self::NumberSeam => 0.0,
            _ if self.part() == Part::Size => 0.0,
            _ => f32::INFINITY,
        }
    }

    /// The place of this table's entry `index` among all the features.
    #[inline]
    pub fn at(self, index: usize) -> usize {
        debug_assert!(index < self.len(), "{self:?} has no entry {index}");
        Self::OFFSETS[self as usize] + index
    }

    /// Every table's every entry, in order.
    pub fn entries() -> impl Iterator<Item = (Self, usize)> {
        Self::ALL.iter().flat_map(|&table| (0..table.len()).map(move |index| (table, index)))
    }
}
