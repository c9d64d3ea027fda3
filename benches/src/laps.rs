//! Flies the routes: once to warm up, and then round after round.

use std::time::Instant;

use escarp::View;
use escarp::glam::UVec2;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};

use crate::Error;
use crate::report::{Frame, Memory, Pass, PathReport, Summary, milliseconds};
use crate::routes::{Route, TELEPORTS};
use crate::stage::{Drawn, Stage, resident_bytes};
use crate::statistics::median;

const THUMBNAIL_SIDE: u32 = 640;

/// One route, and all that has been measured along it.
pub struct Lap {
    name: &'static str,
    pub views: Vec<View>,
    waits_ms: Vec<f64>,
    /// By frame, and then by round.
    drawn: Vec<Vec<Drawn>>,
}

impl Lap {
    /// Builds every pipeline that the route needs, and leaves the caches as each later round will find them.
    pub fn warm_up(stage: &mut Stage, Route { name, path }: &Route, size: UVec2) -> Result<Self, Error> {
        let mut lap = Self { name, views: Vec::new(), waits_ms: Vec::new(), drawn: Vec::new() };
        for pose in &path.poses {
            let (view, start) = (pose.view(path.fov_y_deg, size)?, Instant::now());
            stage.select(&view)?;
            lap.waits_ms.push(milliseconds(start.elapsed()));
            let view = stage.fit(view)?;
            stage.rehearse(&view)?;
            lap.views.push(view);
            lap.drawn.push(Vec::new());
        }
        Ok(lap)
    }

    pub fn fly(&mut self, stage: &mut Stage, memory: &mut Memory) -> Result<(), Error> {
        // Getting here from the last route is a teleport, which only one route is meant to measure.
        if self.name != TELEPORTS {
            stage.rehearse(&self.views[0])?;
        }
        for (view, rounds) in self.views.iter().zip(&mut self.drawn) {
            let drawn = stage.draw(view)?;
            let (renderer, stream) = (&drawn.renderer, stage.terrain.stream_counters());
            *memory = Memory {
                process_bytes: memory.process_bytes.max(resident_bytes()),
                tile_bytes: memory.tile_bytes.max(stream.bytes as u64),
                map_bytes: memory.map_bytes.max(renderer.map_bytes),
                layer_bytes: memory.layer_bytes.max(renderer.layer_bytes),
                model_bytes: memory.model_bytes.max(renderer.model_bytes),
                over_budget: memory.over_budget || drawn.is_over_budget,
            };
            rounds.push(drawn);
        }
        Ok(())
    }

    /// Draws the worst frame once more, for its picture.
    pub fn report(&self, stage: &mut Stage) -> Result<PathReport, Error> {
        let frame = |rounds: &Vec<Drawn>| Frame {
            counters: rounds[0].counters,
            rounds: rounds.iter().map(|drawn| drawn.sample).collect(),
        };
        let frames: Vec<_> = self.drawn.iter().map(frame).collect();
        let worst = (0..frames.len()).max_by(|&a, &b| frames[a].ms().total_cmp(&frames[b].ms())).unwrap_or(0);
        stage.rehearse(&self.views[worst])?;
        let streams = !stage.terrain.snapshot().is_whole();
        Ok(PathReport {
            name: self.name.into(),
            summary: Summary::of(&frames.iter().collect::<Vec<_>>()),
            worst_frame: worst,
            picture: jpeg(&stage.offscreen.pixels()?, self.views[worst].size)?,
            longest_wait_ms: self.waits_ms.iter().copied().reduce(f64::max).filter(|_| streams),
            passes: self.passes(),
            frames,
        })
    }

    /// For each label, the mean over the frames of its median over the rounds.
    fn passes(&self) -> Option<Vec<Pass>> {
        let mut labels: Vec<&String> = Vec::new();
        for drawn in self.drawn.iter().flatten() {
            for pass in drawn.passes.as_ref()? {
                labels.extend((!labels.contains(&&pass.label)).then_some(&pass.label));
            }
        }
        let pass = |label: &String| {
            let ms =
                |drawn: &Drawn| drawn.passes.iter().flatten().filter(|it| it.label == *label).map(|it| it.ms).sum();
            let total: f64 = self.drawn.iter().map(|rounds| median(rounds.iter().map(ms))).sum();
            Pass { label: label.clone(), ms: total / self.drawn.len() as f64 }
        };
        Some(labels.into_iter().map(pass).collect())
    }
}

fn jpeg(pixels: &[[u8; 4]], size: UVec2) -> Result<Vec<u8>, Error> {
    let colours = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let picture = RgbImage::from_vec(size.x, size.y, colours).expect("it has a colour for each pixel");
    let small = (size * THUMBNAIL_SIDE / size.max_element()).clamp(UVec2::ONE, size);
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 85).encode_image(&imageops::thumbnail(&picture, small.x, small.y))?;
    Ok(bytes)
}
