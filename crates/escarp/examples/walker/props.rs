//! Stands in for the game's own renderer, by drawing a world's boxes and balls.

use escarp::View;
use escarp::glam::Vec3;
use escarp::rapier3d::prelude::{PhysicsWorld, TypedShape};
use escarp::wgpu::{self, util::DeviceExt};

use crate::common::Screen;

const WGSL: &str = "
    struct Vertex { @builtin(position) clip: vec4f, @location(0) colour: vec4f }
    @vertex fn vertex(@location(0) clip: vec4f, @location(1) colour: vec4f) -> Vertex { return Vertex(clip, colour); }
    @fragment fn fragment(vertex: Vertex) -> @location(0) vec4f { return vertex.colour; }";

pub fn draw(screen: &Screen, pass: &mut wgpu::RenderPass, world: &PhysicsWorld, view: &View) {
    let mut vertices = Vec::new();
    for (_, collider) in world.colliders.iter() {
        let ((points, triangles), colour) = match collider.shape().as_typed_shape() {
            TypedShape::Cuboid(slab) => (slab.to_trimesh(), Vec3::new(0.08, 0.07, 0.06)),
            TypedShape::Ball(ball) => (ball.to_trimesh(32, 16), Vec3::new(0.9, 0.08, 0.04)),
            _ => continue,
        };
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| *collider.position() * points[index as usize] - view.eye.as_vec3());
            let light = 0.55 + 0.45 * (b - a).cross(c - a).normalize_or_zero().dot(Vec3::new(-0.6, 0.8, 0.0));
            vertices
                .extend([a, b, c].map(|at| [view.clip_from_relative() * at.extend(1.0), (colour * light).extend(1.0)]));
        }
    }
    let (contents, usage) = (bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX);
    let buffer =
        screen.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
    let layout = wgpu::VertexBufferLayout { array_stride: 32, step_mode: Default::default(), attributes };
    pass.set_pipeline(&screen.pipeline(WGSL, &[Some(layout)]));
    pass.set_vertex_buffer(0, buffer.slice(..));
    pass.draw(0..vertices.len() as u32, 0..1);
}
