//! glTF as exporters write it. Each expected value is worked out from the specification.

use std::f32::consts::FRAC_1_SQRT_2;

use escarp_models::{Flaw, Material, Model, Part, Picture, Sampler, Wrap};
use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::X, vec3(1.0, 1.0, 0.0), Vec3::Y];
const TEXEL: [u8; 4] = [200, 100, 50, 255];

/// A file that starts as one textured square.
struct File {
    json: Value,
    buffer: Vec<u8>,
    folder: TempDir,
}

impl File {
    fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": "map.png"}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{"uri": "data.bin", "byteLength": 1}],
        });
        let mut file = Self { json, buffer: Vec::new(), folder: TempDir::new().unwrap() };
        file.picture("map.png", &[TEXEL]);
        file.attribute("POSITION", FLOAT, &SQUARE.map(|corner| corner.to_array()));
        file.attribute("NORMAL", FLOAT, &[[0.0, 0.0, 1.0]; 4]);
        file.attribute("TEXCOORD_0", FLOAT, &SQUARE.map(|corner| [corner.x, corner.y]));
        file.indices(&[0, 1, 2, 0, 2, 3]);
        file
    }

    fn picture(&self, name: &str, row: &[[u8; 4]]) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        Picture::from_vec(row.len() as u32, 1, row.concat()).unwrap().save(path).unwrap();
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    /// With each element padded to four bytes, and its stride given if that leaves a gap.
    fn accessor<const N: usize>(&mut self, kind: u32, elements: &[[f32; N]]) -> usize {
        let bytes = |&number: &f32| match kind {
            FLOAT => number.to_le_bytes().to_vec(),
            SHORT | UNSIGNED_SHORT => (number as i32).to_le_bytes()[..2].to_vec(),
            _ => vec![number as i32 as u8],
        };
        let length = N * bytes(&0.0).len();
        let stride = if N == 1 { length } else { length.next_multiple_of(4) };
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": stride * elements.len(),
            "byteStride": (stride > length).then_some(stride)});
        for element in elements {
            self.buffer.extend(element.iter().flat_map(bytes).chain([0xee; 3]).take(stride));
        }
        let shape = ["MAT4", "SCALAR", "VEC2", "VEC3", "VEC4"][N % 16];
        let view = self.push("bufferViews", view);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": kind, "count": elements.len(), "type": shape}),
        )
    }

    fn attribute<const N: usize>(&mut self, name: &str, kind: u32, elements: &[[f32; N]]) -> &mut Value {
        let index = self.accessor(kind, elements);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    fn indices(&mut self, indices: &[u8]) {
        let index = self.accessor(UNSIGNED_BYTE, &Vec::from_iter(indices.iter().map(|&index| [index.into()])));
        self.primitive()["indices"] = index.into();
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn require(&mut self, extension: &str) {
        self.json["extensionsRequired"] = json!([extension]);
        self.json["extensionsUsed"] = json!([extension]);
    }

    fn open(&self) -> Result<Model, Flaw> {
        std::fs::write(self.folder.path().join("data.bin"), &self.buffer).unwrap();
        Model::from_gltf(self.json.to_string().as_bytes(), self.folder.path())
    }

    fn part(&self) -> Part {
        self.open().unwrap().levels()[0].parts[0].clone()
    }

    fn with_material(&mut self, material: Value) -> Material {
        self.json["materials"][0] = material;
        self.part().material
    }

    #[track_caller]
    fn has_positions(&self, expected: &[Vec3]) {
        let found = Vec::from_iter(self.open().unwrap().positions());
        let is_near = found.iter().zip(expected).all(|(found, expected)| found.distance(*expected) < 1e-4);
        assert!(found.len() == expected.len() && is_near, "{found:?}");
    }

    #[track_caller]
    fn is_refused(&self, words: &[&str]) {
        let message = self.open().unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

/// Of the triangles that face +Z, less those that face away.
fn area(part: &Part) -> f32 {
    let corners = part.triangles.iter().map(|triangle| triangle.map(|index| part.vertices[index as usize].position));
    corners.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum()
}

fn glossy(values: Value) -> Value {
    json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": values}})
}

#[test]
fn specular_glossiness_gives_the_material_that_metallic_roughness_would() {
    let mut file = File::new();
    let usual = file.with_material(json!({"pbrMetallicRoughness":
        {"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.75}}));
    let written =
        glossy(json!({"diffuseTexture": {"index": 0}, "diffuseFactor": [1, 0.5, 0, 1], "glossinessFactor": 0.25}));
    assert_eq!(file.with_material(written.clone()), usual);
    file.require("KHR_materials_pbrSpecularGlossiness");
    assert_eq!(file.with_material(written), usual);
}

#[test]
fn a_metal_takes_its_specular_colour() {
    let mut file = File::new();
    let gold = file.with_material(glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25]})));
    assert_eq!(gold.colour, vec3(1.0, 0.75, 0.25));

    // Wood, gold and coal.
    file.picture("map.png", &[TEXEL, [0, 0, 0, 255], [9, 9, 9, 255], TEXEL]);
    file.picture("shine.png", &[[56, 56, 56, 0], [255, 220, 150, 255], [56, 56, 56, 0], [56, 56, 56, 0]]);
    file.push("images", json!({"uri": "shine.png"}));
    file.push("textures", json!({"source": 1}));
    let mixed =
        file.with_material(glossy(json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}})));
    assert_eq!(mixed.colour_map.unwrap().to_vec(), [TEXEL, [255, 220, 150, 255], [9, 9, 9, 255], TEXEL].concat());
    assert_eq!((mixed.colour, mixed.roughness), (Vec3::ONE, 0.75));
}

