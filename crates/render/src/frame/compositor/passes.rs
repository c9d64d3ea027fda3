//! The passes of a frame, in order.

use std::time::Instant;

use escarp_quadtree::{PatchList, View};
use escarp_shaders::Encoding;
use wgpu::{Color, TextureUsages};

use crate::frame::preview::Preview;
use crate::gpu::recorder::Holds;
use crate::gpu::recorder::{Attachments, Pass, Recorder};
use crate::gpu::texture;
use crate::objects::Seen;
use crate::renderer::draw::Part;
use crate::{Compositor, Draw, Error, Post, Sky, Targets, Water};

/// What shows behind the terrain when there is no sky.
const BACKGROUND: Color = Color { r: 0.33, g: 0.48, b: 0.70, a: 1.0 };
const ENCODED_BACKGROUND: Color = Color { r: 0.610, g: 0.722, b: 0.854, a: 1.0 };

/// What only full shading needs.
pub(super) struct Extras {
    sky: Sky,
    water: Water,
    post: Post,
}

impl Compositor {
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder,
        contents: (&PatchList, Option<Seen>),
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        let (device, size, started) = (&self.gpu.device, texture::size(target), Instant::now());
        let is_direct = !self.look.is_hdr() && !self.look.counts_shading();
        let targets = Targets::new(if is_direct { self.output } else { Post::HDR_FORMAT });
        self.renderer.set_targets(targets);
        let mut draw = self.renderer.prepare_seen_from(recorder, contents, view)?;
        self.prepare_time = started.elapsed();

        profiling::scope!("record passes");
        let kept = |slot: &mut Option<wgpu::TextureView>, make: &dyn Fn() -> wgpu::TextureView| {
            slot.take_if(|view| texture::size(view) != size);
            slot.get_or_insert_with(make).clone()
        };
        let depth = kept(&mut self.depth, &|| match recorder.inspection {
            Some(_) => texture::one_layer(&texture::depth_array(device, "escarp depth", size, 1), 0),
            None => texture::flat(device, "escarp depth", size, targets.depth, TextureUsages::RENDER_ATTACHMENT),
        });
        let solid = |pass: &mut Pass, part| self.renderer.render_part(pass, &draw, part);
        if is_direct {
            let background = if targets.output().encoding == Encoding::Unorm { ENCODED_BACKGROUND } else { BACKGROUND };
            let into = Attachments::cleared(target, Holds::Encoded, background).with_depth(&depth, view);
            record_scene(recorder, into, draw.parts(), solid);
            return Ok(draw);
        }

        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let hdr = kept(&mut self.hdr, &|| texture::flat(device, "escarp hdr", size, targets.colour, usage));
        let into = |holds| Attachments::cleared(&hdr, holds, Color::BLACK).with_depth(&depth, view);
        if self.look.counts_shading() {
            record_scene(recorder, into(Holds::Counts), draw.parts(), solid);
            let preview = self.preview.get_or_insert_with(|| Preview::new(&self.gpu));
            preview.record((recorder, "overdraw colours"), (&hdr, Holds::Counts), target);
            draw.counters.draw_calls += 1;
            return Ok(draw);
        }

        let Extras { sky, water, post } = match &mut self.extras {
            Some(extras) => extras,
            none => none.insert(Extras {
                sky: Sky::new(device, targets)?,
                water: Water::new(device, targets)?,
                post: Post::new(device, self.output),
            }),
        };
        let parts = draw.parts().chain([Part::Sky]).chain(draw.has_water.then_some(Part::Water));
        record_scene(recorder, into(Holds::Light), parts, |pass, part| match part {
            Part::Sky => sky.record(pass, &draw),
            Part::Water => water.record(pass, &draw),
            _ => solid(pass, part),
        });
        draw.counters.draw_calls += 1 + u32::from(draw.has_water) + post.record(device, recorder, &hdr, target);
        Ok(draw)
    }
}

/// Only whole passes can be timed on every GPU, so in a frame that is watched each part has its own.
fn record_scene(
    recorder: &mut Recorder,
    into: Attachments,
    parts: impl Iterator<Item = Part>,
    record: impl Fn(&mut Pass, Part),
) {
    if !recorder.is_watched() {
        return recorder.pass("scene", into, |pass| parts.for_each(|part| record(pass, part)));
    }
    let parts: Vec<_> = parts.collect();
    for (index, &part) in parts.iter().enumerate() {
        recorder.pass(part.label(), into.split(index == 0, index + 1 == parts.len()), |pass| record(pass, part));
    }
}
