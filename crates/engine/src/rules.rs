//! What a tick and a signal do in a net whose neurons are not all plain.

use crate::{
    alias::{Choice, Choices},
    outside::servers_in_table,
    probes::Probes,
    signal::{Change, Rules, Sender, Signal, State, failures, moved_by},
};
use rand::RngExt;
use spikewalk_model::gelenbe::{Batch, Effect, Extension, Features, Network, Trigger};
use spikewalk_stats::Generator;
use std::{collections::BTreeMap, hint::select_unpredictable};

/// More than the cells that an engine keeps after the neurons and the groups.
const SPARE_CELLS: usize = 64;

/// The levels of [`General`] rules. Each covers those before it, and a net pays only for the level it needs.
/// The first has batch removals, catastrophes, triggers and capacities, the second also servers that tick in
/// the uniform engine's table, and the third groups, batch arrivals, triggers by sender and counted flows.
const PLAIN: u8 = 0;
const REMOVALS: u8 = 1;
const SERVERS: u8 = 2;
const FULL: u8 = 3;

/// The cheapest rules that cover a net.
#[derive(Debug)]
pub(crate) enum RuleSet {
    /// Those of [`Plain`](crate::signal::Plain).
    Plain,
    Removals(General<REMOVALS>),
    Servers(General<SERVERS>),
    Full(General<FULL>),
}

