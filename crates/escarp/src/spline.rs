//! Cubic Hermite splines through timed keys: Catmull-Rom's, and Fritsch and Butland's monotone one (1984).

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

/// How a spline leaves its first key and comes to its last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ends {
    AtSpeed,
    AtRest,
}

#[derive(Clone, Debug)]
pub(crate) struct Spline<T> {
    /// At least one, in order.
    times: Vec<f64>,
    keys: Vec<T>,
    /// Change a second.
    slopes: Vec<T>,
}

impl Spline<DVec3> {
    /// It rests wherever two keys in a row are equal.
    pub fn catmull_rom(times: Vec<f64>, keys: Vec<DVec3>, ends: Ends) -> Self {
        let slope = |before: usize, key: usize, after: usize| {
            let rests = keys[before] == keys[key] || keys[after] == keys[key];
            if rests { DVec3::ZERO } else { chord(&times, &keys, before, after) }
        };
        Self { slopes: slopes(&times, &keys, ends, slope), times, keys }
    }
}

impl Spline<f64> {
    /// Between two keys it goes only one way, so a zoom never overshoots and a sun never turns back.
    pub fn monotone(times: Vec<f64>, keys: Vec<f64>, ends: Ends) -> Self {
        let slope = |before: usize, key: usize, after: usize| {
            let (coming, going) = (chord(&times, &keys, before, key), chord(&times, &keys, key, after));
            if coming * going > 0.0 { 2.0 * coming * going / (coming + going) } else { 0.0 }
        };
        Self { slopes: slopes(&times, &keys, ends, slope), times, keys }
    }
}

pub(crate) trait Value:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self>
{
}
impl Value for f64 {}
impl Value for DVec3 {}

impl<T: Value> Spline<T> {
    /// It waits at either end.
    pub fn at(&self, seconds: f64) -> T {
        let Self { times, keys, slopes } = self;
        let to = times.partition_point(|&time| time <= seconds);
        if to == 0 || to == keys.len() {
            return keys[to.saturating_sub(1)];
        }
        let (from, span) = (to - 1, times[to] - times[to - 1]);
        let t = (seconds - times[from]) / span;
        keys[from]
            + (keys[to] - keys[from]) * (t * t * (3.0 - 2.0 * t))
            + (slopes[from] * (1.0 - t) - slopes[to] * t) * (span * t * (1.0 - t))
    }
}

fn chord<T: Value>(times: &[f64], keys: &[T], from: usize, to: usize) -> T {
    (keys[to] - keys[from]) * (times[to] - times[from]).recip()
}

/// `inner` gives the slope at the middle one of three keys.
fn slopes<T: Value>(times: &[f64], keys: &[T], ends: Ends, inner: impl Fn(usize, usize, usize) -> T) -> Vec<T> {
    let last = keys.len() - 1;
    let slope = |key: usize| match key {
        _ if 0 < key && key < last => inner(key - 1, key, key + 1),
        _ if ends == Ends::AtRest || last == 0 => T::default(),
        0 => chord(times, keys, 0, 1),
        _ => chord(times, keys, last - 1, last),
    };
    (0..=last).map(slope).collect()
}
