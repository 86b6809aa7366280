//! The diff image: a pale copy of the later picture, with the changes dark and framed.
//!
//! Every mark has a shape or a darkness of its own, so it reads without colour.

use super::{Area, Encoded, Picture, mask::Mask, motion::Shift};
use anyhow::Result;

/// Four greys for the page, then the colours named below.
const PALETTE: [[u8; 3]; 8] = [
    [200, 203, 208],
    [218, 221, 225],
    [237, 239, 241],
    [255, 255, 255],
    [200, 0, 90],
    [20, 20, 30],
    [40, 100, 200],
    [150, 155, 165],
];
const PAPER: u8 = 3;
const CHANGED: u8 = 4;
const FRAME: u8 = 5;
const MOVED: u8 = 6;
const HATCHING: u8 = 7;

/// Frames stand this far off, so that a change of one pixel can be found.
const FRAME_GAP: i32 = 5;
const MOST_FRAMES: usize = 200;
/// The width of the striped bar beside what moved.
const BAR: i32 = 6;

pub fn draw(after: &Picture, marks: &Mask, regions: &[Area], shifts: &[Shift]) -> Result<Vec<u8>> {
    let canvas = marks.area();
    let mut frames = Mask::new(canvas);
    for region in regions.iter().take(MOST_FRAMES) {
        let inner = region.grown(FRAME_GAP);
        inner.grown(2).without(inner).for_each(|side| frames.fill(side));
    }
    let mut page = Row::new(canvas);
    let mut row = Row::new(canvas);
    let mut lines = Vec::with_capacity((page.0.len() + 1) * canvas.height() as usize);
    for y in 0..canvas.bottom {
        let is_inside = y < after.area().bottom;
        if is_inside && (y == 0 || after.row_id(y) != after.row_id(y - 1)) {
            page.fade(after.row(y), after.channels());
        }
        row.0.copy_from_slice(&page.0);
        row.paint(marks.row(y), CHANGED);
        for x in if is_inside { after.area().right } else { 0 }..canvas.right {
            row.set(x, if (x + y) % 12 < 2 { HATCHING } else { PAPER });
        }
        for shift in shifts.iter().filter(|shift| (shift.area.top..shift.area.bottom).contains(&y))
        {
            for x in shift.area.left..shift.area.right.min(shift.area.left + BAR) {
                row.set(x, if y % 8 < 4 { MOVED } else { PAPER });
            }
        }
        row.paint(frames.row(y), FRAME);
        lines.push(0);
        lines.extend_from_slice(&row.0);
    }
    Encoded::of_sixteen_colours(canvas, PALETTE.as_flattened(), &lines)?.to_png(&[])
}

/// Palette indexes, two to a byte.
struct Row(Vec<u8>);

impl Row {
    fn new(canvas: Area) -> Self {
        Self(vec![0; (canvas.width() as usize).div_ceil(2)])
    }

    fn set(&mut self, x: i32, colour: u8) {
        let byte = &mut self.0[x as usize / 2];
        *byte = if x % 2 == 0 { *byte & 0x0f | colour << 4 } else { *byte & 0xf0 | colour };
    }

    fn paint(&mut self, words: &[u64], colour: u8) {
        for (column, mut word) in words.iter().copied().enumerate() {
            if word == u64::MAX {
                self.0[column * 32..][..32].fill(colour << 4 | colour);
                continue;
            }
            while word != 0 {
                self.set(column as i32 * 64 + word.trailing_zeros() as i32, colour);
                word &= word - 1;
            }
        }
    }

    /// Green alone is near enough to brightness for a backdrop.
    fn fade(&mut self, pixels: &[u8], channels: usize) {
        let grey =
            |pixel: &[u8]| if channels == 4 && pixel[3] < 128 { PAPER } else { pixel[1] >> 6 };
        let pairs = pixels.chunks_exact(channels * 2);
        if let odd @ [_, ..] = pairs.remainder() {
            self.0[pairs.len()] = grey(odd) << 4;
        }
        for (byte, pair) in self.0.iter_mut().zip(pairs) {
            *byte = grey(pair) << 4 | grey(&pair[channels..]);
        }
    }
}
