//! Built-in models, and glTF files whole and broken.

use std::path::Path;

use escarp_models::{BuiltIn, Model, Part, Picture};
use glam::{Vec3, vec3};
use serde_json::{Value, json};

fn face_normal(part: &Part, triangle: &[u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|index| part.vertices[index as usize].position);
    (b - a).cross(c - a)
}

#[test]
fn built_in_models_coarsen_and_keep_their_size() {
    for kind in BuiltIn::ALL {
        assert_eq!(BuiltIn::named(kind.name()), Some(kind));
        let model = kind.model();
        let top = model.positions().map(|at| at.y).fold(0.0, f32::max);
        let mut finer = usize::MAX;
        for level in model.levels() {
            let triangles = level.parts.iter().map(|part| part.triangles.len()).sum();
            assert!(triangles <= finer, "{kind:?} goes from {finer} to {triangles} triangles");
            finer = triangles;
            let heights = || level.parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position.y);
            assert!(heights().any(|y| y > 0.65 * top), "{kind:?} shrinks");
            assert!(heights().any(|y| y < 0.35 * top), "{kind:?} floats");
        }
    }
}

#[test]
fn buildings_reach_the_ground_on_a_slope_of_40_degrees() {
    for name in ["house", "chalet", "cottage", "barn", "chapel"] {
        let model = BuiltIn::named(name).unwrap().model();
        for corner in model.positions().filter(|at| at.y < -1.0) {
            assert!(-corner.y > corner.x.hypot(corner.z) * 40_f32.to_radians().tan(), "{name} ends at {corner}");
        }
        assert!(model.positions().any(|at| at.y < -1.0), "{name} has no footing");
    }
}

#[test]
fn solid_built_in_models_face_outward() {
    for kind in BuiltIn::ALL {
        for (index, level) in kind.model().levels().iter().enumerate() {
            let solids = || level.parts.iter().filter(|part| part.material.cutoff.is_none());
            let faces = || solids().flat_map(|part| part.triangles.iter().map(move |triangle| (part, triangle)));
            // By the divergence theorem, this is a multiple of the volume.
            let volume: f32 = faces()
                .map(|(part, corners)| face_normal(part, corners).dot(part.vertices[corners[0] as usize].position))
                .sum();
            assert!(volume > 0.0 || faces().count() == 0, "level {index} of {kind:?} is inside out");
        }
    }
}

/// One triangle, used by two nodes, the second mirrored and inside the first.
fn sample(folder: &Path) -> (Value, Vec<u8>) {
    let floats = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0];
    let mut buffer: Vec<u8> = floats.iter().flat_map(|float| float.to_le_bytes()).collect();
    buffer.extend([0, 1, 2, 0]);
    std::fs::write(folder.join("the data.bin"), &buffer).unwrap();
    Picture::from_pixel(2, 3, [10, 20, 30, 40].into()).save(folder.join("map.png")).unwrap();
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"mesh": 0, "translation": [0, 5, 0], "children": [1]},
            {"mesh": 0, "translation": [0, 0, 3], "scale": [-2, 2, 2]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": {"index": 0}},
            "normalTexture": {"index": 0},
            "emissiveTexture": {"index": 0},
            "emissiveFactor": [1, 0.5, 0],
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
            "alphaMode": "MASK",
            "alphaCutoff": 0.25,
        }],
        "textures": [{"source": 0}],
        "images": [{"uri": "map.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
            {"bufferView": 0, "byteOffset": 60, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": 0, "byteLength": 64}],
        "buffers": [{"uri": "the%20data.bin", "byteLength": 64}],
    });
    (document, buffer)
}

fn binary(mut document: Value, buffer: Vec<u8>) -> Vec<u8> {
    document["buffers"][0].as_object_mut().unwrap().remove("uri");
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(buffer.into()) }.to_vec().unwrap()
}

#[test]
fn nodes_and_materials_are_read_from_text_and_binary() {
    let folder = tempfile::tempdir().unwrap();
    let (document, buffer) = sample(folder.path());
    let model = Model::from_gltf(document.to_string().as_bytes(), folder.path()).unwrap();
    assert_eq!(model, Model::from_gltf(&binary(document, buffer), folder.path()).unwrap());

    let expected = [[0., 5., 0.], [1., 5., 0.], [0., 6., 0.], [0., 5., 3.], [0., 7., 3.], [-2., 5., 3.]];
    assert_eq!(model.positions().map(Into::into).collect::<Vec<[f32; 3]>>(), expected);
    for part in &model.levels()[0].parts {
        assert!(face_normal(part, &part.triangles[0]).z > 0.0 && part.vertices[0].normal == Vec3::Z);
        let material = &part.material;
        assert_eq!((material.colour.x, material.emissive, material.cutoff), (0.5, vec3(4.0, 2.0, 0.0), Some(0.25)));
        assert!(material.maps().iter().all(|map| map.unwrap().get_pixel(1, 2).0 == [10, 20, 30, 40]));
    }
}

