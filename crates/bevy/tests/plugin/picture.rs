//! Pictures that have been read back.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use nv_flip::{FlipImageRgb8, FlipPool};

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// From 0 to 255, in sRGB.
    pub fn at(&self, pixel: Vec2) -> Vec3 {
        assert!(pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(self.size.as_vec2()).all(), "{pixel} is outside");
        Vec4::from(self.pixels[(pixel.y as u32 * self.size.x + pixel.x as u32) as usize].map(f32::from)).truncate()
    }

    /// The share of its pixels whose red, green and blue pass a test.
    pub fn share(&self, test: impl Fn(Vec3) -> bool) -> f32 {
        let colours = self.pixels.iter().map(|pixel| Vec4::from(pixel.map(f32::from)).truncate());
        colours.filter(|&colour| test(colour)).count() as f32 / self.pixels.len() as f32
    }

    /// The share that is not the black of the background.
    pub fn covered(&self) -> f32 {
        self.share(|colour| colour.max_element() > 4.0)
    }

    /// The mean FLIP error, where 0 is the same.
    pub fn difference(&self, reference: &Self) -> f32 {
        let [reference, test] = [reference, self].map(|it| FlipImageRgb8::with_data(it.size.x, it.size.y, &it.rgb()));
        FlipPool::from_image(&nv_flip::flip(reference, test, nv_flip::DEFAULT_PIXELS_PER_DEGREE)).mean()
    }

    #[track_caller]
    pub fn assert_looks_like(&self, expected: &Self, limit: f32, name: &str) {
        let difference = self.difference(expected);
        println!("{name}: mean FLIP {difference:.4}");
        expected.save(&format!("{name}-expected"));
        let file = self.save(name);
        assert!(difference <= limit, "the mean FLIP is {difference}, over {limit}. See {}", file.display());
    }

    /// Under `target/tmp`, to be looked at.
    pub fn save(&self, name: &str) -> PathBuf {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        image::save_buffer(&file, &self.rgb(), self.size.x, self.size.y, image::ColorType::Rgb8).unwrap();
        file
    }

    fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }
}
