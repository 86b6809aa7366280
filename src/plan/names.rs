//! The names of pages, and of their files.
//!
//! A name depends on nothing but its own page, and no two names share a file on any system.

use crate::manifest::Look;

const LONGEST_PLAIN: usize = 120;
const LONGEST_SLUG: usize = 36;
/// File systems allow 255 bytes, and a report adds endings such as `.baseline-thumb`.
pub const LONGEST_FILE: usize = 240;

/// `project/page@viewport+variant`, with each part passed through `part`.
pub fn join(project: &str, page: &str, look: &Look, part: fn(&str) -> String) -> String {
    let variant =
        look.variant.as_deref().map(|variant| format!("+{}", part(variant))).unwrap_or_default();
    format!("{}/{}@{}{variant}", part(project), part(page), part(&look.viewport_name))
}

/// A page's default name: `/docs/intro/` is `docs_intro`.
pub fn from_path(path: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    // `%2F` and `/` are different pages, where `%E6` and its letter are the same one.
    let is_escaped = ["%2f", "%3f", "%23", "%26", "%3d", "%2b"]
        .iter()
        .any(|code| path.to_lowercase().contains(code));
    let path = if is_escaped { path } else { &decoded };
    let inner = path.trim_matches('/');
    let name = inner.replace('/', "_");
    match inner {
        "" => "index".to_owned(),
        // These would take the names of `/` and of `/a/b`.
        _ if inner == "index" || inner.contains('_') || !is_plain(&name) => hashed(&name, inner),
        _ => name,
    }
}

/// The name itself if it is safe everywhere, or else a slug and a hash.
pub fn file_part(name: &str) -> String {
    // Windows keeps these for devices, whatever follows a dot.
    let stem = name.split('.').next().unwrap_or(name).as_bytes();
    let is_device = matches!(
        stem,
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    if is_plain(name) && !is_device {
        name.to_owned()
    } else {
        hashed(name, &format!("file {name}"))
    }
}

fn is_plain(name: &str) -> bool {
    let is_safe = |letter: char| {
        letter.is_ascii_lowercase()
            || letter.is_ascii_digit()
            || "-_.".contains(letter)
            || is_caseless(letter)
    };
    (1..=LONGEST_PLAIN).contains(&name.len())
        && name.chars().all(is_safe)
        && !name.starts_with('.')
        && !name.ends_with('.')
}

/// Han and whole kana, which no file system folds into other letters.
fn is_caseless(letter: char) -> bool {
    matches!(letter, '\u{4e00}'..='\u{9fff}' | '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fc}')
}

fn hashed(readable: &str, identity: &str) -> String {
    let lower = readable.to_lowercase();
    let words = lower.split(|letter: char| {
        !(letter.is_ascii_alphanumeric() || letter == '_' || is_caseless(letter))
    });
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let hash = &blake3::hash(identity.as_bytes()).to_hex()[..10];
    let slug = slug[..slug.floor_char_boundary(LONGEST_SLUG)].trim_end_matches('-');
    if slug.is_empty() { hash.to_owned() } else { format!("{slug}-{hash}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn paths_give_readable_names() {
        for (path, name) in [
            ("/", "index"),
            ("", "index"),
            ("/docs/intro/", "docs_intro"),
            ("a.html", "a.html"),
            ("/%E6%97%A5%E6%9C%AC", "日本"),
        ] {
            assert_eq!(from_path(path), name);
        }
        assert_eq!(
            from_path("/Search?q=a b"),
            "search-q-a-b-".to_owned() + &blake3::hash(b"Search?q=a b").to_hex()[..10]
        );
        assert_eq!(from_path("/a b"), from_path("a%20b"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn different_paths_never_share_a_file(a in "(index|[aA/_ ?.é日]){0,4}", b in "(index|[aA/_ ?.é日]){0,4}") {
            prop_assume!(a.trim_matches('/') != b.trim_matches('/'));
            prop_assert_ne!(file_part(&from_path(&a)).to_lowercase(), file_part(&from_path(&b)).to_lowercase());
        }

        #[test]
        fn any_name_gives_a_safe_file(name in ".{0,300}") {
            let file = file_part(&name);
            prop_assert!(is_plain(&file), "{file}");
        }
    }
}
