//! Arithmetic on numbers and names, as `alter` takes it: `b * 100`, or `str(int(resi) + 10)`.

use super::Datum;

/// The most words and signs in a formula. It bounds the depth of its tree too.
const MAX_TOKENS: usize = 400;
/// The longest text that joining makes, in bytes.
const MAX_TEXT: usize = 1024;
/// The operators, from those that bind loosest.
const LEVELS: [&[&str]; 2] = [&["+", "-"], &["*", "/", "//", "%"]];

/// A parsed formula.
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    /// A number, or a text in quotes.
    Constant(Datum),
    /// A field or a column.
    Name(String),
    /// An operator and its two operands.
    Operation(&'static str, Box<[Formula; 2]>),
    /// A function and its arguments.
    Call(String, Vec<Formula>),
    /// Several in brackets, with commas between.
    List(Vec<Formula>),
}

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Operand(Formula),
    Sign(&'static str),
}

impl Formula {
    /// Parses one formula.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = FormulaParser::new(text)?;
        let formula = parser.level(0)?;
        if parser.0.is_empty() { Ok(formula) } else { Err(parser.unexpected("an operator")) }
    }

    /// Parses assignments such as `b = 0; q += 1`, or `b, q = 0, 1` in brackets, to each name and its new value.
    pub fn assignments(text: &str) -> Result<Vec<(String, Self)>, String> {
        let mut parser = FormulaParser::new(text)?;
        let mut assignments = Vec::new();
        while !parser.0.is_empty() {
            let target = parser.operand()?;
            let operator = parser.take(&["+", "-", "*", "/"]);
            parser.take(&["="]).ok_or_else(|| parser.unexpected("\"=\""))?;
            let pairs = match (target, parser.level(0)?) {
                (Self::List(names), Self::List(values)) if names.len() == values.len() => {
                    names.into_iter().zip(values).collect()
                }
                pair => vec![pair],
            };
            for (target, value) in pairs {
                let Self::Name(name) = target.clone() else { return Err("only a field can be given a value".into()) };
                assignments.push((name, operator.map_or(value.clone(), |sign| Self::of(sign, target, value))));
            }
            if parser.take(&[";"]).is_none() && !parser.0.is_empty() {
                return Err(parser.unexpected("an operator or \";\""));
            }
        }
        if assignments.is_empty() { Err("expected an assignment, such as b = 0".into()) } else { Ok(assignments) }
    }

    fn of(operator: &'static str, left: Self, right: Self) -> Self {
        Self::Operation(operator, Box::new([left, right]))
    }

    /// Its value, given those of its names.
    pub fn evaluate(&self, named: &impl Fn(&str) -> Result<Datum, String>) -> Result<Datum, String> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Name(name) => named(name),
            Self::Operation(operator, operands) => {
                operate(operator, operands[0].evaluate(named)?, operands[1].evaluate(named)?)
            }
            Self::Call(function, arguments) => {
                call(function, &arguments.iter().map(|each| each.evaluate(named)).collect::<Result<Vec<_>, _>>()?)
            }
            Self::List(_) => Err("expected one value, but found a list".into()),
        }
    }
}

fn operate(operator: &str, left: Datum, right: Datum) -> Result<Datum, String> {
    match (operator, left, right) {
        ("+", Datum::Text(left), Datum::Text(right)) if left.len() + right.len() <= MAX_TEXT => {
            Ok(Datum::Text(left + &right))
        }
        (_, Datum::Number(left), Datum::Number(right)) => Ok(Datum::Number(match operator {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "/" => left / right,
            "//" => (left / right).floor(),
            "%" => left - right * (left / right).floor(),
            _ => left.powf(right),
        })),
        _ => Err(format!("{operator} needs two numbers; int() and float() make a number of a name")),
    }
}

fn call(function: &str, arguments: &[Datum]) -> Result<Datum, String> {
    if let ("str", [only]) = (function, arguments) {
        return Ok(Datum::Text(only.to_string()));
    }
    let number = |value: &Datum| value.number().ok_or_else(|| format!("{function}: \"{value:.40}\" is no number"));
    Ok(Datum::Number(match (function, &arguments.iter().map(number).collect::<Result<Vec<_>, _>>()?[..]) {
        ("float", &[number]) => number,
        ("int", &[number]) => number.trunc(),
        ("abs", &[number]) => number.abs(),
        ("round", &[number]) => number.round_ties_even(),
        ("round", &[number, decimals]) => (number * 10f64.powf(decimals)).round_ties_even() / 10f64.powf(decimals),
        ("sqrt" | "math.sqrt", &[number]) => number.sqrt(),
        ("log" | "math.log", &[number]) => number.ln(),
        ("exp" | "math.exp", &[number]) => number.exp(),
        ("min", &[first, second]) => first.min(second),
        ("max", &[first, second]) => first.max(second),
        _ => return Err(format!("{function:.40} is none of str, int, float, abs, round, min, max, sqrt, log and exp")),
    }))
}

/// The tokens that are left, last first.
struct FormulaParser(Vec<Token>);

