//! Level of detail for a cluster of props: which meshes each may need while the eye stays within a ball.
//!
//! The vertex shader does the rest from the eye's true position: it cross-fades levels by dithering, shrinks a prop
//! toward its draw distance, and collapses what is not needed after all. So nothing pops, however old the choice.

use std::sync::Arc;

use escarp_quadtree::DrawnGround;
use glam::DVec3;

use super::cells::{Member, Resident, luck};
use super::draw_list::{Bucket, DrawList, Group};
use super::frame::PropFrame;
use super::instances::Entry;
use super::meshes::LodChain;

/// As in `shaders/objects/model.wesl`: a level starts to give way at this many times its least pixels.
const CHANGE_FROM: f32 = 1.14;
/// Under this many pixels of radius, a prepass costs more in triangles than it saves in shading.
const PREPASS_PIXELS: f32 = 36.0;
/// A prop whose radius spans more pixels than this is never lit at its vertices.
const DISTANT_PIXELS: f32 = 14.0;

/// Where a tree has given way to its impostor: under so many pixels of radius, or past so many metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Handover {
    pub pixels: f32,
    pub distance: f32,
    /// A smaller picture has the trees of one with this, since their coarsest levels are no match for a card.
    pub least_focal_length: f32,
}

impl Handover {
    /// An impostor's texels are about as large as pixels there, and the shadow maps have not begun to fade.
    const USUAL: Self = Self { pixels: 36.0, distance: 290.0, least_focal_length: 620.0 };
    /// For views that draw no impostors.
    const NEVER: Self = Self { pixels: 1e-6, distance: 1e9, least_focal_length: 0.0 };

    pub fn of(frame: &PropFrame) -> Self {
        let detail = frame.plant_detail();
        let Self { pixels, distance, least_focal_length } = Self::USUAL;
        let least_focal_length =
            if frame.selection.detail.is_orthographic() { 0.0 } else { least_focal_length * detail };
        match frame.draws_impostors() {
            true => Self { pixels: pixels / detail, distance: distance * detail, least_focal_length },
            false => Self::NEVER,
        }
    }

    /// Over 1 while a tree's triangles are drawn.
    fn nearness(self, pixels: f32, distance: f32) -> f32 {
        (pixels / self.pixels).min(self.distance / distance)
    }
}

/// All of a view that the choice depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outlook {
    pub eye: DVec3,
    pub focal_length: f32,
    pub is_orthographic: bool,
    pub is_front_to_back: bool,
    pub shadow_distance: f32,
    pub handover: Handover,
}

impl Outlook {
    /// As [`Handover::nearness`], for any prop.
    fn nearness(&self, member: &Member, distance: f32) -> f32 {
        match member.has_impostor {
            true => self.handover.nearness(self.pixels(member, distance), distance),
            false => f32::INFINITY,
        }
    }

    fn pixels(&self, member: &Member, distance: f32) -> f32 {
        let least = if member.has_impostor { self.handover.least_focal_length } else { 0.0 };
        member.radius * self.focal_length.max(least) / if self.is_orthographic { 1.0 } else { distance }
    }
}

/// One level of one prop.
struct Chosen {
    bucket: Bucket,
    /// Its place within the bucket.
    rank: u32,
    entry: Entry,
    /// Its index in its cell.
    member: u8,
}

/// Entries that follow each other in one bucket.
struct Span {
    bucket: Bucket,
    len: u32,
}

/// The instances that draw a cluster.
pub(super) struct LodChoice {
    pub outlook: Outlook,
    /// It has every level that is needed while the eye is within this many metres of the outlook's.
    pub leeway: f32,
    /// How many props it draws.
    pub props: u32,
    spans: Vec<Span>,
    entries: Vec<Entry>,
    /// For each entry.
    members: Vec<u8>,
}

