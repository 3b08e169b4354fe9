//! Hands a fragment shader its uniforms as flat inputs, for llvmpipe.
//!
//! In Mesa 22.3, `emit_load_ubo` tests the bounds of each component of a uniform, with a branch, for every eight
//! pixels. That is over half the cost of shading. A flat input costs almost nothing there. A GPU prefers uniforms, and
//! gets the shaders as they are written.

use std::fmt::Write;

use regex_lite::{Captures, Regex};

/// Rewrites a program so that its vertex shader passes on each uniform, but for samplers, of the fragment shader.
/// The vertex shader must have none of its own.
pub fn rewrite(vertex: &str, fragment: &str) -> [String; 2] {
    #[expect(clippy::unwrap_used, reason = "the pattern is valid")]
    let declaration = Regex::new(r"(?m)^uniform (float|uint|bool|vec\d|mat4) (\w+)(\[\w+\])?;").unwrap();
    let mut outputs = String::new();
    let mut copies = String::new();
    let fragment = declaration.replace_all(fragment, |found: &Captures| {
        let name = &found[2];
        let length = found.get(3).map_or("", |length| length.as_str());
        // No input may be a `bool`.
        let kind = &found[1];
        let passed_kind = if kind == "bool" { "uint" } else { kind };
        let convert = |kind: &str| if length.is_empty() { kind.to_owned() } else { String::new() };
        let _ = writeln!(outputs, "{}\nflat out {passed_kind} flat_{name}{length};", &found[0]);
        let _ = writeln!(copies, "flat_{name} = {}({name});", convert(passed_kind));
        format!("flat in {passed_kind} flat_{name}{length};\n#define {name} {}(flat_{name})\n", convert(kind))
    });
    let vertex = vertex.replace("void main() {", &format!("{outputs}\nvoid main() {{\n{copies}"));
    [vertex, fragment.into_owned()]
}
