//! The exact Markov chain of a small net at a fixed memory.

use super::equation::Equations;
use super::field::Field;
use crate::Error;
use crate::markov::Chain;
use spikewalk_model::eisman::Update;

/// The most states of an exact chain.
const MAX_STATES: usize = 200_000;

/// How often each unit remembers each pattern, laid out like a state of the [`Field`].
type Counts = Vec<u32>;

/// A net's exact law at a fixed memory. It makes no assumption that the levels are steady or independent.
pub struct MemoryChain {
    chain: Chain,
    start: Vec<f64>,
    /// Each state's level of each neuron.
    levels: Vec<Vec<f64>>,
}

impl MemoryChain {
    /// Lists the states that the net can reach. At time 0 every remembered output is an independent draw.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past 200,000 states.
    pub fn new(equations: &Equations, memory: u32) -> Result<Self, Error> {
        let (field, net) = (Field::new(equations), equations.net());
        let initial = field.independent(|neuron| net.parts().neurons[neuron].initial);
        let start = jointly(field.units().map(|unit| multinomial(&initial[field.span(unit)], memory)))?;
        let shares =
            |counts: &Counts| counts.iter().map(|&n| f64::from(n) / f64::from(memory)).collect::<Vec<_>>();
        let mut failure = None;
        let (chain, states) =
            Chain::explore(start.iter().map(|s| s.0.clone()), MAX_STATES, |counts, moves| {
                let state = shares(counts);
                let after =
                    |unit| readjustments(&counts[field.span(unit)], &field.respond(unit, &state), memory);
                if net.parts().update == Update::Synchronous {
                    jointly(field.units().map(|unit| Ok(after(unit))))
                        .map_or_else(|e| failure = Some(e), |all| moves.extend(all));
                    return;
                }
                for unit in field.units() {
                    let span = field.span(unit);
                    let whole = |own: Counts| [&counts[..span.start], &own, &counts[span.end..]].concat();
                    moves.extend(after(unit).into_iter().map(|(own, chance)| (whole(own), chance)));
                }
            })?;
        let levels = |counts| field.marginals(&shares(counts)).iter().map(|shares| shares[1]).collect();
        let (start, levels) =
            (start.iter().map(|state| state.1).collect(), states.iter().map(levels).collect());
        failure.map_or(Ok(Self { chain, start, levels }), Err)
    }

    /// Each neuron's long-run frequency, averaged over the ways in which the net may end.
    ///
    /// # Errors
    /// As for [`Chain::stationary`].
    pub fn stationary(&self) -> Result<Vec<f64>, Error> {
        Ok(self.frequencies(&self.chain.stationary(&self.start)?.law))
    }

    /// Each neuron's mean level at each of the rising `times`.
    ///
    /// # Errors
    /// As for [`Chain::transient`].
    pub fn transient(&self, times: &[f64]) -> Result<Vec<Vec<f64>>, Error> {
        let (mut law, mut now) = (self.start.clone(), 0.0);
        let at = |&time: &f64| {
            (law, now) = (self.chain.transient(&law, time - now)?, time);
            Ok(self.frequencies(&law))
        };
        times.iter().map(at).collect()
    }

    fn frequencies(&self, law: &[f64]) -> Vec<f64> {
        let mut means = vec![0.0; self.levels[0].len()];
        law.iter().zip(&self.levels).for_each(|(&mass, levels)| crate::sparse::add(&mut means, mass, levels));
        let total: f64 = law.iter().sum();
        means.iter().map(|mean| (mean / total).min(1.0)).collect()
    }
}

fn within_limit(size: usize) -> Result<(), Error> {
    if size > MAX_STATES { Err(Error::TooLarge { limit: MAX_STATES as u64, what: "states" }) } else { Ok(()) }
}

/// A unit's counts after one readjustment whose output has the given `law`, each with its chance.
fn readjustments(counts: &[u32], law: &[f64], memory: u32) -> Vec<(Counts, f64)> {
    let mut outcomes = vec![(counts.to_vec(), 0.0)];
    for (old, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        for (new, &share) in law.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let chance = share * f64::from(count) / f64::from(memory);
            if new == old {
                outcomes[0].1 += chance;
            } else {
                let mut after = counts.to_vec();
                (after[old], after[new]) = (count - 1, counts[new] + 1);
                outcomes.push((after, chance));
            }
        }
    }
    outcomes
}

/// The joint law of independent parts.
fn jointly(
    mut parts: impl Iterator<Item = Result<Vec<(Counts, f64)>, Error>>,
) -> Result<Vec<(Counts, f64)>, Error> {
    parts.try_fold(vec![(Vec::new(), 1.0)], |wholes, part| {
        let part = part?;
        within_limit(wholes.len() * part.len())?;
        let extended = wholes
            .iter()
            .flat_map(|(whole, p)| part.iter().map(move |(own, q)| ([&whole[..], own].concat(), p * q)));
        Ok(extended.collect())
    })
}

/// The counts of `draws` independent draws from `law`, each with its chance.
fn multinomial(law: &[f64], draws: u32) -> Result<Vec<(Counts, f64)>, Error> {
    within_limit(draws as usize)?;
    let mut log_factorials = vec![0.0];
    (1..=draws).for_each(|n| log_factorials.push(log_factorials[n as usize - 1] + f64::from(n).ln()));
    let last = law.iter().rposition(|&share| share > 0.0).unwrap_or(0);
    let mut partial = vec![(Vec::new(), draws, log_factorials[draws as usize])];
    for (pattern, &share) in law.iter().enumerate() {
        let mut longer = Vec::new();
        for (counts, left, log) in partial {
            for count in if pattern == last { left } else { 0 }..=if share > 0.0 { left } else { 0 } {
                let own = if count > 0 {
                    f64::from(count) * share.ln() - log_factorials[count as usize]
                } else {
                    0.0
                };
                longer.push(([&counts[..], &[count]].concat(), left - count, log + own));
            }
            within_limit(longer.len() * law.len().div_ceil(64))?;
        }
        partial = longer;
    }
    Ok(partial.into_iter().map(|(counts, _, log)| (counts, log.exp())).collect())
}
