//! The tags that make a TIFF a map: those of OGC GeoTIFF 1.1, and GDAL's for nodata, scale and unit.

use tiff::tags::Tag;

use super::tags::Tags;
use crate::files::formats::{prj, text};
use crate::files::raster::Raster;
use crate::geo::{Crs, Definition, GeoKeys, Placement, Units, unit_by_name};
use crate::{HeightUnit, Problem};

pub(crate) const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;

pub(super) fn read(tags: &mut Tags, raster: &mut Raster) -> Result<(), Problem> {
    let keys = read_keys(tags)?;
    raster.placement = read_placement(tags, &keys)?;
    raster.nodata = string(tags, Tag::GdalNodata)?.and_then(|word| text::number(word.trim().as_bytes()));
    if let Some(xml) = string(tags, GDAL_METADATA)? {
        read_gdal_metadata(&xml, raster)?;
    }
    if raster.scale_and_offset.is_none() && raster.channels.count() == 1 && keys.has_vertical_system() {
        raster.scale_and_offset = read_height_axis(tags)?;
    }
    let (crs, height_unit) = keys.into_crs();
    raster.height_unit = raster.height_unit.or(height_unit);
    if let Some(placement) = &mut raster.placement {
        placement.crs = crs;
    }
    Ok(())
}

