//! Simulating an Eisman net.

mod compare;
mod endless;
mod fixed;
mod levels;

pub(crate) use compare::compare;

use super::fixed_memory;
use crate::observation::{Goal, Observation};
use crate::{Control, Error};
use levels::check_engine;
use spikewalk_model::eisman::{Memory, Network};

pub(crate) fn observe<'n>(
    net: &'n Network,
    goal: &Goal<'n>,
    control: Control,
) -> Result<Observation<'n>, Error> {
    check_engine(goal)?;
    if net.parts().memory == Memory::Auto && goal.times.is_empty() {
        endless::observe(net, goal, control)
    } else {
        fixed::observe(net, fixed_memory(net)?, goal, control)
    }
}
