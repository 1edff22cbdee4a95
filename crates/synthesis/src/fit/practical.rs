//! The default fitter: the most accurate net whose simulation stays within a budget of events.
//!
//! Each variable drives two input neurons, one rising and one falling. The function that one chain of hidden
//! neurons computes from them is called an *atom*, as in sparse approximation. A linear program chooses a
//! weighted sum of atoms for the excitation of the single output neuron, and another for its inhibition, so
//! the net computes a quotient of two sums. Around that, a search chooses the *scaling* that maps the
//! output's mean potential to the function's values.

mod atom;
mod program;
mod search;
mod simplex;
mod working_set;

use super::design::{Chain, Design, LOAD, Output, STANDARD_ERROR, Stage};
use super::error::Error;
use super::options::Goal;
use super::points::{Points, Tabulation, argmax, even};
use super::progress::Progress;
use super::target::Grids;
use atom::{Atom, Dictionary, inhibitors};
use search::{Search, Trial};
use spikewalk_model::gelenbe::Polarity;
use std::{cell::Cell, collections::BTreeMap};

/// The share of the budget that the search may use. The rest speeds up the slowest neurons.
const SEARCH_SHARE: f64 = 0.93;
/// A hidden neuron is fast enough if its relaxation time is at most this many events of the whole net.
const RELAXATION_EVENTS: f64 = 3e3;

/// Fits a function that is not constant.
pub(super) fn fit(grids: &Grids, goal: &Goal, progress: &Progress) -> Result<Design, Error> {
    let (low, high) = grids.fine.bounds();
    let dictionary = Dictionary::new(grids.variables, goal.layers);
    let anchors = anchors(grids);
    // The output's potential may rise with the function or fall with it. `from` is the function's value where
    // the potential is lowest, and `to` its value where the potential is highest.
    let search = |tabulation: &Tabulation, (from, to): (f64, f64)| Search {
        tabulation: Tabulation {
            points: tabulation.points.clone(),
            values: tabulation.values.iter().map(|value| (value - from) / (to - from)).collect(),
        },
        anchors: &anchors,
        dictionary: &dictionary,
        tolerance: goal.tolerance / (high - low),
        budget: SEARCH_SHARE * goal.budget * (STANDARD_ERROR / (high - low)).powi(2),
        progress,
        work: Cell::new(0.0),
    };
    let explore = |ends| {
        let search = search(&grids.coarse, ends);
        let scanned = search.scan()?;
        progress.report(0.25)?;
        Ok::<_, Error>((search.descend(scanned, &[0.8, 0.4])?, ends))
    };
    let (rising, falling) = rayon::join(|| explore((low, high)), || explore((high, low)));
    let (trial, ends) = std::cmp::min_by(rising?, falling?, |a, b| a.0.score.total_cmp(&b.0.score));
    if trial.score.is_infinite() {
        return Err(goal.no_better_than_constant());
    }
    progress.report(0.6)?;
    let trial = search(&grids.coarse, ends).descend(trial, &[0.2])?;
    progress.report(0.7)?;
    let trial = search(&grids.coarse, ends).prune(trial)?;
    progress.report(0.8)?;
    let trial = search(&grids.fine, ends).polish(trial)?;
    Ok(speed_up_slow_neurons(&build(&trial, ends), grids, goal.budget))
}

/// The indices of a few coarse points that are spread evenly over the box. The linear program normalizes its
/// weights at these points.
fn anchors(grids: &Grids) -> Vec<usize> {
    let wanted = Points::grid(&even([9, 4, 3][grids.variables - 1]), grids.variables);
    let nearest = |to: Vec<f64>| {
        let closeness = |point: Vec<f64>| -point.iter().zip(&to).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        argmax(grids.coarse.points.iter().map(closeness)).0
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
            Stage { rate, inhibition: inhibitors(factor).map(|(input, a)| (input, a * rate)).collect() }
        });
        let raising = raising / (raising + lowering);
        Chain { source: atom.source, drive, stages: stages.collect(), output: 0, raising }
    };
    let (scaling, rate) = (trial.scaling(), trial.mixture.scalars.rate);
    Design {
        chains: weights.into_iter().map(chain).collect(),
        outputs: vec![Output {
            name: "out",
            polarity: Polarity::Positive,
            rate,
            raising: steady[0],
            lowering: 0.0,
        }],
        input_load: 0.5,
        offset: from - scaling.offset * (to - from),
        scale: scaling.scale() * (to - from),
    }
}

/// Uses what is left of the budget to speed up the neurons that would be slow to reach their steady state.
/// Raising a neuron's rate and its inhibition by the same factor does not change the spikes that it passes
/// on, and so leaves the result as it was.
fn speed_up_slow_neurons(design: &Design, grids: &Grids, budget: f64) -> Design {
    let slowest = design.behaviour(&grids.coarse.points);
    let with = |allowance: f64| {
        let mut design = design.clone();
        for stage in design.chains.iter_mut().flat_map(|chain| &mut chain.stages) {
            // An M/M/1 queue relaxes at the rate (√service − √arrivals)².
            let enough = ((slowest.traffic / RELAXATION_EVENTS).sqrt() + (LOAD * stage.rate).sqrt()).powi(2)
                / stage.rate;
            let inhibition: f64 = stage.inhibition.iter().map(|&(_, weight)| weight).sum();
            let factor = enough.min(1.0 + allowance * slowest.traffic / inhibition).max(1.0);
            stage.rate *= factor;
            stage.inhibition.iter_mut().for_each(|(_, weight)| *weight *= factor);
        }
        design
    };
    let limit = budget.min(1.5 * slowest.events);
    let allowances = std::iter::successors(Some(0.1), |allowance| Some(allowance / 1.3)).take(40).map(with);
    let fits =
        |design: &Design, tabulation: &Tabulation| design.behaviour(&tabulation.points).events <= limit;
    let mut likely = allowances.filter(|design| fits(design, &grids.coarse)).take(3);
    likely.find(|design| fits(design, &grids.fine)).unwrap_or_else(|| design.clone())
}
