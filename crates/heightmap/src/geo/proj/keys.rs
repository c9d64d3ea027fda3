//! A system that a GeoTIFF spells out key by key, as OGC GeoTIFF 1.1 numbers them.

use super::Terms;
use crate::geo::{GeoKeys, Units};

const GEOGRAPHIC_CRS: u16 = 2048;
const DATUM: u16 = 2050;
const ANGULAR_UNITS: u16 = 2054;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN_LONGITUDE: u16 = 2061;
const TO_WGS_84: u16 = 2062;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const FIRST_PARALLEL: u16 = 3078;
const SECOND_PARALLEL: u16 = 3079;
const AZIMUTH: u16 = 3094;
const GRID_ANGLE: u16 = 3096;

// Writers disagree on whether a method has a natural origin, a false origin or a centre.
const LONGITUDE: &[u16] = &[3095, 3084, 3080, 3088];
const LATITUDE: &[u16] = &[3085, 3081, 3089];
const EASTING: &[u16] = &[3086, 3082, 3090];
const NORTHING: &[u16] = &[3087, 3083, 3091];
const SCALE: &[u16] = &[3092, 3093];

const GRAD: u16 = 9105;

pub(super) fn name_a_projection(keys: &GeoKeys) -> bool {
    keys.code(PROJECTION).or(keys.code(METHOD)).is_some()
}

pub(super) fn count_in_grads(keys: &GeoKeys) -> bool {
    keys.code(ANGULAR_UNITS) == Some(GRAD)
}

fn degrees(keys: &GeoKeys, key: u16) -> Option<f64> {
    Some(keys.number(key)? * if count_in_grads(keys) { 0.9 } else { 1.0 })
}

pub(super) fn terms(keys: &GeoKeys, units: Units) -> Option<Terms> {
    let datum = datum(keys);
    match (units, keys.code(PROJECTION)) {
        (Units::Degrees, _) => Some(datum),
        (_, Some(code @ 16001..=16060)) => Some(datum.and("+proj=utm").with("zone", code - 16000)),
        (_, Some(code @ 16101..=16160)) => Some(datum.and("+proj=utm +south").with("zone", code - 16100)),
        (Units::Length(metres), _) => projection(keys, metres, datum),
        (Units::Mercator, _) => projection(keys, 1.0, datum),
    }
}

fn datum(keys: &GeoKeys) -> Terms {
    // EPSG numbers its older datums 2000 above their geographic systems.
    let by_datum = keys.code(DATUM).filter(|code| (6001..7000).contains(code)).map(|code| code - 2000);
    let known = keys.code(GEOGRAPHIC_CRS).into_iter().chain(by_datum).find_map(Terms::of_geographic_code);
    let mut terms = known.unwrap_or_else(|| ellipsoid(keys).with("proj", "longlat"));
    if let Some(shift) = keys.numbers(TO_WGS_84) {
        terms.set("towgs84", shift.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
    }
    if let Some(longitude) = degrees(keys, PRIME_MERIDIAN_LONGITUDE).filter(|_| terms.get("pm").is_none()) {
        terms.set("pm", longitude);
    }
    terms
}

fn ellipsoid(keys: &GeoKeys) -> Terms {
    let terms = Terms::default();
    let flattening = keys.number(INVERSE_FLATTENING).filter(|&it| it != 0.0);
    match (keys.number(SEMI_MAJOR_AXIS), keys.number(SEMI_MINOR_AXIS), flattening) {
        (Some(major), Some(minor), _) => terms.with("a", major).with("b", minor),
        (Some(major), None, Some(flattening)) => terms.with("a", major).with("rf", flattening),
        (Some(radius), None, None) => terms.with("R", radius),
        (None, ..) => terms.and(match keys.code(ELLIPSOID) {
            Some(7001) => "+ellps=airy",
            Some(7004) => "+ellps=bessel",
            Some(7008) => "+ellps=clrk66",
            Some(7022) => "+ellps=intl",
            Some(7024) => "+ellps=krass",
            _ => "+ellps=WGS84",
        }),
    }
}

fn projection(keys: &GeoKeys, metres_per_unit: f64, datum: Terms) -> Option<Terms> {
    let [longitude, latitude] =
        [LONGITUDE, LATITUDE].map(|it| it.iter().find_map(|&key| degrees(keys, key)).unwrap_or(0.0));
    let any = |names: &[u16]| names.iter().find_map(|&key| keys.number(key));
    let [easting, northing] = [EASTING, NORTHING].map(|it| any(it).unwrap_or(0.0));
    let mut terms = datum.with("lon_0", longitude).with("lat_0", latitude).with("k_0", any(SCALE).unwrap_or(1.0));
    terms = terms.with("x_0", easting * metres_per_unit).with("y_0", northing * metres_per_unit);
    let with_key =
        |terms: Terms, name, key| degrees(keys, key).into_iter().fold(terms, |terms, it| terms.with(name, it));
    let cylinder = |terms: Terms, name| with_key(terms.with("proj", name), "lat_ts", FIRST_PARALLEL);
    let cone = |terms: Terms, name| {
        with_key(with_key(terms.with("proj", name), "lat_1", FIRST_PARALLEL), "lat_2", SECOND_PARALLEL)
    };
    let oblique = |terms: Terms| {
        with_key(with_key(terms.and("+proj=omerc").with("lonc", longitude), "alpha", AZIMUTH), "gamma", GRID_ANGLE)
    };
    Some(match keys.code(METHOD)? {
        1 => terms.and("+proj=tmerc"),
        3 => oblique(terms).and("+no_uoff"),
        // A Mercator's latitude of origin is always the equator, so any other is where it is true to scale.
        7 if latitude != 0.0 => cylinder(terms.with("lat_0", 0).with("lat_ts", latitude), "merc"),
        7 => cylinder(terms, "merc"),
        8 => cone(terms, "lcc"),
        9 => terms.and("+proj=lcc").with("lat_1", latitude),
        10 => terms.and("+proj=laea"),
        11 => cone(terms, "aea"),
        12 => terms.and("+proj=aeqd"),
        13 => cone(terms, "eqdc"),
        14 => terms.and("+proj=stere"),
        15 => terms.and("+proj=stere").with("lat_0", 90f64.copysign(latitude)).with("lat_ts", latitude),
        16 => terms.and("+proj=sterea"),
        17 => cylinder(terms, "eqc"),
        18 => terms.and("+proj=cass"),
        19 => terms.and("+proj=gnom"),
        20 => terms.and("+proj=mill"),
        21 => terms.and("+proj=ortho"),
        22 => terms.and("+proj=poly"),
        23 => terms.and("+proj=robin"),
        24 => terms.and("+proj=sinu"),
        26 => terms.and("+proj=nzmg"),
        27 => terms.and("+proj=tmerc +axis=wsu"),
        28 => cylinder(terms, "cea"),
        9815 if keys.number(AZIMUTH) == Some(90.0) => terms.and("+proj=somerc"),
        9815 => oblique(terms),
        _ => return None,
    })
}
