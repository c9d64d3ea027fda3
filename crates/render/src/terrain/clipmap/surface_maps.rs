//! The clipmaps that the terrain's shaders read, and which of their levels each box of ground can use.

use escarp_material::Tier;
use escarp_quadtree::{Aabb, Selection};
use escarp_tiles::{Cover, Pyramid};
use glam::{Vec2, Vec3Swizzles};

use crate::gpu::upload::Uploads;
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::pages::Clipmap;
use crate::terrain::clipmap::placement::Placement;
use crate::terrain::clipmap::shape::{Acuity, ClipmapShape};

/// The maps that a view gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MapPlan {
    /// Of the looks, and of the holes.
    pub shape: ClipmapShape,
    /// Normals and any colours. Shadow casters have none.
    pub looks: &'static [Content],
    pub weights: Option<ClipmapShape>,
}

impl MapPlan {
    /// The looks, the weights and the holes. Holes are planned for even where there are none, since edits can cut them.
    pub fn clipmaps(&self) -> [Option<(&'static [Content], ClipmapShape)>; 3] {
        [
            Some((self.looks, self.shape)).filter(|_| !self.looks.is_empty()),
            self.weights.map(|shape| (&[Content::Weights][..], shape)),
            Some((&[Content::Holes], self.shape)),
        ]
    }
}

/// What of the maps is there for a box of ground.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Ready {
    /// It must read no finer level.
    pub least_level: u8,
    pub has_weights: bool,
}

/// What one frame asks of the maps.
#[derive(Clone, Copy)]
pub(crate) struct MapRequest<'a> {
    pub palette: &'a Palette,
    pub selection: &'a Selection,
    pub acuity: Acuity,
    pub splat_range: f32,
    /// Whether it reads all of the looks, however far off, as the surroundings do.
    pub reads_whole_map: bool,
}

/// A clipmap that wants the pages in reach of the eye, whichever way it looks.
struct Map {
    clipmap: Clipmap,
    /// For each level, from where its wanted pages were found.
    surveys: Vec<Option<Placement>>,
}

impl Map {
    /// Wants the pages of every level that `placement` reads or `goal` would, and takes in those that are painted.
    fn begin(&mut self, uploads: &mut Uploads, [placement, goal]: [&Placement; 2], request: &MapRequest) {
        let levels = placement.least_level..=placement.last_level.max(goal.last_level);
        self.clipmap.want_only(|level| levels.contains(&level));
        self.surveys.resize(*levels.end() as usize + 1, None);
        self.surveys[..*levels.start() as usize].fill(None);
        for level in levels {
            // Either one's last level is wanted over the whole map.
            let from = if level >= goal.last_level { goal } else { placement };
            let survey = &mut self.surveys[level as usize];
            if survey.is_none_or(|before| from.has_drifted(&before, level)) {
                let radius = from.wanted_radius(level);
                let pages = from.pages([Vec2::splat(-radius), Vec2::splat(radius)], level);
                self.clipmap.want(level, pages, |page| from.metres_to(level, page) <= radius);
                *survey = Some(*from);
            }
        }
        self.clipmap.begin(uploads, request.palette, request.selection);
    }

    /// Asks for the pages of `level` that `aabb` reads, and says whether they are all there.
    #[inline]
    fn ask(&mut self, pyramid: &Pyramid, placement: &Placement, level: u32, aabb: &Aabb) -> bool {
        if self.clipmap.is_level_complete(level) {
            return true;
        }
        let lacking = self.clipmap.lacking(level, placement.pages([aabb.min.xz(), aabb.max.xz()], level));
        let read = lacking.filter(|id| placement.metres_to(level, id.at) <= placement.radius(level));
        read.fold(true, |all, id| all & self.clipmap.need(pyramid, id))
    }
}

/// A view's maps. They take no memory until its first frame.
#[derive(Default)]
pub(crate) struct SurfaceMaps {
    /// As in [`MapPlan::clipmaps`].
    maps: [Option<Map>; 3],
    /// Every page of this level of the looks is there, for all others to fall back on.
    last_level: Option<u32>,
    /// Whether another is yet to take its place, which may bring finer levels with it.
    is_handing_over: bool,
}

