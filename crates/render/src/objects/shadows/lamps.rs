//! Keeps a layer of shadow maps for each lamp that needs one, and redraws it only when a face's stamp has changed.

use escarp_population::Seen;
use escarp_scene::{Light, LightId, ShadowFace};
use glam::{DVec3, Mat3, UVec2, Vec3};

use super::{Batch, Casting, seen_along};
use crate::gpu::texture;
use crate::objects::draw_list::Bucket;
use crate::objects::instances::{Entry, Instance};
use crate::objects::light_grid::share_lit;
use crate::objects::meshes::TRIANGLE;
use crate::objects::pipelines::Source;
use crate::objects::viewpoints::Viewpoint;

/// The most lamps that have shadows in one view. The nearest come first.
const MOST_LAYERS: usize = 16;
const LARGEST_FACE: u32 = 1024;
/// Nothing nearer than this many metres casts, so that a lamp shines out of its own lantern.
const NEAR: f32 = 0.3;

/// What the shaders need to read a lamp's maps.
#[derive(Clone, Copy, Default)]
pub(in crate::objects) struct LampLookup {
    pub layer: u32,
    /// One over half the width of a face, a metre off.
    pub zoom: f32,
    pub near: f32,
    /// As a share of a face.
    pub texel: f32,
}

#[derive(Clone, Copy, Default)]
struct LampMap {
    lamp: Option<LightId>,
    /// What each face was drawn with.
    stamps: [u64; 6],
    last_used: u64,
}

/// A lamp that is seen and has shadows.
struct Shadowed<'a> {
    id: LightId,
    light: &'a Light,
    faces: &'a [&'a ShadowFace],
}

#[derive(Default)]
pub(in crate::objects) struct LampShadows {
    pub maps: Option<wgpu::TextureView>,
    layers: Vec<LampMap>,
    frame: u64,
}

impl LampShadows {
    /// Has every map drawn again when it is next needed.
    pub fn forget(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.stamps = [0; 6]);
    }

    /// Gives a look-up for each lamp that is seen, if it has shadows.
    pub fn update(&mut self, casting: &mut Casting, seen: Seen, eye: DVec3, turned_up: f32) -> Vec<Option<LampLookup>> {
        let (mut lookups, faces) = (vec![None; seen.visible.lights().len()], Vec::from_iter(seen.visible.shadows()));
        let lamps = nearest(seen, &faces, eye, turned_up);
        if lamps.is_empty() {
            return lookups;
        }
        let maps = self.make_room(casting.device, seen);
        self.frame += 1;
        let is_wanted = |layer: &&mut LampMap| lamps.iter().any(|lamp| layer.lamp == Some(lamp.id));
        self.layers.iter_mut().filter(is_wanted).for_each(|layer| layer.last_used = self.frame);

        for lamp @ Shadowed { id, light, faces } in &lamps {
            let preference = |(_, layer): &(u32, &mut LampMap)| (layer.lamp != Some(*id), layer.last_used);
            let Some((index, layer)) = (0..).zip(&mut self.layers).min_by_key(preference) else { continue };
            let zoom = faces[0].view.projection.x_axis.x;
            let texel = 2.0 / texture::size(&maps).y as f32;
            let lookup = LampLookup { layer: index, zoom, near: NEAR.min(light.range as f32 / 16.0), texel };
            if faces.iter().any(|face| layer.stamps[face.face] != face.stamp) {
                *layer = LampMap { lamp: Some(*id), stamps: [0; 6], last_used: self.frame };
                faces.iter().for_each(|face| layer.stamps[face.face] = face.stamp);
                let batch = cast(casting, lamp, lookup);
                casting.add_pass(&maps, index, Source::Lamp, false, vec![batch]);
            }
            lookups[faces[0].light] = Some(lookup);
        }
        lookups
    }

    /// For all the scene's lamps, seen or not, at the size of the largest.
    fn make_room(&mut self, device: &wgpu::Device, seen: Seen) -> wgpu::TextureView {
        let sizes = seen.population.scene().lights().filter_map(|(_, light)| Some(light.shadow?.size));
        let (largest, count) = sizes.fold((1, 0), |(largest, count), size| (size.max(largest), count + 1));
        let side = largest.min(LARGEST_FACE).min(device.limits().max_texture_dimension_2d / 3);
        let (size, count) = (UVec2::new(3, 2) * side, MOST_LAYERS.min(count));
        self.maps.take_if(|maps| texture::size(maps) != size || self.layers.len() < count);
        let make = || {
            self.layers = vec![LampMap::default(); count];
            texture::depth_array(device, "escarp lamp shadows", size, count as u32)
        };
        self.maps.get_or_insert_with(make).clone()
    }
}

fn nearest<'a>(seen: Seen<'a>, faces: &'a [&'a ShadowFace], eye: DVec3, turned_up: f32) -> Vec<Shadowed<'a>> {
    let with_light = |faces: &'a [&'a ShadowFace]| {
        let id = seen.visible.lights()[faces[0].light].id;
        let light = seen.population.scene().light(id)?;
        share_lit(light, turned_up).map(|_| Shadowed { id, light, faces })
    };
    let mut lamps: Vec<_> = faces.chunk_by(|a, b| a.light == b.light).filter_map(with_light).collect();
    lamps.sort_by_key(|lamp| lamp.light.position.distance(eye).to_bits());
    lamps.truncate(MOST_LAYERS);
    lamps
}

fn cast(
    casting: &mut Casting,
    &Shadowed { light, faces, .. }: &Shadowed,
    LampLookup { zoom, near, .. }: LampLookup,
) -> Batch {
    for face in faces {
        add_props(casting, face);
        add_slopes(casting, face, light.position);
    }
    let scale = Mat3::from_diagonal(Vec3::new(zoom, zoom, 1.0) / near);
    let lenses = faces.iter().map(|face| (face.face, scale * seen_along(face.view.forward())));
    casting.batch(Viewpoint::of_shadow_map(light.position, lenses), None)
}

fn add_props(Casting { population, meshes, cells, list, .. }: &mut Casting, face: &ShadowFace) {
    for cluster in face.objects.clusters() {
        for cell in cluster.cells(population.scene()).filter_map(|cell| cells.get(cell, population)) {
            for (_, member) in cell.members.iter().enumerate().filter(|(index, _)| cluster.chosen >> index & 1 == 1) {
                let finest = meshes.shapes[member.model as usize].levels[0].mesh;
                list.bucket(Bucket::of_casters(finest)).push(Entry::caster(member.slot, face.face));
            }
        }
    }
}

/// The ground goes in triangle by triangle, so that it shares the props' pipeline.
fn add_slopes(Casting { cells, list, borrowed, .. }: &mut Casting, face: &ShadowFace, light: DVec3) {
    let instances = face.slopes.iter().map(|&[a, b, c]| {
        Instance::new(Mat3::from_cols((b - a).as_vec3(), (c - a).as_vec3(), Vec3::ZERO), light + a, f32::INFINITY, 0)
    });
    if let Some(slots) = cells.add(instances) {
        let entries = slots.iter().take(face.slopes.len()).map(|slot| Entry::caster(slot, face.face));
        list.bucket(Bucket::of_casters(TRIANGLE)).extend(entries);
        borrowed.push(slots);
    }
}
