//! The text of commands, scripts, and the manual.

use std::fs;

use lozenge::app::MessageKind;
use lozenge::session::{COMMANDS, parse, reference};

use crate::{Desk, repository};

/// What stands before this in the manual is written by hand.
const MARK: &str = "<!-- What follows comes from the program. LOZENGE_UPDATE=1 cargo test rewrites it. -->\n\n";

#[test]
fn the_manual_lists_what_the_program_knows() {
    let path = repository("docs/commands.md");
    let page = fs::read_to_string(&path).unwrap();
    let expected = format!("{}{MARK}{}", page.split_once(MARK).unwrap().0, reference());
    if std::env::var_os("LOZENGE_UPDATE").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}

#[test]
fn every_commands_example_runs() {
    let desk = Desk::new();
    desk.write("style.txt", "color red");
    desk.write("poses.sdf", crate::poses::sdf());
    desk.write("perovskite.cif", crate::unit_cells::perovskite());
    // The entry is in the cache, so that nothing is downloaded.
    fs::create_dir(desk.path("cache")).unwrap();
    desk.write(
        "cache/4hhb.cif.gz",
        "data_x\nloop_\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\nC 0 0 0\n",
    );
    for topic in COMMANDS.chunk_by(|a, b| a.topic == b.topic) {
        let mut script = "select site, resi 14".to_owned();
        for spec in topic {
            assert!(spec.example.starts_with(spec.name));
            script += &format!("\nhelp {}\n{}", spec.name, spec.example);
        }
        let files: &[_] = match topic[0].topic {
            "Styles" => &["dump.0", "protein.pdb", "run.gro"],
            "Ensembles and poses" => &["protein.pdb", "poses.sdf"],
            "Crystals" => &["protein.pdb", "perovskite.cif"],
            "Trajectories" | "Export" => &["run.gro"],
            _ => &["protein.pdb", "density.mrc"],
        };
        assert!(desk.render(&[files, &["-c", &script]].concat()).contains(topic[0].about));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn every_shell_example_of_the_manual_runs() {
    let desk = Desk::new();
    fs::copy(repository("examples/pocket.txt"), desk.path("pocket.txt")).unwrap();
    desk.write("style.txt", "whole\nfit protein\n");
    std::os::unix::fs::symlink(repository("assets"), desk.path("assets")).unwrap();
    let mut count = 0;
    for page in ["commands", "command-line", "sessions", "installing"] {
        let page = fs::read_to_string(repository(&format!("docs/{page}.md"))).unwrap();
        for block in page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let program = std::path::Path::new(env!("CARGO_BIN_EXE_lozenge")).parent().unwrap();
            let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
            let mut shell = std::process::Command::new("sh");
            let output = shell
                .args(["-ec", block])
                .current_dir(desk.path(""))
                .env("PATH", path)
                .env("HOME", desk.path(""))
                .env("SLURM_ARRAY_TASK_ID", "0")
                .output()
                .unwrap();
            assert!(output.status.success(), "{block}{}", String::from_utf8_lossy(&output.stderr));
            count += 1;
        }
    }
    assert!(count >= 8 && desk.path("run.mp4").exists());
    let offers = fs::read_to_string(desk.path(".local/share/applications/mimeinfo.cache")).unwrap();
    assert!(offers.contains("chemical/x-pdb=lozenge.desktop"), "{offers}");
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() {
    let clean = parse("color #ff8800, name O2' or resi 3\n\nzoom (resi 1), 2\nlabel all, \"a; b, # c\"").unwrap();
    let untidy = "COLOR\t#ff8800 ,name O2' or resi 3 # a comment; zoom\r\n  # color red\r\n zoom buffer = 2, (resi 1);;\rlabel all,\"a; b, # c\" ";
    assert_eq!(parse(untidy).unwrap(), clean);
    assert_eq!(clean.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 3, 4]);
}

#[test]
fn a_wrong_command_says_what_is_wrong() {
    for (text, words) in [
        ("colr red", "did you mean \"color\""),
        ("color", "color is missing; the form is `color color, [selection]`"),
        ("color rde", "no colour"),
        ("show stiks", "choose from cartoon"),
        ("reset 1", "one argument too many"),
        ("turn w, 3", "x, y or z"),
        ("turn x, nan", "expected a number"),
        ("set transparncy, 1", "did you mean \"transparency\""),
        ("movie a.png, 0:9:0", "whole number"),
    ] {
        let (line, cause) = parse(&format!("zoom\n{text}")).unwrap_err();
        assert!(line == 2 && cause.contains(words), "{text}: {cause}");
    }
}

#[test]
fn a_scripts_error_gives_its_line_and_status_1() {
    let desk = Desk::new();
    desk.write("bad.txt", "\u{feff}png first.png\n\nshow sticks, resi 3 and protien\npng second.png\n");
    desk.write("endless.txt", "@endless.txt\n@endless.txt");
    for (arguments, status, words) in [
        (&["--script", "bad.txt", "-o", "second.png"][..], 1, "bad.txt: line 3: \"protien\" is no keyword"),
        (&["--script", "endless.txt"], 1, "without end"),
        (&["--script", "missing.txt"], 1, "missing.txt"),
        (&["-c", "zoom; frobnicate"], 1, "-c: line 1: \"frobnicate\" is no command"),
        (&[], 2, "-o"),
        (&["-o", "still.gif"], 2, ".png"),
    ] {
        let output = desk.lozenge(&[&["render", "protein.pdb", "--size", "64x48"], arguments].concat());
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && error.contains(words), "{arguments:?}: {error}");
    }
    assert!(desk.path("first.png").exists() && !desk.path("second.png").exists());
}

#[test]
fn json_is_all_that_standard_output_has() {
    let printed = Desk::new().render(&[
        "protein.pdb",
        "--style",
        "spacefill",
        "-c",
        "list; count_atoms",
        "-o",
        "a.png",
        "--json",
    ]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap()["atoms"]["total"], crate::fixtures::ATOMS);
}

#[test]
fn the_console_completes_and_remembers() {
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    ["select pocket, resi 3", "zoom", "select pocket, resi 3"].into_iter().for_each(|line| drop(viewer.run(line)));
    assert_eq!(viewer.app.typed_lines(), ["zoom", "select pocket, resi 3"]);
    let folder = desk.path("").display().to_string();
    for (line, finished) in [
        ("zoom; spec", "zoom; spectrum"),
        ("show car", "show cartoon"),
        ("color salmon, name CA and (poc", "color salmon, name CA and (pocket"),
        ("spectrum b_", "spectrum b_factor"),
        (&format!("load {folder}bea"), &format!("load {folder}bearing.mmp")),
    ] {
        let completion = viewer.app.session().complete(line);
        assert_eq!(format!("{}{}", &line[..completion.start], completion.words.join("|")), finished);
    }
    let help = viewer.said("help", MessageKind::Output);
    assert!(COMMANDS.iter().all(|spec| help.contains(spec.name)));
}

#[test]
fn help_has_no_links_of_the_manual() {
    let desk = Desk::new();
    let help = desk.render(&["protein.pdb", "-c", "help alter; help"]);
    assert!(help.contains("to a formula.") && help.contains("Ensembles and poses  all_frames"), "{help}");
}
