//! What the walk has drawn so far, as something that hides the rest.

use escarp_tiles::Tile;
use glam::{DVec2, Vec3Swizzles};

use crate::detail::Detail;
use crate::horizon::{Horizon, Scraps};
use crate::outline::Outline;
use crate::panorama::{Panorama, Sector};
use crate::switches::{CRESTS, HORIZON};
use crate::{Patch, Selection};

/// With more patches than this waiting to join the horizon, others are drawn untested.
const MOST_WAITING: usize = 64;

/// The memory in which patches' silhouettes are traced.
pub(crate) struct Silhouettes {
    scraps: Scraps,
    /// Patches with silhouette edges. They cannot join the horizon until all that lies in front of them has been tested.
    outlines: [Outline; MOST_WAITING],
}

pub(crate) struct Occlusion<'a> {
    pub horizon: Horizon,
    /// Whether drawn ground is still sure to stop the rays that pass under it.
    pub is_growing: bool,
    silhouettes: Option<&'a mut Silhouettes>,
    pub waiting: usize,
}

impl<'a> Occlusion<'a> {
    /// `None` where ground cannot be trusted to hide anything. It traces silhouettes only if it is given memory to.
    pub fn new(
        selection: &Selection,
        detail: &Detail,
        memory: Option<&'a mut Option<Box<Silhouettes>>>,
    ) -> Option<Self> {
        let on = selection.settings.optimisations;
        if !(on.has(HORIZON) && starts_above_ground(selection, detail.distance_per_error.recip())) {
            return None;
        }
        let silhouettes = memory.filter(|_| on.has(CRESTS)).map(|memory| {
            let blank = || Silhouettes { scraps: Scraps::new(), outlines: [Outline::default(); MOST_WAITING] }.into();
            let silhouettes = &mut **memory.get_or_insert_with(blank);
            silhouettes.scraps = Scraps::new();
            silhouettes
        });
        Some(Self { horizon: Horizon::new(&Panorama::of(selection)), is_growing: true, silhouettes, waiting: 0 })
    }

    /// Whether any triangle of a patch in `tile` may show. If so, its silhouette waits.
    #[inline(always)]
    pub fn admits(&mut self, patch: &Patch, tile: &Tile, detail: &Detail) -> bool {
        let free = self.silhouettes.as_mut().and_then(|it| it.outlines.get_mut(self.waiting)).filter(|_| !patch.cut);
        let Some(outline) = free else { return true };
        let shows = outline.trace(patch, &tile.heights, detail, &self.horizon);
        self.waiting += usize::from(shows && outline.has_silhouette());
        shows
    }

    /// Adds to the horizon all but the `first` so many patches that wait.
    #[inline(always)]
    pub fn add_silhouettes(&mut self, first: usize) {
        if let Some(Silhouettes { scraps, outlines }) = self.silhouettes.as_deref_mut().filter(|_| self.is_growing) {
            outlines[first..self.waiting].iter().for_each(|outline| outline.raise(&mut self.horizon, scraps));
        }
        self.waiting = first;
    }

    /// Adds to the horizon the floor of a box that is all ground.
    #[inline(always)]
    pub fn add_floor(&mut self, sector: &Sector) {
        if self.is_growing {
            self.horizon.raise(sector);
        }
    }
}

/// Whether the whole near plane is over the map and above the ground, as drawn with errors of up to `tolerance`
/// radians. Otherwise rays may start underground, and see out through the back of the surface.
pub(crate) fn starts_above_ground(
    selection @ Selection { pyramid, view, now, .. }: &Selection,
    tolerance: f32,
) -> bool {
    let Some(near) = view.near().filter(|_| !selection.is_casters()) else { return false };
    let reach = f64::from(near * view.half_extent().extend(1.0).length());
    let (min, max) = (view.eye.xz() - reach, view.eye.xz() + reach);
    let on_map = min.cmpgt(DVec2::ZERO).all() && max.cmplt(pyramid.extent()).all();
    let tolerance = f64::from(tolerance);
    on_map && tolerance < 1.0 && {
        let clearance = reach * (1.0 + tolerance) / (1.0 - tolerance);
        // Where tiles are missing, the mesh keeps only to the bounds of those that are there.
        let shown = pyramid.layout().area(min, max).map_or(u32::MAX, |area| pyramid.finest_shown(area, *now));
        pyramid.is_below(min, max, (view.eye.y - clearance) as f32, shown)
    }
}
