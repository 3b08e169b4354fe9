//! PyMOL's commands: their names, their parameters in PyMOL's order, and what carries each out.

use super::arguments::{Arguments, completed};
use super::statements::{Call, CallArguments};
use super::styles::Change;
use super::{Done, Interpreter, presets};
use crate::scene::{AlignBy, CameraMotion, MapStyle};
use crate::session::Command;

/// A command of PyMOL's.
pub struct PymolCommand {
    /// Its name and its aliases, with spaces between.
    names: &'static str,
    /// As [`Arguments::new`] takes them.
    parameters: &'static str,
    run: fn(&mut Interpreter, &Arguments) -> Done,
}

macro_rules! commands {
    ($($names:literal $parameters:literal => $run:expr;)*) => {
        &[$(PymolCommand { names: $names, parameters: $parameters, run: $run },)*]
    };
}

const COMMANDS: &[PymolCommand] = commands! {
    "load" "filename object state format finish discrete quiet multiplex zoom partial mimic" => |i, a| i.load_file(a);
    "movie.load" "filename object" => |i, a| i.load_file(a);
    "load_traj" "filename object state format interval average start stop max selection image shift plugin" => |i, a| i.load_traj(a);
    "fetch" "code name state finish discrete multiplex zoom type async_ path file" => |i, a| i.fetch(a);
    "cd" "dir" => |i, a| i.change_folder(a);
    "run" "filename namespace" => |i, a| i.run_file(a);
    "do" "commands" => |i, a| i.run_nested(a.text("commands")?);
    "reinitialize" "what object" => |i, a| if a.get("what").is_some_and(|what| what != "everything") { i.reset_settings() } else { i.reinitialize() };
    "quit exit" "code" => |i, _| i.quit();

    "delete" "name" => |i, a| i.delete(a);
    "enable" "name parents" => |i, a| i.enable(a, true);
    "disable" "name" => |i, a| i.enable(a, false);
    "group" "name members action" => |i, a| i.group(a);
    "set_name" "old_name new_name" => |i, a| i.set_name(a);
    "select" "name= selection enable quiet merge state domain" => |i, a| i.select(a);
    "indicate" "selection" => |i, a| i.select_as("indicate", a.selection());
    "count_atoms" "selection quiet state" => |i, a| i.in_state(a, |i| i.count_atoms(a));

    "remove" "selection" => |i, a| i.remove(a.text("selection")?);
    "create" "name= selection source_state target_state discrete zoom" => |i, a| i.create_from(a, false);
    "extract" "name= selection source_state target_state discrete zoom" => |i, a| i.create_from(a, true);
    "copy" "target= source zoom" => |i, a| i.create(a.text("target")?, a.text("source")?, None, false);
    "split_states" "object first last prefix" => |i, a| i.split_states(a);
    "alter" "selection expression..." => |i, a| i.alter(a);
    "dss" "selection state context preserve" => |i, a| i.dss(a);
    "bond" "atom1 atom2 order" => |i, a| i.bond(a, a.number("order", 1.0)?);
    "unbond" "atom1 atom2" => |i, a| i.bond(a, 0.0);
    "pseudoatom" "object selection name resn resi chain segi elem vdw hetatm b q color label pos state mode" => |i, a| i.pseudoatom(a);

    "align" "mobile target cutoff cycles gap extend max_gap object matrix mobile_state target_state quiet max_skip transform reset" => |i, a| i.align(a, AlignBy::Sequence);
    "super" "mobile target cutoff cycles gap extend max_gap object matrix mobile_state target_state quiet max_skip transform reset" => |i, a| i.align(a, AlignBy::Shape);
    "fit" "mobile target mobile_state target_state quiet matchmaker cutoff cycles object" => |i, a| i.align(a, AlignBy::Sequence);
    "cealign" "target mobile target_state mobile_state quiet guide d0 d1 window gap_max transform object" => |i, a| i.align(a, AlignBy::Shape);
    "alignto" "target method selection object" => |i, a| i.align(a, AlignBy::Either);
    "extra_fit" "selection target method zoom object" => |i, a| i.align(a, AlignBy::Either);
    "intra_fit" "selection state" => |i, a| i.intra_fit(a);
    "rms_cur" "mobile target mobile_state target_state quiet matchmaker" => |i, a| i.rms_cur(a);
    "matrix_copy" "source_name target_name" => |i, a| i.matrix_copy(a);
    "symexp" "prefix= object selection cutoff segi" => |i, a| i.symexp(a);
    "translate" "vector selection state camera object" => |i, a| i.translate(a);
    "rotate" "axis angle selection state camera object origin" => |i, a| i.rotate(a);

    "show" "representation selection" => |i, a| i.change_styles(a, Change::Show);
    "hide" "representation selection" => |i, a| i.change_styles(a, Change::Hide);
    "as show_as" "representation selection" => |i, a| i.change_styles(a, Change::As);
    "cartoon" "type selection" => |i, a| i.cartoon(a);
    "label" "selection expression..." => |i, a| i.label(a);
    "distance" "name= selection1 selection2 cutoff mode zoom width length gap label quiet reset state" => |i, a| i.distance(a);
    "angle" "name= selection1 selection2 selection3 mode label reset zoom state" => |i, a| i.angle(a, "angle", 3);
    "dihedral" "name= selection1 selection2 selection3 selection4 mode label reset zoom state" => |i, a| i.angle(a, "dihedral", 4);
    "isomesh isodot" "name= map level selection buffer state carve source_state" => |i, a| i.contour(a, MapStyle::Mesh);
    "isosurface" "name= map level selection buffer state carve source_state side mode" => |i, a| i.contour(a, MapStyle::Surface);
    "ramp_new" "name map_name range color state selection beyond within sigma zero" => |i, a| i.ramp_new(a);
    "isolevel" "name level state" => |i, a| i.isolevel(a);

    "set" "name= value selection state updates log quiet" => |i, a| i.set(a);
    "set_bond" "name value selection selection2 state" => |i, a| i.set(a);
    "unset unset_bond" "name selection state" => |i, a| i.change_setting(a.text("name")?, None, a.get("selection"));
    "get" "name selection state" => |i, a| i.get(a);
    "bg_color bg_colour" "color" => |i, a| i.change_setting("bg_rgb", a.get("color"), None);
    "color colour color_deep" "color selection quiet flags" => |i, a| i.color(a.text("color")?, a.get("selection"));
    "set_color set_colour" "name= rgb mode" => |i, a| i.set_color(a);
    "spectrum" "expression palette selection minimum maximum byres" => |i, a| i.spectrum(a);
    "util.cbag" "selection" => |i, a| i.colour_by_element("carbon", a);
    "util.cbac" "selection" => |i, a| i.colour_by_element("cyan", a);
    "util.cbam" "selection" => |i, a| i.colour_by_element("lightmagenta", a);
    "util.cbay" "selection" => |i, a| i.colour_by_element("yellow", a);
    "util.cbas" "selection" => |i, a| i.colour_by_element("salmon", a);
    "util.cbaw" "selection" => |i, a| i.colour_by_element("hydrogen", a);
    "util.cbab" "selection" => |i, a| i.colour_by_element("slate", a);
    "util.cbao" "selection" => |i, a| i.colour_by_element("brightorange", a);
    "util.cbap" "selection" => |i, a| i.colour_by_element("purple", a);
    "util.cbak" "selection" => |i, a| i.colour_by_element("pink", a);
    "util.cba" "color selection" => |i, a| i.colour_by_element(a.text("color")?, a);
    "util.cnc" "selection" => |i, a| i.colour_others_by_element(a.selection());
    "util.cbc util.color_chains" "selection first_color" => |i, a| i.colour_by_chain(a.selection());
    "util.color_objs" "selection" => |i, a| i.colour_by_object(a.selection());
    "util.chainbow" "selection palette" => |i, a| i.chainbow(a);
    "util.rainbow" "selection" => |i, a| i.chainbow(a);
    "util.cbss" "selection helix_color sheet_color loop_color" => |i, a| i.colour_by_structure(a);
    "preset.simple" "selection" => |i, a| i.preset(presets::SIMPLE, a);
    "preset.simple_no_solv" "selection" => |i, a| i.preset(presets::SIMPLE_NO_SOLVENT, a);
    "preset.ball_and_stick" "selection mode" => |i, a| i.preset(presets::BALL_AND_STICK, a);
    "preset.b_factor_putty" "selection" => |i, a| i.preset(presets::PUTTY, a);
    "preset.pretty preset.pretty_no_solv preset.publication preset.pub_no_solv" "selection" => |i, a| i.preset(presets::PRETTY, a);
    "preset.pretty_solv preset.pub_solv" "selection" => |i, a| i.preset(presets::PRETTY_SOLVENT, a);
    "preset.technical" "selection" => |i, a| i.preset(presets::TECHNICAL, a);
    "preset.ligands" "selection" => |i, a| i.preset(presets::LIGANDS, a);
    "preset.ligand_sites preset.ligand_sites_hq" "selection" => |i, a| i.preset(presets::LIGAND_SITES, a);
    "preset.ligand_sites_trans preset.ligand_sites_trans_hq" "selection" => |i, a| i.preset(presets::LIGAND_SITES_TRANSPARENT, a);
    "preset.ligand_cartoon" "selection" => |i, a| i.preset(presets::LIGAND_CARTOON, a);
    "preset.default" "selection" => |i, a| i.preset(presets::DEFAULT, a);

    "zoom" "selection buffer state complete animate" => |i, a| i.zoom(a);
    "orient" "selection state animate" => |i, a| i.orient(a);
    "center" "selection state origin animate" => |i, a| i.center(a);
    "origin" "selection object position state" => |i, a| i.origin(a);
    "reset" "object" => |i, _| i.reset();
    "turn" "axis angle" => |i, a| i.turn(a);
    "move" "axis distance" => |i, a| i.shift(a);
    "clip" "mode distance selection state" => |i, a| i.clip(a);
    "set_view" "view..." => |i, a| i.set_view(a);
    "get_view" "output" => |i, _| i.get_view();
    "view" "key action animate" => |i, a| i.stored_view(a);
    "scene" "key action message view color active rep frame animate new_key" => |i, a| i.scene(a);
    "rock" "mode" => |i, a| a.is_on("mode", true).map(|on| i.outcome.for_window.push(Command::set("rock", on)));

    "frame" "frame" => |i, a| a.ordinal("frame").and_then(|frame| i.go_to_frame(|_| frame.unwrap_or(0)));
    "forward" "" => |i, _| i.go_to_frame(|frame| frame.saturating_add(1));
    "backward" "" => |i, _| i.go_to_frame(|frame| frame.saturating_sub(1));
    "rewind" "" => |i, _| i.go_to_frame(|_| 0);
    "ending" "" => |i, _| i.go_to_frame(|_| usize::MAX);
    "mset" "specification frame freeze" => |i, a| i.mset(a, false);
    "madd" "specification frame freeze" => |i, a| i.mset(a, true);
    "mview" "action first last power bias simple linear object wrap hand window cycles scene cut quiet auto state freeze" => |i, a| i.mview(a);
    "mplay" "" => |i, _| i.play(true);
    "mstop" "" => |i, _| i.play(false);
    "movie.roll util.mroll" "first last loop axis" => |i, a| i.add_motion(a, CameraMotion::TURN, None);
    "movie.rock util.mrock movie.nutate" "first last angle phase loop axis" => |i, a| i.add_motion(a, CameraMotion::ROCK, None);
    "movie.add_roll" "duration loop axis start" => |i, a| i.add_motion(a, CameraMotion::TURN, Some(12.0));
    "movie.add_rock movie.add_nutate" "duration angle loop axis start" => |i, a| i.add_motion(a, CameraMotion::ROCK, Some(8.0));
    "movie.add_blank" "duration start" => |i, a| i.add_motion(a, CameraMotion::Hold, Some(12.0));
    "movie.add_scenes" "names pause cut loop rock period animate start" => |i, a| i.add_scenes(a);

    "viewport" "width height" => |i, a| i.viewport(a);
    "ray draw" "width height antialias angle shift renderer" => |i, a| i.ray(a);
    "png" "filename width height dpi ray quiet prior format" => |i, a| i.png(a);
    "mpng" "filename first last preserve modal mode quiet width height" => |i, a| i.produce(a, true);
    "movie.produce" "filename mode first last preserve encoder quality quiet width height" => |i, a| i.produce(a, false);
    "save" "filename selection state format" => |i, a| i.save(a);
};

