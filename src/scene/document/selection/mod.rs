//! A selection as a document holds it: parsed, and bound to the files and the named selections of its time.
//!
//! So opening another file, or redefining a name, changes nothing that was made before. It is evaluated anew for each
//! frame. A chain of definitions may be of any length, so nothing here follows one by recursion.

mod drawn;
mod stored;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

pub use text::{copy_name, index_list, with_copy};

use super::{Document, FileId};
use crate::select::{self, Expression};

/// Some atoms of some files, in whichever frame.
#[derive(Clone)]
pub struct Selection {
    definition: Arc<Definition>,
    /// The copy of its atoms that is meant wherever a position is needed, as `@3` says.
    pub copy: Option<usize>,
}

/// What a name in a selection stands for. A name with no binding stands for no atoms.
#[derive(Debug, Clone, PartialEq, Hash)]
pub enum Binding {
    /// All atoms of a file.
    File(FileId),
    /// A selection as it was defined then.
    Selection(Selection),
}

struct Definition {
    expression: Expression,
    bindings: BTreeMap<String, Binding>,
    /// It reads the files of these ids that are still open, and has no atoms in others.
    files: Range<FileId>,
    /// What follows from all the above, and from the definitions that it is bound to.
    follows_frame: bool,
    hash: u64,
}

impl Selection {
    /// All atoms of all files, those that are opened later included.
    pub fn everything() -> Self {
        Self::fixed("all", FileId(0)..FileId(u32::MAX), BTreeMap::new())
    }

    /// Atoms of one file, by an expression of the program's own that has no names.
    pub(in crate::scene) fn in_file(text: &str, file: FileId) -> Self {
        Self::fixed(text, file..file.next(), BTreeMap::new())
    }

    /// Parses a selection, and binds it to what is open and named in a document.
    pub fn parse(typed: &str, document: &Document) -> Result<Self, select::Error> {
        let (text, copy) = text::without_copy(typed);
        let expression = Expression::parse(text)?;
        let bind = |name: &str| {
            let file = || document.files.iter().find(|file| file.name == name).map(|file| Binding::File(file.id));
            document
                .selections
                .get(name)
                .cloned()
                .map(Binding::Selection)
                .or_else(file)
                .or_else(|| drawn::named(name, document).map(Binding::Selection))
        };
        let bindings: BTreeMap<_, _> =
            expression.names().filter_map(|(name, _)| Some((name.to_owned(), bind(name)?))).collect();
        // It keeps its own copy, or else takes the first of its named selections'.
        let copy = copy.or_else(|| expression.names().find_map(|(name, _)| bindings.get(name)?.selection()?.copy));
        let alias = expression.names().find(|(_, span)| span.len() == text.len());
        if let Some(named) = alias.and_then(|(name, _)| bindings.get(name)?.selection()) {
            return Ok(Self { copy, ..named.clone() });
        }
        // Other files need not be read if a name leaves them out.
        let required = expression.required_names().find_map(|name| bindings.get(name));
        let narrowed = required.filter(|_| !expression.reaches_across_files()).map(Binding::files);
        let files = narrowed.unwrap_or(FileId(0)..document.next_file);
        Ok(Self { copy, ..Self::new(expression, files, bindings) })
    }

    /// Two things joined by an operator of the language, such as `and not`.
    pub(in crate::scene) fn join(left: Binding, operator: &str, right: Binding) -> Self {
        let files = left.files();
        let copy = [&left, &right].into_iter().find_map(|binding| binding.selection()?.copy);
        let bindings = BTreeMap::from([("left".into(), left), ("right".into(), right)]);
        Self { copy, ..Self::fixed(&format!("left {operator} right"), files, bindings) }
    }

    /// An expression of the program's own over the files of some selections, for which its names stand.
    pub(in crate::scene) fn derived(text: &str, names: &[(&str, &Self)]) -> Self {
        let bindings = names.iter().map(|&(name, named)| (name.to_owned(), Binding::Selection(named.clone())));
        let copy = names.iter().find_map(|(_, named)| named.copy);
        Self { copy, ..Self::fixed(text, names[0].1.files().clone(), bindings.collect()) }
    }

    /// The same atoms, in a copy or with none named.
    pub(in crate::scene) fn in_copy(self, copy: Option<usize>) -> Self {
        Self { copy, ..self }
    }

    /// A selection that has the same atoms in one file, and reads as few others as it can.
    pub(in crate::scene) fn for_file(&self, file: FileId) -> Self {
        let Definition { expression, bindings, files, .. } = &*self.definition;
        let can_narrow = files.contains(&file) && !expression.reaches_across_files();
        Self::new(expression.clone(), if can_narrow { file..file.next() } else { files.clone() }, bindings.clone())
    }

