//! The rules of an Eisman network: sound values, and the paper's wiring of blocks.

use super::{
    parts::{Input, MAX_BLOCK, MAX_MEMORY, MAX_WEIGHT, Memory, Parts, Source},
    unit::{Tap, Unit},
};
use crate::fault::{Fault, Part};
use std::collections::HashMap;

impl Parts {
    /// Checks that each value is within its range, and that each axon has both ends.
    pub(super) fn check_values(&self) -> Result<(), Fault> {
        let (neurons, inputs) = (self.neurons.len(), self.inputs.len());
        if neurons == 0 || neurons != self.names.len() || inputs != self.input_names.len() {
            return Err(Fault::new(Part::Network, "the net has no named neurons", "add at least one"));
        }
        if matches!(self.memory, Memory::Fixed(length) if !(1..=MAX_MEMORY).contains(&length)) {
            let remedy = format!("use \"auto\" or a whole number from 1 to {MAX_MEMORY}");
            return Err(Fault::new(Part::Network, "the memory is out of range", remedy).at("memory"));
        }
        let impossible = |part, name: &str, key: &'static str, remedy: &str| {
            Err(Fault::new(part, format!("{name:?} has an impossible `{key}`"), remedy).at(key))
        };
        let whole = format!("keep it within ±{MAX_WEIGHT}");
        let too_heavy = |weight: i32| !(-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight);
        for (index, (input, name)) in self.inputs.iter().zip(self.input_names.iter()).enumerate() {
            match *input {
                Input::Frequency(frequency) if !(0.0..=1.0).contains(&frequency) => {
                    return impossible(Part::Input(index), name, "frequency", "use a number from 0 to 1");
                }
                Input::Ratio(ratio) if !(0.0..f64::MAX).contains(&ratio) => {
                    return impossible(Part::Input(index), name, "ratio", "use a number from 0 upward");
                }
                _ => {}
            }
        }
        for (index, (neuron, name)) in self.neurons.iter().zip(self.names.iter()).enumerate() {
            if too_heavy(neuron.threshold) {
                return impossible(Part::Neuron(index), name, "threshold", &whole);
            }
            if !(0.0..=1.0).contains(&neuron.initial) {
                return impossible(Part::Neuron(index), name, "initial", "use a frequency from 0 to 1");
            }
        }
        for (index, axon) in self.axons.iter().enumerate() {
            let known = match axon.from {
                Source::Input(input) => (input as usize) < inputs,
                Source::Neuron(neuron) => (neuron as usize) < neurons,
            };
            if !known || axon.to as usize >= neurons {
                return Err(Fault::new(Part::Axon(index), "an axon has a loose end", "check its indices"));
            }
            if too_heavy(axon.weight) {
                return impossible(Part::Axon(index), &self.names[axon.to as usize], "weight", &whole);
            }
        }
        Ok(())
    }

    /// The units without their taps, and each neuron's unit.
    pub(super) fn group(&self) -> Result<(Vec<Unit>, Vec<u32>), Fault> {
        let (mut units, mut unit_of, mut blocks) = (Vec::new(), Vec::new(), HashMap::new());
        for (index, neuron) in self.neurons.iter().enumerate() {
            let unit =
                neuron.block.as_ref().map_or(units.len(), |name| *blocks.entry(name).or_insert(units.len()));
            if unit == units.len() {
                units.push(Unit { block: neuron.block.clone(), members: Vec::new(), taps: Vec::new() });
            }
            units[unit].members.push(index as u32);
            unit_of.push(unit as u32);
            if let Some(name) = neuron.block.as_ref().filter(|_| units[unit].members.len() > MAX_BLOCK) {
                let cause = format!("block {name:?} has more than {MAX_BLOCK} neurons");
                let remedy = "move some of its neurons to another block, or to none";
                return Err(Fault::new(Part::Neuron(index), cause, remedy).at("block"));
            }
        }
        Ok((units, unit_of))
    }

    /// Turns the axons into taps.
    pub(super) fn wire(&self, units: &mut [Unit], unit_of: &[u32]) -> Result<(), Fault> {
        // For each block: the one neuron that it feeds, and the tap at which that neuron reads it.
        let mut fed = HashMap::new();
        // For each block and source: the one tap through which all the members read that source.
        let mut shared = HashMap::new();
        for (index, axon) in self.axons.iter().enumerate() {
            let reader = unit_of[axon.to as usize] as usize;
            let new_tap = units[reader].taps.len();
            let place =
                |unit: &Unit, neuron| unit.members.iter().take_while(|&&member| member != neuron).count();
            let (tap, member) = match axon.from {
                Source::Neuron(from) if self.neurons[from as usize].block.is_some() => {
                    let unit = unit_of[from as usize];
                    let (target, tap) = *fed.entry(unit).or_insert((axon.to, new_tap));
                    if target != axon.to || units[reader].block.is_some() {
                        return Err(self.miswired(index, from, target));
                    }
                    let block = &units[unit as usize];
                    let (size, member) = (block.members.len(), place(block, from));
                    if tap == new_tap {
                        units[reader].taps.push(Tap::Pattern { unit, weights: vec![0; size] });
                    }
                    (tap, member)
                }
                source => {
                    let unit = &mut units[reader];
                    let tap = match unit.block {
                        Some(_) => *shared.entry((reader, source)).or_insert(new_tap),
                        None => new_tap,
                    };
                    if tap == new_tap {
                        unit.taps.push(Tap::Pulse { source, weights: vec![0; unit.members.len()] });
                    }
                    (tap, place(unit, axon.to))
                }
            };
            let (Tap::Pulse { weights, .. } | Tap::Pattern { weights, .. }) = &mut units[reader].taps[tap];
            weights[member] += i64::from(axon.weight);
        }
        Ok(())
    }

    /// The fault of axon `index`, which starts at `from` in a block that first fed `target`.
    fn miswired(&self, index: usize, from: u32, target: u32) -> Fault {
        let to = self.axons[index].to;
        let name = |neuron: u32| &self.names[neuron as usize];
        let block = |neuron: u32| self.neurons[neuron as usize].block.as_deref();
        let breach = match block(to) {
            Some(other) => format!("for a neuron in block {other:?}"),
            None => format!("which already feeds {:?}", name(target)),
        };
        let own = block(from).unwrap_or_default();
        let cause =
            format!("the axon from {:?} to {:?} leaves block {own:?}, {breach}", name(from), name(to));
        let remedy = "send all of a block's outputs to one neuron that is in no block";
        Fault::new(Part::Axon(index), cause, remedy).at("to")
    }
}

