//! Every command: how it is spelt, what it does, and what it becomes.

use glam::DVec3;

use super::arguments::{Parsed, axis, direction, or_off, path, point, real, single, switch, value, whole};
use super::{CommandSpec, comparing, crystals, forms, scenes};
use crate::analysis::Boundary;
use crate::parameter::{Choice, Colour};
use crate::scene::{
    Aim, AlignBy, AtomEdit, CameraMotion, CameraPose, Caption, Edit, FitPlane, MapChange, MapStyle, MapZone,
    MeasurementKind, Motion, MovieChange, Periodic, Question,
};
use crate::session::{Command, Open, Playback, Shots};
use crate::shapes::Style;

fn edit(edit: Edit) -> Parsed<Command> {
    Ok(edit.into())
}

fn atoms(change: AtomEdit) -> Parsed<Command> {
    edit(Edit::Atoms(change))
}

fn aim(aim: Aim) -> Parsed<Command> {
    edit(Edit::Aim(aim))
}

/// Each row is a name, its synonyms, its parameters and an example; then what it does; then how it is read.
macro_rules! table {
    ($($topic:literal { $($name:literal $synonyms:literal $signature:literal $example:literal $about:literal => $parse:expr;)* })*) => {
        &[$($(CommandSpec {
            name: $name, synonyms: $synonyms, topic: $topic, signature: $signature, about: $about, example: $example, parse: $parse,
        },)*)*]
    };
}

