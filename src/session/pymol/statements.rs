//! A script's text, cut into commands and their arguments.

use super::table;
use crate::scene::{Datum, Formula};

pub const NEEDS_PYTHON: &str =
    "this needs Python, which no script runs here; for that, `import lozenge` in Python (see docs/python.md)";
/// The words that begin a statement of Python's and no command.
const PYTHON_WORDS: [&str; 15] = [
    "assert", "class", "def", "del", "elif", "else", "exec", "for", "from", "global", "if", "import", "try", "while",
    "with",
];

/// One command of a script.
pub struct Statement {
    /// The line that it begins on, from 1.
    pub line: usize,
    /// What it says, or why that cannot be run.
    pub call: Result<Call, String>,
}

/// A command's name, which may be cut short, and its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub name: String,
    pub arguments: CallArguments,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallArguments {
    /// As at PyMOL's prompt. Only the command knows where the last of them ends.
    Typed(String),
    /// As Python's literals, each perhaps after its name.
    Literal(Vec<(Option<String>, String)>),
}

/// The statements of a script. A block of Python is read for as long as it holds only calls with literal arguments.
pub fn split(text: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut is_in_block = false;
    let mut has_block_failed = false;
    for (line, text) in joined_lines(text) {
        match &text.split_whitespace().collect::<Vec<_>>()[..] {
            ["python"] | ["python", "end"] => {
                is_in_block = !text.ends_with("end");
                has_block_failed = false;
            }
            _ if has_block_failed => {}
            _ => {
                for call in calls(&text, is_in_block) {
                    has_block_failed |= is_in_block && call.is_err();
                    statements.push(Statement { line, call });
                }
            }
        }
    }
    statements
}

/// Each line with those that a backslash joins to it, and its number.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let mut joined: Vec<(usize, String)> = Vec::new();
    let mut is_continued = false;
    for (line, number) in text.replace("\r\n", "\n").replace('\t', " ").split(['\n', '\r']).zip(1..) {
        // PyMOL's log marks so the lines that it does not echo.
        let line = line.trim().strip_prefix("_ ").unwrap_or(line).trim_end();
        if !is_continued {
            joined.push((number, String::new()));
        }
        let start = line.strip_suffix('\\').filter(|_| is_continued || !line.trim_start().starts_with('#'));
        is_continued = start.is_some();
        joined.last_mut().into_iter().for_each(|(_, text)| text.push_str(start.unwrap_or(line)));
    }
    joined
}

fn calls(line: &str, is_python: bool) -> Vec<Result<Call, String>> {
    let mut rest = without_comment(line).trim();
    let is_python = is_python || rest.starts_with('/');
    rest = rest.trim_start_matches('/');
    let mut calls = Vec::new();
    while !rest.is_empty() {
        let word = rest.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter)).next().unwrap_or("");
        // Python's own statements take the rest of the line.
        let takes_line = table::takes_line(word) || PYTHON_WORDS.contains(&word);
        let end = outside_quotes(rest).find(|&(_, letter, depth)| letter == ';' && depth == 0 && !takes_line);
        let (statement, after) = rest.split_at(end.map_or(rest.len(), |(at, ..)| at));
        calls.extend(call(statement.trim(), word, is_python).transpose());
        rest = after.trim_start_matches(';').trim();
    }
    calls
}

