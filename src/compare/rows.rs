//! Finding vertical shifts from pixels alone, by lining up rows as a text diff lines up lines.

use super::{Area, Picture, motion::Step, picture::each_difference};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::ops::Range;

/// Fewer distinct rows in a row than this may agree by chance.
const LEAST_RUNS: usize = 6;
/// The height of the line that marks where rows were taken out.
const SEAM: i32 = 2;

/// Rows of the later picture that the earlier one has `shift` rows higher.
struct Anchor {
    rows: Range<i32>,
    shift: i32,
}

/// Lines up the part in `changed`, which holds every difference. Looking at its columns only keeps
/// a sidebar that stayed put from hiding the shift beside it.
pub fn align((before, after): (&Picture, &Picture), changed: Area) -> Vec<Step> {
    let columns = changed.left..changed.right.min(before.area().right).min(after.area().right);
    let [old_end, new_end] =
        [before, after].map(|picture| picture.area().bottom.min(changed.bottom));
    if columns.is_empty() {
        return Vec::new();
    }
    let old = runs(before, changed.top..old_end, &columns);
    let mut anchors = anchors(&old, &runs(after, changed.top..new_end, &columns));
    if anchors.is_empty() && old_end == new_end {
        return Vec::new();
    }
    anchors.push(Anchor { rows: new_end..new_end, shift: new_end - old_end });

    let cost = |y: i32, shift: i32| {
        let mut count = 0;
        let rows = (before.span(y - shift, columns.clone()), after.span(y, columns.clone()));
        each_difference(rows, after.channels(), 0, |_| count += 1);
        count
    };
    let band = |top, bottom| Area::new(columns.start, top, columns.end, bottom);
    let mut steps = vec![Step::Uncovered(band(new_end, old_end))];
    // The band that is being gathered starts at `top`, and is anchored down to `sure`.
    let (mut top, mut sure, mut shift) = (changed.top, changed.top, 0);
    for next in anchors {
        if next.shift != shift {
            // Between two anchors, change over at the row that leaves the least difference.
            let inserted = (next.shift - shift).max(0);
            let (mut split, mut best, mut balance) = (sure, 0_i64, 0);
            for y in sure..next.rows.start - inserted {
                balance += cost(y, shift) - cost(y + inserted, next.shift);
                if balance < best {
                    (split, best) = (y + 1, balance);
                }
            }
            steps.push(Step::Moved(band(top, split), (0, shift)));
            steps.push(Step::Changed(band(
                split,
                split + inserted.max(SEAM * i32::from(inserted == 0)),
            )));
            (top, shift) = (split + inserted, next.shift);
        }
        sure = next.rows.end;
    }
    steps.push(Step::Moved(band(top, new_end), (0, shift)));
    steps.sort_by_key(|step| matches!(step, Step::Changed(_)));
    steps
}

/// Stretches of equal rows: a hash of each, and the rows that it covers.
struct Runs {
    hashes: Vec<u32>,
    rows: Vec<Range<i32>>,
}

fn runs(picture: &Picture, rows: Range<i32>, columns: &Range<i32>) -> Runs {
    let mut runs = Runs { hashes: Vec::new(), rows: Vec::new() };
    for y in rows {
        let span = picture.span(y, columns.clone());
        match runs.rows.last_mut() {
            Some(run)
                if picture.row_id(y) == picture.row_id(y - 1)
                    || span == picture.span(y - 1, columns.clone()) =>
            {
                run.end = y + 1;
            }
            // A collision costs only a worse guess: the pixels are compared afterwards.
            _ => {
                runs.hashes.push(crc32fast::hash(span));
                runs.rows.push(y..y + 1);
            }
        }
    }
    runs
}

fn anchors(old: &Runs, new: &Runs) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old.hashes, &new.hashes) {
        let DiffOp::Equal { old_index, new_index, len } = operation else { continue };
        let pairs: Vec<_> = (old.rows[old_index..].iter().zip(&new.rows[new_index..]))
            .take(len)
            .filter(|(old, new)| old.len() == new.len())
            .map(|(old, new)| Anchor { rows: new.clone(), shift: new.start - old.start })
            .collect();
        for stretch in pairs.chunk_by(|a, b| a.shift == b.shift) {
            if let [first, .., last] = stretch
                && stretch.len() >= LEAST_RUNS
            {
                anchors.push(Anchor { rows: first.rows.start..last.rows.end, shift: first.shift });
            }
        }
    }
    anchors
}
