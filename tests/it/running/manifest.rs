//! Mistakes in a manifest, and the many ways of typing a right one.

use crate::support::Project;

const HEAD: &str = "projects:\n  - name: p\n    base_url: http://127.0.0.1:1\n";

fn raw(yaml: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write("suites/s.yaml", yaml);
    project
}

fn ids(yaml: impl AsRef<[u8]>) -> String {
    raw(yaml).call(&["list"]).exits(0).stdout
}

#[test]
fn a_mistake_has_its_line_its_text_and_a_cure() {
    let cases = [
        (
            "    pages: [/]\n    viewprts: {a: 1x1}",
            "s.yaml:5",
            "viewprts",
            "did you mean `viewports`?",
        ),
        (
            "    pages: [/]\n    viewports:\n      a: 375 by 812",
            "s.yaml:6",
            "375 by 812",
            "WIDTHxHEIGHT",
        ),
        (
            "    pages:\n      - /a\n      - {path: /b, name: a}",
            "s.yaml:6",
            "p/a@desktop",
            "first is at suites/s.yaml:5",
        ),
        (
            "    pages:\n      - /${NOT_SET_ANYWHERE}",
            "s.yaml:5",
            "NOT_SET_ANYWHERE is not set",
            ":-value}",
        ),
        (
            "    pages:\n      - {path: /, viewports: [desktp]}",
            "s.yaml:5",
            "desktp",
            "did you mean `desktop`?",
        ),
        ("    pages: [/]\n    timeout: 30", "s.yaml:5", "seconds or milliseconds", "30s"),
        ("    pages: [/]\n    browser: webkit", "s.yaml:5", "WebKit has no", "chromium or firefox"),
        (
            "    storybook: true\n    variants: {a: {args: {label: 'Hi!'}}}",
            "s.yaml:5",
            "would drop",
            "letters",
        ),
        ("    pages: [/]\n    seed: 1", "s.yaml:5", "`seed`", "belongs to a suite"),
        (
            "    pages:\n      - path: /\n        steps:\n          - click: #buy",
            "s.yaml:7",
            "no value",
            "quote a selector",
        ),
        (
            "    pages:\n      - path: /\n        steps:\n          - clik: a",
            "s.yaml:7",
            "clik",
            "did you mean `click`?",
        ),
        ("    pages:\n      - {path: /, name: 1.10}", "s.yaml:5", "number 1.1", "quotes"),
        ("    pages:\n      - {path: /, serial: true}", "s.yaml:5", "belongs to a group", "group:"),
        (
            "    pages: [/]\n    mock: {'*': gone.json}",
            "s.yaml:5",
            "gone.json",
            "relative to the manifest",
        ),
        ("    pages: [/]\n    timezone: Mars/Base", "s.yaml:5", "Mars/Base", "Europe/Zurich"),
        (
            "    pages: [/]\n    browser: firefox\n    isolation: warm",
            "s.yaml:6",
            "`isolation: warm`",
            "fresh",
        ),
        ("    pages: [/]\n\tmask: a", "s.yaml:5", "tab", "indent with spaces"),
        ("    <<: {pages: [/],\n      retries: often}", "s.yaml:5", "often", "whole number"),
    ];
    for (tail, line, text, cure) in cases {
        let project = raw(format!("{HEAD}{tail}\n"));
        project.run().exits(2).says(line).says(text).says(cure);
        assert!(!project.path("reports").exists());
    }
}

#[test]
fn a_bad_flag_or_variable_is_named() {
    let project = raw(format!("{HEAD}    pages: [/]\n"));
    project.call(&["run", "--workers", "many"]).exits(2).says("--workers").says("50%");
    project
        .call(&["list", "--set", "projects.q.timeout=1s"])
        .exits(2)
        .says("nothing there is named `q`");
    project.call(&["list", "--set", "tiemout=1s"]).exits(2).says("--set tiemout").says("`timeout`");
    project
        .finish(project.command(&["list"]).env("STILLFRAME_RETRIES", "x"))
        .exits(2)
        .says("STILLFRAME_RETRIES");
}

