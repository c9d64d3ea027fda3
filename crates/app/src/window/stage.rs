//! The scene on show, and the loading of the next in the background.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use escarp::stream::{is_url, without_secrets};
use escarp::{Compositor, Flight, Gpu, Pack, Terrain, World, wgpu};

use crate::populace::Populace;
use crate::scene::SceneArgs;

const WATCH_EVERY: Duration = Duration::from_millis(300);

/// Everything that is made from a world.
pub struct Scene {
    pub args: SceneArgs,
    pub world: World,
    pub terrain: Terrain,
    pub populace: Populace,
    pub compositor: Compositor,
    pub tour: Flight,
    /// The terrain's revision when its edits were last saved, or given up.
    pub saved_revision: u64,
}

/// Leaves out the world's edits if they are to be `carried` over instead, or `--edits` names a file yet to be made.
pub fn load_terrain(args: &SceneArgs, world: &World, pack: Option<Pack>, carried: bool) -> Result<Terrain> {
    let edits = world.edits.clone().filter(|path| !carried && (args.source.edits.is_none() || path.exists()));
    args.terrain(&World { edits, ..world.clone() }, pack)
}

impl Scene {
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        args: SceneArgs,
        world: World,
        terrain: Terrain,
    ) -> Result<Self> {
        let compositor = Compositor::new(gpu, &terrain, format, args.look(&world))?;
        let tour = Flight::new(&world.tour(&terrain)?, &terrain, None)?;
        let populace = Populace::new(&world, &terrain)?;
        Ok(Self { saved_revision: terrain.revision(), args, world, terrain, populace, compositor, tour })
    }

    pub fn name(&self) -> String {
        let Some(input) = self.args.source.inputs.first() else { return "the built-in landscape".into() };
        let input =
            input.to_str().filter(|it| is_url(it)).map_or_else(|| input.clone(), |url| without_secrets(url).into());
        input.file_name().unwrap_or(input.as_os_str()).to_string_lossy().into()
    }

    /// What was assumed or found amiss, each on a new line.
    pub fn notes(&self) -> String {
        self.terrain.assumptions().iter().chain(self.populace.notes()).map(|note| format!("\n{note}")).collect()
    }

    pub fn world_file(&self) -> Option<&PathBuf> {
        self.args.source.inputs.first().filter(|input| World::is_world_file(input))
    }

    /// Whether a scene of this world takes over the edits as they stand, saved or not.
    fn hands_edits_to(&self, args: &SceneArgs, world: &World) -> bool {
        args.source.inputs == self.args.source.inputs && world.edits == self.world.edits
    }

    /// When its world file, and then everything that the world reads, last changed.
    fn stamps(&self) -> Vec<Option<(SystemTime, u64)>> {
        let stamp = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        [self.world_file().and_then(stamp)].into_iter().chain(self.world.files().iter().map(stamp)).collect()
    }
}

/// What became of a change of scene.
pub enum Change {
    /// Other files are on show.
    Opened,
    /// The same files, afresh.
    Reloaded,
    /// The scene is as it was.
    Failed(anyhow::Error),
}

pub struct Stage {
    pub scene: Scene,
    gpu: Gpu,
    format: wgpu::TextureFormat,
    loading: Option<(SceneArgs, World, JoinHandle<Result<Scene>>)>,
    /// Whether what is loading lacks its edits, and is to take those on show.
    carries_edits: bool,
    /// What to load once the thread is free.
    queued: Option<(SceneArgs, World)>,
    stamps: Vec<Option<(SystemTime, u64)>>,
    watched: Instant,
}

