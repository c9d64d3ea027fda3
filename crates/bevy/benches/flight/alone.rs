//! The flight without Bevy: a game's own loop over Escarp, with its default look and on the same device.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy_escarp::TerrainAsset;
use bevy_escarp::escarp::{
    DepthTarget, Draw, PatchList, Population, Pose, Renderer, Targets, Terrain, View, Visible, wgpu,
};

use crate::game::Game;
use crate::{FOV_DEGREES, SHADOW_MAP, SIZE};

pub struct Alone {
    terrain: Terrain,
    population: Option<Population>,
    renderer: Renderer,
    camera: Selected,
    cascades: Vec<Selected>,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
    shadow_map: wgpu::TextureView,
}

#[derive(Default)]
struct Selected {
    patches: PatchList,
    visible: Visible,
}

impl Selected {
    fn prepare(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        population: Option<&Population>,
    ) -> Draw {
        match population.map(|population| population.cull(&mut self.patches, &mut self.visible)) {
            Some(seen) => renderer.prepare_populated(encoder, &self.patches, seen).unwrap(),
            None => renderer.prepare(encoder, &self.patches).unwrap(),
        }
    }
}

pub struct Frame {
    /// To select, prepare and record it.
    pub cpu_time: Duration,
    pending: u32,
}

impl Alone {
    pub fn new(game: &Game, asset: &TerrainAsset, objects: bool) -> Self {
        let device = game.world().resource::<RenderDevice>().wgpu_device();
        let queue = game.world().resource::<RenderQueue>();
        let (terrain, targets) = (asset.terrain().clone(), Targets::new(wgpu::TextureFormat::Rgba8UnormSrgb));
        Self {
            population: objects.then(|| asset.world().populate(&terrain, None).unwrap()),
            renderer: Renderer::new(device, queue, &terrain, targets, default()).unwrap(),
            terrain,
            camera: default(),
            cascades: Vec::new(),
            colour: game.attachment(SIZE, targets.colour),
            depth: game.attachment(SIZE, targets.depth),
            shadow_map: game.attachment(UVec2::splat(SHADOW_MAP), targets.depth),
        }
    }

    pub fn settle(&mut self, game: &Game, pose: Pose, cascades: &[View]) {
        while self.frame(game, pose, cascades).pending > 0 {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Draws the game's `cascades`, if it has any, and then the camera's view.
    pub fn frame(&mut self, game: &Game, pose: Pose, cascades: &[View]) -> Frame {
        let start = Instant::now();
        let Self { terrain, population, renderer, camera, .. } = self;
        let view = pose.view(FOV_DEGREES, SIZE).unwrap();
        terrain.select(&view, &mut camera.patches);
        population.iter_mut().for_each(|population| population.update(&[&camera.patches]));
        let mut encoder = game.world().resource::<RenderDevice>().create_command_encoder(&default());
        let draw = camera.prepare(renderer, &mut encoder, population.as_ref());
        let mut casters = Vec::new();
        self.cascades.resize_with(cascades.len(), default);
        for (light, selected) in cascades.iter().zip(&mut self.cascades) {
            terrain.select_casters(light, &view, &mut selected.patches);
            if population.is_some() || !selected.patches.runs().is_empty() {
                casters.push(selected.prepare(renderer, &mut encoder, population.as_ref()));
            }
        }
        let mut cpu_time = start.elapsed();

        // In Bevy, beginning and ending a pass is not the plugin's work.
        let mut record = |colour, depth, draws: &dyn Fn(&mut wgpu::RenderPass)| {
            let mut pass = begin_pass(&mut encoder, colour, depth);
            let start = Instant::now();
            draws(&mut pass);
            cpu_time += start.elapsed();
        };
        let target = DepthTarget::new(self.shadow_map.texture().format());
        for draw in &casters {
            record(None, &self.shadow_map, &|pass| renderer.render_depth(pass, draw, target).unwrap());
        }
        record(Some(&self.colour), &self.depth, &|pass| renderer.render(pass, &draw));

        game.world().resource::<RenderQueue>().submit([encoder.finish()]);
        game.wait_for_gpu();
        Frame { cpu_time, pending: draw.counters.pending }
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: Option<&wgpu::TextureView>,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let colour = colour.map(|view| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: default(),
    });
    let depth = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: Some(default()), stencil_ops: None };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &Vec::from_iter(colour.map(Some)),
        depth_stencil_attachment: Some(depth),
        ..default()
    })
}
