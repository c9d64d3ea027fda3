//! Drawing a frame up to one of its draws.

use escarp::{PassInfo, Prop, Step, Sun, View};
use glam::{DVec2, Mat3, Vec3};

use super::{Stage, board, looking, model, shore};
use crate::gpu::{Picture, gpu, with_optional_features};

impl Stage {
    fn draw_to(&mut self, view: &View, step: Step) -> Picture {
        self.studio.offscreen.compositor.inspect(Some(step));
        self.draw(view)
    }

    fn listed(&self) -> Vec<PassInfo> {
        self.studio.offscreen.compositor.passes().into()
    }

    /// The end of the first pass with this label.
    fn end_of(&self, label: &str) -> Step {
        Step { pass: self.listed().iter().position(|pass| pass.label == label).unwrap(), ..Step::END }
    }
}

/// Whether a pixel of a picture of depth has had anything drawn in it.
fn is_grey([red, _, blue, _]: [u8; 4]) -> bool {
    red == blue
}

#[test]
fn the_steps_build_up_the_whole_frame_and_leave_nothing_behind() {
    let guard = gpu();
    for gpu in [guard.clone(), with_optional_features(&guard)] {
        let (mut stage, view) = shore(&gpu);
        let (whole, counters) = (stage.draw(&view), stage.studio.drawn);
        assert_eq!(stage.draw_to(&view, Step::END).differences(&whole, 0), 0);
        let passes = stage.listed();
        assert_eq!(passes.iter().map(|pass| pass.draws.len() as u32).sum::<u32>(), counters.draw_calls);
        let of_objects =
            passes.iter().filter(|pass| pass.label.ends_with("objects") || pass.label.ends_with("shadows"));
        let triangles = of_objects.flat_map(|pass| &pass.draws).map(|draw| draw.triangles);
        assert_eq!(triangles.sum::<u64>(), counters.object_triangles);
        let terrain = &passes[stage.end_of("terrain").pass].draws;
        assert_eq!(terrain.iter().map(|draw| draw.triangles).sum::<u64>(), stage.studio.patches.triangles());

        let last = Step { pass: passes.len() - 1, draw: 0, shows_depth: false };
        assert_eq!(stage.draw_to(&view, last).differences(&whole, 0), 0);
        // This leaves the light and the shadow maps empty.
        assert_ne!(stage.draw_to(&view, Step::default()).differences(&whole, 0), 0);
        assert_eq!(stage.listed(), passes);
        stage.studio.offscreen.compositor.inspect(None);
        assert_eq!(stage.draw(&view).differences(&whole, 0), 0);
        assert_eq!((stage.passes(&view), stage.listed()), (0, Vec::new()));
    }
}

#[test]
fn each_step_shows_what_has_been_drawn_by_then() {
    let gpu = gpu();
    let (mut stage, view) = shore(&gpu);
    stage.draw_to(&view, Step::END);
    let depths = stage.studio.depths();
    let [near, terrain, distant, sky] =
        ["near objects", "terrain", "distant objects", "sky"].map(|it| stage.end_of(it));
    let mut covered = |step| stage.draw_to(&view, step).pixels.iter().filter(|it| it[..3] != [0; 3]).count();
    let counts = [Step { draw: 0, ..near }, near, terrain, distant, sky].map(&mut covered);
    let solid = depths.iter().filter(|depth| depth.is_finite()).count();
    assert_eq!([counts[0], counts[3], counts[4]], [0, solid, depths.len()], "the first draw is a depth prepass");
    assert!(counts[..3].is_sorted_by(|a, b| a < b), "{counts:?}");

    let shown = stage.draw_to(&view, Step { shows_depth: true, ..sky });
    for (&pixel, depth) in shown.pixels.iter().zip(depths) {
        assert_eq!(is_grey(pixel), depth.is_finite());
        let level = 1.0 - (depth / f64::from(view.near().unwrap())).log2() / 14.0;
        assert!(depth.is_infinite() || (f64::from(pixel[0]) / 255.0 - 0.15 - 0.85 * level).abs() < 0.01, "{depth} m");
    }
}

#[test]
fn a_leaf_goes_into_a_shadow_map_once_for_both_its_sides() {
    let (gpu, view) = (gpu(), looking([128.0, 2.0, 135.0], [128.0, 1.0, 128.0]));
    let (mut stage, mut leaf) = (Stage::level(&gpu, "", Sun::default()), board(Default::default()));
    leaf.parts[0].triangles.extend([[0, 2, 1], [0, 3, 2]]);
    let leaf = stage.population.add_model(model([leaf]));
    stage.population.add_prop(Prop::standing(leaf, DVec2::splat(128.0))).unwrap();
    stage.draw_to(&view, Step::END);
    let triangles = |label| stage.listed()[stage.end_of(label).pass].draws[0].triangles;
    assert_eq!(["sun shadows", "near objects"].map(triangles), [2, 4]);
}

#[test]
fn a_shadow_map_shows_its_casters_at_their_size() {
    let (gpu, view) = (gpu(), looking([128.0, 2.0, 135.0], [128.0, 1.0, 128.0]));
    let mut stage =
        Stage::level(&gpu, "visibility = { shadow-distance = 120 }", Sun { azimuth: 180.0, elevation: 30.0 });
    let wall = stage.population.add_model(model([board(Default::default())]));
    let basis = Mat3::from_diagonal(Vec3::splat(8.0));
    stage.population.add_prop(Prop { basis, ..Prop::standing(wall, DVec2::splat(128.0)) }).unwrap();
    // The cascades are 50 m and 300 m across, and are shown as squares of the picture's height.
    stage.draw_to(&view, Step::END);
    let first = stage.end_of("sun shadows").pass;
    for (pass, across) in [(first, 50.0), (first + 1, 300.0)] {
        let shown = stage.draw_to(&view, Step { pass, ..Step::END });
        let square = (32..128).flat_map(|x| (0..96).map(move |y| (x, y)));
        let area = square.filter(|&(x, y)| is_grey(shown.at(x, y))).count() as f64;
        let (side, found) = (16.0 * 96.0 / across, (area / 30f64.to_radians().cos()).sqrt());
        assert!((found - side).abs() < 1.0, "cascade {pass}: {found} pixels a side, not {side}");
    }
}
