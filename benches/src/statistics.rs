//! Figures that a few wild times do not move.

/// The value that `share` of them are under, interpolated. With none, it is 0.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let place = last as f64 * share;
    let [below, above] = [place.floor(), place.ceil()].map(|index| values[index as usize]);
    below + (above - below) * place.fract()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// With none, it is 0.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// What a set of frames costs, from several rounds of each.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The geometric mean, over the frames, of each one's median.
    pub value: f64,
    /// Its standard error, as a share of it.
    error: f64,
    /// The degrees of freedom that the error is known with.
    freedom: usize,
}

impl Estimate {
    /// `frames` has each frame's times, for at least two rounds. The machine's slow spells outlast a frame, so the
    /// unit of noise is a `stretch` of frames that were drawn one after another.
    pub fn of(frames: &[Vec<f64>], stretch: usize) -> Self {
        let variance = |stretch: &[Vec<f64>]| {
            let rounds = stretch[0].len();
            let excess = |times: &Vec<f64>, round: usize| (times[round] / geometric_mean(times.iter().copied())).ln();
            let squares = (0..rounds).map(|round| median(stretch.iter().map(|times| excess(times, round))).powi(2));
            mean(squares) / (rounds - 1) as f64 * (stretch.len() as f64 / frames.len() as f64).powi(2)
        };
        Self {
            value: geometric_mean(frames.iter().map(|times| median(times.iter().copied()))),
            error: frames.chunks(stretch).map(variance).sum::<f64>().sqrt(),
            freedom: frames.chunks(stretch).map(|stretch| stretch[0].len() - 1).sum(),
        }
    }

    /// The geometric mean of at least two independent `samples`.
    pub fn of_samples(samples: &[f64]) -> Self {
        let (value, freedom) = (geometric_mean(samples.iter().copied()), samples.len() - 1);
        let variance = mean(samples.iter().map(|sample| (sample / value).ln().powi(2))) / freedom as f64;
        Self { value, error: variance.sqrt(), freedom }
    }
}

/// The share by which a product or a ratio of `estimates` may be out, either way, with 99% confidence.
pub fn noise(estimates: &[Estimate]) -> f64 {
    let freedom = estimates.iter().map(|it| it.freedom).sum::<usize>() as f64;
    // A fit to Student's t, which is 9.9, 4.6 and 2.8 for 2, 4 and 20 degrees of freedom.
    let t = 2.58 + 4.9 / freedom + 39.0 / freedom.powi(3);
    t * estimates.iter().fold(0.0, |error, it| it.error.hypot(error))
}
