//! Every key of a scenario, stated once for the reader, its error messages and the JSON Schema.

use crate::error::Error;
use serde::{Deserialize, Serialize};

/// A kind of neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Model {
    /// Gelenbe's random neural network.
    Gelenbe,
    /// Eisman's threshold pulse neurons.
    Eisman,
}

impl Model {
    pub(crate) const ALL: [Self; 2] = [Self::Gelenbe, Self::Eisman];

    /// The value of a scenario's `model` key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gelenbe => "gelenbe",
            Self::Eisman => "eisman",
        }
    }
}

impl std::str::FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::unknown("model", name, Self::ALL.map(Self::name)))
    }
}

/// A named form that a cell may take, such as `gamma(mean = 2, shape = 3)`.
#[derive(Debug)]
pub(crate) struct Form {
    pub(crate) name: &'static str,
    pub(crate) arguments: &'static [&'static str],
    /// What the two sides of its `a: b` pairs mean, if it takes pairs. Its arguments are then optional.
    pub(crate) pairs: Option<&'static str>,
}

const fn form(name: &'static str, arguments: &'static [&'static str]) -> Form {
    Form { name, arguments, pairs: None }
}

/// What a key holds.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    /// Any text.
    Text,
    /// The formula of an output, which may read the neurons.
    Output,
    /// `true` or `false`.
    Switch,
    /// One text or a list of them.
    Labels,
    /// The name of a neuron or an input that is declared elsewhere.
    Neuron,
    /// A number, a formula over the parameters, or one of these forms.
    Number(&'static [Form]),
    /// One of these forms.
    Choice(&'static [Form]),
}

impl Kind {
    /// The forms that a cell of this kind may take; `None` if its text is not parsed into any.
    pub(crate) fn forms(self) -> Option<&'static [Form]> {
        const TRUTHS: &[Form] = &[form("true", &[]), form("false", &[])];
        match self {
            Self::Text | Self::Output | Self::Labels | Self::Neuron => None,
            Self::Switch => Some(TRUTHS),
            Self::Number(forms) | Self::Choice(forms) => Some(forms),
        }
    }
}

/// A key of a section, which in a CSV file is a column.
#[derive(Debug)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) required: bool,
    pub(crate) help: &'static str,
}

const fn optional(name: &'static str, kind: Kind, help: &'static str) -> Key {
    Key { name, kind, required: false, help }
}

const fn required(name: &'static str, kind: Kind, help: &'static str) -> Key {
    Key { name, kind, required: true, help }
}

/// A part of a scenario.
#[derive(Debug)]
pub(crate) struct Section {
    /// Empty for the keys at the top of the file.
    pub(crate) name: &'static str,
    /// Whether it is an array of tables, which a CSV file may replace, or else a single table.
    pub(crate) has_rows: bool,
    /// Its keys, in groups; none where the user chooses them.
    groups: &'static [&'static [Key]],
    pub(crate) help: &'static str,
}

impl Section {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.groups.iter().copied().flatten()
    }

    /// Whether the user chooses its keys, as in `[parameters]`.
    pub(crate) fn is_open(&self) -> bool {
        self.groups.is_empty()
    }
}

