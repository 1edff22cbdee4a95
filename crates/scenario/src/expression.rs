//! The text of a cell, parsed: a formula over the parameters, or a named form with formulas in it.

use crate::{
    error::{Error, quote},
    format::{Form, Kind},
};
use spikewalk_model::{
    Names,
    formula::{Formula, Symbol},
};

/// A formula whose variables are indices of parameters.
pub(crate) type Bound = Formula<u32>;

/// The value of a formula, given the values of all the parameters.
#[inline]
pub(crate) fn evaluate(formula: &Bound, values: &[f64]) -> f64 {
    formula.evaluate(&|&index| values[index as usize])
}

/// The parsed text of a cell.
#[derive(Debug)]
pub(crate) enum Expression {
    Formula(Bound),
    Call(Call),
}

/// A form with its arguments, such as `steps(0: 1, 5: drive, period = 10)`.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) form: &'static Form,
    /// In the order in which the form lists its arguments; `None` for one that is left out.
    pub(crate) arguments: Vec<Option<Bound>>,
    pub(crate) pairs: Vec<(Bound, Bound)>,
}

pub(crate) fn parse_formula(text: &str) -> Result<Formula, Error> {
    text.parse().map_err(|error| {
        Error::new(format!("{} is not a number or a formula", quote(text)), format!("{error}"))
    })
}

/// The index of the parameter `name`.
pub(crate) fn parameter(name: &str, parameters: &Names) -> Result<u32, Error> {
    parameters.find(name).ok_or_else(|| {
        if ["na", "nan", "inf", "infinity", "null", "none"].contains(&name.to_lowercase().as_str()) {
            Error::new(
                format!("{} is not a number", quote(name)),
                "give a finite number, or nothing for the default",
            )
        } else if parameters.is_empty() {
            Error::new(format!("unknown parameter {}", quote(name)), "declare it under `[parameters]`")
        } else {
            Error::unknown("parameter", name, parameters.iter())
        }
    })
}

/// Parses a formula over the `parameters`.
pub(crate) fn bind(text: &str, parameters: &Names) -> Result<Bound, Error> {
    parse_formula(text)?.bind(&mut |symbol| match symbol {
        Symbol::Name(name) if matches!(name.as_str(), "t" | "time") && parameters.find(name).is_none() => {
            Err(Error::new(
                format!("`{name}` is not a parameter, and a formula cannot depend on the time"),
                format!(
                    "for a rate that varies, write `steps(0: 0.2, 10: 0.8, period = 24)` or \
                     `sine(mean = 1, amplitude = 0.5, period = 24)`; if `{name}` is a constant, give it a value under `[parameters]`"
                ),
            ))
        }
        Symbol::Name(name) => parameter(name, parameters).map(Formula::Variable),
        Symbol::Reading(quantity, _) => Err(not_known_yet(quantity.name())),
        Symbol::Tail { .. } => Err(not_known_yet("tail")),
    })
}

fn not_known_yet(reading: &str) -> Error {
    Error::new(format!("`{reading}(…)` is not known before the run"), "use it only under `[[outputs]]`")
}

impl Expression {
    /// Parses the text of a cell of this kind.
    pub(crate) fn parse(text: &str, kind: Kind, parameters: &Names) -> Result<Self, Error> {
        let forms = kind.forms().unwrap_or_default();
        let takes_formulas = matches!(kind, Kind::Number(_));
        let (name, rest) = text.split_once('(').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let form = forms.iter().find(|form| form.name.eq_ignore_ascii_case(name.trim()));
        let usages = || forms.iter().map(|form| format!("`{}`", form.usage())).collect::<Vec<_>>().join(", ");
        match form {
            Some(form) if !takes_formulas || parameters.find(text).is_none() => {
                Call::parse(form, rest, parameters).map(Self::Call)
            }
            _ if takes_formulas => bind(text, parameters).map(Self::Formula).map_err(|error| {
                let misspelt =
                    |form: &Form| strsim::osa_distance(form.name, name.trim()) <= form.name.len() / 3;
                // A well-formed formula such as `sin(t)` is no misspelling of the form `sine`.
                let is_formula = rest.is_some() && parse_formula(text).is_ok();
                if !is_formula && name.len() < 20 && forms.iter().any(misspelt) {
                    Error::new(
                        format!("unknown value {}", quote(text)),
                        format!("use a number, a formula, or {}", usages()),
                    )
                } else {
                    error
                }
            }),
            _ => {
                Err(Error::new(format!("unknown value {}", quote(text)), format!("use one of {}", usages())))
            }
        }
    }
}

impl Form {
    /// How it is written.
    pub(crate) fn usage(&self) -> String {
        let pairs = self.pairs.map(|pair| format!("{pair}, …"));
        let parts: Vec<_> =
            pairs.into_iter().chain(self.arguments.iter().map(|name| format!("{name} = …"))).collect();
        if parts.is_empty() { self.name.into() } else { format!("{}({})", self.name, parts.join(", ")) }
    }
}

impl Call {
    /// Parses `rest`, the text after the opening bracket if there is one.
    fn parse(form: &'static Form, rest: Option<&str>, parameters: &Names) -> Result<Self, Error> {
        let misused = |cause: String| Error::new(cause, format!("write `{}`", form.usage()));
        let inside = rest.map_or(Some(""), |rest| rest.trim_end().strip_suffix(')'));
        let inside = inside.ok_or_else(|| misused(format!("`{}(` must end with `)`", form.name)))?;
        let mut call = Self { form, arguments: vec![None; form.arguments.len()], pairs: Vec::new() };
        let mut depth = 0;
        let parts = inside.split(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && matches!(c, ',' | ';')
        });
        for part in parts.map(str::trim).filter(|part| !part.is_empty()) {
            // Only a lone argument may go without its name: libraries disagree on the order of two.
            let lone = (form.arguments.len() == 1 && form.pairs.is_none()).then(|| (form.arguments[0], part));
            let unexpected = || misused(format!("`{}` cannot take {}", form.name, quote(part)));
            let (key, value) = part.split_once(['=', ':']).or(lone).ok_or_else(unexpected)?;
            let value = bind(value.trim(), parameters)?;
            match form.arguments.iter().position(|name| name.eq_ignore_ascii_case(key.trim())) {
                Some(index) if call.arguments[index].is_none() => call.arguments[index] = Some(value),
                None if form.pairs.is_some() => call.pairs.push((bind(key.trim(), parameters)?, value)),
                _ => return Err(unexpected()),
            }
        }
        let lacking = match form.pairs {
            Some(pair) => call.pairs.is_empty().then_some(pair),
            None => call.arguments.iter().position(Option::is_none).map(|index| form.arguments[index]),
        };
        lacking.map_or(Ok(call), |what| Err(misused(format!("`{}` needs `{what}`", form.name))))
    }
}
