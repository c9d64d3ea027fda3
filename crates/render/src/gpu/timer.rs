//! Times passes with timestamp queries, and never waits for the answers.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use wgpu::BufferUsages;

use crate::gpu::device::Gpu;
use crate::gpu::pipeline;

/// Twice what a frame has with every shadow map redrawn.
const MOST_PASSES: u32 = 64;

/// How long the GPU took over one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassTime {
    /// What it drew, such as `terrain`. Each shadow map is a pass, so a frame can have several with one label.
    pub label: &'static str,
    /// From its start to its end.
    pub time: Duration,
}

/// Where the time of one frame went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameTimes {
    /// On the CPU: painting pages, sorting instances, uploading, and recording any shadow maps.
    pub prepare: Duration,
    /// On the CPU: recording the other passes, and finishing the commands.
    pub encode: Duration,
    /// From the submit until the GPU had finished.
    pub submit: Duration,
    /// On the GPU, in order. Uploads are in none of them. `None` unless [timing](crate::Compositor::set_timing) is
    /// on, and the device has timestamps and gave valid ones.
    pub passes: Option<Vec<PassTime>>,
}

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Of the frame that is being recorded.
    labels: Vec<&'static str>,
    /// Of the last frame that the GPU finished.
    latest: Arc<Mutex<Option<Vec<PassTime>>>>,
}

impl Timer {
    /// `None` if the device has no timestamps.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let (label, count) = ("escarp timestamps", 2 * MOST_PASSES);
        let queries = wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Timestamp, count };
        let (bytes, usage) =
            ((count * wgpu::QUERY_SIZE) as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&queries),
            resolved: pipeline::buffer(device, label, bytes, usage),
            labels: Vec::new(),
            latest: Arc::default(),
        })
    }

    /// Forgets any passes of a frame that failed.
    pub fn start_frame(&mut self) {
        self.labels.clear();
    }

    /// What the next pass is to write.
    pub fn writes(&mut self, label: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let index = Some(self.labels.len() as u32).filter(|&index| index < MOST_PASSES)?;
        self.labels.push(label);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }

    /// The times reach [`Self::latest`] at the first submit or poll after the GPU has finished `encoder`.
    pub fn finish_frame(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let (labels, latest) = (std::mem::take(&mut self.labels), self.latest.clone());
        let (count, period) = (2 * labels.len() as u32, gpu.queue.get_timestamp_period());
        let bytes = (count * wgpu::QUERY_SIZE) as usize;
        let read = pipeline::buffer(&gpu.device, "escarp timestamps read", bytes, BufferUsages::MAP_READ);
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &read, 0, read.size());
        encoder.map_buffer_on_submit(&read.clone(), wgpu::MapMode::Read, .., move |_| {
            let ticks = read.get_mapped_range(..).ok().map(|bytes| bytemuck::pod_collect_to_vec(&bytes));
            *latest.lock().unwrap_or_else(PoisonError::into_inner) =
                ticks.and_then(|it| pass_times(&labels, &it, period));
        });
    }

    pub fn latest(&self) -> Option<Vec<PassTime>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A tiling GPU starts a pass before the last has ended. The overlap counts once, for the earlier.
///
/// `None` if any timestamp is invalid. Metal gives 0 for one that it did not write, and all ones for one that failed.
fn pass_times(labels: &[&'static str], ticks: &[[u64; 2]], nanoseconds_a_tick: f32) -> Option<Vec<PassTime>> {
    let mut busy_until = 0;
    let time = |(&label, &[start, end]): (&&'static str, &[u64; 2])| {
        let is_valid = 0 < start && start <= end && end < u64::MAX && nanoseconds_a_tick.is_normal();
        let ticks = end.saturating_sub(start.max(busy_until));
        busy_until = busy_until.max(end);
        let time = Duration::from_nanos((ticks as f64 * f64::from(nanoseconds_a_tick)) as u64);
        is_valid.then_some(PassTime { label, time })
    };
    labels.iter().zip(ticks).map(time).collect()
}

#[test]
fn gaps_and_overlaps_between_passes_are_not_counted() {
    let times = pass_times(&["a", "b", "c", "d"], &[[10, 20], [15, 50], [60, 61], [70, 70]], 2.0).unwrap();
    assert_eq!(times.iter().map(|pass| pass.time.as_nanos()).collect::<Vec<_>>(), [20, 60, 2, 0]);
}

#[test]
fn one_invalid_timestamp_leaves_a_frame_with_no_times() {
    for invalid in [[0, 0], [0, 30], [30, 0], [30, 25], [30, u64::MAX], [u64::MAX; 2]] {
        assert_eq!(pass_times(&["a", "b"], &[[10, 20], invalid], 1.0), None, "{invalid:?}");
    }
    assert_eq!(pass_times(&["a"], &[[10, 20]], 0.0), None);
}