const fn rows(name: &'static str, groups: &'static [&'static [Key]], help: &'static str) -> Section {
    Section { name, has_rows: true, groups, help }
}

const fn single(name: &'static str, groups: &'static [&'static [Key]], help: &'static str) -> Section {
    Section { name, has_rows: false, groups, help }
}

const NUMBER: Kind = Kind::Number(&[]);
const RATE: Kind = Kind::Number(&[
    Form { name: "steps", arguments: &["period"], pairs: Some("time: rate") },
    Form { name: "switching", arguments: &[], pairs: Some("mean time: rate") },
    form("sine", &["mean", "amplitude", "period"]),
    form("uniform", &["low", "high"]),
    form("normal", &["mean", "sd"]),
    form("lognormal", &["mean", "sigma"]),
    form("exponential", &["mean"]),
    form("gamma", &["mean", "shape"]),
]);
const BATCH: Kind = Kind::Number(&[
    form("all", &[]),
    form("geometric", &["p"]),
    Form { name: "listed", arguments: &[], pairs: Some("size: probability") },
]);
const SERVERS: Kind = Kind::Number(&[form("infinite", &[])]);
const REMOVES: Kind = Kind::Choice(&[form("newest", &[]), form("oldest", &[]), form("random", &[])]);
const INTERVALS: Kind = Kind::Choice(&[
    form("exponential", &[]),
    form("fixed", &[]),
    form("uniform", &["spread"]),
    form("gamma", &["shape"]),
    form("lognormal", &["sigma"]),
    form("weibull", &["shape"]),
]);
const DELAYS: Kind = Kind::Number(&[
    form("exponential", &["mean"]),
    form("fixed", &["mean"]),
    form("uniform", &["low", "high"]),
    form("gamma", &["mean", "shape"]),
    form("lognormal", &["mean", "sigma"]),
    form("weibull", &["mean", "shape"]),
]);
const RULES: Kind = Kind::Choice(&[
    form("all_to_all", &[]),
    form("one_to_one", &[]),
    form("fan_out", &["count"]),
    form("fan_in", &["count"]),
    form("probability", &["p"]),
    form("ring", &["reach"]),
]);
const SIGNS: Kind = Kind::Choice(&[form("positive", &[]), form("negative", &[])]);

const MODEL: &[Key] = &[required("model", Kind::Text, "The kind of neuron.")];
const MATRIX: &[Key] =
    &[optional("matrix", Kind::Text, "In place of `edges`: a CSV file of weights, whose rows are sources.")];
const MEMBER: &[Key] =
    &[optional("population", Kind::Text, "Makes it a member of the population of this name.")];
const SEED: &[Key] =
    &[optional("seed", NUMBER, "Chooses the rates that are drawn for each member. Default 0.")];
const NAME: &[Key] = &[required("name", Kind::Text, "A name that no other has.")];
const SIZE: &[Key] =
    &[required("size", NUMBER, "The number of neurons, which are named `NAME[0]`, `NAME[1]` and so on.")];
const ENDS: &[Key] =
    &[required("from", Kind::Neuron, "Where it starts."), required("to", Kind::Neuron, "Where it ends.")];
const DELAY: &[Key] = &[optional("delay", DELAYS, "A spike's travel time, fixed or random. Default 0.")];
const OUTPUT: &[Key] =
    &[required("value", Kind::Output, "A formula over parameters and readings such as `q(a)`.")];
const RULE: &[Key] = &[
    required("from", Kind::Text, "A population, or a single neuron or input."),
    required("to", Kind::Text, "A population, or a single neuron."),
    required("rule", RULES, "Which pairs are joined."),
    optional("seed", NUMBER, "Chooses the random wiring, whatever the seed of the run. Default 0."),
];

const GELENBE_NEURON: &[Key] = &[
    optional(
        "rate",
        RATE,
        "r: spikes per unit of time while excited. Default: the rate weights plus `departure_rate`.",
    ),
    optional("excitation", RATE, "Λ: outside positive signals per unit of time. Default 0."),
    optional("inhibition", RATE, "λ: outside negative signals per unit of time. Default 0."),
    optional("departure_rate", NUMBER, "In place of `rate`: the rate of the spikes that leave the net."),
    optional("polarity", SIGNS, "The sign of the potential and of the spikes. Default positive."),
    optional("initial", NUMBER, "The magnitude of the potential at time 0. Default 0."),
    optional("batch", BATCH, "The units that one inhibitory signal removes. Default 1."),
    optional("removes", REMOVES, "Which unit an inhibitory signal takes. Default newest."),
    optional(
        "excitation_batch",
        BATCH,
        "The units that one outside excitatory signal brings; not `all`. Default 1.",
    ),
    optional("capacity", NUMBER, "The highest potential. Default: none."),
    optional("servers", SERVERS, "How many units can be in service at once, each at `rate`. Default 1."),
    optional("group", Kind::Text, "Makes it one signal class of the cell of this name."),
    optional("firing_intervals", INTERVALS, "The law of the time to fire, whose mean is 1/`rate`."),
    optional("excitation_intervals", INTERVALS, "The law of the time between outside positive signals."),
    optional("inhibition_intervals", INTERVALS, "The law of the time between outside negative signals."),
];
const STRENGTH: &[Key] = &[
    optional("excite", NUMBER, "p⁺: the chance that a spike goes this way and excites. Default 0."),
    optional("inhibit", NUMBER, "p⁻: the chance that it goes this way and inhibits. Default 0."),
    optional("excite_rate", NUMBER, "In place of `excite`: the rate weight ω⁺ = r·p⁺."),
    optional("inhibit_rate", NUMBER, "In place of `inhibit`: the rate weight ω⁻ = r·p⁻."),
];
const TRIGGER: &[Key] = &[
    required("probability", NUMBER, "The chance that an inhibitory signal moves a unit."),
    optional(
        "by",
        Kind::Neuron,
        "Only for this neuron's spikes, for which it replaces the rows without `by`.",
    ),
];
const ARRIVAL: &[Key] = &[
    required("time", NUMBER, "When the signal arrives."),
    required("to", Kind::Neuron, "The neuron that receives it."),
    optional("sign", SIGNS, "Default positive."),
];
const COLUMN: &[Key] = &[
    required("parameter", Kind::Text, "The parameter that a column of data sets."),
    optional("column", Kind::Text, "The name of that column. Default: the parameter's."),
    optional("label", Kind::Text, "Makes the parameter 1 where the column holds this label, and else 0."),
    optional("low", NUMBER, "The lowest value that the net was trained on."),
    optional("high", NUMBER, "The highest."),
    optional(
        "missing",
        NUMBER,
        "The parameter's value where the cell is missing. Default: its own; 0 with a `label`.",
    ),
    optional(
        "present",
        NUMBER,
        "The parameter's value where the cell is not missing, whatever the cell holds.",
    ),
];
const WIRING: &[Key] = &[
    optional(
        "header",
        Kind::Switch,
        "Whether the first row names the columns. If not, they are numbered from 1.",
    ),
    optional("from", Kind::Text, "The column of sources. Default `from`, or 1 without a header."),
    optional("to", Kind::Text, "The column of targets. Default `to`, or 2 without a header."),
    optional(
        "undirected",
        Kind::Switch,
        "Whether every edge goes both ways. Default: those whose `Type` says so.",
    ),
    optional("weight", Kind::Text, "The column of weights; a negative one inhibits. Default: all weigh 1."),
    optional("sign", Kind::Text, "The column of labels that say which edges inhibit."),
    optional("inhibitory", Kind::Labels, "The labels that inhibit."),
    optional("excitatory", Kind::Labels, "The labels that excite. Default: all others."),
    optional("share", NUMBER, "The share of a neuron's spikes that its edges split by weight."),
    optional("probability", NUMBER, "In place of `share`: an edge's probability per unit of weight."),
    optional("rate", NUMBER, "In place of `share`: an edge's rate weight per unit of weight."),
];

const EISMAN_TOP: &[Key] = &[
    optional(
        "memory",
        Kind::Number(&[form("auto", &[])]),
        "The past outputs that a neuron keeps. Default auto.",
    ),
    optional(
        "update",
        Kind::Choice(&[form("asynchronous", &[]), form("synchronous", &[])]),
        "Whether all neurons readjust on one clock. Default asynchronous.",
    ),
];
const INPUT: &[Key] = &[
    optional("frequency", NUMBER, "The share of ones."),
    optional("ratio", NUMBER, "In place of `frequency`: ones per zero."),
];
const EISMAN_NEURON: &[Key] = &[
    optional("threshold", NUMBER, "It outputs 1 when its weighted input is at least this whole number."),
    optional("initial", NUMBER, "Its frequency at time 0. Default 0.5."),
    optional("block", Kind::Text, "The name of its synchronized block."),
];
const WEIGHT: &[Key] = &[required("weight", NUMBER, "A whole number, negative to inhibit.")];

const PARAMETERS: Section = single("parameters", &[], "Named numbers, or formulas over each other.");
const LIMITS: Section = single("limits", &[], "The lowest and the highest value that a parameter may take.");
const RUN: Section = single("run", &[], "Defaults for the flags.");
const SWEEP: Section =
    single("sweep", &[], "The values of each swept parameter: a list, or \"FROM:TO:POINTS\".");
const POINTS: Section = rows("points", &[], "Points to sweep, with a column for each parameter.");
const OUTPUTS: Section =
    rows("outputs", &[NAME, OUTPUT], "Values computed from the neurons' long-run means.");
const DEFAULTS: &str = "Values for the keys that a neuron or a population leaves out.";
const POPULATIONS: &str = "Sets of like neurons.";

/// In the order of reading and writing: a section refers only to those before it.
const GELENBE: &[Section] = &[
    single("", &[MODEL, MATRIX], "A net of Gelenbe's random neurons."),
    PARAMETERS,
    LIMITS,
    RUN,
    SWEEP,
    single("defaults", &[MEMBER, GELENBE_NEURON], DEFAULTS),
    single("wiring", &[WIRING, DELAY], "How to read `edges`."),
    single(
        "wiring.keep",
        &[],
        "Keeps only the edges that have one of these labels in each of these columns.",
    ),
    rows("columns", &[COLUMN], "The columns of data that `train` and `predict` need."),
    rows("neurons", &[NAME, MEMBER, GELENBE_NEURON], "The neurons."),
    rows("populations", &[NAME, SIZE, SEED, GELENBE_NEURON], POPULATIONS),
    rows("edges", &[], "An edge list with columns of your own, which `[wiring]` explains."),
    rows(
        "synapses",
        &[ENDS, STRENGTH, DELAY],
        "Where spikes go. What a neuron's synapses leave over departs.",
    ),
    rows(
        "connections",
        &[RULE, STRENGTH, DELAY],
        "Synapses by rule. A source's targets split the strength evenly.",
    ),
    rows("triggers", &[ENDS, TRIGGER], "An inhibitory signal at `from` moves a unit to `to`."),
    rows("arrivals", &[ARRIVAL], "Outside signals, replayed at given times."),
    OUTPUTS,
    POINTS,
];

const EISMAN: &[Section] = &[
    single("", &[MODEL, EISMAN_TOP], "A net of Eisman's pulse neurons."),
    PARAMETERS,
    LIMITS,
    RUN,
    SWEEP,
    single("defaults", &[MEMBER, EISMAN_NEURON], DEFAULTS),
    rows("inputs", &[NAME, INPUT], "Outside sources of independent pulses."),
    rows("neurons", &[NAME, MEMBER, EISMAN_NEURON], "The neurons."),
    rows("populations", &[NAME, SIZE, EISMAN_NEURON], POPULATIONS),
    rows("axons", &[ENDS, WEIGHT], "Parallel axons stay separate: each carries its own pulses."),
    rows("connections", &[RULE, WEIGHT], "Axons by rule, each of this weight."),
    OUTPUTS,
    POINTS,
];

impl Model {
    pub(crate) fn sections(self) -> &'static [Section] {
        match self {
            Self::Gelenbe => GELENBE,
            Self::Eisman => EISMAN,
        }
    }

    pub(crate) fn section(self, name: &str) -> Option<&'static Section> {
        self.sections().iter().find(|section| section.name == name)
    }

    /// Whether the part of that name is a list of rows, like `synapses`, and not one table, like `run`.
    pub fn has_rows(self, name: &str) -> bool {
        self.section(name).is_some_and(|section| section.has_rows)
    }

    /// Everything that may stand in section `name`: its keys, and the sections inside it.
    pub(crate) fn words(self, name: &str) -> Vec<&'static str> {
        let inner = self.sections().iter().filter_map(|section| {
            let (outer, inner) = section.name.split_once('.').unwrap_or(("", section.name));
            (outer == name && !inner.is_empty()).then_some(inner)
        });
        self.section(name).into_iter().flat_map(Section::keys).map(|key| key.name).chain(inner).collect()
    }
}
