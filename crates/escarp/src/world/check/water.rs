//! Finds the values of lakes and rivers that make no sense on any ground.

use glam::DVec2;

use super::{Mistake, need, within};
use crate::{Lake, World};

impl World {
    pub(super) fn find_water_mistake(&self) -> Result<(), Mistake> {
        const A_WIDTH: &str = "must be from 0.1 to 10000 metres";
        let is_place = |at: &DVec2| at.abs().cmple(DVec2::splat(1e12)).all();
        need(self.lakes.len() <= 1000, "lake.1000", "is one too many: the limit is 1000 lakes")?;
        need(self.rivers.len() <= 1000, "river.1000", "is one too many: the limit is 1000 rivers")?;
        for (index, lake) in self.lakes.iter().enumerate() {
            need(is_place(&lake.at), &format!("lake.{index}.at"), "must be a point on the map")?;
            need(lake.level.abs() <= 1e7, &format!("lake.{index}.level"), "must be within ±1e7 metres")?;
            let is_dam = lake.dam.len() != 1 && lake.dam.len() <= 100 && lake.dam.iter().all(is_place);
            need(is_dam, &format!("lake.{index}.dam"), "must be from 2 to 100 points")?;
            let is_outline = (3..=Lake::MOST_POINTS).contains(&lake.outline.len()) && lake.outline.iter().all(is_place);
            need(
                is_outline || lake.outline.is_empty(),
                &format!("lake.{index}.outline"),
                "must be from 3 to 10000 points",
            )?;
        }
        for (index, river) in self.rivers.iter().enumerate() {
            let need = |holds, key, needs| need(holds, &format!("river.{index}.{key}"), needs);
            let is_line = (2..=10_000).contains(&river.points.len()) && river.points.iter().all(is_place);
            need(is_line, "points", "must be from 2 to 10000 points on the map")?;
            need(within(Some(river.width), 0.1, 1e4), "width", A_WIDTH)?;
            need(within(river.source_width, 0.1, 1e4), "source-width", A_WIDTH)?;
            need(within(river.depth, 0.05, 100.0), "depth", "must be from 0.05 to 100 metres")?;
        }
        Ok(())
    }
}