    /// The selection that has the same atoms in a copy of a file, and reads no other. There is none if it needs others.
    pub(in crate::scene) fn for_copy(&self, original: FileId, copy: FileId) -> Option<Self> {
        let Definition { expression, bindings, files, .. } = &*self.definition;
        let rebind = |(name, binding): (&String, &Binding)| match *binding {
            Binding::File(file) => Some((name.clone(), Binding::File(if file == original { copy } else { file }))),
            Binding::Selection(_) => None,
        };
        let bindings = bindings.iter().map(rebind).collect::<Option<_>>()?;
        let is_alone = files.contains(&original) && !expression.reaches_across_files();
        is_alone.then(|| Self::new(expression.clone(), copy..copy.next(), bindings))
    }

    fn fixed(text: &str, files: Range<FileId>, bindings: BTreeMap<String, Binding>) -> Self {
        Self::new(Expression::parse(text).expect("the program's own selections are sound"), files, bindings)
    }

    fn new(expression: Expression, mut files: Range<FileId>, mut bindings: BTreeMap<String, Binding>) -> Self {
        let mut follows_frame = expression.follows_frame();
        for binding in bindings.values_mut() {
            let Binding::Selection(named) = binding else { continue };
            named.copy = None;
            files = files.start.min(named.files().start)..files.end.max(named.files().end);
            follows_frame |= named.follows_frame();
        }
        let mut hasher = DefaultHasher::new();
        (expression.text(), &files, &bindings).hash(&mut hasher);
        let definition = Definition { expression, bindings, files, follows_frame, hash: hasher.finish() };
        Self { definition: Arc::new(definition), copy: None }
    }

    /// Its expression.
    pub fn expression(&self) -> &Expression {
        &self.definition.expression
    }

    /// What a name of its expression stands for.
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.definition.bindings.get(name)
    }

    /// The ids of the files that it reads.
    pub fn files(&self) -> &Range<FileId> {
        &self.definition.files
    }

    /// Whether its atoms may change as they move, or as their columns change.
    pub fn follows_frame(&self) -> bool {
        self.definition.follows_frame
    }

    /// Whether it is simply all atoms of a file.
    pub fn is_all_of(&self, file: FileId) -> bool {
        let text = self.expression().text();
        let is_named = matches!(self.binding(text), Some(Binding::File(named)) if *named == file);
        self.files().contains(&file) && (text == "all" || is_named)
    }

    /// Whether in one file it holds all of another selection in every frame, as far as their texts show.
    pub fn covers_in(&self, file: FileId, other: &Self) -> bool {
        let is_same = || {
            let [ours, theirs] = [&self.definition, &other.definition];
            let has_same_files = ours.files == theirs.files || !ours.expression.reaches_across_files();
            ours.expression.text() == theirs.expression.text() && ours.bindings == theirs.bindings && has_same_files
        };
        self.is_all_of(file) || self.files().contains(&file) && is_same()
    }

    /// Whether it holds all of another selection in every frame, as far as their texts show.
    pub fn covers(&self, other: &Self) -> bool {
        let [ours, theirs] = [self.files(), other.files()];
        let has_all_files = self.expression().text() == "all" && ours.start <= theirs.start && theirs.end <= ours.end;
        let is_of_one_file = theirs.end == theirs.start.next();
        has_all_files
            || self.definition.hash == other.definition.hash
            || is_of_one_file && self.covers_in(theirs.start, other)
    }

    /// The selections that its names stand for.
    pub(in crate::scene) fn named_selections(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.definition.bindings.iter().filter_map(|(name, binding)| Some((&**name, binding.selection()?)))
    }

    /// The definitions that it rests on and then itself, each once and after all of its own. Those that are `known`
    /// are left out, with all that only they rest on.
    pub(in crate::scene) fn dependency_order(&self, mut is_known: impl FnMut(&Self) -> bool) -> Vec<&Self> {
        let mut order = Vec::new();
        let mut seen = HashSet::new();
        let mut stack = vec![(self, false)];
        while let Some((selection, is_ready)) = stack.pop() {
            if is_ready {
                order.push(selection);
            } else if seen.insert(selection.definition.hash) && !is_known(selection) {
                stack.push((selection, true));
                stack.extend(selection.named_selections().map(|(_, named)| (named, false)));
            }
        }
        order
    }

    /// The same atoms, with no copy named.
    pub fn in_all_copies(&self) -> Self {
        Self { copy: None, ..self.clone() }
    }
}

impl Binding {
    fn selection(&self) -> Option<&Selection> {
        if let Self::Selection(selection) = self { Some(selection) } else { None }
    }

    fn files(&self) -> Range<FileId> {
        match self {
            Self::File(file) => *file..file.next(),
            Self::Selection(selection) => selection.files().clone(),
        }
    }
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.definition.hash == other.definition.hash && self.copy == other.copy
    }
}

impl Eq for Selection {}

impl Hash for Selection {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.definition.hash, self.copy).hash(hasher);
    }
}

impl Drop for Definition {
    fn drop(&mut self) {
        let mut orphans: Vec<_> = std::mem::take(&mut self.bindings).into_values().collect();
        while let Some(binding) = orphans.pop() {
            if let Binding::Selection(named) = binding
                && let Some(mut definition) = Arc::into_inner(named.definition)
            {
                orphans.extend(std::mem::take(&mut definition.bindings).into_values());
            }
        }
    }
}
