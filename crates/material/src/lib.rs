//! Terrain layers, the rules that place them, and which shader a patch gets.

mod texture;

pub use texture::{
    Generated, LayerAverage, LayerScales, NormalConvention, TextureArray, TextureError, TextureFiles, TextureFormat,
    TextureSet, TextureSource,
};
