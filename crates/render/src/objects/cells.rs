//! The scene's cells whose props are on the GPU. One is uploaded when it is first needed, and again if it changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use escarp_population::{Population, Prop};
use escarp_scene::{Cell, CellId, Placed};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::cache::Cache;
use super::instances::{Instance, InstanceTexture, Slots};

/// Mixes bits, by Fibonacci hashing.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// What the CPU keeps of a prop that is on the GPU.
pub(super) struct Member {
    pub centre: DVec3,
    /// Where it stands, and the height of the surface there.
    pub foot: DVec2,
    pub datum: f32,
    /// Its own, and how far it may rise or sink beyond that.
    pub radius: f32,
    pub play: f32,
    pub draw_distance: f32,
    pub slot: u32,
    pub model: u32,
    pub is_mirrored: bool,
    pub has_impostor: bool,
    /// The bits of the share of its play that it last rose by. Background jobs renew it.
    lift: AtomicU32,
}

impl Member {
    fn new(placed: &Placed, prop: &Prop, datum: f64, slot: u32, population: &Population) -> Self {
        let (sphere, play) = (placed.object.sphere, prop.play(placed.object.sphere.radius));
        Self {
            centre: sphere.centre,
            foot: prop.position.xz(),
            datum: datum as f32,
            radius: (sphere.radius - play) as f32,
            play: play as f32,
            draw_distance: prop.draw_distance,
            slot,
            model: prop.model.index() as u32,
            is_mirrored: prop.basis.determinant() < 0.0,
            has_impostor: population.has_impostor(placed.id),
            lift: AtomicU32::new(0),
        }
    }

    pub fn lift(&self) -> f32 {
        f32::from_bits(self.lift.load(Ordering::Relaxed))
    }

    pub fn set_lift(&self, share: f32) {
        self.lift.store(share.to_bits(), Ordering::Relaxed);
    }
}

/// Unlike a prop's handle, this is the same whenever and wherever it is scattered.
pub(super) fn luck(foot: DVec2) -> u32 {
    ((foot.x.to_bits() ^ foot.y.to_bits().rotate_left(29)).wrapping_mul(GOLDEN) >> 32) as u32
}

/// A cell that is on the GPU. Its members are in the order of the scene's objects.
pub(super) struct Resident {
    stamp: u64,
    pub members: Vec<Member>,
    _slots: Slots,
}

pub(super) struct Cells {
    pub texture: InstanceTexture,
    resident: Cache<CellId, Arc<Resident>>,
    /// How many props this frame has added to the texture, and whether it has turned any away.
    pub uploaded: u32,
    pub is_full: bool,
}

impl Cells {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { texture: InstanceTexture::new(device), resident: Cache::default(), uploaded: 0, is_full: false }
    }

    pub fn begin_frame(&mut self) {
        if std::mem::take(&mut self.is_full) {
            self.resident = Cache::default();
        }
        self.resident.age(|cell| Arc::strong_count(cell) > 1);
        self.uploaded = 0;
    }

    /// `None` if the texture has no room for it.
    pub fn get(&mut self, cell: Cell, population: &Population) -> Option<Arc<Resident>> {
        if let Some(known) = self.resident.get(cell.id).filter(|known| known.stamp == cell.stamp) {
            return Some(known.clone());
        }
        let props: Vec<_> = cell.objects.iter().map(|placed| population.prop(placed.id)).collect::<Option<_>>()?;
        let instances = cell.objects.iter().zip(&props).map(|(placed, (prop, _))| {
            let luck = (luck(prop.position.xz()) >> 24) as u8;
            Instance::new(prop.basis, placed.object.sphere.centre, prop.draw_distance, luck)
                .with_impostor(population.has_impostor(placed.id))
        });
        let slots = self.add(instances)?;
        let placed = cell.objects.iter().zip(props).zip(slots.iter());
        let members =
            placed.map(|((placed, (prop, datum)), slot)| Member::new(placed, prop, datum, slot, population)).collect();
        let resident = Arc::new(Resident { stamp: cell.stamp, members, _slots: slots });
        self.resident.insert(cell.id, resident.clone());
        Some(resident)
    }

    /// Puts anything else in the texture.
    pub fn add(&mut self, instances: impl ExactSizeIterator<Item = Instance>) -> Option<Slots> {
        self.uploaded += instances.len() as u32;
        let slots = self.texture.add(instances);
        self.is_full |= slots.is_none();
        slots
    }
}