fn doubles(tags: &mut Tags, tag: Tag) -> Result<Vec<f64>, Problem> {
    Ok(tags.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
}

/// Read as bytes, since citations come in any encoding.
fn string(tags: &mut Tags, tag: Tag) -> Result<Option<String>, Problem> {
    let mut directory = tags.image_ifd();
    let Some(entry) = directory.find_entry(tag) else { return Ok(None) };
    let mut bytes = vec![0; entry.count().min(1 << 24) as usize];
    directory.find_tag_bytes(tag, &mut bytes, 0)?;
    let ascii = |&byte: &u8| if byte.is_ascii() { char::from(byte) } else { '?' };
    Ok(Some(bytes.iter().take_while(|&&byte| byte != 0).map(ascii).collect()))
}

fn read_keys(tags: &mut Tags) -> Result<GeoKeys, Problem> {
    let directory = tags.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    Ok(GeoKeys {
        entries: directory.as_chunks().0.iter().skip(1).map(|&[key, tag, count, at]| (key, [tag, count, at])).collect(),
        doubles: doubles(tags, Tag::GeoDoubleParamsTag)?,
        text: string(tags, Tag::GeoAsciiParamsTag)?.unwrap_or_default(),
    })
}

fn read_placement(tags: &mut Tags, keys: &GeoKeys) -> Result<Option<Placement>, Problem> {
    let (scale, ties) = (doubles(tags, Tag::ModelPixelScaleTag)?, doubles(tags, Tag::ModelTiepointTag)?);
    let mut placement = match (&scale[..], &ties[..], &doubles(tags, Tag::ModelTransformationTag)?[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 => {
            Placement::new([x - column * dx, y + row * dy], [dx, -dy], Crs::default())?
        }
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => Placement::from_axes([x, y], [a, d], [b, e])?,
        (&[dx, dy, ..], [], _) if dx != 0.0 => Placement::new([0.0; 2], [dx, -dy], Crs::default())?,
        (_, [_, _, _, _, _, _, _, ..], _) => {
            return Err(Problem::Unsupported("it is placed by control points; rectify it first with gdalwarp".into()));
        }
        _ => return Ok(None),
    };
    if keys.short(RASTER_TYPE) != Some(PIXEL_IS_POINT) {
        placement.origin = placement.locate([0.5; 2]);
    }
    Ok(Some(placement))
}

/// The scale and offset of heights, as the third axis of the pixel scale and the tie point. Zero is no scale at all.
fn read_height_axis(tags: &mut Tags) -> Result<Option<[f64; 2]>, Problem> {
    let (scale, ties) = (doubles(tags, Tag::ModelPixelScaleTag)?, doubles(tags, Tag::ModelTiepointTag)?);
    let (&[_, _, scale, ..], &[_, _, stored, _, _, height, ..]) = (&scale[..], &ties[..]) else { return Ok(None) };
    let offset = height - stored * scale;
    Ok(Some([scale, offset]).filter(|&line| scale.is_normal() && offset.is_finite() && line != [1.0, 0.0]))
}

/// Which bands GDAL calls red, green, blue and alpha. It has only its metadata to say so in a file marked as grey.
fn read_band_names(items: roxmltree::Node, raster: &mut Raster) {
    let band = |name: &str| {
        let names_a_band =
            |item: &roxmltree::Node| matches!(item.attribute("role"), Some("colorinterp" | "description"));
        let mut named = items.children().filter(names_a_band);
        let item = named.find(|item| item.text().is_some_and(|text| text.trim().eq_ignore_ascii_case(name)))?;
        item.attribute("sample")?.parse().ok().filter(|&band| band < raster.channels.count())
    };
    let alpha = band("alpha").filter(|&band| band > 0);
    if let [Some(red), Some(green), Some(blue)] = ["red", "green", "blue"].map(band) {
        raster.colour_bands = Some([red, green, blue]);
    }
    raster.channels.alpha = raster.channels.alpha.or(alpha);
}

fn read_gdal_metadata(xml: &str, raster: &mut Raster) -> Result<(), Problem> {
    let document = roxmltree::Document::parse(xml).map_err(|error| Problem::damaged("GDAL metadata", error))?;
    let item = |role| {
        let mut items = document.root_element().children().filter(|item| item.attribute("sample") == Some("0"));
        items.find(|item| item.attribute("role") == Some(role))?.text()
    };
    let number = |role, default| match item(role) {
        Some(word) => text::number(word.trim().as_bytes())
            .filter(|value: &f64| value.is_finite())
            .ok_or_else(|| Problem::Broken(format!("its {role} is {word:?}, which is not a number"))),
        None => Ok(default),
    };
    raster.scale_and_offset = Some([number("scale", 1.0)?, number("offset", 0.0)?]).filter(|&it| it != [1.0, 0.0]);
    raster.height_unit = item("unittype").and_then(unit_by_name);
    read_band_names(document.root_element(), raster);
    Ok(())
}

/// The metres in one of EPSG's units of length.
fn unit_by_code(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(HeightUnit::Feet.metres()),
        9003 => Some(HeightUnit::UsFeet.metres()),
        9036 => Some(1000.0),
        // Clarke's foot, yard and link, and Sears's foot and chain.
        9005 => Some(0.304_797_265_4),
        9037 => Some(0.914_391_796_2),
        9039 => Some(0.201_166_195_164),
        9041 => Some(0.304_799_471_538_676),
        9042 => Some(20.116_765_121_552_6),
        _ => None,
    }
}

/// The unit of those of EPSG's vertical systems that measure height in feet.
fn unit_of_vertical_crs(code: u16) -> Option<f64> {
    match code {
        5614 | 5754 | 6130..=6132 | 8050 | 8228 => Some(HeightUnit::Feet.metres()),
        5702 | 6360 | 8052 => Some(HeightUnit::UsFeet.metres()),
        _ => None,
    }
}

impl GeoKeys {
    /// Without one, writers put anything in the third axis. Codes 4979 and 5001 to 5033 only name an ellipsoid.
    fn has_vertical_system(&self) -> bool {
        match self.short(VERTICAL_CRS) {
            Some(code) => !matches!(code, 0 | 4979 | 5001..=5033),
            None => self.short(VERTICAL_UNITS).is_some(),
        }
    }

    /// The horizontal system, and the metres per unit of height.
    fn into_crs(mut self) -> (Crs, Option<f64>) {
        let (cited, cited_height_unit) = self.cited_wkt().and_then(|wkt| prj::parse(wkt).ok()).unwrap_or_default();
        let height_unit = self.code(VERTICAL_UNITS).and_then(unit_by_code);
        let height_unit = height_unit.or(self.code(VERTICAL_CRS).and_then(unit_of_vertical_crs)).or(cited_height_unit);

        let model = self.short(MODEL_TYPE);
        let projected = model == Some(PROJECTED) || model != Some(GEOGRAPHIC) && self.short(PROJECTED_CRS).is_some();
        let code = self.code(if projected { PROJECTED_CRS } else { GEOGRAPHIC_CRS });
        let mut crs = code.filter(|_| projected || cited.units.is_none()).map_or(cited, Crs::from_epsg);
        let length =
            self.code(LINEAR_UNITS).and_then(unit_by_code).or(self.number(LINEAR_UNIT_SIZE)).map(Units::Length);
        crs.units = match crs.units {
            _ if model == Some(GEOGRAPHIC) => Some(Units::Degrees),
            Some(Units::Mercator) => crs.units,
            _ if projected && (self.text.contains("Pseudo-Mercator") || self.text.contains("Web_Mercator")) => {
                Some(Units::Mercator)
            }
            Some(Units::Degrees) if !projected => crs.units,
            units => length.or(units),
        };
        // What is kept gets written out again, with heights in metres and its own raster type.
        self.entries.retain(|&key, _| key != RASTER_TYPE && key < VERTICAL_CRS);
        crs.definition = crs.units.is_some().then_some(Definition::GeoKeys(self));
        (crs, height_unit)
    }

    /// The keys that describe `crs`, for tie points at the corners of pixels. Bare metres need none,
    /// unless the `step` is small enough to pass for degrees.
    pub(crate) fn describing(crs: &Crs, step: f64) -> Option<Self> {
        let mut keys = Self::default();
        let short = |key, value| (key, [0, 1, value]);
        match (&crs.definition, crs.epsg, crs.units?) {
            (Some(Definition::GeoKeys(own)), ..) => keys = own.clone(),
            (_, Some(code), Units::Degrees) => {
                keys.entries.extend([short(MODEL_TYPE, GEOGRAPHIC), short(GEOGRAPHIC_CRS, code)])
            }
            (_, Some(code), _) => keys.entries.extend([short(MODEL_TYPE, PROJECTED), short(PROJECTED_CRS, code)]),
            (Some(Definition::Wkt(wkt)), ..) => {
                let wkt = wkt.replace(|it: char| !it.is_ascii() || it.is_control(), " ");
                keys.text = format!("{}{wkt}|", Self::WKT_CITATION);
                let citation = [Tag::GeoAsciiParamsTag.to_u16(), u16::try_from(keys.text.len()).ok()?, 0];
                keys.entries.extend([short(MODEL_TYPE, Self::USER_DEFINED), (PROJECTED_CITATION, citation)]);
            }
            (None, None, Units::Degrees) => keys.entries.extend([short(MODEL_TYPE, GEOGRAPHIC)]),
            (None, None, Units::Length(metres)) if metres != 1.0 || step < Placement::MAX_UNDECLARED_DEGREES => {
                keys.doubles.push(metres);
                let size = [Tag::GeoDoubleParamsTag.to_u16(), 1, 0];
                keys.entries.extend([short(LINEAR_UNITS, Self::USER_DEFINED), (LINEAR_UNIT_SIZE, size)]);
            }
            (None, None, _) => return None,
        }
        keys.entries.extend([short(RASTER_TYPE, PIXEL_IS_AREA)]);
        Some(keys)
    }

    /// The contents of the key directory tag.
    pub(crate) fn directory(&self) -> Vec<u16> {
        let entries = self.entries.iter().flat_map(|(&key, &[tag, count, value])| [key, tag, count, value]);
        [1, 1, 0, self.entries.len() as u16].into_iter().chain(entries).collect()
    }
}
