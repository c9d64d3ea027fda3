//! The keys of the film that is being made, and their undo.

use escarp::{CameraPath, Pose};

/// From the last key to a new one.
const SECONDS_A_KEY: f64 = 4.0;
/// The least seconds between keys that are placed by hand, which is more than a frame.
pub const LEAST_GAP: f64 = 0.1;
/// The longest film, in seconds.
pub const LONGEST: f64 = 86_400.0;
const UNDO_STEPS: usize = 200;

/// A camera path that may be empty. Every pose has a time, and the first is at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(CameraPath);

impl Default for Keys {
    fn default() -> Self {
        Self(CameraPath::new(Vec::new()))
    }
}

impl From<CameraPath> for Keys {
    fn from(mut path: CameraPath) -> Self {
        let times = path.times();
        path.poses.iter_mut().zip(times).for_each(|(pose, time)| pose.time = Some(time));
        Self(path)
    }
}

impl Keys {
    pub fn path(&self) -> &CameraPath {
        &self.0
    }

    pub fn poses(&self) -> &[Pose] {
        &self.0.poses
    }

    pub fn time(&self, index: usize) -> f64 {
        self.0.poses[index].time.unwrap_or(0.0)
    }

    pub fn duration(&self) -> f64 {
        self.0.poses.last().and_then(|pose| pose.time).unwrap_or(0.0)
    }

    pub fn set_ease(&mut self, ease: bool) {
        self.0.ease = ease;
    }

    /// At the `playhead` if that is clear of the keys on both sides of it, and otherwise after the last. Returns its index.
    pub fn add(&mut self, pose: Pose, playhead: f64) -> usize {
        let (count, next) = (self.0.poses.len(), self.0.poses.partition_point(|key| key.time < Some(playhead)));
        let is_between = (1..count).contains(&next)
            && (self.time(next - 1) + LEAST_GAP..=self.time(next) - LEAST_GAP).contains(&playhead);
        let (index, time) = match count {
            0 => (0, 0.0),
            _ if is_between => (next, playhead),
            _ => (count, self.duration() + SECONDS_A_KEY),
        };
        self.0.poses.insert(index, Pose { time: Some(time), ..pose });
        index
    }

    /// It keeps its time.
    pub fn replace(&mut self, index: usize, pose: Pose) {
        self.0.poses[index] = Pose { time: self.0.poses[index].time, ..pose };
    }

    pub fn remove(&mut self, index: usize) {
        self.0.poses.remove(index);
        *self = self.0.clone().into();
    }

    /// As near to `time` as its neighbours allow. The first stays at 0.
    pub fn retime(&mut self, index: usize, time: f64) {
        let Some(before) = index.checked_sub(1) else { return };
        let latest = self.0.poses.get(index + 1).map_or(LONGEST, |_| self.time(index + 1) - LEAST_GAP);
        let earliest = self.time(before) + LEAST_GAP;
        if earliest <= latest {
            self.0.poses[index].time = Some(time.clamp(earliest, latest));
        }
    }

    /// Has the whole last so many seconds.
    pub fn stretch(&mut self, seconds: f64) {
        let duration = self.duration();
        let times = self.0.poses.iter_mut().skip(1).filter_map(|pose| pose.time.as_mut());
        times.for_each(|time| *time = *time / duration * seconds.clamp(LEAST_GAP, LONGEST));
    }
}

/// The keys as they were after each finished change.
#[derive(Default)]
pub struct History {
    before: Vec<Keys>,
    now: Option<Keys>,
    undone: Vec<Keys>,
}

impl History {
    /// Call it between changes. All that differs from the last call is one step.
    pub fn note(&mut self, keys: &Keys) {
        if self.now.as_ref() != Some(keys) {
            self.before.extend(self.now.replace(keys.clone()));
            self.before.drain(..self.before.len().saturating_sub(UNDO_STEPS));
            self.undone.clear();
        }
    }

    /// Says whether there was a step to undo, or to redo.
    pub fn retrace(&mut self, keys: &mut Keys, is_redo: bool) -> bool {
        self.note(keys);
        let (from, to) =
            if is_redo { (&mut self.undone, &mut self.before) } else { (&mut self.before, &mut self.undone) };
        let Some(wanted) = from.pop() else { return false };
        to.extend(self.now.replace(wanted.clone()));
        *keys = wanted;
        true
    }
}

#[test]
fn any_changes_leave_a_path_that_can_be_flown_and_are_undone_in_order() {
    use escarp::glam::DVec3;
    for seed in 0..40 {
        let (mut random, mut keys, mut history) = (fastrand::Rng::with_seed(seed), Keys::default(), History::default());
        let mut states = Vec::new();
        for _ in 0..30 {
            history.note(&keys);
            states.push(keys.clone());
            let (time, index) = (random.f64() * 30.0 - 5.0, random.usize(..keys.poses().len().max(1)));
            match if keys.poses().is_empty() { 0 } else { random.u8(..6) } {
                0..=2 => _ = keys.add(Pose::new(DVec3::X * time, DVec3::Y), time),
                3 => keys.remove(index),
                4 => keys.retime(index, time),
                _ => keys.stretch(time),
            }
            assert!(keys.poses().is_empty() || keys.path().check().is_ok() && keys.time(0) == 0.0, "{keys:?}");
        }
        states.push(keys.clone());
        states.dedup();
        for state in states.iter().rev().skip(1) {
            assert!(history.retrace(&mut keys, false) && keys == *state, "seed {seed}");
        }
        assert!(!history.retrace(&mut keys, false));
        while history.retrace(&mut keys, true) {}
        assert_eq!(Some(&keys), states.last());
    }
}
