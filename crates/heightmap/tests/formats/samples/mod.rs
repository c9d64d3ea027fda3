//! Makes surfaces, and writes them in each format without the help of the crate under test.

pub mod tiff;

use std::io::{Cursor, Write};

use exr::prelude::*;

/// Heights, north row first.
#[derive(Clone)]
pub struct Surface {
    pub width: usize,
    pub height: usize,
    pub heights: Vec<f32>,
}

impl Surface {
    pub fn from_fn(width: usize, height: usize, mut at: impl FnMut(usize, usize) -> f32) -> Self {
        Self { width, height, heights: (0..width * height).map(|index| at(index % width, index / width)).collect() }
    }

    /// Rolling ground with no symmetry, in whole metres between 100 and 1900.
    pub fn hills(width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |x, y| {
            let (x, y) = (x as f32, y as f32);
            (1000.0 + 600.0 * (x / 37.0 + y / 23.0).sin() + 300.0 * (x / 11.0).sin() * (y / 13.0 + 1.0).cos()).round()
        })
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.heights[y * self.width + x]
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self::from_fn(self.width, self.height, |x, y| change(self.at(x, y)))
    }

    pub fn bytes<const N: usize>(&self, store: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
        self.heights.iter().flat_map(|&height| store(height)).collect()
    }

    pub fn png16(&self) -> Vec<u8> {
        self.png(png::ColorType::Grayscale, png::BitDepth::Sixteen, |height| (height as u16).to_be_bytes())
    }

    /// A PNG with a gamma chunk, which must change nothing.
    pub fn png<const N: usize>(
        &self,
        colour: png::ColorType,
        depth: png::BitDepth,
        store: impl Fn(f32) -> [u8; N],
    ) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.set_source_gamma(png::ScaledFloat::new(0.45));
        encoder.write_header().unwrap().write_image_data(&self.bytes(store)).unwrap();
        file
    }

    /// Voids are transparent.
    pub fn terrain_rgb(&self) -> Vec<u8> {
        self.png(png::ColorType::Rgba, png::BitDepth::Eight, |height| {
            let [_, r, g, b] = (((height + 10_000.0) * 10.0).round() as u32).to_be_bytes();
            [r, g, b, if height.is_nan() { 0 } else { 255 }]
        })
    }

    /// An EXR whose `channels` hold the heights times a factor each.
    pub fn exr(&self, channels: &[(&str, f32)], half: bool, encoding: Encoding) -> Vec<u8> {
        let channels = channels.iter().map(|&(name, factor)| {
            let values = self.heights.iter().map(|height| height * factor);
            let samples = if half {
                FlatSamples::F16(values.map(f16::from_f32).collect())
            } else {
                FlatSamples::F32(values.collect())
            };
            AnyChannel::new(name, samples)
        });
        let layer = Layer::new(
            (self.width, self.height),
            LayerAttributes::default(),
            encoding,
            AnyChannels::sort(channels.collect()),
        );
        let mut file = Cursor::new(Vec::new());
        Image::from_layer(layer).write().non_parallel().to_buffered(&mut file).unwrap();
        file.into_inner()
    }

    /// The header of an ESRI grid of 30 m cells whose south-west corner is at 400000, 3800000.
    pub fn esri_header(&self) -> String {
        format!("ncols {}\nnrows {}\nxllcorner 400000\nyllcorner 3800000\ncellsize 30\n", self.width, self.height)
    }

    pub fn asc(&self) -> String {
        let line = |row: &[f32]| row.iter().map(f32::to_string).collect::<Vec<_>>().join(" ") + "\n";
        self.esri_header() + &self.heights.chunks(self.width).map(line).collect::<String>()
    }

    /// The same ground as `esri_header` gives.
    pub fn xyz(&self) -> String {
        let line = |(index, z): (usize, &f32)| {
            let (column, row) = (index % self.width, self.height - 1 - index / self.width);
            format!("{} {} {z}\n", 400_015 + 30 * column, 3_800_015 + 30 * row)
        };
        self.heights.iter().enumerate().map(line).collect()
    }

    pub fn hgt(&self) -> Vec<u8> {
        self.bytes(|height| if height.is_nan() { i16::MIN } else { height as i16 }.to_be_bytes())
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    file.write_all(bytes).unwrap();
    file.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
