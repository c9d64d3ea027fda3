//! Compares pictures, by FLIP (Andersson et al., 2020) where they need only look alike.

use std::path::Path;

use glam::{UVec2, Vec3};
use nv_flip::{FlipImageRgb8, FlipPool};

pub struct Picture {
    pub size: UVec2,
    /// sRGB, top row first.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn open(path: &Path) -> image::ImageResult<Self> {
        let image = image::open(path)?.into_rgba8();
        Ok(Self { size: image.dimensions().into(), pixels: image.pixels().map(|pixel| pixel.0).collect() })
    }

    pub fn save(&self, path: &Path) {
        save_rgb(path, self.size, &self.rgb());
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.size.x + x) as usize]
    }

    /// Roughly in linear light.
    pub fn light_at(&self, x: u32, y: u32) -> Vec3 {
        (glam::U8Vec4::from(self.at(x, y)).truncate().as_vec3() / 255.0).powf(2.2)
    }

    /// How many pixels differ from `other`'s by more than `steps` in some channel.
    pub fn differences(&self, other: &Self, steps: u8) -> usize {
        let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > steps);
        self.pixels.iter().zip(&other.pixels).filter(differs).count()
    }

    /// If the mean FLIP is over `limit`, writes both pictures and a heat map under `target`, and fails.
    #[track_caller]
    pub fn assert_looks_like(&self, expected: &Self, limit: f32, name: &str) {
        assert_eq!(self.size, expected.size, "{name}");
        let [reference, test] = [expected, self].map(|it| FlipImageRgb8::with_data(it.size.x, it.size.y, &it.rgb()));
        let errors = nv_flip::flip(reference, test, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
        let mean = FlipPool::from_image(&errors).mean();
        println!("{name}: mean FLIP {mean:.4}");
        if mean > limit || mean.is_nan() {
            let file = |kind| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("failures/{name}-{kind}.png"));
            self.save(&file("drawn"));
            expected.save(&file("expected"));
            save_rgb(&file("heat"), self.size, &errors.apply_color_lut(&nv_flip::magma_lut()).to_vec());
            panic!("{name}: the mean FLIP is {mean}, over {limit}. See {}", file("heat").display());
        }
    }

    fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }
}

fn save_rgb(path: &Path, size: UVec2, bytes: &[u8]) {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let file = std::fs::File::create(path).unwrap();
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive);
    image::ImageEncoder::write_image(encoder, bytes, size.x, size.y, image::ExtendedColorType::Rgb8).unwrap();
}
