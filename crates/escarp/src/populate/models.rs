//! Reads the models that a world names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use escarp_models::{BuiltIn, Level, Model};
use escarp_population::{ModelId, Population};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::sections::{ModelSection, ObjectSection};
use crate::world::{built_in, is_model_file};
use crate::{Error, Paths, World};

/// A model, and the corners of the box around it.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    pub id: ModelId,
    pub min: Vec3,
    pub max: Vec3,
    /// False if it has windows or a lamp that go out by day.
    pub glows_by_day: bool,
}

impl World {
    /// Gives it a `[[model]]` for a glTF file, unless it has one, and gives its `population` the model. Returns the name
    /// to [add](crate::Edit::AddObject) objects by. If the file cannot be read, nothing changes.
    pub fn import_model(&mut self, file: &Path, population: &mut Population) -> Result<String, Error> {
        let file = std::path::absolute(file).map_err(|cause| Error::Io { path: file.into(), cause })?;
        if !is_model_file(&file) {
            return Err(Error::Value(format!("{} is not a .gltf or .glb file", file.display())));
        }
        let is_same = |other: &Path| matches!([other, &file].map(dunce::canonicalize), [Ok(a), Ok(b)] if a == b);
        if let Some(known) = self.models.iter().find(|it| matches!(&it.from.0[..], [only] if is_same(only))) {
            return Ok(known.name.clone());
        }
        let stem: String = file.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        let stem = stem.replace(['.', '\\'], "-");
        let names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
        let is_free = |name: &String| built_in(name.as_ref()).is_none() && self.named_model(name.as_ref()).is_none();
        let name = names.into_iter().find(is_free).unwrap_or_default();
        let mut world = self.clone();
        world.models.push(ModelSection { name: name.clone(), from: Paths(vec![file]), ..ModelSection::default() });
        world.load(&[name.as_ref()], population)?;
        *self = world;
        Ok(name)
    }

    /// Returns those that objects and scatter name. Only edits can use the rest, so their faults are only noted.
    pub(super) fn load_models(&self, population: &mut Population) -> Result<HashMap<&Path, Loaded>, Error> {
        let names = self.objects.iter().map(|it| &it.model).chain(self.scatter.iter().flat_map(|it| &it.model.0));
        let used = self.load(&Vec::from_iter(names.map(|name| &**name)), population)?;
        for name in self.models.iter().map(|it| Path::new(&it.name)).filter(|name| !used.contains_key(name)) {
            let failure = self.load(&[name], population).err();
            population.notes.extend(failure.map(|error| format!("the model {} is left out: {error}", name.display())));
        }
        Ok(used)
    }

    /// Each file is read once.
    fn load<'a>(&self, names: &[&'a Path], population: &mut Population) -> Result<HashMap<&'a Path, Loaded>, Error> {
        let levels = |name| self.named_model(name).map_or(vec![name], |it| it.from.0.iter().map(|it| &**it).collect());
        let sources: BTreeSet<&Path> = names.iter().flat_map(|&name| levels(name)).collect();
        let mounts = self.mounts()?;
        let read = |source: &Path| match source.to_str().and_then(BuiltIn::shape_named) {
            Some(model) => Ok(model),
            None => Model::read(&mounts, source).map(Arc::new),
        };
        let read: BTreeMap<_, _> =
            sources.into_par_iter().map(|source| Ok((source, read(source)?))).collect::<Result<_, Error>>()?;
        for (source, model) in &read {
            population.notes.extend(model.notes().iter().map(|note| format!("the model {}: {note}", source.display())));
        }

        let mut models = HashMap::new();
        for &name in names {
            if models.contains_key(name) {
                continue;
            }
            let sources = levels(name);
            let model = match (&sources[..], self.named_model(name)) {
                ([_, _, ..], Some(section)) => {
                    let level = |(source, &least_pixels)| Level { least_pixels, ..read[source].levels()[0].clone() };
                    let levels = sources.iter().zip(section.pixels.iter().chain(&[0.0])).map(level).collect();
                    Model::new(levels).map_err(|flaw| escarp_models::Error { path: name.into(), flaw })?.into()
                }
                _ => read[sources[0]].clone(),
            };
            let footed = (is_model_file(sources[0]) && self.wants_footing(name)).then(|| model.with_footing());
            let model = footed.flatten().map_or(model, Arc::new);
            let [min, max] = [Vec3::min, Vec3::max].map(|pick| model.positions().reduce(pick).unwrap_or_default());
            let glows_by_day = model.levels()[0].parts.iter().all(|part| part.material.glows_by_day);
            let id = population.add_model(model);
            if !is_model_file(name) {
                population.name_model(&name.to_string_lossy(), id)?;
            }
            models.insert(name, Loaded { id, min, max, glows_by_day });
        }
        Ok(models)
    }

    /// Under an object that is off the ground, a footing would show as a pillar.
    fn wants_footing(&self, name: &Path) -> bool {
        let is_raised =
            |it: &ObjectSection| it.absolute == Some(true) || it.at.is_some_and(|at| DVec3::from(at).y > 0.0);
        let said = self.named_model(name).and_then(|section| section.footing);
        said.unwrap_or_else(|| !self.objects.iter().any(|object| object.model == name && is_raised(object)))
    }
}
