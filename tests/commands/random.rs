//! Long, seeded runs of commands, undos and redos.

use fastrand::Rng;
use lozenge::app::{Message, MessageKind};
use lozenge::progress::Progress;
use lozenge::scene::{Cache, Document, FrameEvaluator, Scene};
use lozenge::session::{COMMANDS, Setting};

use crate::{Desk, Viewer};

/// Values for a parameter, some of them wrong.
fn values(parameter: &str) -> &'static str {
    match parameter.trim_end_matches(char::is_numeric) {
        "selection" | "mobile" => {
            "all|rep sticks|index 4|polymer|sele|a|b1 or a|index 3|index 9 @1|resi 2-5|x > 14|byres (a around 4)|c_csym > 1|run|density|off|none|("
        }
        "style" => "sticks|spheres|cartoon|ball-and-stick|everything|cell|labels|surface|arrows|polyhedra",
        "color" => "red|chain|carbons teal|distance|copy|ss|rainbow|plddt|residue|chunk|column b|deviation|#12",
        "name" | "what" => "a|b1|dist1|run|protein_1|density|rmsd|sele",
        "path" | "trajectory" => {
            "$/protein.pdb|$/run.gro|$/run.xyz|$/dump.*|$/density.mrc|$/bearing.mmp|$/work.lozenge"
        }
        "file" | "source" => "run|protein_1|dump",
        "map" => "density",
        "quantity" => "dist1|a|sphere_scale|opacity|stick_color|mesh_width|look",
        "vector" => "1 2 3|0 0 -7|displacement|displacement_2",
        "property" => "selection|style|color|opacity|stick_radius|visible|remove",
        "mode" => "2|near|far|slab|plane|off",
        "value" => "0.5|1|0|plain|studio|sticks|red|polymer|1 0 0 -12|-3|1e29",
        "column" => "b|x|c_csym|count|displacement",
        "palette" => "viridis|turbo",
        "element" => "Cu|O|C",
        "text" => "residue|name|b|\"words\"|code|{chain}{x:.1}|{",
        "scene" | "new_name" => "one|one|two|Two|new|*|../x",
        "action" => "store|store|store|recall|recall|rename|delete|next|previous|view|look",
        "shape" => "auto|tube|putty",
        "axis" => "x|-y|z|1 1 0|0 0 0|c*|[110]|(1 -1 2)|[000]",
        "kind" => "off|atoms|stubs|bonds|difference",
        "on" => "on|off",
        "assignment" => "b = 3|b = x * 2 - b|q = b / 0|chain = 'Z'|resi = resv + 5|ss = 'H'|vdw = 0.5|elem = 'S'|b =",
        "plane" => "xy|yz|off",
        "score" => "energy|b",
        "id" => "1|off",
        "number" => "0|1|1|2|2|3|last|off|-1|1e20",
        "eye" | "up" => "0 0 0|10 20 90|0 1 0",
        "target" => "0 0 0|10 20 90|run|protein_1",
        _ => "0|1|1|2|2|3|last|-1|1e20",
    }
}

fn command(random: &mut Rng) -> String {
    let is_local = |name| {
        !["fetch", "quit", "run", "mplay", "movie.play", "undo", "redo", "save"].contains(&name)
            && !["png", "turntable", "movie", "panels", "movie.produce"].contains(&name)
    };
    let specs: Vec<_> = COMMANDS.iter().filter(|spec| is_local(spec.name)).collect();
    let spec = random.choice(specs).unwrap();
    let mut arguments = Vec::new();
    for parameter in spec.usage()[spec.name.len()..].split_terminator(',').map(str::trim) {
        let name = parameter.trim_matches(['[', ']']);
        if name == parameter || name != "format" && random.u8(..3) == 0 {
            let choices: Vec<_> = match name {
                "setting" => Setting::all().into_iter().map(Setting::name).collect(),
                _ => values(name).split('|').map(String::from).collect(),
            };
            arguments.push(format!("{name}={}", random.choice(choices).unwrap()));
        }
    }
    format!("{} {}", spec.name, arguments.join(", "))
}

/// What a scene shows, as far as it can be compared.
fn summary(scene: &Scene) -> impl PartialEq + use<> {
    let values: Vec<_> = scene.readings.iter().map(|reading| reading.value).collect();
    let paints: Vec<_> = scene
        .highlighted
        .composite_layers()
        .iter()
        .flat_map(|sheet| &sheet.layers)
        .map(|layer| (layer.paint.clone(), layer.opacity, layer.shapes.bytes()))
        .collect();
    let geometry =
        scene.figure.composite_layers().iter().map(|layer| (layer.world.bounds(), layer.world.primitive_count()));
    let geometry: Vec<_> = geometry.collect();
    (scene.layer_atoms.clone(), values, scene.texts.clone(), scene.legends.clone(), geometry, paints)
}

#[test]
fn nothing_crashes_nothing_goes_stale_and_every_change_can_be_undone() {
    let mut changes = 0;
    for seed in 0..7 {
        let (desk, mut random) = (Desk::new(), Rng::with_seed(seed));
        let mut viewer = desk.open(&["protein.pdb", "run.gro", "density.mrc"]);
        // The documents that undo and redo lead through, and the place of the current one.
        let (mut past, mut now): (Vec<Document>, usize) = (vec![viewer.app.document().clone()], 0);
        for step in 0..500 {
            let line = match random.u8(..20) {
                0..3 => "undo".into(),
                3..5 => "redo".into(),
                5 => "save $/work.lozenge".into(),
                _ => command(&mut random),
            };
            let titles =
                |viewer: &Viewer| Vec::from_iter(viewer.app.plots().iter().map(|plot| plot.plot.title.clone()));
            let mut plots = titles(&viewer);
            let mut outcome = viewer.attempt(&line).map(drop);
            // A plot is filled in the background, so its failure comes during whichever command.
            plots.extend(titles(&viewer));
            let is_of_a_plot =
                |message: &Message| plots.iter().any(|title| message.text.starts_with(&format!("{title}: ")));
            if viewer.messages.iter().filter(|message| message.kind == MessageKind::Error).all(is_of_a_plot) {
                outcome = Ok(());
            }
            let (document, context) =
                (viewer.app.document().clone(), format!("seed {seed}, step {step}: {line}: {outcome:?}"));
            assert!(!context.contains("internal error"), "{context}");
            match &*line {
                "undo" => now = now.saturating_sub(1),
                "redo" => now = (now + 1).min(past.len() - 1),
                _ if outcome.is_ok() && document != past[now] => {
                    now += 1;
                    past.splice(now.., [document.clone()]);
                }
                _ => {}
            }
            assert!(document == past[now], "{context}");
            document.check().unwrap();
            let stored = serde_json::to_value(&document).unwrap();
            let restored: Document = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(serde_json::to_value(restored).unwrap(), stored, "{context}");
            if step % 10 == 0 {
                let fresh = Scene::build(FrameEvaluator::new(&document, &Cache::default(), &Progress::default()), None)
                    .unwrap();
                assert!(summary(&fresh) == summary(viewer.app.scene().unwrap()), "{context}");
            }
        }
        changes += now;
    }
    assert!(changes > 300, "only {changes} commands changed anything");
}
