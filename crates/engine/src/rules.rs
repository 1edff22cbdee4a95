//! What a tick and a signal do in a net whose neurons are not all plain.

use crate::{
    alias::{Choice, Choices},
    outside::servers_in_table,
    probes::Probes,
    signal::{Change, Rules, Sender, Signal, State, failures, moved_by},
};
use rand::{Rng, RngExt};
use spikewalk_model::gelenbe::{Batch, Effect, Extension, Features, Network, Neuron, Trigger};
use spikewalk_stats::Generator;
use std::{collections::BTreeMap, hint::select_unpredictable};

/// More than the cells that an engine keeps after the neurons and the groups.
const SPARE_CELLS: usize = 64;

/// The levels of [`General`] rules, so that a net pays only for what it has. `REMOVALS` covers batch removals,
/// catastrophes, triggers and capacities, `SERVERS` the servers that tick in the uniform engine's table, and
/// `GROUPS` groups. `FULL` covers any mixture of those, and batch arrivals, triggers by sender and counted flows.
const PLAIN: u8 = 0;
const REMOVALS: u8 = 1;
const SERVERS: u8 = 2;
const GROUPS: u8 = 3;
const FULL: u8 = 4;

/// The cheapest rules that cover a net.
#[derive(Debug)]
pub(crate) enum RuleSet {
    /// Those of [`Plain`](crate::signal::Plain).
    Plain,
    Removals(General<REMOVALS>),
    Servers(General<SERVERS>),
    Groups(General<GROUPS>),
    Full(General<FULL>),
}

impl RuleSet {
    /// `has_table` tells whether the Poisson servers tick in the uniform engine's table.
    pub(crate) fn new(net: &Network, probes: &Probes, has_table: bool) -> Self {
        use Extension::*;
        let levels = net.extensions().iter().map(|extension| match extension {
            BatchRemoval | Catastrophe | Triggers | Capacity => REMOVALS,
            Servers if has_table => SERVERS,
            Group => GROUPS,
            SenderTriggers | BatchArrivals => FULL,
            // These decide when signals come, not what they do.
            Servers | RenewalFiring | RenewalArrivals | ReplayedArrivals | InterruptedFiring => PLAIN,
            ScheduledRate | PeriodicRate | SwitchingRate | SineRate | Delays => PLAIN,
        });
        let needed = levels.chain((!probes.flows.is_empty()).then_some(FULL)).filter(|&level| level != PLAIN);
        match needed.reduce(|one, other| if one == other { one } else { FULL }).unwrap_or(PLAIN) {
            PLAIN => Self::Plain,
            REMOVALS => Self::Removals(General::new(net, probes, has_table)),
            SERVERS => Self::Servers(General::new(net, probes, has_table)),
            GROUPS => Self::Groups(General::new(net, probes, has_table)),
            _ => Self::Full(General::new(net, probes, has_table)),
        }
    }
}

/// The rules of a net, at one of the levels above.
#[derive(Debug)]
pub(crate) struct General<const LEVEL: u8> {
    neurons: usize,
    /// One for each cell of the potentials. Those that are no neuron's are plain.
    receivers: Vec<Receiver>,
    /// Likewise, at the levels that need them.
    servers: Vec<Serving>,
    members: Vec<Membership>,
    flows: Vec<Counter>,
    responses: Vec<Response>,
    /// Where a lowering signal moves a unit; `None` if it removes a batch instead.
    triggers: Choices<Option<u32>>,
    /// Whether any receiver is not plain. If none is, they need not crowd the cache.
    has_receivers: bool,
}

/// How one neuron takes signals.
#[derive(Debug, Clone, Copy)]
struct Receiver {
    capacity: i64,
    /// An index into the responses, for lowering signals and for raising ones. `None` where a signal just
    /// moves one unit.
    responses: [Option<u32>; 2],
}

impl Receiver {
    const PLAIN: Self = Self { capacity: i64::MAX, responses: [None; 2] };
}

/// What a neuron does with signals that may move more than its own one unit.
#[derive(Debug)]
struct Response {
    /// The units that a lowering signal removes, and those that an outside raising signal brings.
    removed: Batch,
    brought: Batch,
    triggers: Option<Choice>,
    triggers_by: BTreeMap<u32, Option<Choice>>,
}