/// What a statement that begins with a word asks for, if anything.
fn call(statement: &str, word: &str, is_python: bool) -> Result<Option<Call>, String> {
    let rest = statement[word.len()..].trim_start();
    let typed =
        |name: &str, text: &str| Call { name: name.into(), arguments: CallArguments::Typed(text.trim().into()) };
    let is_function =
        word == "print" || word.contains("cmd.") || word.contains('.') && statement[word.len()..].starts_with('(');
    let imports_pymol = ["import", "from"].contains(&word) && rest.split([' ', '.']).next() == Some("pymol");
    match rest.strip_prefix('(').and_then(|inside| inside.strip_suffix(')')) {
        _ if statement.is_empty() || imports_pymol && !rest.contains(';') => Ok(None),
        _ if statement.starts_with('@') => Ok(Some(typed("run", &statement[1..]))),
        inside if is_function => {
            let name = word.trim_start_matches("pymol.").trim_start_matches("cmd.");
            let arguments = pieces(inside.unwrap_or(rest), usize::MAX).into_iter();
            let arguments = arguments.filter(|&piece| !piece.is_empty() && named(piece) != Some(("_self", "cmd")));
            let arguments = arguments.map(literal_argument).collect::<Option<_>>().ok_or(NEEDS_PYTHON)?;
            Ok(Some(Call { name: name.into(), arguments: CallArguments::Literal(arguments) }))
        }
        _ if is_python || word.is_empty() || PYTHON_WORDS.contains(&word) => Err(NEEDS_PYTHON.into()),
        _ if rest.starts_with('=') || statement[word.len()..].starts_with(['[', '(']) && table::find(word).is_err() => {
            Err(NEEDS_PYTHON.into())
        }
        _ => Ok(Some(typed(word, rest))),
    }
}

fn literal_argument(piece: &str) -> Option<(Option<String>, String)> {
    let (name, value) = named(piece).map_or((None, piece), |(name, value)| (Some(name.into()), value));
    Some((name, literal(&Formula::parse(value).ok()?)?))
}

/// A literal as it would be typed at the prompt.
fn literal(formula: &Formula) -> Option<String> {
    let constant = |name: &str| match name {
        "True" => Ok(Datum::Number(1.0)),
        "False" => Ok(Datum::Number(0.0)),
        "None" => Ok(Datum::Text(String::new())),
        _ => Err(String::new()),
    };
    match formula {
        Formula::List(items) => {
            Some(format!("[{}]", items.iter().map(literal).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        _ => formula.evaluate(&constant).ok().map(|value| value.to_string()),
    }
}

/// The two sides of `name=value`.
pub fn named(piece: &str) -> Option<(&str, &str)> {
    let (name, value) = piece.split_once('=')?;
    let is_word = name.trim_end().chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter));
    (is_word && !name.is_empty() && !value.starts_with('=')).then(|| (name.trim_end(), value.trim_start()))
}

/// Up to so many pieces of a text, between commas that are outside quotes and brackets.
pub fn pieces(text: &str, most: usize) -> Vec<&str> {
    let commas = outside_quotes(text).filter(|&(_, letter, depth)| letter == ',' && depth == 0).take(most - 1);
    let mut start = 0;
    let ends = commas.map(|(at, ..)| at).chain([text.len()]);
    ends.map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

fn without_comment(line: &str) -> &str {
    let is_comment = |at: usize| at == 0 || line[..at].ends_with([' ', ';', ')']);
    // `color #ff8800` is no PyMOL, but it is better refused than cut short.
    let is_code = |at: usize| line[at + 1..].chars().take_while(char::is_ascii_hexdigit).count() == 6;
    let mut signs = outside_quotes(line).filter(|&(_, letter, _)| letter == '#').map(|(at, ..)| at);
    let start = signs.find(|&at| line[..at].trim().is_empty() || is_comment(at) && !is_code(at));
    &line[..start.unwrap_or(line.len())]
}

/// Each letter that is in no quotes, with its place and the number of brackets around it. A quote that follows a
/// letter, as in `O5'`, opens nothing.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut open = None;
    let mut depth = 0usize;
    let mut is_in_word = false;
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, letter)| {
        let was_open = open.is_some();
        match (open, letter) {
            (Some(quote), _) if letter == quote && !is_escaped => open = None,
            (Some(_), _) => {}
            (None, '"') => open = Some(letter),
            (None, '\'') if !is_in_word => open = Some(letter),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        is_escaped = letter == '\\' && !is_escaped;
        is_in_word = open.is_none() && (letter.is_alphanumeric() || letter == '\'' && is_in_word);
        (!was_open && open.is_none()).then_some((at, letter, depth))
    })
}
