//! The options of every command that reads a heightmap.

use std::str::FromStr;

use escarp::heightmap::{CellSize, Encoding, HeightUnit, ImportOptions, Nodata, Voids};

/// Says what heightmap files leave unsaid.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Heightmap")]
pub struct ImportArgs {
    /// Metres between samples: one number, or XxZ for cells that are not square
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = cell_size)]
    cell_size: Option<CellSize>,
    /// Metres per stored unit
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, conflicts_with = "height_range")]
    height_scale: Option<f64>,
    /// The heights of the sample type's least and greatest value (of 0 and 1, for floats)
    #[arg(long, value_name = "MIN:MAX", allow_hyphen_values = true, value_parser = height_range)]
    height_range: Option<[f64; 2]>,
    /// The unit of the stored heights: metres, feet or us-feet
    #[arg(long, value_name = "UNIT", value_parser = height_unit)]
    height_unit: Option<HeightUnit>,
    /// The size of a RAW, R16 or R32 file that is not square
    #[arg(long, value_name = "WxH", value_parser = dimensions)]
    raw_size: Option<[u32; 2]>,
    /// A RAW, R16 or R32 file has its high byte first ("Mac" byte order)
    #[arg(long)]
    big_endian: bool,
    /// How a colour image packs its heights: terrain-rgb or terrarium
    #[arg(long, value_parser = encoding)]
    encoding: Option<Encoding>,
    /// The columns of a table of points that hold east, north and height, counted from 1
    #[arg(long, value_name = "E,N,H", value_parser = columns)]
    columns: Option<[u32; 3]>,
    /// The stored value that marks voids, in place of the file's own or a guessed one; a height, with --encoding
    #[arg(long, value_name = "VALUE|none", allow_hyphen_values = true)]
    nodata: Option<Nodata>,
    /// Fill every void, or leave every one a hole [default: fill those that do not reach the edge]
    #[arg(long, value_name = "fill|hole", value_parser = voids)]
    voids: Option<Voids>,
    /// The y in tiles' names counts from south to north
    #[arg(long)]
    flip_y: bool,
    /// The rows and columns that neighbouring tiles share [default: as their edges or their size show]
    #[arg(long, value_name = "SAMPLES")]
    tile_overlap: Option<u32>,
    /// Give the same ground cells of at most this size, smoothly
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    resample: Option<f64>,
    /// With --resample, add natural relief to slopes, of at most this much up or down
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    roughen: Option<f64>,
}

impl ImportArgs {
    /// Puts the options that were given in place of those in `options`.
    pub fn apply_to(&self, options: &mut ImportOptions) {
        if self.height_scale.is_some() || self.height_range.is_some() {
            (options.height_scale, options.height_range) = (self.height_scale, self.height_range);
        }
        options.cell_size = self.cell_size.or(options.cell_size);
        options.height_unit = self.height_unit.or(options.height_unit);
        options.raw_size = self.raw_size.or(options.raw_size);
        options.big_endian |= self.big_endian;
        options.encoding = self.encoding.or(options.encoding);
        options.columns = self.columns.or(options.columns);
        options.nodata = self.nodata.or(options.nodata);
        options.voids = self.voids.or(options.voids);
        options.flip_y |= self.flip_y;
        options.tile_overlap = self.tile_overlap.or(options.tile_overlap);
        options.resample = self.resample.or(options.resample);
        options.roughen = self.roughen.or(options.roughen);
    }
}

fn pair<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

const BY: &[char] = &['x', 'X', '×'];

fn cell_size(text: &str) -> Result<CellSize, &'static str> {
    let square = text.parse().ok().map(CellSize::Square);
    square.or_else(|| pair(text, BY).map(CellSize::Oblong)).ok_or("expected metres, such as 2.5 or 20x30")
}

fn height_range(text: &str) -> Result<[f64; 2], &'static str> {
    pair(text, &[':']).ok_or("expected MIN:MAX in metres, such as -50:1950")
}

pub fn dimensions(text: &str) -> Result<[u32; 2], &'static str> {
    pair(text, BY).ok_or("expected a width and a height, such as 1024x512")
}

fn columns(text: &str) -> Result<[u32; 3], &'static str> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("expected three column numbers, such as 3,2,4")
}

fn height_unit(text: &str) -> Result<HeightUnit, &'static str> {
    match text.to_lowercase().as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Ok(HeightUnit::Metres),
        "ft" | "foot" | "feet" => Ok(HeightUnit::Feet),
        "us-ft" | "us-foot" | "us-feet" => Ok(HeightUnit::UsFeet),
        _ => Err("expected metres, feet or us-feet"),
    }
}

fn encoding(text: &str) -> Result<Encoding, &'static str> {
    match text.to_lowercase().as_str() {
        "terrain-rgb" => Ok(Encoding::TerrainRgb),
        "terrarium" => Ok(Encoding::Terrarium),
        _ => Err("expected terrain-rgb or terrarium"),
    }
}

fn voids(text: &str) -> Result<Voids, &'static str> {
    match text.to_lowercase().as_str() {
        "fill" => Ok(Voids::Fill),
        "hole" => Ok(Voids::Hole),
        _ => Err("expected fill or hole"),
    }
}
