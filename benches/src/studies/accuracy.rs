//! Frame time against the pixel error that is really drawn.

use super::Stills;
use crate::report::Accuracy;
use crate::stage::Stage;
use crate::statistics::quantile;
use crate::{Error, pixel_error};

/// For each view. A ray over a streamed terrain may have to load the finest tiles under it.
const RAYS_IN_MEMORY: u32 = 25_000;
const RAYS_STREAMED: u32 = 1000;

pub fn accuracy(stills: &Stills, stage: &mut Stage) -> Result<Vec<Accuracy>, Error> {
    let own = stage.terrain.settings.pixel_error;
    let mut settings = [stills.plan.pick(&[2.0, 4.0, 8.0, 16.0][..], &[1.0, 2.0, 4.0, 8.0, 16.0]), &[own]].concat();
    settings.sort_by(f32::total_cmp);
    settings.dedup();

    let rays = if stage.terrain.snapshot().is_whole() { RAYS_IN_MEMORY } else { RAYS_STREAMED };
    let mut errors = vec![Vec::new(); settings.len()];
    for view in &stills.views {
        let depths = settings.iter().map(|&setting| {
            stage.terrain.settings.pixel_error = setting;
            stage.ground_depths(view)
        });
        let depths = depths.collect::<Result<Vec<_>, _>>()?;
        let measured = pixel_error::measure(&stage.terrain, view, &depths, rays)?;
        errors.iter_mut().zip(measured).for_each(|(all, more)| all.extend(more));
    }
    let point = |(setting, errors): (f32, Vec<f64>)| {
        stage.terrain.settings.pixel_error = setting;
        let [median_px, p999_px, worst_px] = [0.5, 0.999, 1.0].map(|share| quantile(errors.iter().copied(), share));
        let cost = stills.cost(stage, &stills.views)?;
        Ok(Accuracy { setting, rays: errors.len(), median_px, p999_px, worst_px, cost })
    };
    let points = settings.into_iter().zip(errors).map(point).collect();
    stage.terrain.settings.pixel_error = own;
    points
}
