//! Rates that are drawn afresh for each neuron, such as `lognormal(mean = 1, sigma = 0.3)`.

use super::Assembly;
use crate::{
    error::{Error, quote},
    sheet::{Entry, Filled},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, Gamma, StandardNormal};
use spikewalk_model::{Shortest, gelenbe::Neuron};
use twox_hash::XxHash3_128;

/// The law of a rate over the neurons that share its cell.
#[derive(Clone, Copy)]
enum Spread {
    Uniform { low: f64, high: f64 },
    Normal { mean: f64, sd: f64 },
    Lognormal { mean: f64, sigma: f64 },
    Exponential { mean: f64 },
    Gamma { mean: f64, unit: Gamma<f64> },
}

/// Whether the form of a rate is a law to draw it from, and not a course in time.
pub(in crate::build) fn is_drawn(form: Filled) -> bool {
    matches!(form.name(), "uniform" | "normal" | "lognormal" | "exponential" | "gamma")
}

impl Spread {
    /// The law in a cell, if it holds one.
    fn read(entry: Entry) -> Result<Option<Self>, Error> {
        let Some(form) = entry.form().filter(|&form| is_drawn(form)) else { return Ok(None) };
        let impossible = |name: &str, remedy: &str| {
            let cause = format!("the `{name}` of `{}` cannot be {}", form.name(), Shortest(form.get(name)));
            entry.error(cause, remedy)
        };
        let get = |name: &str| {
            let value = Some(form.get(name)).filter(|value| (0.0..f64::MAX).contains(value));
            value.ok_or_else(|| impossible(name, "use a number from 0 upward"))
        };
        Ok(Some(match form.name() {
            "uniform" if get("high")? < get("low")? => {
                return Err(impossible("high", "make it at least `low`"));
            }
            "uniform" => Self::Uniform { low: get("low")?, high: get("high")? },
            "normal" => Self::Normal { mean: get("mean")?, sd: get("sd")? },
            "lognormal" => Self::Lognormal { mean: get("mean")?, sigma: get("sigma")? },
            "exponential" => Self::Exponential { mean: get("mean")? },
            _ => {
                let unit = Gamma::new(get("shape")?, get("shape")?.recip());
                Self::Gamma {
                    mean: get("mean")?,
                    unit: unit.map_err(|_| impossible("shape", "make it positive"))?,
                }
            }
        }))
    }

    /// One rate. The mean only scales or shifts it, so a sweep over the mean keeps the neurons' order.
    fn draw(self, generator: &mut ChaCha8Rng) -> f64 {
        match self {
            Self::Uniform { low, high } => low + (high - low) * generator.random::<f64>(),
            Self::Normal { mean, sd } => mean + sd * generator.sample::<f64, _>(StandardNormal),
            Self::Lognormal { mean, sigma } => {
                mean * (sigma * (generator.sample::<f64, _>(StandardNormal) - sigma / 2.0)).exp()
            }
            Self::Exponential { mean } => mean * generator.sample::<f64, _>(Exp1),
            Self::Gamma { mean, unit } => mean * generator.sample(unit),
        }
    }
}

/// The random numbers for one key of one row. They depend on nothing else, so a change to another row or key
/// leaves these rates as they were.
fn generator(seed: u64, name: &str, key: &str) -> ChaCha8Rng {
    let mut bytes = [0; 32];
    bytes[..8].copy_from_slice(&seed.to_le_bytes());
    bytes[16..].copy_from_slice(&XxHash3_128::oneshot(format!("{key} {name}").as_bytes()).to_le_bytes());
    ChaCha8Rng::from_seed(bytes)
}

/// Picks one of a neuron's rates.
type RateOf = fn(&mut Neuron) -> &mut f64;

impl Assembly<'_> {
    /// Gives each neuron the rates that its row says to draw.
    pub(in crate::build) fn draw_rates(&self, neurons: &mut [Neuron]) -> Result<(), Error> {
        let (listed, seeds) = (&self.plan.listed, self.sheet("populations").field("seed"));
        let rates: [(_, RateOf); 3] = [
            ("rate", |neuron| &mut neuron.rate),
            ("excitation", |neuron| &mut neuron.excitation),
            ("inhibition", |neuron| &mut neuron.inhibition),
        ];
        for (key, rate_of) in rates {
            let mut fill = |entry: Entry, seed: u64, name: &str, members: std::ops::Range<usize>| {
                let Some(spread) = Spread::read(entry)? else { return Ok(()) };
                let mut generator = generator(seed, name, key);
                for member in members {
                    let rate = spread.draw(&mut generator);
                    if rate < 0.0 {
                        let name = quote(&self.roster.names[member]);
                        let cause = format!("neuron {name} drew a negative `{key}`, {}", Shortest(rate));
                        return Err(
                            entry.error(cause, "use `lognormal` or `gamma`, which are never negative")
                        );
                    }
                    *rate_of(&mut neurons[member]) = rate;
                }
                Ok(())
            };
            let cells = self.inherited("neurons", key);
            for row in (0..listed.neurons.len()).filter(|&row| cells.at(row).form().is_some()) {
                fill(cells.at(row), 0, &listed.neurons[row], row..row + 1)?;
            }
            let cells = self.inherited("populations", key);
            for (row, members) in self.roster.populations.iter().enumerate() {
                let seed = seeds.at(row).whole(0)?.unwrap_or(0);
                fill(
                    cells.at(row),
                    seed,
                    &listed.populations[row],
                    members.start as usize..members.end as usize,
                )?;
            }
        }
        Ok(())
    }
}
