//! The lines of the debug views that show a population's culling.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use escarp_population::Seen;
use escarp_quadtree::Selection;
use escarp_scene::{Box3, Sphere};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::DebugView;
use crate::gpu::pipeline;

/// With no alpha, a line shows through everything.
const AMBER: [u8; 4] = [255, 190, 70, 0];
const BLUE: [u8; 4] = [100, 150, 255, 255];
const GREEN: [u8; 4] = [110, 235, 110, 255];
const RED: [u8; 4] = [255, 85, 75, 0];
const HIDDEN: [u8; 4] = [255, 85, 75, 255];
const CIRCLE_SIDES: u32 = 20;
/// A sphere whose radius spans fewer pixels would only be a blot.
const LEAST_PIXELS: f64 = 4.0;
const MOST_ENDS: usize = 4 << 20;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct End {
    relative: Vec3,
    colour: [u8; 4],
}

pub(super) const ENDS: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<End>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
};

struct Lines {
    origin: DVec3,
    ends: Vec<End>,
}

impl Lines {
    fn line(&mut self, ends: [DVec3; 2], colour: [u8; 4]) {
        if self.ends.len() < MOST_ENDS {
            self.ends.extend(ends.map(|end| End { relative: (end - self.origin).as_vec3(), colour }));
        }
    }

    fn cuboid(&mut self, bounds: Box3, colour: [u8; 4]) {
        let corners = bounds.corners();
        for (corner, axis) in
            (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))).filter(|it| it.0 & it.1 == 0)
        {
            self.line([corners[corner], corners[corner | axis]], colour);
        }
    }

    fn sphere(&mut self, Sphere { centre, radius }: Sphere) {
        for side in 0..CIRCLE_SIDES {
            let turn = |side: u32| DVec2::from_angle(TAU * f64::from(side) / f64::from(CIRCLE_SIDES)).extend(0.0);
            for plane in [DVec3::xyz, DVec3::yzx, DVec3::zxy] {
                self.line([side, side + 1].map(|side| centre + plane(turn(side)) * radius), GREEN);
            }
        }
    }
}

/// The ends of the lines, and how many there are. `None` if there are none.
pub(super) fn outlines(
    device: &wgpu::Device,
    view: DebugView,
    Seen { population, visible, .. }: Seen,
    selection: &Selection,
) -> Option<(wgpu::Buffer, u32)> {
    let scene = population.scene();
    let mut lines = Lines { origin: selection.origin, ends: Vec::new() };
    match view {
        DebugView::Spheres => {
            let pixels = |it: &Sphere| {
                it.radius * f64::from(selection.detail.focal_length()) / it.centre.distance(selection.origin)
            };
            let spheres = visible.objects().iter(scene).map(|placed| placed.object.sphere);
            spheres.filter(|sphere| pixels(sphere) > LEAST_PIXELS).for_each(|sphere| lines.sphere(sphere));
        }
        DebugView::LightBoxes => {
            for seen in visible.lights() {
                scene.light(seen.id).into_iter().for_each(|light| lines.cuboid(light.range_box(), BLUE));
                lines.cuboid(seen.tight_box, AMBER);
            }
        }
        DebugView::Cubes => {
            for cube in scene.cubes().iter().flat_map(|cubes| cubes.sight(selection).ground_cubes().collect::<Vec<_>>())
            {
                lines.cuboid(Box3 { min: cube.min, max: cube.max }, if cube.is_visible { GREEN } else { HIDDEN });
            }
        }
        DebugView::AntiPortals => {
            for points in scene.anti_portals().map(|(_, anti_portal)| anti_portal.points()) {
                for (index, &from) in points.iter().enumerate() {
                    points[..index].iter().for_each(|&to| lines.line([from, to], RED));
                }
            }
        }
        _ => {}
    }
    let ends = || pipeline::filled(device, "escarp outlines", &lines.ends, wgpu::BufferUsages::VERTEX);
    (!lines.ends.is_empty()).then(|| (ends(), lines.ends.len() as u32))
}
