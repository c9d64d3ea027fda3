//! Houses, a barn and a chapel. Each has a gable toward +Z.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec3, vec2, vec3};

use super::shaper::{PLAIN, Shaper};
use super::surfaces::{DARK_WINDOW, LIT_WINDOW, MASONRY, PAINT, PLASTER, Surface, TILES, TIMBER};

pub(super) const FIELDSTONE: [u8; 3] = [134, 128, 118];
pub(super) const DARK_WOOD: [u8; 3] = [74, 52, 36];
pub(super) const SHINGLE: [u8; 3] = [98, 88, 80];
const WHITEWASH: [u8; 3] = [212, 204, 188];
const JOINERY: [u8; 3] = [116, 108, 100];

/// Four walls under a pitched roof.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub half_width: f32,
    pub half_depth: f32,
    pub eaves: f32,
    pub ridge: f32,
    /// Metres that walls go on under the ground: enough for the farthest corner on a slope of 40 degrees.
    pub footing: f32,
}

impl Shell {
    /// Darkens the walls by the ground and under the eaves.
    fn shade(self, shaper: &mut Shaper) {
        shaper.shade = Box::new(move |at, normal| match normal.y {
            ..-0.3 => 0.55,
            0.3.. => 1.0,
            _ => (0.8 + 0.2 * at.y).clamp(0.6, 1.0) * if at.y > self.eaves - 0.1 { 0.68 } else { 1.0 },
        });
    }

    /// Builds on each wall in turn, from the front. `build` gets the wall's number, and sees it facing +Z at 0.
    fn on_walls(self, shaper: &mut Shaper, mut build: impl FnMut(&mut Shaper, usize, f32)) {
        for wall in 0..4 {
            let sizes = [self.half_width, self.half_depth];
            shaper.at(Vec3::ZERO, wall as f32 * FRAC_PI_2, |shaper| {
                shaper.at(Vec3::Z * sizes[1 - wall % 2], 0.0, |shaper| build(shaper, wall, sizes[wall % 2]));
            });
        }
    }

