//! Two designs that run on common random numbers, as one simulator.
//!
//! The state of both designs decides the warm-up and the length of the run, and the batches hold the channels of
//! both. A difference is then a weighted sum of channels, in which the noise that the designs share cancels.

use crate::{Bundle, Effort, Generator, Halt, Interrupt, Layout, Replica, Simulator, Tally};

/// A way to run two designs together. Each must have exactly the law that it has alone.
pub trait Coupling: Sync {
    /// The two designs, for their channels and their rates.
    fn designs(&self) -> [&dyn Simulator; 2];

    /// One replica of each design in its initial state: first the first design's, and then the second's. Unlike
    /// those of other bundles, the two are as far from independent as they can be made.
    fn replicas(&self, generator: Generator) -> Box<dyn Bundle + '_>;
}

/// Where the channels of two designs stand among those of the pair: the state variables of the first, those of
/// the second, the other channels of the first, and those of the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pairing {
    /// The channels of each design alone.
    pub layouts: [Layout; 2],
}

impl Pairing {
    /// The channels of the pair.
    pub fn layout(&self) -> Layout {
        let [first, second] = self.layouts;
        Layout {
            channels: first.channels + second.channels,
            state_variables: first.state_variables + second.state_variables,
        }
    }

    /// The number in the pair of a channel of `design`, which is 0 or 1.
    pub fn channel(&self, design: usize, own: usize) -> usize {
        let [first, second] = self.layouts;
        match (design, own < self.layouts[design].state_variables) {
            (0, true) => own,
            (0, false) => own + second.state_variables,
            (_, true) => own + first.state_variables,
            (_, false) => own + first.channels,
        }
    }

    /// The design that a channel of the pair belongs to, and its number there.
    pub fn owner(&self, channel: usize) -> (usize, usize) {
        let [first, second] = self.layouts;
        if channel < first.state_variables {
            (0, channel)
        } else if channel < first.state_variables + second.state_variables {
            (1, channel - first.state_variables)
        } else if channel < first.channels + second.state_variables {
            (0, channel - second.state_variables)
        } else {
            (1, channel - first.channels)
        }
    }

    /// Writes the channels of both designs in the order of the pair.
    fn merge(&self, designs: [&[f64]; 2], pair: &mut [f64]) {
        for (design, values) in designs.into_iter().enumerate() {
            let (state, rest) = values.split_at(self.layouts[design].state_variables);
            pair[self.channel(design, 0)..][..state.len()].copy_from_slice(state);
            if !rest.is_empty() {
                pair[self.channel(design, state.len())..][..rest.len()].copy_from_slice(rest);
            }
        }
    }
}

/// The simulator of a pair of designs. Its effort is that of both.
#[derive(Debug, Clone)]
pub struct Paired<C> {
    /// What runs them.
    pub coupling: C,
    /// Where their channels stand.
    pub pairing: Pairing,
}

impl<C: Coupling> Paired<C> {
    /// Lays out the channels of a coupling's designs.
    pub fn new(coupling: C) -> Self {
        Self { pairing: Pairing { layouts: coupling.designs().map(Simulator::layout) }, coupling }
    }
}

impl<C: Coupling> Simulator for Paired<C> {
    fn layout(&self) -> Layout {
        self.pairing.layout()
    }

    fn plotted(&self) -> usize {
        self.coupling.designs()[0].plotted()
    }

    fn total_rate(&self) -> f64 {
        self.coupling.designs().map(Simulator::total_rate).iter().sum()
    }

    fn episode_area(&self, channel: usize) -> f64 {
        let (design, own) = self.pairing.owner(channel);
        self.coupling.designs()[design].episode_area(own)
    }

    fn variable_of(&self, channel: usize) -> Option<usize> {
        let (design, own) = self.pairing.owner(channel);
        Some(self.pairing.channel(design, self.coupling.designs()[design].variable_of(own)?))
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        Box::new(Both { pairing: self.pairing, replicas: self.coupling.replicas(generator) })
    }
}

/// A replica of each design, which the statistics see as one.
struct Both<'a> {
    pairing: Pairing,
    replicas: Box<dyn Bundle + 'a>,
}

impl Replica for Both<'_> {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        let mut own = self.pairing.layouts.map(Tally::new);
        self.replicas.advance(time, &mut own, interrupt)?;
        self.pairing.merge([&own[0].means, &own[1].means], &mut tally.means);
        self.pairing.merge([&own[0].squares, &own[1].squares], &mut tally.squares);
        Ok(())
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        let mut own = vec![0.0; values.len()];
        self.replicas.sample(time, &mut own, interrupt)?;
        self.pairing.merge(own.split_at(self.pairing.layouts[0].channels).into(), values);
        Ok(())
    }

    fn effort(&self) -> Effort {
        self.replicas.effort()
    }

    fn limit_steps(&mut self, most: u64) {
        self.replicas.limit_steps(most);
    }
}

#[test]
fn every_channel_of_either_design_has_one_place_in_the_pair() {
    let layouts = [Layout { channels: 5, state_variables: 2 }, Layout { channels: 7, state_variables: 3 }];
    let (pairing, mut merged) = (Pairing { layouts }, [f64::NAN; 12]);
    pairing.merge([&[0.0, 1.0, 2.0, 3.0, 4.0], &[10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0]], &mut merged);
    for (channel, value) in merged.into_iter().enumerate() {
        let (design, own) = pairing.owner(channel);
        assert_eq!((value, pairing.channel(design, own)), ((10 * design + own) as f64, channel));
        assert_eq!(channel < 5, own < layouts[design].state_variables);
    }
}
