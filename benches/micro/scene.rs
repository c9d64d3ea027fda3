//! Culling and moving a million objects on the built-in landscape: `cargo bench -p escarp-benches --bench scene`.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::sync::Arc;

use criterion::Criterion;
use escarp_heightmap::Landscape;
use escarp_quadtree::switches::HORIZON;
use escarp_quadtree::{PatchList, Selection, Settings, View, select};
use escarp_scene::{Light, Object, ObjectId, Scene, Shadow, Sphere, Visible};
use escarp_tiles::Pyramid;
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat4, UVec2, Vec4};

const OBJECTS: u32 = 1_000_000;
const MOVERS: usize = 10_000;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (rng, heights) = (&mut Rng::with_seed(1), Landscape::new(7, [2049; 2], 8.0).unwrap().heightmap().heights);
    let pyramid = Arc::new(Pyramid::new(UVec2::splat(2049), DVec2::splat(8.0), heights).unwrap());
    let mut scene = Scene::new(pyramid.layout(), DVec3::ZERO).unwrap();
    let spheres: Vec<_> =
        (0..OBJECTS).map(|_| Sphere { centre: somewhere(&pyramid, 2.0, rng), radius: 1.0 + 5.0 * rng.f64() }).collect();
    let ids: Vec<_> = (0..).zip(&spheres).map(|(tag, &it)| scene.add_object(Object::new(it, tag)).unwrap()).collect();
    // Half of them are on foot, and half are flying.
    let views = [2.0, 300.0].repeat(8).into_iter().map(|height| {
        let (eye, heading) = (somewhere(&pyramid, height, rng), DVec2::from_angle(rng.f64() * TAU));
        View::look_at(eye, eye + DVec3::new(heading.x, -0.1, heading.y), 1.0, UVec2::new(1280, 720)).unwrap()
    });
    let views: Vec<_> = views.collect();

    test_each(&mut criterion, &spheres, &views);
    cull(&mut criterion, "cull by frustum", &scene, selected(&pyramid, &views, false));
    cull(&mut criterion, "cull by frustum and horizon", &scene, selected(&pyramid, &views, true));
    moves(&mut criterion, scene.clone(), &ids, rng);
    [3000, 15_000].into_iter().for_each(|count| many_lights(&mut criterion, &pyramid, count, rng));

    for tag in 0..64 {
        let (view, aside) = (views[0], DVec2::new(rng.f64(), rng.f64()) * 200.0 - 100.0);
        let at = view.eye + view.forward().as_dvec3() * 120.0 + DVec3::new(aside.x, 0.0, aside.y);
        let position = at.with_y(pyramid.height_at(at.x, at.z).unwrap_or(0.0) + 4.0);
        scene.add_light(Light { shadow: (tag < 8).then(Shadow::default), ..Light::point(position, 20.0) }).unwrap();
    }
    cull(&mut criterion, "cull among 64 lights, 8 with shadows", &scene, selected(&pyramid, &views[..1], true));
    criterion.final_summary();
}

fn somewhere(pyramid: &Pyramid, over_ground: f64, rng: &mut Rng) -> DVec3 {
    let at = DVec2::new(rng.f64(), rng.f64()) * pyramid.extent();
    DVec3::new(at.x, pyramid.height_at(at.x, at.y).unwrap() + over_ground, at.y)
}

fn selected(pyramid: &Arc<Pyramid>, views: &[View], horizon: bool) -> Vec<PatchList> {
    let mut settings = Settings::default();
    settings.optimisations = settings.optimisations.with(HORIZON, horizon);
    let list = |view: &View| {
        let mut list = PatchList::default();
        select(Selection::new(pyramid.clone(), *view, *view, settings), &mut list);
        list
    };
    views.iter().map(list).collect()
}

