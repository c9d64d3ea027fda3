//! Keeps a layer of shadow maps for each lamp that needs one, and redraws it only when a face's stamp has changed.

use escarp_population::Seen;
use escarp_scene::{Light, LightId, Placed, ShadowFace};
use glam::{Affine3A, Mat3, UVec2, Vec3};

use super::casters::{Casters, seen_along};
use super::meshes::{Meshes, TRIANGLE};
use super::pipelines::Source;
use crate::gpu::texture;

/// The most lamps that have shadows in one view. The nearest come first.
const MOST_LAYERS: usize = 16;
const LARGEST_FACE: u32 = 1024;
/// Nothing nearer than this many metres casts, so that a lamp shines out of its own lantern.
const NEAR: f32 = 0.3;

/// What the shaders need to read a lamp's maps.
#[derive(Clone, Copy, Default)]
pub(super) struct Lens {
    pub layer: u32,
    /// One over half the width of a face, a metre off.
    pub zoom: f32,
    pub near: f32,
    /// As a share of a face.
    pub texel: f32,
}

#[derive(Clone, Copy, Default)]
struct Layer {
    lamp: Option<LightId>,
    /// What each face was drawn with.
    stamps: [u64; 6],
    last_used: u64,
}

#[derive(Default)]
pub(super) struct LampShadows {
    pub maps: Option<wgpu::TextureView>,
    layers: Vec<Layer>,
    frame: u64,
}

impl LampShadows {
    /// Has every map drawn again when it is next needed.
    pub fn forget(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.stamps = [0; 6]);
    }

    /// Gives a lens for each lamp that is seen and has shadows.
    pub fn update(
        &mut self,
        (device, meshes, casters): (&wgpu::Device, &Meshes, &mut Casters),
        seen: Seen,
        selection: &escarp_quadtree::Selection,
    ) -> Vec<Option<Lens>> {
        let (scene, lights) = (seen.population.scene(), seen.visible.lights());
        let (mut lenses, faces) = (vec![None; lights.len()], seen.visible.shadows().collect::<Vec<_>>());
        let with_light = |faces: &'_ [&ShadowFace]| scene.light(lights[faces[0].light].id);
        let mut lamps: Vec<_> =
            faces.chunk_by(|a, b| a.light == b.light).filter_map(|it| Some((with_light(it)?, it))).collect();
        lamps.sort_by_key(|(light, _)| light.position.distance(selection.origin).to_bits());
        lamps.truncate(MOST_LAYERS);
        if lamps.is_empty() {
            return lenses;
        }
        let maps = self.make_room(device, seen);
        self.frame += 1;
        let is_wanted = |layer: &&mut Layer| lamps.iter().any(|(_, it)| layer.lamp == Some(lights[it[0].light].id));
        self.layers.iter_mut().filter(is_wanted).for_each(|layer| layer.last_used = self.frame);

        for (light, faces) in lamps {
            let lamp = Some(lights[faces[0].light].id);
            let preference = |(_, layer): &(u32, &mut Layer)| (layer.lamp != lamp, layer.last_used);
            let Some((index, layer)) = (0..).zip(&mut self.layers).min_by_key(preference) else { continue };
            let (zoom, texel) = (faces[0].view.projection.x_axis.x, 2.0 / texture::size(&maps).y as f32);
            let lens = Lens { layer: index, zoom, near: NEAR.min(light.range as f32 / 16.0), texel };
            if faces.iter().any(|face| layer.stamps[face.face] != face.stamp) {
                *layer = Layer { lamp, stamps: [0; 6], last_used: self.frame };
                casters.begin(&maps, index, Source::Lamp);
                for face in faces {
                    layer.stamps[face.face] = face.stamp;
                    cast(casters, (meshes, seen), (light, face, lens));
                }
            }
            lenses[faces[0].light] = Some(lens);
        }
        lenses
    }

    /// For all the scene's lamps, seen or not, at the size of the largest.
    fn make_room(&mut self, device: &wgpu::Device, seen: Seen) -> wgpu::TextureView {
        let sizes = || seen.population.scene().lights().filter_map(|(_, light)| Some(light.shadow?.size));
        let side = sizes().fold(1, u32::max).min(LARGEST_FACE).min(device.limits().max_texture_dimension_2d / 3);
        let (size, count) = (UVec2::new(3, 2) * side, sizes().take(MOST_LAYERS).count());
        self.maps.take_if(|maps| texture::size(maps) != size || self.layers.len() < count);
        let make = || {
            self.layers = vec![Layer::default(); count];
            texture::depth_array(device, "escarp lamp shadows", size, count as u32)
        };
        self.maps.get_or_insert_with(make).clone()
    }
}

/// The ground goes in triangle by triangle, so that it shares the props' draw.
fn cast(casters: &mut Casters, (meshes, seen): (&Meshes, Seen), of: (&Light, &ShadowFace, Lens)) {
    let (light, face, Lens { zoom, near, .. }) = of;
    let lens = Mat3::from_diagonal(Vec3::new(zoom, zoom, 1.0) / near) * seen_along(face.view.forward());
    // With culling off, every face is offered every prop.
    let in_range =
        |it: &&Placed| it.object.sphere.centre.distance(light.position) < light.range + it.object.sphere.radius;
    for placed in face.objects.iter(seen.population.scene()).filter(in_range) {
        casters.add_prop((meshes, seen.population), placed, f32::INFINITY, (lens, light.position, face.face as u32));
    }
    for [a, b, c] in face.slopes.iter().map(|corners| corners.map(|corner| lens * corner.as_vec3())) {
        let transform = Affine3A::from_mat3_translation(Mat3::from_cols(b - a, c - a, Vec3::ZERO), a);
        casters.add(TRIANGLE, transform, face.face as u32);
    }
}