/// Where something is counted. What is not counted has a harmless place and the weight 0, which spares a branch.
#[derive(Debug, Clone, Copy)]
struct Counter {
    place: u32,
    weight: u8,
}

/// A neuron's servers in the uniform engine's table, and the counter of its spikes.
#[derive(Debug, Clone, Copy)]
struct Serving {
    servers: u8,
    weight: u8,
    place: u32,
}

/// The cell that holds the total of a neuron's group, and a mask of ones. A neuron in no group has its own cell
/// and a mask of zeros.
#[derive(Debug, Clone, Copy)]
struct Membership {
    total: u32,
    mask: i32,
}

impl<const LEVEL: u8> General<LEVEL> {
    fn new(net: &Network, probes: &Probes, has_table: bool) -> Self {
        let (neurons, cells) = (net.neurons().len(), net.neurons().len() + net.groups().len() + SPARE_CELLS);
        let group = |cell: usize| net.neurons().get(cell).and_then(|_| net.group_of(cell));
        let cells_if = |needed: bool| 0..if needed { cells } else { 0 };
        let in_table = |neuron: &Neuron| servers_in_table(neuron).filter(|_| has_table).unwrap_or(1);
        let servers =
            cells_if(LEVEL == SERVERS || net.neurons().iter().any(|it| in_table(it) > 1)).map(|cell| {
                let neuron = net.neurons().get(cell);
                let spikes = neuron.and_then(|_| probes.count_place(cell));
                Serving {
                    servers: neuron.map_or(1, in_table) as u8,
                    weight: spikes.is_some().into(),
                    place: spikes.unwrap_or(cell % probes.spike_counts().max(1)) as u32,
                }
            });
        let members = cells_if(!net.groups().is_empty()).map(|cell| Membership {
            total: group(cell).map_or(cell, |group| probes.group_cell(group)) as u32,
            mask: -i32::from(group(cell).is_some()),
        });
        let flows = cells_if(!probes.flows.is_empty()).map(|cell| Counter {
            place: probes.flow_place(cell).unwrap_or(0) as u32,
            weight: probes.flow_place(cell).is_some().into(),
        });
        let mut rules = Self {
            neurons,
            receivers: Vec::with_capacity(cells),
            servers: servers.collect(),
            members: members.collect(),
            flows: flows.collect(),
            responses: Vec::new(),
            triggers: Choices::with_capacity(0),
            has_receivers: false,
        };
        net.neurons().iter().for_each(|neuron| rules.add(neuron.features()));
        rules.receivers.resize(cells, Receiver::PLAIN);
        rules
    }

    fn add(&mut self, features: &Features) {
        // Every field is named, so that a new feature cannot compile until it has a rule here.
        let Features {
            batch,
            triggers,
            triggers_by,
            capacity,
            excitation_batch,
            // These have tables of their own.
            servers: _,
            group: _,
            // These only concern the clocks.
            removes: _,
            firing: _,
            excitation: _,
            inhibition: _,
        } = features;
        let special =
            [*batch != Batch::Fixed(1) || features.has_triggers(), *excitation_batch != Batch::Fixed(1)];
        let responses = special.map(|special| special.then_some(self.responses.len() as u32));
        if special.contains(&true) {
            let response = Response {
                removed: batch.clone(),
                brought: excitation_batch.clone(),
                triggers: self.add_triggers(triggers),
                triggers_by: triggers_by.iter().map(|(&by, list)| (by, self.add_triggers(list))).collect(),
            };
            self.responses.push(response);
        }
        self.has_receivers |= capacity.is_some() || special.contains(&true);
        self.receivers.push(Receiver { capacity: capacity.map_or(i64::MAX, i64::from), responses });
    }

    fn add_triggers(&mut self, triggers: &[Trigger]) -> Option<Choice> {
        let moves = triggers.iter().map(|&Trigger { target, probability }| (Some(target), probability));
        let any = moves.clone().any(|outcome| outcome.1 > 0.0);
        any.then(|| self.triggers.add(moves.chain([(None, Trigger::none_of(triggers))])))
    }

