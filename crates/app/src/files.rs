//! Writes pictures and reports, each whole or not at all, and tells the terminal of it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use escarp::glam::UVec2;
use escarp::heightmap::is_own_export;
use escarp::stream::hide_secrets;

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    escarp_files::replace(path, |file| contents(file)).with_context(|| format!("cannot write {}", path.display()))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}

/// Checks that files can be made in `folder`, and whatever else needs it to exist. Leaves it as it was, or absent.
pub fn try_folder(folder: &Path, check: impl FnOnce() -> Result<()>) -> Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    make_folder(folder)?;
    let tried = tempfile::tempfile_in(folder).with_context(|| format!("cannot write in {}", folder.display()));
    let checked = tried.map(drop).and_then(|()| check());
    missing.into_iter().for_each(|made| drop(std::fs::remove_dir(made)));
    checked
}

/// Fails for a PNG or TIFF that Escarp did not write, which is more likely an input that was named by mistake.
pub fn check_is_own(path: &Path) -> Result<()> {
    let is_picture =
        path.extension().is_some_and(|it| ["png", "tif", "tiff"].iter().any(|kind| it.eq_ignore_ascii_case(kind)));
    let is_foreign = is_picture && path.metadata().is_ok_and(|file| file.len() > 0) && !is_own_export(path);
    ensure!(!is_foreign, "{} was not written by Escarp: give another name, or --force to replace it", path.display());
    Ok(())
}

/// `pixels` are sRGB, top row first. Their alpha is dropped.
pub fn write_png(path: &Path, size: UVec2, pixels: &[[u8; 4]]) -> Result<()> {
    let colours: Vec<_> = pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    write(path, |file| {
        let mut encoder = png::Encoder::new(file, size.x, size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk("Software".into(), "Escarp".into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(colours.as_flattened())?;
        Ok(writer.finish()?)
    })
}

/// A greyscale portable float map. `values` are top row first, though the format stores the bottom first.
pub fn write_pfm(path: &Path, size: UVec2, values: &[f32]) -> Result<()> {
    write(path, |file| {
        // The sign of the scale gives the byte order.
        write!(file, "Pf\n{} {}\n{}\n", size.x, size.y, if cfg!(target_endian = "little") { "-1.0" } else { "1.0" })?;
        Ok(values.chunks(size.x as usize).rev().try_for_each(|row| file.write_all(bytemuck::cast_slice(row)))?)
    })
}

/// The first of `stem-1.extension`, `stem-2.extension`... that does not exist.
pub fn unused_name(stem: impl AsRef<Path>, extension: &str) -> PathBuf {
    let name = |number: u64| {
        let mut name = stem.as_ref().as_os_str().to_owned();
        name.push(format!("-{number}.{extension}"));
        PathBuf::from(name)
    };
    (1..).map(name).find(|name| !name.exists()).unwrap_or_default()
}

/// Prints a line to the standard error, if the terminal is still there, and without any URL's credentials.
pub fn warn(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "escarp: {}", hide_secrets(&line.to_string()));
}

/// Prints a line. A reader that has gone, as `head` does, is no failure, where `println!` would panic.
pub fn say(line: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the standard output"),
        _ => Ok(()),
    }
}

/// A bar on the terminal, if there is one.
pub fn progress(steps: usize) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{wide_bar} {percent}% {eta}").expect("the template is valid");
    indicatif::ProgressBar::new(steps as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// A line on the terminal, if there is one, that says what is being done.
pub fn status() -> indicatif::ProgressBar {
    indicatif::ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear)
}

/// Shows a bar from when it is first told a share, from 0 to 1, until it is dropped.
pub fn share_done() -> impl Fn(f32) + Send + Sync {
    const STEPS: f32 = 1000.0;
    let bar = std::sync::OnceLock::new();
    move |share| bar.get_or_init(|| progress(STEPS as usize)).set_position((share * STEPS) as u64)
}
