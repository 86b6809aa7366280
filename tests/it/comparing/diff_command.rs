//! `stillframe diff`.

use super::canvas::{Canvas, claiming};
use crate::support::Project;
use std::fs;

fn holding(a: &Canvas, b: &Canvas) -> Project {
    let project = Project::empty();
    project.write("a.png", a.png());
    project.write("b.png", b.png());
    project
}

#[test]
fn pictures_that_match_give_0_and_no_diff_image() {
    let blank = Canvas::blank(50, 50);
    for other in [blank.clone(), blank.clone().with([9, 9, 1, 1], [252; 3])] {
        let project = holding(&blank, &other);
        project.call(&["diff", "a.png", "b.png", "--out", "d.png"]).exits(0).says("same");
        assert!(!project.path("d.png").exists());
    }
}

#[test]
fn a_change_gives_1_and_is_dark_and_framed_in_the_diff_image() {
    let blank = Canvas::blank(101, 60);
    let project = holding(&blank, &blank.clone().with([40, 20, 6, 4], [250; 3]));
    (project.call(&["diff", "a.png", "b.png", "--out", "d.png"]).exits(1))
        .says("24 pixels in 1 region")
        .says("6x4 at x=40, y=20");

    let greys = image::open(project.path("d.png")).unwrap().to_luma8();
    let is_dark = |x, y| greys[(x, y)].0[0] < 128;
    assert!(is_dark(40, 20) && is_dark(45, 23), "the change");
    assert!(!is_dark(39, 20) && !is_dark(46, 23) && !is_dark(100, 59), "the page");
    assert!(is_dark(34, 20) && is_dark(42, 14), "the frame");
}

#[test]
fn the_diff_image_has_room_for_both_pictures() {
    let project = holding(&Canvas::written(90, 40), &Canvas::written(70, 55));
    project
        .call(&["diff", "a.png", "b.png", "--out", "d.png"])
        .exits(1)
        .says("size 90x40 to 70x55");
    assert_eq!(image::image_dimensions(project.path("d.png")).unwrap(), (90, 55));
}

#[test]
fn flags_set_a_tolerance() {
    let blank = Canvas::blank(100, 100);
    let project = holding(&blank, &blank.clone().with([0, 0, 10, 10], [235; 3]));
    for (flags, code) in [(["--pixels", "1%"], 0), (["--pixels", "99"], 1), (["--level", "20"], 0)]
    {
        project.call(&[&["diff", "a.png", "b.png"], &flags[..]].concat()).exits(code);
    }
}

#[test]
fn any_trouble_gives_2_and_names_the_file() {
    let project = holding(&Canvas::blank(9, 9), &Canvas::written(9, 30));
    project.write("text.png", "hello");
    project.write("huge.png", claiming(60_000, 60_000));
    project.write("hollow.png", claiming(9, 9));
    project.call(&["diff", "a.png", "gone.png"]).exits(2).says("no file gone.png");
    project.call(&["diff", "text.png", "text.png"]).exits(2).says("text.png").says("not a PNG");
    project.call(&["diff", "a.png", "huge.png"]).exits(2).says("huge.png").says("over the limit");
    project.call(&["diff", "hollow.png", "a.png"]).exits(2).says("hollow.png");
    project.call(&["diff", "a.png", "b.png", "--out", "no/d.png"]).exits(2).says("cannot write");

    project.call(&["diff", "a.png", "b.png", "--out", "./a.png"]).exits(2).says("overwrite");
    assert_eq!(fs::read(project.path("a.png")).unwrap(), Canvas::blank(9, 9).png());
}
