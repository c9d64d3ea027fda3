//! Keeps a copy of unsaved work in the user's data folder, for the next start after a crash.
//!
//! Each window has a folder of its own there, and holds a lock in it. One that is not locked has been left behind.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use escarp::{CameraPath, Edits, Terrain};
use parking_lot::Mutex;

use super::adjustments::Adjustments;
use crate::files;

/// It has the version of the format.
const FOLDER: &str = "escarp/recovery-1";
const LOCK: &str = "lock";
const EDITS: &str = "unsaved.edits";
const KEYS: &str = "keys.json";
const SETTINGS: &str = "settings.json";
/// Between copies, unless the last took longer.
const PAUSE: Duration = Duration::from_millis(300);

/// Work that would be lost with the window.
#[derive(Clone)]
pub struct Unsaved {
    pub inputs_key: u64,
    pub scene_serial: u64,
    /// The terrain, if its edits are not saved.
    pub edited: Option<Terrain>,
    pub adjustments: Option<Adjustments>,
    /// Of the film.
    pub keys: Option<CameraPath>,
}

/// Differs whenever the work does.
#[derive(PartialEq)]
struct Fingerprint {
    key: u64,
    scene_serial: u64,
    revision: Option<u64>,
    adjustments: Option<Adjustments>,
    keys: Option<CameraPath>,
}

impl Unsaved {
    fn fingerprint(&self) -> Fingerprint {
        let revision = self.edited.as_ref().map(Terrain::revision);
        Fingerprint {
            key: self.inputs_key,
            scene_serial: self.scene_serial,
            revision,
            adjustments: self.adjustments.clone(),
            keys: self.keys.clone(),
        }
    }
}

/// One window's folder, which no other touches while this lasts.
pub struct RecoveryCopy {
    folder: PathBuf,
    inputs_key: u64,
    lock: File,
}

impl RecoveryCopy {
    fn create(inputs_key: u64) -> Result<Self> {
        let root = root().context("the user has no data folder")?;
        files::make_folder(&root)?;
        let folder = tempfile::Builder::new().prefix(&prefix(inputs_key)).tempdir_in(root)?.keep();
        let lock = File::create(folder.join(LOCK))?;
        lock.lock()?;
        Ok(Self { folder, inputs_key, lock })
    }

    /// Those of these inputs that have been left behind, the newest last.
    pub fn left_behind(inputs_key: u64) -> Vec<Self> {
        let entries = root().and_then(|root| root.read_dir().ok()).into_iter().flatten().flatten();
        let claim = |folder: PathBuf| {
            let lock = File::open(folder.join(LOCK)).ok().filter(|lock| lock.try_lock().is_ok())?;
            let has_work = [EDITS, KEYS, SETTINGS].iter().any(|name| folder.join(name).exists());
            has_work.then_some(Self { folder, inputs_key, lock })
        };
        let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix(inputs_key)));
        let mut copies: Vec<_> = ours.filter_map(|entry| claim(entry.path())).collect();
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.age()));
        copies
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn age(&self) -> Duration {
        let written = self.folder.metadata().and_then(|folder| folder.modified());
        written.ok().and_then(|written| SystemTime::now().duration_since(written).ok()).unwrap_or_default()
    }

    pub fn edits(&self) -> Result<Option<Edits>> {
        Ok(self.existing(EDITS).map(Edits::open).transpose()?)
    }

    pub fn keys(&self) -> Result<Option<CameraPath>> {
        Ok(self.existing(KEYS).map(CameraPath::open).transpose()?)
    }

    pub fn adjustments(&self) -> Result<Option<Adjustments>> {
        let read = |path: PathBuf| {
            serde_json::from_slice(&fs::read(&path)?).with_context(|| format!("cannot read {}", path.display()))
        };
        self.existing(SETTINGS).map(read).transpose()
    }

    fn existing(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.join(name)).filter(|path| path.exists())
    }

    fn write(&self, work: &Unsaved) -> Result<()> {
        match &work.edited {
            Some(terrain) => terrain.edits().save(self.folder.join(EDITS))?,
            None => self.existing(EDITS).map_or(Ok(()), fs::remove_file)?,
        }
        match work.keys.as_ref().filter(|keys| !keys.poses.is_empty()) {
            Some(keys) => keys.save(self.folder.join(KEYS))?,
            None => self.existing(KEYS).map_or(Ok(()), fs::remove_file)?,
        }
        match &work.adjustments {
            Some(all) => files::write(&self.folder.join(SETTINGS), |file| Ok(serde_json::to_writer(file, all)?)),
            None => Ok(self.existing(SETTINGS).map_or(Ok(()), fs::remove_file)?),
        }
    }

    pub fn remove(self) -> Result<()> {
        // Windows removes no folder with an open file.
        drop(self.lock);
        fs::remove_dir_all(&self.folder).with_context(|| format!("cannot remove {}", self.folder.display()))
    }
}