impl RuleSet {
    /// `has_table` tells whether the Poisson servers tick in the uniform engine's table.
    pub(crate) fn new(net: &Network, probes: &Probes, has_table: bool) -> Self {
        use Extension::*;
        let levels = net.extensions().iter().map(|extension| match extension {
            BatchRemoval | Catastrophe | Triggers | Capacity => REMOVALS,
            Servers if has_table => SERVERS,
            Group | SenderTriggers | BatchArrivals => FULL,
            // These decide when signals come, not what they do.
            Servers | RenewalFiring | RenewalArrivals | ReplayedArrivals | InterruptedFiring => PLAIN,
            ScheduledRate | PeriodicRate | SwitchingRate | SineRate | Delays => PLAIN,
        });
        match levels.fold(if probes.flows.is_empty() { PLAIN } else { FULL }, u8::max) {
            PLAIN => Self::Plain,
            REMOVALS => Self::Removals(General::new(net, probes, has_table)),
            SERVERS => Self::Servers(General::new(net, probes, has_table)),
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
    ticking: Vec<Ticking>,
    details: Vec<Details>,
    responses: Vec<Response>,
    /// Where a lowering signal moves a unit; `None` if it removes a batch instead.
    triggers: Choices<Option<u32>>,
    /// Whether any neuron has servers in the table, is in a group, or has its flows counted.
    has_servers: bool,
    has_groups: bool,
    has_flows: bool,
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

/// What a neuron's ticks need. Here and in [`Details`], an index that does not apply points at something
/// harmless and has a weight of 0, so that no branch is needed.
#[derive(Debug, Clone, Copy)]
struct Ticking {
    /// A tick is the neuron's with the chance k/d, at most 1. The denominator d is this number of servers
    /// in the table, or for a member of a group, which has 0 here, the group's total.
    servers: u16,
    /// The place among the counts of its spikes.
    counts_spikes: bool,
    spikes: u32,
}

/// What only the full rules need of a neuron.
#[derive(Debug, Clone, Copy)]
struct Details {
    /// The cell that holds the total of its group.
    is_member: bool,
    total: u32,
    /// The place among the counts of the first of its four flows.
    counts_flows: bool,
    flows: u32,
}

impl<const LEVEL: u8> General<LEVEL> {
    fn new(net: &Network, probes: &Probes, has_table: bool) -> Self {
        let (neurons, cells) = (net.neurons().len(), net.neurons().len() + net.groups().len() + SPARE_CELLS);
        let group = |cell: usize| net.neurons().get(cell).and_then(|_| net.group_of(cell));
        let ticking = (0..cells).take_while(|_| LEVEL >= SERVERS).map(|cell| {
            let neuron = net.neurons().get(cell);
            let servers = neuron.filter(|_| has_table).and_then(servers_in_table).unwrap_or(1);
            let spikes = neuron.and_then(|_| probes.count_place(cell));
            Ticking {
                servers: if group(cell).is_some() { 0 } else { servers as u16 },
                counts_spikes: spikes.is_some(),
                spikes: spikes.unwrap_or(cell % probes.spike_counts().max(1)) as u32,
            }
        });
        let details = (0..cells).take_while(|_| LEVEL == FULL).map(|cell| Details {
            is_member: group(cell).is_some(),
            total: group(cell).map_or(cell, |group| probes.group_cell(group)) as u32,
            counts_flows: probes.flow_place(cell).is_some(),
            flows: probes.flow_place(cell).unwrap_or(0) as u32,
        });
        let ticking: Vec<_> = ticking.collect();
        let mut rules = Self {
            neurons,
            receivers: Vec::with_capacity(cells),
            responses: Vec::new(),
            triggers: Choices::with_capacity(0),
            has_servers: ticking.iter().any(|ticking| ticking.servers > 1),
            has_groups: !net.groups().is_empty(),
            has_flows: !probes.flows.is_empty(),
            has_receivers: false,
            ticking,
            details: details.collect(),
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
            // These are among the details.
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

    /// Sets a potential, and keeps its group's total and its counts up to date.
    #[inline(always)]
    fn set<S: State>(&self, state: &mut S, neuron: S::Index, potential: i64, change: Change) {
        let growth = potential - state.potential(neuron);
        state.set(neuron, potential, change);
        if LEVEL < FULL {
            return;
        }
        let details = &self.details[neuron.into()];
        if self.has_groups {
            state.add_to_total(state.index(details.total as usize), growth * i64::from(details.is_member));
        }
        if let Change::Signal { step, .. } = change
            && self.has_flows
        {
            // The flows are the arrivals and the lost ones, then the inhibitions and the removals.
            let (first, weight) =
                (details.flows as usize + 2 * usize::from(step < 0), i64::from(details.counts_flows));
            state.count(first, weight * step.abs());
            state.count(first + 1, weight * (step.max(0) - growth).abs());
        }
    }

    /// Whether a draw among `servers` places and the units of the neuron's group hits one of its own units.
    /// This is Lemire's method (2019) on 16 bits of `luck`, which makes it exact by a rare second draw.
    #[inline(always)]
    fn is_hit<S: State>(&self, state: &mut S, neuron: S::Index, servers: u16, luck: u16) -> bool {
        let mut places = u64::from(servers);
        if LEVEL == FULL && self.has_groups {
            let details = &self.details[neuron.into()];
            places +=
                state.potential(state.index(details.total as usize)) as u64 * u64::from(details.is_member);
        }
        let product = u64::from(luck).wrapping_mul(places);
        let (mut place, rest) = (product >> 16, product & 0xffff);
        if rest < places && rest < (1 << 16) % places {
            place = draw_again(places, state.generator());
        }
        (place as i64) < state.potential(neuron)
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
    const LUCK_BYTES: usize = match LEVEL {
        FULL => 4,
        SERVERS => 2,
        _ => 0,
    };

    #[inline(always)]
    fn accepts<S: State>(&self, state: &mut S, neuron: S::Index) -> bool {
        let servers = if LEVEL < SERVERS { 1 } else { self.ticking[neuron.into()].servers };
        servers == 1 || {
            let luck = state.luck() as u16;
            self.is_hit(state, neuron, servers, luck)
        }
    }

    #[inline(always)]
    fn fire<S: State>(&self, state: &mut S, neuron: S::Index) {
        self.set(state, neuron, state.potential(neuron) - 1, Change::Firing);
    }

    #[inline(always)]
    fn tick<S: State>(&self, state: &mut S, source: S::Index) -> bool {
        if LEVEL < SERVERS || (LEVEL == FULL && !self.has_servers && !self.has_groups) {
            return state.fire(source);
        }
        let (ticking, luck) = (self.ticking[source.into()], state.luck() as u16);
        let fires = self.is_hit(state, source, ticking.servers, luck);
        self.set(state, source, state.potential(source) - i64::from(fires), Change::Firing);
        if LEVEL == SERVERS || self.has_servers {
            state.count(ticking.spikes as usize, i64::from(fires & ticking.counts_spikes));
        }
        fires
    }

    #[inline(always)]
    fn deliver<S: State>(&self, state: &mut S, sender: Sender, signal: Signal<S::Index>, sent: bool) {
        let (Signal { target, step }, raises) = (signal, signal.raises());
        let is_plain = LEVEL >= SERVERS && !self.has_receivers;
        let receiver = if is_plain { &Receiver::PLAIN } else { &self.receivers[target.into()] };
        let potential = state.potential(target);
        if let Some(response) = receiver.responses[usize::from(LEVEL == FULL && raises)]
            && sent & select_unpredictable(raises, LEVEL == FULL, potential > 0)
        {
            return self.respond(state, sender, signal, &self.responses[response as usize]);
        }
        // A lowering signal to a member of a group hits any one of the group's units.
        let hits = !(LEVEL == FULL && self.has_groups) || {
            let luck = (state.luck() >> 16) as u16;
            raises | self.is_hit(state, target, 0, luck)
        };
        let step = select_unpredictable(sent, step, 0);
        let moved = moved_by(potential, select_unpredictable(hits, step, 0), receiver.capacity);
        self.set(state, target, moved, Change::Signal { step, moved_to: None });
    }
}

#[cold]
fn draw_again(places: u64, generator: &mut Generator) -> u64 {
    generator.random_range(0..places)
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
