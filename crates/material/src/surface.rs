//! A terrain with its layers.

use std::sync::Arc;

use escarp_tiles::{Area, Pyramid};
use escarp_water::WaterMap;
use glam::{DVec2, IVec2};

use crate::{Layer, Overlay, Painter, Square};

/// Rules are worked out on texels no wider than this many metres, however coarse the heights are.
const WIDEST_TEXEL: f64 = 4.5;
const TEXELS_ACROSS_A_STRIP: f64 = 4.0;
/// At most `2^this` texels across a cell.
const MOST_OVERSAMPLING: f64 = 6.0;

/// A terrain and what covers it. Clones share the heights and the pictures.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The heights.
    #[doc(hidden)]
    pub pyramid: Arc<Pyramid>,
    /// The lowest and the highest ground when it was loaded. Rules go by these, which edits leave alone.
    #[doc(hidden)]
    pub relief: [f32; 2],
    /// From the bottom up. The first shows wherever no other does. Each must pass [`Layer::check`].
    #[doc(hidden)]
    pub layers: Vec<Layer>,
    /// The height of the sea, if there is one.
    #[doc(hidden)]
    pub water_level: Option<f32>,
    /// The lakes and rivers.
    #[doc(hidden)]
    pub waters: Arc<WaterMap>,
    /// A picture that replaces the layers' colours, but keeps their detail, as far as it is opaque.
    #[doc(hidden)]
    pub colour_map: Option<Arc<Overlay>>,
    /// Each channel of the splat maps, as a picture and an index into its pixels.
    pub(crate) channels: Vec<(Arc<Overlay>, usize)>,
}

#[doc(hidden)]
impl Surface {
    /// A terrain with no layers yet. The channels of `splat_maps` are numbered from 0 on through all of them: a
    /// grey mask has one, an opaque picture three, and any other four.
    pub fn new(pyramid: Arc<Pyramid>, splat_maps: Vec<Overlay>) -> Self {
        let split = |map: Arc<Overlay>| (0..map.channels()).map(move |channel| (map.clone(), channel));
        let channels = splat_maps.into_iter().map(Arc::new).flat_map(split).collect();
        let relief = [pyramid.bounds().min, pyramid.bounds().max];
        let waters = WaterMap::new(*pyramid.layout()).into();
        Self { pyramid, relief, layers: Vec::new(), water_level: None, waters, colour_map: None, channels }
    }

    /// Whether it has a sea, a lake or a river.
    pub fn has_water(&self) -> bool {
        self.water_level.is_some() || !self.waters.is_empty()
    }

    /// The highest water surface over a point, which may be under the ground.
    pub fn water_over(&self, at: DVec2) -> Option<f32> {
        self.waters.at(at).map(|inland| inland.level).into_iter().chain(self.water_level).reduce(f32::max)
    }

    /// How many channels the splat maps have.
    pub fn channel_count(&self) -> usize {
        self.channels.len()
    }

    /// The finest [`Square::level`] that is worth painting.
    pub fn finest_level(&self) -> i32 {
        let cell = self.pyramid.cell();
        let for_rules = (WIDEST_TEXEL / cell.max_element()).log2().floor();
        let pictures = self.channels.iter().map(|(map, _)| map).chain(&self.colour_map);
        let for_pictures = pictures.map(|picture| (picture.pixel() / cell).min_element().log2().round());
        let widths = self.layers.iter().flat_map(|layer| &layer.along).map(|strip| strip.width);
        let for_strips = widths.map(|width| (width / TEXELS_ACROSS_A_STRIP / cell.max_element()).log2().round());
        for_pictures.chain(for_strips).fold(for_rules, f64::min).clamp(-MOST_OVERSAMPLING, 0.0) as i32
    }

    /// Each layer that shows in `square`, with its weight at every texel. A texel's weights add up to 1.
    pub fn weights(&self, square: Square) -> Vec<(usize, Vec<f32>)> {
        let painter = Painter::new(self, square);
        painter.weights().iter().map(|(layer, weights)| (*layer, painter.cropped(weights))).collect()
    }

    /// The first and last texels of a level that may need painting again when the samples in `area` change.
    pub fn texels_changed_by(&self, area: Area, level: i32) -> [IVec2; 2] {
        crate::ground::texels_changed_by(&self.pyramid, area, level)
    }
}

impl AsRef<Self> for Surface {
    fn as_ref(&self) -> &Self {
        self
    }
}
