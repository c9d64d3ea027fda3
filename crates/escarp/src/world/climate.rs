//! Where the alpine preset's tree line and snow line are: as a world says, or by its map's latitude.

use escarp_material::{Band, Rules};

use super::{Preset, World};
use crate::Terrain;

/// Degrees north, with the rough heights in metres at which woods end there and snow lies all year.
const LINES: [[f32; 3]; 7] = [
    [0.0, 3700.0, 4800.0],
    [28.0, 3800.0, 5200.0],
    [38.0, 3100.0, 4100.0],
    [47.0, 2100.0, 3000.0],
    [61.0, 1000.0, 1700.0],
    [72.0, 0.0, 700.0],
    [90.0, -800.0, -100.0],
];
/// The `relief` at which the preset has those two lines.
const IN_PRESET: [f32; 2] = [0.38, 0.64];
/// The metres under which it has no snow, however low the map.
const LOWEST_SNOW: f32 = 1040.0;
/// For a world that gives one line, on a map with no latitude.
const USUAL_LATITUDE: f32 = 47.0;
/// Summers are cooler in the oceanic south: beyond the tropics, it is like this many more degrees north.
const SOUTHERN_CHILL: f32 = 12.0;

impl World {
    /// Its preset. At a known `latitude`, or with lines of its own, the alpine one goes by heights in place of the map's own relief.
    pub(super) fn preset_at(&self, latitude: Option<f32>) -> Self {
        let preset = self.preset.unwrap_or_default();
        let mut world = preset.world().clone();
        if preset == Preset::Alpine && !self.scatter.is_empty() {
            // The lowland woods would take ground from the layers that the world's own scatter follows.
            world.layers.pop();
        }
        if let Some(lines) = self.lines(latitude).filter(|_| preset == Preset::Alpine) {
            world.layers.iter_mut().for_each(|it| *it = it.clone().with_rules(by_height(it.rules(), lines)));
            world.scatter.iter_mut().for_each(|it| *it = it.clone().with_rules(by_height(it.rules(), lines)));
            world.grass.iter_mut().for_each(|it| *it = it.clone().with_rules(by_height(it.rules(), lines)));
        }
        world
    }

    /// The metres at which woods end and snow starts on `terrain`, before exaggeration. `None` unless its layers are
    /// the alpine preset's.
    pub fn tree_and_snow_lines(&self, terrain: &Terrain) -> Option<[f32; 2]> {
        let by_relief = || {
            let [low, high] = terrain.unexaggerated_relief();
            let sea = terrain.as_ref().water_level.map(|level| level / terrain.shared.exaggeration);
            let lowest = sea.unwrap_or(low).clamp(low, high);
            let [trees, snow] = IN_PRESET.map(|share| lowest + share * (high - lowest).max(1.0));
            [trees, snow.max(LOWEST_SNOW)]
        };
        let has_lines = self.layers.is_empty() && self.preset.unwrap_or_default() == Preset::Alpine;
        has_lines.then(|| self.lines(terrain.latitude()).unwrap_or_else(by_relief))
    }

    /// `None` if they go by the map's relief.
    fn lines(&self, latitude: Option<f32>) -> Option<[f32; 2]> {
        let usual @ [trees, snow] = lines_at(latitude.unwrap_or(USUAL_LATITUDE));
        match (self.tree_line, self.snow_line) {
            (Some(trees), Some(snow)) => Some([trees, snow]),
            (Some(line), None) => Some([line, line + (snow - trees)]),
            (None, Some(line)) => Some([line - (snow - trees), line]),
            (None, None) => latitude.map(|_| usual),
        }
    }
}

/// The tree line and the snow line.
fn lines_at(latitude: f32) -> [f32; 2] {
    let degrees = (latitude.abs() + (-latitude - 30.0).clamp(0.0, SOUTHERN_CHILL)).min(90.0);
    let next = LINES.partition_point(|row| row[0] < degrees).clamp(1, LINES.len() - 1);
    let (from, to) = (LINES[next - 1], LINES[next]);
    [1, 2].map(|line| from[line] + (to[line] - from[line]) * (degrees - from[0]) / (to[0] - from[0]))
}

/// The `relief` replaces any `height` beside it, which is there only to keep snow off low maps.
fn by_height(rules: Rules, [trees, snow]: [f32; 2]) -> Rules {
    let unit = (snow - trees) / (IN_PRESET[1] - IN_PRESET[0]);
    let in_metres = |band: Band| band.scaled(trees - IN_PRESET[0] * unit, unit);
    Rules { height: rules.relief.map(in_metres).or(rules.height), relief: None, ..rules }
}

#[test]
fn only_a_world_without_its_own_scatter_has_lowland_woods() {
    let has_them = |text: &str| {
        let world = World::parse(&format!("version = 1\n{text}"), "w.toml".as_ref()).unwrap();
        let layers = world.with_preset(None).layers;
        assert!(layers.len() >= 10);
        layers.iter().any(|layer| layer.name.as_deref() == Some("lowland woods"))
    };
    assert!(has_them("") && has_them("vegetation = 0") && !has_them("scatter = [{ model = 'bush', density = 8 }]"));
}
