//! The memory of a structure: how much it is, and fallible copies of it.
//!
//! `try_clone` and `bytes` name every field, so that the compiler points here when one is added.

use super::{Assembly, Column, Structure, TemplateBond, Values};
use crate::progress::Stopped;
use crate::progress::memory::{self, bytes_of};

impl Structure {
    /// A clone, if there is memory for it. Columns that are shared stay so, and take none.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        Ok(Self {
            title: self.title.clone(),
            positions: memory::cloned(&self.positions)?.into(),
            unit: self.unit,
            is_unwrapped: self.is_unwrapped,
            fit_rotation: self.fit_rotation,
            lacks_positions: self.lacks_positions,
            places: memory::cloned(&self.places)?,
            elements: memory::cloned(&self.elements)?,
            names: self.names.try_clone()?,
            altlocs: memory::cloned(&self.altlocs)?,
            hetero: memory::cloned(&self.hetero)?,
            types: memory::cloned(&self.types)?,
            radii: memory::cloned(&self.radii)?,
            bead_radius: self.bead_radius,
            columns: self.columns.iter().map(Column::try_clone).collect::<Result<_, _>>()?,
            residues: self.residues.try_clone()?,
            secondary: memory::cloned(&self.secondary)?,
            helix_starts: memory::cloned(&self.helix_starts)?,
            chains: self.chains.try_clone()?,
            chunks: memory::cloned(&self.chunks)?,
            groups: memory::cloned(&self.groups)?,
            bonds: self.bonds.try_clone()?,
            bonds_complete: self.bonds_complete,
            templates: memory::cloned(&self.templates)?,
            cell: self.cell,
            crystal: self.crystal.clone(),
            assemblies: {
                let _claim = memory::claim(self.assemblies.iter().map(Assembly::bytes).sum())?;
                self.assemblies.clone()
            },
            is_predicted: self.is_predicted,
            time: self.time,
            frame_values: self.frame_values.clone(),
        })
    }

    /// Gives back the spare capacity that columns gained as they grew, which the memory budget counts as taken.
    pub fn shrink_to_fit(&mut self) {
        self.positions.shrink_to_fit();
        self.elements.shrink_to_fit();
        self.names.shrink_to_fit();
        self.altlocs.shrink_to_fit();
        self.hetero.shrink_to_fit();
        self.types.shrink_to_fit();
        self.bonds.shrink_to_fit();
        self.residues.starts.shrink_to_fit();
        self.residues.names.shrink_to_fit();
        self.residues.numbers.shrink_to_fit();
        self.residues.insertions.shrink_to_fit();
        self.columns.iter_mut().for_each(|column| match &mut column.values {
            Values::Real(values) => values.shrink_to_fit(),
            Values::Integer(values) => values.shrink_to_fit(),
            Values::Text(labels) => labels.shrink_to_fit(),
        });
    }

    /// The bytes that it has allocated, with the columns that it shares with other frames.
    pub fn bytes(&self) -> usize {
        let Self {
            title,
            positions,
            places,
            elements,
            names,
            altlocs,
            hetero,
            types,
            radii,
            columns,
            residues,
            secondary,
            helix_starts,
            chains,
            chunks,
            groups,
            bonds,
            templates,
            crystal,
            assemblies,
            frame_values,
            unit: _,
            is_unwrapped: _,
            fit_rotation: _,
            lacks_positions: _,
            bead_radius: _,
            bonds_complete: _,
            cell: _,
            is_predicted: _,
            time: _,
        } = self;
        let template_names = |bond: &TemplateBond| bond.atoms.iter().chain([&bond.residue]).map(String::capacity).sum();
        let fields = [
            title.capacity(),
            crystal.space_group.capacity(),
            bytes_of(positions),
            bytes_of(places),
            bytes_of(elements),
            names.bytes(),
            bytes_of(altlocs),
            bytes_of(hetero),
            bytes_of(types),
            bytes_of(radii),
            nested_bytes(columns, Column::bytes),
            residues.bytes(),
            bytes_of(secondary),
            bytes_of(helix_starts),
            chains.bytes(),
            nested_bytes(chunks, |chunk| chunk.name.capacity()),
            nested_bytes(groups, |group| group.name.capacity()),
            bytes_of(bonds),
            nested_bytes(templates, template_names),
            nested_bytes(assemblies, Assembly::bytes),
            nested_bytes(frame_values, |value| value.name.capacity()),
        ];
        fields.iter().sum()
    }
}

/// The bytes of a vector, and of what each of its items owns.
fn nested_bytes<T>(items: &Vec<T>, owned: impl Fn(&T) -> usize) -> usize {
    bytes_of(items) + items.iter().map(owned).sum::<usize>()
}
