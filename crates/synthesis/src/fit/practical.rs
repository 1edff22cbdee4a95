//! The default fitter: the most accurate net whose simulation stays within a budget of events.
//!
//! Each variable drives two rails, one rising and one falling. Chains turn the rails into *atoms*,
//! and a linear program weighs these as the excitation and the inhibition of a single output, which
//! therefore divides as well as adds. An outer search places the function in the output's range.

mod atom;
mod program;
mod search;
mod simplex;
mod working_set;

use super::{
    Error, Goal, Watch,
    design::{Chain, Design, LOAD, STANDARD_ERROR, Sink, Stage},
    domain::{Points, Survey, even, peak},
    summary::no_better_than_constant,
    target::Surveys,
};
use atom::{Atom, Dictionary, inhibitors};
use search::{Search, Trial};
use spikewalk_model::gelenbe::Polarity;
use std::{cell::Cell, collections::BTreeMap};

/// The share of the budget that the search may use. The rest speeds up the slowest neurons.
const SEARCH_SHARE: f64 = 0.93;
/// A hidden neuron is fast enough once it forgets its past within this many of the net's events.
const MEMORY: f64 = 3e3;

/// Fits a function that is not constant.
pub(super) fn fit(surveys: &Surveys, goal: &Goal, watch: &Watch) -> Result<Design, Error> {
    let (low, high) = surveys.fine.bounds();
    let dictionary = Dictionary::new(surveys.variables, goal.layers);
    let anchors = anchors(surveys);
    // The output's potential may rise with the function or fall with it: `ends` are where it is least and most.
    let search = |survey: &Survey, (from, to): (f64, f64)| Search {
        survey: Survey {
            points: survey.points.clone(),
            values: survey.values.iter().map(|value| (value - from) / (to - from)).collect(),
        },
        anchors: &anchors,
        dictionary: &dictionary,
        tolerance: goal.tolerance / (high - low),
        budget: SEARCH_SHARE * goal.budget * (STANDARD_ERROR / (high - low)).powi(2),
        watch,
        work: Cell::new(0.0),
    };
    let explore = |ends| {
        let search = search(&surveys.coarse, ends);
        let scanned = search.scan()?;
        watch.report(0.25)?;
        Ok::<_, Error>((search.descend(scanned, &[0.8, 0.4])?, ends))
    };
    let (rising, falling) = rayon::join(|| explore((low, high)), || explore((high, low)));
    let (trial, ends) = std::cmp::min_by(rising?, falling?, |a, b| a.0.score.total_cmp(&b.0.score));
    if trial.score.is_infinite() {
        return Err(no_better_than_constant(goal));
    }
    watch.report(0.6)?;
    let trial = search(&surveys.coarse, ends).descend(trial, &[0.2])?;
    watch.report(0.7)?;
    let trial = search(&surveys.coarse, ends).prune(trial)?;
    watch.report(0.8)?;
    let trial = search(&surveys.fine, ends).polish(trial)?;
    Ok(quicken(&build(&trial, ends), surveys, goal.budget))
}

/// The coarse points that are nearest to those of a small even grid.
fn anchors(surveys: &Surveys) -> Vec<usize> {
    let wanted = Points::grid(&even([9, 4, 3][surveys.variables - 1]), surveys.variables);
    let nearest = |to: [f64; 3]| {
        let closeness = |point: [f64; 3]| -point.iter().zip(to).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        peak(surveys.coarse.points.iter().map(closeness)).0
    };
    wanted.iter().map(nearest).collect()
}

/// The net of a trial, with every hidden neuron as slow as [`LOAD`] allows.
fn build(trial: &Trial, (from, to): (f64, f64)) -> Design {
    let mut weights: BTreeMap<&Atom, [f64; 2]> = BTreeMap::new();
    for (column, weight) in &trial.mixture.columns {
        weights.entry(&column.atom).or_default()[usize::from(!column.raising)] += weight;
    }
    let steady = weights.remove(&Atom { source: None, factors: Vec::new() }).unwrap_or_default();
    let chain = |(atom, [raising, lowering]): (&Atom, [f64; 2])| {
        let peaks = atom.peaks();
        let drive = (raising + lowering) / peaks.last().unwrap_or(&1.0);
        let stages = atom.factors.iter().zip(peaks).map(|(factor, peak)| {
            let rate = drive * peak / LOAD;
            Stage { rate, inhibition: inhibitors(factor).map(|(rail, a)| (rail, a * rate)).collect() }
        });
        let raising = raising / (raising + lowering);
        Chain { source: atom.source, drive, stages: stages.collect(), sink: 0, raising }
    };
    let (window, rate) = (trial.window(), trial.mixture.extras.rate);
    Design {
        chains: weights.into_iter().map(chain).collect(),
        sinks: vec![Sink {
            name: "out",
            polarity: Polarity::Positive,
            rate,
            raising: steady[0],
            lowering: 0.0,
        }],
        input_load: 0.5,
        offset: from - window.pedestal * (to - from),
        scale: window.scale() * (to - from),
    }
}

/// Spends spare events on the neurons that would be slow to settle. Raising a neuron's rate and its
/// inhibition together leaves its outflow, and so the result, as it was.
fn quicken(design: &Design, surveys: &Surveys, budget: f64) -> Design {
    let slowest = design.behaviour(&surveys.coarse.points);
    let with = |allowance: f64| {
        let mut design = design.clone();
        for stage in design.chains.iter_mut().flat_map(|chain| &mut chain.stages) {
            // An M/M/1 queue relaxes at the rate (√service − √arrivals)².
            let enough =
                ((slowest.traffic / MEMORY).sqrt() + (LOAD * stage.rate).sqrt()).powi(2) / stage.rate;
            let inhibition: f64 = stage.inhibition.iter().map(|&(_, weight)| weight).sum();
            let factor = enough.min(1.0 + allowance * slowest.traffic / inhibition).max(1.0);
            stage.rate *= factor;
            stage.inhibition.iter_mut().for_each(|(_, weight)| *weight *= factor);
        }
        design
    };
    let limit = budget.min(1.5 * slowest.events);
    let allowances = std::iter::successors(Some(0.1), |allowance| Some(allowance / 1.3)).take(40).map(with);
    let fits = |design: &Design, survey: &Survey| design.behaviour(&survey.points).events <= limit;
    let mut likely = allowances.filter(|design| fits(design, &surveys.coarse)).take(3);
    likely.find(|design| fits(design, &surveys.fine)).unwrap_or_else(|| design.clone())
}
