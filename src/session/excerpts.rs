//! Saves a selection: its atoms in a format of structures, or its residues as a table.

use std::io::{self, Write};
use std::path::Path;

use super::output::{csv_text, extension};
use super::{Error, Outcome, Session, write_atomically};
use crate::formats::{Excerpt, OutputFormat};
use crate::parameter::Choice;
use crate::progress::Progress;
use crate::scene::{Answer, ListedResidue};

impl Session {
    pub(super) fn save_selection(&self, path: &Path, selection: &str, progress: &Progress) -> Result<Outcome, Error> {
        let editor = self.editor(progress);
        let mut warnings = Vec::new();
        let saved = match &*extension(path) {
            "csv" => {
                let residues = editor.residues(selection)?;
                write_atomically(path, |file| write_residues(file, &residues))?;
                format!("{} residues", residues.len())
            }
            other => {
                let rule = "the name must end in .pdb, .cif, .gro, .xyz or .sdf for atoms, or .csv for residues";
                let format = OutputFormat::named(other).map_err(|_| Error::file(path, rule))?;
                let files = editor.placed_files(selection)?;
                progress.begin("Saving")?;
                let excerpt = Excerpt::new(&files, progress)?;
                let written = write_atomically(path, |file| excerpt.write(format, file).map(|lost| warnings = lost));
                progress.check()?;
                written?;
                let ensembles = self.document().files.iter().filter(|file| file.all_frames);
                let ensembles = ensembles.filter(|file| files.iter().any(|placed| placed.name == file.name));
                warnings.extend(ensembles.map(|file| format!("only the current frame of {} is written", file.name)));
                format!("{} atoms", excerpt.atom_count())
            }
        };
        Ok(Outcome {
            answers: vec![Answer::Note(format!("saved {} with {saved}", path.display()))],
            warnings: warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect(),
            ..Outcome::default()
        })
    }
}

fn write_residues(output: &mut dyn Write, residues: &[ListedResidue]) -> io::Result<()> {
    writeln!(output, "file,chain,residue,number,insertion,code,atoms,entity")?;
    residues.iter().try_for_each(|ListedResidue { file, chain, entity, name, code, number, insertion, atoms }| {
        let [insertion, code] = [insertion, code].map(String::from_iter);
        let [file, chain, name, insertion, code, entity] =
            [file, chain, name, &insertion, &code, entity].map(|text| csv_text(text));
        writeln!(output, "{file},{chain},{name},{number},{insertion},{code},{atoms},{entity}")
    })
}
