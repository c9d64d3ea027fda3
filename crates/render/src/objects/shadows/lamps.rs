//! Keeps a layer of shadow maps for each lamp that needs one, and redraws it only when a face's stamp has changed.
//! A lamp that reaches a game's own casters borrows a second layer for them.

use escarp_population::Seen;
use escarp_scene::{Light, LightId, ShadowFace, Sphere};
use glam::{DMat4, DVec3, DVec4, Mat3, UVec2, Vec3, Vec3Swizzles};

use super::{Batch, Casting, Scissor, seen_along};
use crate::gpu::texture;
use crate::objects::draw_list::Bucket;
use crate::objects::instances::{Entry, Instance};
use crate::objects::light_grid::share_lit;
use crate::objects::meshes::TRIANGLE;
use crate::objects::pipelines::Source;
use crate::objects::viewpoints::Viewpoint;

/// The most lamps that have shadows in one view. The nearest come first.
const MOST_LAYERS: usize = 16;
/// The most of those that a game's own casters shade.
const MOST_OWN_LAYERS: usize = 4;
const LARGEST_FACE: u32 = 1024;
/// Nothing nearer than this many metres casts, so that a lamp shines out of its own lantern.
const NEAR: f32 = 0.3;

/// What the shaders need to read a lamp's maps.
#[derive(Clone, Copy, Default)]
pub(in crate::objects) struct LampLookup {
    /// In the lowest byte, its own layer; and in the next, any that has the game's casters.
    pub layers: u32,
    /// One over half the width of a face, a metre off.
    pub zoom: f32,
    pub near: f32,
    /// As a share of a face.
    pub texel: f32,
}

impl LampLookup {
    /// To the space of a `face`, where the near plane is at 1, and the sides are where X or Y equals Z.
    fn lens(self, face: &ShadowFace) -> Mat3 {
        Mat3::from_diagonal(Vec3::new(self.zoom, self.zoom, 1.0) / self.near) * seen_along(face.view.forward())
    }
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
    /// How many more there are after those, once the game has had casters.
    own_layers: usize,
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
        let maps = self.make_room(casting.device, seen, !casting.own.spheres.is_empty());
        self.frame += 1;
        let is_wanted = |layer: &&mut LampMap| lamps.iter().any(|lamp| layer.lamp == Some(lamp.id));
        self.layers.iter_mut().filter(is_wanted).for_each(|layer| layer.last_used = self.frame);

        let mut own_layers = (self.layers.len() as u32..).take(self.own_layers).peekable();
        for lamp @ Shadowed { id, light, faces } in &lamps {
            let preference = |(_, layer): &(u32, &mut LampMap)| (layer.lamp != Some(*id), layer.last_used);
            let Some((index, layer)) = (0..).zip(&mut self.layers).min_by_key(preference) else { continue };
            let zoom = faces[0].view.projection.x_axis.x;
            let texel = 2.0 / texture::size(&maps).y as f32;
            let mut lookup = LampLookup { layers: index, zoom, near: NEAR.min(light.range as f32 / 16.0), texel };
            if faces.iter().any(|face| layer.stamps[face.face] != face.stamp) {
                *layer = LampMap { lamp: Some(*id), stamps: [0; 6], last_used: self.frame };
                faces.iter().for_each(|face| layer.stamps[face.face] = face.stamp);
                let batch = cast(casting, lamp, lookup);
                casting.add_pass(&maps, index, Source::Lamp, false, vec![batch]);
            }
            if let Some(own) = own_layers.next_if(|_| cast_own(casting, lamp, lookup, texture::size(&maps).y / 2)) {
                casting.add_pass(&maps, own, Source::Lamp, false, Vec::new());
                lookup.layers |= own << 8;
            }
            lookups[faces[0].light] = Some(lookup);
        }
        lookups
    }

    /// For all the scene's lamps, seen or not, at the size of the largest.
    fn make_room(&mut self, device: &wgpu::Device, seen: Seen, has_own_casters: bool) -> wgpu::TextureView {
        let sizes = seen.population.scene().lights().filter_map(|(_, light)| Some(light.shadow?.size));
        let (largest, count) = sizes.fold((1, 0), |(largest, count), size| (size.max(largest), count + 1));
        let side = largest.min(LARGEST_FACE).min(device.limits().max_texture_dimension_2d / 3);
        let (size, count) = (UVec2::new(3, 2) * side, MOST_LAYERS.min(count));
        let own_layers = if has_own_casters { MOST_OWN_LAYERS.min(count) } else { self.own_layers };
        self.maps
            .take_if(|maps| texture::size(maps) != size || self.layers.len() < count || self.own_layers < own_layers);
        let make = || {
            (self.layers, self.own_layers) = (vec![LampMap::default(); count], own_layers);
            texture::depth_array(device, "escarp lamp shadows", size, (count + own_layers) as u32)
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

fn cast(casting: &mut Casting, &Shadowed { light, faces, .. }: &Shadowed, lookup: LampLookup) -> Batch {
    for face in faces {
        add_props(casting, face);
        add_slopes(casting, face, light.position);
    }
    let lenses = faces.iter().map(|face| (face.face, lookup.lens(face)));
    casting.batch(Viewpoint::of_shadow_map(light.position, lenses), None)
}

/// Gives the game a batch for each face that its casters reach, and says whether there are any. A face has `side` texels.
fn cast_own(casting: &mut Casting, &Shadowed { light, faces, .. }: &Shadowed, lookup: LampLookup, side: u32) -> bool {
    for face in faces {
        let is_on_face = |&Sphere { centre, radius }: &Sphere| {
            let at = seen_along(face.view.forward()) * (centre - light.position).as_vec3();
            let past_side = (at.xy().abs().max_element() * lookup.zoom - at.z) / lookup.zoom.hypot(1.0);
            f64::from(past_side) <= radius && centre.distance(light.position) <= light.range + radius
        };
        if casting.own.spheres.iter().any(is_on_face) {
            // As `lamp` in `shaders/objects/caster.wesl` squeezes it into its sixth of the layer.
            let tile = UVec2::new(face.face as u32 / 2, face.face as u32 % 2);
            let along = DVec4::new((f64::from(tile.x) - 1.0) * 2.0 / 3.0, 0.5 - f64::from(tile.y), 0.0, 1.0);
            let projection = DMat4::from_cols(DVec4::X / 3.0, DVec4::Y / 2.0, along, DVec4::Z);
            let scissor = Scissor { origin: tile * side, size: UVec2::splat(side) };
            casting.own.add_batch(projection, lookup.lens(face), light.position, scissor);
        }
    }
    !casting.own.batches.is_empty()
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
