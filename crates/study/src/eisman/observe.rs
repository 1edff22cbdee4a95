//! Simulating an Eisman net.

mod endless;
mod fixed;
mod levels;

use super::fixed_memory;
use crate::observation::{Goal, Observation};
use crate::{Control, Engine, Error, Remedy};
use spikewalk_model::eisman::{Memory, Network};

pub(crate) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    if goal.settings.engine.is_some_and(|engine| engine != Engine::Auto) {
        return Err(Error::bad_setting(
            "only a Gelenbe net has a choice of engines",
            Remedy::adjust("leave out", "engine"),
        ));
    }
    if net.parts().memory == Memory::Auto && goal.times.is_empty() {
        endless::observe(net, goal, control)
    } else {
        fixed::observe(net, fixed_memory(net)?, goal, control)
    }
}
