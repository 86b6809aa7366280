//! The diff image: a pale copy of the later picture, with the changes dark and framed.
//!
//! Every mark has a shape or a darkness of its own, so it reads without colour.

use super::{Area, Encoded, Picture, mask::Mask, motion::Shift};
use anyhow::Result;

/// The page in four greys, the colours named below, and the page again in four dark reds.
const PALETTE: [[u8; 3]; 12] = [
    [186, 190, 197],
    [208, 211, 217],
    [232, 234, 238],
    [255, 255, 255],
    [20, 20, 30],
    [40, 100, 200],
    [150, 155, 165],
    [0, 0, 0],
    [90, 0, 40],
    [135, 0, 60],
    [180, 0, 80],
    [220, 20, 100],
];
const PAPER: u8 = 3;
const FRAME: u8 = 4;
const MOVED: u8 = 5;
const HATCHING: u8 = 6;
/// Added to a grey, it gives the matching red.
const CHANGED: u8 = 8;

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
    let bar = shifts.iter().map(|shift| shift.area.left).min().unwrap_or(0);
    let mut page = Row::new(canvas);
    let mut row = Row::new(canvas);
    let mut lines = Vec::with_capacity((page.0.len() + 1) * canvas.height() as usize);
    for y in 0..canvas.bottom {
        let is_inside = y < after.area().bottom;
        if is_inside && (y == 0 || after.row_id(y) != after.row_id(y - 1)) {
            page.fade(after.row(y), after.channels());
        }
        row.0.copy_from_slice(&page.0);
        row.redden(marks.row(y));
        for x in if is_inside { after.area().right } else { 0 }..canvas.right {
            row.set(x, if (x + y) % 12 < 2 { HATCHING } else { PAPER });
        }
        if shifts.iter().any(|shift| (shift.area.top..shift.area.bottom).contains(&y)) {
            for x in bar..canvas.right.min(bar + BAR) {
                row.set(x, if y % 8 < 4 { MOVED } else { PAPER });
            }
        }
        for (x, _) in frames.points_in(Area { top: y, bottom: y + 1, ..canvas }) {
            row.set(x, FRAME);
        }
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

    fn redden(&mut self, words: &[u64]) {
        for (&word, bytes) in
            words.iter().zip(self.0.chunks_mut(32)).filter(|(word, _)| **word != 0)
        {
            for (index, byte) in bytes.iter_mut().enumerate() {
                *byte |= [0, CHANGED << 4, CHANGED, CHANGED << 4 | CHANGED]
                    [(word >> (index * 2)) as usize & 3];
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
