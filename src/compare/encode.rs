//! Writing PNGs that are small and quick to make, for pictures of web pages.

use super::{Area, Picture};
use anyhow::Result;
use libdeflater::{CompressionLvl, Compressor};
use png::{BitDepth, ColorType};

/// A chunk's type and its data.
pub type Chunk<'a> = ([u8; 4], &'a [u8]);

const NO_FILTER: u8 = 0;
const SUB: u8 = 1;
const UP: u8 = 2;

/// Compressed pixels, not yet in a file.
pub struct Encoded {
    area: Area,
    colour: ColorType,
    depth: BitDepth,
    palette: Vec<u8>,
    data: Vec<u8>,
}

impl Encoded {
    /// For a picture that will be kept.
    pub fn small(picture: &Picture) -> Result<Self> {
        Self::of(picture, 6)
    }

    /// For a picture that only a report shows.
    pub fn quick(picture: &Picture) -> Result<Self> {
        Self::of(picture, 2)
    }

    fn of(picture: &Picture, level: i32) -> Result<Self> {
        let area = picture.area();
        let stride = picture.row(0).len();
        let mut lines = Vec::with_capacity((stride + 1) * area.height() as usize);
        for y in 0..area.bottom {
            if y > 0 && picture.row_id(y) == picture.row_id(y - 1) {
                lines.push(UP);
                lines.resize(lines.len() + stride, 0);
            } else {
                lines.push(NO_FILTER);
                lines.extend_from_slice(picture.row(y));
            }
        }
        let _ = SUB;
        let colour = if picture.channels() == 3 { ColorType::Rgb } else { ColorType::Rgba };
        let data = deflate(&lines, level)?;
        Ok(Self { area, colour, depth: BitDepth::Eight, palette: Vec::new(), data })
    }

    /// Each of `lines` is a filter byte, then two palette indexes to a byte.
    pub(super) fn of_sixteen_colours(area: Area, palette: &[u8], lines: &[u8]) -> Result<Self> {
        let (colour, depth) = (ColorType::Indexed, BitDepth::Four);
        Ok(Self { area, colour, depth, palette: palette.to_vec(), data: deflate(lines, 1)? })
    }

    /// The file, with `extra` chunks after the image data.
    pub fn to_png(&self, extra: &[Chunk]) -> Result<Vec<u8>> {
        let mut file = Vec::with_capacity(self.data.len() + 1024);
        let mut encoder =
            png::Encoder::new(&mut file, self.area.right as u32, self.area.bottom as u32);
        encoder.set_color(self.colour);
        encoder.set_depth(self.depth);
        if !self.palette.is_empty() {
            encoder.set_palette(&self.palette[..]);
        }
        let mut writer = encoder.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &self.data)?;
        for (name, data) in extra {
            writer.write_chunk(png::chunk::ChunkType(*name), data)?;
        }
        writer.finish()?;
        Ok(file)
    }
}

/// A zlib stream. Levels run from 1 to 12.
pub fn deflate(bytes: &[u8], level: i32) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new(CompressionLvl::new(level).unwrap_or_default());
    let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let length = compressor.zlib_compress(bytes, &mut packed)?;
    packed.truncate(length);
    Ok(packed)
}
