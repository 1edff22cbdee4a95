//! All that is particular to Eisman nets: the two sides of a study.

mod changes;
mod observe;
mod predict;

pub(crate) use observe::{compare, observe};
pub(crate) use predict::predict;

use crate::text::listed;
use crate::{Error, Remedy};
use spikewalk_model::eisman::{Memory, Network};

/// The names of some neurons, for a sentence; `None` if there are none.
fn named(net: &Network, neurons: impl IntoIterator<Item = usize>) -> Option<String> {
    listed(neurons.into_iter().map(|neuron| &net.names()[neuron]))
}

/// The memory for a transient, whose pace it sets.
fn fixed_memory(net: &Network) -> Result<u32, Error> {
    match net.parts().memory {
        Memory::Fixed(memory) => Ok(memory),
        Memory::Auto => Err(Error::unsupported(
            "a transient needs a fixed memory, which sets its time scale, and this net's is \"auto\"",
            Remedy::assign("memory", 64),
        )),
    }
}
