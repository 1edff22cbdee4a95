//! Reads a table of samples, and says how far a net lies from them.

use super::design::Design;
use super::domain::{self, MAX_VARIABLES, RESULT, Variable};
use super::error::Error;
use super::options::Options;
use super::points::{Points, Tabulation, bounds};
use super::progress::Progress;
use super::spline::Spline;
use crate::spelling::identifier;
use serde::Serialize;
use spikewalk_scenario::{Remedy, Table};

pub(super) struct Samples {
    pub column: String,
    inputs: Vec<String>,
    noise: f64,
    tabulation: Tabulation,
    outside: usize,
}

/// How a net relates to the samples that it was fitted to.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Residuals {
    /// The column of the values.
    pub column: String,
    /// The column of each variable.
    pub inputs: Vec<String>,
    /// The samples in the domain.
    pub count: usize,
    /// The samples outside it, which were not used.
    pub outside: usize,
    /// Their estimated standard deviation about a smooth function.
    pub noise: f64,
    /// The root mean square of the net's distances from them.
    pub rms: f64,
    /// The greatest of those distances.
    pub greatest: f64,
    /// The variables' values at that sample.
    pub greatest_at: Vec<f64>,
}

impl Residuals {
    /// Whether the farthest sample is beyond what noise and a net's `error` explain.
    pub fn has_outlier(&self, error: f64) -> bool {
        // The largest of n normal deviates is about √(2 ln n).
        self.greatest > error + self.rms * ((2.0 * (self.count as f64).ln()).sqrt() + 1.5)
    }
}

impl Samples {
    /// The domain, the samples in it, and the smooth function that the net is to follow.
    pub(super) fn smoothed(
        table: &Table,
        options: &Options,
        progress: &Progress,
    ) -> Result<(Vec<Variable>, Self, Spline), Error> {
        let column = value_column(table, options)?;
        let values = table.numbers(&column)?;
        if let Some(row) = values.iter().position(|value| value.abs() > 1e60) {
            return Err(table
                .error(row, &column, "this value is too large", "rescale it to below 1e60")
                .into());
        }
        let variables =
            if options.domain.is_empty() { enclose(table, &column)? } else { options.domain.clone() };
        domain::check(&variables)?;
        if variables.len() > MAX_VARIABLES {
            let cause =
                format!("the domain has {} variables, and samples can be fitted in three", variables.len());
            return Err(Error::input(cause, "use fewer, or learn the table with `train`"));
        }

        let inputs: Vec<_> = variables.iter().map(|variable| column_of(table, variable).to_owned()).collect();
        let mut axes = Vec::new();
        for (variable, input) in variables.iter().zip(&inputs) {
            axes.push(table.numbers(input)?.into_iter().map(|value| variable.share(value)).collect());
        }
        // The margin keeps a sample at an end that was written with fewer digits, such as 3.1416 for pi.
        let inside =
            |(point, _): &(Vec<f64>, f64)| point.iter().all(|share| (-1e-4..=1.0001).contains(share));
        let (points, values): (Vec<_>, Vec<_>) =
            Points::from_axes(axes).iter().zip(values).filter(inside).unzip();
        if values.len() <= variables.len() {
            let cause = format!("only {} of the {} samples lie in the domain", values.len(), table.rows());
            return Err(Error::input(cause, format!("give at least {}", variables.len() + 1)));
        }
        let clamped = |point: Vec<f64>| point.into_iter().map(|share| share.clamp(0.0, 1.0)).collect();
        let points = Points::new(variables.len(), points.into_iter().map(clamped));
        let (outside, tabulation) = (table.rows() - values.len(), Tabulation { points, values });
        let spline = Spline::through(&tabulation, variables.len(), progress)?;
        Ok((variables, Self { column, inputs, noise: spline.noise, tabulation, outside }, spline))
    }

    /// A rough standard error of the smooth function, given the noise in the samples. There is no point in a
    /// net following it more closely than this.
    pub(super) fn uncertainty(&self) -> f64 {
        self.noise * (2.0 * self.inputs.len() as f64 / (self.tabulation.values.len() as f64).sqrt()).min(0.25)
    }

    pub(super) fn residuals(self, design: &Design, variables: &[Variable]) -> Residuals {
        let Self { column, inputs, noise, tabulation, outside } = self;
        let (fitted, count) = (design.behaviour(&tabulation.points).values, tabulation.values.len());
        let squares: f64 =
            fitted.iter().zip(&tabulation.values).map(|(fitted, value)| (fitted - value).powi(2)).sum();
        let (worst, greatest) = tabulation.worst(&fitted);
        Residuals {
            column,
            inputs,
            count,
            outside,
            noise,
            rms: (squares / count as f64).sqrt(),
            greatest,
            greatest_at: domain::values(variables, &tabulation.points.get(worst)),
        }
    }
}

/// The name of the variable that a column stands for.
fn parameter_name(column: &str) -> String {
    Some(identifier(column)).filter(|name| name != RESULT).unwrap_or_else(|| format!("_{RESULT}"))
}

fn column_of<'a>(table: &'a Table, variable: &'a Variable) -> &'a str {
    let respelt = table.header().find(|column| parameter_name(column) == variable.name);
    respelt.filter(|_| table.column(&variable.name).is_none()).unwrap_or(&variable.name)
}

fn value_column(table: &Table, options: &Options) -> Result<String, Error> {
    let is_variable = |name: &str| options.domain.iter().any(|variable| column_of(table, variable) == name);
    if options.header.is_none() && table.header().all(|name| name.parse::<f64>().is_ok()) {
        return Err(Error::input(
            "the table has no header",
            "start it with a row of column names, such as x,y",
        ));
    }
    if table.rows() == 0 || table.header().len() < 2 {
        let remedy = "give a column for each variable and one for the values, with a row for each sample";
        return Err(Error::input("the table holds no samples of a function", remedy));
    }
    for variable in &options.domain {
        table.require(column_of(table, variable))?;
    }
    let column = options.column.as_deref().or(table.header().filter(|name| !is_variable(name)).last());
    column.filter(|name| !is_variable(name)).map(String::from).ok_or_else(|| {
        Error::input("the column of the values has a domain", "give one only for each variable")
    })
}

/// The smallest box around the samples, with every column but the values' as a variable.
fn enclose(table: &Table, column: &str) -> Result<Vec<Variable>, Error> {
    if table.header().len() > MAX_VARIABLES + 1 {
        let cause = format!("the table has {} columns besides the values", table.header().len() - 1);
        let choose = Remedy::adjust("choose up to three as variables with", "domain");
        return Err(Error::input(cause, Remedy::any_of([choose, "learn the table with `train`".into()])));
    }
    let side = |name: &str| {
        let (low, high) = bounds(&table.numbers(name)?);
        if low == high {
            let cause = format!("{name:?} is {low} in every sample");
            return Err(Error::input(
                cause,
                "remove that column, or give a domain for each of the other variables",
            ));
        }
        Ok(Variable { name: parameter_name(name), low, high })
    };
    table.header().filter(|name| *name != column).map(side).collect()
}