    /// A cell's entry in a table that only the rules of `level` and the full ones use, if the net needs it.
    #[inline(always)]
    fn entry<T: Copy>(table: &[T], level: u8, cell: impl Into<usize>) -> Option<T> {
        match LEVEL {
            FULL => table.get(cell.into()).copied(),
            _ => (LEVEL == level).then(|| table[cell.into()]),
        }
    }

    /// Sets a potential, and keeps its group's total and its counts up to date.
    #[inline(always)]
    fn set<S: State>(&self, state: &mut S, neuron: S::Index, potential: i64, change: Change) {
        let growth = potential - state.potential(neuron);
        state.set(neuron, potential, change);
        if let Some(Membership { total, mask }) = Self::entry(&self.members, GROUPS, neuron) {
            state.add_to_total(state.index(total as usize), growth & i64::from(mask));
        }
        if let Change::Signal { step, .. } = change
            && let Some(Counter { place, weight }) = Self::entry(&self.flows, FULL, neuron)
        {
            // The flows are the arrivals and the lost ones, then the inhibitions and the removals.
            let (first, weight) = (place as usize + 2 * usize::from(step < 0), i64::from(weight));
            state.count(first, weight * step.abs());
            state.count(first + 1, weight * (step.max(0) - growth).abs());
        }
    }

    /// The number of places among which a tick of a neuron picks one: its servers in the table, or the units of
    /// its group. The neuron fires if that place holds one of its own units. `None` if no neuron has either.
    #[inline(always)]
    fn places<S: State>(&self, state: &S, neuron: S::Index) -> Option<i64> {
        let servers = Self::entry(&self.servers, SERVERS, neuron).map(|it| i64::from(it.servers));
        let units = Self::entry(&self.members, GROUPS, neuron)
            .map(|it| state.potential(state.index(it.total as usize)));
        // A member of a group has a single server.
        servers.zip(units).map(|(it, units)| select_unpredictable(it > 1, it, units)).or(servers).or(units)
    }

    /// Delivers a signal to a neuron that may do more with it than move one unit.
    fn respond<S: State>(
        &self,
        state: &mut S,
        sender: Sender,
        signal: Signal<S::Index>,
        response: &Response,
    ) {
        let (neuron, potential) = (signal.target, state.potential(signal.target));
        if signal.raises() {
            let step =
                if sender.0 > self.neurons { batch_size(&response.brought, state.generator()) } else { 1 };
            // No potential may outgrow the range in which its sums are exact.
            let (step, capacity) = (step.min(1 << 40), self.receivers[neuron.into()].capacity.min(1 << 51));
            return self.set(
                state,
                neuron,
                capacity.min(potential + step),
                Change::Signal { step, moved_to: None },
            );
        }
        let by_sender =
            Some(sender.0).filter(|_| LEVEL == FULL).and_then(|by| response.triggers_by.get(&(by as u32)));
        let triggers = *by_sender.unwrap_or(&response.triggers);
        let moved_to = triggers.and_then(|choice| self.triggers.draw(choice, state.generator()));
        let size = if moved_to.is_some() { 1 } else { batch_size(&response.removed, state.generator()) };
        self.set(state, neuron, (potential - size).max(0), Change::Signal { step: -1, moved_to });
        if let Some(target) = moved_to {
            let moved = Signal::new(state.index(target as usize), Effect::Raise);
            self.deliver(state, Sender::within(self.neurons), moved, true);
        }
    }
}

impl<const LEVEL: u8> Rules for General<LEVEL> {
    const NEEDS_LUCK: bool = LEVEL != REMOVALS;

    #[inline(always)]
    fn accepts<S: State>(&self, state: &mut S, neuron: S::Index) -> bool {
        let potential = state.potential(neuron);
        self.places(state, neuron).is_none_or(|places| {
            potential >= places || is_hit(potential, places, state.luck(), state.generator())
        })
    }

    #[inline(always)]
    fn fire<S: State>(&self, state: &mut S, neuron: S::Index) {
        self.set(state, neuron, state.potential(neuron) - 1, Change::Firing);
    }

