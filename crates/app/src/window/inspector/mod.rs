//! The frame inspector: holds one frame still, and draws it up to any of its draws.

mod panel;

use std::time::Duration;

use anyhow::Result;
use escarp::{DrawCounters, Gpu, Look, PassInfo, PassTime, Settings, Step, View, wgpu};
pub use panel::show_picture;
use winit::keyboard::KeyCode;

/// All that a paused frame can still be changed by.
#[derive(Clone, Copy, PartialEq)]
pub struct Inputs {
    pub views: (View, Option<View>),
    pub settings: Settings,
    pub look: Look,
    pub revision: u64,
}

/// What came of drawing the frame up to a step.
#[derive(Default)]
pub struct Outcome {
    pub counters: DrawCounters,
    pub passes: Vec<PassInfo>,
    /// `None` if the device has no timestamps.
    pub times: Option<Vec<PassTime>>,
}

pub struct Inspector {
    step: Step,
    inputs: Option<Inputs>,
    whole: Outcome,
    /// The frame up to a step, which is drawn once however long it is looked at.
    picture: Option<(Step, wgpu::TextureView)>,
    /// What the step's pass took to get that far.
    time_so_far: Option<Duration>,
    /// Whether the list has yet to scroll to the step.
    has_moved: bool,
}

impl Inspector {
    pub fn new() -> Self {
        Self {
            step: Step::END,
            inputs: None,
            whole: Outcome::default(),
            picture: None,
            time_so_far: None,
            has_moved: false,
        }
    }

    /// Takes the frame's inputs, and says whether they are new. If so, select again before [`Self::draw`].
    pub fn follow(&mut self, inputs: Inputs) -> bool {
        let is_new = self.inputs.replace(inputs) != Some(inputs);
        self.picture.take_if(|_| is_new);
        is_new
    }

    /// For when the scene has been replaced.
    pub fn forget(&mut self) {
        self.inputs = None;
    }

    /// Has `draw_to` draw the frame as far as the step, in a picture like `target`, unless that has been done.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        target: &wgpu::TextureView,
        mut draw_to: impl FnMut(Step, &wgpu::TextureView) -> Result<Outcome>,
    ) -> Result<DrawCounters> {
        let (drawn_to, picture) = match self.picture.take() {
            Some((step, picture)) => (Some(step), picture),
            None => (None, self.draw_whole(gpu, target, &mut draw_to)?),
        };
        if drawn_to != Some(self.step) {
            let times = draw_to(self.step, &picture)?.times;
            self.time_so_far = times.and_then(|times| Some(times.get(self.step.pass)?.time));
        }
        self.picture = Some((self.step, picture));
        Ok(self.whole.counters)
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        Some(self.picture.as_ref()?.1.texture())
    }

    /// Lists and times the frame, in a new picture like `target`.
    fn draw_whole(
        &mut self,
        gpu: &Gpu,
        target: &wgpu::TextureView,
        draw_to: &mut impl FnMut(Step, &wgpu::TextureView) -> Result<Outcome>,
    ) -> Result<wgpu::TextureView> {
        let picture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("inspected frame"),
            size: target.texture().size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: target.texture().format(),
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[target.texture().format().remove_srgb_suffix()],
        });
        let picture = picture.create_view(&Default::default());
        // A driver may compile shaders in the first frame that uses them, which would spoil its times.
        draw_to(Step::END, &picture)?;
        let (was_at_end, labels) = (self.steps().last().is_none_or(|last| last == self.step), self.labels());
        let draw = if self.end_of_pass(self.step.pass) == Some(self.step) { usize::MAX } else { self.step.draw };
        self.whole = draw_to(Step::END, &picture)?;
        let pass = same_pass(&labels, self.step.pass, &self.labels()).unwrap_or(self.step.pass);
        let place = if was_at_end { Step::END } else { Step { pass, draw, ..self.step } };
        let nearest = self.steps().rfind(|step| (step.pass, step.draw) <= (place.pass, place.draw));
        self.go(nearest);
        Ok(picture)
    }

    fn labels(&self) -> Vec<&'static str> {
        self.whole.passes.iter().map(|pass| pass.label).collect()
    }

    /// Every place to stop at. A pass with no draws has one too.
    fn steps(&self) -> impl DoubleEndedIterator<Item = Step> {
        let (passes, step) = (self.whole.passes.iter().enumerate(), self.step);
        passes.flat_map(move |(pass, info)| (0..info.draws.len().max(1)).map(move |draw| Step { pass, draw, ..step }))
    }

    fn end_of_pass(&self, pass: usize) -> Option<Step> {
        self.steps().rfind(|step| step.pass == pass)
    }

    fn go(&mut self, step: Option<Step>) {
        self.step = step.unwrap_or(self.step);
        self.has_moved |= step.is_some();
    }

    /// Says whether the key is one of the inspector's.
    pub fn press(&mut self, key: KeyCode) -> bool {
        let Step { pass, shows_depth, .. } = self.step;
        let to = match key {
            KeyCode::ArrowRight => self.steps().skip_while(|&step| step != self.step).nth(1),
            KeyCode::ArrowLeft => self.steps().take_while(|&step| step != self.step).last(),
            KeyCode::ArrowDown => self.end_of_pass(pass.saturating_add(1)),
            KeyCode::ArrowUp => pass.checked_sub(1).and_then(|pass| self.end_of_pass(pass)),
            KeyCode::Home => self.steps().next(),
            KeyCode::End => self.steps().next_back(),
            KeyCode::KeyX => Some(Step { shows_depth: !shows_depth, ..self.step }),
            _ => return false,
        };
        self.go(to);
        true
    }

    /// For the window's title.
    pub fn place(&self) -> String {
        let Some(PassInfo { label, draws, .. }) = self.whole.passes.get(self.step.pass) else { return "paused".into() };
        format!("paused at {label} {}/{}", draws.len().min(self.step.draw + 1), draws.len())
    }
}

/// Where a `pass` is now that an option has added or removed others. Shadow maps share a label, and count in order.
fn same_pass(before: &[&str], pass: usize, now: &[&str]) -> Option<usize> {
    let label = before.get(pass)?;
    let rank = before[..pass].iter().filter(|&other| other == label).count();
    (0..now.len()).filter(|&index| now[index] == *label).take(rank + 1).last()
}

#[cfg(test)]
mod tests {
    use super::same_pass;

    #[test]
    fn a_pass_is_found_again_when_others_come_and_go() {
        let (full, lean) = (["sun", "lamp", "lamp", "terrain", "sky"], ["lamp", "terrain"]);
        let places = [0, 1, 2, 3, 4, usize::MAX].map(|pass| same_pass(&full, pass, &lean));
        assert_eq!(places, [None, Some(0), Some(0), Some(1), None, None]);
        assert_eq!([0, 1].map(|pass| same_pass(&lean, pass, &full)), [Some(1), Some(3)]);
        assert_eq!(same_pass(&full, 2, &full), Some(2));
    }
}
