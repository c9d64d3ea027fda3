//! Trees' coarser levels and impostors, against rays cast at their triangles.

use escarp_models::{BuiltIn, Impostor, Level, Model, Vertex};
use glam::{Vec2, Vec3};

const TREES: [BuiltIn; 8] = {
    use BuiltIn::*;
    [Conifer, Broadleaf, Spruce, Pine, Beech, Birch, Fig, Palm]
};

/// Whether a ray along −Z through `at` meets anything that is not cut away.
fn is_covered(level: &Level, at: Vec2) -> bool {
    level.parts.iter().any(|part| {
        part.triangles.iter().any(|triangle| {
            let corners = triangle.map(|index| part.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.position.truncate() - at);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let is_opaque = |cutoff: f32| {
                let uv = (0..3).map(|index| corners[index].uv * weights[index]).sum::<Vec2>() / weights.element_sum();
                let map = part.material.colour_map.as_deref().unwrap();
                f32::from(image::imageops::sample_nearest(map, uv.x, uv.y).map_or(0, |texel| texel[3]))
                    >= cutoff * 255.0
            };
            weights.min_element() > 0.0 && part.material.cutoff.is_none_or(is_opaque)
        })
    })
}

#[test]
fn trees_are_told_from_all_else() {
    for (kind, shape) in BuiltIn::ALL.into_iter().flat_map(|kind| (0..BuiltIn::SHAPES).map(move |shape| (kind, shape)))
    {
        assert_eq!(kind.shape(shape).is_tree(), TREES.contains(&kind), "shape {shape} of {kind:?}");
    }
}

#[test]
fn an_impostor_covers_what_its_triangles_do() {
    for kind in [BuiltIn::Spruce, BuiltIn::Pine, BuiltIn::Palm] {
        let (model, mut rng) = (kind.model(), fastrand::Rng::with_seed(1));
        let impostor = Impostor::new(&model);
        let (mut hits, mut agreed, mut cover) = (0.0, 0.0, 0.0);
        for _ in 0..3000 {
            let uv = Vec2::new(rng.f32(), rng.f32());
            let at = (uv * 2.0 - 1.0) * Vec2::new(impostor.half_width, -impostor.half_heights[0]);
            let texel = (uv * Impostor::FRAME as f32).as_uvec2();
            let alpha = f32::from(impostor.colours[(texel.x, texel.y)][3]) / 255.0;
            let hit = f32::from(is_covered(&model.levels()[1], at + Vec2::Y * impostor.middle));
            (hits, agreed, cover) = (hits + hit, agreed + hit * alpha, cover + alpha);
        }
        assert!((cover / hits - 1.0).abs() < 0.08, "{kind:?} covers {cover}, and its triangles {hits}");
        assert!(agreed > 0.65 * hits, "{kind:?} covers {agreed} of {hits} hits");
    }
}

#[test]
fn a_tree_of_one_level_gets_coarser_ones_that_cover_as_much() {
    // A beech as an artist would make it, with each spray of leaves in nine pieces.
    let mut finest = Level { least_pixels: 0.0, ..BuiltIn::Beech.model().levels()[0].clone() };
    let (leaves, mut rng) = (finest.parts.last_mut().unwrap(), fastrand::Rng::with_seed(3));
    let sprays = std::mem::take(&mut leaves.vertices);
    for spray in sprays.chunks(4).flat_map(|spray| [spray; 9]) {
        let (middle, aside) =
            (spray[0].position.midpoint(spray[2].position), Vec3::new(rng.f32(), rng.f32(), rng.f32()));
        let piece =
            |corner: &Vertex| Vertex { position: middle.lerp(corner.position, 0.33) + aside * 2.0 - 1.0, ..*corner };
        leaves.vertices.extend(spray.iter().map(piece));
    }
    let sides = |first: u32| [[0, 1, 2], [0, 2, 3], [0, 3, 2], [0, 2, 1]].map(|corners| corners.map(|it| first + it));
    leaves.triangles = (0..leaves.vertices.len() as u32).step_by(4).flat_map(sides).collect();
    let model = Model::new(vec![finest]).unwrap().with_coarser_levels();
    let triangles = |level: &Level| level.parts.iter().map(|part| part.triangles.len()).sum::<usize>();
    let cover = |level: &Level| {
        let mut rng = fastrand::Rng::with_seed(2);
        (0..1500).filter(|_| is_covered(level, Vec2::new(rng.f32() - 0.5, rng.f32()) * 24.0)).count() as f32
    };
    let [finest, .., coarsest] = model.levels() else { panic!("it has one level") };
    assert!(triangles(coarsest) * 5 < triangles(finest), "{} triangles are left", triangles(coarsest));
    assert!((cover(coarsest) / cover(finest) - 1.0).abs() < 0.15, "{} from {}", cover(coarsest), cover(finest));

    let house = Model::new(BuiltIn::House.model().levels()[..1].into()).unwrap();
    assert_eq!(house.clone().with_coarser_levels(), house);
}
