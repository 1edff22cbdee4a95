//! `compare`: two designs on common random numbers, and the difference of each result.

use crate::observation::{Designs, Goal, ORDINALS, merged};
use crate::text::listed;
use crate::threads::with_threads;
use crate::{Control, Error, Instance, Mode, Outcome, Remedy, Scenario, Settings, Study, eisman, gelenbe};
use serde::Serialize;
use spikewalk_model::Network;
use spikewalk_scenario::ToInstance;
use std::borrow::Cow;

/// A parameter that is not the same in both designs. `None` stands for a design that lacks it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChangedParameter {
    /// Its name.
    pub name: String,
    /// Its value in the first design.
    pub first: Option<f64>,
    /// Its value in the second.
    pub second: Option<f64>,
}

/// The result of `compare`. Its JSON is that of the outcome, with the `changes` added.
#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    /// The parameters in which the designs differ.
    pub changes: Vec<ChangedParameter>,
    /// As for a run, with each row holding the second design's value less the first's. Its events are those of
    /// both designs together, and its parameters those of the first.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Simulates two designs on common random numbers, and gives each result of the second less that of the first,
/// with an interval. Each design is a scenario, or a net that was built from one or in code.
///
/// Neurons, groups, populations and outputs are matched by name, and those that both designs have get rows. The
/// default precision is a tenth of that of a [`run`](crate::run).
///
/// # Errors
/// A scenario or a setting is wrong, or the designs have nothing in common.
pub fn compare(
    first: &impl ToInstance,
    second: &impl ToInstance,
    settings: &Settings,
) -> Result<Comparison, Error> {
    compare_with([&*first.to_instance()?, &*second.to_instance()?], settings, Control::default())
}

/// [`compare`], with progress and a way to interrupt it. What the settings leave open is taken from the `[run]`
/// table of the first design, and then from that of the second.
///
/// # Errors
/// As for [`compare`], or the work was stopped before any result.
pub fn compare_with(
    designs: [&Instance; 2],
    settings: &Settings,
    control: Control,
) -> Result<Comparison, Error> {
    let settings = settings.or(&designs[0].settings.or(&designs[1].settings));
    if std::mem::discriminant(&designs[0].network) != std::mem::discriminant(&designs[1].network) {
        let cause = "a Gelenbe net and an Eisman net have no results in common";
        return Err(Error::unsupported(cause, "compare two nets of the same model"));
    }
    let [first, second] = [designs[0].with_memory_of(&settings)?, designs[1].with_memory_of(&settings)?];
    let [first, second] = [with_outputs_of(first, designs[1]), with_outputs_of(second, designs[0])];
    let (common, mut left_out) = common_rows([&first, &second], &settings)?;
    for (design, names) in left_out.iter_mut().enumerate() {
        let outputs = designs[design].outputs.iter().map(|output| &output.name);
        names.extend(outputs.filter(|&name| !common.goals[0].index.outputs.contains(name)).cloned());
    }

    let mut outcome = with_threads(settings.threads, || {
        let observe = |_: &Goal| match (&first.network, &second.network) {
            (Network::Gelenbe(first), Network::Gelenbe(second)) => {
                gelenbe::compare([first, second], &common, control)
            }
            (Network::Eisman(first), Network::Eisman(second)) => {
                eisman::compare([first, second], &common, control)
            }
            _ => unreachable!("the models are the same"),
        };
        Study::new(Mode::Run, &settings).pursue(common.goals[0].clone(), control, observe)
    })?;

    // The notes on the first net give way to those on both.
    let mut notes = merged([first.notes(), second.notes()], |note| note);
    for (names, ordinal) in left_out.iter().zip(ORDINALS) {
        let names = listed(names.iter().map(String::as_str));
        notes.extend(
            names.map(|names| format!("there are no rows for {names}, which only the {ordinal} design has")),
        );
    }
    if common.goals[0].index.owners.is_empty() && settings.output_precision.is_none() {
        let option = settings.front_end.option("output_precision");
        notes.push(format!("the designs share no neuron, so the precision is about nothing; {option} sets one for the outputs"));
    }
    outcome.notes.splice(..first.notes().len(), notes);
    Ok(Comparison { changes: changed_parameters(designs), outcome })
}

/// A design without the outputs that the `other` lacks.
fn with_outputs_of<'n>(mut design: Cow<'n, Instance>, other: &Instance) -> Cow<'n, Instance> {
    let is_shared = |name: &str| other.outputs.iter().any(|output| output.name == name);
    if !design.outputs.iter().all(|output| is_shared(&output.name)) {
        design.to_mut().outputs.retain(|output| is_shared(&output.name));
    }
    design
}

