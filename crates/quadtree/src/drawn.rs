//! The ground as a view draws it, for whatever must stand on it or be shadowed by it.

use escarp_tiles::{NodeId, Pyramid, Side};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2};

use crate::detail::Detail;
use crate::refine::{midpoint, sides};
use crate::{Patch, PatchVertex, Selection, Sphere, gate};

/// The heights of the mesh that a selection makes, in view or not. Points that follow each other closely cost least.
pub struct DrawnGround<'a> {
    selection: &'a Selection,
    detail: Detail,
    /// From the root to where the last point was.
    path: Vec<Step>,
}

/// A node whose centre has begun to morph.
struct Step {
    id: NodeId,
    centre: f32,
    edges: [f32; 4],
    /// A bit for each quadrant that is known not to refine.
    leaves: u8,
}

impl<'a> DrawnGround<'a> {
    /// For the mesh of `selection`.
    pub fn new(selection: &'a Selection) -> Self {
        let detail = Detail::new(&selection.pyramid, &selection.detail, &selection.settings);
        let mut ground = Self { selection, detail, path: Vec::new() };
        ground.path.extend(ground.step(selection.pyramid.root(), true));
        ground
    }

    /// The height at a point in the terrain's own space, or at the nearest on the map. Holes count as ground.
    pub fn height_at(&mut self, ground: DVec2) -> f32 {
        let pyramid = &*self.selection.pyramid;
        let at = ground.max(DVec2::ZERO).min(pyramid.extent()) / pyramid.cell();
        let cell = at.as_uvec2().min(pyramid.size() - 2);
        let holds = |id: NodeId| cell.wrapping_sub(id.origin()).max_element() < id.side();
        self.path.truncate(self.path.iter().take_while(|step| holds(step.id)).count());
        while let Some(finer) = self.finer(cell) {
            self.path.push(finer);
        }
        let Some(&Step { id, centre, edges, .. }) = self.path.last() else { return pyramid.bounds().min };

        let (level, hub) = (id.level - 1, id.middle());
        let from_hub = (at - hub.as_dvec2()).as_vec2() / (1 << level) as f32;
        let side = match from_hub.x.abs() > from_hub.y.abs() {
            true => Side::ALL[usize::from(from_hub.x > 0.0)],
            false => Side::ALL[2 + usize::from(from_hub.y > 0.0)],
        };
        let edge = edges[side as usize];
        let (step, morph) = if edge > 0.0 { (IVec2::X, edge) } else { (IVec2::ONE, centre) };
        let lattice = Lattice { level, corner: (hub >> level).as_ivec2(), step, morph };
        lattice.height_between(pyramid, (step * IVec2::new(1, -1)).as_vec2().rotate(from_hub) / step.dot(step) as f32)
    }

    /// The next node down toward `cell`, if the mesh goes on.
    fn finer(&mut self, cell: UVec2) -> Option<Step> {
        let &Step { id, edges, leaves, .. } = self.path.last()?;
        let quadrant = cell.cmpge(id.middle()).bitmask() as usize;
        let is_free = id.level > 1 && sides(quadrant).iter().all(|&side| edges[side as usize] == 1.0);
        let finer = (is_free && leaves >> quadrant & 1 == 0).then(|| self.step(id.child(quadrant), false)).flatten();
        self.path.last_mut()?.leaves |= u8::from(finer.is_none()) << quadrant;
        finer
    }

    fn step(&self, id: NodeId, is_root: bool) -> Option<Step> {
        let (Selection { pyramid, now, .. }, detail) = (self.selection, &self.detail);
        let (node, fade) = (pyramid.node(id)?, gate::fade(pyramid, id.tile(), *now));
        let sphere = if is_root { Sphere::EVERYWHERE } else { detail.sphere(&node.centre, gate::centre_cap(fade)) };
        let centre = Some(detail.morph(sphere, id.middle())).filter(|&centre| centre > 0.0)?;
        let edge = |side: Side| {
            let beyond = gate::across(pyramid, id, side).map_or(1.0, |tile| pyramid.fade(tile, *now));
            let sphere = detail.sphere(&node.edges[side as usize], gate::edge_cap(fade.min(beyond)));
            detail.morph(sphere, midpoint(id, side))
        };
        Some(Step { id, centre, edges: Side::ALL.map(edge), leaves: 0 })
    }
}

/// The vertices of a patch, and of those that would go on around it in the same way.
struct Lattice {
    level: u32,
    corner: IVec2,
    step: IVec2,
    morph: f32,
}

impl Lattice {
    /// As `shaders/terrain/patches.wesl` has it.
    fn height(&self, pyramid: &Pyramid, PatchVertex { along, to_parent }: PatchVertex) -> f32 {
        let sample = |along: IVec2| pyramid.sample(self.level, self.corner + self.step.rotate(along));
        let own = sample(along);
        if self.morph == 1.0 || to_parent == IVec2::ZERO {
            return own;
        }
        own + (0.5 * (sample(along - to_parent) + sample(along + to_parent)) - own) * (1.0 - self.morph)
    }

    fn height_between(&self, pyramid: &Pyramid, along: Vec2) -> f32 {
        let (cell, past) = (along.floor().as_ivec2(), along - along.floor());
        // Mirrored if need be, so that the diagonal runs from the first corner to the last.
        let west = cell.element_sum() & 1;
        let across = if west == 1 { 1.0 - past.x } else { past.x };
        let between = if across > past.y { IVec2::new(1 - west, 0) } else { IVec2::new(west, 1) };
        let [first, middle, last] = [IVec2::new(west, 0), between, IVec2::new(1 - west, 1)]
            .map(|corner| self.height(pyramid, PatchVertex::at(cell + corner)));
        first + (middle - first) * across.max(past.y) + (last - middle) * across.min(past.y)
    }
}

impl Patch {
    /// Where one of its vertices is drawn, in the terrain's own space.
    pub fn position(&self, pyramid: &Pyramid, vertex: PatchVertex) -> DVec3 {
        let vertex = if self.morph > 0.0 { vertex } else { PatchVertex::at(vertex.along - vertex.to_parent) };
        let lattice = Lattice { level: self.level, corner: self.corner.as_ivec2(), step: self.step, morph: self.morph };
        let ground = (self.sample(vertex.along) << self.level).as_dvec2() * pyramid.cell();
        DVec3::new(ground.x, lattice.height(pyramid, vertex).into(), ground.y)
    }
}
