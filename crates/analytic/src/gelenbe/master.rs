//! An approximation for the transients of large nets.
//!
//! Each neuron has a master equation of its own, in which the spikes of the others are Poisson streams at their
//! mean rates of the moment. That leaves out the correlations between neurons, so it improves as each neuron hears
//! from more of them. Where the product form holds, it ends in the exact steady state.
//!
//! `equation` holds one neuron's equation, and `solver` follows them all through time.

mod equation;
mod solver;

use super::{
    chain::require_times,
    request::{Request, Requests},
};
use crate::error::{Error, Resource};
use solver::Solver;
use spikewalk_model::{
    Quantity, Reading,
    gelenbe::{Extension, Network, Servers},
};

/// The most means that are kept, at 8 bytes each.
const MAX_MEANS: usize = 125_000_000;

/// Whether the master equations describe a net that has this extension.
fn is_modelled(extension: Extension) -> bool {
    match extension {
        Extension::BatchRemoval | Extension::Catastrophe | Extension::BatchArrivals => true,
        Extension::Triggers | Extension::SenderTriggers | Extension::Capacity | Extension::Servers => true,
        Extension::ScheduledRate | Extension::PeriodicRate | Extension::SineRate => true,
        // With these, a neuron's future depends on more than its own potential and the rates of the moment.
        Extension::Group | Extension::SwitchingRate | Extension::Delays | Extension::ReplayedArrivals => {
            false
        }
        Extension::RenewalFiring | Extension::RenewalArrivals | Extension::InterruptedFiring => false,
    }
}

/// A mean that is kept: the sum of P(k ≥ level) over the levels from the first to the last of these.
type Column = [u32; 2];

const EXCITED: Column = [1, 1];
const POTENTIAL: Column = [1, u32::MAX];

/// The mean number of busy servers.
fn busy(servers: Servers) -> Column {
    [1, servers.busy(u32::MAX.into()) as u32]
}

/// The columns of all neurons, one neuron after the other.
#[derive(Debug)]
struct Columns {
    all: Vec<Column>,
    /// Where each neuron's columns start, and where the last one's end.
    starts: Vec<usize>,
}

impl Columns {
    fn new(net: &Network, requests: &Requests) -> Self {
        let mut columns = Self { all: Vec::new(), starts: vec![0] };
        for (index, neuron) in net.neurons().iter().enumerate() {
            let servers = Some(busy(neuron.features().servers)).filter(|&column| column != EXCITED);
            let tails = requests.of(index).filter_map(Request::level).map(|level| [level; 2]);
            columns.all.extend([EXCITED, POTENTIAL].into_iter().chain(servers).chain(tails));
            columns.starts.push(columns.all.len());
        }
        columns
    }

    fn of(&self, neuron: usize) -> &[Column] {
        &self.all[self.starts[neuron]..self.starts[neuron + 1]]
    }
}

/// The approximate means of a net at some times.
#[derive(Debug)]
pub struct MasterEquations<'a> {
    net: &'a Network,
    times: &'a [f64],
    columns: Columns,
    /// For each time, the value of each column.
    values: Vec<f64>,
}

impl<'a> MasterEquations<'a> {
    /// Follows the equations from the net's initial potentials to each of the `times`. Of the `requests`, the
    /// tails count.
    ///
    /// # Errors
    /// [`Error::NoMasterEquation`], [`Error::BadTimes`] and [`Error::MasterEquationsTooLarge`].
    pub fn solve(net: &'a Network, times: &'a [f64], requests: &Requests) -> Result<Self, Error> {
        require_times(times)?;
        if let Some((neuron, extension)) = net.first_extension(|extension| !is_modelled(extension)) {
            return Err(Error::NoMasterEquation { neuron: net.names()[neuron].into(), extension });
        }
        let columns = Columns::new(net, requests);
        if columns.all.len().saturating_mul(times.len()) > MAX_MEANS {
            return Err(too_large(MAX_MEANS, Resource::Means));
        }
        let values = Solver::new(net, &columns)?.follow(times)?;
        Ok(Self { net, times, columns, values })
    }

    /// The mean of a reading at the time with this place among the times. Flows have none.
    pub fn mean(&self, instant: usize, Reading { quantity, neuron: index }: Reading) -> Option<f64> {
        let neuron = self.net.neurons().get(index as usize)?;
        let (column, factor) = match quantity {
            Quantity::Q => (EXCITED, 1.0),
            Quantity::Potential => (POTENTIAL, neuron.polarity.sign()),
            Quantity::FiringRate => {
                let features = neuron.features();
                (busy(features.servers), features.firing.rate_at(self.times[instant]).unwrap_or(neuron.rate))
            }
            other => ([Request::of(other)?.level()?; 2], 1.0),
        };
        let place = self.columns.of(index as usize).iter().position(|&own| own == column)?;
        let value =
            self.values[instant * self.columns.all.len() + self.columns.starts[index as usize] + place];
        // Interpolation may overshoot a little, and adding zero turns −0 into 0.
        Some(factor * value.clamp(0.0, f64::from(column[1] - column[0]) + 1.0) + 0.0)
    }
}

fn too_large(limit: usize, resource: Resource) -> Error {
    Error::MasterEquationsTooLarge { limit: limit as u64, resource }
}