/// The goals of two designs, with rows for the neurons and sets that both have, and the names of the others.
fn common_rows<'n>(
    designs: [&'n Instance; 2],
    settings: &Settings,
) -> Result<(Designs<'n>, [Vec<String>; 2]), Error> {
    let first = Goal::of_comparison(settings, designs[0])?;
    let second = Goal::of_comparison(&first.settings, designs[1])?;
    let (own, other) = (&first.index, &second.index);
    let namesake = |owner| other.names.find(own.name(owner)).or_else(|| other.sets.find(own.name(owner)));
    let namesakes: Vec<_> = (0..own.sets.owners().end).map(namesake).collect();

    let has_rows = |owner: &u32| other.owners.binary_search(owner).is_ok();
    let pairs =
        own.owners.iter().filter_map(|&owner| Some((owner, namesakes[owner as usize].filter(has_rows)?)));
    let mut owners: [Vec<u32>; 2] = <(Vec<_>, Vec<_>)>::into(pairs.unzip());
    owners[1].sort_unstable();
    if owners[0].is_empty() && own.outputs.is_empty() {
        let cause =
            "the two designs have no neuron and no output of the same name, so there is nothing to subtract";
        return Err(Error::unsupported(cause, Remedy::from("give the same name to what is to be compared")));
    }

    let (mut goals, mut left_out) = ([first, second], [Vec::new(), Vec::new()]);
    for ((goal, owners), left_out) in goals.iter_mut().zip(owners).zip(&mut left_out) {
        let others = goal.index.owners.iter().filter(|owner| owners.binary_search(owner).is_err());
        left_out.extend(others.map(|&owner| goal.index.name(owner).to_owned()));
        goal.index.owners = owners.into();
    }
    Ok((Designs { goals, namesakes }, left_out))
}

fn changed_parameters(designs: [&Instance; 2]) -> Vec<ChangedParameter> {
    let values = designs.map(|it| it.parameters.iter().map(|(name, value)| (name, *value)));
    let values = values.map(Iterator::collect::<std::collections::HashMap<_, _>>);
    let only_second = designs[1].parameters.iter().filter(|(name, _)| !values[0].contains_key(name));
    let all = designs[0].parameters.iter().chain(only_second).map(|(name, _)| ChangedParameter {
        name: name.clone(),
        first: values[0].get(name).copied(),
        second: values[1].get(name).copied(),
    });
    all.filter(|parameter| parameter.first != parameter.second).collect()
}

impl Comparison {
    /// What the rows hold, in a sentence.
    pub fn headline(&self) -> String {
        let value = |value: Option<f64>| value.map_or("none".into(), |value| crate::text::rounded(value, 12));
        let changes = self
            .changes
            .iter()
            .take(5)
            .map(|it| format!("{} from {} to {}", it.name, value(it.first), value(it.second)));
        let more = if self.changes.len() > 5 { ", …" } else { "" };
        let changes = changes.collect::<Vec<_>>().join(", ");
        let changes = if changes.is_empty() { changes } else { format!(", which changes {changes}{more}") };
        crate::text::printable(&format!(
            "each row is the first design's value subtracted from the second's{changes}"
        ))
    }

    /// The lines under the table: what the rows hold, the run and the notes.
    pub fn remarks(&self) -> Vec<String> {
        [format!("compare: {}", self.headline())].into_iter().chain(self.outcome.remarks()).collect()
    }
}

/// Builds the two designs of a comparison, which may come from the same scenario. `set` overrides the parameters
/// of both, as far as each has them, and `change` then those of the second.
///
/// # Errors
/// Neither scenario has a parameter of `set`, the second lacks one of `change`, or a value breaks a rule.
pub fn designs(
    scenarios: [&Scenario; 2],
    set: &[(String, f64)],
    change: &[(String, f64)],
) -> Result<[Instance; 2], Error> {
    let has = |design: usize, name: &str| scenarios[design].parameters().any(|own| own.0 == name);
    // A name that neither has stays, for the scenario to refuse.
    let set_in = |design| set.iter().filter(move |(name, _)| has(design, name) || !has(1 - design, name));
    let kept = set_in(1).filter(|(name, _)| change.iter().all(|changed| changed.0 != *name));
    let overrides: [Vec<_>; 2] = [set_in(0).cloned().collect(), kept.chain(change).cloned().collect()];
    Ok([scenarios[0].build(&overrides[0])?, scenarios[1].build(&overrides[1])?])
}
