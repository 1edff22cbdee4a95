//! Neurons that stay frozen for ever, because the wiring holds them.
//!
//! Such a set of neurons, with their outputs, is a *trap space* of the net (Klarner, Bockmayr and Siebert,
//! "Computing maximal and minimal trap spaces of Boolean networks", Natural Computing, 2015).

use crate::wiring::{Member, Unit, Wiring};

/// Of the neurons whose `levels` are 0 or 1, those that no pulse from the others or from an input can ever change.
pub(crate) fn trapped(wiring: &Wiring, levels: &[f64]) -> Vec<bool> {
    // The output of each neuron that is still thought to be held.
    let mut held: Vec<Option<bool>> =
        levels.iter().map(|&level| (level == 0.0 || level == 1.0).then_some(level == 1.0)).collect();
    loop {
        let mut any_released = false;
        for unit in &wiring.units {
            for member in &unit.members {
                if held[member.neuron].is_some()
                    && held[member.neuron] != only_output(wiring, unit, member, &held)
                {
                    (held[member.neuron], any_released) = (None, true);
                }
            }
        }
        if !any_released {
            return held.iter().map(Option::is_some).collect();
        }
    }
}

/// A neuron's output if it can have only one, given the outputs of the neurons that are `held`.
fn only_output(wiring: &Wiring, unit: &Unit, member: &Member, held: &[Option<bool>]) -> Option<bool> {
    let pulse = |source: usize| match source.checked_sub(held.len()) {
        None => held[source],
        Some(input) => (wiring.inputs[input].chance == 0.0).then_some(false),
    };
    let single = unit.sources.iter().map(|&source| source as usize).zip(&member.weights);
    let from_blocks = unit.blocks.iter().flat_map(|(block, weights)| {
        wiring.units[*block].members.iter().map(|member| member.neuron).zip(weights)
    });
    let (mut lowest, mut highest) = (0, 0);
    for (source, &weight) in single.chain(from_blocks) {
        let certain = pulse(source).map(|pulse| weight * i64::from(pulse));
        lowest += certain.unwrap_or(weight.min(0));
        highest += certain.unwrap_or(weight.max(0));
    }
    let [least, most] = [lowest, highest].map(|input| input >= member.threshold);
    (least == most).then_some(least)
}
