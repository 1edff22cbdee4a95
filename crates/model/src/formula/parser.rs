//! Parses the text of a formula into its syntax tree, by precedence climbing.

use super::{
    function::Function,
    tree::{Formula, Operator, Symbol},
};
use crate::quantity::Quantity;

/// The deepest nesting of brackets, signs and powers in a formula.
pub const MAX_NESTING: usize = 100;
/// The most operators in a formula. With [`MAX_NESTING`] it bounds the recursion over a tree.
pub const MAX_OPERATORS: usize = 2000;

/// The precedence of a leading sign. It binds tighter than a product and looser than a power, so −2^2 is −4.
const SIGN: u8 = 3;

const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// Text that is not a formula.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct SyntaxError {
    /// The byte offset in the text.
    pub at: usize,
    /// What is wrong and how to mend it.
    pub cause: String,
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_name(c: char) -> bool {
    (c.is_alphanumeric() && !SUPERSCRIPTS.contains(&c)) || c == '_'
}

/// Whether a formula can refer to a parameter of this name.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(starts_name) && name.chars().all(continues_name) && !matches!(name, "pi" | "π")
}

impl std::str::FromStr for Formula {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser { text, at: 0, operators: 0 };
        let formula = parser.expression(0, 0)?;
        if parser.rest().is_empty() { Ok(formula) } else { Err(parser.unexpected()) }
    }
}

struct Parser<'a> {
    text: &'a str,
    /// The byte offset of the first character that has not been read.
    at: usize,
    /// How many binary operators have been read.
    operators: usize,
}

impl<'a> Parser<'a> {
    /// The text from the next token on.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Moves past `token` if it comes next, and says whether it did.
    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn error(&self, cause: impl Into<String>) -> SyntaxError {
        SyntaxError { at: self.at, cause: cause.into() }
    }

    /// The error for whatever stands where an operator or a closing bracket should.
    fn unexpected(&mut self) -> SyntaxError {
        let cause = match self.rest().chars().next() {
            None => "a `(` is never closed; add `)`".into(),
            Some(')') => "this `)` closes nothing; remove it".into(),
            Some(',') => "a comma is out of place; write decimals with a point".into(),
            Some(c) if continues_name(c) || c == '(' => {
                format!("an operator is missing before {c:?}; write a product with `*`")
            }
            Some(c) => format!("{c:?} has no meaning in a formula; the operators are + - * / ^"),
        };
        self.error(cause)
    }

    fn close(&mut self) -> Result<(), SyntaxError> {
        if self.eat(")") { Ok(()) } else { Err(self.unexpected()) }
    }

