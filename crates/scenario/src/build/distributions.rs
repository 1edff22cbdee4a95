//! The cells that describe a distribution: intervals, rates that vary, batches, servers and delays.

use super::assembly::is_drawn;
use crate::{
    error::Error,
    sheet::{Entry, Filled},
};
use spikewalk_model::gelenbe::{
    Batch, Delay, Phase, Removes, Schedule, Servers, Shape, Sine, Switching, Timing,
};
use std::sync::Arc;

/// The shape that a distribution's form names.
fn shape(form: Filled) -> Shape {
    match form.name() {
        "fixed" => Shape::Fixed,
        "uniform" => Shape::Uniform { spread: form.get("spread") },
        "gamma" => Shape::Gamma { shape: form.get("shape") },
        "lognormal" => Shape::Lognormal { sigma: form.get("sigma") },
        "weibull" => Shape::Weibull { shape: form.get("shape") },
        _ => Shape::Exponential,
    }
}

/// The timing of a clock, from the cells of its rate and of its intervals.
pub(super) fn timing(rate: Entry, intervals: Entry) -> Result<Timing, Error> {
    match (
        rate.form().filter(|&form| !is_drawn(form)),
        intervals.form().map(shape).filter(|shape| *shape != Shape::Exponential),
    ) {
        (None, None) => Ok(Timing::Poisson),
        (None, Some(shape)) => match shape.check() {
            Ok(()) => Ok(Timing::Renewal(shape)),
            Err(remedy) => Err(intervals.error("the intervals have an impossible shape", remedy)),
        },
        (Some(form), None) => Ok(varying(form)),
        (Some(_), Some(_)) => Err(intervals.error(
            "a rate that varies in time needs exponential intervals",
            "use a constant rate, or leave this out",
        )),
    }
}

/// The timing that the form of a rate names.
fn varying(form: Filled) -> Timing {
    match form.name() {
        "sine" => {
            let [mean, amplitude, period] = ["mean", "amplitude", "period"].map(|name| form.get(name));
            Timing::Sine(Sine { mean, amplitude, period })
        }
        "switching" => {
            let phases = form.pairs().map(|(duration, rate)| Phase { duration, rate }).collect();
            Timing::Switching(Arc::new(Switching { phases }))
        }
        _ => Timing::Varying(Arc::new(Schedule {
            steps: form.pairs().collect(),
            period: form.optional("period"),
        })),
    }
}

/// The servers in a cell; one if the cell is empty.
pub(super) fn servers(entry: Entry) -> Result<Servers, Error> {
    Ok(if entry.is("infinite") { Servers::Infinite } else { Servers::Finite(entry.whole(1)?.unwrap_or(1)) })
}

/// The unit that a cell tells lowering signals to take; the newest if the cell is empty.
pub(super) fn removes(entry: Entry) -> Removes {
    match entry.form().map(Filled::name) {
        Some("oldest") => Removes::Oldest,
        Some("random") => Removes::Random,
        _ => Removes::Newest,
    }
}

/// The batch in a cell; one unit if the cell is empty.
pub(super) fn batch(entry: Entry) -> Result<Batch, Error> {
    let Some(form) = entry.form() else { return Ok(Batch::Fixed(entry.whole(1)?.unwrap_or(1))) };
    Ok(match form.name() {
        "all" => Batch::All,
        "geometric" => Batch::Geometric { p: form.get("p") },
        _ => Batch::Listed(
            form.pairs().map(|(size, p)| Ok((entry.to_whole(size, 1)?, p))).collect::<Result<_, Error>>()?,
        ),
    })
}

/// The delay in a cell that has passed [`check_delay`]; none if the cell is empty.
#[inline]
pub(super) fn delay(entry: Entry) -> Delay {
    match entry.form() {
        None => Delay { mean: entry.number().unwrap_or(0.0), ..Delay::NONE },
        Some(form) if form.name() == "uniform" => {
            let (low, high) = (form.get("low"), form.get("high"));
            let spread = if low == high { 0.0 } else { (high - low) / (high + low) };
            Delay { mean: low.midpoint(high), shape: Shape::Uniform { spread } }
        }
        Some(form) => Delay { mean: form.get("mean"), shape: shape(form) },
    }
}

/// Checks the ends of a uniform delay. The model checks all else, but sees only a mean and a spread.
pub(super) fn check_delay(entry: Entry) -> Result<(), Error> {
    match entry.form().filter(|form| form.name() == "uniform") {
        Some(form) if !(0.0..=form.get("high")).contains(&form.get("low")) => {
            Err(entry.error("the uniform delay has impossible ends", "keep `low` from 0 to `high`"))
        }
        _ => Ok(()),
    }
}