fn root() -> Option<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join(FOLDER))
}

fn prefix(inputs_key: u64) -> String {
    format!("{inputs_key:016x}-")
}

/// Keeps this window's copy up to date, on a thread of its own. Clones share it.
#[derive(Clone)]
pub struct Recovery(Arc<Keeper>);

#[derive(Default)]
struct Keeper {
    disk: Mutex<OnDisk>,
    work: Mutex<Option<Unsaved>>,
    failure: Mutex<Option<anyhow::Error>>,
}

#[derive(Default)]
struct OnDisk {
    copy: Option<RecoveryCopy>,
    holds: Option<Fingerprint>,
    is_closed: bool,
}

impl Recovery {
    pub fn start() -> Self {
        let recovery = Self(Arc::default());
        let own = recovery.clone();
        std::thread::spawn(move || own.keep_up());
        recovery
    }

    fn keep_up(&self) {
        let mut was_failing = false;
        loop {
            let started = Instant::now();
            let failure = self.flush().err();
            if !std::mem::replace(&mut was_failing, failure.is_some()) && failure.is_some() {
                *self.0.failure.lock() = failure;
            }
            std::thread::sleep(PAUSE.max(started.elapsed()));
        }
    }

    /// Call whenever what is unsaved may have changed. Fails once when copies begin to fail.
    pub fn follow(&self, work: Option<Unsaved>) -> Result<()> {
        *self.0.work.lock() = work;
        self.0.failure.lock().take().map_or(Ok(()), Err)
    }

    /// Waits until the copy is up to date.
    pub fn flush(&self) -> Result<()> {
        let mut disk = self.0.disk.lock();
        let work = self.0.work.lock().clone();
        disk.update(work.as_ref()).context("cannot keep a recovery copy")
    }

    /// For when the window goes with no chance to ask. Any edits also go to a new file, which replaces nothing.
    pub fn close(&self) {
        let mut disk = self.0.disk.lock();
        let work = self.0.work.lock().clone();
        let kept = disk.update(work.as_ref());
        let edited = work.and_then(|work| work.edited).filter(|_| !disk.is_closed);
        disk.is_closed = true;
        if let Some(terrain) = edited {
            let path = files::unused_name("escarp", "edits");
            match terrain.edits().save(&path) {
                Ok(()) => _ = files::say(format!("Saved {}", path.display())),
                Err(error) => files::warn(error),
            }
        }
        kept.unwrap_or_else(|error| files::warn(format!("cannot keep a recovery copy: {error:#}")));
    }
}

impl OnDisk {
    fn update(&mut self, work: Option<&Unsaved>) -> Result<()> {
        let fingerprint = work.map(Unsaved::fingerprint);
        if self.is_closed || self.holds == fingerprint {
            return Ok(());
        }
        let outdated = self.copy.take_if(|copy| work.is_none_or(|work| work.inputs_key != copy.inputs_key));
        outdated.map_or(Ok(()), RecoveryCopy::remove)?;
        if let Some(work) = work {
            let copy = self.copy.take().map_or_else(|| RecoveryCopy::create(work.inputs_key), Ok)?;
            self.copy.insert(copy).write(work)?;
        }
        self.holds = fingerprint;
        Ok(())
    }
}
