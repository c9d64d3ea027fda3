//! The built-in textures, measured from their bytes.

use escarp_material::{Generated, TextureError, TextureFormat, TextureSet};
use std::sync::LazyLock;

const SIDE: usize = 1024;

static SET: LazyLock<TextureSet> = LazyLock::new(|| TextureSet::load(&Generated::ALL.map(Into::into), true).unwrap());

fn channel(bytes: &[u8], channel: usize) -> Vec<f64> {
    bytes.chunks(4).map(|texel| f64::from(texel[channel]) / 255.0).collect()
}

/// IEC 61966-2-1.
fn linear(encoded: Vec<f64>) -> Vec<f64> {
    encoded.into_iter().map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variation(values: &[f64]) -> f64 {
    let average = mean(values);
    mean(&values.iter().map(|value| (value / average - 1.0).powi(2)).collect::<Vec<_>>()).sqrt()
}

#[test]
fn every_layer_has_a_full_chain_of_mips() {
    assert_eq!((SET.size, SET.mip_count(), SET.layer_count()), (1024, 11, 8));
    for array in [&SET.albedo, &SET.surface] {
        assert_eq!(array.format(), TextureFormat::Rgba8);
        assert!(array.levels().map(<[u8]>::len).eq((0..88).map(|index| 4 * (SIDE >> (index % 11)).pow(2))));
    }
    assert_eq!(SET.total_bytes(), 8 * 2 * 4 * (4_u64.pow(11) - 1) / 3);
}

#[test]
fn averages_and_mips_keep_the_light_of_the_largest_level() {
    for (layer, average) in SET.averages.iter().enumerate() {
        for level in [0, 1, 4, 10] {
            let (albedo, surface) = (SET.albedo.bytes(layer, level), SET.surface.bytes(layer, level));
            let maps = [0, 1, 2]
                .map(|rgb| linear(channel(albedo, rgb)))
                .into_iter()
                .chain([channel(albedo, 3), channel(surface, 2)]);
            for (map, stated) in maps.zip(average.colour.into_iter().chain([average.height, average.roughness])) {
                let tolerance = if level == 0 { 1e-4 } else { 0.025 };
                assert!((mean(&map) / f64::from(stated) - 1.0).abs() < tolerance, "layer {layer}, level {level}");
            }
        }
    }
}

#[test]
fn albedos_are_those_of_real_ground() {
    let ranges = [0.08..0.25, 0.08..0.25, 0.1..0.35, 0.75..0.9, 0.25..0.45, 0.15..0.35, 0.02..0.1, 0.04..0.15];
    for ((kind, average), range) in Generated::ALL.iter().zip(&SET.averages).zip(ranges) {
        let [red, green, blue] = average.colour;
        assert!(range.contains(&(0.2126 * red + 0.7152 * green + 0.0722 * blue)), "{kind:?}");
    }
}

#[test]
fn the_edges_meet_as_smoothly_as_any_two_lines_inside() {
    for (layer, kind) in Generated::ALL.iter().enumerate() {
        for (array, index) in [(&SET.albedo, 1), (&SET.albedo, 3), (&SET.surface, 0), (&SET.surface, 1)] {
            let values = channel(array.bytes(layer, 0), index);
            for (across, along) in [(1, SIDE), (SIDE, 1)] {
                let at = |line: usize, i: usize| values[line % SIDE * across + i * along];
                let jump = |line| (0..SIDE).map(|i| (at(line, i) - at(line + 1, i)).abs()).sum::<f64>();
                let inside = (4..SIDE - 4).map(jump).fold(0.0, f64::max);
                assert!(jump(SIDE - 1) < 1.1 * inside, "{kind:?}");
            }
        }
    }
}

#[test]
fn there_is_fine_detail_and_no_large_blotches() {
    for (layer, kind) in Generated::ALL.iter().enumerate() {
        let [fine, coarse] = [0, 8].map(|level| variation(&linear(channel(SET.albedo.bytes(layer, level), 1))));
        assert!(coarse < 0.08 && fine > 3.0 * coarse, "{kind:?} varies by {fine} close up and {coarse} from afar");
    }
}

#[test]
fn normals_lean_away_from_higher_ground_with_y_down_the_image() {
    for (layer, kind) in Generated::ALL.iter().enumerate() {
        let heights = channel(SET.albedo.bytes(layer, 0), 3);
        for (axis, step) in [(0, 1), (1, SIDE)] {
            let lean = channel(SET.surface.bytes(layer, 0), axis);
            let products = (SIDE..SIDE * (SIDE - 1)).map(|i| (heights[i - step] - heights[i + step]) * (lean[i] - 0.5));
            let (agree, all) =
                products.fold((0.0, 0.0), |(agree, all), product| (agree + product, all + product.abs()));
            assert!(agree > 0.95 * all, "{kind:?}");
        }
    }
}

#[test]
fn up_to_32_layers_load_and_repeats_share_their_bytes() {
    let sources: Vec<_> =
        (0..33).map(|layer| [Generated::Snow, Generated::Snow, Generated::Sand][layer % 3].into()).collect();
    let set = TextureSet::load(&sources[..32], false).unwrap();
    assert!(std::ptr::eq(set.albedo.bytes(2, 0), set.albedo.bytes(29, 0)));
    assert!(set.albedo.bytes(29, 0) == SET.albedo.bytes(4, 0) && set.surface.bytes(31, 0) == SET.surface.bytes(3, 0));
    assert_eq!(set.averages[29], SET.averages[4]);
    for count in [0, 33] {
        assert!(matches!(TextureSet::load(&sources[..count], false), Err(TextureError::LayerCount(n)) if n == count));
    }
}

#[test]
fn swatches_are_the_textures_averages() {
    let encoded = |light: f32| (255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)).round() as u8;
    let averages = Vec::from_iter(SET.averages.iter().map(|average| average.colour.map(encoded)));
    let swatches = Generated::ALL.map(Generated::swatch);
    let mut pairs = averages.as_flattened().iter().zip(swatches.as_flattened());
    assert!(pairs.all(|(average, swatch)| average.abs_diff(*swatch) <= 2), "{averages:?}");
}