impl SurfaceMaps {
    /// Drops whatever is not in the `plan`.
    pub fn keep_to(&mut self, plan: &MapPlan) {
        for (map, planned) in self.maps.iter_mut().zip(plan.clipmaps()) {
            map.take_if(|map| planned.is_none_or(|(contents, shape)| !map.clipmap.fits(contents, shape)));
        }
        self.last_level.take_if(|_| self.maps[0].is_none());
    }

    pub fn clipmaps(&self) -> impl Iterator<Item = &Clipmap> {
        self.maps.iter().flatten().map(|map| &map.clipmap)
    }

    /// How much is still to come. It is 0 only if later frames would look the same.
    pub fn pending(&self) -> u32 {
        self.clipmaps().map(|clipmap| clipmap.pending).sum::<u32>() + u32::from(self.is_handing_over)
    }

    pub fn view(&self, content: Content) -> Option<&wgpu::TextureView> {
        self.clipmaps().flat_map(|clipmap| &clipmap.maps).find(|(held, _)| *held == content).map(|(_, view)| view)
    }

    /// Starts a frame, by taking in the pages that have been painted.
    pub fn begin<'a>(&'a mut self, uploads: &mut Uploads, plan: &MapPlan, request: MapRequest<'a>) -> MapFrame<'a> {
        let MapRequest { selection, acuity, splat_range, .. } = request;
        let pyramid = &*selection.pyramid;
        self.provide(uploads.device, plan, pyramid);
        let goal = Placement::new(pyramid, plan.shape, selection.origin, acuity);
        let goal = if request.reads_whole_map { goal.with_whole_map() } else { goal };
        let mut placement = goal.ending_at(self.next_last_level(goal.last_level, selection));
        let place_weights = |shape: ClipmapShape| {
            placement.place_weights(shape, shape.finest_range(pyramid.layout(), acuity), splat_range)
        };
        let of_weights = plan.weights.map(place_weights).unwrap_or(placement);

        let [looks, weights, holes] = self.maps.each_mut().map(Option::as_mut);
        let mut frame = MapFrame { placement, of_weights, looks, weights, holes, request, is_complete: false };
        frame.begin(uploads, &goal);
        frame
    }

    fn provide(&mut self, device: &wgpu::Device, plan: &MapPlan, pyramid: &Pyramid) {
        let has_holes = pyramid.bounds().cover >= Cover::Holed;
        for (map, planned) in self.maps.iter_mut().zip(plan.clipmaps()).filter(|(map, _)| map.is_none()) {
            if let Some((contents, shape)) = planned.filter(|(contents, _)| has_holes || *contents != [Content::Holes])
            {
                *map = Some(Map { clipmap: Clipmap::new(device, contents, shape, pyramid), surveys: Vec::new() });
            }
        }
    }

    /// The last level gives way to the `goal` once that has been painted in the background, or after a teleport.
    fn next_last_level(&mut self, goal: u32, selection: &Selection) -> u32 {
        self.is_handing_over = false;
        let Some(looks) = &self.maps[0] else { return goal };
        let is_wanted_whole =
            || looks.surveys.get(goal as usize).copied().flatten().is_some_and(|it| it.last_level == goal);
        let is_painted = || is_wanted_whole() && looks.clipmap.missing(goal).is_empty();
        let kept = self.last_level.filter(|last| last.abs_diff(goal) == 1 && !selection.settled && !is_painted());
        self.is_handing_over = kept.is_some();
        *self.last_level.insert(kept.unwrap_or(goal))
    }
}

/// The maps during one frame, which is asked about each box of ground that it draws.
pub(crate) struct MapFrame<'a> {
    pub placement: Placement,
    of_weights: Placement,
    looks: Option<&'a mut Map>,
    weights: Option<&'a mut Map>,
    holes: Option<&'a mut Map>,
    request: MapRequest<'a>,
    /// Whether every page all round is there.
    is_complete: bool,
}

