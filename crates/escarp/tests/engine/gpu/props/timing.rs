//! The time of each pass.

use escarp::{Sun, wgpu};

use super::{Stage, looking, shore};
use crate::gpu::{gpu, with_optional_features};

fn labels(stage: &Stage) -> Option<String> {
    let passes = stage.studio.offscreen.times().passes.as_ref()?;
    Some(passes.iter().map(|pass| pass.label).collect::<Vec<_>>().join(", "))
}

#[test]
fn timing_covers_every_pass_and_changes_no_pixel() {
    let guard = gpu();
    let gpu = with_optional_features(&guard);
    let (mut stage, view) = shore(&gpu);
    stage.studio.offscreen.compositor.set_timing(true);
    let timed = stage.draw(&view);
    let has_timestamps = gpu.adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let always = "near objects, terrain, distant objects, sky, reflections, water, \
        bloom extract, bloom across, bloom down, tone mapping, anti-aliasing";
    let light = "shadow blocks, shadow scan, shadow heights";
    assert_eq!(
        labels(&stage),
        has_timestamps.then(|| format!("{light}, sun shadows, sun shadows, lamp shadows, {always}"))
    );
    stage.draw(&view);
    assert_eq!(labels(&stage).as_deref(), has_timestamps.then_some(always), "the shadows are kept");

    stage.studio.offscreen.compositor.set_timing(false);
    assert_eq!(stage.draw(&view).differences(&timed, 0), 0);
    assert_eq!(labels(&stage), None);
}

#[test]
fn a_device_with_no_timestamps_draws_and_gives_no_times() {
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, "", Sun::default());
    stage.studio.set_look(crate::gpu::shaded(escarp::Shading::Plain));
    stage.studio.offscreen.compositor.set_timing(true);
    stage.draw(&looking([120.0, 6.0, 225.0], [120.0, 4.0, 100.0]));
    assert_eq!(labels(&stage), None);
}
