//! The game's own mesh, which `figure.wgsl` makes from a pose.

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{MeshPass, MeshShader, RenderError, wgpu};

const POSE: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3];

pub struct Figure {
    shader: MeshShader,
    pose: wgpu::Buffer,
    centre: DVec3,
    walked: f64,
}

impl Figure {
    pub fn new(device: &wgpu::Device) -> Result<Self, RenderError> {
        let (label, size, usage) = (None, 36, wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST);
        let pose = device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
        let step_mode = wgpu::VertexStepMode::Instance;
        let layout = wgpu::VertexBufferLayout { array_stride: size, step_mode, attributes: POSE };
        let shader = MeshShader::new(device, include_str!("figure.wgsl"), &[], &[layout])?;
        Ok(Self { shader, pose, centre: DVec3::ZERO, walked: 0.0 })
    }

    /// Shaders measure from the `eye`, so that is subtracted here, in `f64`.
    pub fn pose(&mut self, queue: &wgpu::Queue, centre: DVec3, facing: DVec2, eye: DVec3) {
        let moved = centre - std::mem::replace(&mut self.centre, centre);
        self.walked = if moved.xz().length() > 1e-3 { self.walked + moved.length() } else { 0.0 };
        let pose = [centre - eye, moved, facing.extend(0.6 * (2.5 * self.walked).sin())];
        queue.write_buffer(&self.pose, 0, bytemuck::cast_slice(&pose.map(DVec3::as_vec3)));
    }

    pub fn draw(&self, pass: &mut MeshPass) -> Result<(), RenderError> {
        pass.set_shader(&self.shader)?;
        pass.set_vertex_buffer(0, self.pose.slice(..));
        pass.draw(0..9 * 16 * 8 * 6, 0..1); // nine parts, of 16×8 quads
        Ok(())
    }
}
