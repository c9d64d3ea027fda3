//! Renders a video in the background, as `escarp render --video` would.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use escarp::{FilmFormat, Gpu};

use crate::render::{Shots, Studio, Subject};
use crate::video::Video;

/// A video that is being rendered. To drop it is to cancel it, which leaves no file.
pub struct Export {
    pub file: PathBuf,
    pub pictures: usize,
    started: Instant,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Default)]
struct Progress {
    done: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Export {
    pub fn start(gpu: &Gpu, subject: Subject, shots: Shots, format: FilmFormat, fps: f32, file: &Path) -> Result<Self> {
        let (mut video, pictures) = (Video::start(file, format.size, fps)?, shots.count());
        let progress = Arc::new(Progress::default());
        let (gpu, shared) = (gpu.clone(), progress.clone());
        let render = move || {
            let mut studio = Studio::new(&gpu, subject, format)?;
            let go_on = || {
                ensure!(!shared.is_cancelled.load(Ordering::Relaxed), "it was cancelled");
                Ok(())
            };
            for index in 0..pictures {
                video.add(&studio.take(&shots, index, 0, go_on)?.0.pixels)?;
                shared.done.store(index + 1, Ordering::Relaxed);
            }
            video.finish()
        };
        Ok(Self {
            file: file.into(),
            pictures,
            started: Instant::now(),
            progress,
            thread: Some(std::thread::spawn(render)),
        })
    }

    /// How many pictures are drawn.
    pub fn done(&self) -> usize {
        self.progress.done.load(Ordering::Relaxed)
    }

    /// `None` until there is a pace to go by.
    pub fn time_left(&self) -> Option<Duration> {
        let done = Some(self.done()).filter(|&done| done > 0)?;
        Some(self.started.elapsed().mul_f64((self.pictures - done) as f64 / done as f64))
    }

    /// Has it stop after the frame that it is drawing.
    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled.load(Ordering::Relaxed)
    }

    /// What to tell the user, once it has ended.
    pub fn poll(&mut self) -> Option<Result<String>> {
        let ended = self.thread.take_if(|thread| thread.is_finished())?.join();
        Some(match ended.unwrap_or_else(|_| Err(anyhow!("it stopped unexpectedly"))) {
            Ok(()) => Ok(format!("Wrote {} pictures to {}", self.pictures, self.file.display())),
            Err(_) if self.is_cancelled() => Ok("Cancelled the video".into()),
            Err(error) => Err(error.context("the video was not rendered")),
        })
    }
}

impl Drop for Export {
    /// Waits, so that neither ffmpeg nor its unfinished file outlives the app.
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