impl FormulaParser {
    fn new(text: &str) -> Result<Self, String> {
        let mut tokens = Vec::new();
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (token, after) = first_token(rest)?;
            tokens.push(token);
            rest = after.trim_start();
            if tokens.len() > MAX_TOKENS {
                return Err(format!("a formula can have {MAX_TOKENS} words and signs"));
            }
        }
        tokens.reverse();
        Ok(Self(tokens))
    }

    fn unexpected(&self, expected: &str) -> String {
        match self.0.last() {
            None => format!("expected {expected}, but the formula ends"),
            Some(Token::Sign(sign)) => format!("expected {expected}, but found \"{sign}\""),
            Some(Token::Operand(_)) => format!("expected {expected}, but found a name or a value"),
        }
    }

    /// The next token, if it is one of some signs.
    fn take(&mut self, signs: &[&str]) -> Option<&'static str> {
        match self.0.pop_if(|token| matches!(token, Token::Sign(sign) if signs.contains(sign)))? {
            Token::Sign(sign) => Some(sign),
            Token::Operand(_) => None,
        }
    }

    fn level(&mut self, level: usize) -> Result<Formula, String> {
        let Some(signs) = LEVELS.get(level) else { return self.power() };
        let mut left = self.level(level + 1)?;
        while let Some(sign) = self.take(signs) {
            left = Formula::of(sign, left, self.level(level + 1)?);
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Formula, String> {
        if let Some(sign) = self.take(&["+", "-"]) {
            return Ok(Formula::of(sign, Formula::Constant(Datum::Number(0.0)), self.power()?));
        }
        let base = self.operand()?;
        Ok(if let Some(sign) = self.take(&["**"]) { Formula::of(sign, base, self.power()?) } else { base })
    }

    fn operand(&mut self) -> Result<Formula, String> {
        if self.take(&["["]).is_some() {
            return self.items("]").map(Formula::List);
        }
        if self.take(&["("]).is_some() {
            let items = self.items(")")?;
            return Ok(<[Formula; 1]>::try_from(items).map_or_else(Formula::List, |[only]| only));
        }
        let Some(Token::Operand(operand)) = self.0.pop_if(|token| matches!(token, Token::Operand(_))) else {
            return Err(self.unexpected("a name or a value"));
        };
        match operand {
            Formula::Name(function) if self.take(&["("]).is_some() => Ok(Formula::Call(function, self.items(")")?)),
            operand => Ok(operand),
        }
    }

    fn items(&mut self, closer: &str) -> Result<Vec<Formula>, String> {
        let mut items = Vec::new();
        while self.take(&[closer]).is_none() {
            if !items.is_empty() && self.take(&[","]).is_none() {
                return Err(self.unexpected(&format!("\"{closer}\"")));
            }
            if self.take(&[closer]).is_some() {
                break;
            }
            items.push(self.level(0)?);
        }
        Ok(items)
    }
}

/// The token that a text begins with, and the rest.
fn first_token(text: &str) -> Result<(Token, &str), String> {
    const SIGNS: [&str; 14] = ["**", "//", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",", "=", ";"];
    if let Some(sign) = SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        return Ok((Token::Sign(sign), &text[sign.len()..]));
    }
    let unprefixed = text.strip_prefix(['r', 'u']).unwrap_or(text);
    if unprefixed.starts_with(['"', '\'']) {
        let (words, rest) = quoted(unprefixed, text.starts_with('r')).ok_or("a quote is never closed")?;
        return Ok((Token::Operand(Formula::Constant(Datum::Text(words))), rest));
    }
    let is_number = text.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    let is_exponent = |at: usize| is_number && text[..at].ends_with(['e', 'E']);
    let is_within = |&(at, letter): &(usize, char)| {
        letter.is_alphanumeric() || "_.".contains(letter) || "+-".contains(letter) && is_exponent(at)
    };
    let (word, rest) =
        text.split_at(text.char_indices().find(|each| !is_within(each)).map_or(text.len(), |(at, _)| at));
    let operand = match word.parse() {
        Ok(number) if is_number => Formula::Constant(Datum::Number(number)),
        _ if is_number || word.is_empty() => return Err(format!("\"{text:.20}\" cannot be read in a formula")),
        _ => Formula::Name(word.into()),
    };
    Ok((Token::Operand(operand), rest))
}

/// What stands in the quotes that a text begins with, and what follows them. Unless it is raw, a backslash before a
/// quote or another backslash is dropped.
fn quoted(text: &str, is_raw: bool) -> Option<(String, &str)> {
    let quote = if text.starts_with("\"\"\"") || text.starts_with("'''") { &text[..3] } else { &text[..1] };
    let mut rest = &text[quote.len()..];
    let mut words = String::new();
    loop {
        if let Some(after) = rest.strip_prefix(quote) {
            return Some((words, after));
        }
        let escaped = rest.strip_prefix('\\').filter(|after| !is_raw && after.starts_with(['\\', '"', '\'']));
        let mut letters = escaped.unwrap_or(rest).chars();
        words.push(letters.next()?);
        rest = letters.as_str();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_have_the_values_that_python_gives() {
        let named = |name: &str| Ok(if name == "resi" { Datum::Text("82".into()) } else { Datum::Number(2.5) });
        let value = |text| Formula::parse(text).and_then(|formula| formula.evaluate(&named)).map(|v| v.to_string());
        let known = [
            ("1 - 2 - 3 * -b", "6.5"),
            ("-2 ** 2 ** -1 * 2 ** .5 // 1", "-3"),
            ("-7 % 3 + 1e-1", "2.1"),
            ("str(int(resi) + 10) + 'A'", "92A"),
            ("round(b) + max(abs(-1), round(0.126, 2))", "3"),
            (r#"'O5\'' + r"\n" + """a"b""""#, r#"O5'\na"b"#),
        ];
        for (text, expected) in known {
            assert_eq!(value(text).as_deref(), Ok(expected), "{text}");
        }
        let deep = "(".repeat(100_000);
        for wrong in ["resi + 1", "1 +", "(1", "'a", "open('x')", "1 2", "[1, 2]", "1x", "b if b else 0", &deep] {
            assert!(value(wrong).is_err(), "{wrong:.20}");
        }
    }
}
