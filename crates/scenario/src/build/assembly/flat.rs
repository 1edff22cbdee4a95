//! A scenario written out in full: every neuron and synapse in a row of its own, and every formula a number.

use super::{Assembly, is_drawn};
use crate::{
    build::Plan,
    document::Document,
    error::Error,
    expression::parse_formula,
    format::Model,
    sheet::Entry,
    table::{Cell, Column, Table},
};
use spikewalk_model::{
    Names, Shortest, eisman,
    formula::Symbol,
    gelenbe::{self, Delay, Shape},
};

/// The keys that every Gelenbe neuron has a value for.
const RATES: [&str; 3] = ["rate", "excitation", "inhibition"];

impl Plan {
    /// See [`Scenario::flatten`](crate::Scenario::flatten).
    pub(crate) fn flatten(
        &self,
        document: &Document,
        names: &Names,
        values: &[f64],
    ) -> Result<Document, Error> {
        let (assembly, mut flat) = (Assembly::new(document, self, values)?, Document::new(document.model()));
        let mut neurons = assembly.neuron_table()?;
        let copied: &[_] = match document.model() {
            Model::Gelenbe => {
                let net = assembly.gelenbe()?;
                assembly.insert_rates(&mut neurons, &net)?;
                *flat.table_mut("synapses") = synapse_table(&net);
                &["triggers", "arrivals", "outputs"]
            }
            Model::Eisman => {
                *flat.table_mut("axons") = axon_table(&assembly.eisman()?);
                &["", "inputs", "outputs"]
            }
        };
        *flat.table_mut("neurons") = neurons;
        for &section in copied {
            let sheet = assembly.sheet(section);
            let keys = document.model().section(section).into_iter().flat_map(|section| section.keys());
            for field in keys.map(|key| sheet.field(key.name)).filter(|field| field.is_present()) {
                flat.table_mut(section)
                    .insert(field.key, sheet.rows().map(|row| value(field.at(row))).collect());
            }
        }
        // An output keeps its formula, and so its parameters. They no longer drive the net, so they are pinned.
        for text in document.table("outputs").column("value").into_iter().flat_map(Column::vocabulary) {
            for symbol in parse_formula(text)?.variables() {
                if let Symbol::Name(name) = symbol
                    && let Some(index) = names.find(name)
                {
                    flat.set("parameters", name, values[index as usize]);
                    flat.table_mut("limits").insert(name, vec![values[index as usize]; 2].into());
                }
            }
        }
        Ok(flat)
    }
}

/// A cell with the value of each formula in its place.
fn value(entry: Entry) -> Cell<'static> {
    match (entry.form(), entry.number(), entry.text()) {
        (Some(form), ..) => form.to_string().into(),
        (_, Some(number), _) => number.into(),
        (_, _, Some(text)) => text.to_owned().into(),
        _ => Cell::Empty,
    }
}

impl Assembly<'_> {
    /// The neurons with their populations, and with the keys that the scenario gives to any of them.
    fn neuron_table(&self) -> Result<Table, Error> {
        let (mut table, names) = (Table::default(), &self.roster.names);
        table.insert("name", Column::coded(names.clone(), (0..names.len() as u32).collect()));
        let mut population_of = vec![None; names.len()];
        for (population, members) in self.populations().iter().enumerate() {
            members.iter().for_each(|&member| population_of[member as usize] = Some(population));
        }
        let label = |population: Option<usize>| population.map_or("", |at| &self.plan.listed.populations[at]);
        table.insert("population", population_of.into_iter().map(label).collect());

        let keys = self.document.model().section("defaults").into_iter().flat_map(|section| section.keys());
        for key in keys.map(|key| key.name).filter(|&key| !matches!(key, "population" | "departure_rate")) {
            let has_key = |section: &&str| self.document.table(section).column(key).is_some();
            if RATES.contains(&key) || ["defaults", "neurons", "populations"].iter().any(has_key) {
                let cells = self.neurons(|section| {
                    let cells = self.inherited(section, key);
                    move |row| Ok(value(cells.at(row)))
                })?;
                table.insert(key, cells.into_iter().collect());
            }
        }
        Ok(table)
    }

    /// Puts in the rates that the neurons ended up with, drawn or summed from rate weights. One that varies in
    /// time keeps its form.
    fn insert_rates(&self, table: &mut Table, net: &gelenbe::Network) -> Result<(), Error> {
        for (clock, key) in RATES.into_iter().enumerate() {
            let courses = self.neurons(|section| {
                let cells = self.inherited(section, key);
                move |row| {
                    Ok(cells.at(row).form().filter(|&form| !is_drawn(form)).map(|form| form.to_string()))
                }
            })?;
            let cells = courses.into_iter().zip(net.neurons()).map(|(course, neuron)| match course {
                Some(course) => Cell::from(course),
                None => [neuron.rate, neuron.excitation, neuron.inhibition][clock].into(),
            });
            table.insert(key, cells.collect());
        }
        Ok(())
    }
}

fn synapse_table(net: &gelenbe::Network) -> Table {
    let (mut ends, mut strengths) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for source in 0..net.neurons().len() {
        for synapse in net.synapses(source) {
            let excites = net.excites(source, synapse);
            ends[0].push(source as u32);
            ends[1].push(synapse.target);
            strengths[0].push(if excites { synapse.probability } else { 0.0 });
            strengths[1].push(if excites { 0.0 } else { synapse.probability });
        }
    }
    let ends = ends.map(|end| Column::coded(net.names().clone(), end));
    let columns = ends.into_iter().chain(strengths.map(Column::from));
    let mut table: Table =
        ["from", "to", "excite", "inhibit"].map(String::from).into_iter().zip(columns).collect();
    if net.has_delays() {
        let delays = (0..net.neurons().len()).flat_map(|source| net.delays(source).unwrap_or_default());
        table.insert("delay", delays.map(delay_cell).collect());
    }
    table
}

fn delay_cell(&Delay { mean, shape }: &Delay) -> Cell<'static> {
    let written = Shortest(mean);
    Cell::from(match shape {
        Shape::Fixed => return mean.into(),
        Shape::Exponential => format!("exponential(mean = {written})"),
        Shape::Uniform { spread } => {
            format!(
                "uniform(low = {}, high = {})",
                Shortest(mean * (1.0 - spread)),
                Shortest(mean * (1.0 + spread))
            )
        }
        Shape::Gamma { shape } => format!("gamma(mean = {written}, shape = {})", Shortest(shape)),
        Shape::Lognormal { sigma } => format!("lognormal(mean = {written}, sigma = {})", Shortest(sigma)),
        Shape::Weibull { shape } => format!("weibull(mean = {written}, shape = {})", Shortest(shape)),
    })
}

fn axon_table(net: &eisman::Network) -> Table {
    let (mut table, eisman::Parts { names, input_names, axons, .. }) = (Table::default(), net.parts());
    let source = |axon: &eisman::Axon| match axon.from {
        eisman::Source::Input(input) => &input_names[input as usize],
        eisman::Source::Neuron(neuron) => &names[neuron as usize],
    };
    table.insert("from", axons.iter().map(source).collect());
    table.insert("to", Column::coded(names.clone(), axons.iter().map(|axon| axon.to).collect()));
    table.insert("weight", axons.iter().map(|axon| axon.weight).collect());
    table
}
