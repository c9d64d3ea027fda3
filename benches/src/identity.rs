//! What a run was of, and what it ran on.

use std::fs::File;
use std::hash::Hasher;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use escarp::stream::is_url;
use escarp::{Gpu, Optimisation, Pack, Terrain, World};
use escarp_heightmap::files_read;
use serde_json::Value;
use twox_hash::XxHash64;

use crate::report::Conditions;
use crate::routes::Route;
use crate::{Error, Subject};

/// Of a world made of more files, only so many are named.
const MOST_NAMES: usize = 3;

pub fn conditions(gpu: &Gpu, subject: &Subject, terrain: &Terrain, routes: &[Route]) -> Result<Conditions, Error> {
    let (adapter, Subject { settings, look, .. }) = (gpu.adapter.get_info(), subject);
    let pack = subject.world.pack().map(Pack::open).transpose().map_err(escarp::Error::from)?;
    let disabled = Optimisation::ALL.into_iter().filter(|&it| !settings.optimisations.has(it));
    Ok(Conditions {
        escarp: env!("CARGO_PKG_VERSION").into(),
        build: if cfg!(debug_assertions) { "debug" } else { "release" }.into(),
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        threads: std::thread::available_parallelism().map_or(1, usize::from),
        adapter: adapter.name,
        software: adapter.device_type == escarp::wgpu::DeviceType::Cpu,
        backend: adapter.backend.to_string(),
        driver: format!("{} {}", adapter.driver, adapter.driver_info).trim().into(),
        input: name(subject.inputs, pack.as_ref()),
        input_hash: hash_world(subject.world, pack.as_ref())?,
        samples: terrain.snapshot().size().into(),
        path_hash: hash_routes(routes),
        size: subject.size.into(),
        pixel_error: settings.pixel_error,
        shading: look.shading.name().into(),
        splat_range: look.splat_range,
        anisotropy: look.anisotropy,
        debug_view: look.debug_view.map(|view| view.name().into()),
        memory_budget: subject.load.memory_budget as u64,
        disabled: disabled.map(|it| it.name().into()).collect(),
    })
}

/// Reports get passed around, so it holds no folders, and none of a URL's secrets.
fn name(inputs: &[PathBuf], pack: Option<&Pack>) -> String {
    let name = |input: &PathBuf| match pack.filter(|_| input.to_str().is_some_and(is_url)) {
        Some(pack) => pack.name().into(),
        None => input.file_name().unwrap_or(input.as_os_str()).to_string_lossy().into_owned(),
    };
    let names = inputs.iter().take(MOST_NAMES).map(name).collect::<Vec<_>>().join(", ");
    match inputs.len() {
        0 => "the built-in landscape".into(),
        1..=MOST_NAMES => names,
        count => format!("{names} and {} more", count - MOST_NAMES),
    }
}

/// Of its settings and its files' contents, wherever those lie and whatever they are called.
fn hash_world(world: &World, pack: Option<&Pack>) -> Result<String, Error> {
    let mut hasher = XxHash64::default();
    // A pack has a hash of its own, and the tour counts toward the path's.
    hasher.write(&pack.map_or(0, Pack::identity).to_le_bytes());
    let world = World { heightmap: world.heightmap.clone().filter(|_| pack.is_none()), tour: None, ..world.clone() };
    let paths: Vec<_> = world.files().into_iter().chain(world.edits.clone()).collect();
    for file in paths.iter().flat_map(|path| files_read(path)).filter(|file| file.is_file()) {
        hash_file(&file, &mut hasher).map_err(|cause| escarp::Error::Io { path: file, cause })?;
    }
    // Only a path that is not Unicode cannot be written as JSON, and then the files must stand for the world.
    hash_value(&serde_json::to_value(&world).unwrap_or_default(), &paths, &mut hasher);
    Ok(format!("{:016x}", hasher.finish()))
}

fn hash_file(path: &Path, hasher: &mut XxHash64) -> std::io::Result<()> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    while !file.fill_buf()?.is_empty() {
        hasher.write(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(())
}

/// What is not set is left out, so that a later version's new keys do not change the hash.
fn hash_value(value: &Value, paths: &[PathBuf], hasher: &mut XxHash64) {
    match value {
        Value::Object(fields) => fields.iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| {
            hasher.write(key.as_bytes());
            hash_value(value, paths, hasher);
        }),
        Value::Array(items) => items.iter().for_each(|item| hash_value(item, paths, hasher)),
        Value::String(text) if paths.iter().any(|path| path == Path::new(text)) => {}
        _ => hasher.write(format!("{value},").as_bytes()),
    }
}

fn hash_routes(routes: &[Route]) -> String {
    let mut hasher = XxHash64::default();
    for Route { path, .. } in routes {
        let coordinates = path.poses.iter().flat_map(|pose| [pose.eye, pose.target]).flat_map(|point| point.to_array());
        coordinates.chain([path.fov_y_deg.into()]).for_each(|number| hasher.write(&number.to_le_bytes()));
    }
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_is_known_by_what_it_holds_and_not_by_where_it_lies() {
        let folder = tempfile::tempdir().unwrap();
        let hash = |name: &str, contents: &str, exaggeration| {
            std::fs::write(folder.path().join(name), contents).unwrap();
            let world = World::from_inputs(&[folder.path().join(name)]).unwrap();
            hash_world(&World { exaggeration, ..world }, None).unwrap()
        };
        let first = hash("a.r16", "heights!", None);
        assert_eq!(hash("b.r16", "heights!", None), first);
        assert_ne!(hash("a.r16", "heights?", None), first);
        assert_ne!(hash("a.r16", "heights!", Some(2.0)), first);
    }
}
