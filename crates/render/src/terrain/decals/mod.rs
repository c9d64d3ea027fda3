//! Pictures that lie on the ground. `shaders/terrain/decals.wesl` blends them into its material.

mod image;
mod table;

use glam::{DVec2, UVec2, Vec2, Vec4};
use wgpu::TextureFormat;

pub use self::image::DecalImage;
use self::image::{MIPS, SIDE};
use crate::Error;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline::Slot;
use crate::gpu::texture::{self, Region};
pub(crate) use table::DecalTable;

/// What decals add to the maps' bind group.
pub(crate) const SLOTS: &[Slot] = &[Slot::Uniform, Slot::Sampler, Slot::Array];

/// A picture that is projected straight down on the ground, and lit with it: a scorch mark, a footprint or a selection ring.
#[derive(Clone, Debug)]
pub struct Decal {
    /// What it shows.
    pub image: DecalImage,
    /// Its `(x, z)` in the terrain's own space, so that it moves with the terrain.
    pub centre: DVec2,
    /// The image's width and height in metres, each from a millimetre to 100 km.
    pub size: Vec2,
    /// Where the image's top points, in radians clockwise from north.
    pub heading: f32,
    /// Multiplies the image: linear colour, and opacity. Each is from 0 to 1.
    pub tint: Vec4,
    /// Of the ground where it is opaque, from 0 to 1.
    pub roughness: f32,
}

impl Decal {
    /// The most that a renderer has at once.
    pub const MOST: usize = 256;

    /// One that is matt and untinted, with north at its top.
    pub fn new(image: &DecalImage, centre: DVec2, size: Vec2) -> Self {
        Self { image: image.clone(), centre, size, heading: 0.0, tint: Vec4::ONE, roughness: 1.0 }
    }

    fn fault(&self) -> Option<String> {
        let Self { centre, size, heading, tint, roughness, .. } = self;
        let are_shares = |values: &[f32]| values.iter().all(|value| (0.0..=1.0).contains(value));
        if !centre.abs().cmple(DVec2::splat(1e9)).all() {
            Some(format!("its centre, {centre}, is not within a million kilometres"))
        } else if !size.to_array().iter().all(|side| (1e-3..=1e5).contains(side)) {
            Some(format!("its size, {size}, is not from a millimetre to 100 km"))
        } else if !heading.is_finite() {
            Some(format!("its heading is {heading}"))
        } else if !are_shares(&tint.to_array()) {
            Some(format!("its tint, {tint}, is not from 0 to 1"))
        } else {
            (!are_shares(&[*roughness])).then(|| format!("its roughness, {roughness}, is not from 0 to 1"))
        }
    }
}

/// A renderer's decals, and their images.
#[derive(Default)]
pub(crate) struct Decals {
    list: Vec<Decal>,
    /// Counts the times that the list has been replaced.
    edition: u64,
    /// `None` while there are no decals.
    images: Option<Images>,
}

struct Images {
    layers: Vec<DecalImage>,
    texture: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl Decals {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn set(&mut self, gpu: &GpuContext, decals: &[Decal]) -> Result<(), Error> {
        if decals.len() > Decal::MOST {
            return Err(Error::Decal(format!("there are {}, and the most is {}", decals.len(), Decal::MOST)));
        }
        if let Some((index, fault)) = decals.iter().enumerate().find_map(|(index, it)| Some((index, it.fault()?))) {
            return Err(Error::Decal(format!("at index {index}, {fault}")));
        }
        self.images.take_if(|images| decals.is_empty() || decals.iter().any(|it| images.layer_of(&it.image).is_none()));
        if self.images.is_none() && !decals.is_empty() {
            self.images = Some(Images::new(gpu, decals));
        }
        decals.clone_into(&mut self.list);
        self.edition += 1;
        Ok(())
    }
}

impl Images {
    fn new(GpuContext { device, queue, .. }: &GpuContext, decals: &[Decal]) -> Self {
        let mut layers: Vec<DecalImage> = Vec::new();
        for Decal { image, .. } in decals {
            if !layers.iter().any(|known| known.is(image)) {
                layers.push(image.clone());
            }
        }
        let format = TextureFormat::Rgba8UnormSrgb;
        let texture = texture::array(device, "escarp decals", format, SIDE, [layers.len() as u32, MIPS]);
        for (layer, image) in (0..).zip(&layers) {
            for (mip, texels) in (0..).zip(image.mips.iter()) {
                let region = Region { layer, mip, ..Region::whole(UVec2::splat(SIDE >> mip)) };
                texture::write(queue, &texture, region, texels);
            }
        }
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("escarp decals"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self { layers, texture, sampler }
    }

    fn layer_of(&self, image: &DecalImage) -> Option<u32> {
        self.layers.iter().position(|known| known.is(image)).map(|layer| layer as u32)
    }
}
