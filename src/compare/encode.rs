//! Writing PNGs that are small and quick to make, for pictures of web pages.
//!
//! Rows are filtered here because the `png` crate's own choice suits photographs: on text, no
//! filter at all compresses better.

use super::{Area, Picture};
use anyhow::Result;
use indexmap::IndexSet;
use libdeflater::{CompressionLvl, Compressor};
use png::{BitDepth, ColorType};

/// A chunk's type and its data.
pub type Chunk<'a> = ([u8; 4], &'a [u8]);

const NO_FILTER: u8 = 0;
const UP: u8 = 2;
const PAETH: u8 = 4;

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
        Self::of(picture, 7)
    }

    /// For a picture that only a report shows.
    pub fn quick(picture: &Picture) -> Result<Self> {
        Self::of(picture, 2)
    }

    fn of(picture: &Picture, level: i32) -> Result<Self> {
        let mut palette = IndexSet::new();
        let indexed = lines(picture, 1, |y, lines| index_row(picture, y, &mut palette, lines));
        let (colour, palette, lines) = match indexed {
            Some(lines) => (ColorType::Indexed, palette.into_iter().flatten().collect(), lines),
            None => {
                let colour = if picture.channels() == 3 { ColorType::Rgb } else { ColorType::Rgba };
                let filter = |y, lines: &mut Vec<u8>| {
                    filter_row(picture, y, lines);
                    Some(())
                };
                (colour, Vec::new(), lines(picture, picture.channels(), filter).unwrap_or_default())
            }
        };
        let data = deflate(&lines, level)?;
        Ok(Self { area: picture.area(), colour, depth: BitDepth::Eight, palette, data })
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

/// What a PNG compresses. `write` adds each row that is not a repeat, or gives up.
fn lines(
    picture: &Picture,
    bytes_per_pixel: usize,
    mut write: impl FnMut(i32, &mut Vec<u8>) -> Option<()>,
) -> Option<Vec<u8>> {
    let (width, height) = picture.area().size();
    let stride = width as usize * bytes_per_pixel;
    let mut lines = Vec::with_capacity((stride + 1) * height as usize);
    for y in 0..height {
        if y > 0 && picture.row_id(y) == picture.row_id(y - 1) {
            lines.push(UP);
            lines.resize(lines.len() + stride, 0);
        } else {
            write(y, &mut lines)?;
        }
    }
    Some(lines)
}

/// Gives up on transparency, and at the 257th colour.
fn index_row(
    picture: &Picture,
    y: i32,
    palette: &mut IndexSet<[u8; 3]>,
    lines: &mut Vec<u8>,
) -> Option<()> {
    if picture.channels() != 3 {
        return None;
    }
    lines.push(NO_FILTER);
    for run in picture.row(y).as_chunks().0.chunk_by(|a, b| a == b) {
        let index = u8::try_from(palette.insert_full(run[0]).0).ok()?;
        lines.resize(lines.len() + run.len(), index);
    }
    Some(())
}

/// Text compresses best as it is, since its letters repeat. Photographs need a filter.
fn filter_row(picture: &Picture, y: i32, lines: &mut Vec<u8>) {
    let (row, step) = (picture.row(y), picture.channels());
    if y == 0 || !is_photographic(row, picture.row(y - 1), step) {
        lines.push(NO_FILTER);
        return lines.extend_from_slice(row);
    }
    let above = picture.row(y - 1);
    lines.push(PAETH);
    lines.extend(row[..step].iter().zip(above).map(|(here, up)| here.wrapping_sub(*up)));
    let neighbours = row.iter().zip(&above[step..]).zip(above);
    lines.extend(
        row[step..]
            .iter()
            .zip(neighbours)
            .map(|(here, ((&left, &up), &corner))| here.wrapping_sub(paeth(left, up, corner))),
    );
}

/// Whether gentle steps between neighbours outnumber hard edges.
fn is_photographic(row: &[u8], above: &[u8], step: usize) -> bool {
    let (mut gentle, mut hard) = (0_u32, 0_u32);
    for ((&here, &left), &up) in row[step..].iter().zip(row).zip(&above[step..]) {
        let rise = here.abs_diff(left);
        gentle += u32::from((rise > 0) & (rise < 12) & (here != up));
        hard += u32::from(rise >= 24);
    }
    gentle > hard.max(60)
}

/// The PNG standard's predictor: whichever neighbour is nearest to `left + up - corner`.
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (across, down) = (i16::from(left) - i16::from(corner), i16::from(up) - i16::from(corner));
    let (to_left, to_up, to_corner) = (down.abs(), across.abs(), (across + down).abs());
    if to_left <= to_up.min(to_corner) {
        left
    } else if to_up <= to_corner {
        up
    } else {
        corner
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
