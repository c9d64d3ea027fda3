//! The scene on show, and the loading of the next in the background.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use escarp::stream::is_url;
use escarp::{CameraPath, Compositor, Flight, Gpu, Terrain, World, wgpu};

use crate::scene::SceneArgs;

const WATCH_EVERY: Duration = Duration::from_millis(300);

/// Everything that is made from a world.
pub struct Scene {
    pub args: SceneArgs,
    pub world: World,
    pub terrain: Terrain,
    pub compositor: Compositor,
    pub tour: Flight,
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
        let tour = Flight::new(&CameraPath::tour(&terrain), &terrain, None)?;
        Ok(Self { args, world, terrain, compositor, tour })
    }

    pub fn name(&self) -> String {
        let Some(input) = self.args.source.inputs.first() else { return "the built-in landscape".into() };
        // A URL's query may hold a secret.
        let input =
            input.to_str().filter(|it| is_url(it)).and_then(|url| url.split('?').next()).map_or(&**input, Path::new);
        input.file_name().unwrap_or(input.as_os_str()).to_string_lossy().into()
    }

    pub fn world_file(&self) -> Option<&PathBuf> {
        self.args.source.inputs.first().filter(|input| World::is_world_file(input))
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
    /// What to load once the thread is free.
    queued: Option<(SceneArgs, World)>,
    stamps: Vec<Option<(SystemTime, u64)>>,
    watched: Instant,
}

impl Stage {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, scene: Scene) -> Self {
        let (gpu, stamps) = (gpu.clone(), scene.stamps());
        Self { scene, gpu, format, loading: None, queued: None, stamps, watched: Instant::now() }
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

    /// Saves the world to `path`, without taking that for a change to reload.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.scene.world.save(path)?;
        self.stamps[0] = self.scene.stamps()[0];
        Ok(())
    }

    /// Call each frame, to take up what has loaded and to notice files that have changed.
    pub fn update(&mut self) -> Option<Change> {
        if let Some((.., thread)) = self.loading.take_if(|(.., thread)| thread.is_finished()) {
            let loaded = thread.join().unwrap_or_else(|_| Err(anyhow!("loading stopped unexpectedly")));
            return Some(loaded.map_or_else(Change::Failed, |scene| self.show(scene)));
        }
        if self.loading.is_some() {
            return None;
        }
        if let Some((args, world)) = self.queued.take() {
            let (gpu, format, asked) = (self.gpu.clone(), self.format, (args.clone(), world.clone()));
            let load = move || args.terrain(&world).and_then(|terrain| Scene::new(&gpu, format, args, world, terrain));
            self.loading = Some((asked.0, asked.1, std::thread::spawn(load)));
            return None;
        }
        self.watch()
    }

    fn show(&mut self, mut scene: Scene) -> Change {
        let change =
            if scene.args.source.inputs == self.scene.args.source.inputs { Change::Reloaded } else { Change::Opened };
        // A file that changed again during a reload keeps its old stamp, and so is loaded once more.
        if matches!(change, Change::Opened) || scene.world.files() != self.scene.world.files() {
            self.stamps = scene.stamps();
        }
        scene.args.drawing = self.scene.args.drawing.clone();
        self.scene = scene;
        change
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
