//! Ground whose heights are a formula, as a terrain and as a plain mesh.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_escarp::escarp::heightmap::Heightmap;
use bevy_escarp::escarp::material::Layer;
use bevy_escarp::escarp::{CollisionPatch, WaterLevel};
use bevy_escarp::prelude::*;

pub const CLAY: [u8; 3] = [170, 140, 110];

/// 128 m a side: a ridge 14 m high along x = 40, and swells to the east of it.
pub fn hills(at: Vec2) -> f32 {
    14.0 * (-((at.x - 40.0) / 9.0).powi(2)).exp() + (at.x / 9.0).sin() * (at.y / 11.0).cos()
}

/// With samples a metre apart.
pub fn heightmap(side: u32, height: impl Fn(Vec2) -> f32) -> Heightmap {
    let heights = (0..side * side).map(|index| height(UVec2::new(index % side, index / side).as_vec2())).collect();
    Heightmap { width: side, height: side, cell: [1.0; 2], heights }
}

/// One flat colour, and nothing on it.
pub fn bare() -> TerrainWorld {
    let layers = vec![Layer { colour: Some(CLAY), ..default() }];
    TerrainWorld { layers, water_level: Some(WaterLevel::None), ..default() }
}

pub fn hills_in(world: TerrainWorld) -> TerrainAsset {
    TerrainAsset::from_heightmap(heightmap(129, hills), world).unwrap()
}

/// Every triangle of the map.
pub fn mesh_of(map: &Heightmap) -> Mesh {
    let (side, cell) = (map.width, map.cell[0] as f32);
    let position =
        |(index, &height): (u32, &f32)| Vec3::new((index % side) as f32 * cell, height, (index / side) as f32 * cell);
    let cells = (0..side - 1).flat_map(|row| (0..side - 1).map(move |column| UVec2::new(column, row)));
    let triangles = cells.flat_map(|cell| {
        let [nw, ne, sw, se] = [0, 1, side, side + 1].map(|step| cell.y * side + cell.x + step);
        if CollisionPatch::falls_east(cell) { [nw, sw, se, nw, se, ne] } else { [nw, sw, ne, ne, sw, se] }
    });
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter((0..).zip(&map.heights).map(position)))
        .with_inserted_indices(Indices::U32(triangles.collect()))
        .with_computed_area_weighted_normals()
}

/// As a layer with no texture is.
pub fn clay() -> StandardMaterial {
    StandardMaterial { base_color: Color::srgb_u8(CLAY[0], CLAY[1], CLAY[2]), perceptual_roughness: 1.0, ..default() }
}

/// Of one sRGB colour.
pub fn solid([red, green, blue]: [u8; 3]) -> Image {
    let size = Extent3d { width: 16, height: 16, ..default() };
    Image::new_fill(size, TextureDimension::D2, &[red, green, blue, 255], TextureFormat::Rgba8UnormSrgb, default())
}
