//! The statuses and exit codes of a run, and what `update` makes of them.

use super::*;

#[test]
fn records_passes_changes_and_updates() {
    let site = Site::start();
    site.put("/a", square("#007bff")).put("/b", square("#007bff"));
    let project = project_for(&site, "pages: [/a, /b]");
    let bytes = |page| std::fs::read(project.path(&format!("baselines/s/p/{page}@v.png"))).unwrap();
    project.run().exits(0).all("created");
    assert_eq!(project.run().exits(0).all("passed").shot("a")["attempts"], 1);
    let recorded = [bytes("a"), bytes("b")];

    site.put("/a", square("#0062cc"))
        .put("/b", square("#007bff") + "<div style=height:900px></div>");
    let changed = project.run().exits(1).all("changed");
    assert_eq!(
        (&changed.shot("a")["changed_pixels"], &changed.shot("a")["attempts"]),
        (&10_000.into(), &2.into())
    );
    assert_eq!([bytes("a"), bytes("b")], recorded);

    project.call(&["update", "--only", "p/a*"]).exits(0);
    assert!(bytes("a") != recorded[0] && bytes("b") == recorded[1]);
    let updated = bytes("a");
    project.call(&["update"]).exits(0).has("a", "passed").has("b", "changed");
    assert_eq!(bytes("a"), updated);
    project.run().exits(0).all("passed");
}

#[test]
fn a_missing_baseline_is_recorded_only_on_a_first_desktop_run() {
    let site = Site::start();
    site.put("/a", "A").put("/b", "B");
    let project = project_for(&site, "pages: [/a]");
    project
        .finish(project.command(&["run"]).env("JENKINS_URL", "http://jenkins"))
        .exits(1)
        .all("new");
    project.run().all("created");
    project.suite(&suite_for(&site, "pages: [/a, /b]"));
    project.run().exits(1).has("a", "passed").has("b", "new");
    project.call(&["run", "--set", "projects.p.name=renamed"]).exits(1).all("new");
}

#[test]
fn loads_that_disagree_are_flaky_or_unstable() {
    let site = Site::start();
    let page = |text: &str| (200, format!("<h1>Title</h1><p id=visits>{text}</p>"));
    ["/once", "/always", "/retried"]
        .iter()
        .for_each(|path| serve_in_turn(&site, path, vec![page("1")]));
    let project = project_for(&site, "pages: [/once, /always, /retried]");
    project.run().all("created");

    serve_in_turn(&site, "/once", vec![page("2"), page("1")]);
    serve_in_turn(&site, "/always", vec![page("2"), page("3"), page("4")]);
    serve_in_turn(&site, "/retried", vec![(500, String::new()), page("1")]);
    let outcome = project
        .call(&["update"])
        .exits(1)
        .has("once", "passed")
        .has("retried", "passed")
        .has("always", "unstable");
    assert!(outcome.shot("once")["flaky"] == true && outcome.shot("once")["actual"].is_string());
    assert_eq!(outcome.shot("retried")["flaky"], true);
    assert!(outcome.shot("always")["unsteady_elements"][0].as_str().unwrap().contains("#visits"));

    serve_in_turn(&site, "/always", vec![page("1"), page("2"), page("1"), page("2")]);
    let repeated = project.call(&["run", "--repeat-each", "4"]).has("always", "unstable");
    assert_eq!((repeated.shots().len(), &repeated.shot("once")["attempts"]), (3, &4.into()));
}

#[test]
fn a_tolerance_loosens_the_comparison() {
    let site = Site::start();
    site.put("/", square("#808080"));
    let project = project_for(&site, "pages: [/, {path: /, name: loose, tolerance: {level: 8}}]");
    project.run().all("created");
    site.put("/", square("#848484"));
    project.run().has("index", "changed").has("loose", "passed");
}

#[test]
fn a_baseline_that_is_no_picture_is_an_error_and_stays() {
    let site = Site::start();
    site.put("/", "Hello");
    let project = project_for(&site, "pages: [{path: /, name: lfs}, {path: /, name: cut}]");
    project.run().all("created");
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    project.write("baselines/s/p/lfs@v.png", pointer);
    project.write(
        "baselines/s/p/cut@v.png",
        &std::fs::read(project.path("baselines/s/p/cut@v.png")).unwrap()[..200],
    );
    project.call(&["update"]).exits(3).fails("lfs", "LFS").fails("cut", "cut short");
    assert_eq!(project.read("baselines/s/p/lfs@v.png"), pointer);
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_manifest() {
    let site = Site::start();
    let project = Project::with_suite(&format!(
        "retries: 0\n{}",
        suite_for(&site, "pages: [/gone, {path: /own, retries: 0}]")
    ));
    let attempts = |args: &[&str], variable| {
        let outcome =
            project.finish(project.command(args).env("STILLFRAME_RETRIES", variable)).exits(3);
        ["gone", "own"].map(|page| outcome.shot(page)["attempts"].as_u64().unwrap())
    };
    assert_eq!(attempts(&["run"], ""), [1, 1]);
    assert_eq!(attempts(&["run"], "2"), [3, 1]);
    assert_eq!(attempts(&["run", "--retries", "1"], "2"), [2, 1]);
}
