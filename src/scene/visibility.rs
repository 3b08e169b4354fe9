//! Which atoms each layer draws, and which rules apply to them.

use std::collections::HashMap;
use std::sync::Arc;

use super::query::SelectedAtoms;
use super::{Colouring, Error, File, FileId, FrameEvaluator, Layer, Property, Rule, Scope, Selection};
use crate::model::AtomSet;
use crate::shapes::Override;

/// A rule, and its atoms in one file.
struct AppliedRule<'a> {
    rule: &'a Rule,
    atoms: Arc<AtomSet>,
}

/// Atoms that a layer draws with one opacity.
pub(super) struct DrawnAtoms<'a> {
    /// The layer's index in the document.
    pub index: usize,
    pub layer: &'a Layer,
    pub opacity: f32,
    pub atoms: AtomSet,
}

/// Atoms that have one colouring.
#[derive(Hash)]
pub(super) struct ColouredAtoms<'a> {
    pub colouring: &'a Colouring,
    pub atoms: AtomSet,
}

/// A document's layers and rules at one frame, sorted by file. Each selection is looked up once, however many files
/// and layers share it.
pub(super) struct Visibility<'a> {
    evaluator: FrameEvaluator<'a>,
    selected: HashMap<Selection, Arc<SelectedAtoms>>,
    /// The indices of each file's layers.
    layers: HashMap<FileId, Vec<usize>>,
    /// Oldest first.
    rules: HashMap<FileId, Vec<AppliedRule<'a>>>,
}

impl<'a> Visibility<'a> {
    /// For what the layers hold, whatever their colours, opacity and sizes.
    pub fn without_rules(evaluator: FrameEvaluator<'a>) -> Self {
        let mut layers = HashMap::<_, Vec<_>>::new();
        for (index, layer) in evaluator.document.layers.iter().enumerate() {
            layers.entry(layer.file).or_default().push(index);
        }
        Self { evaluator, selected: HashMap::new(), layers, rules: HashMap::new() }
    }

    pub fn new(evaluator: FrameEvaluator<'a>) -> Result<Self, Error> {
        let mut visibility = Self::without_rules(evaluator);
        for rule in &evaluator.document.rules {
            for (file, atoms) in visibility.select(&rule.selection)?.iter() {
                visibility.rules.entry(file).or_default().push(AppliedRule { rule, atoms: atoms.clone() });
            }
        }
        Ok(visibility)
    }

    fn select(&mut self, selection: &Selection) -> Result<Arc<SelectedAtoms>, Error> {
        if let Some(known) = self.selected.get(selection) {
            return Ok(known.clone());
        }
        let selected = self.evaluator.select(selection)?;
        self.selected.insert(selection.clone(), selected.clone());
        Ok(selected)
    }

    /// The atoms of a selection in one file. A set that has none may have no universe either.
    pub fn atoms(&mut self, selection: &Selection, file: FileId) -> Result<Arc<AtomSet>, Error> {
        let selected = selection.files().contains(&file).then(|| self.select(selection)).transpose()?;
        Ok(selected.and_then(|selected| selected.in_file(file).cloned()).unwrap_or_default())
    }

    /// The atoms of a file that are not switched off.
    pub fn enabled(&mut self, file: &File) -> Result<AtomSet, Error> {
        let mut enabled = AtomSet::all(self.evaluator.structure(file)?.len());
        for switch in &file.switches {
            let atoms = self.atoms(&switch.selection, file.id)?;
            enabled = if switch.on { enabled | &atoms } else { enabled - &atoms };
        }
        Ok(enabled)
    }

    /// Those of some atoms that are a layer's, and have not been hidden from it.
    pub fn members(&mut self, layer: &Layer, among: AtomSet) -> Result<AtomSet, Error> {
        let all = among & &*self.atoms(&layer.selection, layer.file)?;
        layer.except.iter().try_fold(all, |left, hidden| Ok(left - &*self.atoms(hidden, layer.file)?))
    }

