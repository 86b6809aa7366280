//! Laying the reaches of all causes over each other, to see which changed pixels are left.
//!
//! An image or a canvas hides what is behind it, so that a change in it is never put down to a
//! change in its container. Its own pixels have to show that nothing else happened.

use super::{
    css,
    pairing::{Pair, Pairing},
    reach::{self, Depth, Reach},
};
use crate::compare::{
    Area, Picture,
    map::Element,
    mask::Mask,
    picture::{distance, each_difference},
};

/// A scaled image is compared as a grid of up to this many squares a side,
const GRID: i32 = 8;
/// each of at least this many pixels a side.
const SQUARE: i32 = 16;
/// How far sampling an image afresh may take a square's mean colour, or an odd pixel.
const RESAMPLING_LEVEL: u8 = 16;
/// What rounding adds when a colour is blended twice.
const BLEND_LEVEL: f32 = 2.0;

pub struct Cover<'a, 'p> {
    pub pairing: &'p Pairing<'a>,
    pub pictures: (&'p Picture, &'p Picture),
    pub level: u8,
    pub explains_reflow: bool,
}

impl<'a> Cover<'a, '_> {
    /// Leaves in `rest` what is not accounted for. `order` is the later map from back to front.
    pub fn remove_from(&self, rest: &mut Mask, order: &[Element<'a>], mut reaches: Vec<Reach>) {
        let mut cover = Mask::new(rest.area());
        reaches.sort_by_key(|reach| reach.depth);
        let lay = |cover: &mut Mask, depth: Depth| {
            let start = reaches.partition_point(|reach| reach.depth < depth);
            let here = reaches[start..].iter().take_while(|reach| reach.depth == depth);
            here.for_each(|reach| cover.fill(reach.area));
        };
        for &element in order {
            lay(&mut cover, Depth::Under(element.index));
            if let Some(pair) = self
                .pairing
                .of_new(element)
                .filter(|pair| pair.is_seen_in_both() && reach::hides_what_is_behind(element))
            {
                self.check_image(pair, &mut cover, rest);
            }
            lay(&mut cover, Depth::Over(element.index));
        }
        lay(&mut cover, Depth::Front);
        rest.subtract(&cover);
    }

    /// Takes an image out of `cover`, unless its pixels are what they should be.
    fn check_image(&self, pair: Pair, cover: &mut Mask, rest: &mut Mask) {
        let element = pair.new;
        let is_resized = pair.old.area().size() != element.area().size();
        // A drawing that refers to nothing else is known by its markup.
        let is_known = element.tag() == "svg"
            && !element.is_opaque()
            && pair.old.content() == element.content();
        // A background is cropped afresh when its box changes, so there is no comparing it.
        if is_known || (is_resized && !reach::is_embedded(element)) {
            return;
        }
        let inside = interior(pair);
        let has_moved = self.explains_reflow && pair.has_stirred();
        if has_moved {
            cover.fill(element.visible_area().grown(1));
        }
        let is_as_it_should_be = match is_resized {
            true => has_moved && element.tag() == "img" && self.looks_the_same(pair),
            false => {
                self.is_only_blended_anew(pair, inside)
                    || (has_moved && self.is_only_resampled(pair, inside))
            }
        };
        if !is_as_it_should_be {
            cover.clear(inside);
            // After a reflow, `rest` has lost its faint marks and those that match in place.
            if self.explains_reflow && reach::is_embedded(element) {
                rest.compare(self.pictures, inside, pair.offset(), self.level);
            }
        }
    }

    /// Calls `found` with the old and new colour of each pixel of `inside` that differs.
    fn each_change(&self, pair: Pair, inside: Area, mut found: impl FnMut(&[u8], &[u8])) {
        let ((before, after), (dx, dy)) = (self.pictures, pair.offset());
        let inside = inside.overlap(after.area()).overlap(before.area().moved((dx, dy)));
        let channels = after.channels();
        for (old, new) in before.spans(inside.moved((-dx, -dy))).zip(after.spans(inside)) {
            each_difference((old, new), channels, self.level, |x| {
                found(&old[x * channels..][..channels], &new[x * channels..][..channels]);
            });
        }
    }

    /// A scaled image in a new place is off by a little, in a few of its rows.
    fn is_only_resampled(&self, pair: Pair, inside: Area) -> bool {
        let (mut count, mut most) = (0, 0);
        self.each_change(pair, inside, |old, new| {
            (count, most) = (count + 1, most.max(distance(old, new)))
        });
        count == 0
            || (pair.new.tag() != "canvas"
                && most <= RESAMPLING_LEVEL
                && count * 5 <= inside.pixels())
    }

    /// Whether another opacity, or another colour behind its transparent parts, is all that changed.
    fn is_only_blended_anew(&self, pair: Pair, inside: Area) -> bool {
        let mut lineage = pair.new.lineage().filter_map(|outer| self.pairing.of_new(outer));
        let opacity = |side: Element| side.value("opacity").parse().unwrap_or(1.0_f32);
        let faded = lineage.find(|outer| outer.differs_in("opacity"));
        let fade = faded.map_or(1.0, |faded| opacity(faded.new) / opacity(faded.old));
        let beneath = faded.and_then(|faded| faded.new.parent()).map_or([255.0; 3], colour_behind);
        let (was, is) = (colour_behind(pair.old), colour_behind(pair.new));
        let swap = [0, 1, 2].map(|channel| is[channel] - was[channel]);
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let mut is_so = faded.is_some() || was != is;
        if is_so {
            self.each_change(pair, inside, |old, new| {
                let expected = |channel: usize| {
                    beneath[channel] + (f32::from(old[channel]) - beneath[channel]) * fade
                };
                let surplus = [0, 1, 2].map(|channel| f32::from(new[channel]) - expected(channel));
                let share = (dot(surplus, swap) / dot(swap, swap).max(1.0)).clamp(0.0, 1.0);
                is_so &= (0..3)
                    .all(|channel| (surplus[channel] - share * swap[channel]).abs() <= BLEND_LEVEL);
            });
        }
        is_so
    }

    /// Whether an image that is drawn at another size is still the same image.
    fn looks_the_same(&self, pair: Pair) -> bool {
        let (width, height) = pair.new.area().size();
        let (columns, rows) = ((width / SQUARE).clamp(1, GRID), (height / SQUARE).clamp(1, GRID));
        let mean = |side: Element, picture: &Picture, column: i32, row: i32| {
            let area = side.area();
            let x = |column| area.left + area.width() * column / columns;
            let y = |row| area.top + area.height() * row / rows;
            let square = Area::new(x(column), y(row), x(column + 1), y(row + 1));
            picture.mean(square).filter(|_| side.visible_area().contains(square))
        };
        (0..columns * rows).map(|index| (index % columns, index / columns)).all(|(column, row)| {
            let means = mean(pair.old, self.pictures.0, column, row).zip(mean(
                pair.new,
                self.pictures.1,
                column,
                row,
            ));
            means.is_none_or(|(old, new)| distance(&old, &new) <= RESAMPLING_LEVEL)
        })
    }
}

fn colour_behind(element: Element) -> [f32; 3] {
    let colour =
        element.lineage().find_map(|outer| css::solid_colour(outer.value("background-color")));
    colour.unwrap_or([255; 3]).map(f32::from)
}

/// The part that both sides show, less the rim, where the backdrop shows through or a curve is
/// smoothed.
fn interior(pair: Pair) -> Area {
    let area = pair.new.visible_area();
    let is_same_size = pair.old.area().size() == pair.new.area().size();
    let area = if is_same_size {
        area.overlap(pair.old.visible_area().moved(pair.offset()))
    } else {
        area
    };
    area.grown(-reach::rim(pair.old).max(reach::rim(pair.new)))
}
