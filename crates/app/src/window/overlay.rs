//! Feeds egui its input, and draws what it makes.

use egui::load::SizedTexture;
use escarp::{Gpu, wgpu};
use winit::event::WindowEvent;
use winit::window::Window;

use super::display::Display;

pub struct Overlay {
    input: egui_winit::State,
    /// What has happened since the last frame that was drawn.
    gathered: egui::RawInput,
    painter: egui_wgpu::Renderer,
    picture: Option<egui::TextureId>,
}

impl Overlay {
    pub fn new(display: &Display) -> Self {
        let (context, window) = (egui::Context::default(), &display.window);
        context.set_theme(egui::Theme::Dark);
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        Self {
            input,
            gathered: Default::default(),
            painter: egui_wgpu::Renderer::new(&display.gpu.device, display.format, Default::default()),
            picture: None,
        }
    }

    /// Lets egui paint a `picture`, in place of the last.
    pub fn set_picture(&mut self, gpu: &Gpu, picture: Option<&wgpu::Texture>) -> Option<SizedTexture> {
        self.picture.take().iter().for_each(|last| self.painter.free_texture(last));
        // egui takes sRGB values as they are stored.
        let (picture, format) = (picture?, Some(picture?.format().remove_srgb_suffix()));
        let view = picture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        let id =
            *self.picture.insert(self.painter.register_native_texture(&gpu.device, &view, wgpu::FilterMode::Linear));
        Some(SizedTexture::new(id, [picture.width() as f32, picture.height() as f32]))
    }

    /// Whether egui has taken the event for itself.
    pub fn consumes(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let consumed = self.input.on_window_event(window, event).consumed;
        // Any widget that Tab has reached would take every key, and leave the camera with none.
        consumed && (!matches!(event, WindowEvent::KeyboardInput { .. }) || self.input.egui_ctx().text_edit_focused())
    }

    /// Call straight after the window's events. winit panics if it is asked about a window that has gone since.
    pub fn gather_input(&mut self, window: &Window) {
        self.gathered.append(self.input.take_egui_input(window));
    }

    /// Lays out `ui` and draws it over `target`, in a submission of its own.
    pub fn draw(&mut self, display: &Display, target: &wgpu::TextureView, ui: impl FnMut(&egui::Context)) {
        let (Gpu { device, queue, .. }, context) = (&display.gpu, self.input.egui_ctx().clone());
        let mut output = context.run_pass(std::mem::take(&mut self.gathered), ui);
        self.input.handle_platform_output(&display.window, output.platform_output);
        for (id, changes) in &output.textures_delta.set {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, *id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };

        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("panel") });
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let pass = wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments: &[Some(colour)],
            ..Default::default()
        };
        self.painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.iter().for_each(|id| self.painter.free_texture(id));
        output.textures_delta.clear();
    }
}
