//! Draws patch lists into the caller's pass.

use std::collections::HashMap;

use escarp_material::{Surface, Tier, natural_splat_range};
use escarp_quadtree::{Optimisation, PATCH_TRIANGLES, PatchList, View};
use escarp_shaders::{Light, Material, Output, Program, Reach};
use glam::Vec3Swizzles;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::batch::{self, Batch, Batches};
use crate::clipmap::Placement;
use crate::environment::Environment;
use crate::frame::Frame;
use crate::height_atlas::HeightAtlas;
use crate::layer_textures::LayerTextures;
use crate::pipeline::{self, Recipe, Slot};
use crate::surface_maps::{Palette, SurfaceMaps};
use crate::{DebugView, Error, Look, Shading, Targets, texture};

/// What one frame draws, and what the renderer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounters {
    /// Draw calls.
    pub draw_calls: u32,
    /// Patches that get the splat shader.
    pub splat_patches: u32,
    /// Pages of the surface maps painted for this frame.
    pub pages_painted: u32,
    /// GPU memory for the layers' textures.
    pub layer_bytes: u64,
    /// GPU memory for heights, surface maps and the light map.
    pub map_bytes: u64,
}

/// A frame that is ready to draw. It is good until its renderer next prepares one.
#[derive(Clone, Debug)]
pub struct Draw {
    /// What it draws.
    pub counters: DrawCounters,
    pub(crate) environment: wgpu::BindGroup,
    /// For each [`Reach`].
    maps: [wgpu::BindGroup; 2],
    batches: Vec<(Batch, wgpu::RenderPipeline)>,
    bounds: Option<wgpu::RenderPipeline>,
}

/// Draws one terrain, for one view at a time.
pub struct Renderer {
    surface: Surface,
    look: Look,
    targets: Targets,
    seconds: f64,
    anisotropy: u16,
    environment: Environment,
    heights: HeightAtlas,
    maps: SurfaceMaps,
    layers: LayerTextures,
    batches: Batches,
    layouts: [wgpu::BindGroupLayout; 2],
    map_sampler: wgpu::Sampler,
    layer_sampler: wgpu::Sampler,
    pipelines: HashMap<(Program, &'static str), wgpu::RenderPipeline>,
}

impl Renderer {
    /// Loads the layers' textures and casts the shadows, if `look` has them.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        terrain: &impl AsRef<Surface>,
        targets: Targets,
        look: Look,
    ) -> Result<Self, Error> {
        use Slot::{Array, IntegerArray, Sampler, UnfilteredTexture, Uniform};
        let slots = [UnfilteredTexture, Sampler, Array, Array, IntegerArray, Sampler, Array, Array, Uniform];
        let mut renderer = Self {
            surface: terrain.as_ref().clone(),
            look,
            targets,
            seconds: 0.0,
            anisotropy: 1,
            environment: Environment::new(device, queue, terrain.as_ref(), None),
            heights: HeightAtlas::new(device, 2),
            maps: SurfaceMaps::new(device),
            layers: LayerTextures::empty(device),
            batches: Batches::new(device),
            layouts: [Environment::layout(device), pipeline::layout(device, &slots)],
            map_sampler: texture::tiling_sampler(device, 1),
            layer_sampler: texture::tiling_sampler(device, 1),
            pipelines: HashMap::new(),
        };
        renderer.set_look(device, queue, look)?;
        Ok(renderer)
    }

    /// Changes the look, loading whatever it needs for the first time. On an error, nothing changes.
    pub fn set_look(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, look: Look) -> Result<(), Error> {
        if look.has_layers() && self.layers.swatches.is_empty() {
            self.layers = LayerTextures::load(device, queue, &self.surface.layers)?;
        }
        if look.is_hdr() && !self.environment.has_shadows() {
            self.environment = Environment::new(device, queue, &self.surface, Some(look.sun));
        }
        if look.has_layers() != self.look.has_layers() {
            self.maps = SurfaceMaps::new(device);
        }
        self.anisotropy = look.anisotropy_on(&device.adapter_info());
        (self.look, self.layer_sampler) = (look, texture::tiling_sampler(device, self.anisotropy));
        Ok(())
    }

    /// Sets the clock that moves clouds and waves.
    pub fn set_time(&mut self, seconds: f64) {
        self.seconds = seconds;
    }

    /// Draws into other targets from now on.
    pub fn set_targets(&mut self, targets: Targets) {
        if std::mem::replace(&mut self.targets, targets) != targets {
            self.pipelines.clear();
        }
    }

