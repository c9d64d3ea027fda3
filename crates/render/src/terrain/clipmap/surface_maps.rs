//! The clipmaps that the terrain's shaders read, and which of their layers each patch can use.

use escarp_material::Tier;
use escarp_quadtree::{Aabb, Run};
use escarp_tiles::{Cover, Pyramid};
use glam::{IVec2, Vec3};

use crate::gpu::upload::Uploads;
use crate::renderer::budget::Plan;
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::pages::{PageId, Pages, Urgency};
use crate::terrain::clipmap::placement::{PAGE, Placement, each_page};

/// Normals and any colours; the layers' weights; and holes.
const LOOKS: usize = 0;
const WEIGHTS: usize = 1;
const HOLES: usize = 2;
/// The share of a patch's distance by which the ground around it is covered too.
const SPARE: f32 = 0.06;
const EVERYWHERE: Aabb = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

/// What of the maps is there for a patch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ready {
    /// It must read no finer layer.
    pub least_layer: u8,
    pub has_weights: bool,
}

/// What one frame asks of the maps.
pub(crate) struct Request<'a> {
    pub palette: &'a Palette,
    pub placement: &'a Placement,
    pub splat_range: f32,
    /// Metres from the origin down to the highest ground.
    pub altitude: f32,
    /// Whether every page in view is needed in this frame.
    pub waits: bool,
}

pub(crate) struct SurfaceMaps {
    pub pages: Pages<3>,
    /// For each patch of the last frame.
    pub ready: Vec<Ready>,
}

impl SurfaceMaps {
    /// Takes no memory until it is first updated.
    pub fn new() -> Self {
        Self { pages: Pages::new(), ready: Vec::new() }
    }

    /// Drops whatever is not in the `plan`.
    pub fn keep_to(&mut self, plan: &Plan) {
        (0..).zip(plan.clipmaps()).for_each(|(index, wanted)| self.pages.keep_if(index, wanted));
    }

    pub fn view(&self, content: Content) -> Option<&wgpu::TextureView> {
        let mut maps = (0..3).filter_map(|index| self.pages.clipmap(index)).flat_map(|clipmap| &clipmap.maps);
        maps.find(|(held, _)| *held == content).map(|(_, view)| view)
    }

    pub fn update(&mut self, uploads: &mut Uploads, plan: &Plan, patches: &[Run], request: &Request) {
        let pyramid = &*request.palette.surface.pyramid;
        let has_holes = pyramid.bounds().cover >= Cover::Holed;
        for (index, wanted) in (0..).zip(plan.clipmaps()).filter(|&(index, _)| index != HOLES || has_holes) {
            self.pages.provide(uploads.lots.device, index, wanted);
        }
        self.pages.begin(uploads, request.palette, request.waits);
        let mut asker = Asker { pages: &mut self.pages, pyramid, request };

        self.ready.clear();
        if plan.looks.is_empty() {
            self.ready.resize(patches.len(), Ready::default());
        } else {
            let mut ready = by_neighbourhood(request.placement, |aabb| asker.ready(aabb));
            self.ready.extend(patches.iter().map(|patch| ready(&patch.aabb)));
        }
        if has_holes {
            let mut holes = by_neighbourhood(request.placement, |aabb| asker.holes(aabb));
            patches.iter().filter(|patch| patch.cut).for_each(|patch| holes(&patch.aabb));
        }
        if !request.waits {
            asker.all_round();
        }
        self.pages.finish(uploads, request.palette);
    }
}

/// Answers for a box a little larger than each that it is given. Patches are far smaller than pages, so most lie in
/// the last such box, and take its answer.
fn by_neighbourhood<T: Copy>(placement: &Placement, mut answer: impl FnMut(&Aabb) -> T) -> impl FnMut(&Aabb) -> T {
    let (mut last, finest_range) = (None::<(Aabb, T)>, placement.finest_range);
    move |aabb| match last {
        Some((around, known)) if aabb.min.cmpge(around.min).all() && aabb.max.cmple(around.max).all() => known,
        _ => {
            let spare = SPARE * aabb.nearest().max(finest_range);
            let around = Aabb { min: aabb.min - spare, max: aabb.max + spare };
            last.insert((around, answer(&around))).1
        }
    }
}