#[test]
fn typed_forms_mean_the_same() {
    let clean = format!(
        "workers: 8\nviewports: {{m: 375x812}}\n{HEAD}    pages: [/, {{path: /x, name: '404'}}]\n"
    );
    let expected = "p/index@m\np/404@m\n";
    assert_eq!(ids(&clean), expected);
    assert_eq!(ids(format!("\u{feff}{}", clean.replace('\n', "\r\n"))), expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(ids(utf16), expected);
    for (from, to) in [
        ("375x812", "375 x 812"),
        ("375x812", "375X812"),
        ("375x812", "375×812px"),
        ("8\n", "\"8\"\n"),
        ("'404'", "404"),
    ] {
        assert_eq!(ids(clean.replacen(from, to, 1)), expected, "{to}");
    }
    let project = raw(clean);
    assert_eq!(
        project.finish(project.command(&["list"]).env("STILLFRAME_WORKERS", "")).stdout,
        expected
    );
}

#[test]
fn anchors_variables_and_levels_combine() {
    let yaml = "
x-small: &small {viewports: [mobile]}
x-dark: &dark {<<: *small, variants: {dark: {color_scheme: dark}, light: }}
viewports: {mobile: {size: 375x812, scale: 1.5}, desktop: 1300x800}
projects:
  - name: ${NOT_SET_ANYWHERE:-shop}
    base_url: http://127.0.0.1:1
    pages:
      - /docs/intro/
      - {<<: *dark, path: /a, name: '$${a}'}
      - {<<: *small, path: /b, viewports: {wide: 2000x800}}
";
    let expected = "shop/docs_intro@mobile shop/docs_intro@desktop shop/${a}@mobile+dark shop/${a}@mobile+light shop/b@wide";
    assert_eq!(ids(yaml).split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn input_past_a_limit_is_refused() {
    let levels: String = (1..12)
        .map(|level| format!("x-{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)))
        .collect();
    raw(format!("x-0: &a0 text\n{levels}")).call(&["list"]).exits(2).says("limit");
    let wide = format!("x-a: &a {}\nx-b: [{}]\n", "a".repeat(1 << 20), "*a,".repeat(500));
    raw(wide).call(&["list"]).exits(2).says("limit of 128 MB");
    raw("#".repeat(17 << 20)).call(&["list"]).exits(2).says("limit of 16 MB");
    let viewports: String = (0..500).map(|at| format!("v{at}: 9x9,")).collect();
    let pages: String = (0..500).map(|at| format!("/{at},")).collect();
    raw(format!("viewports: {{{viewports}}}\n{HEAD}    pages: [{pages}]"))
        .call(&["list"])
        .exits(2)
        .says("limit of 200000");
    let long = "a".repeat(120);
    raw(format!("viewports: {{{long}: 9x9}}\n{HEAD}    pages: [/{long}]"))
        .call(&["list"])
        .exits(2)
        .says("limit of 240 bytes");
}

#[test]
fn an_error_does_not_show_the_secret_on_its_line() {
    let yaml =
        format!("{HEAD}    pages: [{{path: /, headers: {{X-Key: hunter2-key}}, wrong: 1}}]\n");
    for yaml in [yaml.clone(), yaml.replace("}]", "")] {
        let outcome = raw(yaml).run().exits(2);
        assert!(!outcome.text.contains("hunter2"), "{}", outcome.text);
    }
}

#[test]
fn the_schema_describes_every_level() {
    let schema: serde_json::Value =
        serde_json::from_str(&Project::empty().call(&["schema"]).exits(0).stdout).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["projects"]));
    assert_eq!(schema["definitions"]["Entry"]["additionalProperties"], false);
    assert!(
        schema["definitions"]["Project"]["properties"]["browser"].to_string().contains("firefox")
    );
}
