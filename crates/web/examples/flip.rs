//! `flip REFERENCE PICTURE` prints their mean FLIP error, for the browser's tests.

use std::error::Error;

use nv_flip::{FlipImageRgb8, FlipPool};

fn main() -> Result<(), Box<dyn Error>> {
    let pictures = std::env::args_os().skip(1).map(|path| Ok(image::open(path)?.into_rgb8()));
    let pictures = pictures.collect::<image::ImageResult<Vec<_>>>()?;
    let [reference, picture] = &pictures[..] else { return Err("usage: flip REFERENCE PICTURE".into()) };
    if reference.dimensions() != picture.dimensions() {
        return Err("the pictures differ in size".into());
    }
    let [reference, picture] = [reference, picture].map(|it| FlipImageRgb8::with_data(it.width(), it.height(), it));
    let errors = nv_flip::flip(reference, picture, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    println!("{}", FlipPool::from_image(&errors).mean());
    Ok(())
}
