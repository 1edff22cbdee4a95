//! The `[run]` table, read into [`Settings`] by way of their JSON Schema, so that no key is restated.

use crate::{
    error::Error,
    expression::{Bound, bind, evaluate},
    settings::Settings,
    table::{Cell, Spot, Table},
};
use serde_json::{Map, Value, json};
use spikewalk_model::Names;
use std::sync::LazyLock;

/// The schema of each setting, by its key.
pub(crate) static SETTINGS: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    let generator =
        schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = generator.into_generator().into_root_schema_for::<Settings>();
    schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
});

/// Whether a JSON Schema allows the type of this name.
pub(crate) fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || schema["type"].as_array().is_some_and(|types| types.contains(&json!(name)))
}

/// The value of a setting, or one item of a list.
#[derive(Debug)]
enum Item {
    Fixed(Value),
    Formula(Bound),
}

/// The settings of a scenario, some of which may be formulas over its parameters.
#[derive(Debug)]
pub(crate) struct Run {
    /// Each key, whether it is a list, and its items.
    entries: Vec<(String, bool, Vec<Item>)>,
}

impl Run {
    pub(crate) fn new(table: &Table, parameters: &Names) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for (key, column) in table.columns() {
            table.allow_only(&SETTINGS.keys().map(String::as_str).collect::<Vec<_>>())?;
            let is_list = has_type(&SETTINGS[key], "array");
            let schema = if is_list { &SETTINGS[key]["items"] } else { &SETTINGS[key] };
            let item = |(row, cell): (usize, Cell)| {
                let text = cell.to_string();
                let is_number = matches!(cell, Cell::Number(_)) && !has_type(schema, "string");
                if is_number || has_type(schema, "number") || has_type(schema, "integer") {
                    let exact = text.parse::<u64>().map(|whole| Item::Fixed(whole.into()));
                    let item = exact.or_else(|_| bind(&text, parameters).map(Item::Formula));
                    item.map_err(|error| table.locate(error, Spot::Cell(row, key)))
                } else {
                    let truth = text.parse::<bool>().ok().filter(|_| has_type(schema, "boolean"));
                    Ok(Item::Fixed(truth.map_or(text.to_lowercase().into(), Value::from)))
                }
            };
            let items = column.cells().enumerate().map(item).collect::<Result<_, _>>()?;
            entries.push((key.into(), is_list || column.len() != 1, items));
        }
        Ok(Self { entries })
    }

    /// Whether any setting changes with the parameters.
    pub(crate) fn varies(&self) -> bool {
        let mut items = self.entries.iter().flat_map(|entry| &entry.2);
        items.any(|item| matches!(item, Item::Formula(formula) if !formula.variables().is_empty()))
    }

    pub(crate) fn settings(&self, values: &[f64], table: &Table) -> Result<Settings, Error> {
        let json = |item: &Item| match item {
            Item::Fixed(value) => value.clone(),
            Item::Formula(formula) => match evaluate(formula, values) {
                number if number.fract() == 0.0 && number.abs() < 9e15 => json!(number as i64),
                number if number.is_finite() => json!(number),
                number => json!(number.to_string()),
            },
        };
        let (mut all, mut settings) = (Map::new(), Settings::default());
        // Adding one key at a time shows which is at fault.
        for (key, is_list, items) in &self.entries {
            all.insert(
                key.clone(),
                if *is_list { items.iter().map(json).collect() } else { json(&items[0]) },
            );
            settings = serde_json::from_value(all.clone().into()).map_err(|error| {
                let whole = has_type(&SETTINGS[key], "integer");
                let remedy =
                    if whole { "use a whole number from 0 upward".into() } else { error.to_string() };
                table.error(0, key, format!("`{key}` cannot be {}", all[key]), remedy)
            })?;
        }
        Ok(settings)
    }
}
