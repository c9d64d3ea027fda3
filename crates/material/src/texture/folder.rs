//! Picks a layer's maps from a downloaded material's folder.

use super::{
    NormalConvention, TextureError, TextureFiles,
    name::{KINDS, Kind, Name, Reading},
};
use escarp_files::Mounts;
use std::{
    cmp::Reverse,
    io,
    path::{Path, PathBuf},
};

/// Best first. Those past [`READABLE`] are listed so that a map is refused by name rather than overlooked.
const EXTENSIONS: [&str; 12] = ["ktx2", "dds", "png", "jpg", "jpeg", "exr", "tif", "tiff", "tga", "webp", "bmp", "psd"];
const READABLE: usize = 5;
/// Those past this are more often working files than maps, and get only a note.
const USUAL: usize = 9;
/// A note names no more files than this.
const MOST_LISTED: usize = 8;

/// A layer's maps, wherever they were found.
#[derive(Default)]
pub(super) struct Chosen {
    /// With no folder.
    pub files: TextureFiles,
    /// Whether white is smooth in the roughness map.
    pub is_gloss: bool,
    /// What was guessed at or passed over.
    pub notes: Vec<String>,
}

struct Image {
    path: PathBuf,
    name: Name,
    /// In [`EXTENSIONS`].
    format: usize,
}

struct Candidate<'a> {
    image: &'a Image,
    reading: Reading,
}

/// The colour map, which the others should go with.
struct Anchor {
    name: Name,
    set: Option<String>,
}

/// Why one image makes a worse map than another, gravest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    is_guess: bool,
    is_unreadable: bool,
    is_of_other_set: bool,
    is_other_way_up: bool,
    is_way_up_unsaid: bool,
    name_rank: usize,
    format: usize,
}

/// `files`, with what it leaves out taken from its folder.
pub(super) fn complete(files: &TextureFiles) -> Result<Chosen, TextureError> {
    let mut chosen = Chosen { files: files.clone(), ..Chosen::default() };
    let Some(folder) = chosen.files.folder.take() else { return Ok(chosen) };
    let images = images_in(&files.mounts, &folder)
        .map_err(|cause| TextureError::Read { path: folder.clone(), cause: cause.into() })?;
    let TextureFiles { albedo, normal, height, roughness, occlusion, normal_convention, .. } = &mut chosen.files;
    let (mut anchor, mut unused) = (None::<Anchor>, Vec::from_iter(&images));
    for (map, kind) in [albedo, normal, height, roughness, occlusion].into_iter().zip(&KINDS) {
        let wanted = (kind.key == "normal").then(|| normal_convention.unwrap_or(NormalConvention::OpenGl));
        if map.is_none()
            && let Some(Candidate { image, reading }) = best(&images, kind, anchor.as_ref(), wanted)?
        {
            if reading.is_guess || anchor.as_ref().is_some_and(|anchor| !anchor.goes_with(&reading)) {
                let is_way_up_unsaid = wanted.is_some() && normal_convention.or(image.name.convention()).is_none();
                chosen.notes.push(guessed(&image.path, kind.key, is_way_up_unsaid));
            }
            chosen.is_gloss |= reading.is_gloss;
            *map = Some(image.path.clone());
        }
        unused.retain(|image| Some(&image.path) != map.as_ref());
        if anchor.is_none() {
            anchor = Some(Anchor::new(map.as_ref().ok_or_else(|| TextureError::NoAlbedoInFolder(folder.clone()))?));
        }
    }
    chosen.notes.extend((!unused.is_empty()).then(|| passed_over(&folder, &unused)));
    Ok(chosen)
}

impl Anchor {
    fn new(albedo: &Path) -> Self {
        let name = Name::of(albedo);
        let reading = name.as_map(&KINDS[0]).or_else(|| name.as_bare());
        Self { set: reading.map(|reading| reading.set), name }
    }

    fn goes_with(&self, reading: &Reading) -> bool {
        self.set.as_ref() == Some(&reading.set)
    }
}

/// Of the sizes and variants of one set, the most like the colour map, then the largest, then the first by name.
/// There is no `anchor` while the colour map itself is being chosen.
fn best<'a>(
    images: &'a [Image],
    kind: &Kind,
    anchor: Option<&Anchor>,
    wanted: Option<NormalConvention>,
) -> Result<Option<Candidate<'a>>, TextureError> {
    let is_of_other_set = |reading: &Reading| anchor.is_some_and(|anchor| !anchor.goes_with(reading));
    let faults = |Candidate { image, reading }: &Candidate| Faults {
        is_guess: reading.is_guess,
        is_unreadable: image.format >= READABLE,
        is_of_other_set: is_of_other_set(reading),
        is_other_way_up: wanted.is_some_and(|way| image.name.convention().unwrap_or(NormalConvention::OpenGl) != way),
        is_way_up_unsaid: wanted.is_some() && image.name.convention().is_none(),
        name_rank: reading.rank,
        format: image.format,
    };
    let mut found = Vec::from_iter(images.iter().filter_map(|image| {
        let reading = image.name.as_map(kind).or_else(|| image.name.as_bare().filter(|_| anchor.is_none()))?;
        let is_doubtful = is_of_other_set(&reading) || image.format >= READABLE;
        let is_far_fetched = image.format >= USUAL || reading.is_guess && is_doubtful;
        (anchor.is_none() || !is_far_fetched).then_some(Candidate { image, reading })
    }));
    found.sort_by_cached_key(|it| {
        let likeness = anchor.map_or(0, |anchor| it.image.name.words_shared_with(&anchor.name));
        (faults(it), Reverse(likeness), Reverse(it.image.name.size()))
    });
    if let [first, others @ ..] = &found[..]
        && let Some(rival) = others.iter().find(|it| faults(it) == faults(first) && it.reading.set != first.reading.set)
    {
        return Err(TextureError::Ambiguous { key: kind.key, files: [first, rival].map(|it| it.image.path.clone()) });
    }
    Ok(found.into_iter().next())
}

/// The images in `folder` and in its `textures`, where Poly Haven's archives keep them, in order of name.
fn images_in(mounts: &Mounts, folder: &Path) -> io::Result<Vec<Image>> {
    let paths = mounts.list(folder)?.into_iter().chain(mounts.list(&folder.join("textures")).unwrap_or_default());
    let mut images = Vec::new();
    for path in paths {
        // Archives made on macOS carry a hidden twin of every file.
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let format =
            EXTENSIONS.iter().position(|known| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)));
        images.extend(format.filter(|_| !is_hidden).map(|format| Image { name: Name::of(&path), path, format }));
    }
    images.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(images)
}

fn guessed(path: &Path, key: &str, is_way_up_unsaid: bool) -> String {
    let way_up = "; its green is taken to point up, and Unreal's needs `normal-convention = \"directx\"`";
    format!(
        "took {} for the {key} map, which `{key}` settles{}",
        path.display(),
        if is_way_up_unsaid { way_up } else { "" }
    )
}

fn passed_over(folder: &Path, images: &[&Image]) -> String {
    let names =
        images.iter().take(MOST_LISTED).map(|image| image.path.file_name().unwrap_or_default().to_string_lossy());
    let mut list = Vec::from_iter(names).join(", ");
    if images.len() > MOST_LISTED {
        list += &format!(" and {} more", images.len() - MOST_LISTED);
    }
    let keys = "`albedo`, `normal`, `height`, `roughness` or `occlusion`";
    format!("passed over {list} in {}: to use one, give it as {keys}", folder.display())
}