impl MapFrame<'_> {
    fn begin(&mut self, uploads: &mut Uploads, goal: &Placement) {
        let placement = &self.placement;
        let of_weights = &self.of_weights;
        let request = &self.request;
        if let Some(looks) = &mut self.looks {
            looks.begin(uploads, [placement, goal], request);
            for id in looks.clipmap.missing(placement.last_level) {
                looks.clipmap.paint_at_once(&request.selection.pyramid, id);
            }
        }
        if let Some(weights) = &mut self.weights {
            weights.begin(uploads, [of_weights; 2], request);
        }
        if let Some(holes) = &mut self.holes {
            holes.begin(uploads, [placement; 2], request);
            // They are quick to paint, and the picture would be wrong without them.
            holes.clipmap.waits = true;
        }
        self.is_complete = self.looks.iter().chain(&self.weights).all(|map| map.clipmap.is_complete());
    }

    /// What the ground in `aabb`, which is in view, can read.
    #[inline]
    pub fn ready(&mut self, aabb: &Aabb) -> Ready {
        let is_near = self.weights.is_some() && Tier::at(aabb.nearest(), self.request.splat_range) == Tier::Splat;
        let least_level = if self.is_complete { self.placement.least_level } else { self.ask_for_looks(aabb) };
        let has_weights = is_near && (self.is_complete || self.ask_for_weights(aabb, least_level));
        Ready { least_level: least_level as u8, has_weights }
    }

    /// Returns the finest level from which on nothing is missing.
    fn ask_for_looks(&mut self, aabb: &Aabb) -> u32 {
        let (placement, pyramid) = (&self.placement, &*self.request.selection.pyramid);
        let (mut least, levels) = (placement.least_level, placement.levels(aabb, 0));
        let Some(looks) = &mut self.looks else { return least };
        for level in *levels.start()..=placement.last_level {
            if !looks.ask(pyramid, placement, level, aabb) {
                least = level + 1;
            } else if level >= *levels.end() {
                break;
            }
        }
        least
    }

    fn ask_for_weights(&mut self, aabb: &Aabb, least: u32) -> bool {
        let (placement, pyramid) = (&self.of_weights, &*self.request.selection.pyramid);
        let Some(weights) = &mut self.weights else { return false };
        placement.levels(aabb, least).fold(true, |all, level| all & weights.ask(pyramid, placement, level, aabb))
    }

    /// Sees to it that the holes in `aabb` are there for this frame.
    pub fn need_holes(&mut self, aabb: &Aabb) {
        if let Some(holes) = &mut self.holes {
            for level in self.placement.levels(aabb, 0) {
                holes.ask(&self.request.selection.pyramid, &self.placement, level, aabb);
            }
        }
    }

    /// The finest level of the looks that can be read all over the map. A settled frame waits for the one that it wants.
    fn find_whole_level(&mut self) -> u32 {
        let (Placement { whole_level, least_level, last_level, .. }, selection) =
            (self.placement, self.request.selection);
        let Some(Map { clipmap, .. }) = self.looks.as_mut().filter(|_| self.request.reads_whole_map) else {
            return last_level;
        };
        let wanted = whole_level.max(least_level).min(last_level);
        if selection.settled {
            let pages = self.placement.pages([Vec2::NEG_INFINITY, Vec2::INFINITY], wanted);
            clipmap.lacking(wanted, pages).for_each(|id| clipmap.paint_at_once(&selection.pyramid, id));
        }
        (wanted..last_level).find(|&level| clipmap.missing(level).is_empty()).unwrap_or(last_level)
    }

    /// Paints what the frame cannot do without, and starts on the rest.
    pub fn finish(mut self, uploads: &mut Uploads) -> Placement {
        self.placement.whole_level = self.find_whole_level();
        let MapRequest { palette, selection: Selection { scheduler, settled, .. }, .. } = self.request;
        for map in [self.looks, self.weights].into_iter().flatten() {
            map.clipmap.finish(uploads, palette, scheduler);
            if !settled {
                map.clipmap
                    .paint_ahead(uploads.device, palette, scheduler, |id| self.placement.texels_to(id.level, id.at));
            }
        }
        self.holes.into_iter().for_each(|holes| holes.clipmap.finish(uploads, palette, scheduler));
        self.placement
    }
}
