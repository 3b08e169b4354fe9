//! Objects of atoms: loading, copying, changing, aligning and moving them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;

use super::arguments::Arguments;
use super::movie::States;
use super::names::document_name;
use super::{Done, Interpreter, is_pymol_script};
use crate::formats::{self, Format};
use crate::parameter::Colour;
use crate::scene::{AlignBy, AtomEdit, CopiedFrames, Edit, File, FrameIndex, Motion, Periodic, SelectedFile, Tint};
use crate::session::output::extension;
use crate::session::{Open, expand_home, fetch, is_session};
use crate::shapes::Style;

/// A polymer in an object of fewer atoms is also shown as a ligand is.
const FEW_ATOMS: usize = 50;
/// An object of more atoms is shown in thin styles.
const MANY_ATOMS: usize = 500_000;
/// The most states that are made objects of their own.
const MAX_SPLIT_STATES: usize = 1000;
const COMPRESSED: [&str; 4] = [".gz", ".bz2", ".xz", ".zst"];

/// How a file is loaded.
#[derive(Default)]
pub struct Loading<'a> {
    object: Option<&'a str>,
    format: Option<Format>,
    keeps_view: bool,
}

/// What PyMOL calls the object of a file.
fn object_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = COMPRESSED.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).into()
}

impl Interpreter<'_> {
    /// A path as the script gives it.
    pub(super) fn path(&self, typed: &str) -> PathBuf {
        self.state.folder.join(expand_home(typed))
    }

    pub(super) fn change_folder(&mut self, arguments: &Arguments) -> Done {
        let folder = self.path(arguments.get("dir").unwrap_or("~"));
        if !folder.is_dir() {
            return Err(format!("there is no folder {}", folder.display()).into());
        }
        self.state.folder = folder;
        Ok(())
    }

    pub(super) fn load_file(&mut self, arguments: &Arguments) -> Done {
        let path = self.path(arguments.text("filename")?);
        let loading = Loading {
            object: arguments.get("object"),
            format: arguments.get("format").and_then(|name| name.parse().ok()),
            keeps_view: !arguments.is_on("zoom", true)?,
        };
        match &*extension(&path) {
            _ if is_pymol_script(&path) => self.run_script(&path),
            "pse" | "pze" | "psw" => {
                Err("Lozenge does not read PyMOL's sessions; export the structures from PyMOL".into())
            }
            _ => self.load(&path, &loading),
        }?;
        if arguments.number("multiplex", 0.0)? > 0.0 {
            let name = loading.object.map_or_else(|| object_name(&path), String::from);
            self.split(&document_name(&name), &name)?;
            self.discard(&document_name(&name))?;
        }
        Ok(())
    }

    pub(super) fn load(&mut self, path: &Path, loading: &Loading) -> Done {
        let name = document_name(&loading.object.map_or_else(|| object_name(path), String::from));
        if is_session(path) {
            return self.execute(Open { files: vec![path.into()], ..Open::default() });
        }
        let found = loading.format.or_else(|| Format::of_file(path)).or(Format::of_name(&path.to_string_lossy()));
        let is_cube = found.is_some_and(|format| format.name() == "cube");
        if formats::is_map(path) || is_cube {
            return self.load_map(path, name, is_cube);
        }
        if found.is_some_and(Format::is_topology) {
            self.state.topologies.push((name, path.into()));
            return Ok(());
        }
        let is_known = self.is_file(&name) || self.state.topologies.iter().any(|(known, _)| *known == name);
        if is_known || found.is_some_and(Format::is_coordinates_only) {
            self.state.movie.states = self.add_states(path, is_known.then_some(name))?;
            return Ok(());
        }
        // The models of a biological unit are states, as any others are.
        let format = loading.format.or(found.filter(|format| format.name() == "pdb"));
        self.open_object(vec![path.into()], name, &Loading { format, ..*loading })
    }

    /// Gives a trajectory to an object, or else to the last. That has a state before it, unless it is a topology.
    pub(super) fn add_states(&mut self, path: &Path, object: Option<String>) -> Done<States> {
        let mut topologies = self.state.topologies.iter().rev();
        let topology = topologies.find(|(name, _)| object.as_ref().is_none_or(|object| object == name)).cloned();
        let states = States::after(usize::from(topology.is_none()));
        match topology.filter(|(name, _)| !self.is_file(name)) {
            Some((name, topology)) => self.open_object(vec![topology, path.into()], name, &Loading::default())?,
            None => {
                self.open(Open { files: vec![path.into()], name: object, trajectories: true, ..Open::default() })?
            }
        }
        Ok(states)
    }

    fn open_object(
        &mut self,
        files: Vec<PathBuf>,
        name: String,
        &Loading { format, keeps_view, .. }: &Loading,
    ) -> Done {
        let style = Some(Style::Lines);
        self.open(Open { files, name: Some(name.clone()), format, style, together: true, ..Open::default() })?;
        self.show_as_written(&name)?;
        let atoms = self.selected(&name)?.files.iter().map(|file| file.structure.len()).sum();
        let [polymer, organic, inorganic] = match atoms {
            ..FEW_ATOMS => ["cartoon licorice", "licorice", "spheres"],
            FEW_ATOMS..MANY_ATOMS => ["cartoon", "licorice", "spheres"],
            _ => ["ribbon", "wire", "wire"],
        };
        self.run_lines(&match self.setting("auto_show_classified", 1.0) {
            0.0 => format!("show wire, {name}"),
            _ => format!(
                "as wire, {name} and solvent; hide lines, {name} and not solvent; show {polymer}, {name} and polymer
                show {organic}, {name} and organic; show {inorganic}, {name} and inorganic"
            ),
        })?;
        let carbon = self.next_colour()?;
        self.tint(&name, Tint::Carbons(carbon))?;
        if let Some(id) = self.state.settings.get("assembly").filter(|id| !id.is_empty()).cloned() {
            self.show_assembly(&name, id);
        }
        self.greet(&name, keeps_view)
    }

    /// PyMOL draws no box, and leaves the molecules that a simulation's box splits as they are.
    fn show_as_written(&mut self, name: &str) -> Done {
        let is_repaired = |file: &Arc<File>| file.name == name && file.modifiers.whole && !file.is_crystal();
        let mut changes = vec![Periodic::Cell(false)];
        if self.document().files.iter().any(is_repaired) {
            changes.extend([Periodic::Whole(false), Periodic::Wrap(false)]);
        }
        changes.into_iter().try_for_each(|change| self.edit(Edit::Periodic { file: Some(name.into()), change }))
    }

    fn show_assembly(&mut self, name: &str, id: String) {
        if let Err(error) = self.edit(Edit::Assembly { file: Some(name.into()), id: Some(id) }) {
            self.warn(error);
        }
    }

    /// Opens something, and leaves the camera where it is.
    pub(super) fn open(&mut self, open: Open) -> Done {
        let view = self.view();
        self.execute(open)?;
        self.show_view(view)
    }

    /// Gives a new object what all are to have, and zooms to it.
    fn greet(&mut self, name: &str, keeps_view: bool) -> Done {
        self.state.groups.entry(name.into()).or_default();
        if self.setting("all_states", 0.0) != 0.0 {
            self.show_all_states(name, true)?;
        }
        if keeps_view || self.setting("auto_zoom", 1.0) == 0.0 {
            Ok(())
        } else {
            self.run_lines(&format!("zoom {name}"))
        }
    }

    pub(super) fn fetch(&mut self, arguments: &Arguments) -> Done {
        let kind = arguments.get("type").unwrap_or("cif");
        let assembly = kind.strip_prefix("pdb").filter(|id| id.parse::<u32>().is_ok());
        if assembly.is_none() && !["cif", "pdb", "mmtf", "bcif"].contains(&kind) {
            return Err(format!("Lozenge fetches structures, and no {kind:.20}").into());
        }
        for code in arguments.text("code")?.split_whitespace() {
            const LENGTH: usize = 4;
            let is_old_code = code.starts_with(|first: char| first.is_ascii_digit());
            let (entry, chain) = code.split_at_checked(LENGTH).filter(|_| is_old_code).unwrap_or((code, ""));
            let local = self.path(&format!("{}.{kind}", entry.to_ascii_lowercase()));
            let path =
                if local.is_file() { local.clone() } else { fetch::resolve(fetch::id(entry).as_ref(), self.progress)? };
            let name = document_name(arguments.get("name").unwrap_or(code));
            self.discard(&name)?;
            self.load(
                &path,
                &Loading { object: Some(&name), format: None, keeps_view: !arguments.is_on("zoom", true)? },
            )?;
            if let Some(id) = assembly.filter(|_| path != local) {
                self.show_assembly(&name, id.into());
            }
            if !chain.is_empty() {
                let chain = chain.trim_start_matches(['_', '.', '-', ':']);
                self.run_lines(&format!("remove {name} and not chain {chain}; zoom {name}"))?;
            }
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, typed: &str) -> Done {
        self.paint_strokes()?;
        let selected = self.selected(typed)?;
        let parts = selected.files.iter().map(|file| self.frozen_in(&selected, file)).collect::<Done<Vec<_>>>()?;
        parts.into_iter().try_for_each(|part| self.edit(Edit::Atoms(AtomEdit::Remove(part))))
    }

    /// Atoms of several objects become a group of as many files.
    pub(super) fn create(&mut self, name: &str, typed: &str, state: Option<usize>, extracts: bool) -> Done {
        let name = document_name(name);
        let selected = self.selected(typed)?;
        let is_source = |file: &SelectedFile| self.document().files[file.index].name == name;
        if selected.files.iter().any(is_source) {
            return self.remove(&format!("{name} and not ({typed})"));
        }
        let mut parts = Vec::new();
        for file in &selected.files {
            let last = self.editor().evaluator().frames_of(&self.document().files[file.index])? - 1;
            let frame = state.map(|state| FrameIndex::Number(self.state.movie.states.frame(state).min(last)));
            parts.push((self.frozen_in(&selected, file)?, frame.map_or(CopiedFrames::All, CopiedFrames::One)));
        }
        self.discard(&name)?;
        for (selection, frames) in parts {
            let name = self.name_of_part(&name);
            self.edit(Edit::Atoms(AtomEdit::Create { name, selection, frames, extracts }))?;
        }
        self.greet(&name, false)
    }

    pub(super) fn create_from(&mut self, arguments: &Arguments, extracts: bool) -> Done {
        let current = (arguments.number("source_state", 0.0)? < 0.0).then_some(self.state.movie.state);
        if arguments.number("target_state", 0.0)? > 1.0 {
            self.warn("an object is made anew, and gets no further state");
        }
        let state = arguments.ordinal("source_state")?.or(current);
        self.create(arguments.text("name")?, arguments.text("selection")?, state, extracts)
    }

    pub(super) fn split_states(&mut self, arguments: &Arguments) -> Done {
        let names = self.file_names(arguments.text("object")?)?;
        names.iter().try_for_each(|name| self.split(name, arguments.get("prefix").unwrap_or(&format!("{name}_"))))
    }

    fn split(&mut self, name: &str, prefix: &str) -> Done {
        let file = self.document().files.iter().find(|file| file.name == name);
        let states = file.map_or(Ok(0), |file| self.editor().evaluator().frames_of(file))?;
        if states > MAX_SPLIT_STATES {
            return Err(format!("it has {states} states, and {MAX_SPLIT_STATES} can be split").into());
        }
        let prefix = format!("{}_", prefix.trim_end_matches('_'));
        (0..states).try_for_each(|state| self.create(&format!("{prefix}{:04}", state + 1), name, Some(state), false))
    }

    pub(super) fn alter(&mut self, arguments: &Arguments) -> Done {
        let assignments = arguments.text("expression")?.to_owned();
        let Some(selection) = self.frozen(arguments.text("selection")?)? else { return Ok(()) };
        self.edit(Edit::Atoms(AtomEdit::Alter { selection, assignments }))
    }

    pub(super) fn dss(&mut self, arguments: &Arguments) -> Done {
        let selection = self.frozen(arguments.selection())?.filter(|_| arguments.get("preserve") != Some("1"));
        selection.map_or(Ok(()), |selection| self.edit(Edit::Atoms(AtomEdit::ComputeSecondary(selection))))
    }

    pub(super) fn bond(&mut self, arguments: &Arguments, order: f64) -> Done {
        let sides = [self.frozen_some(arguments.text("atom1")?)?, self.frozen_some(arguments.text("atom2")?)?];
        self.edit(Edit::Atoms(AtomEdit::Bond { sides, order: order as u8 }))
    }

    pub(super) fn pseudoatom(&mut self, arguments: &Arguments) -> Done {
        let object = arguments.get("object").map_or_else(|| self.unused_name("pseudo"), document_name);
        let position = match (arguments.point("pos")?, arguments.get("selection")) {
            (Some(position), _) => position,
            (None, typed) => self.extent(typed.unwrap_or("center"), None)?.ok_or("its selection has no atoms")?.centre,
        };
        let is_new = !self.is_file(&object);
        let has_atoms = self.document().files.iter().any(|file| file.name == object && !file.source.paths().is_empty());
        let name = if has_atoms { self.name_of_part(&object) } else { object };
        let radius = Some(arguments.number("vdw", -1.0)? as f32).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        self.edit(Edit::Atoms(AtomEdit::Pseudoatom {
            name: name.clone(),
            selection: None,
            position: Some(position),
            radius,
        }))?;

        let atom = format!("last {name}");
        for field in ["name", "resn", "resi", "chain", "segi", "elem", "b", "q"] {
            if let Some(value) = arguments.get(field).filter(|&value| field != "elem" || value != "PS") {
                self.edit(Edit::Atoms(AtomEdit::Alter {
                    selection: atom.clone(),
                    assignments: format!("{field} = {value:?}"),
                }))?;
            }
        }
        let colour: Colour = self.colour(arguments.get("color").unwrap_or("pseudoatom"))?;
        self.tint(&atom, Tint::All(colour))?;
        self.run_lines(&format!("show nonbonded, {atom}"))?;
        if let Some(words) = arguments.get("label") {
            self.run_lines(&format!("hide nonbonded, {atom}; label {atom}, {words:?}"))?;
        }
        if is_new { self.greet(&name, true) } else { Ok(()) }
    }

    pub(super) fn align(&mut self, arguments: &Arguments, method: AlignBy) -> Done {
        let mobile = self.frozen_some(arguments.get("mobile").or(arguments.get("selection")).unwrap_or("all"))?;
        let target = arguments.get("target").map(|typed| self.frozen_some(typed)).transpose()?;
        self.execute(Edit::Align { mobile, target, method })?;
        // PyMOL's alignment object, which only draws the pairs.
        self.state.groups.extend(arguments.get("object").map(|name| (document_name(name), Vec::new())));
        Ok(())
    }

    pub(super) fn intra_fit(&mut self, arguments: &Arguments) -> Done {
        let change = Periodic::Fit(Some(self.frozen_some(arguments.text("selection")?)?), None);
        self.edit(Edit::Periodic { file: None, change })
    }

    pub(super) fn matrix_copy(&mut self, arguments: &Arguments) -> Done {
        let from = document_name(arguments.text("source_name")?);
        let targets = self.all_named(arguments.text("target_name")?).ok_or("nothing has the target's name")?;
        targets.into_iter().try_for_each(|to| self.edit(Edit::CopyTransform { from: from.clone(), to }))
    }

    pub(super) fn symexp(&mut self, arguments: &Arguments) -> Done {
        self.paint_strokes()?;
        let name = document_name(arguments.text("prefix")?);
        let file = document_name(arguments.text("object")?);
        let selection = self.frozen_some(arguments.text("selection")?)?;
        let cutoff = arguments.number("cutoff", 0.0)? as f32;
        let view = self.view();
        self.execute(Edit::Mates { name, file, selection, cutoff })?;
        self.show_view(view)
    }

    /// The names of the files that are to be moved. Each moves as a whole.
    fn moved_files(&mut self, arguments: &Arguments) -> Done<Vec<String>> {
        if let Some(object) = arguments.get("object") {
            return self.all_named(object).ok_or_else(|| format!("no object is called {object:.60?}").into());
        }
        let files = self.selected(arguments.selection())?.files;
        if files.iter().any(|file| file.atoms.count() < file.structure.len()) {
            return Err("Lozenge moves whole objects; `extract` these atoms first".into());
        }
        Ok(files.iter().map(|file| self.document().files[file.index].name.clone()).collect())
    }

    /// A direction that is given in the camera's axes, unless the arguments say otherwise, in those of the scene.
    fn in_scene(&self, arguments: &Arguments, direction: DVec3) -> Done<DVec3> {
        Ok(if arguments.is_on("camera", true)? { self.view().rotation.inverse() * direction } else { direction })
    }

    pub(super) fn translate(&mut self, arguments: &Arguments) -> Done {
        let shift = self.in_scene(arguments, arguments.point("vector")?.unwrap_or_default())?;
        let names = self.moved_files(arguments)?;
        names.into_iter().try_for_each(|name| self.edit(Edit::Move(name, Motion::Translate(shift))))
    }

    pub(super) fn rotate(&mut self, arguments: &Arguments) -> Done {
        let axis = self.in_scene(arguments, arguments.axis()?)?;
        let degrees = arguments.number("angle", 0.0)?;
        // An object turns about its own middle, and a selection about the origin of the view.
        let origin = arguments.point("origin")?.or(arguments.get("object").is_none().then(|| self.view().origin));
        let motion =
            origin.map_or(Motion::Rotate(axis, degrees), |origin| Motion::RotateAbout { axis, degrees, origin });
        self.moved_files(arguments)?.into_iter().try_for_each(|name| self.edit(Edit::Move(name, motion)))
    }
}
