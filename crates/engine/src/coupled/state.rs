//! The state of two coupled nets, and what one event does to one of them.

use super::{
    luck::{Luck, Purpose},
    plan::{Design, Firing, Intervals},
};
use crate::{
    averages::add_count,
    rules::RuleSet,
    signal::{Change, Plain, Rules, Sender, Signal, State},
    timed::{Clock, FIRST_FLIGHT, Route, Tournament},
    timeline::Timeline,
};
use spikewalk_model::gelenbe::Removes;
use spikewalk_stats::Generator;
use std::collections::VecDeque;

/// The most waiting units of a neuron whose luck is kept. Any others get theirs when they enter service, so that a
/// neuron that grows without bound takes bounded memory.
const MOST_WAITING: usize = 1 << 12;

/// An event on the agenda.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Due {
    #[default]
    Nothing,
    /// A tick of a shared clock whose rate varies.
    Tick { clock: u32 },
    /// A random change of phase of that clock's rate, in either net or in both.
    Switch { clock: u32 },
    /// The next step of its schedule in one net.
    Step { design: u8, clock: u32 },
    /// The end of the service of this number.
    Service { design: u8, station: u32, number: u64 },
    /// A signal of an outside stream.
    Stream { design: u8, stream: u32, luck: Luck },
    /// The arrival of a delayed spike.
    Flight { design: u8, sender: u32, route: Route, luck: Luck },
}

/// What the two nets have in common.
pub(super) struct Shared {
    pub(super) clock: Clock,
    /// Events at the same time go in the order of their ranks, which within each net are those of the other engines.
    pub(super) agenda: Tournament<Due>,
    /// The varying clocks whose rates the present event may have changed.
    pub(super) changed: Vec<u32>,
    /// The most events that one net may have on the agenda for its units, and whether one has had more.
    pub(super) most_pending: usize,
    pub(super) is_overloaded: bool,
}

/// A unit in service.
#[derive(Debug, Clone, Copy)]
struct Service {
    /// It counts up in the order in which services begin.
    number: u64,
    /// Where its end is on the agenda.
    slot: u32,
    luck: Luck,
}

/// The units of a station, from the oldest.
#[derive(Debug, Clone)]
pub(super) struct Units {
    serving: VecDeque<Service>,
    waiting: VecDeque<Luck>,
    /// The services that have begun.
    begun: u64,
    /// For the units that have no luck of their own, such as the initial ones.
    spare: Luck,
}

impl Units {
    pub(super) fn new(spare: Luck) -> Self {
        Self { serving: VecDeque::new(), waiting: VecDeque::new(), begun: 0, spare }
    }

    /// Ends the service of this number, whose event has come off the agenda, and returns the unit's luck.
    pub(super) fn finish(&mut self, number: u64) -> Luck {
        let place = self.serving.partition_point(|service| service.number < number);
        self.serving.remove(place).expect("a service on the agenda is under way").luck
    }

    /// Takes away the units that a lowering signal has removed, of `old` leaving `new`.
    fn remove(&mut self, removes: Removes, [old, new]: [u64; 2], luck: Luck, agenda: &mut Tournament<Due>) {
        let (mut to_take, mut place) = (old - new, 0);
        // The units come in order of age. For a random choice, this is selection sampling.
        let mut is_kept = || {
            let is_taken = match removes {
                Removes::Newest => place >= new,
                Removes::Oldest => to_take > 0,
                Removes::Random => luck.nth(place).fraction() * ((old - place) as f64) < to_take as f64,
            };
            (to_take, place) = (to_take - u64::from(is_taken), place + 1);
            !is_taken
        };
        self.serving.retain(|service| {
            is_kept() || {
                agenda.cancel(service.slot);
                false
            }
        });
        let left = (new as usize - self.serving.len()).min(self.waiting.len());
        match removes {
            Removes::Newest => self.waiting.truncate(left),
            Removes::Oldest => drop(self.waiting.drain(..self.waiting.len() - left)),
            Removes::Random => self.waiting.retain(|_| is_kept()),
        }
    }
}

/// What one net has to itself.
pub(super) struct Own {
    /// As on the queue engine: the neurons', the number of spikes in flight, and the totals of the groups.
    pub(super) potentials: Vec<i64>,
    pub(super) stations: Vec<Units>,
    /// The spikes that have been sent along delayed synapses.
    pub(super) launched: u32,
}

/// One net during one event.
pub(super) struct Turn<'a, 't, 'b> {
    pub(super) design: u8,
    pub(super) tables: &'a Design,
    pub(super) own: &'a mut Own,
    pub(super) shared: &'a mut Shared,
    pub(super) timeline: &'a mut Timeline<'t, 'b>,
    pub(super) luck: Luck,
    /// Made from the luck if the rules ask for it, which they seldom do.
    pub(super) generator: Option<Box<Generator>>,
}

/// Evaluates an expression with the rules of a net.
macro_rules! with_rules {
    ($turn:expr, $rules:ident => $body:expr) => {
        match &$turn.tables.simulation.tables.rules {
            RuleSet::Plain => {
                let $rules = &Plain;
                $body
            }
            RuleSet::Removals($rules) => $body,
            RuleSet::Servers($rules) => $body,
            RuleSet::Groups($rules) => $body,
            RuleSet::Full($rules) => $body,
        }
    };
}

