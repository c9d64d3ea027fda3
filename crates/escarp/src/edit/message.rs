//! What peers send each other. `docs/network.md` has the format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::bounded;
use super::draft::Draft;
use super::history::Values;
use super::operation::{Operation, Strip};
use super::patch::{Patch, Place};

const VERSION: u8 = 1;
const MOST_BYTES: usize = 256 << 20;
/// More than a message takes besides its values.
const ENVELOPE_BYTES: usize = 64;
/// In one message, and waiting for their ground.
pub(super) const MOST_TILES: usize = 1 << 16;
/// Enough for every object and clearing that a terrain can hold.
pub(super) const MOST_ALTERATIONS: usize = 1_100_000;

/// Why a peer's bytes are refused. The terrain is then as it was, unless it has [diverged](Self::Diverged) for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// It has been applied already, and can be ignored.
    #[error("change {0} has been applied already")]
    Repeated(u64),
    /// Others must come first. Apply those, or [join](crate::Terrain::join) again.
    #[error("change {found} came before change {expected}")]
    Missed {
        /// The number of the next change.
        expected: u64,
        /// The number of this one.
        found: u64,
    },
    /// The change with this number was made on other ground, or after other changes. [Join](crate::Terrain::join) again.
    #[error("change {0} was made on other ground, or after other changes, than this terrain has")]
    Diverged(u64),
    /// The peer's map has another size, exaggeration or heights.
    #[error("the peer has another map: all must open the same pack, or the same heightmap whole, at one exaggeration")]
    DifferentBase,
    /// Too many changes are waiting for their ground. Apply it again later.
    #[error("too many changes are waiting for their ground to load")]
    Backlog,
    /// It is over a limit.
    #[error("a message may take at most 256 MiB and 65,536 tiles, and the edits that peers make 1 GiB of memory")]
    TooLarge,
    /// It is of a version that this Escarp does not read.
    #[error("the message is of version {0}, and this Escarp reads version {VERSION}")]
    Version(u8),
    /// A state was given where a change belongs, or the other way round.
    #[error("`join` takes a state, and `apply_change` a change")]
    WrongKind,
    /// It is damaged or cut off, or asks for an edit that no terrain would make.
    #[error("the message is damaged, or asks for an impossible edit")]
    Damaged,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Message<'a> {
    /// Of this change, counted from 1. A state has that of the last change in it.
    pub number: u64,
    /// The checksum of the change before, which makes a hash chain. A state has that of the last change in it.
    pub link: [u8; 8],
    pub body: Body<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body<'a> {
    Operation {
        operation: Cow<'a, Operation>,
        /// For each tile that it changes.
        #[serde(deserialize_with = "bounded::list::<_, _, MOST_TILES>")]
        shares: Vec<Share>,
    },
    Values(Cow<'a, Values>),
    /// Puts everything else back to the base.
    Replace(Cow<'a, Values>),
    /// The same, for a peer that joins.
    State {
        base: Fingerprint,
        values: Cow<'a, Values>,
    },
}

/// What an operation does to one tile.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Share {
    pub place: Place,
    /// Sets the samples that the operation alone would get wrong.
    pub correction: Patch,
    /// The [`check_of`] the result.
    pub check: u32,
}

impl<'a> Body<'a> {
    /// A change that gave these `values`: as the operation that it was, if it was one.
    pub fn of_edit(operation: Option<&'a Operation>, values: &'a Values) -> Self {
        let Some(operation) = operation else { return Self::Values(Cow::Borrowed(values)) };
        let share =
            |(place, patch): &(_, _)| Share { place: *place, correction: Patch::default(), check: check_of(patch) };
        Self::Operation { operation: Cow::Borrowed(operation), shares: values.ground.iter().map(share).collect() }
    }

    /// The undo of `operation`, which `draft` has made and which gave these `values`: as the opposite operation and
    /// its few errors of rounding, which is predictive coding. `None` if it has no opposite.
    pub fn of_undo(operation: &Operation, draft: &Draft, values: &Values) -> Option<Self> {
        let (opposite, layout) = (operation.opposite()?, draft.before.layout());
        let strips = Strip::by_tile(layout, opposite.strips(layout).ok()?);
        let share = |&(place, ref patch): &(Place, Patch)| {
            let strip = strips.get(&place)?.first()?;
            let mut predicted = draft.before.block(strip.area);
            opposite.apply(&draft.before, strip, &mut predicted);
            let correction = Patch::between(place, &predicted, &draft.pyramid.block(strip.area));
            Some(Share { place, correction, check: check_of(patch) })
        };
        let shares = values.ground.iter().map(share).collect::<Option<_>>()?;
        Some(Self::Operation { operation: Cow::Owned(opposite), shares })
    }

    /// Its bytes in a message.
    pub fn size(&self) -> usize {
        postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default()).unwrap_or(usize::MAX)
    }
}

/// Refuses values that no peer would take in one message.
pub(super) fn check_fit(values: &Values) -> Result<(), ChangeError> {
    let fits = values.ground.len() <= MOST_TILES
        && values.objects.len() <= MOST_ALTERATIONS
        && Body::Values(Cow::Borrowed(values)).size() <= MOST_BYTES - ENVELOPE_BYTES;
    if fits { Ok(()) } else { Err(ChangeError::TooLarge) }
}

/// Tells bases apart.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// Of the size, the cells and the exaggeration.
    pub shape: u64,
    /// Of the probes, unless the overview has failed to load.
    pub heights: Option<u64>,
}

impl Message<'_> {
    /// Its bytes, and its checksum, which they end with.
    pub fn encode(&self) -> (Vec<u8>, u64) {
        let mut bytes = postcard::to_extend(self, vec![VERSION]).expect("every list in a message has a length");
        let checksum = hash(&bytes);
        bytes.extend(checksum.to_le_bytes());
        (bytes, checksum)
    }

    /// The message, and its checksum.
    pub fn decode(bytes: &[u8]) -> Result<(Self, u64), ChangeError> {
        if bytes.len() > MOST_BYTES {
            return Err(ChangeError::TooLarge);
        }
        if let Some(&other) = bytes.first().filter(|&&version| version != VERSION) {
            return Err(ChangeError::Version(other));
        }
        let Some((summed @ [_, fields @ ..], &checksum)) = bytes.split_last_chunk() else {
            return Err(ChangeError::Damaged);
        };
        let checksum = u64::from_le_bytes(checksum);
        if checksum != hash(summed) && !cfg!(fuzzing) {
            return Err(ChangeError::Damaged);
        }
        match postcard::take_from_bytes(fields) {
            Ok((message, [])) => Ok((message, checksum)),
            _ => Err(ChangeError::Damaged),
        }
    }
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    XxHash64::oneshot(0, bytes)
}

/// Tells whether an operation changed a tile here as it did for its author.
pub(super) fn check_of(patch: &Patch) -> u32 {
    hash(patch.as_bytes()) as u32
}
