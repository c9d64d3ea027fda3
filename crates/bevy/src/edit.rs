//! Edits, as messages.

use bevy::prelude::*;
use escarp::{Edit, Edited, Terrain};

use crate::{LoadedTerrain, TerrainError};

type Change = dyn Fn(&Terrain) -> Result<Edited, escarp::Error> + Send + Sync;

/// Asks for an edit, in world space. Pictures and queries follow in the same frame, and colliders in the next.
///
/// On a terrain that streams, an edit waits for its ground if that is not in memory.
#[derive(Message)]
pub struct EditTerrain {
    terrain: Entity,
    change: Box<Change>,
}

/// What came of an [`EditTerrain`].
#[derive(Message, Debug)]
pub struct TerrainEdited {
    /// The entity that it named.
    pub terrain: Entity,
    /// What it changed. That is left empty for an undo or a redo.
    pub result: Result<Edited, TerrainError>,
}

impl EditTerrain {
    /// One edit, which is one step to undo.
    pub fn new(terrain: Entity, edit: Edit<'static>) -> Self {
        Self::with(terrain, move |terrain| terrain.edit(&edit))
    }

    /// For an edit that borrows, such as a road or a stamp, or to [extend](Terrain::extend_edit) a stroke.
    pub fn with(
        terrain: Entity,
        change: impl Fn(&Terrain) -> Result<Edited, escarp::Error> + Send + Sync + 'static,
    ) -> Self {
        Self { terrain, change: Box::new(change) }
    }

    /// Takes back the last edit, if there is one.
    pub fn undo(terrain: Entity) -> Self {
        Self::with(terrain, |terrain| terrain.undo().map(|_| Edited::default()))
    }

    /// Makes again the last that was taken back.
    pub fn redo(terrain: Entity) -> Self {
        Self::with(terrain, |terrain| terrain.redo().map(|_| Edited::default()))
    }
}

pub(crate) fn apply(
    mut edits: MessageReader<EditTerrain>,
    mut results: MessageWriter<TerrainEdited>,
    terrains: Query<&LoadedTerrain>,
) {
    for &EditTerrain { terrain, ref change } in edits.read() {
        let loaded = terrains.get(terrain).map_err(|_| TerrainError::NotLoaded(terrain));
        let result = loaded.and_then(|loaded| Ok(change(loaded)?));
        if let Err(error) = &result {
            warn!("An edit was refused: {error}");
        }
        results.write(TerrainEdited { terrain, result });
    }
}
