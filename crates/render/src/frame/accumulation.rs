//! Haeberli and Akeley's accumulation buffer (1990): averages jittered frames in linear light, under a Gaussian filter.
//!
//! It is on the CPU, since WebGL 2 can blend only half floats, which could not sum many frames.

use std::f32::consts::{GOLDEN_RATIO, SQRT_2};

use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

/// The filter's standard deviation, in pixels. A box would be sharper, but lets fine detail crawl.
const FILTER_WIDTH: f32 = 0.38;

/// Where and when one frame samples each pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    /// As [`View::jitter`](escarp_quadtree::View::jitter), within half a pixel.
    pub jitter: Vec2,
    /// From the middle of the time that the shutter is open, as a share of it.
    pub delay: f32,
}

/// An N-rooks pattern: no two share a column of the pixel, a row of it, or a moment. The first has no delay.
pub(super) fn pattern(count: u32) -> Vec<Sample> {
    // The ranks of an irrational number's multiples are a permutation that spreads neighbours apart.
    let ranks = |step: f32| {
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by(|a, b| (*a as f32 * step).fract().total_cmp(&(*b as f32 * step).fract()));
        order
    };
    let (rows, moments) = (ranks(GOLDEN_RATIO), ranks(SQRT_2));
    let sample = |column: u32| Sample {
        jitter: (UVec2::new(column, rows[column as usize]).as_vec2() + 0.5) / count as f32 - 0.5,
        delay: (moments[column as usize] as f32 - (count / 2) as f32) / count as f32,
    };
    let mut samples: Vec<_> = (0..count).map(sample).collect();
    samples.sort_by(|a, b| a.delay.abs().total_cmp(&b.delay.abs()));
    samples
}

pub(super) struct Accumulation {
    width: usize,
    sums: Vec<Vec3>,
    /// Of each sum.
    weight: f32,
}

impl Accumulation {
    pub fn new(size: UVec2) -> Self {
        Self { width: size.x as usize, sums: vec![Vec3::ZERO; size.element_product() as usize], weight: 0.0 }
    }

    /// Adds the sRGB `pixels` of a frame that was drawn with this `jitter`.
    pub fn add(&mut self, pixels: &[[u8; 4]], jitter: Vec2) {
        let (width, last_row) = (self.width, pixels.len() / self.width - 1);
        let [across, down] = jitter.to_array().map(weights);
        self.weight += across.element_sum() * down.element_sum();
        self.sums.par_chunks_mut(width).enumerate().for_each(|(y, sums)| {
            let rows = [y.saturating_sub(1), y, (y + 1).min(last_row)].map(|y| &pixels[y * width..][..width]);
            let column =
                |x: usize| light(rows[0][x]) * down.x + light(rows[1][x]) * down.y + light(rows[2][x]) * down.z;
            let (mut before, mut here) = (column(0), column(0));
            for (x, sum) in sums.iter_mut().enumerate() {
                let after = column((x + 1).min(width - 1));
                *sum += before * across.x + here * across.y + after * across.z;
                (before, here) = (here, after);
            }
        });
    }

    /// In sRGB.
    pub fn mean(&self) -> Vec<[u8; 4]> {
        let encoded = |sum: &Vec3| {
            let [red, green, blue] = (sum / self.weight).to_array().map(f32_to_srgb8);
            [red, green, blue, u8::MAX]
        };
        self.sums.par_iter().map(encoded).collect()
    }
}

/// Of the pixel before, the pixel itself and the one after. A picture that is shifted on shows each what lies before it.
fn weights(jitter: f32) -> Vec3 {
    (Vec3::new(-1.0, 0.0, 1.0) - jitter).map(|offset| (-0.5 * (offset / FILTER_WIDTH).powi(2)).exp())
}

fn light([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::new(srgb8_to_f32(red), srgb8_to_f32(green), srgb8_to_f32(blue))
}

#[test]
fn black_and_white_average_to_half_the_light() {
    let mut accumulation = Accumulation::new(UVec2::new(3, 2));
    accumulation.add(&[[0, 255, 90, 0]; 6], Vec2::splat(0.25));
    accumulation.add(&[[255, 0, 90, 0]; 6], Vec2::splat(-0.25));
    assert!(accumulation.mean().iter().all(|it| matches!(it, [187 | 188, 187 | 188, 90, 255])));
}

#[test]
fn samples_are_centred_and_share_no_row_column_or_moment() {
    for count in 1..=64 {
        let samples = pattern(count);
        assert!(samples[0].delay == 0.0 && samples.iter().map(|it| it.jitter).sum::<Vec2>().length() < 1e-4);
        for value in [|it: &Sample| it.jitter.x, |it: &Sample| it.jitter.y, |it: &Sample| it.delay] {
            let mut values: Vec<_> = samples.iter().map(value).collect();
            values.sort_by(f32::total_cmp);
            assert!(values.iter().all(|value| value.abs() <= 0.5));
            assert!(values.windows(2).all(|pair| ((pair[1] - pair[0]) * count as f32 - 1.0).abs() < 1e-3));
        }
    }
}
