//! Content that only moved is told apart from content that changed, from pixels alone.

use super::canvas::{Canvas, seeded};
use proptest::prelude::*;
use stillframe::compare::{Area, Difference, Picture};

const GOLD: [u8; 3] = [255, 200, 0];

fn between(before: &Canvas, after: &Canvas) -> Difference {
    let [before, after] = [before, after].map(|canvas| Picture::decode(&canvas.png()).unwrap());
    Difference::between(before, after, None, None).unwrap()
}

#[test]
fn a_banner_is_marked_and_the_rest_is_said_to_have_moved() {
    let page = Canvas::written(200, 300);
    let difference = between(&page, &page.with_band(60, 40, GOLD));
    assert_eq!(difference.regions, [Area::new(0, 60, 200, 100)]);
    assert_eq!(difference.shifts_in_words(), ["everything below y=60 moved down 40 px"]);
}

#[test]
fn a_change_in_what_moved_is_still_marked() {
    let page = Canvas::written(200, 300);
    let after = page.with_band(60, 40, GOLD).with([50, 220, 9, 5], [0, 0, 255]);
    assert_eq!(between(&page, &after).regions[1..], [Area::new(50, 220, 59, 225)]);
}

#[test]
fn a_line_shows_where_a_banner_was_taken_out() {
    let page = Canvas::written(200, 300);
    let difference = between(&page.with_band(70, 40, GOLD), &page);
    assert_eq!(difference.regions, [Area::new(0, 69, 200, 71)]);
    assert_eq!(difference.shifts_in_words(), ["everything below y=110 moved up 40 px"]);
}

#[test]
fn a_sidebar_that_stays_put_does_not_hide_the_shift() {
    let page = Canvas::written(200, 300).with([60, 240, 140, 60], [255; 3]);
    let pushed = page.with_band(20, 40, GOLD);
    let after = Canvas(image::RgbImage::from_fn(
        200,
        300,
        |x, y| if x < 60 { &page } else { &pushed }.0[(x, y)],
    ));
    assert_eq!(between(&page, &after).regions, [Area::new(60, 20, 200, 60)]);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn pictures_that_differ_always_have_a_region_inside_the_diff_image(
        sizes in [(1..80u32, 1..120u32), (1..80u32, 1..120u32)],
        same_width: bool,
        (at, band) in (0..120u32, 0..30u32),
        patch in [0..80u32, 0..120u32, 0..9u32, 0..9u32],
    ) {
        let before = Canvas::written(sizes[0].0, sizes[0].1);
        let after = Canvas::written(sizes[usize::from(!same_width)].0, sizes[1].1);
        let after = after.with_band(at.min(sizes[1].1), band, GOLD).with(patch, [0, 0, 255]);
        let difference = between(&before, &after);
        let (width, height) = Canvas::from_png(&difference.draw().unwrap()).0.dimensions();
        prop_assert_eq!(height, before.0.height().max(after.0.height()));
        prop_assert_eq!(difference.regions.is_empty(), before == after);
        let whole = Area::new(0, 0, width as i32, height as i32);
        prop_assert!(difference.regions.iter().all(|region| whole.contains(*region)));
    }
}
