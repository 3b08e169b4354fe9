//! The atoms that stand out from a lattice.

use super::Editor;
use crate::analysis::LocalStructure;
use crate::scene::{Answer, Colouring, Error, LATTICE, Property};

impl Editor<'_> {
    pub(super) fn show_defects(&mut self, typed: &str) -> Result<(), Error> {
        self.resolve_some(typed)?;
        let atoms_of = |lattice: LocalStructure| match typed {
            "all" => format!("{LATTICE} {}", lattice.name()),
            _ => format!("({typed}) and {LATTICE} {}", lattice.name()),
        };
        let mut counts = Vec::new();
        for lattice in LocalStructure::ALL {
            let selection = self.resolve(&atoms_of(lattice))?;
            counts.push((lattice, self.evaluator().select(&selection)?.count()));
        }
        counts.retain(|&(_, count)| count > 0);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let listed: Vec<_> = counts.iter().map(|(lattice, count)| format!("{count} {}", lattice.name())).collect();

        self.set_property(None, Some(typed), Property::Colouring(Some(Colouring::by_column(LATTICE))))?;
        let note = match counts[..] {
            [(commonest, _), _, ..] => {
                self.hide(None, &atoms_of(commonest))?;
                format!("{}; {} is hidden", listed.join(", "), commonest.name())
            }
            _ => format!("{}; all are alike in this frame, so none is hidden", listed.join(", ")),
        };
        self.answers.push(Answer::Note(note));
        Ok(())
    }
}
