//! A table checked against its section's keys, and its cells' values at given parameters.

use crate::{
    error::Error,
    expression::{Call, Expression, evaluate},
    format::{Kind, Section},
    table::{Column, Table, explain_non_number},
};
use spikewalk_model::{Names, Shortest, formula::Formula};

/// The parsed words of a table: for each key that has any, one expression per distinct word.
#[derive(Debug, Default)]
pub(crate) struct Parsed(Vec<(&'static str, Vec<Expression>)>);

impl Parsed {
    /// Every formula in the table, those inside forms included.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula<u32>> {
        self.0.iter().flat_map(|(_, expressions)| expressions).flat_map(|expression| match expression {
            Expression::Formula(formula) => vec![formula],
            Expression::Call(Call { form: _, arguments, pairs }) => {
                arguments.iter().flatten().chain(pairs.iter().flat_map(|(key, value)| [key, value])).collect()
            }
        })
    }

    /// Checks all that does not depend on the parameters' values.
    pub(crate) fn new(table: &mut Table, section: &Section, parameters: &Names) -> Result<Self, Error> {
        for (name, column) in table.columns() {
            // An edge list may have anything in the columns and rows that it does not use.
            if section.name != "edges"
                && let Some((row, _)) = column.find_number(|number| !number.is_finite())
            {
                // This refuses the cell.
                table.number(row, name)?;
            }
        }
        if section.is_open() {
            return Ok(Self::default());
        }
        table.allow_only(&section.keys().map(|key| key.name).collect::<Vec<_>>())?;
        let mut parsed = Vec::new();
        for key in section.keys() {
            match key.kind {
                Kind::Number(_) => {}
                Kind::Text | Kind::Labels | Kind::Neuron => table.spell_names(key.name)?,
                Kind::Output | Kind::Switch | Kind::Choice(_) => {
                    table.column_mut(key.name).into_iter().for_each(Column::spell_numbers);
                }
            }
            let column = table.column(key.name);
            let rows = if section.has_rows { table.rows() } else { 1 };
            if key.required
                && let Some(row) = column.map_or((rows > 0).then_some(0), |column| column.first_gap(rows))
            {
                return Err(table.missing(row, key.name));
            }
            let Some(column) = column else { continue };
            if column.len() > rows && !matches!(key.kind, Kind::Labels) {
                return Err(table.error(
                    1,
                    key.name,
                    format!("`{}` takes one value", key.name),
                    "remove the others",
                ));
            }
            if key.kind.forms().is_some() {
                let parse = |word| {
                    table
                        .check_formula(word)
                        .and_then(|()| Expression::parse(word, key.kind, parameters))
                        .map_err(|error| {
                            let is_numeric = matches!(key.kind, Kind::Number(_));
                            table.blame(
                                explain_non_number(word).filter(|_| is_numeric).unwrap_or(error),
                                key.name,
                                word,
                            )
                        })
                };
                parsed.push((key.name, column.vocabulary().map(parse).collect::<Result<_, _>>()?));
            }
        }
        Ok(Self(parsed))
    }
}

/// A checked table at given values of the parameters, in which each formula therefore has a value.
#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub(crate) table: &'a Table,
    pub(crate) parsed: &'a Parsed,
    pub(crate) values: &'a [f64],
}

impl<'a> Sheet<'a> {
    pub(crate) fn rows(self) -> std::ops::Range<usize> {
        0..self.table.rows()
    }

    pub(crate) fn field(self, key: &'static str) -> Field<'a> {
        let expressions = self.parsed.0.iter().find(|entry| entry.0 == key).map_or(&[][..], |entry| &entry.1);
        Field { key, table: self.table, column: self.table.column(key), expressions, values: self.values }
    }
}

/// One column of a sheet, which the table may lack.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) key: &'static str,
    table: &'a Table,
    column: Option<&'a Column>,
    expressions: &'a [Expression],
    values: &'a [f64],
}

impl Field<'_> {
    #[inline]
    pub(crate) fn at(&self, row: usize) -> Entry<'_> {
        Entry { field: self, row }
    }

    /// The numbers, if every row holds a plain one; none if the table lacks the column.
    pub(crate) fn dense(&self) -> Option<&[f64]> {
        self.column.map_or(Some(&[]), |column| column.dense(self.table.rows()))
    }

    /// Whether the table has this column.
    pub(crate) fn is_present(&self) -> bool {
        self.column.is_some()
    }
}

/// One cell of a sheet.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    field: &'a Field<'a>,
    row: usize,
}

