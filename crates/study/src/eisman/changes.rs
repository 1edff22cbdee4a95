//! Which neurons the differences between two Eisman nets can reach. All others follow the same law in both.

use crate::observation::spread_along;
use spikewalk_model::eisman::{Network, Source};

/// An axon into a neuron: the name of its source, the bits of its frequency if that is an input, and its weight.
type Feed<'n> = (&'n str, Option<u64>, i32);

/// For each neuron of the first net, whether it may behave otherwise in the second, or is missing there.
pub(super) fn affected(first: &Network, second: &Network) -> Vec<bool> {
    let (own, other) = (first.parts(), second.parts());
    let feeds = [feeds(first), feeds(second)];
    let block = |net: &Network, neuron: u32| -> Vec<String> {
        let members = &net.units()[net.unit_of(neuron) as usize].members;
        members.iter().map(|&member| net.names()[member as usize].into()).collect()
    };
    let is_same = |(neuron, name): (usize, &str)| {
        second.names().find(name).is_some_and(|namesake| {
            (own.memory, own.update) == (other.memory, other.update)
                && own.neurons[neuron] == other.neurons[namesake as usize]
                && feeds[0][neuron] == feeds[1][namesake as usize]
                && block(first, neuron as u32) == block(second, namesake)
        })
    };
    let mut affected: Vec<bool> = first.names().iter().enumerate().map(|neuron| !is_same(neuron)).collect();

    // A neuron that is the same has the same axons in both nets, so those of the first are all that matter.
    let mut targets = vec![Vec::new(); affected.len()];
    for axon in &own.axons {
        if let Source::Neuron(source) = axon.from {
            targets[source as usize].push(axon.to);
        }
    }
    spread_along(&mut affected, |neuron, reach| {
        let members = &first.units()[first.unit_of(neuron as u32) as usize].members;
        targets[neuron].iter().chain(members).for_each(|&target| reach(target as usize));
    });
    affected
}

/// The axons into each neuron, in an order that does not depend on the file's.
fn feeds(net: &Network) -> Vec<Vec<Feed<'_>>> {
    let (parts, mut feeds) = (net.parts(), vec![Vec::new(); net.names().len()]);
    for axon in &parts.axons {
        feeds[axon.to as usize].push(match axon.from {
            Source::Neuron(neuron) => (&parts.names[neuron as usize], None, axon.weight),
            Source::Input(input) => {
                let frequency = parts.inputs[input as usize].frequency();
                (&parts.input_names[input as usize], Some(frequency.to_bits()), axon.weight)
            }
        });
    }
    feeds.iter_mut().for_each(|feeds| feeds.sort_unstable());
    feeds
}