impl LodChoice {
    /// With no `ground`, each prop rises as it last did.
    pub fn new(
        cells: &[Arc<Resident>],
        shapes: &[LodChain],
        outlook: Outlook,
        leeway: f32,
        mut ground: Option<&mut DrawnGround>,
    ) -> Self {
        let mut choice =
            Self { outlook, leeway, props: 0, spans: Vec::new(), entries: Vec::new(), members: Vec::new() };
        let mut chosen = Vec::with_capacity(cells.iter().map(|cell| cell.members.len()).sum());
        for (index, member) in cells.iter().flat_map(|cell| (0..=u8::MAX).zip(&cell.members)) {
            let distance = member.centre.distance(outlook.eye) as f32;
            let nearest = (distance - leeway).max(0.0);
            if nearest - member.radius < member.draw_distance && outlook.nearness(member, nearest) > 1.0 {
                let lift = ground.as_deref_mut().map_or_else(|| member.lift(), |ground| lift_to(ground, member));
                choice.choose_levels(member, &shapes[member.model as usize], distance, lift, |bucket, entry| {
                    let rank = if outlook.is_front_to_back { distance.to_bits() } else { luck(member.foot) };
                    chosen.push(Chosen { bucket, rank, entry, member: index });
                });
                choice.props += 1;
            }
        }
        chosen.sort_unstable_by_key(|it| u64::from(it.bucket.index()) << 32 | u64::from(it.rank));
        let runs = chosen.chunk_by(|a, b| a.bucket == b.bucket);
        choice.spans.extend(runs.map(|run| Span { bucket: run[0].bucket, len: run.len() as u32 }));
        (choice.entries, choice.members) = chosen.iter().map(|it| (it.entry, it.member)).unzip();
        choice
    }

    #[inline]
    fn choose_levels(
        &self,
        member: &Member,
        shape: &LodChain,
        distance: f32,
        lift: f32,
        mut add: impl FnMut(Bucket, Entry),
    ) {
        let (outlook, nearest) = (&self.outlook, (distance - self.leeway).max(0.0));
        let most_pixels = outlook.pixels(member, nearest);
        let least_pixels = outlook.pixels(member, distance + self.leeway);
        let finest = shape.level_at(most_pixels);
        let coarsest = shape.level_at(least_pixels / CHANGE_FROM);
        let is_distant = most_pixels < DISTANT_PIXELS && nearest - member.radius > outlook.shadow_distance;
        let is_changing = finest < coarsest || outlook.nearness(member, distance + self.leeway) < CHANGE_FROM;
        let group = match (outlook.pixels(member, distance) < PREPASS_PIXELS, is_changing) {
            (false, false) => Group::Large,
            (false, true) => Group::LargeChanging,
            (true, false) => Group::Small,
            (true, true) => Group::SmallChanging,
        };
        for (index, level) in shape.levels.iter().enumerate().take(coarsest + 1).skip(finest) {
            let group = if is_distant && !level.has_maps { Group::Distant } else { group };
            let entry = Entry::seen(member.slot, index > finest, index < coarsest, lift);
            add(Bucket::new(level.mesh, member.is_mirrored, group), entry);
        }
    }

    /// Adds the instances of the members whose bits are set in `chosen`. Only a single cell may lack any.
    #[inline]
    pub fn add_to(&self, list: &mut DrawList, chosen: Option<u128>) {
        let mut first = 0;
        for &Span { bucket, len } in &self.spans {
            let (range, bucket) = (first..first + len as usize, list.bucket(bucket));
            first = range.end;
            match chosen {
                None => bucket.extend_from_slice(&self.entries[range]),
                Some(bits) => {
                    let all = self.entries[range.clone()].iter().zip(&self.members[range]);
                    bucket.extend(all.filter(|&(_, member)| bits >> member & 1 == 1).map(|(entry, _)| entry));
                }
            }
        }
    }
}

/// The share of its play by which a prop rises to meet the ground as it is drawn.
fn lift_to(ground: &mut DrawnGround, member: &Member) -> f32 {
    if member.play <= 0.0 {
        return 0.0;
    }
    let lift = ((ground.height_at(member.foot) - member.datum) / member.play).clamp(-1.0, 1.0);
    member.set_lift(lift);
    lift
}