    /// What the layers of a file draw, in their order.
    pub fn drawn(&mut self, file: &File) -> Result<Vec<DrawnAtoms<'a>>, Error> {
        let enabled = self.enabled(file)?;
        // For each style, and each vector of arrows, the atoms that no later layer has taken.
        let mut free = HashMap::new();
        let mut drawn = Vec::new();
        for index in self.layers.get(&file.id).cloned().unwrap_or_default().into_iter().rev() {
            let layer = &*self.evaluator.document.layers[index];
            if !layer.visible {
                continue;
            }
            let kind = (layer.style, layer.drawn_arrows().map(|arrows| &arrows.vector));
            let left = free.remove(&kind).unwrap_or_else(|| enabled.clone());
            let atoms = self.members(layer, left.clone())?;
            free.insert(kind, left - &atoms);
            let shares = self.opacities(layer, atoms).into_iter().filter(|(opacity, _)| *opacity > 0.0);
            drawn.extend(shares.map(|(opacity, atoms)| DrawnAtoms { index, layer, opacity, atoms }));
        }
        drawn.reverse();
        Ok(drawn)
    }

    /// The rules for a layer, oldest first.
    fn rules(&self, layer: &Layer) -> impl DoubleEndedIterator<Item = &AppliedRule<'a>> {
        self.rules.get(&layer.file).into_iter().flatten().filter(|applied| applied.rule.scope.includes(layer))
    }

    /// Some atoms of a layer, divided by their opacity. The newest rule's come first.
    pub fn opacities(&self, layer: &Layer, atoms: AtomSet) -> Vec<(f32, AtomSet)> {
        let rules = self.rules(layer).rev().filter_map(|applied| match applied.rule.property {
            Property::Opacity(opacity) => Some((opacity, &*applied.atoms)),
            _ => None,
        });
        divide(atoms, rules, 1.0)
    }

    /// Some atoms of a layer, divided by the colouring that its style alone has been given, if any.
    pub fn style_colourings(&self, layer: &Layer, atoms: AtomSet) -> Vec<(Option<&'a Colouring>, AtomSet)> {
        let rules = self.rules(layer).rev().filter_map(|applied| match (applied.rule.scope, &applied.rule.property) {
            (Scope::Style(_), Property::Colouring(colouring)) => Some((colouring.as_ref(), &*applied.atoms)),
            _ => None,
        });
        divide(atoms, rules, None)
    }

    /// Some atoms of a layer, divided by their colouring.
    ///
    /// Atoms whose style has a colour of its own take no notice of the colours of all layers. Others take no notice of
    /// the colours of the style, which have been taken back.
    pub fn colourings(&self, layer: &'a Layer, atoms: AtomSet) -> Vec<ColouredAtoms<'a>> {
        let mut coloured = Vec::new();
        for (of_style, atoms) in self.style_colourings(layer, atoms) {
            let rules =
                self.rules(layer).rev().filter_map(|applied| match (applied.rule.scope, &applied.rule.property) {
                    (Scope::All, _) if of_style.is_some() => None,
                    (Scope::Style(_), _) if of_style.is_none() => None,
                    (_, Property::Colouring(colouring)) => Some((colouring.as_ref()?, &*applied.atoms)),
                    _ => None,
                });
            let shares = divide(atoms, rules, &layer.colouring);
            coloured.extend(shares.into_iter().map(|(colouring, atoms)| ColouredAtoms { colouring, atoms }));
        }
        coloured
    }

    /// Some atoms of a file, divided by the colouring that the rules for all layers give them, or else a default.
    pub fn common_colourings<'c>(
        &'c self,
        file: FileId,
        atoms: AtomSet,
        default: &'c Colouring,
    ) -> Vec<(&'c Colouring, AtomSet)> {
        let newest_first = self.rules.get(&file).into_iter().flatten().rev();
        let rules = newest_first.filter_map(|applied| match (applied.rule.scope, &applied.rule.property) {
            (Scope::All, Property::Colouring(colouring)) => Some((colouring.as_ref()?, &*applied.atoms)),
            _ => None,
        });
        divide(atoms, rules, default)
    }

    /// What overrides the parameters of some atoms of a layer, oldest first.
    pub fn overrides(&self, layer: &Layer, atoms: &AtomSet) -> Vec<Override<'a>> {
        let overrides = self.rules(layer).filter_map(|applied| match &applied.rule.property {
            Property::Parameter { name, value } => {
                Some(Override { name, value: value.as_ref(), atoms: atoms.clone() & &applied.atoms })
            }
            _ => None,
        });
        overrides.filter(|rule| !rule.atoms.is_empty()).collect()
    }
}

/// Gives each atom the value of the first rule that holds it, or else the default. No value comes twice.
fn divide<'s, T: PartialEq>(
    mut left: AtomSet,
    rules: impl Iterator<Item = (T, &'s AtomSet)>,
    default: T,
) -> Vec<(T, AtomSet)> {
    let mut shares: Vec<(T, AtomSet)> = Vec::new();
    let mut give = |value: T, atoms: AtomSet| match shares.iter_mut().find(|(known, _)| *known == value) {
        _ if atoms.is_empty() => {}
        Some((_, share)) => *share = atoms | share,
        None => shares.push((value, atoms)),
    };
    for (value, atoms) in rules {
        give(value, left.clone() & atoms);
        left = left - atoms;
    }
    give(default, left);
    shares
}