    #[inline(always)]
    fn tick<S: State>(&self, state: &mut S, source: S::Index) -> bool {
        let Some(places) = self.places(state, source) else { return state.fire(source) };
        let potential = state.potential(source);
        let fires = is_hit(potential, places, state.luck(), state.generator());
        self.set(state, source, potential - i64::from(fires), Change::Firing);
        if let Some(Serving { weight, place, .. }) = Self::entry(&self.servers, SERVERS, source) {
            // This is 1 only if both are. The compiler would make a branch of their product.
            state.count(place as usize, (i64::from(fires) + i64::from(weight)) >> 1);
        }
        fires
    }

    #[inline(always)]
    fn deliver<S: State>(&self, state: &mut S, sender: Sender, signal: Signal<S::Index>, sent: bool) {
        let (Signal { target, step }, raises) = (signal, signal.raises());
        let is_plain = LEVEL != REMOVALS && !(LEVEL == FULL && self.has_receivers);
        let receiver = if is_plain { &Receiver::PLAIN } else { &self.receivers[target.into()] };
        let potential = state.potential(target);
        if let Some(response) = receiver.responses[usize::from(LEVEL == FULL && raises)]
            && sent & select_unpredictable(raises, LEVEL == FULL, potential > 0)
        {
            return self.respond(state, sender, signal, &self.responses[response as usize]);
        }
        let step = select_unpredictable(sent, step, 0);
        let mut moved = moved_by(potential, step, receiver.capacity);
        // A lowering signal to a member of a group hits any one of the group's units. Few steps are of that
        // kind, so a branch is cheaper than a draw for each.
        if let Some(Membership { total, .. }) = Self::entry(&self.members, GROUPS, target)
            && moved < potential
        {
            let units = state.potential(state.index(total as usize));
            moved +=
                i64::from(!is_hit(potential, units, state.generator().next_u32() as u8, state.generator()));
        }
        self.set(state, target, moved, Change::Signal { step, moved_to: None });
    }
}

/// Whether a random one of so many `places` is among the first `units`.
///
/// That is whether U·places < units, for a uniform U from 0 to 1. The byte of `luck` gives U's first eight bits.
/// They decide in all but 1 of 256 cases, and only then is the rest of U drawn, so the chance is exact.
#[inline(always)]
fn is_hit(units: i64, places: i64, luck: u8, generator: &mut Generator) -> bool {
    let room = (units << 8).wrapping_sub(places.wrapping_mul(luck.into()));
    if ((room - 1) as u64) < (places - 1) as u64 {
        return draw_below(places, generator) < room;
    }
    room > 0
}

#[cold]
fn draw_below(bound: i64, generator: &mut Generator) -> i64 {
    generator.random_range(0..bound)
}

fn batch_size(batch: &Batch, generator: &mut Generator) -> i64 {
    match batch {
        Batch::Fixed(size) => i64::from(*size),
        Batch::All => i64::MAX,
        Batch::Geometric { p } => failures(*p, generator).saturating_add(1),
        Batch::Listed(sizes) => {
            let mut spot: f64 = generator.random();
            let chosen = sizes.iter().find(|size| {
                spot -= size.1;
                spot < 0.0
            });
            chosen.or(sizes.last()).map_or(1, |size| i64::from(size.0))
        }
    }
}

#[test]
fn a_hit_has_its_chance_even_where_one_byte_cannot_express_that() {
    let (generator, draws) = (&mut spikewalk_stats::Seed::new(1, 0).stream(0), 256 * 2000);
    for (units, places) in
        [(0, 0), (0, 3), (1, 3), (2, 3), (5, 3), (1, 1000), (999, 1000), (1 << 54, 1 << 54)]
    {
        let hits = (0..draws).filter(|&draw| is_hit(units, places, draw as u8, generator)).count() as f64;
        // Every byte comes equally often, so chance decides only the 2,000 draws of one of them.
        let expected = f64::from(draws) * (units as f64 / places.max(1) as f64).min(1.0);
        assert!((hits - expected).abs() <= 4.5 * 0.5 * 2000f64.sqrt(), "{hits} for {units} of {places}");
    }
}
