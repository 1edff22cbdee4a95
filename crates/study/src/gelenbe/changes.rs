//! Which neurons the differences between two Gelenbe nets can reach. All others do exactly the same in both.

use crate::observation::spread_along;
use spikewalk_model::gelenbe::{Delay, Effect, Features, Network, Neuron, Trigger};

/// A synapse, with its target numbered as in the first net.
type Link = (u32, Effect, f64, Delay);

/// For each neuron of the first net, whether it may behave otherwise in the second, or is missing there.
pub(super) fn affected(first: &Network, second: &Network) -> Vec<bool> {
    // The neurons that only the second net has are numbered after those of the first.
    let count = first.neurons().len();
    let numbers =
        second.names().iter().zip(count as u32..).map(|(name, own)| first.names().find(name).unwrap_or(own));
    let numbers: Vec<u32> = numbers.collect();
    let mut in_second = vec![None; count + numbers.len()];
    numbers.iter().enumerate().for_each(|(own, &number)| in_second[number as usize] = Some(own));

    let is_unlike = |number: usize| match (first.neurons().get(number), in_second[number]) {
        (Some(neuron), Some(own)) => !is_same(neuron, &second.neurons()[own], &numbers),
        (neuron, own) => neuron.is_some() || own.is_some(),
    };
    let mut affected: Vec<bool> = (0..in_second.len()).map(is_unlike).collect();
    // A synapse that differs changes what its target gets, and nothing at its source.
    for (source, own) in
        in_second[..count].iter().enumerate().filter_map(|(source, own)| Some((source, (*own)?)))
    {
        let links =
            [links(first, source, |target| target), links(second, own, |target| numbers[target as usize])];
        for link in links.iter().flatten().filter(|_| links[0] != links[1]) {
            let [here, there] = links.each_ref().map(|links| {
                &links[links.partition_point(|it| it.0 < link.0)..links.partition_point(|it| it.0 <= link.0)]
            });
            affected[link.0 as usize] |= here != there;
        }
    }
    spread_along(&mut affected, |number, reach| {
        influenced(first, Some(number).filter(|&number| number < count))
            .for_each(|target| reach(target as usize));
        influenced(second, in_second[number]).for_each(|target| reach(numbers[target as usize] as usize));
    });
    affected.truncate(count);
    affected
}

/// Whether two neurons have the same rates and features. `numbers` gives those of the second one's net in the first.
fn is_same(first: &Neuron, second: &Neuron, numbers: &[u32]) -> bool {
    let bare = |neuron: &Neuron| Neuron { features: None, ..*neuron };
    let renumbered = |triggers: &[Trigger]| -> Vec<Trigger> {
        triggers.iter().map(|&it| Trigger { target: numbers[it.target as usize], ..it }).collect()
    };
    let features = second.features();
    let by_sender =
        features.triggers_by.iter().map(|(&by, triggers)| (numbers[by as usize], renumbered(triggers)));
    let features = Features {
        triggers: renumbered(&features.triggers),
        triggers_by: by_sender.collect(),
        ..features.clone()
    };
    bare(first) == bare(second) && *first.features() == features
}

/// The synapses of a neuron, in order of their targets.
fn links(net: &Network, source: usize, number: impl Fn(u32) -> u32) -> Vec<Link> {
    let delay = |place: usize| {
        net.delays(source).map(|it| it[place]).filter(|it| it.mean > 0.0).unwrap_or(Delay::NONE)
    };
    let synapses = net.synapses(source).iter().enumerate();
    let mut links: Vec<Link> =
        synapses.map(|(at, it)| (number(it.target), it.effect, it.probability, delay(at))).collect();
    links.sort_by_key(|link| (link.0, link.1 == Effect::Raise));
    links
}

/// The neurons on which one acts: by its synapses, by its triggers, and by sharing a group.
fn influenced(net: &Network, neuron: Option<usize>) -> impl Iterator<Item = u32> {
    neuron.into_iter().flat_map(|neuron| {
        let synapses = net.synapses(neuron).iter().map(|synapse| synapse.target);
        let triggers = net.neurons()[neuron].features().all_triggers().map(|trigger| trigger.target);
        // Each member acts on the next, and so in the end on all.
        let next_member = net.group_of(neuron).map(|group| {
            let members = &net.groups()[group].members;
            members[members.partition_point(|&member| member as usize <= neuron) % members.len()]
        });
        synapses.chain(triggers).chain(next_member)
    })
}