    /// A formula whose operators all have a precedence of at least `least`.
    fn expression(&mut self, least: u8, depth: usize) -> Result<Formula, SyntaxError> {
        const OPERATORS: [(&str, Operator, u8); 10] = [
            ("**", Operator::Power, 4),
            ("^", Operator::Power, 4),
            ("*", Operator::Multiply, 2),
            ("×", Operator::Multiply, 2),
            ("·", Operator::Multiply, 2),
            ("/", Operator::Divide, 2),
            ("÷", Operator::Divide, 2),
            ("+", Operator::Add, 1),
            ("-", Operator::Subtract, 1),
            ("−", Operator::Subtract, 1),
        ];
        if depth > MAX_NESTING {
            return Err(self.error(format!("the formula nests more than {MAX_NESTING} deep; simplify it")));
        }
        let operand = self.operand(depth)?;
        let mut left = self.with_superscript(operand);
        loop {
            let rest = self.rest();
            let next = OPERATORS.iter().find(|entry| rest.starts_with(entry.0));
            let Some(&(token, operator, precedence)) = next.filter(|entry| entry.2 >= least) else {
                return Ok(left);
            };
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                return Err(self.error(format!(
                    "the formula has over {MAX_OPERATORS} operators; use fewer terms, and do any longer \
                     arithmetic on the results"
                )));
            }
            self.at += token.len();
            // Powers group from the right, and everything else from the left.
            let right = self.expression(precedence + u8::from(operator != Operator::Power), depth + 1)?;
            left = Formula::Binary(operator, Box::new(left), Box::new(right));
        }
    }

    /// `base` to the power of the superscript digits that follow it, if any do.
    fn with_superscript(&mut self, base: Formula) -> Formula {
        let marks = self.take_while(|c| SUPERSCRIPTS.contains(&c)).chars();
        let digit = |mark| char::from_digit(SUPERSCRIPTS.iter().position(|&known| known == mark)? as u32, 10);
        let digits: String = marks.filter_map(digit).collect();
        let Ok(value) = digits.parse() else { return base };
        Formula::Binary(
            Operator::Power,
            Box::new(base),
            Box::new(Formula::Number { value, digits: Some(digits.into()) }),
        )
    }

    fn operand(&mut self, depth: usize) -> Result<Formula, SyntaxError> {
        if self.eat("-") || self.eat("−") {
            return Ok(Formula::Negate(Box::new(self.expression(SIGN, depth + 1)?)));
        }
        if self.eat("+") {
            return self.expression(SIGN, depth + 1);
        }
        if self.eat("(") {
            let inner = self.expression(0, depth + 1)?;
            return self.close().map(|()| inner);
        }
        match self.rest().chars().next() {
            Some(c) if c.is_ascii_digit() || c == '.' => self.number(),
            Some(c) if starts_name(c) => self.name(depth),
            Some(c) => Err(self.error(format!("a number, a name or `(` should stand here, not {c:?}"))),
            None => Err(self.error("the formula ends too early; add a number or a name")),
        }
    }

    fn number(&mut self) -> Result<Formula, SyntaxError> {
        let start = self.at;
        self.take_while(|c| c.is_ascii_digit() || c == '.');
        if let Some(signed) = self.text[self.at..].strip_prefix(['e', 'E']) {
            let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
            if exponent.starts_with(|c: char| c.is_ascii_digit()) {
                self.at = self.text.len() - exponent.len();
                self.take_while(|c| c.is_ascii_digit());
            }
        }
        let digits = &self.text[start..self.at];
        match digits.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(Formula::Number { value, digits: Some(digits.into()) }),
            Ok(_) => Err(SyntaxError { at: start, cause: "a number is too large; stay below 1e308".into() }),
            Err(_) => Err(SyntaxError { at: start, cause: format!("`{digits:.40}` is not a number") }),
        }
    }

    fn name(&mut self, depth: usize) -> Result<Formula, SyntaxError> {
        let at = self.at;
        let name = self.take_while(continues_name);
        if !self.eat("(") {
            return Ok(match name {
                "pi" | "π" => Formula::constant(std::f64::consts::PI),
                _ => Formula::Variable(Symbol::Name(name.into())),
            });
        }
        if let Some(quantity) = Quantity::named(name) {
            let neuron = self.neuron(&[')']).into();
            return self.close().map(|()| Formula::Variable(Symbol::Reading(quantity, neuron)));
        }
        if name == "tail" {
            return self.tail(depth);
        }
        let Some(function) = Function::all().find(|function| function.name().eq_ignore_ascii_case(name))
        else {
            let known = Function::all().map(Function::name).collect::<Vec<_>>().join(", ");
            return Err(SyntaxError {
                at,
                cause: format!("`{name:.40}` is not a function; use one of {known}"),
            });
        };
        let mut arguments = vec![self.expression(0, depth + 1)?];
        while self.eat(",") {
            arguments.push(self.expression(0, depth + 1)?);
        }
        self.close()?;
        if function.is_unary() != (arguments.len() == 1) {
            let wanted = if function.is_unary() { "one argument" } else { "two or more arguments" };
            return Err(SyntaxError { at, cause: format!("`{name}` takes {wanted}") });
        }
        Ok(Formula::Call(function, arguments))
    }

    /// The arguments of `tail`, and the bracket after them.
    fn tail(&mut self, depth: usize) -> Result<Formula, SyntaxError> {
        let neuron = self.neuron(&[',', ')']).into();
        if !self.eat(",") {
            return Err(self.error("`tail` takes a neuron and a level, as in `tail(a, 5)`"));
        }
        let start = self.at;
        self.expression(0, depth + 1)?;
        let level = self.text[start..self.at].trim().into();
        self.close().map(|()| Formula::Variable(Symbol::Tail { neuron, level }))
    }

    /// A neuron's name. Any text up to one of the `ends` is a name; quotes let it hold those too.
    fn neuron(&mut self, ends: &[char]) -> &'a str {
        match self.rest().chars().next() {
            Some(quote @ ('"' | '\'')) => {
                self.at += 1;
                let name = self.take_while(|c| c != quote);
                self.eat(quote.encode_utf8(&mut [0; 4]));
                name
            }
            _ => self.take_while(|c| !ends.contains(&c)).trim_end(),
        }
    }
}

#[cfg(test)]
mod tests;
