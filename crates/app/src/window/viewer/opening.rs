//! Opens what the user picks or drops, saves under another name, and takes up what has loaded.

use std::path::{Path, PathBuf};

use anyhow::Result;
use escarp::{Pilot, PilotMode, Terrain};

use super::Viewer;
use crate::files;
use crate::window::dialogs::FileKind;
use crate::window::inspector::Inspector;
use crate::window::look::carried;
use crate::window::stage::Change;
use crate::window::tabs::Task;

const INPUT: FileKind = FileKind { title: "Open a heightmap, a world or a pack", name: "Terrain", extensions: &[] };
const WORLD: FileKind = FileKind { title: "Save the world", name: "World file", extensions: &["toml"] };

impl Viewer {
    pub(super) fn ask_what_to_open(&mut self) {
        self.work.dialogs.open(&INPUT);
    }

    pub(super) fn ask_where_to_save(&mut self) {
        let scene = &self.work.stage.scene;
        let name = if scene.args.source.inputs.is_empty() { "landscape".into() } else { scene.name() };
        self.work.dialogs.save(&WORLD, &Path::new(&name).with_extension("toml").to_string_lossy());
    }

    /// Call each frame.
    pub(super) fn follow_files(&mut self) {
        if let Some(path) = self.work.dialogs.take(&WORLD) {
            self.save_as(&path).unwrap_or_else(|error| self.work.news.fail(error));
        }
        let mut inputs = std::mem::take(&mut self.dropped);
        inputs.extend(self.work.dialogs.take_all(&INPUT).unwrap_or_default());
        inputs.retain(|path| !self.offer_to_tabs(path));
        if !inputs.is_empty() {
            self.work.stage.open(inputs).unwrap_or_else(|error| self.work.news.fail(error));
        }
        let old = self.work.terrain().clone();
        let change = self.work.stage.update();
        self.inspector.iter_mut().filter(|_| change.is_some()).for_each(Inspector::forget);
        match change {
            Some(Change::Opened) => {
                self.tabs.measure.keeps_detail = std::mem::take(&mut self.tabs).measure.keeps_detail;
                self.restart_tour();
                self.work.news.tell(format!("Opened {}", self.work.stage.scene.name()));
                self.settle_in();
            }
            Some(Change::Reloaded) => {
                self.carry_camera(&old);
                self.work.news.tell(format!("Reloaded {}", self.work.stage.scene.name()));
            }
            Some(Change::Failed(error)) => self.work.news.fail(error),
            None => {}
        }
    }

    /// For files that have just been opened.
    pub(super) fn settle_in(&mut self) {
        self.work.stage.scene.args.source.inputs.first().inspect(|input| self.work.dialogs.start_beside(input));
        self.look_for_lost_work();
    }

    fn offer_to_tabs(&mut self, path: &Path) -> bool {
        let taker = Task::ALL.into_iter().find(|&task| self.tabs.of(task).dropped(path, &mut self.work));
        taker.inspect(|&task| self.tabs.show(task)).is_some()
    }

    fn restart_tour(&mut self) {
        self.work.pilot = Pilot::new(self.work.terrain(), &self.work.stage.scene.tour);
        self.frozen = None;
    }

    /// Keeps it as high over the new ground as it was over the `old`. On a map of another size, its place means nothing.
    fn carry_camera(&mut self, old: &Terrain) {
        let new = self.work.terrain();
        if new.extent() != old.extent() {
            self.restart_tour();
        } else if new.as_ref().relief != old.as_ref().relief && self.work.pilot.mode != PilotMode::Tour {
            let pose = carried(self.work.pilot.pose(), old, new);
            self.work.pilot.set_pose(pose);
        }
    }

    /// The edits and the keys go beside it, so that the world that it came from stays as it was.
    fn save_as(&mut self, path: &Path) -> Result<()> {
        let (stage, real) = (&mut self.work.stage, |path: &Path| path.canonicalize().ok());
        if stage.scene.world_file().is_some_and(|own| real(own).is_some() && real(own) == real(path)) {
            self.save(true);
            return Ok(());
        }
        let has_edits = stage.scene.has_unsaved_edits() || stage.scene.edits_file().is_some();
        let edits = has_edits.then(|| stage.save_edits(Some(free_name_for_edits(path)))).transpose()?;
        edits.iter().for_each(|news| self.work.news.tell(news));
        if !stage.scene.keys.poses().is_empty() || stage.scene.has_unsaved_keys() {
            stage.save_keys(Some(path))?.into_iter().for_each(|news| self.work.news.tell(news));
        }
        self.work.news.tell(stage.save_world_as(path)?);
        edits.inspect(|news| self.work.news.recall(news));
        Ok(())
    }
}

fn free_name_for_edits(world: &Path) -> PathBuf {
    let beside = Some(world.with_extension("edits")).filter(|path| !path.exists());
    beside.unwrap_or_else(|| files::unused_name(world.with_extension(""), "edits"))
}
