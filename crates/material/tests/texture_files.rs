//! Users' PNG and JPEG files and folders, named in TOML as a world file names them.

use escarp_material::{Generated, TextureError, TextureSet, TextureSource};
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use serde::{Deserialize, Serialize};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    texture: TextureSource,
}

fn parse(value: &str) -> Result<Layer, toml::de::Error> {
    toml::from_str(&format!("texture = {value}"))
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn save(&self, name: &str, image: impl Into<DynamicImage>) {
        image.into().save(self.path(name)).unwrap();
    }

    fn fill(&self, name: &str, colour: [u8; 3]) {
        self.save(name, RgbImage::from_pixel(8, 8, Rgb(colour)));
    }

    fn source(&self, value: &str) -> TextureSource {
        let mut source = parse(value).unwrap().texture;
        source.paths_mut().into_iter().for_each(|path| *path = self.0.path().join(&path));
        source
    }

    fn load(&self, value: &str) -> Result<TextureSet, TextureError> {
        TextureSet::load(&[self.source(value)], true)
    }

    /// The first texel of the albedo image and of the surface image, to within JPEG's rounding.
    #[track_caller]
    fn expect(&self, value: &str, albedo: [u8; 4], surface: [u8; 4]) {
        let set = self.load(value).unwrap();
        let found = [&set.albedo.bytes(0, 0)[..4], &set.surface.bytes(0, 0)[..4]].concat();
        assert!(found.iter().zip([albedo, surface].concat()).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?}");
    }

    #[track_caller]
    fn refuse(&self, value: &str, words: &[&str]) {
        let message = self.load(value).unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn sources_round_trip_through_toml_and_mistakes_are_named() {
    assert_eq!(parse("'sandstone'").unwrap().texture, Generated::Sandstone.into());
    for value in
        ["'grass'", "{ folder = 'a' }", "{ albedo = 'a.png', normal = 'n.png', normal-convention = 'directx' }"]
    {
        let layer = parse(value).unwrap();
        assert_eq!(toml::from_str::<Layer>(&toml::to_string(&layer).unwrap()).unwrap(), layer);
    }
    assert!(parse("'gras'").unwrap_err().message().contains("`grass`"));
    assert!(parse("{ albeedo = 'a.png' }").unwrap_err().message().contains("unknown field `albeedo`"));
}

#[test]
fn packed_and_separate_maps_give_the_same_layer() {
    let folder = Folder::new();
    folder.save("packed_a.png", RgbaImage::from_pixel(8, 8, Rgba([90, 60, 30, 0])));
    folder.save("packed_n.png", RgbaImage::from_pixel(8, 8, Rgba([100, 200, 230, 70])));
    folder.fill("a.jpg", [90, 60, 30]);
    folder.save("n.png", ImageBuffer::from_pixel(16, 4, Rgb([100_u16, 55, 230].map(|value| value * 257))));
    folder.save("h.png", ImageBuffer::from_pixel(3, 5, Luma([0_u16])));
    folder.save("r.jpg", GrayImage::from_pixel(32, 32, Luma([70])));
    for value in [
        "{ albedo = 'packed_a.png', normal = 'packed_n.png' }",
        "{ albedo = 'a.jpg', normal = 'n.png', normal-convention = 'directx', height = 'h.png', roughness = 'r.jpg' }",
    ] {
        folder.expect(value, [90, 60, 30, 0], [100, 55, 70, 255]);
    }
}

#[test]
fn missing_maps_and_opaque_alpha_get_defaults_whatever_the_extension() {
    let folder = Folder::new();
    folder.save("a.png", RgbaImage::from_pixel(1, 1, Rgba([90, 60, 30, 255])));
    fs::rename(folder.path("a.png"), folder.path("a.jpg")).unwrap();
    folder.expect("{ albedo = 'a.jpg' }", [90, 60, 30, 128], [128, 128, 217, 255]);
}

#[test]
fn an_ambientcg_folder_is_read_by_its_names() {
    let folder = Folder::new();
    for (map, colour) in [
        ("Color", [90, 60, 30]),
        ("NormalGL", [100, 200, 230]),
        ("NormalDX", [100, 45, 230]),
        ("Displacement", [33; 3]),
        ("Roughness", [70; 3]),
        ("AmbientOcclusion", [180; 3]),
    ] {
        folder.fill(&format!("Rock023/Rock023_1K-JPG_{map}.jpg"), colour);
    }
    for other in ["Rock023.png", "Rock023_1K-JPG.usdc", "._Rock023_1K-JPG_Color.jpg"] {
        fs::write(folder.path(&format!("Rock023/{other}")), "not a map").unwrap();
    }
    folder.expect("{ folder = 'Rock023' }", [90, 60, 30, 33], [100, 55, 70, 180]);
    folder.expect("{ folder = 'Rock023', normal-convention = 'directx' }", [90, 60, 30, 33], [100, 45, 70, 180]);
    fs::remove_file(folder.path("Rock023/Rock023_1K-JPG_NormalGL.jpg")).unwrap();
    folder.expect("{ folder = 'Rock023' }", [90, 60, 30, 33], [100, 45, 70, 180]);
}

#[test]
fn a_poly_haven_folder_is_read_by_its_names() {
    let folder = Folder::new();
    let maps = [("diff", [90, 60, 30]), ("nor_gl", [100, 200, 230]), ("disp", [33; 3]), ("arm", [180, 70, 0])];
    let name = |map| format!("wall/textures/rough_wall_{map}_1k.png");
    for (map, colour) in maps {
        folder.fill(&name(map), colour);
    }
    folder.fill(&name("spec"), [9; 3]);
    folder.expect("{ folder = 'wall' }", [90, 60, 30, 33], [100, 55, 70, 180]);
    assert_eq!(folder.source("{ folder = 'wall' }").files(), maps.map(|(map, _)| folder.path(&name(map))));

    fs::remove_file(folder.path(&name("nor_gl"))).unwrap();
    fs::write(folder.path("wall/textures/rough_wall_nor_gl_1k.exr"), b"\x76\x2f\x31\x01").unwrap();
    folder.refuse("{ folder = 'wall' }", &["nor_gl_1k.exr", "not a PNG"]);
}

#[test]
fn a_folder_of_two_materials_is_refused_until_one_is_chosen() {
    let folder = Folder::new();
    folder.fill("moss_alb_ht.png", [20, 90, 10]);
    folder.fill("rock_alb_ht.png", [90; 3]);
    folder.refuse("{ folder = '.' }", &["moss_alb_ht.png", "rock_alb_ht.png", "`albedo`"]);
    folder.expect("{ folder = '.', albedo = 'moss_alb_ht.png' }", [20, 90, 10, 128], [128, 128, 217, 255]);
}

#[test]
fn every_common_way_to_name_a_set_is_read_and_a_guess_is_told() {
    // Colour, normal, and how many of the two are guesses.
    for (albedo, normal, guesses) in [
        ("rock_diffuse", "rock_normals", 0),
        ("Soil7_COL_VAR1_3K", "Soil7_NRM_3K", 0),
        ("Soil7_COL_2K_METALNESS", "Soil7_NRM16_2K_METALNESS", 0),
        ("vlzraab_4K_Albedo", "vlzraab_4K_Normal_LOD0", 0),
        ("Cliff_Base_Color", "Cliff_Normal_OpenGL", 0),
        ("CliffBaseColor", "CliffNormalMap", 0),
        ("Stone_001_COLOR", "Stone_001_NORM", 0),
        ("mud-albedo2", "mud-normal-ogl", 0),
        ("Mud_Diffuse (1)", "Mud_Normal.1001", 0),
        ("diffuse", "normal", 0),
        ("Rock_Albedo", "Rock_N", 1),
        ("T_Rock_D", "T_Rock_N", 2),
        ("T_Rock_01_BC", "T_Rock_01_N", 2),
        ("rough_wall", "rough_wall_nrm", 1),
        ("base_color_moss", "normal_moss", 2),
        ("moss_color_final", "moss_normal_final", 2),
    ] {
        let folder = Folder::new();
        folder.fill(&format!("{albedo}.png"), [90, 60, 30]);
        folder.fill(&format!("{normal}.png"), [100, 200, 230]);
        let source = folder.source("{ folder = '' }");
        assert_eq!(source.files(), [albedo, normal].map(|name| folder.path(&format!("{name}.png"))));
        folder.expect("{ folder = '' }", [90, 60, 30, 128], [100, 55, 217, 255]);
        let notes = source.notes();
        assert!(notes.len() == guesses && notes.iter().all(|note| note.starts_with("took")), "{albedo}: {notes:?}");
    }
}

#[test]
fn one_of_each_size_and_variant_is_taken_and_the_rest_are_named() {
    let folder = Folder::new();
    let taken = [("COL_VAR1", [90, 60, 30]), ("NRM", [100, 200, 230]), ("DISP", [33; 3]), ("GLOSS", [55; 3])];
    for (map, colour) in taken {
        folder.fill(&format!("Soil_{map}_3K.png"), colour);
        folder.fill(&format!("Soil_{map}_1K.png"), [1; 3]);
    }
    folder.fill("Soil_COL_VAR2_3K.png", [2; 3]);
    folder.fill("Soil_REFL_3K.png", [3; 3]);
    fs::write(folder.path("Soil_AO_3K.psd"), "layers").unwrap();
    folder.expect("{ folder = '' }", [90, 60, 30, 33], [100, 55, 200, 255]);
    let [note] = &folder.source("{ folder = '' }").notes()[..] else { panic!("there is not one note") };
    let named = ["NRM_1K.png", "VAR2_3K.png", "REFL_3K.png", "AO_3K.psd", "`normal`"];
    assert!(named.iter().all(|name| note.contains(name)) && !note.contains("NRM_3K"), "{note}");
}

#[test]
fn the_other_maps_go_with_the_chosen_colour_map() {
    let folder = Folder::new();
    for (name, colour) in [
        ("Rock1_D", [1; 3]),
        ("Rock1_N", [2; 3]),
        ("Rock1_H", [3; 3]),
        ("Rock2_D", [90, 60, 30]),
        ("Rock2_Normal", [100, 55, 230]),
        ("Rock2_Normal_OpenGL", [100, 200, 230]),
        ("Rock2_ORM", [180, 70, 0]),
    ] {
        folder.fill(&format!("{name}.png"), colour);
    }
    folder.refuse("{ folder = '' }", &["Rock1_D.png", "Rock2_D.png", "`albedo`"]);
    folder.expect("{ folder = '', albedo = 'Rock2_D.png' }", [90, 60, 30, 128], [100, 55, 70, 180]);
}

#[test]
fn black_and_white_average_to_half_the_light() {
    let folder = Folder::new();
    folder.save("checks.png", GrayImage::from_fn(4, 4, |x, y| Luma([if (x + y) % 2 == 0 { 255 } else { 0 }])));
    let set = folder.load("{ albedo = 'checks.png' }").unwrap();
    assert_eq!((&set.albedo.bytes(0, 1)[..3], set.averages[0].colour), (&[188; 3][..], [0.5; 3]));
}

#[test]
fn unequal_sizes_meet_at_one_and_keep_their_place_and_light() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(4));
    folder.save("large.png", GrayImage::new(100, 70));
    for _ in 0..20 {
        // A white quarter in one corner.
        let [width, height] = [(); 2].map(|()| 2 * rng.u32(2..64));
        let shade = |x, y| Luma([if 2 * x < width && 2 * y >= height { 255 } else { 0 }]);
        folder.save("small.png", GrayImage::from_fn(width, height, shade));
        let sources = ["{ albedo = 'small.png' }", "{ albedo = 'large.png' }"].map(|value| folder.source(value));
        let set = TextureSet::load(&sources, false).unwrap();
        let red = |x: usize, y: usize| set.albedo.bytes(0, 0)[4 * (128 * y + x)];
        assert_eq!((set.size, red(32, 96), red(96, 96), red(32, 32)), (128, 255, 0, 0));
        assert!((set.averages[0].colour[0] - 0.25).abs() < 0.002);
        // Across the edge it fades just as it does in the middle.
        assert!(red(127, 96).abs_diff(red(64, 96)) <= 1);
    }
}

