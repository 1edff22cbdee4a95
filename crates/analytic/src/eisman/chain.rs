//! The exact Markov chain of a small net at a fixed memory.

use super::equation::Equations;
use super::field::Field;
use super::level::Level;
use crate::error::{Error, Resource};
use crate::markov::{Chain, MAX_STATES, Transient, Work};
use crate::vector::{add, normalize};
use spikewalk_model::eisman::Update;

/// How often each unit remembers each pattern, laid out like a state of the [`Field`].
type Counts = Vec<u32>;

/// A net's exact law at a fixed memory. It makes no assumption that the levels are steady or independent.
pub struct MemoryChain {
    chain: Chain,
    start: Vec<f64>,
    /// For each state, each neuron's shares of zeros and of ones in turn.
    levels: Vec<Vec<f64>>,
}

impl MemoryChain {
    /// Lists the states that the net can reach. At time 0 every remembered output is an independent draw.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past [`MAX_STATES`].
    pub fn new(equations: &Equations, memory: u32) -> Result<Self, Error> {
        let (field, net) = (Field::new(equations), equations.net());
        let initial = field.independent(|neuron| net.parts().neurons[neuron].initial);
        let start = jointly(field.classes().map(|unit| multinomial(&initial[field.span(unit)], memory)))?;
        let shares =
            |counts: &Counts| counts.iter().map(|&n| f64::from(n) / f64::from(memory)).collect::<Vec<_>>();
        let mut failure = None;
        let (chain, states) = Chain::explore(
            start.iter().map(|s| s.0.clone()),
            MAX_STATES,
            &mut Work::default(),
            |counts, moves| {
                if failure.is_some() {
                    return;
                }
                let state = shares(counts);
                let after =
                    |unit| readjustments(&counts[field.span(unit)], &field.respond(unit, &state), memory);
                if net.parts().update == Update::Synchronous {
                    jointly(field.classes().map(|unit| Ok(after(unit))))
                        .map_or_else(|e| failure = Some(e), |all| moves.extend(all));
                    return;
                }
                for unit in field.classes() {
                    let span = field.span(unit);
                    let whole = |own: Counts| [&counts[..span.start], &own, &counts[span.end..]].concat();
                    moves.extend(after(unit).into_iter().map(|(own, chance)| (whole(own), chance)));
                }
            },
        )?;
        let levels = |counts| field.marginals(&shares(counts)).into_flattened();
        let (start, levels) =
            (start.iter().map(|state| state.1).collect(), states.iter().map(levels).collect());
        failure.map_or(Ok(Self { chain, start, levels }), Err)
    }

    /// Each neuron's long-run frequency, averaged over the ways in which the net may end.
    ///
    /// # Errors
    /// As for [`Chain::stationary`].
    pub fn stationary(&self) -> Result<Vec<f64>, Error> {
        let means = |law: &[f64]| self.shares(law);
        let law = self.chain.stationary(&self.start, &means, &mut Work::default())?.law;
        Ok(self.shares(&law).chunks(2).map(|shares| shares[1].min(1.0)).collect())
    }

    /// Each neuron's mean level at each of the rising `times`.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the work runs out.
    pub fn transient(&self, times: &[f64]) -> Result<Vec<Vec<Level>>, Error> {
        let mut work = Work::default();
        let (mut levels, mut finer) = self.follow(times, Transient::TOLERANCE, &mut work)?;
        // If the work runs out on a finer attempt, the levels so far stand, with their errors.
        while let Some(Ok(attempt)) = finer.map(|tolerance| self.follow(times, tolerance, &mut work)) {
            (levels, finer) = attempt;
        }
        Ok(levels)
    }

    /// The levels at the `times`, and a smaller tolerance if some share is too small for this one.
    fn follow(
        &self,
        times: &[f64],
        tolerance: f64,
        work: &mut Work,
    ) -> Result<(Vec<Vec<Level>>, Option<f64>), Error> {
        let (mut now, mut time) = (Transient::new(self.start.clone(), tolerance), 0.0);
        let (mut course, mut finer) = (Vec::with_capacity(times.len()), None);
        for &next in times {
            now.advance(&self.chain, next - std::mem::replace(&mut time, next), work)?;
            let shares = self.shares(&now.law);
            finer = shares.iter().filter_map(|&share| now.tolerance_for(share)).chain(finer).reduce(f64::min);
            let level = |&pair: &[f64; 2]| Level::new(pair, pair.map(|share| now.error(share, 1.0)));
            course.push(shares.as_chunks().0.iter().map(level).collect());
        }
        Ok((course, finer))
    }

    /// Each neuron's mean shares of zeros and of ones in turn.
    fn shares(&self, law: &[f64]) -> Vec<f64> {
        let mut means = vec![0.0; self.levels[0].len()];
        law.iter().zip(&self.levels).for_each(|(&mass, levels)| add(&mut means, mass, levels));
        means.chunks_mut(2).for_each(normalize);
        means
    }
}

fn within_limit(size: usize) -> Result<(), Error> {
    if size > MAX_STATES { Err(Error::too_large(MAX_STATES, Resource::States)) } else { Ok(()) }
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
