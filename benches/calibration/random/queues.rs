//! Gelenbe nets with servers, groups, bursts and triggers by sender, and their flows.

use super::case::{Case, Fact, Truth, array};
use super::draft::Draft;
use super::{Family, Kind::Ordinary, chain, log_uniform};
use rand::{RngExt, seq::IndexedRandom};
use spikewalk::{Quantity, model::Network};
use spikewalk_stats::Generator;

pub(super) const FAMILIES: &[Family] = &[
    Family::new("servers", Ordinary, servers),
    Family::new("groups", Ordinary, groups),
    Family::new("mixed-queues", Ordinary, |random| mixed(random, false)),
    Family::new("mixed-groups", Ordinary, |random| mixed(random, true)),
    Family::new("closed-nets", Ordinary, closed),
];

const EVERY_QUANTITY: &str = "'q,potential,firing_rate,arrival_rate,inhibition_rate,removal_rate,loss'";

/// A Jackson network whose stations have several servers. Each is an M/M/c queue, by Erlang's formula.
fn servers(random: &mut Generator) -> Case {
    let count = random.random_range(1..=6);
    let mut draft = Draft::random(random, count, 0.1..0.8, 0.3..3.0, 0.0);
    draft.balance();
    let mut facts = Vec::new();
    for (index, neuron) in draft.neurons.iter_mut().enumerate() {
        let (servers, flow) = (*[1, 2, 3, 8].choose(random).expect("a choice"), neuron.q * neuron.rate);
        neuron.rate /= f64::from(servers);
        neuron.keys = format!(", servers = {servers}");
        let weights = (1..2000).scan(1.0, |weight, level: u32| {
            *weight *= flow / (neuron.rate * f64::from(level.min(servers)));
            Some((*weight, *weight * f64::from(level)))
        });
        let (busy, units) = weights.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1));
        let values = [(Quantity::Q, busy / (1.0 + busy)), (Quantity::Potential, units / (1.0 + busy))];
        let values = values.into_iter().chain([(Quantity::FiringRate, flow)]);
        facts.extend(values.map(|(quantity, value)| Fact::of_neuron(index, quantity, value)));
    }
    Case::new(draft.text(), Truth::Known(facts))
}

/// A multi-class net. With Q the sum of a group's q, a member has the mean potential q / (1 − Q).
fn groups(random: &mut Generator) -> Case {
    let (size, cells) = (random.random_range(2..=4), random.random_range(1..=3));
    let most = 0.85 / size as f64;
    let mut draft = Draft::random(random, size * cells, 0.2 * most..most, 0.3..3.0, 0.35);
    draft.balance();
    let mut facts = draft.flows();
    for (cell, members) in draft.neurons.chunks_mut(size).enumerate() {
        let (name, total) = (format!("cell{cell}"), members.iter().map(|member| member.q).sum::<f64>());
        for (place, member) in members.iter_mut().enumerate() {
            member.keys = format!(", group = '{name}'");
            facts.push(Fact::of_neuron(cell * size + place, Quantity::Potential, member.q / (1.0 - total)));
        }
        let totals = [(Quantity::Q, total), (Quantity::Potential, total / (1.0 - total))];
        facts.extend(totals.map(|(quantity, value)| Fact { name: name.clone(), quantity, value }));
    }
    Case::new(draft.text(), Truth::Known(facts))
}

/// A case whose truth is the net's own chain.
fn by_chain(text: String) -> Case {
    let case = Case::new(text.clone(), Truth::Theory);
    let Network::Gelenbe(net) = case.instance().network else { panic!("a Gelenbe net") };
    Case::new(text, Truth::Expected(chain::facts(&net))).setting("quantities", EVERY_QUANTITY)
}

/// A rate of about this mean, which with this chance switches between two phases.
fn rate(random: &mut Generator, mean: f64, switching: f64) -> String {
    let [quiet, busy] = [(); 2].map(|()| log_uniform(random, 0.5..8.0));
    match random.random_bool(switching) {
        true => format!("'switching({quiet}: {}, {busy}: {})'", mean * random.random::<f64>(), 1.5 * mean),
        false => mean.to_string(),
    }
}

/// Three neurons with small capacities and a random choice of all other features. The first two may form a
/// group instead, which fires so fast that it stays far below the limit of its chain.
fn mixed(random: &mut Generator, has_group: bool) -> Case {
    let (mut neurons, mut synapses, mut triggers) = (Vec::new(), Vec::new(), Vec::new());
    for from in 0..3 {
        let is_member = has_group && from < 2;
        let means = [if is_member { 9.0..14.0 } else { 0.4..1.0 }, 0.5..1.2, 0.2..0.6];
        let [firing, up, down] = means.map(|range| random.random_range(range));
        let switching = if is_member { 0.0 } else { 0.15 };
        let [firing, up, down] = [firing, up, down].map(|mean| rate(random, mean, switching));
        let mut pick = |choices: &[&'static str]| *choices.choose(random).expect("a choice");
        let keys = match is_member {
            true => "group = 'cell'".into(),
            false => format!(
                "capacity = {}, servers = {}, batch = {}, excitation_batch = {}, removes = '{}'",
                pick(&["1", "2", "3"]),
                pick(&["1", "1", "2", "'infinite'"]),
                pick(&["1", "1", "2", "'all'", "'geometric(0.5)'"]),
                pick(&["1", "1", "2", "'geometric(0.6)'", "'listed(1: 0.7, 5: 0.3)'"]),
                pick(&["newest", "oldest", "random"]),
            ),
        };
        neurons.push(format!(
            "name = 'n{from}', rate = {firing}, excitation = {up}, inhibition = {down}, {keys}"
        ));
        for to in 0..3 {
            let ends = format!("from = 'n{from}', to = 'n{to}'");
            let [excite, inhibit, moved] = [0.12, 0.2, 0.33].map(|most| random.random_range(0.02..most));
            synapses.push(format!("{ends}, excite = {excite}, inhibit = {inhibit}"));
            let by = ["", ", by = 'n0'", ", by = 'n2'"].choose(random).expect("a choice");
            triggers.extend((!is_member).then(|| format!("{ends}, probability = {moved}{by}")));
        }
    }
    let tables = [array("neurons", neurons), array("synapses", synapses), array("triggers", triggers)];
    by_chain(format!("model = 'gelenbe'\n{}", tables.concat()))
}

/// A ring with short cuts, round which a few units go for ever.
fn closed(random: &mut Generator) -> Case {
    let (count, units) = (random.random_range(2..=4), random.random_range(1..=8));
    let (mut neurons, mut synapses) = (Vec::new(), Vec::new());
    for from in 0..count {
        let (rate, onward) = (log_uniform(random, 0.3..3.0), random.random_range(0.3..1.0));
        let servers = ["1", "2", "'infinite'"].choose(random).expect("a choice");
        let initial = if from == 0 { units } else { 0 };
        neurons.push(format!("name = 'n{from}', rate = {rate}, servers = {servers}, initial = {initial}"));
        for (to, excite) in [((from + 1) % count, onward), (random.random_range(0..count), 1.0 - onward)] {
            synapses.push(format!("from = 'n{from}', to = 'n{to}', excite = {excite}"));
        }
    }
    by_chain(format!("model = 'gelenbe'\n{}{}", array("neurons", neurons), array("synapses", synapses)))
}
