//! PyMOL's scripts. The counts and the views that are expected are PyMOL 3.1's, for the same lines.

use std::fs;

use lozenge::app::MessageKind;
use lozenge::scene::{ColourMap, LegendKey};
use serde_json::Value;

use crate::{Desk, compact, dft, repository};

/// What a run of `lozenge render` left.
struct Run {
    values: Vec<Value>,
    stderr: String,
    status: i32,
}

fn run(desk: &Desk, script: &str) -> Run {
    desk.write("test.pml", script);
    let output = desk.lozenge(&["render", "test.pml", "--json"]);
    let stderr = String::from_utf8(output.stderr).unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{stderr}"));
    let values = json["answers"].as_array().unwrap().iter().map(|answer| answer["value"].clone()).collect();
    Run { values, stderr, status: output.status.code().unwrap() }
}

/// Holds the counts of some selections after a script that has no bad line.
#[track_caller]
fn check_counts(desk: &Desk, script: &str, expected: &[(&str, u64)]) {
    let questions: String = expected.iter().map(|(selection, _)| format!("\ncount_atoms {selection}")).collect();
    let Run { values, stderr, status } = run(desk, &format!("{script}{questions}"));
    assert_eq!(status, 0, "{stderr}");
    let counts = values[values.len() - expected.len()..].iter().map(|value| value.as_u64().unwrap());
    assert_eq!(Vec::from_iter(expected.iter().map(|&(selection, _)| selection).zip(counts)), expected);
}

#[test]
fn objects_open_in_pymols_styles_and_colours() {
    let expected = [
        ("protein and rep cartoon", 140),
        ("rep sticks", 8),
        ("rep spheres", 2),
        ("rep nonbonded", 4),
        ("color carbon", 87),
        ("ligand and color cyan", 87),
        ("color oxygen", 62),
    ];
    check_counts(&Desk::new(), "load protein.pdb\nload protein.pdb, ligand", &expected);
}

