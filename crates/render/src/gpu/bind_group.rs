//! A bind group that is made again only when what it binds has changed.

use wgpu::BindingResource;

/// One of the things that a group binds.
enum Bound {
    Buffer(wgpu::Buffer),
    Sampler(wgpu::Sampler),
    Texture(wgpu::TextureView),
}

impl Bound {
    fn of(resource: &BindingResource) -> Option<Self> {
        match *resource {
            BindingResource::Buffer(ref binding) => Some(Self::Buffer(binding.buffer.clone())),
            BindingResource::Sampler(sampler) => Some(Self::Sampler(sampler.clone())),
            BindingResource::TextureView(view) => Some(Self::Texture(view.clone())),
            _ => None,
        }
    }

    fn is(&self, resource: &BindingResource) -> bool {
        match (self, resource) {
            (Self::Buffer(buffer), BindingResource::Buffer(binding)) => buffer == binding.buffer,
            (Self::Sampler(sampler), BindingResource::Sampler(other)) => sampler == *other,
            (Self::Texture(view), BindingResource::TextureView(other)) => view == *other,
            _ => false,
        }
    }
}

#[derive(Default)]
pub(crate) struct KeptGroup {
    group: Option<wgpu::BindGroup>,
    bound: Vec<Bound>,
}

impl KeptGroup {
    /// As [`bind`](super::pipeline::bind). The layout must always be the same, and so must buffers' ranges.
    pub fn bind<const N: usize>(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: [BindingResource; N],
    ) -> wgpu::BindGroup {
        self.bind_parts(device, label, layout, [&resources, &[]])
    }

    /// As [`bind_parts`](super::pipeline::bind_parts).
    pub fn bind_parts(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        parts: [&[BindingResource]; 2],
    ) -> wgpu::BindGroup {
        let resources = || parts[0].iter().chain(parts[1]);
        if self.bound.len() != resources().count() || !self.bound.iter().zip(resources()).all(|(old, new)| old.is(new))
        {
            *self = Self { group: None, bound: resources().filter_map(Bound::of).collect() };
        }
        self.group.get_or_insert_with(|| super::pipeline::bind_parts(device, label, layout, parts)).clone()
    }
}
