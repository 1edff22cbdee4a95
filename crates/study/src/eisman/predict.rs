//! Predicting an Eisman net.

use super::{fixed_memory, named};
use crate::prediction::{Alternatives, Prediction, Stated, Wanted};
use crate::text::{quoted, rounded};
use crate::{Control, Doubt, DoubtKind, Error, Mark, Quantity, RefusalKind, Theory};
use spikewalk_analytic::eisman::{self, Equations, Equilibrium, Fate, Level, MemoryChain};
use spikewalk_model::Reading;
use spikewalk_model::eisman::{Memory, Network};

impl From<eisman::Error> for Error {
    fn from(error: eisman::Error) -> Self {
        if error == eisman::Error::Interrupted {
            Self::Interrupted
        } else {
            Self::refused(RefusalKind::NoTheory, error, None)
        }
    }
}

pub(crate) fn predict(net: &Network, wanted: Wanted, control: Control) -> Result<Prediction, Error> {
    let times = &wanted.index.times;
    let (equations, stop) = (Equations::new(net)?, || control.interrupt.check().is_err());
    if !times.is_empty() {
        let levels =
            MemoryChain::new(&equations, fixed_memory(net)?).and_then(|chain| chain.transient(times));
        let levels = levels.map_err(Error::no_theory)?;
        return Ok(from_levels("exact chain", wanted, &levels.concat()));
    }
    let doubt = match equations.fate(&stop)? {
        Fate::Settles(reached) => {
            return Ok(settled(net, wanted, &reached, equations.rivals(&reached, &stop)?));
        }
        Fate::Oscillates(neurons) => {
            let place =
                named(net, neurons.iter().map(|&neuron| neuron as usize)).map(|names| format!(" at {names}"));
            format!(
                "in theory the net oscillates{}, so it has no frequencies to predict",
                place.unwrap_or_default()
            )
        }
        Fate::Neutral(neurons) => format!(
            "in theory the net has a whole range of equilibria: nothing pulls {} towards any one frequency, so \
             chance decides where the net ends",
            named(net, neurons.iter().map(|&neuron| neuron as usize)).unwrap_or_default()
        ),
        Fate::Undecided(ends) => format!(
            "in theory the net comes to an equilibrium that is not stable, and chance decides where it goes from \
             there{}; `initial` chooses among several equilibria",
            alternatives(net, &ends).map(|text| format!(" ({text})")).unwrap_or_default()
        ),
    };
    Ok(Prediction {
        doubt: Some(Doubt::new(DoubtKind::NothingPredicted, doubt, None)),
        ..Prediction::tabulate(theory(EQUILIBRIUM), wanted, &|_, _| Stated::NOTHING)
    })
}

const EQUILIBRIUM: &str = "equilibrium of independent pulses";

fn theory(method: &str) -> Theory {
    Theory { method: method.into(), exact: true, error: None }
}

/// A prediction of these levels, which are of each neuron at each instant.
fn from_levels(method: &str, wanted: Wanted, levels: &[Level]) -> Prediction {
    Prediction::tabulate(theory(method), wanted, &|instant, Reading { quantity, neuron }| {
        let level = &levels[instant * wanted.index.names.len() + neuron as usize];
        match (quantity, level.ratio()) {
            (Quantity::Ratio, Some(ratio)) => Stated::exact(ratio, level.ratio_error()),
            (Quantity::Ratio, None) => Stated::lacking(Mark::Undefined),
            _ => Stated::exact(level.frequency(), level.frequency_error()),
        }
    })
}

fn settled(net: &Network, wanted: Wanted, reached: &Equilibrium, rivals: Vec<Equilibrium>) -> Prediction {
    let mut prediction = from_levels(EQUILIBRIUM, wanted, reached.levels());
    for (has_ratio, words) in [(true, "0"), (false, "1, which has no ratio")] {
        let stuck =
            named(net, reached.frozen().filter(|&neuron| reached.ratio(neuron).is_some() == has_ratio));
        prediction
            .notes
            .extend(stuck.map(|names| format!("in theory, {names} will freeze at frequency {words}")));
    }
    let equilibria = [vec![reached.clone()], rivals].concat();
    prediction.notes.extend(alternatives(net, &equilibria).map(|text| {
        format!("the net has several stable equilibria ({text}); from `initial` it reaches the first")
    }));
    let memory = net.parts().memory;
    if let Memory::Fixed(memory) = memory {
        prediction.notes.push(format!("the theory is that of an endless memory, and this net's is {memory}"));
    }
    let frequencies = |rival: &Equilibrium| (0..net.names().len()).map(|at| rival.frequency(at)).collect();
    prediction.alternatives = Alternatives {
        equilibria: equilibria[1..].iter().map(frequencies).collect(),
        may_freeze: memory == Memory::Auto,
    };
    prediction
}

/// The frequencies of a neuron that tells several equilibria apart.
fn alternatives(net: &Network, equilibria: &[Equilibrium]) -> Option<String> {
    let neuron = equilibria.first()?.differences(equilibria.get(1)?).next()?;
    let values: Vec<_> = equilibria.iter().map(|end| rounded(end.frequency(neuron), 4)).collect();
    Some(format!("{} at frequency {}", quoted(&net.names()[neuron]), values.join(" or ")))
}
