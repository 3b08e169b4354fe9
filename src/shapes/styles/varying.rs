//! Parameters whose values may differ from one atom to the next.

use crate::model::AtomSet;
use crate::parameter::{Parameters, Value, find};
use crate::progress::{Stopped, memory};

/// A value of one parameter for some atoms.
#[derive(Debug, Clone)]
pub struct Override<'a> {
    /// The parameter's name. A style that has none of this name takes no notice.
    pub name: &'a str,
    /// The value, or none for the default.
    pub value: Option<&'a Value>,
    /// The atoms, which must all be among those that are drawn.
    pub atoms: AtomSet,
}

/// The values of a style's parameters at each atom.
#[derive(Debug, Clone, Hash)]
pub struct Varying<P> {
    values: Vec<P>,
    /// The index of each atom's values. It is empty while all atoms have the first.
    indices: Vec<u32>,
    /// Atoms that bear on the shapes, whether they are drawn here or not: for a cartoon, those whose side chains grow
    /// out of it; for a surface, all of its layer; for atoms of a crystal, the centres of polyhedra.
    pub(in crate::shapes) context: AtomSet,
}

impl<P: Parameters> Varying<P> {
    /// The defaults, after some overrides, oldest first, of the atoms that are `drawn`.
    pub fn new(drawn: &AtomSet, overrides: &[Override]) -> Result<Self, Stopped> {
        let mut varying = Self::from(P::default());
        for Override { name, value, atoms } in overrides {
            let Some(parameter) = find(P::ALL, name) else { continue };
            let value = value.cloned().unwrap_or_else(parameter.default);
            let assign = |values: &mut P| values.assign(parameter.name(), &value);
            if atoms == drawn {
                varying.values.iter_mut().for_each(assign);
            } else if !atoms.is_empty() {
                varying.change(atoms, assign)?;
            }
        }
        Ok(varying)
    }

    /// The same with the atoms that bear on the shapes.
    pub fn with_context(self, context: AtomSet) -> Self {
        Self { context, ..self }
    }

    /// The values at an atom.
    #[inline]
    pub fn at(&self, atom: u32) -> &P {
        &self.values[self.indices.get(atom as usize).map_or(0, |&index| index as usize)]
    }

    fn change(&mut self, atoms: &AtomSet, change: impl Fn(&mut P)) -> Result<(), Stopped> {
        if self.indices.is_empty() {
            self.indices = memory::zeroed(atoms.universe())?;
        }
        let mut changed = vec![None; self.values.len()];
        for atom in atoms.iter() {
            let old = self.indices[atom];
            self.indices[atom] = *changed[old as usize].get_or_insert_with(|| {
                let mut new = self.values[old as usize];
                change(&mut new);
                let known = self.values.iter().position(|values| *values == new);
                known.unwrap_or_else(|| {
                    self.values.push(new);
                    self.values.len() - 1
                }) as u32
            });
        }
        Ok(())
    }
}

/// The same values at every atom.
impl<P> From<P> for Varying<P> {
    fn from(values: P) -> Self {
        Self { values: vec![values], indices: Vec::new(), context: AtomSet::default() }
    }
}