    /// The walls between two heights, and the gables if they reach the eaves.
    fn storey(self, shaper: &mut Shaper, (surface, colour): (&'static Surface, [u8; 3]), [low, high]: [f32; 2]) {
        shaper.paint(surface, colour);
        self.on_walls(shaper, |shaper, wall, half| {
            // A row of vertices holds the eaves' shade to the top of the wall.
            let is_top = high == self.eaves;
            let rows = if is_top && shaper.level < PLAIN { vec![low, high - 1.0, high] } else { vec![low, high] };
            for pair in rows.windows(2) {
                let corners = [[-half, pair[0]], [half, pair[0]], [half, pair[1]], [-half, pair[1]]];
                shaper.face(&corners.map(|[x, y]| vec3(x, y, 0.0)));
            }
            if is_top && wall % 2 == 0 {
                shaper.face(&[vec3(-half, high, 0.0), vec3(half, high, 0.0), vec3(0.0, self.ridge, 0.0)]);
            }
        });
    }

    pub fn roof(self, shaper: &mut Shaper, colour: [u8; 3], overhang: f32) {
        let (reach, pitch) = (self.half_depth + overhang, (self.ridge - self.eaves) / self.half_width);
        let (ridge, edge) =
            (Vec3::Y * self.ridge, vec3(self.half_width + overhang, self.eaves - pitch * overhang, 0.0));
        let thickness = Vec3::Y * (0.05 * self.half_width).min(0.24);
        for side in [0.0, 2.0 * FRAC_PI_2] {
            shaper.at(Vec3::ZERO, side, |shaper| {
                let slope =
                    [edge + Vec3::Z * reach, edge - Vec3::Z * reach, ridge - Vec3::Z * reach, ridge + Vec3::Z * reach];
                shaper.paint(&TILES, colour).face(&slope.map(|corner| corner + thickness));
                shaper.paint(&TIMBER, DARK_WOOD).face(&[3, 2, 1, 0].map(|corner| slope[corner]));
                for [from, to] in [[3, 0], [0, 1], [1, 2]].map(|ends| ends.map(|corner| slope[corner])) {
                    if shaper.level < PLAIN {
                        shaper.face(&[from, to, to + thickness, from + thickness]);
                    }
                }
            });
        }
        if shaper.level == 0 {
            let along = |from: Vec3| [-1.0, 1.0].map(|end| from + Vec3::Z * (reach - 0.05) * end);
            for x in [-0.97, -0.5, 0.0, 0.5, 0.97].map(|share| share * self.half_width) {
                let [from, to] = along(vec3(x, self.ridge - pitch * x.abs(), 0.0) - thickness * 0.8);
                shaper.beam(from, to, thickness.y);
            }
            let [from, to] = along(ridge + thickness * 0.8);
            shaper.paint(&TILES, colour).beam(from, to, thickness.y);
        }
    }

    fn chimney(self, shaper: &mut Shaper, x: f32, z: f32) {
        let top = self.ridge + 0.9;
        shaper.paint(&MASONRY, FIELDSTONE).block([x - 0.4, self.eaves, z - 0.4], [x + 0.4, top, z + 0.4]);
        if shaper.level < PLAIN {
            shaper.paint(&PAINT, [70, 66, 64]).block([x - 0.52, top, z - 0.52], [x + 0.52, top + 0.14, z + 0.52]);
        }
    }

    /// A plinth of stone, a little proud of the walls.
    fn plinth(self, shaper: &mut Shaper, top: f32) {
        let (x, z) = (self.half_width + 0.08, self.half_depth + 0.08);
        shaper.paint(&MASONRY, FIELDSTONE).block([-x, -self.footing, -z], [x, top, z]);
    }

    /// A row of windows at a height, as many as fit each wall. The front leaves room for a door on the ground floor.
    fn windows(self, shaper: &mut Shaper, y: f32, shutters: [u8; 3]) {
        self.on_walls(shaper, |shaper, wall, half| {
            let count = if wall % 2 == 0 { 3 } else { (half / 1.6) as usize };
            for index in (0..count).filter(|&index| !(wall == 0 && index == 1 && y < 2.5) && (half > 3.2 || index != 1))
            {
                let x = half * 1.9 * ((index as f32 + 0.5) / count as f32 - 0.5);
                window(shaper, x, y, !(index + 2 * wall + y as usize).is_multiple_of(3), Some(shutters));
            }
        });
    }

    fn on_gables(self, shaper: &mut Shaper, build: impl Fn(&mut Shaper)) {
        self.on_walls(shaper, |shaper, wall, _| {
            if wall % 2 == 0 {
                build(shaper);
            }
        });
    }

    fn door(self, shaper: &mut Shaper, half: f32, height: f32) {
        shaper.at(Vec3::Z * self.half_depth, 0.0, |shaper| {
            shaper.paint(&TIMBER, [96, 62, 38]).block([-half, -0.5, 0.0], [half, height, 0.12]);
            if shaper.level < PLAIN {
                shaper.paint(&TIMBER, DARK_WOOD).block([-half - 0.3, height, 0.0], [half + 0.3, height + 0.22, 0.26]);
                [-half - 0.16, half].into_iter().for_each(|x| shaper.block([x, -0.5, 0.0], [x + 0.16, height, 0.2]));
                shaper.paint(&MASONRY, FIELDSTONE).block([-half - 0.4, -self.footing, 0.0], [half + 0.4, 0.14, 0.9]);
            }
        });
    }
}

fn window(shaper: &mut Shaper, x: f32, y: f32, is_lit: bool, shutters: Option<[u8; 3]>) {
    // Farther off, it must stand prouder of the wall for the depth buffer to tell them apart.
    let proud = 0.03 + 0.05 * shaper.level as f32;
    shaper.paint(if is_lit { &LIT_WINDOW } else { &DARK_WINDOW }, JOINERY).panel(vec3(x, y, proud), vec2(0.9, 1.15));
    for (colour, side) in shutters.into_iter().flat_map(|colour| [(colour, x - 0.69), (colour, x + 0.69)]) {
        match shaper.level {
            0 => shaper.paint(&TIMBER, colour).block([side - 0.22, y - 0.6, 0.0], [side + 0.22, y + 0.6, 0.07]),
            1 => shaper.paint(&TIMBER, colour).panel(vec3(side, y, proud), vec2(0.44, 1.2)),
            _ => {}
        }
    }
    if shaper.level == 0 {
        shaper.paint(&TIMBER, DARK_WOOD).block([x - 0.55, y - 0.68, 0.0], [x + 0.55, y - 0.57, 0.17]);
        shaper.block([x - 0.55, y + 0.57, 0.0], [x + 0.55, y + 0.69, 0.1]);
    }
}

pub(super) fn house(shaper: &mut Shaper) {
    let shell = Shell { half_width: 4.0, half_depth: 5.0, eaves: 5.8, ridge: 9.4, footing: 5.6 };
    shell.shade(shaper);
    shell.plinth(shaper, 0.7);
    shell.storey(shaper, (&PLASTER, [208, 188, 152]), [0.7, shell.eaves]);
    shell.roof(shaper, [128, 80, 64], 0.6);
    shell.chimney(shaper, 1.3, -2.0);
    shell.door(shaper, 0.55, 2.15);
    [1.75, 4.35].into_iter().for_each(|y| shell.windows(shaper, y, [58, 86, 66]));
    shell.on_gables(shaper, |shaper| window(shaper, 0.0, 7.1, true, None));
    shell.on_walls(shaper, |shaper, _, half| {
        if shaper.level < PLAIN {
            shaper.paint(&TIMBER, DARK_WOOD).block([-half, 2.95, 0.0], [half + 0.07, 3.17, 0.07]);
            shaper.block([-half - 0.05, 3.17, -0.2], [-half + 0.2, shell.eaves, 0.05]);
        }
    });
}

pub(super) fn chalet(shaper: &mut Shaper) {
    let shell = Shell { half_width: 5.0, half_depth: 5.5, eaves: 5.7, ridge: 8.2, footing: 6.5 };
    shell.shade(shaper);
    shell.plinth(shaper, 0.5);
    shell.storey(shaper, (&PLASTER, WHITEWASH), [0.5, 2.9]);
    shell.storey(shaper, (&TIMBER, [112, 82, 58]), [2.9, shell.eaves]);
    shell.roof(shaper, SHINGLE, 1.35);
    shell.chimney(shaper, -1.6, -1.5);
    shell.door(shaper, 0.55, 2.1);
    [1.65, 4.55].into_iter().for_each(|y| shell.windows(shaper, y, [116, 54, 46]));
    shell.on_gables(shaper, |shaper| window(shaper, 0.0, 6.6, true, None));
    if shaper.level < PLAIN {
        shaper.at(vec3(0.0, 2.9, shell.half_depth), 0.0, balcony);
    }
}

fn balcony(shaper: &mut Shaper) {
    shaper.paint(&TIMBER, DARK_WOOD).block([-4.8, -0.08, 0.0], [4.8, 0.08, 1.15]);
    shaper.block([-4.8, 0.92, 1.02], [4.8, 1.03, 1.16]);
    for x in [-4.7, 4.7] {
        shaper.beam(vec3(x, 0.97, 0.0), vec3(x, 0.97, 1.05), 0.1);
        shaper.beam(vec3(x, -0.95, 0.0), vec3(x, -0.05, 1.0), 0.14);
    }
    let (count, half) = if shaper.level == 0 { (32, 0.085) } else { (8, 0.35) };
    for x in (0..count).map(|rail| ((rail as f32 + 0.5) / count as f32 - 0.5) * 9.6) {
        shaper.block([x - half, 0.08, 1.07], [x + half, 0.92, 1.11]);
    }
}

pub(super) fn cottage(shaper: &mut Shaper) {
    let shell = Shell { half_width: 3.1, half_depth: 4.2, eaves: 3.0, ridge: 5.9, footing: 4.7 };
    shell.shade(shaper);
    shell.storey(shaper, (&MASONRY, [152, 142, 126]), [-shell.footing, shell.eaves]);
    shell.roof(shaper, [84, 86, 94], 0.5);
    shell.chimney(shaper, 0.0, -3.6);
    shell.door(shaper, 0.5, 2.0);
    shell.windows(shaper, 1.55, [62, 84, 112]);
    shell.on_gables(shaper, |shaper| window(shaper, 0.0, 3.9, true, None));
}

pub(super) fn barn(shaper: &mut Shaper) {
    let shell = Shell { half_width: 4.0, half_depth: 6.0, eaves: 4.2, ridge: 7.0, footing: 6.4 };
    shell.shade(shaper);
    shell.plinth(shaper, 1.0);
    shell.storey(shaper, (&TIMBER, [100, 88, 76]), [1.0, shell.eaves]);
    shell.roof(shaper, SHINGLE, 0.9);
    shell.door(shaper, 1.5, 3.0);
    shell.on_gables(shaper, |shaper| window(shaper, 0.0, 5.0, false, None));
}

pub(super) fn chapel(shaper: &mut Shaper) {
    let nave = Shell { half_width: 4.2, half_depth: 8.0, eaves: 7.0, ridge: 11.8, footing: 7.8 };
    nave.shade(shaper);
    nave.plinth(shaper, 0.9);
    nave.storey(shaper, (&PLASTER, WHITEWASH), [0.9, nave.eaves]);
    nave.roof(shaper, [82, 82, 90], 0.45);
    nave.on_walls(shaper, |shaper, wall, _| {
        for x in [[-5.2, -1.75, 1.75, 5.2].as_slice(), &[0.0], &[]][[2, 0, 1, 0][wall]] {
            arch(shaper, (&LIT_WINDOW, JOINERY), vec3(*x, 3.9, 0.0), [1.15, 3.0]);
        }
    });
    let tower = Shell { half_width: 2.2, half_depth: 2.2, eaves: 17.0, ridge: 19.4, footing: 10.4 };
    tower.shade(shaper);
    shaper.at(Vec3::Z * 9.0, 0.0, |shaper| {
        tower.plinth(shaper, 0.9);
        tower.storey(shaper, (&PLASTER, WHITEWASH), [0.9, 16.0]);
        tower.door(shaper, 0.85, 2.9);
        tower.on_walls(shaper, |shaper, wall, half| {
            shaper.paint(&MASONRY, FIELDSTONE).block([-half - 0.06, 0.9, -0.4], [-half + 0.4, 16.0, 0.06]);
            shaper.block([-half, 12.0, 0.0], [half + 0.14, 12.3, 0.14]);
            [-0.65, 0.65]
                .into_iter()
                .for_each(|x| arch(shaper, (&TIMBER, [40, 32, 28]), vec3(x, 14.0, 0.0), [0.8, 1.9]));
            if wall == 0 {
                arch(shaper, (&LIT_WINDOW, JOINERY), vec3(0.0, 6.4, 0.0), [0.9, 2.0]);
            }
        });
        shaper.shade = Box::new(|_, _| 1.0);
        shaper.paint(&TILES, [76, 98, 92]).turned(&[[0.0, 15.9], [3.75, 16.0], [2.3, 17.6], [0.0, 26.0]], 4);
        shaper.paint(&PAINT, [200, 160, 70]).beam(Vec3::Y * 25.5, Vec3::Y * 27.4, 0.12);
        shaper.beam(vec3(-0.45, 26.8, 0.0), vec3(0.45, 26.8, 0.0), 0.11);
    });
}

/// A tall opening in a pointed surround of stone.
fn arch(shaper: &mut Shaper, (surface, colour): (&'static Surface, [u8; 3]), middle: Vec3, [width, height]: [f32; 2]) {
    let (x, y, proud) = (width / 2.0 + 0.16, height / 2.0, Vec3::Z * (0.04 + 0.04 * shaper.level as f32));
    let outline = [
        [-x, -y - 0.2],
        [x, -y - 0.2],
        [x, y],
        [0.7 * x, y + 0.6 * x],
        [0.0, y + 1.1 * x],
        [-0.7 * x, y + 0.6 * x],
        [-x, y],
    ];
    shaper.paint(&MASONRY, FIELDSTONE).face(&outline.map(|[x, y]| middle + vec3(x, y, 0.0) + proud));
    shaper.paint(surface, colour).panel(middle + proud * 2.0, vec2(width, height));
}
