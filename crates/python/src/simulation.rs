//! One run of a net of either model, which Python advances by hand.

use crate::errors::{BadSettingError, exception};
use crate::scenario::Overrides;
use pyo3::{IntoPyObjectExt, prelude::*, types::PyByteArray};
use spikewalk::engine::{self, Halt, Kind, Seed};
use spikewalk::model::{Names, Network, Population};
use spikewalk::{Control, Error, Interrupt, Scenario, pulse, scenario::suggest};
use std::sync::Arc;

/// The steps between two turns of Python's signal handlers: some hundredths of a second.
const STEPS_PER_TURN: u64 = 500_000;

#[derive(Clone)]
enum Replica {
    Gelenbe(Box<engine::Replica>),
    Eisman(Box<pulse::Replica>),
}

/// Does the same to a replica of either model.
macro_rules! either {
    ($of:expr, $replica:ident => $action:expr) => {
        match $of {
            Replica::Gelenbe($replica) => $action,
            Replica::Eisman($replica) => $action,
        }
    };
}

/// A replica, and the scenario from which its net is built again when a parameter changes.
#[pyclass(module = "spikewalk._native")]
#[derive(Clone)]
pub(crate) struct Simulation {
    scenario: Arc<Scenario>,
    names: Arc<Names>,
    populations: Arc<[Population]>,
    replica: Replica,
    #[pyo3(get)]
    seed: u64,
}

/// On the queue engine, a path does not depend on how it is cut into calls.
fn queued(net: &spikewalk::model::gelenbe::Network, seed: u64) -> Result<engine::Simulation, Error> {
    Ok(engine::Simulation::new(net, Some(Kind::Queue), Seed::new(seed, 0))?)
}

impl Simulation {
    pub(crate) fn new(
        scenario: Arc<Scenario>,
        set: &Overrides,
        seed: Option<u64>,
        control: Control,
    ) -> Result<Self, Error> {
        let instance = scenario.build(set)?;
        let seed = seed.or(instance.settings.seed).unwrap_or_else(spikewalk::fresh_seed);
        let generator = Seed::new(seed, 0).stream(0);
        let replica = match &instance.network {
            Network::Gelenbe(net) => {
                Replica::Gelenbe(engine::Replica::start(&queued(net, seed)?, generator).into())
            }
            Network::Eisman(net) => {
                let simulation = pulse::prepare(&instance, net, seed, control)?;
                Replica::Eisman(pulse::Replica::start(&simulation, generator).into())
            }
        };
        let (names, populations) = (instance.network.names().clone(), instance.network.populations().into());
        Ok(Self { scenario, names, populations, replica, seed })
    }

    /// The neuron of this name, or the members of the population.
    fn find(&self, name: &str) -> PyResult<Vec<u32>> {
        let population = || Some(self.populations.iter().find(|set| set.name == name)?.members.clone());
        self.names.find(name).map(|neuron| vec![neuron]).or_else(population).ok_or_else(|| {
            let known = self.populations.iter().map(|set| set.name.as_str()).chain(self.names.iter());
            BadSettingError::new_err(format!(
                "there is no neuron or population {name:?}; {}",
                suggest(name, known)
            ))
        })
    }

    /// The signed potential of a Gelenbe neuron, or the ones in an Eisman neuron's memory.
    fn state(&self, neuron: usize) -> i64 {
        match &self.replica {
            Replica::Gelenbe(replica) => {
                replica.simulation().net().neurons()[neuron].polarity.sign() as i64
                    * replica.potentials()[neuron]
            }
            Replica::Eisman(replica) => replica.ones()[neuron].into(),
        }
    }
}

#[pymethods]
impl Simulation {
    fn advance(&mut self, py: Python, duration: f64) -> PyResult<()> {
        if !(0.0..f64::MAX).contains(&duration) {
            return Err(BadSettingError::new_err(format!(
                "the duration must be finite and 0 or more, not {duration}"
            )));
        }
        let (end, interrupt, mut is_first) = (self.time() + duration, Interrupt::new(), true);
        loop {
            let turn = py.detach(|| {
                either!(&mut self.replica, replica => {
                    replica.limit_steps(replica.effort().steps + STEPS_PER_TURN);
                    // `run_for` carries the rounding error, so that many short advances end where a long one would.
                    if is_first { replica.run_for(duration, &interrupt) } else { replica.run_until(end, &interrupt) }
                })
            });
            match turn {
                Err(Halt::Budget) => py.check_signals()?,
                ended => return ended.map_err(exception),
            }
            is_first = false;
        }
    }

    fn inject(&mut self, name: &str, units: i64) -> PyResult<()> {
        for neuron in self.find(name)? {
            either!(&mut self.replica, replica => { replica.inject(neuron as usize, units); });
        }
        Ok(())
    }

    /// Goes on with the net that has these values in place of the scenario's own.
    fn switch_to(&mut self, set: Overrides) -> PyResult<()> {
        let refuse = |cause: &dyn std::fmt::Display| BadSettingError::new_err(cause.to_string());
        match (&mut self.replica, &self.scenario.build(&set).map_err(exception)?.network) {
            (Replica::Gelenbe(replica), Network::Gelenbe(net)) => {
                replica.switch_to(&queued(net, self.seed).map_err(exception)?).map_err(|cause| refuse(&cause))
            }
            (Replica::Eisman(replica), Network::Eisman(net)) => {
                // A memory of "auto" stays what it was found to be at the start.
                let kept = || pulse::Simulation::with_memory(net, replica.simulation().memory());
                let next = pulse::Simulation::new(net).unwrap_or_else(|_| kept());
                replica.switch_to(&next).map_err(|cause| refuse(&cause))
            }
            _ => unreachable!("a scenario has one model"),
        }
    }

    fn copy(&self, seed: Option<u64>) -> Self {
        let Some(seed) = seed else { return self.clone() };
        // Stream 0 is that of a new simulation, whose numbers a copy with the same seed must not use again.
        let generator = Seed::new(seed, either!(&self.replica, replica => replica.effort().events)).stream(1);
        let replica = match &self.replica {
            Replica::Gelenbe(replica) => Replica::Gelenbe(replica.fork(generator).into()),
            Replica::Eisman(replica) => Replica::Eisman(replica.fork(generator).into()),
        };
        Self {
            scenario: self.scenario.clone(),
            names: self.names.clone(),
            populations: self.populations.clone(),
            replica,
            seed,
        }
    }

    fn time(&self) -> f64 {
        either!(&self.replica, replica => replica.time())
    }

    fn memory(&self) -> Option<u32> {
        match &self.replica {
            Replica::Gelenbe(_) => None,
            Replica::Eisman(replica) => Some(replica.simulation().memory()),
        }
    }

    fn names(&self) -> Vec<&str> {
        self.names.iter().collect()
    }

    /// A neuron's potential as a whole number, or the mean of a population's.
    fn potential<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if let Some(neuron) = self.names.find(name) {
            return self.state(neuron as usize).into_bound_py_any(py);
        }
        let members = self.find(name)?;
        let total: f64 = members.iter().map(|&member| self.state(member as usize) as f64).sum();
        (total / members.len() as f64).into_bound_py_any(py)
    }

    /// All potentials, as the bytes of an array of int64.
    fn potentials<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let cells: Vec<_> = (0..self.names.len()).map(|neuron| self.state(neuron).to_ne_bytes()).collect();
        PyByteArray::new(py, cells.as_flattened())
    }
}