impl Turn<'_, '_, '_> {
    /// Strikes the clock of an excited neuron, and tells whether it fired.
    #[inline(always)]
    pub(super) fn fire_along(&mut self, neuron: usize, route: Route) -> bool {
        with_rules!(self, rules => self.fire_by(rules, neuron, route))
    }

    #[inline(always)]
    fn fire_by(&mut self, rules: &impl Rules, neuron: usize, route: Route) -> bool {
        if !rules.accepts(self, neuron) {
            return false;
        }
        rules.fire(self, neuron);
        self.timeline.averages.count_spike(neuron);
        if let Some(signal) = route.signal() {
            rules.deliver(self, Sender(neuron), signal, true);
        } else if let Some(synapse) = route.delayed() {
            self.launch(neuron, synapse);
        }
        true
    }

    #[inline(always)]
    pub(super) fn deliver(&mut self, sender: Sender, signal: Signal) {
        with_rules!(self, rules => rules.deliver(self, sender, signal, true));
    }

    #[inline(never)]
    fn launch(&mut self, sender: usize, synapse: usize) {
        let (delay, route) = &self.tables.delayed[synapse];
        let (due, luck) = (self.after(delay, self.luck.of(Purpose::Delay)), self.luck.of(Purpose::Arrival));
        let flight = Due::Flight { design: self.design, sender: sender as u32, route: *route, luck };
        self.shared.agenda.add(due, FIRST_FLIGHT | self.own.launched, flight);
        self.own.launched = self.own.launched.wrapping_add(1);
        self.count_flights(1);
    }

    pub(super) fn count_flights(&mut self, step: i64) {
        let place = self.tables.firing.len();
        let old = self.own.potentials[place];
        self.own.potentials[place] += step;
        self.timeline.change(place, old, old + step, self.shared.clock.now);
        self.shared.is_overloaded |= old as usize > self.shared.most_pending;
    }

    /// The end of an interval that starts now.
    fn after(&self, intervals: &Intervals, luck: Luck) -> f64 {
        self.shared.clock.now + intervals.mean * luck.draw(&intervals.law)
    }

    /// Keeps a station's units in step with a change of its potential. One that fired has been taken already.
    #[inline(never)]
    fn follow(&mut self, station: u32, [old, new]: [u64; 2], change: Change) {
        let (neuron, units) =
            (self.tables.stations[station as usize].neuron, &mut self.own.stations[station as usize]);
        if new > old {
            let (room, luck) = ((MOST_WAITING - units.waiting.len()) as u64, self.luck.of(Purpose::Units));
            units.waiting.extend((0..room.min(new - old)).map(|unit| luck.nth(unit)));
        } else if change != Change::Firing {
            let removes = self.tables.simulation.net().neurons()[neuron as usize].features().removes;
            units.remove(removes, [old, new], self.luck.of(Purpose::Removal), &mut self.shared.agenda);
        }
        self.own.begin_services(self.design, self.tables, station, self.shared);
    }
}

impl Own {
    /// Takes a station's units into service while a server is free.
    pub(super) fn begin_services(&mut self, design: u8, tables: &Design, station: u32, shared: &mut Shared) {
        let (at, units) = (&tables.stations[station as usize], &mut self.stations[station as usize]);
        let servers = tables.simulation.net().neurons()[at.neuron as usize].features().servers;
        let busy = servers.busy(self.potentials[at.neuron as usize] as u64) as usize;
        shared.is_overloaded |= busy > shared.most_pending;
        while units.serving.len() < busy.min(shared.most_pending) {
            let number = units.begun;
            let luck = units.waiting.pop_front().unwrap_or_else(|| units.spare.nth(number));
            let due =
                shared.clock.now + at.intervals.mean * luck.of(Purpose::Interval).draw(&at.intervals.law);
            let slot = shared.agenda.add(due, at.neuron, Due::Service { design, station, number });
            units.serving.push_back(Service { number, slot, luck });
            units.begun += 1;
        }
    }
}

impl State for Turn<'_, '_, '_> {
    type Index = usize;

    #[inline(always)]
    fn index(&self, neuron: usize) -> usize {
        neuron
    }

    #[inline(always)]
    fn potential(&self, neuron: usize) -> i64 {
        self.own.potentials[neuron]
    }

    #[inline(always)]
    fn set(&mut self, neuron: usize, potential: i64, change: Change) {
        let old = std::mem::replace(&mut self.own.potentials[neuron], potential);
        if potential == old {
            return;
        }
        self.timeline.change(neuron, old, potential, self.shared.clock.now);
        match self.tables.firing[neuron] {
            Firing::Constant => {}
            Firing::Varying(clock) => self.shared.changed.push(clock),
            Firing::Station(station) => self.follow(station, [old as u64, potential as u64], change),
        }
    }

    #[inline(always)]
    fn add_to_total(&mut self, cell: usize, units: i64) {
        self.own.potentials[cell] += units;
    }

    #[inline(always)]
    fn count(&mut self, place: usize, amount: i64) {
        add_count(self.timeline.averages.counts, place, amount);
    }

    #[inline(always)]
    fn luck(&mut self) -> u8 {
        self.luck.of(Purpose::Bits).0 as u8
    }

    fn generator(&mut self) -> &mut Generator {
        self.generator.get_or_insert_with(|| Box::new(self.luck.of(Purpose::Generator).generator()))
    }
}