    /// Uploads what `patches` need, to draw them from `view`. That is normally the view that they were selected
    /// for; another shows what selection left out.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        patches: &PatchList,
        view: &View,
    ) -> Result<Draw, Error> {
        let selection = patches.selection.as_ref().ok_or(Error::NotSelected)?;
        let (selected, settings, patches) = (selection.detail, selection.settings, &patches.patches);
        let (surface, look, focal_length) = (&self.surface, self.look, selected.focal_length());
        let natural_range = natural_splat_range(&surface.layers, focal_length);
        let splat_range = match look.shading {
            Shading::Plain => 0.0,
            _ if natural_range == 0.0 => 0.0,
            _ if !settings.optimisations.has(Optimisation::MaterialLod) => f32::INFINITY,
            _ => look.splat_range.unwrap_or(natural_range),
        };
        let finest = if look.has_layers() { surface.finest_level() } else { 0 };
        let placement = &Placement::new(&surface.pyramid, finest, selected.eye.xz(), focal_length);
        let frame =
            Frame { surface, look: &look, eye: selected.eye, view, placement, splat_range, seconds: self.seconds };

        self.environment.update(queue, &frame);
        self.heights.load(device, queue, &surface.pyramid, patches)?;
        let palette = look.has_layers().then_some(Palette { swatches: &self.layers.swatches, splat_range });
        let pages_painted = self.maps.update((device, queue), surface, placement, patches, palette);
        let context = batch::Context {
            atlas: &self.heights,
            anchor: frame.anchor(),
            first_layer_range: placement.first_layer_range(),
            splat_range,
            debug_view: look.debug_view,
        };
        let batches = self.batches.fill(device, queue, patches, &context);

        let bounds =
            (look.debug_view == Some(DebugView::Bounds)).then(|| self.pipeline(device, Program::Bounds, "fragment"));
        let counters = DrawCounters { pages_painted, ..self.count(&batches, bounds.is_some()) };
        let with_pipeline = |batch: Batch| {
            let (program, fragment) = shader_for(&look, self.anisotropy, self.targets.output(), &batch);
            (batch, self.pipeline(device, program, fragment))
        };
        let batches = batches.into_iter().map(with_pipeline).collect();
        Ok(Draw {
            counters,
            environment: self.environment.group.clone(),
            maps: [Reach::First, Reach::Any].map(|reach| self.bind_maps(device, reach)),
            batches,
            bounds,
        })
    }

    /// Draws the terrain.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        pass.set_bind_group(0, &draw.environment, &[]);
        self.batches.bind(pass);
        for (batch, pipeline) in &draw.batches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &draw.maps[batch.kind.reach as usize], &[]);
            pass.draw_indexed(0..PATCH_TRIANGLES * 3, 0, batch.instances.clone());
        }
        if let (Some(pipeline), Some((last, _))) = (&draw.bounds, draw.batches.last()) {
            pass.set_pipeline(pipeline);
            pass.draw(0..24, 0..last.instances.end);
        }
    }

    /// The same frame, drawn as distances along the view axis into an `R32Uint` target.
    pub(crate) fn as_depth(&mut self, device: &wgpu::Device, draw: &Draw) -> Draw {
        let with_pipeline =
            |(batch, _): &(Batch, _)| (batch.clone(), self.pipeline(device, Program::Depth, fragment_for(batch)));
        Draw { batches: draw.batches.iter().map(with_pipeline).collect(), bounds: None, ..draw.clone() }
    }

    fn pipeline(&mut self, device: &wgpu::Device, program: Program, fragment: &'static str) -> wgpu::RenderPipeline {
        let build = || {
            let groups = self.layouts.each_ref();
            let mut recipe = Recipe { writes_depth: Some(true), ..Recipe::new(program, fragment, &groups) };
            if program == Program::Bounds {
                (recipe.buffers, recipe.primitive.topology) =
                    (&batch::BOUNDS_BUFFERS, wgpu::PrimitiveTopology::LineList);
            } else {
                (recipe.buffers, recipe.primitive.cull_mode) = (&batch::PATCH_BUFFERS, Some(wgpu::Face::Back));
            }
            recipe.build(
                device,
                if program == Program::Depth { Targets::new(wgpu::TextureFormat::R32Uint) } else { self.targets },
            )
        };
        self.pipelines.entry((program, fragment)).or_insert_with(build).clone()
    }

    fn bind_maps(&self, device: &wgpu::Device, reach: Reach) -> wgpu::BindGroup {
        let [normals, colours, weights] = self
            .maps
            .maps
            .each_ref()
            .map(|map| TextureView(if reach == Reach::First { &map.first_mip } else { &map.view }));
        let bound = [
            TextureView(&self.heights.view),
            Sampler(&self.map_sampler),
            normals,
            colours,
            weights,
            Sampler(&self.layer_sampler),
            TextureView(&self.layers.albedo),
            TextureView(&self.layers.surface),
            self.layers.constants.as_entire_binding(),
        ];
        pipeline::bind(device, &self.layouts[1], bound)
    }

    fn count(&self, batches: &[Batch], with_bounds: bool) -> DrawCounters {
        let splat = batches.iter().filter(|batch| batch.kind.tier == Tier::Splat);
        let maps =
            self.maps.maps.iter().map(|map| &map.view).chain([&self.heights.view, &self.environment.light_texture]);
        DrawCounters {
            draw_calls: batches.len() as u32 + u32::from(with_bounds && !batches.is_empty()),
            splat_patches: splat.map(|batch| batch.instances.len() as u32).sum(),
            pages_painted: 0,
            layer_bytes: texture::bytes(&self.layers.albedo) + texture::bytes(&self.layers.surface),
            map_bytes: maps.map(texture::bytes).sum(),
        }
    }
}

fn shader_for(look: &Look, anisotropy: u16, output: Output, batch: &Batch) -> (Program, &'static str) {
    if look.is_tinted() {
        return (
            Program::Debug(output),
            if look.debug_view == Some(DebugView::Wireframe) { "wireframe" } else { "tinted" },
        );
    }
    let material = match batch.kind.tier {
        _ if look.shading == Shading::Plain => Material::Plain,
        Tier::Splat if anisotropy > 1 => Material::AnisotropicSplat,
        Tier::Splat => Material::Splat,
        Tier::Average => Material::Average,
    };
    (
        Program::Terrain(material, if look.is_hdr() { Light::Full } else { Light::Sun }, output, batch.kind.reach),
        fragment_for(batch),
    )
}

fn fragment_for(batch: &Batch) -> &'static str {
    if batch.kind.cut { "cut" } else { "solid" }
}
