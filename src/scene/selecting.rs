//! Selections to atoms, in all open files at once.

use std::sync::Arc;

use super::memo::Key;
use super::{Error, File, FrameEvaluator, words};
use crate::model::{Bond, Structure};
use crate::progress::Stopped;
use crate::select::{AtomSet, Environment, Expression};

/// The atoms of a selection in each file.
pub(super) type Selected = Arc<Vec<Arc<AtomSet>>>;

impl FrameEvaluator<'_> {
    /// The atoms of a selection that has no names in it but those of files.
    pub(super) fn select(self, text: &str) -> Result<Selected, Error> {
        let expression = Expression::parse(words::without_copy(text).0)?;
        let mut moments = Vec::new();
        for file in &self.document.files {
            moments.push((
                if expression.follows_frame() || expression.text() == "all" { self } else { self.topology(file)? },
                file,
            ));
        }
        let keys = moments.iter().map(|&(moment, file)| Ok((&file.name, moment.key(file)?)));
        let key = Key::of((expression.text(), keys.collect::<Result<Vec<_>, Error>>()?));
        self.at(moments.iter().map(|(moment, _)| moment.frame).max().unwrap_or(0)).remember(key, || {
            let scope = |&(moment, file): &(Self, _)| {
                Ok(Scope { moment, file, structure: moment.structure(file)?, strict: false })
            };
            let sets = evaluate(&expression, &moments.iter().map(scope).collect::<Result<Vec<_>, Error>>()?)?;
            let bytes = sets.iter().map(|set| set.universe() / 8).sum();
            Ok((sets.into_iter().map(Arc::new).collect(), bytes))
        })
    }

    /// The atoms of a selection that was once good. It has none if the only file with its column has been closed.
    pub(super) fn select_kept(self, text: &str) -> Result<Selected, Error> {
        match self.select(text) {
            Err(Error::Select(error)) if error.stopped.is_none() => self.select("none"),
            outcome => outcome,
        }
    }

    /// The atoms of a selection in one file as written, for the treatment that the other selections wait for.
    pub(super) fn select_untreated(self, file: &File, text: &str) -> Result<Arc<AtomSet>, Error> {
        let (expression, first) = (Expression::parse(words::without_copy(text).0)?, self.topology(file)?);
        first.remember(Key::of(("alone", text, &file.name, first.untreated_key(file)?)), || {
            let set = expression.evaluate(&Scope {
                moment: first,
                file,
                structure: first.untreated(file)?,
                strict: false,
            })?;
            let bytes = set.universe() / 8;
            Ok((set, bytes))
        })
    }

    /// Fails, with a suggestion, if an expression has a name that is neither a file's nor a selection's.
    pub(super) fn check_names(self, expression: &Expression) -> Result<(), Error> {
        let known = self.document.selection_names();
        if expression.names().any(|(name, _)| !known.iter().any(|known| known == name)) {
            let scope = |file| Ok(Scope { moment: self, file, structure: self.structure(file)?, strict: true });
            evaluate(expression, &self.document.files.iter().map(scope).collect::<Result<Vec<_>, Error>>()?)?;
        }
        Ok(())
    }
}

fn evaluate(expression: &Expression, scopes: &[Scope]) -> Result<Vec<AtomSet>, Error> {
    Ok(expression.evaluate_all(&scopes.iter().map(|scope| scope as &dyn Environment).collect::<Vec<_>>())?)
}

struct Scope<'a> {
    moment: FrameEvaluator<'a>,
    file: &'a File,
    structure: Arc<Structure>,
    /// Otherwise an unknown name is taken for that of a file that has been closed.
    strict: bool,
}

impl Environment for Scope<'_> {
    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn named(&self, name: &str) -> Option<AtomSet> {
        let atoms = if name == self.file.name { AtomSet::all } else { AtomSet::none };
        (!self.strict || self.names().iter().any(|known| known == name)).then(|| atoms(self.structure.len()))
    }

    fn names(&self) -> Vec<String> {
        self.moment.document.selection_names()
    }

    fn bonds(&self) -> Result<Arc<Vec<Bond>>, Stopped> {
        // The atoms have been read already, so nothing but a stop can keep their bonds from being found.
        let moment = self.moment;
        moment.bonds(self.file).map_err(|_| moment.progress.check().err().unwrap_or(Stopped::Cancelled))
    }
}
