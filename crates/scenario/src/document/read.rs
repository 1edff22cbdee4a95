//! A scenario's TOML text and the CSV files that it names, read into a document.

use super::{content::Document, edge_columns::with_wiring_remedy};
use crate::{
    error::{Error, Place, quote},
    format::{Kind, Model, Section},
    table::{Cell, Column, Columns, HeaderRow, Origin, Source, Spans, Table},
};
use spikewalk_model::Names;
use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// The size of the largest scenario file. Its CSV tables do not count.
pub const MAX_SCENARIO_BYTES: usize = 64 << 20;

type Value<'a> = Spanned<DeValue<'a>>;

struct Reader<'a> {
    source: Arc<Source>,
    folder: &'a Path,
    document: Document,
    files: Vec<PathBuf>,
}

impl Document {
    /// The document in `source`, and the paths of the tables that were read from `folder` for it.
    pub(crate) fn read(source: Source, folder: &Path) -> Result<(Self, Vec<PathBuf>), Error> {
        let source = Arc::new(source);
        let top = DeTable::parse(&source.text).map_err(|error| syntax_error(&source, &error))?;
        let top = Spanned::new(0..0, DeValue::Table(top.into_inner()));
        let Some(model) = top.get_ref().get("model") else {
            let remedy = "put `model = \"gelenbe\"` or `model = \"eisman\"` at the top, above any `[table]`";
            return Err(
                Error::new("the scenario names no `model`", remedy).at(Place::Named(source.name.clone()))
            );
        };
        let name = model.get_ref().as_str().unwrap_or(&source.text[model.span()]);
        let model: Model = name.parse().map_err(|error: Error| error.at(source.place(model.span())))?;

        let mut reader =
            Reader { source: source.clone(), folder, document: Self::new(model), files: Vec::new() };
        for section in model.sections() {
            let mut path = section.name.split('.').filter(|key| !key.is_empty());
            if let Some(value) = path.try_fold(&top, |outer, key| outer.get_ref().get(key)) {
                let table = if section.has_rows {
                    reader.rows(section, value)
                } else {
                    reader.single(section, value)
                };
                *reader.document.table_mut(section.name) = table?;
            }
        }
        reader.files.extend(reader.document.expand_matrix(folder)?);
        let comments = source.text.lines().map_while(|line| line.strip_prefix('#'));
        let comments: Vec<_> = comments.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        reader.document.comment = comments.join("\n");
        Ok((reader.document, reader.files))
    }
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> Error {
    let place = source.place(error.span().unwrap_or_default());
    let line = if let Place::Line { text, .. } = &place { text.as_str() } else { "" };
    let remedy = if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break spaces with plain ones"
    } else if source.text.contains('\r') && !source.text.contains('\n') {
        "save the file with LF or CRLF line ends"
    } else if line.contains('\\') {
        "write a path with `/`, or in single quotes"
    } else if error.message().contains("duplicate") {
        "give each key once, and start each row of a list with double brackets, as in `[[neurons]]`"
    } else {
        "write `key = value`, with names and formulas in double quotes and decimals as in 0.5"
    };
    Error::new(format!("invalid TOML: {}", error.message()), remedy).at(place)
}

