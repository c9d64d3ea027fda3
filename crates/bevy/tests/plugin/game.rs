//! A Bevy app with no window, stepped by hand.

use std::any::Any;
use std::time::{Duration, Instant};

use bevy::app::PluginGroupBuilder;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::ecs::system::RunSystemOnce;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{PipelineCache, TextureFormat, TextureUsages, TextureView};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::RenderEntity;
use bevy::render::texture::GpuImage;
use bevy::render::view::ViewDepthStencilTexture;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_escarp::TerrainStats;
use bevy_escarp::escarp::wgpu::{self, util::TextureBlitter};
use bevy_escarp::prelude::*;

use parking_lot::RwLock;

use crate::picture::Picture;

pub const SIZE: UVec2 = UVec2::new(256, 160);
pub const STEP: Duration = Duration::from_micros(15_625);
/// Far longer than anything takes, so that a hang fails.
const PATIENCE: Duration = Duration::from_secs(90);

/// Every game holds it to read, but for one that must have the heap to itself.
static TURNS: RwLock<()> = RwLock::new(());

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    _turn: Box<dyn Any>,
}

pub fn height_at(world: &mut World, at: Vec2) -> Option<f32> {
    world.run_system_once(move |terrains: Terrains| terrains.height_at(at)).unwrap()
}

impl Game {
    /// With no renderer, as a server has.
    pub fn server(assets: AssetPlugin, setup: impl FnOnce(&mut App)) -> Self {
        Self::server_from(App::new(), assets, setup)
    }

    pub fn server_from(mut app: App, assets: AssetPlugin, setup: impl FnOnce(&mut App)) -> Self {
        let turn = TURNS.read();
        setup(app.add_plugins((MinimalPlugins, assets, TransformPlugin, EscarpPlugin)));
        Self::start(app, turn)
    }

    pub fn drawing() -> Self {
        Self::drawing_with(|plugins| plugins)
    }

    pub fn drawing_with(change: impl FnOnce(PluginGroupBuilder) -> PluginGroupBuilder) -> Self {
        let turn = TURNS.read();
        let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        let renderer = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let plugins = DefaultPlugins.set(windows).set(renderer).disable::<WinitPlugin>();
        let mut plugins = plugins.disable::<PipelinedRenderingPlugin>();
        if std::env::var_os("RUST_LOG").is_none() {
            plugins = plugins.disable::<LogPlugin>();
        }
        let mut app = App::new();
        app.add_plugins((change(plugins), EscarpPlugin));
        app.insert_resource(ClearColor(Color::BLACK));
        app.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
        app.insert_resource(bevy::light::PointLightShadowMap { size: 256 });
        Self::start(app, turn)
    }

    fn start(mut app: App, turn: impl Any) -> Self {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
        app.finish();
        app.cleanup();
        Self { app, _turn: Box::new(turn) }
    }

    /// Waits for every other game to end, and keeps more from starting.
    pub fn alone(self) -> Self {
        drop(self._turn);
        Self { app: self.app, _turn: Box::new(TURNS.write()) }
    }

    pub fn asset_server(&self) -> AssetServer {
        self.world().resource::<AssetServer>().clone()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world_mut().resource_mut::<Assets<A>>().add(asset)
    }

