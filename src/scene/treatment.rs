//! What is done to a frame between reading and showing it: the table of types, and the repair of periodic boundaries.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::moment::FrameEvaluator;
use super::{Error, File, ParticleType};
use crate::analysis::{Molecules, Repair};
use crate::model::{Element, Structure};
use crate::select::AtomSet;

/// A structure whose numeric types have the elements and radii of a table.
pub(super) fn typed(written: &Structure, table: &BTreeMap<u16, ParticleType>) -> Structure {
    let mut kinds = vec![(None, None); 1 << 16];
    for (&number, kind) in table {
        kinds[usize::from(number)] =
            (kind.element.as_ref().and_then(|symbol| Element::from_symbol(symbol.as_bytes())), kind.radius);
    }
    let (mut structure, kinds) = (written.clone(), written.types.iter().map(|&number| kinds[usize::from(number)]));
    structure.elements.iter_mut().zip(kinds.clone()).for_each(|(element, kind)| *element = kind.0.unwrap_or(*element));
    if table.values().any(|kind| kind.radius.is_some()) {
        structure.radii =
            kinds.enumerate().map(|(atom, kind)| kind.1.unwrap_or_else(|| structure.radius(atom))).collect();
    }
    structure
}

impl FrameEvaluator<'_> {
    /// A file's atoms after its treatment.
    pub(super) fn treated(self, file: &File) -> Result<Structure, Error> {
        let (treatment, mut structure) = (&file.treatment, Structure::clone(&*self.untreated(file)?));
        let atoms =
            |selection: &Option<String>| selection.as_ref().map(|text| self.select_untreated(file, text)).transpose();
        let (centre, fitted) = (atoms(&treatment.centre)?, atoms(&treatment.fit)?);
        let reference = treatment.fit.as_ref().map(|text| self.reference(file, text)).transpose()?;
        let fit = fitted.as_deref().zip(reference.as_ref().map(|places| &places[..]));
        if fit.is_some_and(|(atoms, places)| atoms.count() != places.len()) {
            return Err(
                file.refuse(format_args!("frame {} cannot be fitted: it has other atoms than frame 0", self.frame))
            );
        }
        let molecules = self.molecules(file, treatment.whole || centre.is_some() || fit.is_some())?;
        Repair { whole: treatment.whole, centre: centre.as_deref(), wrap: treatment.wrap, fit }
            .apply(&mut structure, &molecules);
        Ok(structure)
    }

    /// A file's molecules. Unless they are `needed` and a periodic cell can split them, each atom will do as one.
    fn molecules(self, file: &File, needed: bool) -> Result<Arc<Molecules>, Error> {
        let needed = needed && self.untreated(file)?.cell.is_some_and(|cell| cell.periodic.any());
        self.of_topology(file, if needed { "molecules" } else { "lone atoms" }, |structure| {
            let bonds = if needed { self.bonds(file)? } else { Arc::default() };
            self.progress.require(16 * bonds.len() + 24 * structure.len())?;
            Ok((Molecules::new(structure, &bonds), 10 * structure.len()))
        })
    }

    /// The places of some of a file's atoms, with their molecules whole and together.
    pub(super) fn gathered(self, file: &File, atoms: &AtomSet) -> Result<Vec<Vec3>, Error> {
        let (molecules, untreated) = (self.molecules(file, true)?, self.untreated(file)?);
        self.progress.require(2 * untreated.bytes())?;
        Ok(molecules.gathered(&mut Structure::clone(&untreated), atoms))
    }

    /// The same of a selection in frame 0, which fits and RMSDs refer to.
    pub(super) fn reference(self, file: &File, selection: &str) -> Result<Arc<Vec<Vec3>>, Error> {
        let first = self.at(0);
        first.of_topology(file, &format!("reference of {} in {selection}", file.name), |_| {
            let places = first.gathered(file, &*first.select_untreated(file, selection)?)?;
            let bytes = size_of_val(&places[..]);
            Ok((places, bytes))
        })
    }
}
