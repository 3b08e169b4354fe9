//! Documents in which every field is set are saved and opened again.

use std::collections::BTreeMap;

use fastrand::Rng;
use lozenge::scene::Document;
use lozenge::session::Setting;
use serde_json::Value;

use crate::Desk;
use crate::settings::other_value;

/// Commands that between them set every field, with numbers that have no short form.
fn script(random: &mut Rng) -> Vec<String> {
    let mut number = |low: f64, high: f64| low + (high - low) * random.f64();
    let mut lines = vec![
        "select site, byres (protein_1 within 4 of organic) @1".to_owned(),
        "select wider, site or model run and resi 2".into(),
        "assembly 1, protein_1; replicate 2, 3, 2, dump; whole on, run; wrap compact, run".into(),
        "boundary bonds, run; bond_cutoff C, O, 1.7, run".into(),
        "recenter resi 1-3, run; fit name CA, run; frame 2, dump; frame 3; all_frames on, dump".into(),
        format!("type 1, Cu, {}, orange; type 40000, O, {}", number(0.5, 2.0), number(0.5, 2.0)),
        format!("rotate x, {}, run; translate {} 1 2, run", number(1.0, 90.0), number(1.0, 9.0)),
        format!("rotate y, {}, density; isolevel density, {}", number(1.0, 90.0), number(5.0, 9.0)),
        format!("map_radius density, {}; map_negative density, gold", number(9.0, 20.0)),
        format!("isomesh density; carve density, wider, {}; color teal, density", number(1.0, 5.0)),
        "show sticks, wider; hide sticks, name N; disable resi 5; enable resi 5 and name CA".into(),
        format!("spectrum b, plasma, chain B, {}, {}", number(0.0, 9.0), number(20.0, 90.0)),
        format!("arrows displacement_1, run and name CA, {}", number(0.5, 2.0)),
        "color carbons gold, site; color position, run; set stick_color, default, site".into(),
        format!("layer 1, opacity, {}; layer 0, cartoon_loop_radius, {}, site", number(0.1, 0.9), number(0.1, 0.9)),
        "layer 1, clipped, off; layer 1, name, \"Ligands, \\ ünd more\"; unset sphere_scale, ion".into(),
        "distance near, organic, polymer, 4, mode=2; as_shown near".into(),
        "distance gap, site, index 1 @1; clearance organic, polymer; contacts organic; dihedral index 0, index 1, index 2, index 5".into(),
        "label site; label ion, \"zinc\"; label organic, b; label resi 7, name; label water, element; unlabel resi 7 and name N".into(),
        "site organic; plot gap; plot rmsd, run and name CA; plot volume, run".into(),
        format!("turn x, {}; clip slab, {}; clip plane, 1 2 3 {}", number(1.0, 90.0), number(20.0, 90.0), number(1.0, 90.0)),
    ];
    for setting in Setting::all().into_iter().filter(|setting| !matches!(setting, Setting::Window(_))) {
        let atoms = match setting {
            Setting::Map(_) => "density",
            Setting::Dash(_) => "all",
            _ => "chain A and resi 9-12",
        };
        lines
            .insert(random.usize(2..lines.len()), format!("set {}, {}, {atoms}", setting.name(), other_value(setting)));
    }
    lines.push("load $/density.mrc, second; color map second, density".into());
    lines.push("set label_color, red, gap; move_label gap, 5, 9; move_label site, -7, 3; disable near".into());
    lines.push("align protein_1 and resi 3-12, run and resi 2-11".into());
    lines.push("scene one, store; movie.add_scene one, 1.7; movie.add_roll; movie.add_rock; movie.add_blank".into());
    lines.push("select wider".into());
    lines
}

/// Notes for each field, by its path without indices, whether it has a value anywhere that is not empty, zero or off.
fn note_fields(value: &Value, path: &str, fields: &mut BTreeMap<String, bool>) {
    let is_set = match value {
        Value::Null => false,
        Value::Bool(on) => *on,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
    };
    *fields.entry(path.into()).or_default() |= is_set;
    value.as_array().into_iter().flatten().for_each(|item| note_fields(item, path, fields));
    // A stored scene has its files by their ids, and its maps and measurements by their names, which are like indices.
    let is_list = [".scenes.files", ".scenes.maps", ".scenes.measurements"].contains(&path);
    let path_of = |key: &String| if is_list { format!("{path}.*") } else { format!("{path}.{key}") };
    value.as_object().into_iter().flatten().for_each(|(key, member)| note_fields(member, &path_of(key), fields));
}

/// The fields of a document that hold nothing. Those of a selection, and the settings, are left to their commands.
fn unset_fields(document: &Document) -> Vec<String> {
    let mut fields = BTreeMap::new();
    note_fields(&serde_json::to_value(document).unwrap(), "", &mut fields);
    let is_exempt = |path: &str| [".names.", ".settings.", ".dashes."].iter().any(|part| path.contains(part));
    fields.into_iter().filter(|(path, is_set)| !is_set && !is_exempt(path)).map(|(path, _)| path).collect()
}

#[test]
fn a_document_with_every_field_set_opens_as_it_was_saved() {
    let desk = Desk::new();
    for seed in 0..5 {
        let mut viewer = desk.open(&["protein.pdb", "density.mrc"]);
        viewer.run("load $/system.gro, run, trajectory=$/run.xtc; load $/dump.*, dump, format=lammps-dump");
        script(&mut Rng::with_seed(seed)).iter().for_each(|line| drop(viewer.run(line)));
        let picture = viewer.picture(&format!("save $/{seed}.lozenge"));
        let saved = viewer.app.document().clone();
        assert_eq!(unset_fields(&saved), [""; 0], "the script must set these too");

        let mut reopened = desk.open(&[&format!("{seed}.lozenge")]);
        let mut document = reopened.app.document().clone();
        for (new, old) in document.sources_mut().zip(saved.sources()) {
            assert_eq!(serde_json::to_value(&*new).unwrap(), serde_json::to_value(old).unwrap());
            // Each opening of a file differs from every other.
            new.clone_from(old);
        }
        assert_eq!(document, saved, "seed {seed}");
        assert!(reopened.picture("") == picture, "seed {seed}");
    }
}
