//! Lays the pictures of frames over the picture of their page. `scripts/frames.js` says why.

use image::{
    ImageFormat, ImageReader, ImageResult, RgbImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
    imageops,
};
use std::io::Cursor;

pub struct Patch {
    pub x: i64,
    pub y: i64,
    pub png: Vec<u8>,
}

pub fn apply(page: &[u8], patches: &[Patch]) -> ImageResult<Vec<u8>> {
    let mut picture = decode(page)?;
    for patch in patches {
        imageops::replace(&mut picture, &decode(&patch.png)?, patch.x, patch.y);
    }
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut png,
        CompressionType::Fast,
        FilterType::Up,
    ))?;
    Ok(png)
}

fn decode(png: &[u8]) -> ImageResult<RgbImage> {
    let mut reader = ImageReader::with_format(Cursor::new(png), ImageFormat::Png);
    // Its size has been checked already.
    reader.no_limits();
    Ok(reader.decode()?.into_rgb8())
}
