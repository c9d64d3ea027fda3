//! The scene on show, and the loading of the next in the background.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use escarp::{Gpu, World, wgpu};

use super::adjustments::{Adjustments, Settings, Winner};
use super::recovery::Unsaved;
use super::scene::{Loaded, Scene};
use crate::scene::SceneArgs;

const WATCH_EVERY: Duration = Duration::from_millis(300);

/// What became of a change of scene.
pub enum Change {
    /// Other files are on show.
    Opened,
    /// The same files, afresh.
    Reloaded,
    /// The scene is as it was.
    Failed(anyhow::Error),
}

/// A scene to load.
#[derive(Clone)]
struct Request {
    /// For other files than those on show.
    other_args: Option<SceneArgs>,
    world: World,
    saved_settings: Settings,
}

struct Loading {
    request: Request,
    /// Whether it lacks its edits, and is to take over those on show.
    carries_edits: bool,
    /// Until it has finished.
    thread: Option<JoinHandle<Result<Scene>>>,
    /// From then on.
    scene: Option<Scene>,
}

/// When a world file, and everything that its world reads, last changed.
#[derive(PartialEq)]
struct Stamps {
    world_file: Option<(SystemTime, u64)>,
    others: Vec<Option<(SystemTime, u64)>>,
}

impl Stamps {
    fn of(scene: &Scene) -> Self {
        let stamp = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        Self { world_file: scene.world_file().and_then(stamp), others: scene.world.files().iter().map(stamp).collect() }
    }
}

pub struct Stage {
    pub scene: Scene,
    /// How many scenes came before it.
    serial: u64,
    gpu: Gpu,
    format: wgpu::TextureFormat,
    loading: Option<Loading>,
    /// What to load once the thread is free.
    queued: Option<Request>,
    stamps: Stamps,
    watched: Instant,
}