#[test]
fn bad_files_are_refused_by_name() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(5));
    folder.refuse("{}", &["`albedo`"]);
    folder.refuse("{ albedo = 'gone.png' }", &["gone.png"]);
    folder.refuse("{ folder = 'gone' }", &["gone"]);
    folder.refuse("{ folder = '.' }", &["no image"]);
    folder.refuse("{ albedo = '.' }", &["not a file"]);
    folder.save("wide.png", GrayImage::new(16_385, 1));
    folder.refuse("{ albedo = 'wide.png' }", &["wide.png", "16385x1"]);
    for name in ["cut.png", "cut.jpg"] {
        folder.save(name, RgbImage::from_fn(64, 64, |_, _| Rgb([rng.u8(..); 3])));
        let bytes = fs::read(folder.path(name)).unwrap();
        for length in [0, 20, bytes.len() / 2] {
            fs::write(folder.path(name), &bytes[..length]).unwrap();
            folder.refuse(&format!("{{ albedo = '{name}' }}"), &[name]);
        }
    }
}

#[test]
fn many_layers_lower_the_common_size() {
    let folder = Folder::new();
    folder.save("wide.png", GrayImage::new(8192, 1));
    let set = TextureSet::load(&vec![folder.source("{ albedo = 'wide.png' }"); 25], false).unwrap();
    assert_eq!(set.size, 1024);
}