/// What the tree is measured against: a packed array of spheres, tested the usual way and as fast as it can be.
fn test_each(criterion: &mut Criterion, spheres: &[Sphere], views: &[View]) {
    let mut views = views.iter().cycle().map(|view| {
        let rows = view.clip_from_relative().transpose();
        let planes = [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis].map(|side| rows.w_axis + side);
        (view.eye, planes.map(|plane| plane / plane.truncate().length()))
    });
    let (mut kept, relative) = (Vec::new(), |sphere: &Sphere, eye: DVec3| (sphere.centre - eye).as_vec3().extend(1.0));
    criterion.bench_function("test each sphere, plane by plane", |bencher| {
        bencher.iter(|| {
            let (eye, planes) = views.next().unwrap();
            let touches = |it: &Sphere| planes.iter().all(|plane| plane.dot(relative(it, eye)) >= -it.radius as f32);
            kept.clear();
            kept.extend((0_u32..).zip(spheres).filter(|(_, sphere)| touches(sphere)).map(|(index, _)| index));
            black_box(&kept).len()
        })
    });
    kept.resize(spheres.len(), 0);
    criterion.bench_function("test each sphere, with SIMD and no branches", |bencher| {
        bencher.iter(|| {
            let (eye, [a, b, c, d]) = views.next().unwrap();
            let (planes, mut count) = (Mat4::from_cols(a, b, c, d).transpose(), 0);
            for (index, sphere) in (0..).zip(spheres) {
                kept[count] = index;
                count += usize::from((planes * relative(sphere, eye)).cmpge(Vec4::splat(-sphere.radius as f32)).all());
            }
            black_box(&kept[..count]).len()
        })
    });
}

fn cull(criterion: &mut Criterion, name: &str, scene: &Scene, mut lists: Vec<PatchList>) {
    let (mut visible, mut turns) = (Visible::default(), (0..lists.len()).cycle());
    let kept = lists.iter_mut().map(|list| {
        scene.cull(list, &mut visible);
        visible.objects().len()
    });
    println!("{name} keeps {} objects a view", kept.sum::<usize>() / lists.len());
    let mut cull = || scene.cull(&mut lists[turns.next().unwrap()], black_box(&mut visible));
    criterion.bench_function(name, |bencher| bencher.iter(&mut cull));
}

/// From high above, so that all are seen. The first cull finds every face's casters, and later ones keep them.
fn many_lights(criterion: &mut Criterion, pyramid: &Arc<Pyramid>, count: u32, rng: &mut Rng) {
    let mut scene = Scene::new(pyramid.layout(), DVec3::ZERO).unwrap();
    scene.set_steady_shadows(true);
    for _ in 0..count {
        let light = Light::point(somewhere(pyramid, 4.0, rng), 20.0);
        scene.add_light(Light { shadow: Some(Shadow::default()), ..light }).unwrap();
    }
    let middle = DVec3::new(pyramid.extent().x, 0.0, pyramid.extent().y) / 2.0;
    let view = View::look_at(middle + DVec3::Y * 20_000.0, middle, 1.0, UVec2::splat(720)).unwrap();
    let mut lists = selected(pyramid, &[view], true);
    criterion.bench_function(&format!("first cull of {count} shadowed lights"), |bencher| {
        bencher.iter(|| scene.cull(&mut lists[0], black_box(&mut Visible::default())))
    });
    let mut visible = Visible::default();
    criterion.bench_function(&format!("cull {count} shadowed lights again"), |bencher| {
        bencher.iter(|| scene.cull(&mut lists[0], black_box(&mut visible)))
    });
}

/// A crowd that is spread all over the map, and runs to and fro at up to 30 m/s.
fn moves(criterion: &mut Criterion, mut scene: Scene, ids: &[ObjectId], rng: &mut Rng) {
    let mut movers: Vec<_> = ids[..MOVERS].iter().map(|&id| (id, scene.object(id).unwrap().sphere)).collect();
    let steps: Vec<_> =
        (0..MOVERS).map(|_| DVec3::new(rng.f64() - 0.5, 0.1 * rng.f64(), rng.f64() - 0.5) * 0.7).collect();
    let mut ways = (0..1200).cycle().map(|frame| if frame < 600 { 1.0 } else { -1.0 });
    let mut frame = |way: f64| {
        for ((id, sphere), step) in movers.iter_mut().zip(&steps) {
            sphere.centre += step * way;
            scene.move_object(*id, *sphere).unwrap();
        }
    };
    criterion.bench_function("move 10,000", |it| it.iter(|| frame(ways.next().unwrap())));
}