#[test]
fn each_map_has_its_own_sampler_coordinates_and_transform() {
    let mut file = File::new();
    file.json["samplers"] =
        json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}, {"magFilter": 9729, "minFilter": 9728}]);
    file.json["textures"] = json!([{"source": 0, "sampler": 0}, {"source": 0, "sampler": 1}]);
    file.attribute("TEXCOORD_1", UNSIGNED_BYTE, &[[51.0, 255.0]; 4])["normalized"] = true.into();
    // The specification's example, which shows the lower left quarter of the picture.
    let quarter = json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    let material = file.with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": quarter}}},
        "normalTexture": {"index": 1, "extensions": {"KHR_texture_transform": {"scale": [8, 8]}}},
        "emissiveTexture": {"index": 1, "texCoord": 1},
        "doubleSided": true,
    }));
    let sharp = Sampler { is_pixelated: true, wrap: [Wrap::Clamp, Wrap::Mirror] };
    assert_eq!(material.samplers, [sharp, Sampler::default(), Sampler::default()]);
    let expected = [vec2(0.0, 1.0), vec2(0.0, 0.5), vec2(0.5, 0.5), vec2(0.5, 1.0)];
    assert!(file.part().vertices.iter().zip(expected).all(|(vertex, uv)| vertex.uv.distance(uv) < 1e-6));
    assert_eq!(material.normal_uvs.unwrap(), SQUARE.map(|corner| corner.truncate() * 8.0).repeat(2));
    assert_eq!(material.emissive_uvs.unwrap(), [vec2(0.2, 1.0); 8]);
}

#[test]
fn a_normal_maps_scale_multiplies_its_slopes() {
    let mut file = File::new();
    file.picture("map.png", &[[218, 128, 218, 255]]);
    let map = file.with_material(json!({"normalTexture": {"index": 0, "scale": 0.5}})).normal_map.unwrap();
    let [x, y, z, _] = map.get_pixel(0, 0).0.map(|byte| f32::from(byte) - 128.0);
    assert!((x / z - 0.5).abs() < 0.01 && y == 0.0);
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut file = File::new();
    file.json["nodes"] = json!([
        {"scale": [0.01, 0.01, 0.01], "children": [1, 2]},
        {"mesh": 0, "skin": 0, "translation": [900, 0, 0]},
        {"children": [3]},
        {"translation": [0, 200, 0]},
    ]);
    let unbind = file.accessor(FLOAT, &[glam::Mat4::from_scale(Vec3::splat(100.0)).to_cols_array(); 2]);
    file.json["skins"] = json!([{"joints": [2, 3], "inverseBindMatrices": unbind}]);
    let first_only = |firsts: [f32; 4]| firsts.map(|first| [first, 0.0, 0.0, 0.0]);
    file.attribute("JOINTS_0", UNSIGNED_BYTE, &first_only([0.0, 0.0, 1.0, 1.0]));
    file.attribute("WEIGHTS_0", FLOAT, &first_only([1.0, 1.0, 1.0, 0.25]));
    file.attribute("JOINTS_1", UNSIGNED_SHORT, &first_only([0.0; 4]));
    file.attribute("WEIGHTS_1", FLOAT, &first_only([0.0, 0.0, 0.0, 0.75]));
    let posed = [Vec3::ZERO, Vec3::X, vec3(1.0, 3.0, 0.0), vec3(0.0, 1.5, 0.0)];
    file.has_positions(&posed);

    file.json["nodes"][0]["scale"][0] = json!(-0.01);
    file.has_positions(&posed.map(|at| at.with_x(-at.x)));
    assert!(area(&file.part()) > 0.0 && file.part().vertices[0].normal == Vec3::Z);
    file.json["skins"][0]["joints"] = json!([2]);
    file.is_refused(&["joint"]);
}

