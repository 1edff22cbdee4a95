//! A square table of weights, whose rows are sources, read as the edge list that it stands for.

use super::content::Document;
use crate::{
    error::{Error, quote},
    table::{Cell, Column, Columns, HeaderRow, Spot, Table},
};
use spikewalk_model::Names;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Where the weights stand in a file.
struct Layout {
    /// Whether the first row holds names.
    has_header: bool,
    /// Whether the first column does.
    has_labels: bool,
    /// The number of neurons.
    size: usize,
}

impl Layout {
    /// `header` is the key of that name in `[wiring]`.
    fn of(table: &Table, header: Option<bool>) -> Result<Self, Error> {
        let (rows, columns) = (table.rows(), table.header().len());
        let cell = |row, column: &str| table.column(column).map_or(Cell::Empty, |column| column.get(row));
        let is_text = |row, column| matches!(cell(row, column), Cell::Text(_));
        // Beside both a header and labels stands a corner, which is blank or a title.
        let has_corner = rows == columns && !matches!(cell(0, "1"), Cell::Number(_));
        if header.is_none() && has_corner && cell(1, "2") == Cell::Empty && !is_text(0, "2") {
            let cause = "it is not clear whether the first row holds names or weights";
            return Err(table.error(
                0,
                "1",
                cause,
                "say so with `header = true` or `false` under `[wiring]`",
            ));
        }
        let has_header =
            header.unwrap_or(has_corner || is_text(0, "2") || (rows == columns + 1 && is_text(0, "1")));
        let size = rows.saturating_sub(usize::from(has_header));
        let has_labels = columns == size + 1 && (has_header || is_text(0, "1"));
        if size == 0 || columns != size + usize::from(has_labels) {
            let cause =
                format!("the matrix is not square: it has {size} rows of weights and {columns} columns");
            let remedy = "give each neuron one row and one column; if the first row holds names that are numbers, \
                          put `header = true` under `[wiring]`";
            return Err(table.locate(Error::new(cause, remedy), Spot::Header(None)));
        }
        Ok(Self { has_header, has_labels, size })
    }
}

impl Document {
    /// Replaces the key `matrix` by the edges in the file that it names, and returns that file's path.
    pub(crate) fn expand_matrix(&mut self, folder: &Path) -> Result<Option<PathBuf>, Error> {
        let top = self.table("");
        let Some(file) = top.column("matrix") else { return Ok(None) };
        let path = folder.join(file.get(0).to_string());
        let refuse = |cause: &str, remedy| Err(top.error(0, "matrix", cause, remedy));
        if !path.is_file() {
            let cause = format!("there is no file {:?}", path.display().to_string());
            return refuse(&cause, "give the table's path, relative to the scenario");
        } else if self.table("edges").header().len() > 0 {
            return refuse("both `matrix` and `edges` are given", "keep one of them");
        }
        let wiring = self.table("wiring");
        if let Some(key) =
            ["from", "to", "weight", "sign"].into_iter().find(|key| wiring.column(key).is_some())
        {
            return Err(wiring.error(
                0,
                key,
                format!("a matrix has no `{key}` column"),
                "leave this key out",
            ));
        }
        let table = Table::read_with(&path, Columns::default(), HeaderRow::Absent)?;
        self.adopt_matrix(&table).map(|()| Some(path))
    }

    fn adopt_matrix(&mut self, table: &Table) -> Result<(), Error> {
        let is_undirected = self.wiring_switch("undirected") == Some(true);
        let layout = Layout::of(table, self.wiring_switch("header"))?;
        let (names, sources) = self.matrix_names(table, &layout)?;
        // An edge of weight 0 from each neuron to itself keeps the neurons in order, and the unconnected ones in.
        let mut from: Vec<u32> = (0..layout.size as u32).collect();
        let (mut to, mut weights) = (from.clone(), vec![0.0; layout.size]);
        let mut pairs = std::collections::HashMap::new();
        for (target, column) in (0..).zip(table.header().skip(usize::from(layout.has_labels))) {
            for (row, &source) in (usize::from(layout.has_header)..).zip(&sources) {
                let Some(weight) = table.number(row, column)?.filter(|&weight| weight != 0.0) else {
                    continue;
                };
                // An undirected edge may stand on one side of the diagonal or on both, and counts once.
                match is_undirected
                    .then(|| pairs.insert((source.min(target), source.max(target)), weight))
                    .flatten()
                {
                    Some(mirror) if mirror == weight => continue,
                    Some(_) => {
                        let cause = "this weight differs from the one across the diagonal";
                        return Err(table.error(
                            row,
                            column,
                            cause,
                            "make them equal, or leave out `undirected`",
                        ));
                    }
                    None => {}
                }
                from.push(source);
                to.push(target);
                weights.push(weight);
            }
        }
        let ends = self.edge_ends().map(str::to_owned);
        let edges = self.table_mut("edges");
        edges.insert(&ends[0], Column::coded(names.clone(), from));
        edges.insert(&ends[1], Column::coded(names, to));
        edges.insert("weight", weights.into());
        self.set("wiring", "weight", "weight");
        let top = self.remove("");
        for (key, column) in top.columns().filter(|(key, _)| *key != "matrix") {
            self.table_mut("").insert(key, column.clone());
        }
        Ok(())
    }

    /// The names of the columns' neurons, and for each row of weights the index of its source among them.
    fn matrix_names(&self, table: &Table, layout: &Layout) -> Result<(Arc<Names>, Vec<u32>), Error> {
        let labels = table.require("1")?;
        let labels =
            || (usize::from(layout.has_header)..table.rows()).map(|row| (row, labels.get(row).to_string()));
        let numbers = || (1..=layout.size).map(|number| number.to_string());
        let listed = self.table("neurons").column("name").into_iter().flat_map(Column::cells);
        let listed: Vec<_> = listed.map(|name| name.to_string()).collect();
        let given: Vec<String> = if layout.has_header {
            let columns = table.columns().skip(usize::from(layout.has_labels));
            columns.map(|(_, column)| column.get(0).to_string()).collect()
        } else if layout.has_labels {
            labels().map(|(_, label)| label).collect()
        } else if listed
            .iter()
            .all(|name| name.parse().is_ok_and(|at: usize| (1..=layout.size).contains(&at)))
        {
            numbers().collect()
        } else if listed.len() == layout.size {
            listed
        } else {
            let cause = format!(
                "the matrix has {} unnamed rows, and {} neurons are listed",
                layout.size,
                listed.len()
            );
            let remedy = "list one neuron for each row, or put their names in a first row";
            return Err(table.locate(Error::new(cause, remedy), Spot::Header(None)));
        };
        let mut names = Names::default();
        if let Some(name) = given.iter().find(|name| name.is_empty() || names.insert(name).is_err()) {
            let cause = format!("the name {} does not stand for one neuron of the matrix", quote(name));
            return Err(table.locate(Error::new(cause, "give each its own name"), Spot::Header(None)));
        }
        if !layout.has_labels {
            return Ok((Arc::new(names), (0..layout.size as u32).collect()));
        }
        let mut has_row = vec![false; layout.size];
        let source = |(row, label): (usize, String)| {
            let index = names.find(&label).filter(|&at| !std::mem::replace(&mut has_row[at as usize], true));
            let cause = || format!("the row {} has no column of its own", quote(&label));
            index
                .ok_or_else(|| table.error(row, "1", cause(), "give the rows and the columns the same names"))
        };
        let sources = labels().map(source).collect::<Result<_, _>>()?;
        Ok((Arc::new(names), sources))
    }
}
