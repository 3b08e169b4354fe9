//! Crystal mates: another file of the same source, whose copies are the mates.

use super::Editor;
use crate::analysis::MateSearch;
use crate::model::NCS;
use crate::parameter::Colour;
use crate::progress::memory::TryCollect;
use crate::scene::{Answer, Colouring, Error, File, Layer, Transform, defaults};

/// Mates are told from the model by this muted colour.
const MATE_COLOUR: Colour = Colour::hex(0xb9a2cf);
/// In angstroms.
const MAX_CUTOFF: f32 = 1000.0;

impl Editor<'_> {
    /// Shows the mates of a file that come near some atoms, in place of any mates that have that name.
    pub(super) fn expand_symmetry(&mut self, name: &str, file: &str, typed: &str, cutoff: f32) -> Result<(), Error> {
        if !(cutoff > 0.0 && cutoff <= MAX_CUTOFF) {
            return Err(format!("the cutoff must be above 0, and at most {MAX_CUTOFF} Å").into());
        }
        let original = self.document.files[self.file_named(file)?].clone();
        if original.is_mates() {
            return Err(format!("{file} holds crystal mates; name the file that they are of").into());
        }
        original.check_can_have_mates()?;
        let mates = self.find_mates(&original, typed, cutoff)?;
        if self.document.files.iter().any(|file| file.name == name && file.is_mates()) {
            self.delete(name)?;
        }
        self.check_new_name(name)?;
        self.answers.push(Answer::Mates { name: name.into(), count: mates.len() });
        if mates.is_empty() {
            return Ok(());
        }
        let mut file = File {
            model: Some(original.id),
            types: original.types.clone(),
            type_colours: original.type_colours.clone(),
            ..File::new(self.document.next_file, name.into(), original.source.clone())
        };
        // They are drawn as one of them would be.
        let layers = defaults::layers(self.evaluator(), &file)?;
        file.switches = defaults::switches(&file, &*self.evaluator().at(0).structure(&file)?);
        file.mates = mates;
        self.document.add_layers(layers.into_iter().map(|layer| {
            let shows_atoms = layer.style.traits().shows_atoms;
            Layer { colouring: if shows_atoms { Colouring::Carbons } else { Colouring::Uniform }(MATE_COLOUR), ..layer }
        }));
        self.document.next_file = file.id.next();
        self.document.files.push(file.into());
        self.document.update_mates();
        Ok(())
    }

    /// Their operators in the file's own coordinates, nearest first.
    fn find_mates(&self, file: &File, typed: &str, cutoff: f32) -> Result<Vec<Transform>, Error> {
        let to_file = file.transform.matrix().inverse();
        let atoms = self.evaluator().atoms(&self.resolve_some(typed)?)?;
        // Those of mates that are already there would lead ever further out.
        let is_original = |id| self.document.file_index(id).is_some_and(|index| !self.document.files[index].is_mates());
        let atoms = atoms.iter().filter(|atom| is_original(atom.file));
        let points = atoms.map(|atom| to_file.transform_point3(atom.position).as_vec3()).try_collect_vec()?;
        if points.is_empty() {
            return Err(format!("{typed:.80} selects no atoms but those of crystal mates").into());
        }
        let structure = self.evaluator().structure(file)?;
        let ncs = file.assembly.as_deref().filter(|id| id.eq_ignore_ascii_case(NCS));
        let unit = structure.copies(ncs, [1; 3]).map_err(|error| file.source.refuse(error))?;
        let search = MateSearch { structure: &structure, unit: &unit[0].operators, points: &points, cutoff };
        let mates = search.mates(self.context.progress).map_err(|error| file.source.refuse(error))?;
        Ok(mates.into_iter().map(|mate| Transform::of_rigid(mate.operator)).collect())
    }
}
