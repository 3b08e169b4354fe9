//! Each layer imports only those that `lib.rs` lists before it, and only the crates that suit its job.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::Path;

/// Crates, and the layers that may use them.
const CONFINED: [(&str, &[&str]); 5] = [
    ("glow", &["render", "window"]),
    ("glutin", &["render", "window"]),
    ("egui", &["ui", "window"]),
    ("egui_glow", &["window"]),
    ("ureq", &["session"]),
];

/// All the code in a file, or under a folder, without its comments.
fn code(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "txt") => String::new(),
        Err(_) => {
            let text = fs::read_to_string(path.with_extension("rs")).unwrap();
            text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
        }
    }
}

/// The first name of each path that follows `crate::`, which may be a list in braces.
fn imports(code: &str) -> Vec<&str> {
    let first_name = |path| str::trim_start(path).split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_name).collect()
}

#[test]
fn imports_run_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let list = code(&source.join("lib"));
    let layers: Vec<&str> = list.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect();
    assert!(layers.starts_with(&["progress", "simd", "geometry"]) && layers.ends_with(&["window", "cli"]));
    assert!(imports(&code(&source.join("render"))).contains(&"cull"));
    for (height, layer) in layers.iter().enumerate() {
        let code = code(&source.join(layer));
        for import in imports(&code) {
            assert!(!layers[height + 1..].contains(&import), "{layer} imports {import}");
        }
        for (name, users) in CONFINED {
            assert!(users.contains(layer) || !code.contains(&format!("{name}::")), "{layer} uses {name}");
        }
    }
    let cull = code(&source.join("cull"));
    assert!(imports(&cull).iter().all(|import| ["progress", "simd", "geometry", "cull"].contains(import)));
}