#[test]
fn morph_targets_take_their_resting_weights_and_may_be_sparse() {
    let mut file = File::new();
    let [place, change] = [file.accessor(UNSIGNED_SHORT, &[[2.0]]), file.accessor(FLOAT, &[[0.0, 4.0, 0.0]])];
    let sparse = json!({"count": 1, "indices": {"bufferView": place, "componentType": UNSIGNED_SHORT},
        "values": {"bufferView": change}});
    let target = file.push("accessors", json!({"componentType": FLOAT, "count": 4, "type": "VEC3", "sparse": sparse}));
    file.primitive()["targets"] = json!([{"POSITION": target}]);
    file.has_positions(&SQUARE);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.has_positions(&[SQUARE[0], SQUARE[1], vec3(1.0, 3.0, 0.0), SQUARE[3]]);
    file.json["nodes"][0]["weights"] = json!([1]);
    file.has_positions(&[SQUARE[0], SQUARE[1], vec3(1.0, 5.0, 0.0), SQUARE[3]]);
}

#[test]
fn a_quantised_mesh_is_the_same_mesh() {
    let mut file = File::new();
    file.require("KHR_mesh_quantization");
    file.attribute("NORMAL", BYTE, &[[0.0, -128.0, 127.0]; 4])["normalized"] = true.into();
    file.attribute("TEXCOORD_0", UNSIGNED_SHORT, &[[3.0, 4095.0]; 4]);
    file.attribute("POSITION", SHORT, &SQUARE.map(|at| (at * -32767.0).to_array()))["normalized"] = true.into();
    file.has_positions(&SQUARE.map(|at| -at));
    file.attribute("POSITION", UNSIGNED_SHORT, &SQUARE.map(|at| (at * 40_000.0).to_array()));
    file.json["nodes"][0]["scale"] = json!(vec![1.0 / 40_000.0; 3]);
    file.has_positions(&SQUARE);
    let vertex = file.part().vertices[0];
    assert!(vertex.normal.distance(vec3(0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2)) < 1e-5 && vertex.uv == vec2(3.0, 4095.0));
}

#[test]
fn instances_are_placed_within_their_node_and_hidden_nodes_are_left_out() {
    let mut file = File::new();
    file.require("EXT_mesh_gpu_instancing");
    let moves = file.accessor(FLOAT, &[[0.0; 3], [5.0, 0.0, 0.0]]);
    let turns = file.accessor(FLOAT, &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves, "ROTATION": turns}}});
    file.json["nodes"] = json!([
        {"mesh": 0, "scale": [2, 2, 2], "extensions": instancing, "children": [1]},
        {"extensions": {"KHR_node_visibility": {"visible": false}}, "children": [2]},
        {"mesh": 0},
    ]);
    file.has_positions(&[SQUARE.map(|at| at * 2.0), SQUARE.map(|at| vec3(5.0 - at.y, at.x, 0.0) * 2.0)].concat());
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = File::new();
        file.primitive()["mode"] = mode.into();
        file.indices(&indices);
        assert_eq!(area(&file.part()), 1.0);
    }
}

#[test]
fn primitives_that_share_their_vertices_keep_only_their_own() {
    let mut file = File::new();
    file.indices(&[3, 1, 2]);
    file.has_positions(&SQUARE[1..]);
    assert_eq!(file.part().triangles, [[2, 0, 1]]);
}