#[test]
fn errors_name_the_model_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (document, _)) = (folder.path().join("hut.gltf"), sample(folder.path()));
    assert!(Model::open(&path).unwrap_err().to_string().contains("hut.gltf"));
    for (pointer, value, cause) in [
        ("/images/0/uri", json!("lost.png"), "lost.png"),
        ("/images/0/uri", json!("the%20data.bin"), "image 0"),
        ("/buffers/0/uri", json!("."), "not a file"),
        ("/nodes/0/children/0", json!(0), "inside itself"),
        ("/nodes/1/scale/0", json!(1e30), "1000 km"),
        ("/accessors/0/count", json!(2), "past its last vertex"),
        ("/accessors/0/count", json!(9), "past the end"),
        ("/scenes/0/nodes", json!([]), "no triangles"),
    ] {
        let mut damaged = document.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        std::fs::write(&path, damaged.to_string()).unwrap();
        let error = Model::open(&path).unwrap_err().to_string();
        assert!(error.contains("hut.gltf") && error.contains(cause) && !error.contains('\n'), "{pointer}: {error}");
    }
}

fn pointers(value: &Value, prefix: String) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(list) => list.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        _ => Vec::new(),
    };
    inner
        .into_iter()
        .flat_map(|(key, value)| pointers(value, format!("{prefix}/{key}")))
        .chain([prefix.clone()])
        .collect()
}

#[test]
fn no_damage_panics() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, buffer) = sample(folder.path());
    document["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": 0, "byteOffset": 61, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 4},
    });
    document["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 0, "byteLength": 64, "byteStride": 8}));
    let more = [(5121, 3, "VEC4"), (5126, 3, "VEC4"), (5126, 1, "MAT4")]
        .map(|(kind, count, shape)| json!({"bufferView": 0, "componentType": kind, "count": count, "type": shape}));
    document["accessors"].as_array_mut().unwrap().extend(more);
    document["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0, "NORMAL": 0}]);
    document["meshes"][0]["primitives"][0]["attributes"] =
        json!({"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 3, "WEIGHTS_0": 4, "COLOR_0": 4});
    document["skins"] = json!([{"joints": [1], "inverseBindMatrices": 5}]);
    document["nodes"][0]["skin"] = json!(0);
    document["nodes"][1]["weights"] = json!([0.5]);
    document["nodes"][1]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0, "ROTATION": 4}}});
    document["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071}]);
    document["textures"][0] = json!({"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}});
    document["materials"][0]["normalTexture"] = json!({"index": 0, "scale": 2, "texCoord": 1});
    document["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
        json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0}});
    Model::from_gltf(document.to_string().as_bytes(), folder.path()).unwrap();
    let values = json!([
        null,
        {},
        [],
        0,
        1,
        2,
        4,
        7,
        -1,
        5120,
        5123,
        5125,
        4e9,
        4_000_000_000_u64,
        u64::MAX,
        "",
        "VEC4",
        "MAT4"
    ]);
    for pointer in pointers(&document, String::new()) {
        for value in values.as_array().unwrap() {
            let mut damaged = document.clone();
            *damaged.pointer_mut(&pointer).unwrap() = value.clone();
            drop(Model::from_gltf(damaged.to_string().as_bytes(), folder.path()));
        }
    }
    let whole = binary(document, buffer);
    for at in 0..whole.len() {
        assert!(Model::from_gltf(&whole[..at], folder.path()).is_err());
        for byte in [0, 255] {
            drop(Model::from_gltf(&[&whole[..at], &[byte], &whole[at + 1..]].concat(), folder.path()));
        }
    }
}

#[test]
fn a_model_reaches_no_distant_file_and_no_absurd_picture() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a/b");
    std::fs::create_dir_all(&folder).unwrap();
    let (mut document, _) = sample(&folder);
    Picture::new(20_000, 1).save(folder.join("long.png")).unwrap();
    let absolute = folder.join("map.png").display().to_string();
    let uris = ["../b/map.png", "../../a/b/map.png", "%2e%2e/%2e%2e/a/b/map.png", &absolute, "long.png"];
    let opens = uris.map(|uri| {
        document["images"][0]["uri"] = uri.into();
        Model::from_gltf(document.to_string().as_bytes(), &folder).is_ok()
    });
    assert_eq!(opens, [true, false, false, false, false]);
}
