//! A Gelenbe net as chemical reactions, for rebop.
//!
//! Its rates follow mass action, but a neuron fires at one rate however high its potential is. So a
//! neuron is three species: it is *idle* or *busy* with one unit, and the other units *wait*.

use crate::{Run, nets::Net};
use rebop::gillespie::{Gillespie, Rate};
use std::time::Instant;

/// rebop takes each reaction as a row over all species, which rules out a bigger net.
const MOST_NEURONS: usize = 2_000;
/// How many times faster than it fires an idle neuron takes up a waiting unit.
const REFILL: f64 = 1e6;
/// The looks at the state from which q is taken.
const LOOKS: u32 = 10_000;

pub(crate) fn simulate(net: &Net, time: f64) -> Option<Run> {
    let count = Some(net.neurons.len()).filter(|&count| count <= MOST_NEURONS)?;
    let species = |neuron: usize| [neuron, count + neuron, 2 * count + neuron];
    let start: Vec<isize> = (0..3 * count).map(|species| isize::from(species < count)).collect();
    let mut system = Gillespie::new_with_seed(start, true, 1);
    let mut react = |rate: f64, from: &[usize], to: &[usize]| {
        if rate > 0.0 {
            let mut change = vec![0; 3 * count];
            from.iter().for_each(|&species| change[species] -= 1);
            to.iter().for_each(|&species| change[species] += 1);
            let reactants: Vec<_> = from.iter().map(|&species| (species as u32, 1)).collect();
            system.add_reaction(Rate::lma_sparse(rate, reactants), change);
        }
    };
    let mut departures = vec![1.0; count];
    for link in &net.links {
        let ([idle, busy, _], [idle_target, busy_target, waiting]) =
            (species(link.from as usize), species(link.to as usize));
        let rate = net.neurons[link.from as usize].rate;
        react(rate * link.excite, &[busy], &[idle, waiting]);
        react(rate * link.inhibit, &[busy, busy_target], &[idle, idle_target]);
        react(rate * link.inhibit, &[busy, idle_target], &[idle, idle_target]);
        departures[link.from as usize] -= link.excite + link.inhibit;
    }
    for (index, neuron) in net.neurons.iter().enumerate() {
        let [idle, busy, waiting] = species(index);
        react(neuron.excitation, &[], &[waiting]);
        react(neuron.inhibition + neuron.rate * departures[index], &[busy], &[idle]);
        react(neuron.rate * REFILL, &[idle, waiting], &[busy]);
    }

    // A look costs rebop as much as an event, so a short run takes few.
    let looks = LOOKS.min((time * net.events_per_time() / 100.0) as u32 + 1);
    let (start, mut q) = (Instant::now(), vec![0.0; count]);
    for look in 1..=looks {
        system.advance_until(time * f64::from(look) / f64::from(looks));
        for (neuron, q) in q.iter_mut().enumerate() {
            *q += system.get_species(species(neuron)[1]) as f64 / f64::from(looks);
        }
    }
    Some(Run { seconds: start.elapsed().as_secs_f64(), q })
}
