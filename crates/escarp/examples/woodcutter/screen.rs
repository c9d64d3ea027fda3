//! The window, and a frame in it.

use std::sync::Arc;

use escarp::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use escarp::{Compositor, Gpu, OwnMeshes, PatchList, View, Visible, scene::Sphere, wgpu};
use winit::{dpi::LogicalSize, event_loop::ActiveEventLoop, window::Window};

use super::{Outcome, figure::Figure, game::Game};

pub struct Screen {
    pub window: Arc<Window>,
    /// Which way the camera looks, over the ground.
    pub forward: DVec2,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    compositor: Compositor,
    patches: PatchList,
    visible: Visible,
    figure: Figure,
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, game: &Game) -> Outcome<Self> {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes)?);
        window.set_title("Escarp: WASD walks, Q and E turn, F fells, G digs, F5 saves, F9 loads");
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or("cannot draw to the window")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        surface.configure(&gpu.device, &config);
        let compositor = Compositor::new(&gpu, &game.terrain, config.format, game.world.look())?;
        let (figure, (patches, visible)) = (Figure::new(&gpu.device)?, Default::default());
        Ok(Self { window, forward: game.facing, surface, config, gpu, compositor, patches, visible, figure })
    }

    pub fn draw(&mut self, game: &mut Game) -> Outcome {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size())).max(UVec2::ONE);
        let fits = size == UVec2::new(self.config.width, self.config.height);
        let Some(wgpu::CurrentSurfaceTexture::Success(frame)) = fits.then(|| self.surface.get_current_texture()) else {
            [self.config.width, self.config.height] = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
            return Ok(());
        };
        let centre = game.walker.centre();
        let behind = centre.xz() - 4.5 * self.forward;
        let eye = DVec3::new(behind.x, game.terrain.floor_at(behind).max(centre.y) + 1.4, behind.y);
        let view = View::look_at(eye, centre + 0.8 * DVec3::Y, 1.0, size)?;

        match self.patches.patch_count() {
            0 => _ = game.terrain.select_settled(&view, &mut self.patches), // the first frame waits for its trees
            _ => game.terrain.select(&view, &mut self.patches),
        }
        game.terrain.take_errors().iter().for_each(|error| eprintln!("{error}"));
        game.population.update(&[&self.patches]);
        let seen = game.population.cull(&mut self.patches, &mut self.visible);
        self.figure.pose(&self.gpu.queue, centre, game.facing, eye);
        let meshes = OwnMeshes { casters: &[Sphere { centre, radius: 1.3 }], draw: &|pass| self.figure.draw(pass) };

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let target = frame.texture.create_view(&Default::default());
        self.compositor.set_time(game.time);
        self.compositor.draw_with_meshes(&mut encoder, &self.patches, Some(seen), meshes, &view, &target)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        Ok(())
    }
}