impl Reader<'_> {
    fn error(&self, span: Range<usize>, cause: impl AsRef<str>, remedy: impl AsRef<str>) -> Error {
        Error::new(cause, remedy).at(self.source.place(span))
    }

    fn spans(&self, value: &Value) -> Spans {
        Spans {
            source: self.source.clone(),
            whole: value.span(),
            rows: Vec::new(),
            keys: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// A single table, with a column for each key.
    fn single(&self, section: &Section, value: &Value) -> Result<Table, Error> {
        let name = section.name;
        let DeValue::Table(entries) = value.get_ref() else {
            return Err(self.error(
                value.span(),
                format!("`{name}` must be one table"),
                format!("start it with `[{name}]`"),
            ));
        };
        let (mut table, mut spans) = (Table::default(), self.spans(value));
        let words = self.document.model().words(name);
        for (key, value) in entries {
            let (word, span) = (key.get_ref().as_ref(), key.span());
            if !section.is_open() && !words.contains(&word) {
                return Err(self.document.model().unknown_key(name, word).at(self.source.place(span)));
            } else if !section.is_open() && section.keys().all(|key| key.name != word) {
                // It names a section inside this one, which is read in its own turn.
                continue;
            }
            let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
            let column = table.slot(word);
            spans.keys.push(span);
            spans.cells.extend(items.iter().enumerate().map(|(row, item)| ((row, column), item.span())));
            table
                .insert(word, items.iter().map(|item| self.cell(word, item)).collect::<Result<Column, _>>()?);
        }
        table.origin = Origin::Toml(spans);
        Ok(table)
    }

    /// An array of tables, or the CSV file that stands for one.
    fn rows(&mut self, section: &Section, value: &Value) -> Result<Table, Error> {
        let name = section.name;
        let misshapen = |span| {
            let remedy =
                format!("start each row with `[[{name}]]`, or name a file: `{name} = \"{name}.csv\"`");
            self.error(span, format!("`{name}` must be a list of tables"), remedy)
        };
        let rows = match value.get_ref() {
            DeValue::Array(rows) => rows,
            DeValue::String(file) => return self.file(section, file, value.span()),
            _ => return Err(misshapen(value.span())),
        };
        let (mut table, mut spans) = (Table::default(), self.spans(value));
        let words = self.document.model().words(name);
        for (row, entries) in rows.iter().enumerate() {
            spans.rows.push(entries.span());
            let mut cells = Vec::new();
            for (key, value) in entries.get_ref().as_table().ok_or_else(|| misshapen(entries.span()))? {
                let word = key.get_ref().as_ref();
                if !section.is_open() && !words.contains(&word) {
                    return Err(self
                        .document
                        .model()
                        .unknown_key(name, word)
                        .at(self.source.place(key.span())));
                }
                let column = table.slot(word);
                spans.keys.resize(table.header().len(), key.span());
                spans.cells.push(((row, column), value.span()));
                cells.push((word, self.cell(word, value)?));
            }
            table.push(cells);
        }
        table.origin = Origin::Toml(spans);
        Ok(table)
    }

    /// The table in a CSV file, whose path stands at `span` in the scenario.
    fn file(&mut self, section: &Section, file: &str, span: Range<usize>) -> Result<Table, Error> {
        let path = self.folder.join(file);
        if !path.exists() || path.is_dir() {
            let cause = format!("there is no file {:?}", path.display().to_string());
            return Err(self.error(span, cause, "give the table's path, relative to the scenario"));
        }
        if let Some(wiring) = self.document.existing_mut("wiring") {
            // A column may be given by its number, as in `from = 1`.
            ["from", "to", "weight", "sign"].into_iter().try_for_each(|key| wiring.spell_names(key))?;
        }
        let neurons = self.document.existing_mut("neurons").and_then(|table| table.column_mut("name"));
        let neurons = neurons.map(Column::make_shared).unwrap_or_default();
        let keys =
            |wanted: fn(Kind) -> bool| section.keys().filter(move |key| wanted(key.kind)).map(|key| key.name);
        let (text, numbers): (Vec<_>, Vec<_>) = match section.name {
            "edges" => {
                (self.document.edge_labels(), self.document.edge_column("weight").into_iter().collect())
            }
            "points" => (Vec::new(), self.document.table("parameters").header().collect()),
            _ => (
                keys(|kind| !matches!(kind, Kind::Number(_))).collect(),
                keys(|kind| matches!(kind, Kind::Number(_))).collect(),
            ),
        };
        let shared = |column: &str| {
            let refers = keys(|kind| matches!(kind, Kind::Neuron)).any(|key| key == column);
            if refers { neurons.clone() } else { Arc::<Names>::default() }
        };
        let header = match section.name {
            "edges" => self.document.wiring_switch("header").into(),
            _ => HeaderRow::Required,
        };
        let table = Table::read_sharing(&path, Columns { text: &text, numbers: &numbers }, header, &shared);
        self.files.push(path);
        table.map_err(with_wiring_remedy)
    }

    fn cell<'v>(&self, key: &str, value: &'v Value) -> Result<Cell<'v>, Error> {
        let refuse =
            |what: &str, remedy| Err(self.error(value.span(), format!("{} is {what}", quote(key)), remedy));
        match value.get_ref() {
            DeValue::String(text) if text.trim().is_empty() => {
                refuse("empty", "give it a value, or leave the key out")
            }
            DeValue::String(text) => Ok(text.trim().into()),
            DeValue::Boolean(truth) => Ok(truth.to_string().into()),
            DeValue::Integer(integer) => match i128::from_str_radix(integer.as_str(), integer.radix()) {
                Ok(whole) if whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
                    Ok(Cell::Number(whole as f64))
                }
                // A seed keeps all of its digits as text.
                Ok(whole) => Ok(whole.to_string().into()),
                Err(_) => refuse("too long a whole number", "write it with an exponent, as in 1e40"),
            },
            DeValue::Float(float) => match float.as_str().parse::<f64>() {
                Ok(number) if number.is_finite() => Ok(number.into()),
                _ => refuse("not a finite number", "write a number below 1e308, or a name in quotes"),
            },
            DeValue::Datetime(_) => refuse("a date or a time of day", "write a number, or text in quotes"),
            DeValue::Array(_) | DeValue::Table(_) => refuse(
                "a list or a table, where one value should stand",
                "write a number, or text in quotes such as \"gamma(mean = 1, shape = 2)\"",
            ),
        }
    }
}

impl Model {
    /// The error for a key that section `name` does not have, which may belong somewhere else.
    fn unknown_key(self, name: &str, key: &str) -> Error {
        let remedy = if self.words("").contains(&key) {
            "move it to the top of the file, above any `[table]`".into()
        } else if let Some(other) = Self::ALL.into_iter().find(|other| other.words(name).contains(&key)) {
            format!("it belongs to `model = \"{}\"`", other.name())
        } else {
            return Error::unknown("key", key, self.words(name));
        };
        Error::new(format!("unknown key {}", quote(key)), remedy)
    }
}