/// Commands that change nothing, since Lozenge keeps its picture up to date and marks no selections.
const IDLE: &str = "deselect rebuild refresh recolor sort sync unpick mclear finish_launching print";
/// Those that only tune PyMOL's renderer or interface, or only print.
const TUNING: &str = "config_mouse button edit_mode edit feedback full_screen window stereo space order cache \
    set_key log_open log_close protect deprotect mask unmask util.performance util.ray_shadows map_double \
    scene_order set_title ungroup pwd ls cls help api";
/// Those that would change the figure or print something of it, and that a script can do without.
const LACKING: &str = "wizard set_wizard refresh_wizard mdo mappend mmatrix h_add h_fill flag smooth valence iterate \
    iterate_state get_area get_distance get_angle get_dihedral get_extent get_position get_chains get_names rms \
    intra_rms centerofmass";
/// Those that would run a program.
const REFUSED: &str = "system shell spawn fork os.system os.popen subprocess.run subprocess.call";

/// The command of a name, or of the start of one. It is none if Lozenge has nothing to do for it.
pub fn find(word: &str) -> Result<(&'static str, Option<&'static PymolCommand>), String> {
    let others = || [IDLE, TUNING, LACKING, REFUSED].into_iter().flat_map(str::split_whitespace);
    let all = || COMMANDS.iter().flat_map(|command| command.names.split(' ')).chain(others());
    let first_names = COMMANDS.iter().filter_map(|command| command.names.split(' ').next());
    let name =
        all().find(|name| name.eq_ignore_ascii_case(word)).or_else(|| completed(word, first_names.chain(others())));
    let name = name.ok_or_else(|| format!("{word:.40?} is none of PyMOL's commands that Lozenge has"))?;
    Ok((name, COMMANDS.iter().find(|command| command.names.split(' ').any(|own| own == name))))
}

