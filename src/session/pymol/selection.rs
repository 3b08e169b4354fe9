//! PyMOL's selections, put into Lozenge's words and evaluated.

use std::collections::BTreeMap;

use super::arguments::{Arguments, completed};
use super::names::document_name;
use super::styles::REPRESENTATIONS;
use super::{Done, Interpreter};
use crate::model::AtomSet;
use crate::parameter::Choice;
use crate::scene::{Answer, Edit, Question, SelectedFile};

const MAX_DEPTH: usize = 40;
/// The most states in which a distance is tested.
const TESTED_STATES: usize = 200;

/// How tightly an operator binds. Two selections side by side are joined by the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    None,
    Adjacent,
    Growth,
    Distance,
    Or,
    Partners,
    And,
}

/// What a keyword does. The text is its spelling in Lozenge.
#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Class(&'static str),
    /// It is followed by a list.
    Field(&'static str),
    /// It is followed by a comparison.
    Number(&'static str),
    Prefix(&'static str, Precedence),
    Infix(&'static str, Precedence),
    /// It follows a selection, and is followed by a distance.
    Postfix(&'static str),
    /// The same, and then by `of` and another selection.
    Within(&'static str),
    Donors,
    Object,
    ByObject,
    Secondary,
    Representation,
    Colour,
    State,
    Unsupported,
}

fn keyword(word: &str) -> Option<Keyword> {
    use Keyword::{Class, Field, Infix, Number, Postfix, Prefix, Within};
    Some(match &*word.to_ascii_lowercase() {
        "and" | "&" => Infix("and", Precedence::And),
        "-" => Infix("and not", Precedence::And),
        "or" | "|" | "+" => Infix("or", Precedence::Or),
        "not" | "!" => Prefix("not", Precedence::And),
        "all" | "*" | "present" | "pr." => Class("all"),
        "none" => Class("none"),
        "visible" | "v." => Class("visible"),
        "enabled" => Class("enabled"),
        // To PyMOL, caps and chromophores are no part of a polymer.
        "polymer" | "pol." => Class("polymer and not (organic or resn ACE+NME+NH2)"),
        "polymer.protein" => Class("polymer.protein and not (organic or resn ACE+NME+NH2)"),
        "polymer.nucleic" => Class("polymer.nucleic"),
        "solvent" | "sol." => Class("solvent"),
        "organic" | "org." => Class("organic or resn ACE+NME"),
        "inorganic" | "ino." => Class("inorganic"),
        "backbone" | "bb." => Class("backbone"),
        "sidechain" | "sc." => Class("sidechain"),
        "metals" => Class("metals"),
        "hetatm" | "het" => Class("hetatm"),
        "hydrogens" | "hydro" | "h." => Class("hydro"),
        "bonded" => Class("bonded"),
        "guide" => Class("guide"),
        "donors" | "donor" | "don." | "acceptors" | "acceptor" | "acc." => Keyword::Donors,
        "name" | "n." => Field("name"),
        "elem" | "element" | "symbol" | "e." => Field("elem"),
        "alt" | "altloc" => Field("alt"),
        "resn" | "resname" | "r." => Field("resn"),
        "resi" | "resid" | "residue" | "resident" | "i." => Field("resi"),
        "chain" | "c." => Field("chain"),
        "segi" | "segid" | "segment" | "s." => Field("segi"),
        "index" | "idx." => Field("serial"),
        "rank" => Field("rank"),
        "id" => Field("id"),
        "b" => Number("b"),
        "q" => Number("q"),
        "x" => Number("x"),
        "y" => Number("y"),
        "z" => Number("z"),
        "partial_charge" | "pc." => Number("charge"),
        "formal_charge" | "fc." => Number("formal_charge"),
        "byres" | "byresi" | "byresidue" | "br." => Prefix("byres", Precedence::Growth),
        "bychain" | "bc." => Prefix("bychain", Precedence::Growth),
        "bysegi" | "bysegment" | "byseg" | "bs." => Prefix("bysegi", Precedence::Growth),
        "bymolecule" | "bymol" | "bm." | "byfragment" | "bf." => Prefix("bymolecule", Precedence::Growth),
        "bycalpha" | "bca." => Prefix("name CA and elem C and byres", Precedence::Growth),
        "neighbor" | "nbr." => Prefix("neighbor", Precedence::Growth),
        "bound_to" | "bto." => Prefix("bound_to", Precedence::Partners),
        "first" => Prefix("first", Precedence::Distance),
        "last" => Prefix("last", Precedence::Distance),
        "around" | "a." => Postfix("around"),
        "expand" | "x." => Postfix("expand"),
        "extend" | "xt." => Postfix("extend"),
        "within" | "w." => Within("within"),
        "near_to" | "nto." => Within("near_to"),
        "beyond" | "be." => Within("beyond"),
        "model" | "object" | "m." | "o." => Keyword::Object,
        "byobject" | "byobj" | "bo." => Keyword::ByObject,
        "ss" => Keyword::Secondary,
        "rep" => Keyword::Representation,
        "color" => Keyword::Colour,
        "state" => Keyword::State,
        "in" | "like" | "l." | "gap" | "pepseq" | "ps." | "flag" | "f." | "byring" | "bycell" | "masked"
        | "protected" => Keyword::Unsupported,
        _ => return None,
    })
}

/// Whether a word means something of its own in a selection.
pub fn is_keyword(word: &str) -> bool {
    word != "*" && keyword(word).is_some()
}

/// The words and signs of a selection, last first.
fn tokens(text: &str) -> Vec<&str> {
    let is_sign = |letter| "()!&|<>=".contains(letter);
    let words = text.split_whitespace().flat_map(|word| word.split_inclusive(is_sign));
    let parted =
        words.flat_map(|word| <[&str; 2]>::from(word.split_at(word.len() - usize::from(word.ends_with(is_sign)))));
    let mut tokens: Vec<_> = parted.filter(|token| !token.is_empty()).collect();
    tokens.reverse();
    tokens
}

struct Translator<'a, 's, 't> {
    interpreter: &'a mut Interpreter<'s>,
    tokens: Vec<&'t str>,
}

impl<'t> Translator<'_, '_, 't> {
    fn next(&mut self) -> Done<&'t str> {
        self.tokens.pop().filter(|&token| token != ")").ok_or("the selection ends too soon".into())
    }

    /// An operand, with the operators after it that bind tighter than `outer`.
    fn expression(&mut self, outer: Precedence, depth: usize) -> Done<String> {
        if depth > MAX_DEPTH {
            return Err(format!("the selection is nested more than {MAX_DEPTH} deep").into());
        }
        let mut text = self.operand(depth + 1)?;
        // A run of one operator needs no brackets within it.
        let mut last = None;
        while let Some(&token) = self.tokens.last().filter(|&&token| token != ")") {
            let (operator, precedence) = match keyword(token) {
                Some(operator @ Keyword::Infix(_, precedence)) => (operator, precedence),
                Some(operator @ (Keyword::Postfix(_) | Keyword::Within(_))) => (operator, Precedence::Distance),
                _ => (Keyword::Infix("or", Precedence::Or), Precedence::Adjacent),
            };
            if precedence <= outer {
                break;
            }
            self.tokens.pop_if(|_| precedence != Precedence::Adjacent);
            if last.is_some_and(|last| last != operator || precedence == Precedence::Distance) {
                text = format!("({text})");
            }
            last = Some(operator);
            text += &match operator {
                Keyword::Postfix(word) => format!(" {word} {}", self.next()?),
                Keyword::Within(word) => {
                    format!(" {word} {} {} {}", self.next()?, self.next()?, self.expression(precedence, depth + 1)?)
                }
                Keyword::Infix(word, _) => format!(" {word} {}", self.expression(precedence, depth + 1)?),
                _ => String::new(),
            };
            if matches!(operator, Keyword::Postfix("around" | "expand") | Keyword::Within("within" | "near_to")) {
                text = self.interpreter.in_any_state(text)?;
            }
        }
        Ok(if last.is_some() { format!("({text})") } else { text })
    }

    fn operand(&mut self, depth: usize) -> Done<String> {
        let token = self.next()?;
        if token == "(" {
            let inside = self.expression(Precedence::None, depth)?;
            return self.tokens.pop().map(|_| inside).ok_or("a bracket of the selection is never closed".into());
        }
        let is_compared = self.tokens.last().is_some_and(|next| ["<", ">", "=", "!"].contains(next));
        let text = match keyword(token) {
            Some(Keyword::Class(text)) => text.into(),
            Some(Keyword::Field(field)) => format!("{field} {}", self.list()?),
            Some(Keyword::Number(field)) if is_compared => {
                let signs = std::iter::from_fn(|| self.tokens.pop_if(|sign| ["<", ">", "=", "!"].contains(sign)));
                format!("{field} {} {}", String::from_iter(signs), self.next()?)
            }
            Some(Keyword::Prefix(word, precedence)) => format!("{word} {}", self.expression(precedence, depth)?),
            Some(Keyword::Donors) => {
                self.interpreter.warn("all nitrogens and oxygens count as donors and acceptors");
                "elem N+O".into()
            }
            Some(Keyword::Object) => self.next().and_then(|name| self.names(name))?,
            Some(Keyword::ByObject) => {
                let inner = self.expression(Precedence::Growth, depth)?;
                let files = self.interpreter.evaluate(&inner)?;
                union(files.iter().map(|file| self.interpreter.document().files[file.index].name.clone()))
            }
            Some(Keyword::Secondary) => {
                let kind = |kind: &str| {
                    if kind.trim_matches(['\'', '"']).is_empty() { "not protein".into() } else { format!("ss {kind}") }
                };
                union(self.list()?.split('+').map(kind))
            }
            Some(Keyword::Representation) => self.next().and_then(|name| self.representation(name))?,
            Some(Keyword::Colour) => self.next().and_then(|name| self.coloured(name))?,
            Some(Keyword::State) => self.next().map(|_| "all".into())?,
            Some(Keyword::Unsupported) => return Err(format!("Lozenge's selections have no {token:?}").into()),
            None if token.contains(['/', '`']) => self.path(token)?,
            None | Some(Keyword::Number(_)) => self.names(token)?,
            Some(_) => return Err(format!("expected a selection, but found {token:?}").into()),
        };
        Ok(format!("({text})"))
    }

    /// The values after a field, with any spaces around their `+` and `-` taken out.
    fn list(&mut self) -> Done<String> {
        let mut list = self.next()?.to_owned();
        let is_number = |token: &&str| token.starts_with(|first: char| first.is_ascii_digit());
        let is_numeric = is_number(&&*list);
        while let [.., after, next] | [next @ after] = &self.tokens[..] {
            let is_open = list.ends_with(',') || is_numeric && list.ends_with(['+', '-']) && is_number(next);
            let continues = is_numeric
                && (["+", "-"].contains(next) && is_number(after) || next.starts_with('+') && next.len() > 1);
            if *next == ")" || !is_open && !continues {
                break;
            }
            list += self.next()?;
        }
        let list = list.replace(',', "+");
        Ok(if is_numeric { list.trim_end_matches('+').into() } else { list })
    }

    /// The atoms of the objects and selections that a word names. With `?` before it, it need not name any.
    fn names(&self, word: &str) -> Done<String> {
        let document = self.interpreter.document();
        let mut names = Vec::new();
        for name in word.trim_start_matches(['%', '?']).split('+').filter(|name| !name.is_empty()) {
            let found = self.interpreter.named(name).or(word.starts_with('?').then(Vec::new));
            let found = found.ok_or_else(|| format!("no object or selection is called {name:.60?}"))?;
            names.extend(found.into_iter().filter(|name| document.selection_names().any(|known| known == name)));
        }
        Ok(union(names))
    }

    /// ``/object/segi/chain/resi/name``, or ``object`index``.
    fn path(&mut self, typed: &str) -> Done<String> {
        const LEVELS: usize = 5;
        // After a level's first backtick, an item with another matches nothing.
        let level = |level: &str| {
            let Some((names, rest)) = level.split_once('`') else { return level.to_owned() };
            format!("{names}`{}", Vec::from_iter(rest.split('+').filter(|item| !item.contains('`'))).join("+"))
        };
        let word = Vec::from_iter(typed.replace(',', "+").split('/').map(level)).join("/");
        if word.len() < typed.len() {
            self.interpreter.warn(format_args!("as in PyMOL, {typed:.60} selects only {word:.60}"));
        }
        if let Some((object, index)) = word.split_once('`').filter(|_| !word.contains('/')) {
            return Ok(format!("({}) and serial {index}", self.names(object)?));
        }
        let rooted = word.strip_prefix('/').or(Some(&*word).filter(|_| word.split('/').count() == LEVELS));
        Ok(match rooted.map(|path| path.split_once('/').unwrap_or((path, ""))) {
            Some((object, rest)) if !object.is_empty() => format!("({}) and //{rest}", self.names(object)?),
            _ => word,
        })
    }

    fn representation(&self, word: &str) -> Done<String> {
        let name = completed(word, REPRESENTATIONS.iter().map(|known| known.name));
        let known = REPRESENTATIONS.iter().find(|known| Some(known.name) == name);
        let styles = known.ok_or_else(|| format!("{word:.40?} is no representation"))?.styles;
        Ok(union(styles.iter().map(|style| format!("rep {}", style.name()))))
    }

    fn coloured(&mut self, name: &str) -> Done<String> {
        let colour = self.interpreter.colour(name)?;
        self.interpreter.paint_strokes()?;
        let editor = self.interpreter.editor();
        let of_file = |index| {
            let colours = editor.atom_colours(index)?;
            Ok(editor.expression(index, &AtomSet::from_fn(colours.len(), |atom| colours[atom] == colour))?)
        };
        Ok(union((0..editor.document.files.len()).map(of_file).collect::<Done<Vec<_>>>()?))
    }
}

/// The selection of the atoms of any of some others.
fn union(selections: impl IntoIterator<Item = String>) -> String {
    let joined = Vec::from_iter(selections).join(" or ");
    if joined.is_empty() { "none".into() } else { joined }
}

/// The atoms that one of PyMOL's selections has now.
pub struct Selected {
    /// In Lozenge's words.
    pub text: String,
    pub files: Vec<SelectedFile>,
}

impl Interpreter<'_> {
    pub(super) fn selected(&mut self, typed: &str) -> Done<Selected> {
        // Old scripts have `c;A` for `c. A`.
        let typed = typed.replace(';', ". ");
        let mut translator = Translator { interpreter: self, tokens: tokens(&typed) };
        let text = translator.expression(Precedence::None, 0)?;
        if !translator.tokens.is_empty() {
            return Err("a bracket of the selection is never opened".into());
        }
        Ok(Selected { files: self.evaluate(&text)?, text })
    }

    fn evaluate(&self, text: &str) -> Done<Vec<SelectedFile>> {
        if self.document().files.is_empty() { Ok(Vec::new()) } else { Ok(self.editor().selected_files(text)?) }
    }

    /// The atoms that pass a test of distance in any state. Where frames have different atoms, it stays a test.
    fn in_any_state(&mut self, test: String) -> Done<String> {
        let has_one = self.is_of_one_state || self.document().files.is_empty();
        let frames = if has_one { 1 } else { self.editor().evaluator().frames()? };
        if frames == 1 {
            return Ok(test);
        }
        if frames > TESTED_STATES {
            self.warn(format_args!("distances are tested in {TESTED_STATES} of the {frames} states"));
        }
        let mut editor = self.editor();
        let mut found: BTreeMap<usize, SelectedFile> = BTreeMap::new();
        for frame in (0..frames).step_by(frames.div_ceil(TESTED_STATES)) {
            editor.document.frame = frame;
            for mut file in editor.selected_files(&test)? {
                if let Some(earlier) = found.get(&file.index).filter(|_| !file.varies) {
                    file.atoms = (AtomSet::clone(&file.atoms) | &earlier.atoms).into();
                }
                found.insert(file.index, file);
            }
        }
        let selected = Selected { text: format!("({test})"), files: found.into_values().collect() };
        Ok(union(selected.files.iter().map(|file| self.frozen_in(&selected, file)).collect::<Done<Vec<_>>>()?))
    }

    /// The names of the files in which a selection has atoms.
    pub(super) fn file_names(&mut self, typed: &str) -> Done<Vec<String>> {
        Ok(self.selected(typed)?.files.iter().map(|file| self.document().files[file.index].name.clone()).collect())
    }

    /// A selection of just its atoms in one file, whatever becomes of them. Only where frames have different atoms is
    /// it still a test.
    pub(super) fn frozen_in(&self, selected: &Selected, file: &SelectedFile) -> Done<String> {
        match file.varies && file.atoms.count() < file.structure.len() {
            true => Ok(format!("{} and {}", self.document().files[file.index].name, selected.text)),
            false => Ok(self.editor().expression(file.index, &file.atoms)?),
        }
    }

    /// The same in all files, unless it has no atoms.
    pub(super) fn frozen(&mut self, typed: &str) -> Done<Option<String>> {
        let selected = self.selected(typed)?;
        let parts = selected.files.iter().map(|file| self.frozen_in(&selected, file)).collect::<Done<Vec<_>>>()?;
        Ok((!parts.is_empty()).then(|| union(parts)))
    }

    /// The same, or else an error.
    pub(super) fn frozen_some(&mut self, typed: &str) -> Done<String> {
        self.frozen(typed)?.ok_or_else(|| format!("{typed:.80} selects no atoms").into())
    }

    pub(super) fn select(&mut self, arguments: &Arguments) -> Done {
        let (name, typed) = match (arguments.get("name"), arguments.get("selection")) {
            (Some(name), Some(typed)) => (name, typed),
            (Some(typed), None) | (None, Some(typed)) => ("sele", typed),
            (None, None) => return Err("selection is missing".into()),
        };
        let merged = format!("?{name} or ({typed})");
        let typed = if arguments.is_on("merge", false)? { &merged } else { typed };
        self.in_state(arguments, |interpreter| interpreter.select_as(name, typed))
    }

    /// Does something in the state that the arguments give. Unless they give one, distances are tested in all.
    pub(super) fn in_state(&mut self, arguments: &Arguments, work: impl FnOnce(&mut Self) -> Done) -> Done {
        let shown = self.state.movie.state;
        let state = arguments.ordinal("state")?;
        state.map_or(Ok(()), |state| self.show_state(None, state))?;
        self.is_of_one_state = arguments.number("state", 0.0)? != 0.0;
        let done = work(self);
        self.is_of_one_state = false;
        state.map_or(Ok(()), |_| self.show_state(None, shown)).and(done)
    }

    pub(super) fn select_as(&mut self, name: &str, typed: &str) -> Done {
        let selection = self.frozen(typed)?;
        let name = document_name(name);
        if let Some(selection) = selection.or(self.document().files.first().map(|_| "none".into())) {
            self.edit(Edit::Select { name: Some(name.clone()), selection })?;
            self.edit(Edit::Deselect)?;
        }
        self.state.groups.insert(name, Vec::new());
        Ok(())
    }

    pub(super) fn count_atoms(&mut self, arguments: &Arguments) -> Done {
        let count = self.selected(arguments.selection())?.files.iter().map(|file| file.atoms.count()).sum();
        self.outcome.answers.push(Answer::Count(count));
        Ok(())
    }

    pub(super) fn rms_cur(&mut self, arguments: &Arguments) -> Done {
        let sides = [self.frozen_some(arguments.text("mobile")?)?, self.frozen_some(arguments.text("target")?)?];
        self.execute(Question::Rmsd(sides))
    }
}
