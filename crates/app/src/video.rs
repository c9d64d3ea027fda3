//! Pipes frames to ffmpeg.

use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use escarp::glam::UVec2;
use escarp_files::PartialFolder;

/// A video that is being encoded. It takes its name only once it is whole.
pub struct Video {
    ffmpeg: Child,
    complaints: std::fs::File,
    partial: PartialFolder,
    path: PathBuf,
}

impl Video {
    pub fn start(path: &Path, size: UVec2, fps: f32) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default().to_lowercase();
        if !["mp4", "mov", "mkv", "webm"].contains(&extension.as_str()) {
            bail!("{}: a video's name must end in .mp4, .mov, .mkv or .webm", path.display());
        }
        let partial = PartialFolder::beside(&path);
        let partial = partial.map_err(|error| anyhow!("cannot write {}: {}", path.display(), error.kind()))?;
        let complaints = tempfile::tempfile()?;
        // Players want an even size, halved chroma, and to be told the colour space.
        let filter = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p";
        let started = Command::new("ffmpeg")
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{}x{}", size.x, size.y), "-framerate", &fps.to_string(), "-i", "-"])
            .args([
                "-vf",
                filter,
                "-colorspace",
                "bt709",
                "-color_primaries",
                "bt709",
                "-color_trc",
                "bt709",
                "-crf",
                "18",
            ])
            // The user's name for it never reaches ffmpeg, which would read options and protocols into it.
            .arg(format!("video.{extension}"))
            .current_dir(partial.path())
            .stdin(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn();
        match started {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("a video needs ffmpeg, which is not on the PATH: install it from ffmpeg.org or a package manager")
            }
            started => Ok(Self { ffmpeg: started.context("cannot start ffmpeg")?, complaints, partial, path }),
        }
    }

    pub fn add(&mut self, pixels: &[[u8; 4]]) -> Result<()> {
        let sent = self.ffmpeg.stdin.as_mut().context("the video is finished")?.write_all(pixels.as_flattened());
        sent.or_else(|error| self.wait().and(Err(error.into())))
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()?;
        let encoded = std::fs::read_dir(self.partial.path())?.next().context("ffmpeg wrote nothing")??;
        self.partial.replace_with(&encoded.path()).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn wait(&mut self) -> Result<()> {
        if self.ffmpeg.wait()?.success() {
            return Ok(());
        }
        let mut said = String::new();
        self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut said))?;
        bail!("ffmpeg failed: {}", said.lines().next().unwrap_or("it gave no reason"))
    }
}

impl Drop for Video {
    /// Stops an unfinished ffmpeg before its folder is removed.
    fn drop(&mut self) {
        self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait()).ok();
    }
}