#[test]
fn every_form_of_a_line_is_read() {
    let script = "\u{feff}from pymol import cmd, util\r
        cmd.load('protein.pdb', object=\"my.model\")  # a comment; with a semicolon\r
        hide; sho stick, my.mod & \\\r
            (c;B & i. 1-3+5)\r
        set sphere_scale=0.5\r
        set_color mine = [0, 83, 214]\r
        python\r
        cmd.color('mine', 'resi 2')\r
        util.cba(154, 'resn LIG', _self=cmd)\r
        python end\r
        select resi 1\r
        select two, resi 2 resi 3\r
        color 5278, name ZN\r
        indicate bycalpha two\r
        disable two\r";
    let expected = [
        ("rep sticks", 20),
        ("color mine", 10),
        ("color lightmagenta", 3),
        ("color bluewhite", 1),
        ("indicate", 4),
        ("A/ALA`2+ALA`3/", 5),
        ("sele", 10),
        ("(two - name CA,CB)", 12),
        ("enabled", 147),
        ("my* and index 1", 1),
        ("/my.model//A/2-3/CA", 2),
        ("?nothing", 0),
    ];
    check_counts(&Desk::new(), script, &expected);
}

#[test]
fn a_selection_is_evaluated_once() {
    let script = "load protein.pdb, one
        color red, b < 5; show spheres, b < 5; select low, b < 5
        alter all, b = 100; q = 0
        extract two, chain B
        remove name CB
        create both, (one or two) and resi 1";
    let expected =
        [("color red and not two", 12), ("rep spheres and polymer", 12), ("low", 8), ("both", 8), ("(q = 0)", 127)];
    check_counts(&Desk::new(), script, &expected);
}

#[test]
fn distances_are_tested_in_all_states_unless_one_is_given() {
    let desk = Desk::new();
    desk.write("poses.xyz", [5, 16, 27].map(|x| format!("1\n\nC {x} 20 10\n")).concat());
    let script = "load protein.pdb, host; load poses.xyz
        select any_pose, host within 4 of poses; select first_pose, host within 4 of poses, state=1";
    check_counts(&desk, script, &[("any_pose", 9), ("first_pose", 5)]);
}

#[test]
fn a_topology_has_the_states_of_its_trajectories_alone() {
    let desk = Desk::new();
    desk.write("system.prmtop", compact::topology());
    desk.write("run.nc", compact::trajectory());
    let script = "load system.prmtop, md; load_traj run.nc, md; load run.nc, md; frame 6; save md.lozenge";
    assert_eq!(run(&desk, script).status, 0);
    let mut viewer = desk.open(&["md.lozenge"]);
    assert_eq!((viewer.app.document().frame, viewer.run("frame last").files[0].frame), (5, 7));
}

#[test]
fn a_cube_is_a_map_alone_and_a_ramp_colours_by_it() {
    let desk = Desk::new();
    desk.write("density.cube", dft::cube(|point| (-point.length()).exp()));
    desk.write("esp.cube", dft::cube(|point| point.z));
    let script = "load density.cube, dens; load esp.cube; isosurface skin, dens, 0.05
        ramp_new scale, esp, [-2, 0, 2], [blue, white, red]; color scale, skin; save esp.lozenge";
    assert_eq!(run(&desk, script).status, 0);
    let scene = desk.open(&["esp.lozenge"]).wait().unwrap();
    assert!(scene.files.is_empty() && scene.legends[0].key == LegendKey::Ramp(ColourMap::BlueWhiteRed, [-2.0, 2.0]));
}

#[test]
fn any_number_of_objects_can_be_transparent() {
    let desk = Desk::new();
    let loads = String::from_iter((0..17).map(|copy| format!("load protein.pdb, copy{copy}\n")));
    let Run { stderr, status, .. } = run(&desk, &format!("{loads}set cartoon_transparency, 0.5; png all.png, 80"));
    assert_eq!(status, 0, "{stderr}");
    assert!(desk.picture("all.png").count(|[.., alpha]| (60..230).contains(&alpha)) > 100);
}

#[test]
fn the_view_has_pymols_numbers() {
    let desk = Desk::new();
    let script = "load protein.pdb; pseudoatom spot, pos=[1, 2, 3]; zoom spot, 10; turn y, 90; move z, 6; clip near, -2; get_view";
    let Run { values, stderr, .. } = run(&desk, script);
    let known = [0., 0., -1., 0., 1., 0., 1., 0., 0., 0., 0., -50.713, 1., 2., 3., 40.713, 62.713, -20.];
    let view = values[0].as_array().unwrap().iter().map(|number| number.as_f64().unwrap());
    assert!(view.zip(known).all(|(found, known)| (found - known).abs() < 1e-3), "{values:?} {stderr}");

    // The picture is as high at the origin as PyMOL's.
    let mut viewer = desk.open(&["protein.pdb"]);
    desk.write("test.pml", format!("reinitialize; cd {}\n{script}", desk.path("").display()));
    viewer.run("run $/test.pml");
    let camera = viewer.app.document().view.camera();
    assert!(camera.basis().back.abs_diff_eq(-glam::DVec3::X, 1e-9));
    assert!((camera.distance() * 15f64.to_radians().tan() - 50.713 * 10f64.to_radians().tan()).abs() < 1e-3);
}

#[test]
fn bad_lines_are_told_and_passed_over() {
    let desk = Desk::new();
    let script = "load protein.pdb
        colour nothing, all
        for i in range(3): cmd.hide()
        system touch ran
        python
        for name in names:
            cmd.delete('all')
        python end
        set grid_mode, 1; set antialias, 2; set hash_max, 300
        save protein.pdb
        count_atoms
        @test.pml
        set putty_radius, 1";
    let Run { values, stderr, status } = run(&desk, script);
    assert_eq!((&values[0], status), (&147.into(), 1));
    let said = [
        "line 2: \"nothing\" is no colour",
        "line 3: this needs Python",
        "line 4: system is refused",
        "line 6: this needs Python",
        "line 9: Lozenge has no setting grid_mode",
        "line 10: protein.pdb is open",
        "line 12: scripts run each other without end",
        "line 13: \"putty_radius\" is none of PyMOL's settings",
        "interface: antialias, hash_max",
    ];
    said.iter().for_each(|words| assert!(stderr.contains(words), "{words}: {stderr:.2000}"));
    assert!(!desk.path("ran").exists());
}

#[test]
fn a_figure_is_a_small_document_that_is_saved_and_undone_whole() {
    let desk = Desk::new();
    let colours: String =
        (0..147).map(|atom| format!("color 0x{atom:06x}, rank {atom}\nshow spheres, rank {atom}\n")).collect();
    desk.write("many.pml", format!("{colours}set transparency, 0.5, chain A\nset transparency, 0.2\nsave many.pse"));
    let mut viewer = desk.open(&["protein.pdb"]);
    let before = viewer.app.document().clone();
    let picture = viewer.picture("run $/many.pml");
    let document = viewer.app.document().clone();
    assert_eq!((document.layers.len(), document.rules.len()), (before.layers.len(), 3));
    assert!(viewer.said("get transparency, chain A", MessageKind::Output).ends_with("0.5"));
    viewer.run("undo");
    assert_eq!((&viewer.app.document().layers, &viewer.app.document().rules), (&before.layers, &before.rules));
    assert!(desk.open(&["many.lozenge"]).picture("get_view") == picture);
}

#[test]
fn pictures_movies_and_maps_are_made() {
    let desk = Desk::new();
    let script = "load run.gro, run; load density.mrc, map; isomesh net, map, 2, resn LIG, carve=3; color blue, net
        preset.ligand_sites('all'); show mesh, resi 1; show dots, resi 2; label resi 3 and name CA, '%s-%s' % (resn, resi)
        frame 3; viewport 80, 60; ray 40; png traced; png inches.png, 1in, dpi=60
        mset 1 x4; mview store; frame 4; turn y, 30; mview store; mpng film";
    let Run { stderr, status, .. } = run(&desk, script);
    assert_eq!(status, 0, "{stderr}");
    assert_eq!(["traced.png", "inches.png"].map(|name| desk.picture(name).size), [[40, 30], [60, 45]]);
    assert_eq!(desk.names().iter().filter(|name| name.starts_with("film")).count(), 3);

    fs::copy(repository("examples/figure.pml"), desk.path("figure.pml")).unwrap();
    assert!(desk.render(&["protein.pdb", "figure.pml"]).contains("figure.png"));
    assert!(desk.picture("figure.png").count(|[red, green, blue, _]| red.min(green) > blue + 80) > 500);
}

#[test]
fn no_mangled_script_panics() {
    let words = "load protein.pdb|hide|show|color red|select|zoom|set|sphere_scale|create|x|all|(|)|[|]|,|,|,|;|'|\"|\\|=|#|é|%|/|`|*|\
        resi|1|-1|1e40|0|+|-|not|byres|within|of|alter|b=|label|mset|frame|mview|scene|cmd.show(|clip|slab|turn|y|distance|spectrum|\n";
    let words: Vec<_> = words.split('|').collect();
    let mut random = fastrand::Rng::with_seed(18);
    let line = |_| Vec::from_iter((0..random.usize(1..7)).map(|_| *random.choice(&words).unwrap())).join(" ") + "\n";
    let Run { status, stderr, .. } =
        run(&Desk::new(), &format!("load protein.pdb\n{}", String::from_iter((0..700).map(line))));
    assert!(status == 1 && !stderr.contains("panicked"), "{stderr:.3000}");
}
