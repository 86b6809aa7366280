//! Pictures drawn by hand, for tests that need no browser.

use image::{ImageFormat, Rgb, RgbImage};
use proptest::test_runner::{Config, RngSeed};
use std::io::Cursor;

pub const WHITE: [u8; 3] = [255; 3];

#[derive(Clone, Debug, PartialEq)]
pub struct Canvas(pub RgbImage);

impl Canvas {
    pub fn blank(width: u32, height: u32) -> Self {
        Self(RgbImage::from_pixel(width, height, Rgb(WHITE)))
    }

    /// Lines of marks that never repeat, with gaps between them, like text.
    pub fn written(width: u32, height: u32) -> Self {
        Self(RgbImage::from_fn(width, height, |x, y| {
            let is_ink = y % 20 >= 8 && (x * 31 + y * y * 17 + x * y) % 97 < 20;
            Rgb(if is_ink { [30; 3] } else { WHITE })
        }))
    }

    pub fn from_png(png: &[u8]) -> Self {
        Self(image::load_from_memory(png).unwrap().to_rgb8())
    }

    pub fn with(mut self, [x, y, width, height]: [u32; 4], colour: [u8; 3]) -> Self {
        let patch = RgbImage::from_pixel(width, height, Rgb(colour));
        image::imageops::replace(&mut self.0, &patch, x.into(), y.into());
        self
    }

    /// Taller, by a band of `colour` put in at `y`.
    pub fn with_band(&self, y: u32, height: u32, colour: [u8; 3]) -> Self {
        Self(RgbImage::from_fn(self.0.width(), self.0.height() + height, |x, row| match row {
            _ if row < y => self.0[(x, row)],
            _ if row < y + height => Rgb(colour),
            _ => self.0[(x, row - height)],
        }))
    }

    pub fn png(&self) -> Vec<u8> {
        png_of(self.0.clone())
    }
}

pub fn png_of(picture: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A PNG that claims a size, and has a few bytes of pixels.
pub fn claiming(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, width, height).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c, 3, 0, 0, 0, 0, 1]).unwrap();
    drop(writer);
    file
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
