//! The version of a stored format.

use serde::{Deserialize, Serialize};

/// Stored as the number `N`. Any other is refused as soon as it is read, before the fields that
/// another version may lay out differently can cause a vaguer error.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Version<const N: u32>;

impl<const N: u32> From<Version<N>> for u32 {
    fn from(_: Version<N>) -> Self {
        N
    }
}

impl<const N: u32> TryFrom<u32> for Version<N> {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        let refusal = || format!("it has version {found}, and only version {N} can be read");
        (found == N).then_some(Self).ok_or_else(refusal)
    }
}
