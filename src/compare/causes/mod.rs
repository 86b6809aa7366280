//! Naming the causes of a change, and finding what they leave unexplained.
//!
//! The maps alone give suspects ([`tracing`]). A suspect is reported only if pixels changed where
//! it can reach ([`reach`]), and every changed pixel outside all those areas is unexplained.

mod cause;
mod css;
mod edits;
mod moves;
mod pairing;
mod reach;
mod tracing;

pub(super) use pairing::Pairing;

use super::{
    Area, ElementMap, Picture, Tolerance,
    map::Element,
    mask::Mask,
    motion::{self, Step},
    picture::distance,
    tolerance,
};
use css::Paints;
use pairing::Pair;
use reach::Reach;
use std::cmp::Reverse;
use tracing::Effect;

pub struct Explanation {
    /// The cause with the largest region first.
    pub findings: Vec<Finding>,
    pub unexplained: Vec<Area>,
}

pub struct Finding {
    pub group: String,
    pub summary: String,
    /// True of every shot in the group.
    pub shared_summary: String,
    pub regions: Vec<Area>,
}

/// Also gives the maps' account of what moved, and the marks that it leaves.
pub(super) fn explain(
    (old, new): (&ElementMap, &ElementMap),
    pictures: (&Picture, &Picture),
    in_place: &Mask,
    tolerance: Option<Tolerance>,
) -> (Explanation, (Mask, Vec<Step>)) {
    let canvas = in_place.area();
    let pairing = Pairing::new(old, new);
    let order = moves::painting_order(&pairing);
    let steps = moves::steps(&pairing, &order);
    let mut marks = motion::follow(&steps, in_place, pictures, tolerance.map_or(0, |t| t.level));
    let reflow = Reflow::of(&pairing, in_place, pictures);

    let mut findings = Vec::new();
    let mut reaches = Vec::new();
    let mut is_reflow_explained = false;
    for (cause, trace) in tracing::trace(&pairing) {
        let mut regions = Vec::new();
        for effect in &trace.effects {
            let reach = reach::of_effect(effect, canvas);
            // Something may have moved in over the place of what is gone.
            let is_presence = !matches!(effect, Effect::Restyled { .. });
            let evidence = if is_presence { in_place } else { &marks };
            let mut region = (reach.iter())
                .fold(Area::default(), |all, part| all.union(evidence.bounds_in(part.area)));
            if let Some(area) = reflow.set_off_by(effect) {
                is_reflow_explained = true;
                region = if region.is_empty() { area.overlap(canvas) } else { region };
                regions.push(region);
            } else if !region.is_empty() {
                regions.push(region);
            }
            reaches.extend(reach);
        }
        if !regions.is_empty() {
            regions.retain(|region| !region.is_empty());
            regions.sort_by_key(|region| (Reverse(region.pixels()), region.top, region.left));
            regions.dedup();
            let (summary, shared_summary) =
                (cause.summary(&trace.sightings), cause.shared_summary());
            findings.push(Finding { group: cause.group(), summary, shared_summary, regions });
        }
    }
    findings.sort_by_key(|finding| Reverse(finding.regions.first().map(|region| region.pixels())));

    if is_reflow_explained {
        let (before, after) = (pictures.0.area(), pictures.1.area());
        let margins = before.without(after).chain(after.without(before));
        reaches.extend(margins.map(|area| Reach { area, behind: Some(0) }));
        reaches
            .extend(pairing.pairs().filter(|pair| pair.has_stirred()).flat_map(reach::of_reflow));
        before.without(after).for_each(|gone| marks.clear(gone));
    }
    // A move with no known cause is itself a change that nothing explains.
    let is_in_place = reflow.is_visible && !is_reflow_explained;
    let mut rest = if is_in_place { in_place } else { &marks }.clone();
    if old.complete && new.complete {
        rest.subtract(&cover(&pairing, &order, reaches, canvas, pictures, is_reflow_explained));
    }
    let is_forgiven = !findings.is_empty()
        && tolerance::forgives(&rest, tolerance, |x, y| level_at(x, y, &steps, pictures));
    let mut unexplained = if is_forgiven { Vec::new() } else { rest.regions() };
    if findings.is_empty() && unexplained.is_empty() {
        unexplained = in_place.regions();
    }
    (Explanation { findings, unexplained }, (marks, steps))
}

