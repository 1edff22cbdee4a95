//! One net to validate, as the text of its scenario, and what is true of it.

use spikewalk::scenario::{Cell, Table};
use spikewalk::{Control, Expectation, Instance, Mode, Quantity, Row, Scenario, Study};
use std::fmt::{self, Display};

/// The true long-run value of one row.
#[derive(Debug, Clone)]
pub(super) struct Fact {
    pub(super) name: String,
    pub(super) quantity: Quantity,
    pub(super) value: f64,
}

impl Fact {
    /// A fact about the neuron with this index, whose name is `n0`, `n1` and so on.
    pub(super) fn of_neuron(neuron: usize, quantity: Quantity, value: f64) -> Self {
        Self { name: format!("n{neuron}"), quantity, value }
    }
}

/// Where a net's true values come from. None of the sources simulates.
#[derive(Debug, Clone)]
pub(super) enum Truth {
    /// From the built-in theory, which must be exact for this net, as its Markov chain is.
    Theory,
    /// From closed forms. The built-in theory is validated, so a fault in it shows too.
    Known(Vec<Fact>),
    /// From closed forms or a chain that `validate` does not use. They are validated in its theory's place.
    Expected(Vec<Fact>),
}

/// A scenario with its truth. As text it is a file that the command line runs in just the same way.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    /// The scenario, less its `[run]` table.
    net: String,
    /// The lines of the `[run]` table.
    settings: String,
    pub(super) truth: Truth,
}

impl Case {
    pub(super) fn new(net: String, truth: Truth) -> Self {
        Self { net, settings: String::new(), truth }
    }

    /// Adds a key to the `[run]` table. The value is written as TOML.
    pub(super) fn setting(mut self, key: &str, value: impl Display) -> Self {
        self.settings += &format!("{key} = {value}\n");
        self
    }

    pub(super) fn instance(&self) -> Instance {
        let built = Scenario::parse(&self.to_string(), ".").and_then(|scenario| scenario.build(&[]));
        built.unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// The predictions to validate, unless those are the built-in theory's.
    pub(super) fn expectation(&self) -> Option<Expectation> {
        let Truth::Expected(facts) = &self.truth else { return None };
        let mut table = Table::default();
        for fact in facts {
            table.push([
                ("name", fact.name.as_str().into()),
                (fact.quantity.name(), Cell::Number(fact.value)),
            ]);
        }
        Some(Expectation::new(table).expect("the columns are a name and quantities"))
    }

    /// Each row that the built-in theory gives as exact and whose truth is known, with its relative error.
    #[allow(dead_code, reason = "only the tests use it")]
    pub(crate) fn errors_of_exact_rows(&self) -> Vec<(String, f64)> {
        let instance = self.instance();
        let outcome = Study::new(Mode::Solve, &instance.settings).execute(&instance, Control::default());
        let outcome = outcome.unwrap_or_else(|error| panic!("{error}\n{self}"));
        let error = |row: Row| {
            let (theory, truth) = (row.theory?, self.true_value(&row)?);
            let error = (theory - truth).abs() / truth.abs().max(1e-6);
            Some((format!("{}({}) = {theory}, not {truth}", row.quantity, row.name), error))
        };
        outcome.results.iter().filter(|row| row.note.is_none()).filter_map(error).collect()
    }

    /// The true value of a row, if it is known.
    pub(super) fn true_value(&self, row: &Row) -> Option<f64> {
        let (Truth::Known(facts) | Truth::Expected(facts)) = &self.truth else { return row.theory };
        facts
            .iter()
            .find(|fact| fact.name == row.name && fact.quantity == row.quantity)
            .map(|fact| fact.value)
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n[run]\n{}", self.net, self.settings)?;
        let (Truth::Known(facts) | Truth::Expected(facts)) = &self.truth else { return Ok(()) };
        facts.iter().try_for_each(|fact| writeln!(f, "# {}({}) = {}", fact.quantity, fact.name, fact.value))
    }
}

/// One key of a scenario that holds an array of tables, given the inside of each table.
pub(super) fn array(key: &str, tables: impl IntoIterator<Item = String>) -> String {
    let lines: String = tables.into_iter().map(|table| format!("  {{ {table} }},\n")).collect();
    if lines.is_empty() { lines } else { format!("{key} = [\n{lines}]\n") }
}