impl Stage {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, scene: Scene) -> Self {
        let (gpu, stamps) = (gpu.clone(), Stamps::of(&scene));
        Self { scene, serial: 0, gpu, format, loading: None, queued: None, stamps, watched: Instant::now() }
    }

    /// It changes with the scene.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn is_loading(&self) -> bool {
        self.latest().is_some()
    }

    /// The world that will be on show once everything has loaded.
    pub fn wanted(&self) -> &World {
        self.latest().map_or(&self.scene.world, |request| &request.world)
    }

    fn latest(&self) -> Option<&Request> {
        self.queued.as_ref().or(self.loading.as_ref().map(|loading| &loading.request))
    }

    /// What the panel has changed, with what is still loading.
    pub fn adjustments(&self) -> Adjustments {
        match self.latest().filter(|request| request.other_args.is_none()) {
            Some(reload) => Adjustments { saved: reload.saved_settings.clone(), shown: Settings::of(&reload.world) },
            None => self.scene.adjustments(),
        }
    }

    pub fn unsaved(&self) -> Option<Unsaved> {
        let Scene { terrain, inputs_key, .. } = &self.scene;
        let edited = self.scene.has_unsaved_edits().then(|| terrain.clone());
        let adjustments = Some(self.adjustments()).filter(|adjustments| !adjustments.is_empty());
        let keys = self.scene.has_unsaved_keys().then(|| self.scene.keys.path().clone());
        let is_any = edited.is_some() || adjustments.is_some() || keys.is_some();
        is_any.then_some(Unsaved { inputs_key: *inputs_key, scene_serial: self.serial, edited, adjustments, keys })
    }

    pub fn give_up_unsaved(&mut self) {
        self.scene.give_up_edits();
        self.scene.give_up_keys();
        self.mark_settings_saved();
    }

    fn mark_settings_saved(&mut self) {
        self.scene.saved_settings = Settings::of(&self.scene.world);
        self.requests_mut().for_each(|request| request.saved_settings = Settings::of(&request.world));
    }

    fn requests_mut(&mut self) -> impl Iterator<Item = &mut Request> {
        self.queued.iter_mut().chain(self.loading.as_mut().map(|loading| &mut loading.request))
    }

    /// Starts to load other files in place of these.
    pub fn open(&mut self, inputs: Vec<PathBuf>) -> Result<()> {
        let args = self.scene.args.for_inputs(inputs);
        let world = args.world()?;
        self.queued = Some(Request { other_args: Some(args), saved_settings: Settings::of(&world), world });
        Ok(())
    }

    /// Shows `world`, which is the one that is wanted with other settings.
    pub fn change(&mut self, world: World) {
        self.request(match self.latest() {
            Some(latest) => Request { world, ..latest.clone() },
            None => Request { other_args: None, world, saved_settings: self.scene.saved_settings.clone() },
        });
    }

    /// Meets it at once if the terrain is the same, and otherwise when that has loaded.
    fn request(&mut self, request: Request) {
        if request.world.has_same_terrain(&self.scene.world) && !self.is_loading() {
            (self.scene.world, self.scene.saved_settings) = (request.world, request.saved_settings);
        } else {
            self.queued = Some(request);
        }
    }

    /// To a `new_file`, or else to their own. Returns what to tell the user.
    pub fn save_edits(&mut self, new_file: Option<PathBuf>) -> Result<String> {
        let before = self.scene.world.edits.clone();
        let news = match new_file {
            Some(path) => self.scene.save_edits_as(path)?,
            None => self.scene.save_edits()?,
        };
        let after = self.scene.world.edits.clone();
        let reloads = self.requests_mut().filter(|it| it.other_args.is_none() && it.world.edits == before);
        reloads.for_each(|reload| reload.world.edits.clone_from(&after));
        Ok(news)
    }

    /// As [`Scene::save_keys`], without taking that for a change to reload.
    pub fn save_keys(&mut self, new_world: Option<&Path>) -> Result<Option<String>> {
        let had_changed = Stamps::of(&self.scene).others != self.stamps.others;
        let (news, tour) = (self.scene.save_keys(new_world)?, self.scene.world.tour.clone());
        self.requests_mut().filter(|it| it.other_args.is_none()).for_each(|reload| reload.world.tour.clone_from(&tour));
        if !had_changed {
            self.stamps.others = Stamps::of(&self.scene).others;
        }
        Ok(news)
    }

    /// Saves the world, without taking that for a change to reload. Returns what to tell the user.
    pub fn save_world(&mut self) -> Result<String> {
        let had_changed = Stamps::of(&self.scene).world_file != self.stamps.world_file;
        // A file that was saved from here may spell its paths in another way, which is no change of its own.
        let winner = if had_changed { Winner::File } else { Winner::Window };
        let news = self.scene.save_world(&self.adjustments(), winner)?;
        self.mark_settings_saved();
        if !had_changed {
            self.stamps.world_file = Stamps::of(&self.scene).world_file;
        }
        Ok(news)
    }

    /// The same, to another file, which it goes on with.
    pub fn save_world_as(&mut self, path: &Path) -> Result<String> {
        let world = self.adjustments().applied_to(self.scene.world.clone(), Winner::Window);
        let news = self.scene.save_as(&world, path)?;
        self.mark_settings_saved();
        self.stamps.world_file = Stamps::of(&self.scene).world_file;
        Ok(news)
    }

    /// Whether a scene has loaded that would replace unsaved work. It waits until that is saved or given up.
    pub fn is_held_back(&self) -> bool {
        self.loading.as_ref().is_some_and(|loading| loading.scene.is_some() && self.would_lose_work(loading))
    }

    fn would_lose_work(&self, loading: &Loading) -> bool {
        let has_settings = !self.scene.adjustments().is_empty() || self.scene.has_unsaved_keys();
        let loses_settings = loading.request.other_args.is_some() && has_settings;
        loses_settings || (!loading.carries_edits && self.scene.has_unsaved_edits())
    }

    /// Keeps the scene that is on show.
    pub fn cancel_if_held_back(&mut self) {
        if self.is_held_back() {
            (self.loading, self.queued) = (None, None);
        }
    }

    /// Call each frame, to take up what has loaded and to notice files that have changed.
    pub fn update(&mut self) -> Option<Change> {
        if self.loading.is_some() {
            return self.take_up().unwrap_or_else(|error| {
                self.loading = None;
                Some(Change::Failed(error))
            });
        }
        let Some(request) = self.queued.take() else { return self.watch() };
        self.loading = Some(self.start(request));
        None
    }

    fn start(&self, request: Request) -> Loading {
        let carries_edits = request.other_args.is_none() && request.world.edits == self.scene.world.edits;
        let args = request.other_args.as_ref().unwrap_or(&self.scene.args).clone();
        let (gpu, format, world) = (self.gpu.clone(), self.format, request.world.clone());
        let load = move || Scene::new(&gpu, format, Loaded::new(args, world, None, carries_edits)?);
        Loading { request, carries_edits, thread: Some(std::thread::spawn(load)), scene: None }
    }

    /// Shows what has loaded, unless that is held back.
    fn take_up(&mut self) -> Result<Option<Change>> {
        if let Some(loading) = &mut self.loading
            && let Some(thread) = loading.thread.take_if(|thread| thread.is_finished())
        {
            loading.scene = Some(thread.join().unwrap_or_else(|_| Err(anyhow!("loading stopped unexpectedly")))?);
        }
        let is_held_back = self.is_held_back();
        match self.loading.take_if(|loading| loading.scene.is_some() && !is_held_back) {
            Some(Loading { request, carries_edits, scene: Some(scene), .. }) => {
                self.show(scene, request, carries_edits).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn show(&mut self, mut scene: Scene, request: Request, carries_edits: bool) -> Result<Change> {
        if carries_edits {
            scene.take_over_edits(&self.scene)?;
        }
        let is_reload = request.other_args.is_none();
        if is_reload {
            scene.take_over_keys(&self.scene);
            // Saving may have changed them meanwhile.
            (scene.args.source, scene.inputs_key) = (self.scene.args.source.clone(), self.scene.inputs_key);
        }
        // A file that changed again during a reload keeps its old stamp, and so is loaded once more.
        if !is_reload {
            self.stamps = Stamps::of(&scene);
        } else if scene.world.files() != self.scene.world.files() {
            self.stamps.others = Stamps::of(&scene).others;
        }
        scene.args.drawing = self.scene.args.drawing.clone();
        scene.saved_settings = request.saved_settings;
        (self.scene, self.serial) = (scene, self.serial + 1);
        Ok(if is_reload { Change::Reloaded } else { Change::Opened })
    }

    fn watch(&mut self) -> Option<Change> {
        if self.watched.elapsed() < WATCH_EVERY {
            return None;
        }
        self.watched = Instant::now();
        let before = std::mem::replace(&mut self.stamps, Stamps::of(&self.scene));
        if before == self.stamps {
            return None;
        }
        let (mut world, mut saved_settings) = (self.scene.world.clone(), self.scene.saved_settings.clone());
        if before.world_file != self.stamps.world_file {
            let read = match self.scene.reread() {
                Ok(read) => read,
                Err(error) => return Some(Change::Failed(error)),
            };
            saved_settings = Settings::of(&read);
            world = self.scene.adjustments().applied_to(read, Winner::File);
        }
        let request = Request { other_args: None, world, saved_settings };
        match before.others == self.stamps.others {
            true => self.request(request),
            false => self.queued = Some(request),
        }
        (!self.is_loading()).then_some(Change::Reloaded)
    }
}
