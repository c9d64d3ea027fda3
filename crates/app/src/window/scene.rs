//! Everything that the window makes from a world.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use escarp::stream::{is_url, without_secrets};
use escarp::{CameraPath, Compositor, Flight, Gpu, Pack, Terrain, World, wgpu};
use escarp_files::Mounts;
use twox_hash::XxHash64;

use super::adjustments::{Adjustments, Settings, Winner};
use super::film::Keys;
use crate::files;
use crate::populace::Populace;
use crate::scene::SceneArgs;

/// Tells one version of a file from another. `None` if there is no such file.
type Version = Option<u64>;

fn version_of(path: &Path) -> Version {
    std::fs::read(path).ok().map(|bytes| XxHash64::oneshot(0, &bytes))
}

/// A world's terrain, which needs no window.
pub struct Loaded {
    args: SceneArgs,
    world: World,
    terrain: Terrain,
    edits_version: Version,
}

impl Loaded {
    /// Leaves out the world's edits if they are to be `carried` over instead, or `--edits` names a file yet to be made.
    pub fn new(args: SceneArgs, world: World, pack: Option<Pack>, carried: bool) -> Result<Self> {
        let edits = world.edits.clone().filter(|path| !carried && (args.source.edits.is_none() || path.exists()));
        let edits_version = edits.as_deref().and_then(version_of);
        let stays_dry = carried && world.is_kept_dry_by_edits().unwrap_or(false);
        let natural_water = if stays_dry { Some(false) } else { world.natural_water };
        let terrain = args.terrain(&World { edits, natural_water, ..world.clone() }, pack)?;
        Ok(Self { args, world, terrain, edits_version })
    }

    pub fn args(&self) -> &SceneArgs {
        &self.args
    }

    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }
}

pub struct Scene {
    pub args: SceneArgs,
    pub world: World,
    pub terrain: Terrain,
    pub populace: Populace,
    pub compositor: Compositor,
    pub tour: Flight,
    /// Those of the film, which start as the world's own tour.
    pub keys: Keys,
    /// As they were last read, saved or given up.
    saved_keys: Keys,
    /// Those in the tour's file, when it was last read or written here.
    filed_keys: Keys,
    /// The world's settings as they were last read, saved or given up.
    pub saved_settings: Settings,
    /// The same whenever these files are opened.
    pub inputs_key: u64,
    /// The terrain's revision when its edits were last saved, or given up.
    saved_revision: u64,
    /// Of the file of edits, when it was last read or written here.
    edits_version: Version,
}

