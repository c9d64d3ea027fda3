//! The clipmaps that the terrain's shaders read, and which of their levels each patch can use.

use escarp_material::Tier;
use escarp_quadtree::{Aabb, Selection};
use escarp_tiles::{Cover, Pyramid};
use glam::{IVec2, Vec3, Vec3Swizzles};

use crate::gpu::upload::Uploads;
use crate::renderer::budget::Plan;
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::pages::{PageId, Pages, Urgency};
use crate::terrain::clipmap::placement::{Acuity, PAGE, Placement, each_page};

/// Normals and any colours; the layers' weights; and holes.
const LOOKS: usize = 0;
const WEIGHTS: usize = 1;
const HOLES: usize = 2;
const EVERYWHERE: Aabb = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

/// What of the maps is there for a patch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ready {
    /// It must read no finer level.
    pub least_level: u8,
    pub has_weights: bool,
}

/// What one frame asks of the maps.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub palette: &'a Palette,
    pub selection: &'a Selection,
    pub acuity: Acuity,
    pub splat_range: f32,
}

pub(crate) struct SurfaceMaps {
    pub pages: Pages<3>,
}

impl SurfaceMaps {
    /// Takes no memory until it is first updated.
    pub fn new() -> Self {
        Self { pages: Pages::new() }
    }

    /// Drops whatever is not in the `plan`.
    pub fn keep_to(&mut self, plan: &Plan) {
        (0..).zip(plan.clipmaps()).for_each(|(index, wanted)| self.pages.keep_if(index, wanted));
    }

    pub fn view(&self, content: Content) -> Option<&wgpu::TextureView> {
        let mut maps = (0..3).filter_map(|index| self.pages.clipmap(index)).flat_map(|clipmap| &clipmap.maps);
        maps.find(|(held, _)| *held == content).map(|(_, view)| view)
    }

    /// Starts a frame, by taking in the pages that have been painted.
    pub fn begin<'a>(&'a mut self, uploads: &mut Uploads, plan: &Plan, request: Request<'a>) -> MapFrame<'a> {
        let Request { selection, acuity, .. } = request;
        let pyramid = &*selection.pyramid;
        let has_holes = pyramid.bounds().cover >= Cover::Holed;
        for (index, wanted) in (0..).zip(plan.clipmaps()).filter(|&(index, _)| index != HOLES || has_holes) {
            self.pages.provide(uploads.device, index, wanted);
        }
        let waits = selection.settled || pyramid.is_whole();
        self.pages.begin(uploads, request.palette, waits);
        let placement = Placement::new(pyramid.layout(), plan.shape, selection.origin.xz(), acuity);
        MapFrame { pages: &mut self.pages, pyramid, request, placement, waits }
    }
}

/// The maps during one frame, which is asked about each box of ground that it draws.
pub(crate) struct MapFrame<'a> {
    pub placement: Placement,
    pages: &'a mut Pages<3>,
    pyramid: &'a Pyramid,
    request: Request<'a>,
    waits: bool,
}

impl MapFrame<'_> {
    /// Paints what the frame cannot do without, and starts on the rest.
    pub fn finish(mut self, uploads: &mut Uploads) -> Placement {
        if !self.waits {
            self.all_round();
        }
        self.pages.finish(uploads, self.request.palette);
        self.placement
    }

    /// Asks for every page of a level that `aabb` reads, and says whether they are all there.
    fn ask(&mut self, clipmap: usize, level: u32, aabb: &Aabb, urgency: impl Fn(IVec2) -> Urgency) -> bool {
        let reach = if clipmap == WEIGHTS { self.request.splat_range } else { f32::INFINITY };
        let pages = each_page(self.placement.pages(aabb, level, reach));
        pages
            .fold(true, |all, page| all & self.pages.need(self.pyramid, PageId { clipmap, level, page }, urgency(page)))
    }

    fn in_view(&mut self, clipmap: usize, level: u32, aabb: &Aabb) -> bool {
        let Self { placement, waits, .. } = *self;
        self.ask(clipmap, level, aabb, |page| match waits {
            true => Urgency::Now,
            // The last level is what every other falls back on.
            false if clipmap == LOOKS && level == placement.shape.last_level() => Urgency::AnyNow,
            false => Urgency::InView(placement.texels_to(level, page)),
        })
    }

    /// What the ground in `aabb`, which is in view, can read.
    pub fn ready(&mut self, aabb: &Aabb) -> Ready {
        if self.pages.clipmap(LOOKS).is_none() {
            return Ready::default();
        }
        let (placement, splat_range) = (self.placement, self.request.splat_range);
        let levels = placement.levels(aabb, f32::INFINITY);
        let (mut least, mut is_late) = (placement.least_level, false);
        for level in *levels.start()..placement.shape.levels {
            if !self.in_view(LOOKS, level, aabb) {
                (least, is_late) = (level + 1, true);
            } else if level >= *levels.end() {
                break;
            }
        }
        let is_near = Tier::at(aabb.nearest(), splat_range) == Tier::Splat;
        let has_weights = is_near
            && placement
                .levels(aabb, splat_range)
                .fold(!is_late, |all, level| all & self.in_view(WEIGHTS, level, aabb));
        Ready { least_level: least as u8, has_weights }
    }

    /// Sees to it that the holes in `aabb` are there for this frame.
    pub fn need_holes(&mut self, aabb: &Aabb) {
        for level in self.placement.levels(aabb, f32::INFINITY) {
            self.ask(HOLES, level, aabb, |_| Urgency::Now);
        }
    }

    /// Wishes for what a turn would bring into view.
    fn all_round(&mut self) {
        let (placement, splat_range) = (self.placement, self.request.splat_range);
        let altitude = self.request.selection.origin.y as f32 - self.pyramid.bounds().max;
        let below = Aabb { max: EVERYWHERE.max.with_y(-altitude.max(0.0)), ..EVERYWHERE };
        let corner_to_middle = PAGE as f32;
        for (clipmap, reach) in [(LOOKS, f32::INFINITY), (WEIGHTS, splat_range)] {
            let is_wanted = self.pages.clipmap(clipmap).is_some() && altitude < reach;
            for level in placement.levels(&below, reach).filter(|_| is_wanted) {
                let is_last = level == placement.shape.last_level();
                let radius = 2.0 * placement.finest_range * placement.texels_per_metre.max_element() as f32;
                for page in each_page(placement.pages(&EVERYWHERE, level, reach)) {
                    let texels = placement.texels_to(level, page);
                    if is_last || texels < radius + corner_to_middle {
                        // A page of the last level that is missing when it comes into view would hold up a frame.
                        let urgency = Urgency::Around(if is_last { 0.0 } else { texels });
                        self.pages.need(self.pyramid, PageId { clipmap, level, page }, urgency);
                    }
                }
            }
        }
    }
}