/// Whether the command of a word takes the semicolons of its line too.
pub fn takes_line(word: &str) -> bool {
    ["alter", "alter_state", "iterate", "iterate_state", "mdo", "mappend", "system"].contains(&word)
}

pub fn run(interpreter: &mut Interpreter, Call { name, arguments }: &Call) -> Done {
    let (name, command) = find(name)?;
    let is_among = |list: &str| list.split_whitespace().any(|known| known == name);
    if !["png", "save", "ray"].contains(&name) && !is_among(IDLE) && !name.starts_with("get") {
        interpreter.state.sizes.traced = None;
    }
    match command {
        None if name == "print"
            && let CallArguments::Literal(words) = arguments =>
        {
            interpreter.tell(Vec::from_iter(words.iter().map(|(_, word)| word.as_str())).join(" "))
        }
        Some(command) => {
            let arguments =
                Arguments::new(command.parameters, arguments).map_err(|error| format!("{name}: {error}"))?;
            (command.run)(interpreter, &arguments)?
        }
        None if is_among(REFUSED) => return Err(format!("{name} is refused: a script runs no programs").into()),
        None if is_among(LACKING) => interpreter.warn(format_args!("Lozenge has no {name}, so it is passed over")),
        None if is_among(TUNING) => drop(interpreter.passed_over.insert(name.into())),
        None => {}
    }
    Ok(())
}

impl Interpreter<'_> {
    fn run_file(&mut self, arguments: &Arguments) -> Done {
        let path = self.path(arguments.text("filename")?);
        if crate::session::output::extension(&path).starts_with("py") {
            return Err(super::statements::NEEDS_PYTHON.into());
        }
        self.run_script(&path)
    }

    fn run_nested(&mut self, text: &str) -> Done {
        if self.origin.depth >= super::MAX_DEPTH {
            return Err("commands run each other without end".into());
        }
        self.origin.depth += 1;
        let ran = self.run_lines(text);
        self.origin.depth -= 1;
        ran
    }

    /// Only a script of the command line closes the window.
    fn quit(&mut self) -> Done {
        self.has_quit = true;
        self.outcome.for_window.extend(self.origin.startup.then_some(Command::Quit));
        Ok(())
    }
}
