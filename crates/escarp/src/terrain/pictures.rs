//! Reads the pictures that a world lays over its map.

use escarp_heightmap::{Georeference, PictureUse};
use escarp_material::Overlay;
use escarp_tiles::Layout;
use glam::{DVec2, UVec2};

use crate::{Error, Paths, World};

#[derive(Default)]
pub(crate) struct Pictures {
    pub splat_maps: Vec<Overlay>,
    pub colour_map: Option<Overlay>,
    /// What their files left unsaid.
    pub assumptions: Vec<String>,
}

impl Pictures {
    pub fn read(world: &World, layout: &Layout, map: Option<&Georeference>) -> Result<Self, Error> {
        let mut assumptions = Vec::new();
        let mut overlay = |files: &Paths, wanted_for| {
            let Placed { size, pixels, corners, assumptions: own } = place(files, wanted_for, world, layout, map)?;
            assumptions.extend(own);
            Overlay::new(size, pixels, corners).ok_or_else(|| astray(files))
        };
        let splat_maps =
            world.splat_maps.iter().map(|it| overlay(it, PictureUse::Weights)).collect::<Result<_, _>>()?;
        let colour_map = world.colour_map.as_ref().map(|it| overlay(it, PictureUse::Colours)).transpose()?;
        Ok(Self { splat_maps, colour_map, assumptions })
    }

    /// The same, with `other`'s where it has none.
    pub fn or(self, other: Self) -> Self {
        let splat_maps = if self.splat_maps.is_empty() { other.splat_maps } else { self.splat_maps };
        Self { splat_maps, colour_map: self.colour_map.or(other.colour_map), ..self }
    }
}

/// A picture that cuts holes wherever it is dark or transparent.
pub(crate) struct HoleMask {
    picture: Placed,
    layout: Layout,
}

impl HoleMask {
    pub fn read(world: &World, layout: &Layout, map: Option<&Georeference>) -> Result<Option<Self>, Error> {
        let placed =
            world.hole_mask.as_ref().map(|files| place(files, PictureUse::Holes, world, layout, map)).transpose()?;
        Ok(placed.map(|picture| Self { picture, layout: *layout }))
    }

    /// What its files left unsaid.
    pub fn assumptions(&self) -> &[String] {
        &self.picture.assumptions
    }

    /// For each sample from the start of the row `top` on, whether it is a hole.
    pub fn holes_from(&self, top: u32) -> impl Iterator<Item = bool> {
        let Placed { size, corners: [north_west, south_east], .. } = self.picture;
        let rows = (top..self.layout.size().y).flat_map(|z| (0..self.layout.size().x).map(move |x| UVec2::new(x, z)));
        rows.map(move |sample| {
            let share = (sample.as_dvec2() * self.layout.cell() - north_west) / (south_east - north_west);
            let pixel = (share * size.as_dvec2()).as_uvec2().min(size - 1).as_usizevec2();
            let [red, green, blue, alpha] = self.picture.pixels[pixel.y * size.x as usize + pixel.x];
            share.clamp(DVec2::ZERO, DVec2::ONE) == share && red.max(green).max(blue).min(alpha) < 128
        })
    }
}

/// A picture on the map.
struct Placed {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
    corners: [DVec2; 2],
    assumptions: Vec<String>,
}

#[cfg(not(feature = "import"))]
fn place(files: &Paths, _: PictureUse, _: &World, _: &Layout, _: Option<&Georeference>) -> Result<Placed, Error> {
    Err(Error::needs_import(&files.0))
}

/// Reads a picture, and places it by its own coordinates or else over the whole map.
#[cfg(feature = "import")]
fn place(
    files: &Paths,
    wanted_for: PictureUse,
    world: &World,
    layout: &Layout,
    map: Option<&Georeference>,
) -> Result<Placed, Error> {
    let canvas = map.map(|georeference| escarp_heightmap::Canvas { georeference, size: layout.size().into() });
    let picture = escarp_heightmap::open_picture_on(&files.0, &world.import_options(), wanted_for, canvas)?;
    let assumptions = picture.assumptions.iter().map(|it| format!("{}: {it}", files.0[0].display())).collect();
    let placed = map.map(|map| picture.corners_in(map)).transpose()?.flatten().map(|corners| corners.map(DVec2::from));
    let size = UVec2::new(picture.width, picture.height);
    // With a pixel for each sample, or each of those that were resampled, their centres line up; otherwise their edges do.
    let (cells, gaps) = (layout.size() - 1, (size - 1).max(UVec2::ONE));
    let fits_survey = world.import.resample.is_some() && size.min_element() > 1 && cells % gaps == UVec2::ZERO;
    let pixel = layout.cell() * (cells / gaps).as_dvec2();
    let overhang = if layout.size() == size || fits_survey { pixel / 2.0 } else { DVec2::ZERO };
    let corners = placed.unwrap_or([-overhang, layout.extent() + overhang]);
    let is_on_map = corners[1].cmpgt(DVec2::ZERO).all() && corners[0].cmplt(layout.extent()).all();
    if is_on_map { Ok(Placed { size, pixels: picture.pixels, corners, assumptions }) } else { Err(astray(files)) }
}

fn astray(files: &Paths) -> Error {
    Error::File { path: files.0[0].clone(), line: None, mistake: "its coordinates put it wholly off the map".into() }
}