    pub fn step(&mut self, frames: usize) {
        for _ in 0..frames {
            self.update();
            assert_eq!(self.should_exit(), None, "the renderer failed: set RUST_LOG to see why");
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        self.step(1);
        while !holds(self.world_mut()) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(5));
            self.step(1);
        }
    }

    /// A camera that draws to an image.
    pub fn camera(&mut self, size: UVec2, bundle: impl Bundle) -> Entity {
        let mut image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = RenderTarget::Image(self.add::<Image>(image).into());
        let depth_texture_usages = (TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC).into();
        self.spawn((Camera3d { depth_texture_usages, ..default() }, target, bundle))
    }

    /// Steps until every pipeline is there, and every terrain that can be seen is complete.
    #[track_caller]
    pub fn settle(&mut self) {
        let start = Instant::now();
        let mut calm_frames = 0;
        while calm_frames < 3 {
            assert!(start.elapsed() < PATIENCE, "the picture never settled");
            self.step(1);
            let is_compiling = self.render_world().resource::<PipelineCache>().waiting_pipelines().next().is_some();
            let mut terrains = self.world_mut().query::<(&TerrainStats, &InheritedVisibility)>();
            let is_drawn = terrains.iter(self.world()).all(|(stats, visibility)| {
                assert_eq!(stats.error, None);
                stats.is_complete || !visibility.get()
            });
            calm_frames = if is_drawn && !is_compiling { calm_frames + 1 } else { 0 };
            // Background work has the cores meanwhile.
            std::thread::sleep(Duration::from_millis(if calm_frames == 0 { 50 } else { 0 }));
        }
    }

    pub fn render_world(&self) -> &World {
        self.sub_app(RenderApp).world()
    }

    /// What a camera draws once it has settled.
    #[track_caller]
    pub fn settled(&mut self, camera: Entity) -> Picture {
        self.settle();
        self.picture(camera)
    }

    /// What a camera last drew.
    pub fn picture(&self, camera: Entity) -> Picture {
        let image = self.world().get::<RenderTarget>(camera).and_then(RenderTarget::as_image).unwrap();
        let texture = &self.render_world().resource::<RenderAssets<GpuImage>>().get(image).unwrap().texture;
        Picture { size: UVec2::new(texture.width(), texture.height()), pixels: self.read(texture) }
    }

    /// Its depth buffer, if it has no MSAA.
    pub fn depths(&self, camera: Entity) -> Vec<f32> {
        let view = self.world().get::<RenderEntity>(camera).unwrap().id();
        let texture = self.render_world().get::<ViewDepthStencilTexture>(view).unwrap().texture();
        self.read(texture).into_iter().map(f32::from_le_bytes).collect()
    }

    /// The red, green and blue of one of its prepasses, if it has no MSAA.
    pub fn prepass(&self, camera: Entity, which: fn(&ViewPrepassTextures) -> Option<&TextureView>) -> Vec<Vec3> {
        let view = self.world().get::<RenderEntity>(camera).unwrap().id();
        let textures = self.render_world().get::<ViewPrepassTextures>(view).unwrap();
        // Bevy's own cannot be copied from.
        let (device, format) = (self.world().resource::<RenderDevice>().wgpu_device(), TextureFormat::Rgba32Float);
        let copy = self.attachment(UVec2::new(textures.size.width, textures.size.height), format);
        let mut encoder = device.create_command_encoder(&default());
        TextureBlitter::new(device, format).copy(device, &mut encoder, which(textures).unwrap(), &copy);
        self.world().resource::<RenderQueue>().submit([encoder.finish()]);
        let channels = Vec::from_iter(self.read(copy.texture()).into_iter().map(f32::from_le_bytes));
        channels.chunks(4).map(Vec3::from_slice).collect()
    }

    /// A texture to draw to and read.
    pub fn attachment(&self, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let plain = Image::new_target_texture(size.x, size.y, TextureFormat::R8Unorm, None).texture_descriptor;
        let device = self.world().resource::<RenderDevice>().wgpu_device();
        device.create_texture(&wgpu::TextureDescriptor { format, usage, ..plain }).create_view(&default())
    }

    pub fn wait_for_gpu(&self) {
        self.world().resource::<RenderDevice>().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    /// The texture's width must be a multiple of 64.
    fn read(&self, texture: &wgpu::Texture) -> Vec<[u8; 4]> {
        let device = self.world().resource::<RenderDevice>().wgpu_device();
        let row = texture.format().block_copy_size(None).unwrap() * texture.width();
        let size = u64::from(row * texture.height());
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer =
            &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        self.world().resource::<RenderQueue>().submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.wait_for_gpu();
        buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
    }
}
