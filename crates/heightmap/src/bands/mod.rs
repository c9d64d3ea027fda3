//! Heights in bands of whole rows, for maps that need not fit in memory.

use std::path::Path;

use rayon::prelude::*;

use crate::{Assumption, Error, Found, Georeference, Heightmap, Import, ImportOptions, Landscape, open, repair};

/// A map that is read once, from north to south. Files, a [`Heightmap`] and a [`Landscape`] all make one.
pub struct Bands {
    /// Samples from west to east, and from north to south.
    pub size: [u32; 2],
    /// Metres on the ground between columns, and between rows.
    pub cell: [f64; 2],
    /// Where it lies, if the files say.
    pub georeference: Option<Georeference>,
    /// What the files left unsaid. Show these to the user.
    pub assumptions: Vec<Assumption>,
    /// What the files held, if it comes from files.
    pub found: Option<Found>,
    next_row: u32,
    rows: Rows,
}

enum Rows {
    Whole(Band),
    Landscape(Box<Landscape>),
}

/// Whole rows of a map, north row first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Band {
    /// Metres, all finite. Under a hole they carry the ground smoothly on.
    pub heights: Vec<f32>,
    /// Which samples are holes, unless none of these are.
    pub holes: Option<Vec<bool>>,
}

/// Like [`open`], for reading in bands.
///
/// # Errors
///
/// As for [`open`].
pub fn open_bands(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<Bands, Error> {
    open(paths, options).map(Bands::from)
}

/// The samples from west to east and from north to south that [`open`] would give, from the headers.
///
/// # Errors
///
/// As for [`open`].
pub fn measure(paths: &[impl AsRef<Path>], options: &ImportOptions) -> Result<[u32; 2], Error> {
    open(paths, options).map(|import| [import.map.width, import.map.height])
}

impl Bands {
    fn new(size: [u32; 2], cell: [f64; 2], rows: Rows) -> Self {
        Self { size, cell, georeference: None, assumptions: Vec::new(), found: None, next_row: 0, rows }
    }

    /// How many rows have not been read yet.
    pub fn rows_left(&self) -> u32 {
        self.size[1] - self.next_row
    }

    /// The next `count` rows, or as many as are left, made on all cores.
    ///
    /// # Errors
    ///
    /// If a file turns out broken or can no longer be read.
    pub fn next_rows(&mut self, count: u32) -> Result<Band, Error> {
        let (top, count, width) = (self.next_row, count.min(self.rows_left()), self.size[0] as usize);
        self.next_row += count;
        let span = top as usize * width..self.next_row as usize * width;
        Ok(match &self.rows {
            Rows::Whole(all) => Band {
                heights: all.heights[span.clone()].to_vec(),
                holes: all.holes.as_ref().map(|holes| holes[span].to_vec()).filter(|holes| holes.contains(&true)),
            },
            Rows::Landscape(landscape) => {
                let mut heights = vec![0.0; span.len()];
                let rows = heights.par_chunks_mut(width).enumerate();
                rows.for_each(|(row, out)| landscape.window([0, top + row as u32], [width as u32, 1], 1, out));
                Band { heights, holes: None }
            }
        })
    }
}

impl From<Heightmap> for Bands {
    fn from(mut map: Heightmap) -> Self {
        let holes = (map.survey().1 > 0).then(|| map.heights.iter().map(|height| height.is_nan()).collect());
        if holes.is_some() {
            repair::fill_all_voids(&mut map);
        }
        Self::new([map.width, map.height], map.cell, Rows::Whole(Band { heights: map.heights, holes }))
    }
}

impl From<Import> for Bands {
    fn from(Import { map, georeference, assumptions, found }: Import) -> Self {
        Self { georeference, assumptions, found: Some(found), ..map.into() }
    }
}

impl From<Landscape> for Bands {
    fn from(landscape: Landscape) -> Self {
        Self::new(landscape.size(), [landscape.cell(); 2], Rows::Landscape(Box::new(landscape)))
    }
}
