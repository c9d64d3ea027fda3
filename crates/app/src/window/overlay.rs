//! Feeds egui its input, and draws what it makes.

use egui::load::SizedTexture;
use escarp::glam::DVec2;
use escarp::{Gpu, wgpu};
use winit::event::WindowEvent;
use winit::window::Window;

use super::display::Display;
use super::theme;
use super::widget_list::WidgetList;

pub struct Overlay {
    input: egui_winit::State,
    /// What has happened since the last frame that was drawn.
    gathered: egui::RawInput,
    painter: egui_wgpu::Renderer,
    picture: Option<egui::TextureId>,
    widget_list: Option<WidgetList>,
}

impl Overlay {
    pub fn new(display: &Display) -> Self {
        let (context, window) = (egui::Context::default(), &display.window);
        theme::apply(&context);
        let widget_list = WidgetList::if_asked_for(&context);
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
            widget_list,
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

    pub fn feed(&mut self, window: &Window, event: &WindowEvent) {
        _ = self.input.on_window_event(window, event);
    }

    pub fn pixels_per_point(&self) -> f32 {
        self.input.egui_ctx().pixels_per_point()
    }

    /// Only typing counts. Any widget that Tab has reached would take every key, and leave the camera with none.
    pub fn wants_keys(&self) -> bool {
        self.input.egui_ctx().text_edit_focused() || self.has_popup()
    }

    fn has_popup(&self) -> bool {
        egui::Popup::is_any_open(self.input.egui_ctx())
    }

    /// Whether a `pixel` is in the `room` between the panels, with nothing over it. egui would answer for where the
    /// pointer was a frame ago.
    pub fn is_clear_at(&self, pixel: DVec2, room: egui::Rect) -> bool {
        let context = self.input.egui_ctx();
        let point = egui::pos2(pixel.x as f32, pixel.y as f32) / context.pixels_per_point();
        let is_covered = context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
        room.contains(point) && !is_covered && !self.has_popup()
    }

    /// Call straight after the window's events. winit panics if it is asked about a window that has gone since.
    pub fn gather_input(&mut self, window: &Window) {
        self.gathered.append(self.input.take_egui_input(window));
    }

    /// Lays out `ui` and draws it over `target`, in a submission of its own.
    pub fn draw(&mut self, display: &Display, target: &wgpu::TextureView, ui: impl FnMut(&mut egui::Ui)) {
        let (Gpu { device, queue, .. }, context) = (&display.gpu, self.input.egui_ctx().clone());
        let mut output = context.run_ui(std::mem::take(&mut self.gathered), ui);
        if let Some((list, tree)) = self.widget_list.as_ref().zip(output.platform_output.accesskit_update.as_ref()) {
            list.write(&context, tree).unwrap_or_else(crate::files::warn);
        }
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