impl<'a> Entry<'a> {
    #[inline]
    fn expression(self) -> Option<&'a Expression> {
        self.field.expressions.get(self.field.column?.word(self.row)? as usize)
    }

    #[inline]
    pub(crate) fn is_given(self) -> bool {
        self.field
            .column
            .is_some_and(|column| column.number(self.row).is_some() || column.word(self.row).is_some())
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        self.field.column?.text(self.row)
    }

    /// The number, or the value of the formula, which may be NaN.
    #[inline]
    pub(crate) fn number(self) -> Option<f64> {
        self.field.column?.number(self.row).or_else(|| match self.expression()? {
            Expression::Formula(formula) => Some(evaluate(formula, self.field.values)),
            Expression::Call(_) => None,
        })
    }

    /// Whether the cell holds a formula, other than a lone number in quotes.
    pub(crate) fn is_computed(self) -> bool {
        !matches!(self.expression(), None | Some(Expression::Formula(Formula::Number { .. })))
    }

    /// The number, which must be finite and not negative. `noun` says what it is, such as "a rate".
    pub(crate) fn non_negative(self, noun: &str) -> Result<Option<f64>, Error> {
        match self.number() {
            Some(bad) if !(0.0..f64::MAX).contains(&bad) => {
                Err(self.impossible(bad, format!("use {noun} from 0 upward")))
            }
            number => Ok(number),
        }
    }

    /// The error for a cell whose value, `number`, is out of range.
    pub(crate) fn impossible(self, number: f64, remedy: impl AsRef<str>) -> Error {
        self.error(format!("`{}` cannot be {}", self.field.key, Shortest(number)), remedy)
    }

    /// The form that the cell holds, such as `gamma(shape = 2)`, if it holds one.
    #[inline]
    pub(crate) fn form(self) -> Option<Filled<'a>> {
        match self.expression()? {
            Expression::Call(call) => Some(Filled { call, values: self.field.values }),
            Expression::Formula(_) => None,
        }
    }

    /// Whether the cell holds the form of this name.
    pub(crate) fn is(self, name: &str) -> bool {
        self.form().is_some_and(|form| form.name() == name)
    }

    /// The number as a whole one, from `least` up.
    pub(crate) fn whole<T: TryFrom<i64>>(self, least: i32) -> Result<Option<T>, Error> {
        self.number().map(|number| self.to_whole(number, least)).transpose()
    }

    /// A number of this cell as a whole one. The rounding error of a formula such as `0.1 * 30` is forgiven.
    pub(crate) fn to_whole<T: TryFrom<i64>>(self, number: f64, least: i32) -> Result<T, Error> {
        let nearest = number.round();
        let remedy = if number.is_nan() || (number - nearest).abs() > 1e-12 * nearest.abs().max(1.0) {
            "use a whole number; `round(…)` makes one of a formula".into()
        } else if nearest < least.into() {
            format!("use a whole number from {least} upward")
        } else if let Some(whole) = T::try_from(nearest as i64).ok().filter(|_| nearest < 1e18) {
            return Ok(whole);
        } else {
            "use a smaller number".into()
        };
        Err(self.impossible(number, remedy))
    }

    pub(crate) fn error(self, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Error {
        self.field.table.error(self.row, self.field.key, cause, remedy)
    }

    /// Refuses a row that gives both this key and `other`, which say the same thing in two ways.
    pub(crate) fn exclude(self, other: Entry) -> Result<(), Error> {
        if !(self.is_given() && other.is_given()) {
            return Ok(());
        }
        Err(other.error(
            format!("both `{}` and `{}` are given", self.field.key, other.field.key),
            "keep one of them",
        ))
    }
}

/// A form at given values of the parameters.
#[derive(Clone, Copy)]
pub(crate) struct Filled<'a> {
    call: &'a Call,
    values: &'a [f64],
}

impl Filled<'_> {
    pub(crate) fn name(self) -> &'static str {
        self.call.form.name
    }

    pub(crate) fn optional(self, argument: &str) -> Option<f64> {
        let index = self.call.form.arguments.iter().position(|name| *name == argument)?;
        self.call.arguments[index].as_ref().map(|formula| evaluate(formula, self.values))
    }

    /// An argument that the form requires.
    pub(crate) fn get(self, argument: &str) -> f64 {
        self.optional(argument).unwrap_or(f64::NAN)
    }

    pub(crate) fn pairs(self) -> impl Iterator<Item = (f64, f64)> {
        self.call.pairs.iter().map(move |(a, b)| (evaluate(a, self.values), evaluate(b, self.values)))
    }
}

/// The form as a cell would hold it, with the value of each formula.
impl std::fmt::Display for Filled<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pairs = self.pairs().map(|(a, b)| format!("{}: {}", Shortest(a), Shortest(b)));
        let named = self.call.form.arguments.iter();
        let named = named.filter_map(|name| Some(format!("{name} = {}", Shortest(self.optional(name)?))));
        match pairs.chain(named).collect::<Vec<_>>().join(", ").as_str() {
            "" => out.write_str(self.name()),
            parts => write!(out, "{}({parts})", self.name()),
        }
    }
}
