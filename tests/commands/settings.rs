//! Every setting, whichever there are: it is set, read back, seen, and never stale.

use lozenge::parameter::{Domain, Value};
use lozenge::session::Setting;
use lozenge::{Answer, Viewer};

use crate::Desk;

/// A scene in which every setting shows: each style and kind of ribbon, a mesh, a label in view and a hidden one,
/// a measurement and a legend.
pub const EVERYTHING: &str = "hide; show cartoon; show surface, protein_1 and chain B and resi 1-3; \
    show sticks, chain A and resi 4-9 or spin and not elem He; show ball-and-stick, organic; show spheres, ion; isomesh density; \
    show lines, chain B and resi 6-9; show ribbon, chain S; show nonbonded, W/1/; show nb_spheres, W/2/; \
    show mesh, protein_1 and chain A and resi 1-2; show dots, protein_1 and chain A and resi 11-12; \
    show polyhedra, chain B and resi 10-14 and name CA; \
    arrows magmoms, all, 9; isolevel density, 10; spectrum b, viridis, organic; label ion; label chain B and resi 2, name; \
    distance gap, W/1/, W/2/; camera 16 110 14, 16 20 14, 0 0 1";

/// Settings that show only while another has a value.
const PREREQUISITES: [[&str; 3]; 3] = [
    ["outline_width", "outlines", "on"],
    ["outline_color", "outlines", "on"],
    ["transparency_layers", "transparency", "0.4"],
];

/// A value of a setting that is not its default.
pub fn other_value(setting: Setting) -> Value {
    let Some(parameter) = setting.parameter() else {
        return if let Setting::Colour(_) | Setting::LabelColour = setting {
            Value::Text("#ff00ff".into())
        } else {
            Value::Number(0.5)
        };
    };
    match (parameter.domain, (parameter.default)()) {
        (Domain::Switch, default) => Value::Switch(default == Value::Switch(false)),
        (Domain::Number { max, .. }, Value::Number(default)) if default == max => Value::Number(max / 2.0),
        (Domain::Number { max, .. }, Value::Number(default)) => Value::Number((2.0 * default).ceil().min(max)),
        (Domain::Choice { variants, .. }, default) => variants
            .iter()
            .map(|variant| Value::Text(variant.names.first().into()))
            .find(|value| *value != default)
            .unwrap(),
        (_, _) => Value::Text("#ff00ff".into()),
    }
}

#[test]
fn every_setting_is_read_back_and_seen_and_gives_the_picture_of_a_fresh_start() {
    let desk = Desk::new();
    let atoms = "He 16 60 2 1 0 0\nH 16 90 12 0 0 0\nH 16 90 12.7 0 0 0\n\
                 O 13 90 12 0 0 0\nC 13 90 13.2 0 0 0\nH 13.94 90 13.75 0 0 0\nH 12.06 90 13.75 0 0 0\n";
    desk.write("spin.xyz", format!("7\nProperties=species:S:1:pos:R:3:magmoms:R:3\n{atoms}"));
    let open = |viewer: &mut Viewer| {
        viewer.open(["protein.pdb", "ribbons.pdb", "spin.xyz", "density.mrc"].map(|name| desk.path(name))).unwrap()
    };
    let [mut warm, mut cold] = [(); 2].map(|()| Viewer::new(200, 150).unwrap());
    open(&mut warm);
    warm.run(EVERYTHING).unwrap();
    let default = warm.picture().unwrap();
    for setting in Setting::all() {
        let name = setting.name();
        let value = other_value(setting);
        let prerequisite = PREREQUISITES.iter().find(|[dependent, ..]| *dependent == name);
        let [prelude, postlude] = prerequisite
            .map(|[_, other, value]| [format!("set {other}, {value}"), format!("unset {other}")])
            .unwrap_or_default();
        warm.run(&prelude).unwrap();
        let unchanged = prerequisite.map(|_| warm.picture().unwrap());
        let answers = warm.ask(&format!("set {name}, {value}; get {name}")).unwrap();
        assert_eq!(answers, [Answer::Setting { name: name.clone(), value: value.clone() }]);
        let changed = warm.picture().unwrap();
        assert_eq!(changed == *unchanged.as_ref().unwrap_or(&default), matches!(setting, Setting::Window(_)), "{name}");

        // Files that are opened again are read again, so nothing of the last scene can be used.
        open(&mut cold);
        cold.run(&format!("{EVERYTHING}; {prelude}; set {name}, {value}")).unwrap();
        assert!(changed == cold.picture().unwrap(), "{name}");
        [&mut warm, &mut cold]
            .into_iter()
            .for_each(|viewer| drop(viewer.run(&format!("unset {name}; {postlude}")).unwrap()));
        assert!(default == warm.picture().unwrap(), "{name}");
    }
}

#[test]
fn a_wrong_value_or_name_is_refused_with_what_would_do() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    viewer.run("distance gap, index 0, index 1");
    for (line, words) in [
        ("set stick_radius, -1", "from 0.01 to 10"),
        ("set stick_radius, nan", "from 0.01 to 10"),
        ("set stick_radius", "a number"),
        ("set stride, 1.5", "a whole number"),
        ("set look, shiny", "choose from studio, plain"),
        ("set cartoon_color, rde", "no colour"),
        ("set mesh_width, 2", "no map is open"),
        ("set transparency, 2", "from 0 to 1"),
        ("layer 0, stik_radius, 1", "stick_radius"),
        ("get gapp", "did you mean \"gap\""),
        ("get sphere_scal", "did you mean \"sphere_scale\""),
        ("get sphere_scale, none", "selects no atoms"),
    ] {
        viewer.refuses(line, words);
    }
}

#[test]
fn json_has_an_answer_for_each_value_and_needs_no_picture() {
    let desk = Desk::new();
    desk.write("corner.xyz", "3\n\nC 3 0 0\nC 0 0 0\nO 0 4 0\n");
    let script = "select both, elem C; count_atoms both; distance d, index 0, index 2; angle index 0, index 1, index 2; \
                  help zoom; translate 0 0 9, corner; get d; get outlines; get look; describe elem O; camera 0 0 9, 0 0 0; get_view";
    let printed: serde_json::Value =
        serde_json::from_str(&desk.render(&["corner.xyz", "-c", script, "--json"])).unwrap();
    let values: Vec<_> = printed["answers"].as_array().unwrap().iter().map(|answer| answer["value"].clone()).collect();
    assert_eq!(values[..6], serde_json::json!([2, 5.0, 90.0, 5.0, false, "studio"]).as_array().unwrap()[..]);
    assert_eq!(values[6]["position"], "0.000, 4.000, 9.000");
    assert_eq!((&values[7]["eye"], values.len()), (&serde_json::json!([0.0, 0.0, 9.0]), 8));
    assert_eq!((&printed["answers"][1]["name"], &printed["answers"][1]["unit"]), (&"d".into(), &"Å".into()));
}