impl Scene {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, loaded: Loaded) -> Result<Self> {
        let Loaded { args, world, terrain, edits_version } = loaded;
        let tour = world.tour(&terrain)?;
        let keys = if world.tour.is_some() { tour.clone().into() } else { Keys::default() };
        Ok(Self {
            compositor: Compositor::new(gpu, &terrain, format, args.look(&world, Some(&terrain)))?,
            tour: Flight::new(&tour, &terrain, None)?,
            saved_keys: keys.clone(),
            filed_keys: keys.clone(),
            keys,
            populace: Populace::new(&world, &terrain, args.drawing.shading)?,
            saved_settings: Settings::of(&world),
            inputs_key: inputs_key(&args.source.inputs),
            saved_revision: terrain.revision(),
            edits_version,
            args,
            world,
            terrain,
        })
    }

    pub fn name(&self) -> String {
        let Some(input) = self.args.source.inputs.first() else { return "the built-in landscape".into() };
        let input = public(input);
        input.file_name().unwrap_or(input.as_os_str()).to_string_lossy().into()
    }

    /// What was assumed or found amiss.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.terrain.assumptions().iter().chain(self.populace.notes())
    }

    pub fn exaggeration(&self) -> f64 {
        self.world.exaggeration.unwrap_or(1.0).into()
    }

    pub fn world_file(&self) -> Option<&PathBuf> {
        self.args.source.inputs.first().filter(|input| World::is_world_file(input))
    }

    /// Whether the user has named no file that it could be saved to.
    pub fn is_unnamed(&self) -> bool {
        self.world_file().is_none() && self.args.source.edits.is_none()
    }

    /// Its world as the files have it now.
    pub fn reread(&self) -> Result<World> {
        let mut world = self.args.world()?;
        // Saving leaves a URL's credentials out.
        if self.world.pack().is_some_and(|pack| Some(&*public(pack)) == world.pack()) {
            world.heightmap.clone_from(&self.world.heightmap);
        }
        let real = |world: &World| world.edits.as_ref().and_then(|path| path.canonicalize().ok());
        if real(&world).is_some() && real(&world) == real(&self.world) {
            world.edits.clone_from(&self.world.edits);
        }
        Ok(world)
    }

    pub fn adjustments(&self) -> Adjustments {
        Adjustments { saved: self.saved_settings.clone(), shown: Settings::of(&self.world) }
    }

    /// Where its edits are saved, unless they have no file yet or came out of a pack.
    pub fn edits_file(&self) -> Option<&PathBuf> {
        self.world.edits.as_ref().filter(|path| !Mounts::is_mounted(path))
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.terrain.revision() != self.saved_revision
    }

    pub fn give_up_edits(&mut self) {
        self.saved_revision = self.terrain.revision();
    }

    /// Carries on with the edits of the same files' `old` scene, saved or not.
    pub fn take_over_edits(&mut self, old: &Self) -> Result<()> {
        self.terrain.take_over_edits(&old.terrain)?;
        (self.world.edits, self.edits_version) = (old.world.edits.clone(), old.edits_version);
        self.saved_revision = if old.has_unsaved_edits() { u64::MAX } else { self.terrain.revision() };
        Ok(())
    }

    /// Saves to the file that the edits came from, unless something else has changed that, or else to a new one.
    /// Returns what to tell the user.
    pub fn save_edits(&mut self) -> Result<String> {
        let is_changed = |path: &&PathBuf| version_of(path).is_some_and(|now| Some(now) != self.edits_version);
        let clash = self.world.edits.as_ref().filter(is_changed);
        let path = match clash {
            Some(path) => files::unused_name(path.with_extension(""), "edits"),
            None => self.edits_file().cloned().unwrap_or_else(|| files::unused_name("escarp", "edits")),
        };
        let why = clash.map(|own| format!(", since something else has changed {}", own.display()));
        Ok(self.save_edits_as(path)? + &why.unwrap_or_default())
    }

    /// Goes on with that file. Returns what to tell the user.
    pub fn save_edits_as(&mut self, path: PathBuf) -> Result<String> {
        let revision = self.terrain.revision();
        self.terrain.edits().save(&path)?;
        (self.saved_revision, self.edits_version) = (revision, version_of(&path));
        self.args.source.edits.iter_mut().for_each(|option| option.clone_from(&path));
        self.world.edits = Some(path.clone());
        Ok(format!("Saved {}", path.display()))
    }

    pub fn has_unsaved_keys(&self) -> bool {
        self.keys != self.saved_keys
    }

    pub fn give_up_keys(&mut self) {
        self.saved_keys = self.keys.clone();
    }

    /// Carries on with the keys of the same files' `old` scene, unless only their file has changed them.
    pub fn take_over_keys(&mut self, old: &Self) {
        if old.has_unsaved_keys() || self.filed_keys == old.filed_keys {
            [self.keys, self.saved_keys, self.filed_keys] =
                [&old.keys, &old.saved_keys, &old.filed_keys].map(Keys::clone);
        }
    }

    /// Makes the keys the world's tour: in a file beside a `new_world`, or else in the one that they came from, unless
    /// something else has changed that. Returns what to tell the user.
    pub fn save_keys(&mut self, new_world: Option<&Path>) -> Result<Option<String>> {
        let is_as_it_was = |path: &PathBuf| CameraPath::open(path).is_ok_and(|now| Keys::from(now) == self.filed_keys);
        let own =
            self.world.tour.clone().filter(|it| new_world.is_none() && !Mounts::is_mounted(it) && is_as_it_was(it));
        let world_file = new_world.or(self.world_file().map(PathBuf::as_path)).unwrap_or(Path::new("escarp"));
        let stem = world_file.with_file_name(format!("{}-film", world_file.file_stem().unwrap_or_default().display()));
        let file = (!self.keys.poses().is_empty()).then(|| own.unwrap_or_else(|| files::unused_name(stem, "json")));
        file.iter().try_for_each(|file| self.keys.path().save(file))?;
        (self.saved_keys, self.filed_keys) = (self.keys.clone(), self.keys.clone());
        self.world.tour = file;
        self.tour = Flight::new(&self.world.tour(&self.terrain)?, &self.terrain, None)?;
        Ok(self.world.tour.as_ref().map(|file| format!("Saved {}", file.display())))
    }

    /// Saves the world with its options and `adjustments`, and from then on takes it from that file. One that is
    /// there already is read again, so that only those change in it, and `winner` settles any clash. Returns what to
    /// tell the user.
    pub fn save_world(&mut self, adjustments: &Adjustments, winner: Winner) -> Result<String> {
        // Trying a preset on a world must not cost it its own layers.
        let own = self.world_file().filter(|_| !self.args.source.replaces_layers());
        let path = own.cloned().unwrap_or_else(|| files::unused_name("escarp-world", "toml"));
        let base = if path.exists() { self.reread().context("the world was not saved")? } else { self.world.clone() };
        let ours = adjustments.applied_to(base.clone(), Winner::Window);
        let world = if path.exists() { adjustments.applied_to(base, winner) } else { ours.clone() };
        let clash = (world != ours).then_some("Where it had changed the same setting, it keeps its own value.");
        Ok(self.save_as(&world, &path)? + &clash.map(|clash| format!("\n{clash}")).unwrap_or_default())
    }

    /// Saves `world` in place of whatever is at `path`, and from then on takes it from there.
    pub fn save_as(&mut self, world: &World, path: &Path) -> Result<String> {
        let warning = world.save(path)?.map(|line| format!("\n{line}")).unwrap_or_default();
        let edits = self.args.source.edits.take();
        self.args = self.args.for_inputs(vec![path.into()]);
        self.args.source.edits = edits;
        self.inputs_key = inputs_key(&self.args.source.inputs);
        Ok(format!("Saved {}{warning}", path.display()))
    }
}

fn public(input: &Path) -> PathBuf {
    input.to_str().filter(|it| is_url(it)).map_or_else(|| input.into(), |url| without_secrets(url).into())
}

fn inputs_key(inputs: &[PathBuf]) -> u64 {
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| public(path)).display().to_string();
    XxHash64::oneshot(0, inputs.iter().map(real).collect::<String>().as_bytes())
}