impl Stage {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, scene: Scene) -> Self {
        let (gpu, stamps) = (gpu.clone(), scene.stamps());
        Self { scene, gpu, format, loading: None, carries_edits: false, queued: None, stamps, watched: Instant::now() }
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some() || self.queued.is_some()
    }

    /// The world that will be on show once everything has loaded.
    pub fn wanted(&self) -> &World {
        self.latest().1
    }

    fn latest(&self) -> (&SceneArgs, &World) {
        match (&self.queued, &self.loading) {
            (Some((args, world)), _) | (None, Some((args, world, _))) => (args, world),
            (None, None) => (&self.scene.args, &self.scene.world),
        }
    }

    /// Starts to load other files in place of these.
    pub fn open(&mut self, inputs: Vec<PathBuf>) -> Result<()> {
        let args = self.scene.args.for_inputs(inputs);
        self.queued = Some((args.clone(), args.world()?));
        Ok(())
    }

    /// Shows `world`: at once if the terrain is the same, and otherwise when it has loaded.
    pub fn change(&mut self, world: World) {
        if world.has_same_terrain(&self.scene.world) && !self.is_loading() {
            self.scene.world = world;
        } else {
            self.queued = Some((self.latest().0.clone(), world));
        }
    }

    /// Saves the world to `path`, without taking that for a change to reload. Returns any warning.
    pub fn save(&mut self, path: &Path) -> Result<Option<&'static str>> {
        let warning = self.scene.world.save(path)?;
        self.stamps[0] = self.scene.stamps()[0];
        Ok(warning)
    }

    /// Whether a scene has loaded that would replace unsaved edits. It waits until they are saved or given up.
    pub fn is_held_back(&self) -> bool {
        let has_loaded = self.loading.as_ref().is_some_and(|(.., thread)| thread.is_finished());
        has_loaded && !self.carries_edits && self.scene.has_unsaved_edits()
    }

    /// Keeps the scene that is on show.
    pub fn cancel(&mut self) {
        (self.loading, self.queued) = (None, None);
    }

    /// Call each frame, to take up what has loaded and to notice files that have changed.
    pub fn update(&mut self) -> Option<Change> {
        let can_change = self.carries_edits || !self.scene.has_unsaved_edits();
        if let Some((.., thread)) = self.loading.take_if(|(.., thread)| can_change && thread.is_finished()) {
            let loaded = thread.join().unwrap_or_else(|_| Err(anyhow!("loading stopped unexpectedly")));
            return Some(loaded.and_then(|scene| self.show(scene)).unwrap_or_else(Change::Failed));
        }
        if self.loading.is_some() {
            return None;
        }
        if let Some((args, world)) = self.queued.take() {
            let (gpu, format, asked) = (self.gpu.clone(), self.format, (args.clone(), world.clone()));
            let carried = self.scene.hands_edits_to(&args, &world);
            let load = move || {
                let terrain = load_terrain(&args, &world, None, carried)?;
                Scene::new(&gpu, format, args, world, terrain)
            };
            self.carries_edits = carried;
            self.loading = Some((asked.0, asked.1, std::thread::spawn(load)));
            return None;
        }
        self.watch()
    }

    fn show(&mut self, mut scene: Scene) -> Result<Change> {
        if self.carries_edits {
            let edits = self.scene.terrain.edits();
            if !edits.is_empty() {
                scene.terrain.apply_edits(&edits)?;
            }
            (scene.args.source.edits, scene.world.edits) =
                (self.scene.args.source.edits.clone(), self.scene.world.edits.clone());
            if !self.scene.has_unsaved_edits() {
                scene.saved_revision = scene.terrain.revision();
            }
        }
        let change =
            if scene.args.source.inputs == self.scene.args.source.inputs { Change::Reloaded } else { Change::Opened };
        // A file that changed again during a reload keeps its old stamp, and so is loaded once more.
        if matches!(change, Change::Opened) || scene.world.files() != self.scene.world.files() {
            self.stamps = scene.stamps();
        }
        scene.args.drawing = self.scene.args.drawing.clone();
        self.scene = scene;
        Ok(change)
    }

    fn watch(&mut self) -> Option<Change> {
        if self.watched.elapsed() < WATCH_EVERY {
            return None;
        }
        self.watched = Instant::now();
        let before = std::mem::replace(&mut self.stamps, self.scene.stamps());
        if before == self.stamps {
            return None;
        }
        let world = match self.scene.world_file().filter(|_| before[0] != self.stamps[0]) {
            Some(_) => self.scene.args.world(),
            None => Ok(self.scene.world.clone()),
        };
        match world {
            Err(error) => return Some(Change::Failed(error)),
            Ok(world) if before[1..] == self.stamps[1..] => self.change(world),
            Ok(world) => self.queued = Some((self.scene.args.clone(), world)),
        }
        (!self.is_loading()).then_some(Change::Reloaded)
    }
}
