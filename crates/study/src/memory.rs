//! The memory at which one realization of an Eisman net is followed.

use crate::{Control, Error, Instance, Mode, Settings, Study};
use spikewalk_model::eisman::{Memory, Network};
use spikewalk_pulse::Simulation;

/// Prepares `net`, the network of `instance`, at its own memory. If that is `"auto"`, the net is first run
/// with this seed, and gets the memory that the run took.
///
/// # Errors
/// Those of that run.
pub fn pulse_simulation(
    instance: &Instance,
    net: &Network,
    seed: u64,
    control: Control,
) -> Result<Simulation, Error> {
    if let Memory::Fixed(memory) = net.parts().memory {
        return Ok(Simulation::with_memory(net, memory));
    }
    let settings = Settings { seed: Some(seed), at: None, ..instance.settings.clone() };
    let outcome = Study::new(Mode::Run, &settings).execute(instance, control)?;
    let memory = outcome.run.simulated.and_then(|run| run.memory).ok_or(Error::Interrupted)?;
    Ok(Simulation::with_memory(net, memory))
}
