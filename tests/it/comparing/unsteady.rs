//! An unstable shot names the element to mask.

use crate::support::{Project, Site};
use axum::http::Response;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Pages in which `#` stands for the number of the load, and the selector that each must give.
const CASES: [(&str, &str, &str); 5] = [
    (
        "text",
        "<h1>Shop</h1><p>Visitor <span id=count style='display:inline-block;width:40px'>#</span>",
        "#count",
    ),
    ("twins", "<ul class=feed><li hidden>Gone<li>One<li>Load #<li>Three</ul>", "li:nth-child(3)"),
    ("odd-names", "<p class='w-1/2 md:x c# ad' id=r#>Offer #</p><p>Other", "p.ad"),
    (
        "canvas",
        "<div><canvas class=chart></canvas></div><script>document.querySelector('canvas').getContext('2d').fillRect(#*9,9,5,5)</script>",
        "canvas.chart",
    ),
    (
        "shadow",
        "<x-clock style='display:block'><template shadowrootmode=open><b>Tick #</b></template></x-clock>",
        "x-clock",
    ),
];

#[test]
fn the_selector_that_is_offered_steadies_the_page() {
    let site = Site::start();
    for (name, html, _) in CASES {
        let loads = AtomicUsize::new(1);
        site.handle(&format!("/{name}"), move |_| {
            let html = html.replace('#', &loads.fetch_add(1, Ordering::Relaxed).to_string());
            Response::builder()
                .header("content-type", "text/html")
                .body(format!("<!doctype html>{html}").into())
                .unwrap()
        });
    }
    let suite = |masked: bool| {
        let pages = CASES.map(|(name, _, selector)| {
            format!("{{path: /{name}, mask: {:?}}}", &[selector][..usize::from(masked)])
        });
        format!(
            "viewports: {{v: 400x300}}\nprojects:\n  - {{name: p, base_url: '{}', pages: [{}]}}",
            site.url,
            pages.join(", ")
        )
    };
    let project = Project::with_suite(&suite(false));
    let outcome = project.run().all("unstable");
    for (name, _, selector) in CASES {
        assert_eq!(
            outcome.shot(name)["unsteady_elements"],
            serde_json::json!([selector]),
            "{name}"
        );
    }
    project.suite(&suite(true));
    project.run().all("created");
}