#[cfg(test)]
mod tests {
    use crate::eisman::{Axon, Input, Network, Neuron, Parts, Source, Tap};
    use crate::{Fault, Names, Part};

    /// Neurons 0 and 1 form a block, and 2 and 3 are lone.
    fn wired(axons: &[(Source, u32, i32)]) -> Result<Network, Fault> {
        let member = Neuron { block: Some("gate".into()), ..Neuron::new(1) };
        Network::new(Parts {
            names: Names::numbered("n", 4).into(),
            neurons: vec![member.clone(), member, Neuron::new(1), Neuron::new(1)],
            input_names: Names::numbered("x", 1).into(),
            inputs: vec![Input::Ratio(2.0)],
            axons: axons.iter().map(|&(from, to, weight)| Axon { from, to, weight }).collect(),
            ..Parts::default()
        })
    }

    #[test]
    fn a_block_shares_pulses_and_a_lone_neuron_does_not() {
        let (x, n) = (Source::Input(0), Source::Neuron);
        let net =
            wired(&[(x, 0, 1), (x, 1, 2), (x, 1, 1), (n(1), 2, -1), (x, 2, 1), (x, 2, 1), (n(0), 2, 2)]);
        let units = net.unwrap().units().to_vec();
        assert_eq!(units[0].taps, [Tap::Pulse { source: x, weights: vec![1, 3] }]);
        let pulse = Tap::Pulse { source: x, weights: vec![1] };
        assert_eq!(units[1].taps, [Tap::Pattern { unit: 0, weights: vec![2, -1] }, pulse.clone(), pulse]);
    }

    #[test]
    fn a_miswired_block_names_the_axon() {
        let n = Source::Neuron;
        for (to, breach) in [(3, "already feeds \"n2\""), (0, "in block \"gate\"")] {
            let fault = wired(&[(n(0), 2, 1), (n(1), to, 1)]).unwrap_err();
            assert_eq!(fault.part, Part::Axon(1));
            assert!(
                fault.cause.contains(&format!("from \"n1\" to \"n{to}\"")) && fault.cause.contains(breach)
            );
        }
    }
}
