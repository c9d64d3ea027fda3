//! Pages that are painted in the background: with any scheduler or none, from near and far, and after edits.

use escarp::heightmap::Heightmap;
use escarp::{Brush, Edit, LoadOptions, Look, PatchList, Renderer, Scheduler, Shading, Targets, Terrain, View, wgpu};
use glam::{DVec2, DVec3, UVec2};

use super::streaming::until;
use super::{Studio, from_above, gpu, shaded};
use crate::{MOUNTAINS, world};

const SIZE: UVec2 = UVec2::new(160, 96);
const LAYERS: &str = "water-level = 'none'
    layer = [{ texture = 'sand', repeat = 64 }, { colour = [200, 40, 40], slope.above = 20 }, { colour = [40, 40, 200], relief.above = 0.5 }]";

fn mountains(scheduler: &Scheduler) -> Terrain {
    scheduled(&MOUNTAINS, scheduler)
}

pub fn scheduled(map: &crate::map::Map, scheduler: &Scheduler) -> Terrain {
    let (width, height) = map.size.into();
    let map = Heightmap { width, height, cell: map.cell.into(), heights: map.heights.clone() };
    Terrain::new_with(map, &world(LAYERS), &LoadOptions { scheduler: Some(scheduler), ..Default::default() }).unwrap()
}

/// No thread ever runs its jobs, so they wait for the test to.
pub fn starved() -> Scheduler {
    Scheduler::on(1, drop)
}

fn standing(at: DVec2, toward: DVec3) -> View {
    let eye = MOUNTAINS.ground(at) + DVec3::Y * 60.0;
    View::look_at(eye, eye + toward - DVec3::Y * 0.4, 1.0, SIZE).unwrap().with_near(1.0)
}

#[test]
fn live_frames_come_to_the_settled_picture_on_threads_on_none_and_after_starving() {
    let (gpu, look) = (gpu(), shaded(Shading::Splat));
    let middle = MOUNTAINS.ground(DVec2::splat(2048.0));
    // Teleports, and then a climb and a fall, in which levels give way to coarser ones and come back.
    let walks = [standing(DVec2::new(600.0, 3300.0), DVec3::NEG_Z), standing(DVec2::new(3500.0, 700.0), DVec3::NEG_X)];
    let climb = [20.0, 40.0, 80.0, 40.0, 20.0].map(|pixel| from_above(middle, pixel, SIZE));
    let mut patient = Studio::new(&gpu, mountains(&starved()), SIZE, look);
    for (scheduler, is_starved) in
        [(Scheduler::default(), false), (Scheduler::without_threads(), false), (starved(), true)]
    {
        let mut live = Studio::new(&gpu, mountains(&scheduler), SIZE, look);
        let start = standing(DVec2::splat(2000.0), DVec3::X);
        assert_eq!(live.draw_live(&start).differences(&patient.draw(&start), 1), 0, "the first frame is complete");
        for (index, view) in walks.iter().chain(&climb).chain(&walks).enumerate() {
            let (expected, first) = (patient.draw(view), live.draw_live(view));
            if is_starved && index < walks.len() {
                assert_eq!(live.drawn.pages_painted, 0, "only jobs paint");
                assert!(live.drawn.pending > 0 && first.differences(&expected, 4) > 100, "nothing was stood in for");
                assert!(first.differences(&expected, 90) < 1500, "the stand-in shows other ground");
            }
            until(|| {
                while is_starved && scheduler.run_one() {}
                live.draw_live(view);
                live.drawn.pending == 0
            });
            let differences = live.draw_live(view).differences(&expected, 1);
            assert!(differences < 5, "{differences} in view {index}, {scheduler:?}: {:?}", live.drawn);
        }
    }
}

#[test]
fn an_edit_paints_nothing_in_its_frame_but_its_holes() {
    let (gpu, scheduler, middle) = (gpu(), starved(), DVec2::splat(2048.0));
    let (terrain, view) = (mountains(&scheduler), from_above(MOUNTAINS.ground(middle), 8.0, SIZE));
    let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Splat));
    let before = studio.draw(&view);
    terrain.edit(&Edit::Paint(Brush::circle(middle, 100.0), 0)).unwrap();
    assert_eq!((studio.draw_live(&view).differences(&before, 1), studio.drawn.pages_painted), (0, 0));
    while scheduler.run_one() {}
    assert!(studio.draw_live(&view).differences(&before, 20) > 50, "the edit's pages come before all others");

    terrain.edit(&Edit::Hole(Brush::circle(middle, 50.0), true)).unwrap();
    studio.draw_live(&view);
    assert!(studio.depths()[(SIZE.y / 2 * SIZE.x + SIZE.x / 2) as usize].is_infinite());
}

#[test]
fn a_renderer_never_submits() {
    let (gpu, terrain, size) = (gpu(), mountains(&Scheduler::default()), UVec2::new(1920, 1080));
    // wgpu counts its submits, and tells the count in no other way.
    let number = |index: wgpu::SubmissionIndex| {
        format!("{index:?}").replace(|it: char| !it.is_ascii_digit(), "").parse::<u64>().unwrap()
    };
    let submit = || number(gpu.queue.submit([]));
    let before = submit();
    let targets = Targets::new(wgpu::TextureFormat::Rgba16Float);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &terrain, targets, Look::default()).unwrap();
    let (mut patches, mut encoder) = (PatchList::default(), gpu.device.create_command_encoder(&Default::default()));
    terrain.select(&from_above(MOUNTAINS.ground(DVec2::splat(2048.0)), 1.0, size), &mut patches);
    let painted = renderer.prepare(&mut encoder, &patches).unwrap().counters.pages_painted;
    assert!(painted > 64, "{painted} pages are too few to tempt it");
    assert_eq!(submit(), before + 1);
}