#[test]
fn whatever_is_under_half_opaque_is_cut_away() {
    let mut file = File::new();
    for (mode, cutoff, opacity, expected) in [
        ("BLEND", 0.1, 0.4, Some(1.25)),
        ("BLEND", 0.9, 0.8, Some(0.625)),
        ("MASK", 0.1, 0.4, Some(0.25)),
        ("OPAQUE", 0.5, 0.0, None),
    ] {
        let material = file.with_material(json!({"name": "pane", "alphaMode": mode, "alphaCutoff": cutoff,
            "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, opacity]}}));
        assert_eq!(material.cutoff, expected);
        assert_eq!(file.open().unwrap().notes().iter().any(|note| note.contains("`pane`")), expected > Some(1.0));
    }

    file.attribute("COLOR_0", FLOAT, &[[1.0, 1.0, 1.0, 0.4]; 4]);
    assert_eq!(file.with_material(json!({"alphaMode": "BLEND"})).cutoff, Some(1.25));
    // From 1 in the west to 0.2 in the east, so it is a half at 0.625.
    file.attribute("COLOR_0", FLOAT, &SQUARE.map(|at| [1.0, 1.0, 1.0, 1.0 - 0.8 * at.x]));
    let part = file.part();
    assert!((area(&part) - 0.625).abs() < 1e-6 && part.material.cutoff == Some(0.5));
    assert!(part.vertices.iter().all(|vertex| vertex.uv == Vec2::new(vertex.position.x, vertex.position.y)));
}

#[test]
fn what_is_not_drawn_does_not_stop_a_model() {
    let expected = File::new().part();
    let changes: [fn(&mut File); 9] = [
        |file| file.require("KHR_materials_clearcoat"),
        |file| file.require("KHR_lights_punctual"),
        |file| file.json["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}}),
        |file| _ = file.attribute("_BATCHID", FLOAT, &[[0.0]; 4]),
        |file| _ = file.push("scenes", json!({"name": "Empty", "extras": 7})),
        |file| file.json["nodes"][0]["extras"] = json!("a remark"),
        |file| file.json["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]),
        |file| file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({"attributes": {}})),
        |file| file.json["scenes"] = json!([]),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut file = File::new();
        change(&mut file);
        assert_eq!(file.part(), expected, "change {index}");
    }
    let mut file = File::new();
    assert_eq!(file.open().unwrap().notes(), [""; 0]);
    file.require("KHR_lights_punctual");
    assert!(file.open().unwrap().notes()[0].contains("`light`"));
}

#[test]
fn pictures_are_found_however_their_paths_are_spelt() {
    let mut file = File::new();
    let texel = [1, 2, 3, 4];
    ["Textures/oak bark é.png", "100%25.png", "Textures/leaf.webp"]
        .iter()
        .for_each(|name| file.picture(name, &[texel]));
    for uri in [
        "Textures/oak%20bark%20%C3%A9.png",
        "./Textures/oak bark é.png",
        "Textures\\oak bark é.png",
        "Textures%5Coak bark é.png",
        "textures/Oak Bark é.PNG",
        "C:\\Users\\someone\\oak bark é.png",
        "100%25.png",
        "Textures/leaf.webp",
    ] {
        file.json["images"][0]["uri"] = uri.into();
        assert_eq!(file.part().material.colour_map.unwrap().to_vec(), texel, "{uri}");
    }
    file.require("EXT_texture_webp");
    file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    assert_eq!(file.part().material.colour_map.unwrap().to_vec(), texel);
    file.json["images"][0]["uri"] = "..\\..\\map.png".into();
    file.is_refused(&["its own folder"]);
}

#[test]
fn what_cannot_be_read_is_named_with_a_way_to_convert_it() {
    let mut file = File::new();
    for extension in ["KHR_draco_mesh_compression", "EXT_meshopt_compression"] {
        file.require(extension);
        file.is_refused(&[extension, "gltf-transform copy"]);
    }
    file.require("KHR_texture_basisu");
    std::fs::write(file.folder.path().join("map.ktx2"), b"\xabKTX 20\xbb\r\n\x1a\n").unwrap();
    file.push("images", json!({"uri": "map.ktx2"}));
    file.json["textures"][0]["extensions"] = json!({"KHR_texture_basisu": {"source": 1}});
    assert!(file.open().is_ok(), "it has a PNG to fall back on");
    file.json["textures"][0].as_object_mut().unwrap().remove("source");
    file.is_refused(&["map.ktx2", "ktxdecompress"]);

    for (bytes, advice) in [
        (&b"glTF\x01\0\0\0\x0c\0\0\0"[..], "gltf-pipeline"),
        (br#"{"asset": {"version": "1.0"}, "meshes": {"box": {}}}"#, "gltf-pipeline"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"Kaydara FBX Binary  \0", "Blender"),
    ] {
        let message = Model::from_gltf(bytes, file.folder.path()).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
}
