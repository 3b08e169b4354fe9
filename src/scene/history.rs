//! Undo and redo.

use std::sync::Arc;

use super::Document;

/// How many changes can be undone.
const DEPTH: usize = 1000;

/// One change to the document.
#[derive(Debug, Clone)]
struct Step {
    /// What taking the step leads to, and where it starts.
    to: Arc<Document>,
    from: Arc<Document>,
}

/// The changes that can be undone and redone.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// The steps back, and the steps forward. The next to be taken is the last.
    undo: Vec<Step>,
    redo: Vec<Step>,
}

impl History {
    /// Notes a change, as a step of its own or as the rest of the last one.
    pub fn record(&mut self, before: Arc<Document>, after: Arc<Document>, continues: bool) {
        let to = self.undo.pop_if(|_| continues).map_or(before, |step| step.to);
        self.undo.push(Step { to, from: after });
        self.undo.drain(..self.undo.len().saturating_sub(DEPTH));
        self.redo.clear();
    }

    /// A document with the last change taken back, if there was one.
    pub fn undo(&mut self, document: &Document) -> Option<Document> {
        take_step(&mut self.undo, &mut self.redo, document)
    }

    /// A document with the last change that was undone made again, if there was one.
    pub fn redo(&mut self, document: &Document) -> Option<Document> {
        take_step(&mut self.redo, &mut self.undo, document)
    }

    /// Whether there is something to undo.
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    /// Whether there is something to redo.
    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }
}

fn take_step(steps: &mut Vec<Step>, reversed: &mut Vec<Step>, document: &Document) -> Option<Document> {
    let Step { to, from } = steps.pop()?;
    let changed = document.with_change(&from, &to);
    reversed.push(Step { to: from, from: to });
    Some(changed)
}

impl Document {
    /// The document after the change from `before` to `after`. The pointer and the player move the camera and the frame
    /// meanwhile, and those stay where they are unless the change is to them, or to which files are open.
    pub fn with_change(&self, before: &Self, after: &Self) -> Self {
        let mut changed = after.clone();
        if before.view.pose == after.view.pose {
            changed.view.pose = self.view.pose;
        }
        if before.frame == after.frame && before.sources().eq(after.sources()) {
            changed.frame = self.frame;
        }
        changed
    }
}