/// The commands, by topic.
pub const COMMANDS: &[CommandSpec] = table! {
    "Files" {
        "load" "" "path, [name], [format], [trajectory], [data]" "load protein.pdb, model2"
            "Opens a structure, a map or a session beside what is open. A session replaces it, and `data` points to \
            its data files that have moved, or to their folder."
            => forms::load;
        "load_traj" "" "path, [file]" "load_traj run.xtc"
            "Adds a trajectory to a structure: the last one, unless it is named."
            => |a| Ok(Open { files: vec![a.read("path", path)?], name: a.optional("file"), trajectories: true, ..Open::default() }.into());
        "fetch" "" "id, [name]" "fetch 4hhb"
            "Downloads an entry of the PDB, or with `af:` before it, of the AlphaFold database."
            => forms::fetch;
        "assembly" "" "id, [file]" "assembly 1"
            "Shows a biological assembly; with `ncs`, the copies by non-crystallographic symmetry; or with `off`, the atoms as written."
            => |a| edit(Edit::Assembly { file: a.optional("file"), id: a.optional("id").filter(|id| id != "off") });
        "replicate" "" "a, b, c, [file]" "replicate 2, 2, 1"
            "Shows periodic copies of the cell."
            => |a| edit(Edit::Replicate { file: a.optional("file"), counts: [a.read("a", whole)?, a.read("b", whole)?, a.read("c", whole)?] });
        "symexp" "" "name, file, selection, cutoff" "symexp mates, protein_1, organic, 12"
            "Shows the crystal mates that have an atom within the cutoff of a selection, as the copies of a new file. \
            The nearest is copy 0."
            => |a| edit(Edit::Mates { name: a.text("name"), file: a.text("file"), selection: a.selection(), cutoff: a.read("cutoff", single)? });
        "translate" "" "vector, name" "translate 0 0 5, density"
            "Shifts a file or a map, in the scene's coordinates. A file takes its mates and its own maps along."
            => |a| edit(Edit::Move(a.text("name"), Motion::Translate(a.read("vector", point)?)));
        "rotate" "" "axis, angle, name" "rotate z, 90, density"
            "Turns a file or a map about its middle, in degrees. The axis is one of the scene, or a direction such as `1 1 0`."
            => |a| edit(Edit::Move(a.text("name"), Motion::Rotate(a.read("axis", direction)?, a.read("angle", real)?)));
        "matrix_reset" "" "name" "matrix_reset density"
            "Puts it back where it is written."
            => |a| edit(Edit::Move(a.text("name"), Motion::Reset));
        "delete" "close" "name" "delete site"
            "Removes a file, a map, a measurement, a named selection, or `all`."
            => |a| edit(Edit::Delete(a.text("name")));
        "set_name" "rename" "name, new_name" "set_name protein_1, enzyme"
            "Gives a structure or a named selection another name."
            => |a| edit(Edit::Rename { name: a.text("name"), new_name: a.text("new_name") });
        "list" "get_names" "" "list"
            "Lists the files, maps, layers, selections, measurements, scenes and steps of the movie. For what has been moved, it \
            gives the `rotate` and `translate` that put it there."
            => |_| Ok(Question::List.into());
        "save" "" "path, [selection]" "save site.cif, organic"
            "Saves the session (`.lozenge`, or `.lozengez` with its data inside), the plots (`.csv`), a picture (`.png`), \
            or [atoms as they are placed](formats.md#writing) (`.pdb`, `.cif`, `.gro`, `.xyz`, `.sdf`). With a selection, \
            `.csv` lists its residues."
            => forms::save;
        "recover" "" "[on]" "recover"
            "Opens the work that a window left unsaved when it was killed, or with `off`, discards it."
            => |a| Ok(if a.read("on", switch)? { Command::Recover } else { Command::DiscardLost });
    }
    "Selecting" {
        "select" "" "[name], selection" "select site, byres (polymer within 4 of organic)"
            "Makes atoms the current selection, `sele`, and gives them a name."
            => |a| edit(Edit::Select { name: a.optional("name"), selection: a.selection() });
        "toggle" "" "selection" "toggle resi 3"
            "Adds atoms to the current selection, or takes them out if it holds them all."
            => |a| edit(Edit::Toggle(a.selection()));
        "deselect" "" "" "deselect"
            "Empties the current selection."
            => |_| edit(Edit::Deselect);
        "count_atoms" "count" "[selection]" "count_atoms name CA"
            "Tells how many atoms one copy has."
            => |a| Ok(Question::Count(a.selection()).into());
        "residues" "" "[selection]" "residues polymer within 4 of organic"
            "Lists the residues that have atoms in a selection, chain by chain."
            => |a| Ok(Question::Residues(a.selection()).into());
        "describe" "" "selection" "describe index 7"
            "Tells what is known of the first atom, its columns included."
            => |a| Ok(Question::Describe(a.selection()).into());
    }
    "Atoms" {
        "remove" "" "selection" "remove solvent"
            "Takes atoms out of their structure. As with all commands here, its file stays as it is."
            => |a| atoms(AtomEdit::Remove(a.selection()));
        "create" "" "name, selection, [number]" "create lig, protein_1 and organic"
            "Makes a new structure of some atoms of one, with their styles and colours: of all frames, or of one `number`."
            => |a| forms::create(a, false);
        "extract" "" "name, selection" "extract second, protein_1 and chain B"
            "The same, and removes them where they were."
            => |a| forms::create(a, true);
        "alter" "" "selection, assignment" "alter lig, b = b / 2"
            "Sets `name`, `elem`, `alt`, `type`, `vdw`, `resn`, `resi`, `chain`, `segi`, `ss`, `b`, `q` or a column of \
            numbers to a [formula](selections.md#formulas)."
            => |a| atoms(AtomEdit::Alter { selection: a.selection(), assignments: a.text("assignment") });
        "dss" "" "[selection]" "dss"
            "Computes the secondary structure of these atoms' structures, in place of what their files state."
            => |a| atoms(AtomEdit::ComputeSecondary(a.selection()));
        "bond" "" "selection1, selection2, [order]" "bond lig and first organic, lig and last organic"
            "Bonds each atom of one selection to each of the other, within a structure."
            => |a| atoms(AtomEdit::Bond { sides: forms::sides(a), order: a.maybe("order", whole)?.unwrap_or(1) });
        "unbond" "" "selection1, selection2" "unbond lig, lig"
            "Breaks the bonds between two selections."
            => |a| atoms(AtomEdit::Bond { sides: forms::sides(a), order: 0 });
        "pseudoatom" "" "name, [selection]" "pseudoatom middle, lig"
            "Adds a point that can be drawn, labelled and measured from: amid some atoms, at `[x, y, z]`, or else in the \
            middle of the view."
            => forms::pseudoatom;
    }
    "Styles" {
        "show" "" "style, [selection]" "show sticks, site"
            "Adds a layer. `show cell` draws the cell."
            => forms::show;
        "hide" "" "[style], [selection]" "hide everything, solvent"
            "Takes atoms out of the layers of a style, or of `everything`. Also `hide cell` and `hide labels`."
            => forms::hide;
        "as" "show_as" "style, [selection]" "as spheres, organic"
            "Draws atoms in this style and no other."
            => |a| edit(Edit::ShowAs { style: a.read("style", Style::named)?, selection: a.selection() });
        "cartoon" "" "shape, [selection]" "cartoon putty"
            "Draws cartoons as a `tube`, as `putty` whose thickness follows the B-factor, or as `auto`, by secondary structure."
            => forms::cartoon;
        "arrows" "" "[vector], [selection], [scale]" "arrows displacement, name CA"
            "Adds a layer of [arrows](styles.md#arrows): for `force`, `velocity`, `displacement` or any other vector of the \
            file. `scale` is the length of the arrow of a unit vector."
            => |a| edit(Edit::Arrows { vector: a.optional("vector"), selection: a.selection(), scale: a.maybe("scale", real)? });
        "defects" "" "[selection]" "defects"
            "Colours atoms by their [lattice](styles.md#defects), and hides those of the lattice that most of them have."
            => |a| edit(Edit::Defects { selection: a.selection() });
        "disable" "" "[selection]" "disable chain B"
            "Switches atoms, a map or a measurement off, and leaves their layers alone."
            => |a| edit(Edit::Enable { selection: a.selection(), on: false });
        "enable" "" "[selection]" "enable all"
            "Switches them on again."
            => |a| edit(Edit::Enable { selection: a.selection(), on: true });
        "isolate" "" "selection" "isolate chain A"
            "Switches atoms on, and all others off."
            => |a| edit(Edit::Isolate(a.selection()));
        "layer" "" "number, property, [value], [selection]" "layer 0, opacity, 0.5"
            "Sets a layer's `name`, `selection`, `style`, `vector`, `color`, `opacity`, `visible`, `clipped` or a size such as \
            `stick_radius`, or does `remove` it. Colours, opacity and sizes can be for a selection of its atoms. `unhide` \
            gives it back what `hide` took: all, or the selection of a number. `list` gives the numbers."
            => forms::layer;
        "color" "colour" "color, [selection]" "color carbons orange, site"
            "Colours atoms, a map or a measurement: with a colour, a scheme, `deviation`, `carbons` and a colour, or \
            by values: `hydrophobicity`, `coulomb` or `map NAME`."
            => |a| edit(Edit::colour(a.read("color", value)?, a.selection()));
        "spectrum" "" "[column], [palette], [selection], [minimum], [maximum]" "spectrum b, cividis, polymer, 0, 80"
            "Colours by a column, by the values that `color` takes, or by `x`, `y`, `z`, `resi` or `count`, the place in the file. The range is that of \
            the current frame unless it is given, and stays fixed. With no palette or range, `count` and `resi` run \
            along each chain."
            => forms::spectrum;
        "type" "" "number, [element], [radius], [color], [file]" "type 1, Cu, 1.28, orange"
            "Says what a numeric type stands for. With nothing after the number, forgets it."
            => forms::numeric_type;
        "bg_color" "bg_colour bg" "color" "bg_color white"
            "Sets the background."
            => |a| edit(Edit::set("background", a.read("color", value::<Colour>)?));
        "set" "" "setting, [value], [selection]" "set cartoon_transparency, 0.5, chain A"
            "Changes a setting. Those of atoms take a selection, and those of maps and dashes the name of a map or a measurement."
            => |a| forms::set(a, Some(&a.text("value")));
        "unset" "" "setting, [selection]" "unset cartoon_transparency, chain A"
            "Gives a setting its default again."
            => |a| forms::set(a, None);
        "get" "" "quantity, [selection]" "get sphere_scale"
            "Tells what a measurement or a setting is now. A setting of atoms is read at the first that is shown."
            => |a| Ok(Command::Get { name: a.text("quantity"), selection: a.optional("selection") });
    }
    "Crystals" {
        "boundary" "" "kind, [file]" "boundary bonds"
            "Says how a crystal ends. Its faces' `atoms` are repeated on the opposite ones; `stubs` and `bonds` also draw the bonds \
            that leave it, in part or with their atoms. `off` draws the file's atoms alone, as in a simulation's box."
            => |a| forms::periodic(a, Periodic::Boundary(a.read("kind", Boundary::named)?));
        "bond_cutoff" "" "element1, element2, length, [file]" "bond_cutoff Ti, O, 2.2"
            "Bonds two elements exactly where they are within a length, of up to 6 Å. With 0 they have no bonds, and `auto` goes by \
            their covalent radii again. Polyhedra follow the bonds."
            => crystals::bond_cutoff;
    }
    "Maps" {
        "isolevel" "" "map, level" "isolevel density, 2 sigma"
            "Sets the contour's level, in the map's units or with `sigma` after it."
            => |a| forms::map(a, a.read("level", forms::level)?);
        "isomesh" "" "map" "isomesh density"
            "Draws the contour as a wire mesh."
            => |a| forms::map(a, MapChange::Style(MapStyle::Mesh));
        "isosurface" "" "map" "isosurface density"
            "Draws the contour as a surface."
            => |a| forms::map(a, MapChange::Style(MapStyle::Surface));
        "carve" "" "map, selection, [distance]" "carve density, site, 2.5"
            "Keeps the contour within a distance of atoms, 2 Å unless it is given. `off` shows all of it."
            => |a| { let radius = a.maybe("distance", single)?.unwrap_or(2.0); forms::map(a, MapChange::Zone(forms::unless_off(a).map(|selection| MapZone { selection, radius }))) };
        "map_radius" "" "map, radius" "map_radius density, 15"
            "Keeps the contour within a distance of the centre of view, which it then follows. `off` shows the file's box."
            => |a| forms::map(a, MapChange::Radius(a.read("radius", |text| or_off(text, single))?));
        "map_kind" "" "map, kind" "map_kind density, difference"
            "Draws it as is customary for a crystal's `density` (2Fo−Fc), a `difference` (Fo−Fc) or a `potential`, \
            or for a computed `orbital` or `charge` density."
            => |a| forms::map(a, MapChange::Kind(a.read("kind", forms::map_kind)?));
        "map_negative" "" "map, color" "map_negative density, orange"
            "Draws a second contour at the opposite level, in a colour, until `off`."
            => |a| forms::map(a, MapChange::Negative(a.read("color", |text| or_off(text, value))?));
        "map_value" "" "map, selection" "map_value density, index 7"
            "Tells the map's value at the first atom, in its own units, by trilinear interpolation."
            => |a| Ok(Question::MapValue { map: a.text("map"), selection: a.selection() }.into());
    }
    "Measuring" {
        "distance" "dist" "[name], selection1, selection2, [cutoff], [mode]" "distance gap, index 0, index 20"
            "Measures between two atoms, or the centroids of several. With a cutoff, draws all pairs within it and gives \
            their mean. With `mode=2`, finds polar contacts."
            => forms::distance;
        "angle" "" "[name], selection1, selection2, selection3" "angle index 0, index 1, index 2"
            "Measures an angle."
            => forms::points;
        "dihedral" "" "[name], selection1, selection2, selection3, selection4" "dihedral index 0, index 1, index 2, index 5"
            "Measures a dihedral angle."
            => forms::points;
        "clearance" "" "[name], selection1, selection2" "clearance organic, polymer"
            "Measures between the nearest two atoms of two selections."
            => |a| forms::measure(a, MeasurementKind::Clearance(forms::sides(a)));
        "contacts" "" "selection1, [selection2], [name]" "contacts organic"
            "Draws the polar contacts of atoms: with all others, unless a second selection is given."
            => |a| forms::measure(a, MeasurementKind::Contacts(forms::sides(a)));
        "interactions" "" "selection1, [selection2], [name]" "interactions organic"
            "Draws and lists a ligand's interactions by kind: with its receptor, unless a second selection is given."
            => |a| forms::interactions(a, false);
        "site" "" "selection1, [selection2], [name]" "site organic"
            "Does that, shows and labels the residues around the ligand, and zooms to it."
            => |a| forms::interactions(a, true);
        "pocket" "" "selection" "pocket organic"
            "Shows the wall of a ligand's pocket by hydrophobicity, in place of any cartoon, and cuts it open around the whole ligand."
            => |a| edit(Edit::Pocket(a.selection()));
        "save_interactions" "" "path, [name], [frames]" "save_interactions site.csv"
            "Saves those lists, or one, as CSV: of the current frame, or of frames `A:B:STEP`."
            => forms::save_interactions;
        "as_shown" "" "name, [on]" "as_shown gap"
            "Takes a measurement between its atoms where they are shown, and not across the faces of a periodic box."
            => |a| Ok(Edit::MeasureAsShown { name: a.text("name"), on: a.read("on", switch)? }.into());
        "label" "" "selection, [text]" "label site, residue"
            "Labels each `residue` (the default), or each by its one-letter `code` and number; or writes a field, a \
            column, any of those in braces among other words, or words in double quotes."
            => forms::label;
        "move_label" "" "selection, [right], [up], [number]" "move_label resi 14, 60, -25"
            "Puts labels beside their atoms, with a leader line, in pixels of a picture that is 720 high. A measurement's \
            name moves its values, or one `number` of them. With no offset, they are placed automatically again."
            => forms::move_label;
        "unlabel" "" "[selection]" "unlabel resi 3"
            "Takes labels away, or the values of a measurement."
            => |a| edit(Edit::Label { selection: a.selection(), caption: Caption::None });
    }
    "Comparing" {
        "copy" "" "[name], file" "copy twin, protein_1"
            "Opens a file once more, as it is placed. If it has several frames, the copy stays at the one that is shown."
            => |a| edit(Edit::CopyFile { file: a.text("file"), name: a.optional("name") });
        "align" "" "mobile, target" "align twin and chain B, protein_1 and chain A"
            "Pairs residues by sequence, fits them without the outliers, and moves the whole mobile file."
            => |a| comparing::align(a, AlignBy::Sequence);
        "super" "" "mobile, target" "super twin and chain A, protein_1 and chain B"
            "The same by shape alone, for remote relatives."
            => |a| comparing::align(a, AlignBy::Shape);
        "alignto" "" "[target]" "alignto protein_1"
            "Aligns all other files on a target, or on the first polymer: by sequence, or where that is unrelated, by shape."
            => |a| comparing::align(a, AlignBy::Either);
        "rms_cur" "" "selection1, selection2" "rms_cur twin and name CA, protein_1 and name CA"
            "Tells the RMSD of as many atoms on each side, paired in order, where they lie."
            => |a| Ok(Question::Rmsd([a.text("selection1"), a.text("selection2")]).into());
        "matrix_copy" "" "source, name" "matrix_copy twin, density"
            "Moves a file or a map as another has been moved."
            => |a| edit(Edit::CopyTransform { from: a.text("source"), to: a.text("name") });
    }
    "View" {
        "zoom" "" "[selection], [buffer]" "zoom site, 2"
            "Fills the frame with atoms or a measurement, and so many angstroms around them."
            => |a| aim(Aim::Zoom(a.selection(), a.maybe("buffer", real)?.unwrap_or(0.0)));
        "orient" "" "[selection]" "orient organic"
            "Fills the frame with atoms, along their principal axes."
            => |a| aim(Aim::Orient(a.selection()));
        "center" "centre" "[selection]" "center organic"
            "Puts atoms, a measurement or a point `[x, y, z]` in the middle."
            => |a| aim(point(&a.selection()).map_or(Aim::Centre(a.selection()), Aim::CentreAt));
        "reset" "" "" "reset"
            "Returns to the first view of all that is drawn."
            => |_| aim(Aim::Reset);
        "turn" "" "axis, angle" "turn y, 90"
            "Turns the scene about an axis of the picture, in degrees."
            => |a| aim(Aim::Turn(a.read("axis", axis)?, a.read("angle", real)?));
        "move" "" "axis, distance" "move z, 10"
            "Shifts the scene along an axis of the picture."
            => |a| aim(Aim::Move(a.read("axis", axis)? * a.read("distance", real)?));
        "view" "" "axis, [file], [up]" "view -x"
            "Looks from `x`, `y` or `z`, and with `up=z` keeps a membrane level. In a crystal, and then with no perspective: along an edge such as `a` or `c*`, along \
            a direction `[uvw]`, or normal to the planes `(hkl)`."
            => crystals::view;
        "camera" "" "eye, target, [up]" "camera 0 0 80, 0 0 0, 0 1 0"
            "Puts the camera in a place."
            => |a| aim(Aim::Place(CameraPose { eye: a.read("eye", point)?, target: a.read("target", point)?, up: a.maybe("up", point)?.unwrap_or(DVec3::Y) }));
        "rock" "" "[on]" "rock off"
            "Swings the view to and fro in the window, until `off`."
            => |a| Ok(Command::set("rock", a.read("on", switch)?));
        "get_view" "" "" "get_view"
            "Tells the `camera` command of the current view."
            => |_| Ok(Question::View.into());
        "clip" "" "mode, [value]" "clip slab, 12"
            "`slab` keeps a thickness about the target, or the depths `front back`. `near`, `far` and `move` bring \
            its faces nearer, and `atoms` puts them around a selection. \
            `plane` cuts at the target, or keeps where `a b c d` gives ax + by + cz + d > 0. `off` \
            ends either or both."
            => forms::clip;
    }
    "Trajectories" {
        "frame" "" "number, [file]" "frame last"
            "Shows a frame, counted from 0, or the `last`. A file that is named stays at that frame, until `off`."
            => forms::frame;
        "forward" "" "" "forward"
            "Goes one stride on."
            => |_| Ok(Playback::Step(1).into());
        "backward" "" "" "backward"
            "Goes one stride back."
            => |_| Ok(Playback::Step(-1).into());
        "mplay" "play" "" "mplay"
            "Plays, in the window."
            => |_| Ok(Playback::Play(true).into());
        "mstop" "pause" "" "mstop"
            "Pauses, or ends the movie that `movie.play` began."
            => |_| Ok(Playback::Play(false).into());
        "whole" "" "[on], [file]" "whole on"
            "Joins the molecules that the cell's faces have split."
            => |a| forms::periodic(a, Periodic::Whole(a.read("on", switch)?));
        "wrap" "" "[on], [file]" "wrap compact"
            "Brings atoms into the cell; or molecules, if they are made whole. In place of `on`, `compact` makes a \
            skewed cell a truncated octahedron, a dodecahedron or the like, and `triclinic` a parallelepiped."
            => forms::wrap;
        "recenter" "recentre" "selection, [file]" "recenter protein"
            "Keeps atoms in the middle of the cell in every frame, until `off`."
            => |a| forms::periodic(a, Periodic::Centre(forms::unless_off(a)));
        "fit" "intra_fit" "selection, [file], [plane]" "fit name CA"
            "Fits atoms onto frame 0 by least squares in every frame, until `off`. With `plane=xy` it only turns about z \
            and shifts along x and y, so that a membrane stays level."
            => |a| forms::periodic(a, Periodic::Fit(forms::unless_off(a), a.maybe("plane", FitPlane::named)?));
        "plot" "" "what, [selection]" "plot rmsd, name CA"
            "Plots over the frames: a measurement, the `rmsd` of a selection from frame 0 after a fit, or a \
            [value of each frame](dft.md#values-of-frames), such as `energy` or `volume`, in the selection's file."
            => forms::plot;
        "unplot" "" "[number]" "unplot"
            "Removes a plot, counted from 0, or all."
            => |a| edit(Edit::Unplot(a.maybe("number", whole)?));
    }
    "Ensembles and poses" {
        "all_frames" "all_states" "[on], [file]" "all_frames on"
            "Draws all models, poses or frames at once, or 100 that are evenly spaced."
            => |a| edit(Edit::AllFrames { file: a.optional("file"), on: a.read("on", switch)? });
        "sort_poses" "" "[score], [order], [file]" "sort_poses docking score"
            "Sorts the poses of an SDF, MOL2 or PDBQT file by a score, `ascending` unless it is `descending`. `off` gives \
            the file's order."
            => comparing::sort_poses;
        "poses" "" "[count], [file]" "poses 3"
            "Lists the first poses in that order, with their scores."
            => |a| Ok(Question::Poses { file: a.optional("file"), count: a.maybe("count", whole)? }.into());
        "pose" "" "number, [file]" "pose 0"
            "Shows the pose at a place in that order, or the `next`, `previous` or `last`."
            => comparing::pose;
    }
    "Scenes" {
        "scene" "" "[scene], [action], [new_name]" "scene site, store"
            "Does `store` the view with all that is shown, or `recall` it (the default), `rename` it or `delete` it. `next` \
            and `previous` go through the scenes. `view` gives a scene the present camera and clipping, and `look` the \
            present light and background. `*` means all scenes."
            => scenes::scene;
        "panels" "" "path, [width], [height], [dpi], [supersampling], [transparent]" "panels figure.png, 600, dpi=300"
            "Saves every scene at one size, as `figure_NAME.png`."
            => |a| forms::export(a, Shots::Scenes);
        "movie.add_scene" "" "scene, [duration]" "movie.add_scene site"
            "Adds a flight to a scene to the movie, of 4 seconds unless told. With 0, as for a first step, it is a cut."
            => scenes::add_flight;
        "movie.add_roll" "movie.add_turn" "[duration], [angle]" "movie.add_roll 6"
            "Adds a turn about the vertical, of 8 seconds and 360° unless told."
            => |a| scenes::add_step(a, CameraMotion::TURN);
        "movie.add_rock" "" "[duration], [angle]" "movie.add_rock 4, 20"
            "Adds swings to and fro, of 8 seconds and 30° from side to side unless told."
            => |a| scenes::add_step(a, CameraMotion::ROCK);
        "movie.add_blank" "movie.add_hold" "[duration]" "movie.add_blank 1"
            "Adds a pause, of 2 seconds unless told."
            => |a| scenes::add_step(a, CameraMotion::Hold);
        "movie.set" "" "number, [duration], [angle]" "movie.set 1, 3, 180"
            "Changes a step, counted from 0. `list` gives the numbers."
            => scenes::set_step;
        "movie.move" "" "number, to" "movie.move 3, 1"
            "Gives a step another place."
            => |a| edit(Edit::Movie(MovieChange::Move { index: a.read("number", whole)?, to: a.read("to", whole)? }));
        "movie.remove" "" "[number]" "movie.remove 1"
            "Removes a step, or all."
            => |a| edit(Edit::Movie(MovieChange::Remove(a.maybe("number", whole)?)));
        "movie.play" "" "[time]" "movie.play"
            "Plays the movie in the window, or pauses it at a time in seconds."
            => |a| Ok(a.maybe("time", real)?.map_or(Playback::PlayMovie, Playback::PauseMovie).into());
        "movie.produce" "" "path, [width], [height], [fps], [supersampling], [transparent]" "movie.produce talk.mp4, 160, fps=5"
            "Saves the movie: as one `.mp4`, which needs ffmpeg, one `.gif` or `.apng`, or numbered `.png` files."
            => |a| forms::export(a, Shots::Movie);
    }
    "Export" {
        "png" "" "path, [width], [height], [dpi], [ray], [supersampling], [transparent]" "png figure.png, 600, transparent=on"
            "Saves a picture, up to 16,384 pixels a side. A side that is left out follows from `picture_shape`. \
            `dpi` is written into the file. `ray` is there for PyMOL's scripts, and changes nothing."
            => |a| forms::export(a, Shots::Still);
        "turntable" "" "path, [pictures], [width], [height], [fps], [supersampling], [transparent]" "turntable spin.gif, 6, 160"
            "Saves one whole turn, in 120 pictures unless told: as numbered `.png` files, or one `.mp4`, `.gif` or `.apng`."
            => |a| forms::export(a, Shots::Turntable(a.maybe("pictures", whole)?.unwrap_or(120)));
        "movie" "mpng" "path, [frames], [width], [height], [fps], [supersampling], [transparent]" "movie run.png, 0:last:2, 160"
            "Saves frames `A:B:STEP` of the trajectory, or all, in the same ways."
            => |a| forms::export(a, a.get("frames").unwrap_or(":").parse()?);
    }
    "General" {
        "undo" "" "" "undo"
            "Takes back the last change."
            => |_| Ok(Command::Undo);
        "redo" "" "" "redo"
            "Makes it again."
            => |_| Ok(Command::Redo);
        "run" "" "path" "run style.txt"
            "Runs a script, as `@path` does."
            => |a| a.read("path", path).map(Command::Script);
        "help" "" "[command]" "help color"
            "Lists the commands, or tells about one."
            => |a| Ok(Command::Help(a.optional("command")));
        "quit" "exit" "" "quit"
            "Closes the window, or ends the script."
            => |_| Ok(Command::Quit);
    }
};