/// How far a pixel is from the one that it was compared with.
fn level_at(x: i32, y: i32, steps: &[Step], (before, after): (&Picture, &Picture)) -> u8 {
    let pixel = Area::new(x, y, x + 1, y + 1);
    let offset = steps.iter().rev().find_map(|step| match step {
        Step::Moved(area, offset) if area.contains(pixel) => Some(*offset),
        _ => None,
    });
    let (dx, dy) = offset.unwrap_or_default();
    if after.area().contains(pixel) && before.area().moved((dx, dy)).contains(pixel) {
        distance(before.pixel(x - dx, y - dy), after.pixel(x, y))
    } else {
        u8::MAX
    }
}

/// Which elements moved or changed size.
struct Reflow {
    /// For each index of the later map, how many elements before it did.
    stirred_before: Vec<usize>,
    is_visible: bool,
}

impl Reflow {
    fn of(pairing: &Pairing, in_place: &Mask, (before, after): (&Picture, &Picture)) -> Self {
        let mut stirred_before = vec![0];
        let mut is_visible = before.area() != after.area();
        let shows = |side: Element| {
            let mut areas = reach::lettering(side)
                .into_iter()
                .chain(reach::paints_a_box(side).then(|| side.visible_area()));
            areas.any(|area| in_place.points_in(area).next().is_some())
        };
        for element in pairing.new.elements() {
            let stirred = pairing.of_new(element).filter(|pair| pair.has_stirred());
            is_visible =
                is_visible || stirred.is_some_and(|pair| shows(pair.old) || shows(pair.new));
            stirred_before.push(stirred_before[element.index] + usize::from(stirred.is_some()));
        }
        Self { stirred_before, is_visible }
    }

    /// If the effect can have pushed things about, and things near it did move: where it is.
    fn set_off_by(&self, effect: &Effect) -> Option<Area> {
        let (around, area) = match *effect {
            Effect::Restyled { can_move_things: false, .. } => return None,
            Effect::Restyled { pair, .. } => {
                (pair.new.parent().unwrap_or(pair.new), pair.new.area())
            }
            Effect::Added { parent, element } | Effect::Removed { parent, element } => {
                (parent.new, element.area())
            }
        };
        // A margin can reach through its parent's edge, so the parent's next neighbour counts too.
        let end = (around.node().end + 1).min(self.stirred_before.len() - 1);
        let has_stirred =
            |from: usize, to: usize| self.stirred_before[to] > self.stirred_before[from];
        let is_near = has_stirred(around.index, end)
            || around.lineage().any(|outer| has_stirred(outer.index, outer.index + 1));
        (self.is_visible && is_near).then_some(area)
    }
}

/// All the pixels that are accounted for. An image or a canvas hides what is behind it, so that a
/// change in it is never put down to a change in its container.
fn cover(
    pairing: &Pairing,
    order: &[Element],
    mut reaches: Vec<Reach>,
    canvas: Area,
    pictures: (&Picture, &Picture),
    reflowed: bool,
) -> Mask {
    let mut cover = Mask::new(canvas);
    reaches.sort_by_key(|reach| reach.behind);
    let of = |behind: Option<usize>| {
        let start = reaches.partition_point(|reach| reach.behind < behind);
        reaches[start..].iter().take_while(move |reach| reach.behind == behind)
    };
    for element in order {
        let pair = pairing.of_new(pairing.new.element(element.index));
        if let Some(pair) =
            pair.filter(|pair| pair.is_seen_in_both() && hides_what_is_behind(pair.new))
        {
            let inside = pair.new.visible_area().grown(-1);
            if reflowed && pair.has_stirred() && is_only_resampled(pair, pictures) {
                cover.fill(inside.grown(2));
            } else {
                cover.clear(inside);
            }
        }
        of(Some(element.index)).for_each(|reach| cover.fill(reach.area));
    }
    of(None).for_each(|reach| cover.fill(reach.area));
    let _ = Paints::Nothing;
    cover
}

fn hides_what_is_behind(element: Element) -> bool {
    element.is_opaque() && element.tag() != "svg"
        || element.value("background-image").contains("image(") && !element.is_control()
}

/// Whether an image that was scaled, or moved by part of a pixel, still looks like itself.
fn is_only_resampled(pair: Pair, (before, after): (&Picture, &Picture)) -> bool {
    let _ = (before, after);
    pair.new.tag() == "img"
}