struct Asker<'a> {
    pages: &'a mut Pages<3>,
    pyramid: &'a Pyramid,
    request: &'a Request<'a>,
}

impl Asker<'_> {
    /// Asks for every page of a layer that `aabb` reads, and says whether they are all there.
    fn ask(&mut self, clipmap: usize, layer: u32, aabb: &Aabb, urgency: impl Fn(IVec2) -> Urgency) -> bool {
        let reach = if clipmap == WEIGHTS { self.request.splat_range } else { f32::INFINITY };
        let pages = each_page(self.request.placement.pages(aabb, layer, reach));
        pages
            .fold(true, |all, page| all & self.pages.need(self.pyramid, PageId { clipmap, layer, page }, urgency(page)))
    }

    fn in_view(&mut self, clipmap: usize, layer: u32, aabb: &Aabb) -> bool {
        let Request { placement, waits, .. } = *self.request;
        self.ask(clipmap, layer, aabb, |page| match waits {
            true => Urgency::Now,
            // The last layer is what every other falls back on.
            false if clipmap == LOOKS && layer == placement.shape.last_layer() => Urgency::AnyNow,
            false => Urgency::InView(placement.texels_to(layer, page)),
        })
    }

    fn ready(&mut self, aabb: &Aabb) -> Ready {
        let Request { placement, splat_range, .. } = *self.request;
        let layers = placement.layers(aabb, f32::INFINITY);
        let (mut least, mut is_late) = (placement.least_layer, false);
        for layer in *layers.start()..placement.shape.layers {
            if !self.in_view(LOOKS, layer, aabb) {
                (least, is_late) = (layer + 1, true);
            } else if layer >= *layers.end() {
                break;
            }
        }
        let is_near = Tier::at(aabb.nearest(), splat_range) == Tier::Splat;
        let has_weights = is_near
            && placement
                .layers(aabb, splat_range)
                .fold(!is_late, |all, layer| all & self.in_view(WEIGHTS, layer, aabb));
        Ready { least_layer: least as u8, has_weights }
    }

    fn holes(&mut self, aabb: &Aabb) {
        for layer in self.request.placement.layers(aabb, f32::INFINITY) {
            self.ask(HOLES, layer, aabb, |_| Urgency::Now);
        }
    }

    /// Wishes for what a turn would bring into view.
    fn all_round(&mut self) {
        let Request { placement, splat_range, altitude, .. } = *self.request;
        let below = Aabb { max: EVERYWHERE.max.with_y(-altitude.max(0.0)), ..EVERYWHERE };
        let corner_to_middle = PAGE as f32;
        for (clipmap, reach) in [(LOOKS, f32::INFINITY), (WEIGHTS, splat_range)] {
            let is_wanted = self.pages.clipmap(clipmap).is_some() && altitude < reach;
            for layer in placement.layers(&below, reach).filter(|_| is_wanted) {
                let is_last = layer == placement.shape.last_layer();
                let radius = 2.0 * placement.finest_range * placement.texels_per_metre.max_element() as f32;
                for page in each_page(placement.pages(&EVERYWHERE, layer, reach)) {
                    let texels = placement.texels_to(layer, page);
                    if is_last || texels < radius + corner_to_middle {
                        // A page of the last layer that is missing when it comes into view would hold up a frame.
                        let urgency = Urgency::Around(if is_last { 0.0 } else { texels });
                        self.pages.need(self.pyramid, PageId { clipmap, layer, page }, urgency);
                    }
                }
            }
        }
    }
}
