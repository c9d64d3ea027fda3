//! What a view would like of the GPU's memory, given the look.

use escarp_material::{Surface, natural_splat_range};
use escarp_quadtree::Selection;

use crate::switches::{BAKED_SUN, MATERIAL_LOD};
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::shape::Acuity;
use crate::{DebugView, Look, Shading};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wants {
    pub acuity: Acuity,
    /// Normals and any colours. Shadow casters have none.
    pub looks: &'static [Content],
    /// The finest level of the looks.
    pub finest: i32,
    pub splat_range: f32,
    /// Whether distant ground takes its light from the colour map.
    pub baked_sun: bool,
    pub light: bool,
    /// Whether the game's own shaders read it.
    pub ground: bool,
}

impl Wants {
    /// All but the ground.
    pub fn new(look: &Look, palette: &Palette, selection: &Selection, has_own_lighting: bool) -> Self {
        let acuity = Acuity::of(&selection.detail);
        if selection.is_casters() {
            return Self { acuity, ..Self::default() };
        }
        let is_sunlit = look.has_layers() && look.shading == Shading::Splat && !has_own_lighting;
        let may_bake = selection.settings.optimisations.has(BAKED_SUN);
        Self {
            acuity,
            looks: match look.has_layers() {
                true if is_sunlit => &[Content::Normals, Content::SunlitColours],
                true => &[Content::Normals, Content::Colours],
                false => &[Content::Tilts],
            },
            finest: if look.has_layers() { palette.surface.finest_level() } else { 0 },
            splat_range: splat_range(look, &palette.surface, selection, acuity),
            baked_sun: is_sunlit && may_bake && look.sun.direction() == palette.to_sun,
            light: look.is_hdr(),
            ground: false,
        }
    }

    /// The ground comes with its light.
    pub fn with_ground(self, ground: bool) -> Self {
        Self { ground, light: self.light || ground, ..self }
    }
}

/// Material LOD: the distance at which the splat shader gives way to the average colour.
fn splat_range(look: &Look, surface: &Surface, selection: &Selection, acuity: Acuity) -> f32 {
    let natural = natural_splat_range(&surface.layers, selection.detail.focal_length());
    match look.splat_range {
        _ if look.shading == Shading::Plain || natural == 0.0 => 0.0,
        _ if look.is_tinted() && look.debug_view != Some(DebugView::Material) => 0.0,
        _ if !selection.settings.optimisations.has(MATERIAL_LOD) => f32::INFINITY,
        Some(range) => range.max(0.0),
        // The whole picture is as if a metre away, and has textures all over or not at all.
        None if selection.detail.is_orthographic() => f32::from(natural > 1.0) * 4.0 * acuity.texels * acuity.pixel,
        None => natural,
    }
}
