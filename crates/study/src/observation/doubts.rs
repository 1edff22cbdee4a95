//! What is wrong with a finished run, and what would mend it.

use super::precision::relative_precision;
use super::{Evidence, Goal, Width};
use crate::text::{quoted, rounded};
use crate::{Amount, Doubt, DoubtKind, Remedy};
use spikewalk_model::Reading;
use spikewalk_stats::{Criterion, Demand, End, Halt, Measurement, Necessity, Transient, criteria};

/// A run that still shows its start is advised to last at least so many times as long.
const OUTLASTS_START: f64 = 4.0;

/// What in a net makes a criterion hard to meet. Only the model can say.
#[derive(Debug, Clone)]
pub(crate) struct Hindrance {
    pub(crate) criterion: Criterion,
    /// It is a clause that can stand alone.
    pub(crate) cause: String,
    /// Whether no amount of work can overcome it.
    pub(crate) is_final: bool,
}

/// All that the doubts about a run depend on.
pub(super) struct Review<'a> {
    pub(super) goal: &'a Goal<'a>,
    pub(super) width: Width,
    /// The readings that fall short of their relative precision, the worst first.
    pub(super) unresolved: &'a [Reading],
    pub(super) hindrances: &'a [Hindrance],
    /// Whether a stretch of time was measured for its own sake, so that nothing had to settle.
    pub(super) is_window: bool,
}

/// A setting that is `factor` times as large as `base`, with a margin for the noise in that factor.
fn raised(setting: Amount, base: f64, factor: f64) -> Remedy {
    Remedy::set(setting, (1.3 * factor).clamp(1.5, 1e12) * base)
}

impl Review<'_> {
    /// The doubts that the statistics raise, whatever the model. They share a remedy that mends them all.
    pub(super) fn doubts(&self, evidence: &Evidence) -> Vec<Doubt> {
        let (unsettled, cut_short, remedy) = match evidence {
            Evidence::Steady { measurement, budget } => {
                let is_cut = measurement.unmet().iter().any(|demand| demand.criterion == Criterion::Time);
                let cut = (is_cut && measurement.end == End::Budget).then(|| {
                    format!(
                        "the budget ran out at time {}",
                        rounded(measurement.warmup + measurement.time(), 3)
                    )
                });
                (self.why_unsettled(measurement), cut, self.remedy(measurement, *budget))
            }
            Evidence::Transient { means, budget, .. } => {
                let count = means.replicas();
                let too_few = criteria::replicas(count).is_unmet();
                let is_cut = self.goal.settings.replicas.is_some() && means.halt == Some(Halt::Budget);
                (
                    too_few.then(|| format!("{count} replicas are too few for a test")).into_iter().collect(),
                    is_cut.then(|| format!("the budget ran out after {count} replicas")),
                    self.transient_remedy(means, *budget),
                )
            }
        };
        let is_stopped = evidence.halt().is_some();
        let is_final = self.hindrances.iter().any(|hindrance| hindrance.is_final);
        let remedy = Some(remedy).filter(|_| !is_stopped && !is_final);
        let doubt = |kind| {
            let remedy = remedy.clone();
            move |cause: String| Doubt::new(kind, cause, remedy.clone())
        };
        let mut doubts: Vec<_> = unsettled.into_iter().map(doubt(DoubtKind::Unsettled)).collect();
        doubts.extend(cut_short.map(doubt(DoubtKind::Stopped)));
        doubts.extend(self.why_imprecise().into_iter().map(doubt(DoubtKind::Imprecise)));
        doubts.extend(is_stopped.then(|| Doubt::new(DoubtKind::Stopped, "the run was stopped early", None)));
        doubts
    }

    fn hindrance(&self, criterion: Criterion) -> Option<&str> {
        self.hindrances.iter().find(|hindrance| hindrance.criterion == criterion).map(|found| &*found.cause)
    }

    fn why_imprecise(&self) -> Vec<String> {
        let (goal, width) = (self.goal, self.width);
        let too_wide = |what: &str, reached: f64, asked: f64| {
            (reached > asked)
                .then(|| format!("the widest interval of {what} is ±{}, not ±{asked}", rounded(reached, 2)))
        };
        let because =
            self.hindrance(Criterion::Precision).map(|cause| format!(": {cause}")).unwrap_or_default();
        let primary = too_wide(goal.index.primary.name(), width.primary, goal.precision);
        let output =
            goal.settings.output_precision.and_then(|asked| too_wide("an output", width.output, asked));
        primary.map(|cause| cause + &because).into_iter().chain(output).chain(self.why_unresolved()).collect()
    }

    fn why_unresolved(&self) -> Option<String> {
        let (&Reading { quantity, neuron }, others) = self.unresolved.split_first()?;
        let percent = rounded(100.0 * relative_precision(self.goal, quantity), 3);
        let rest = if others.is_empty() { String::new() } else { format!(", nor are {} more", others.len()) };
        Some(format!(
            "{quantity}({}) is not resolved to ±{percent}% of its value{rest}",
            self.goal.index.name(neuron)
        ))
    }

    /// One sentence for each way in which a run is too short. Criteria that fail for the same reason share one.
    fn why_unsettled(&self, measurement: &Measurement) -> Vec<String> {
        if self.is_window {
            return Vec::new();
        }
        if let Some(last) = self.hindrances.iter().find(|hindrance| hindrance.is_final) {
            return vec![last.cause.clone()];
        }
        let is_unmet = |criterion| measurement.unmet().iter().any(|demand| demand.criterion == criterion);
        let mut causes = Vec::new();
        if is_unmet(Criterion::Schedule) {
            causes.push("the warm-up ends before the last step of a schedule, the first cycle or the longest delay is over".into());
        }
        let slow_part = self.hindrance(Criterion::Circling).or(self.hindrance(Criterion::Transit));
        let is_slow = [Criterion::Samples, Criterion::Circling, Criterion::Transit].into_iter().any(is_unmet);
        if let Some(cause) = slow_part.filter(|_| is_slow) {
            causes.push(format!("the run is too short for the net to settle: {cause}"));
        } else if is_slow {
            let slowest = self.slowest(measurement);
            causes.push(format!(
                "the run is too short for the net to settle{slowest}, so its intervals may be too narrow"
            ));
        } else if is_unmet(Criterion::Start) {
            causes.push("the run still shows its initial state".into());
        }
        causes.extend(self.hindrance(Criterion::RareIntervals).map(String::from));
        if is_unmet(Criterion::Replicas) {
            let because =
                self.hindrance(Criterion::Replicas).map(|cause| format!(": {cause}")).unwrap_or_default();
            causes.push(format!(
                "{} replicas are too few, since each is a single sample{because}",
                measurement.replicas()
            ));
        }
        causes
    }

    fn slowest(&self, measurement: &Measurement) -> String {
        let names = self.goal.instance.network.names();
        match measurement.slowest() {
            Some(at) if at < names.len() => format!(" ({} is the slowest neuron)", quoted(&names[at])),
            Some(_) => " (the spikes in flight are its slowest part)".into(),
            None => String::new(),
        }
    }

    /// The setting that gives a steady-state run as much more as it needs.
    fn remedy(&self, measurement: &Measurement, budget: f64) -> Remedy {
        let settings = &self.goal.settings;
        let factor_of = |wanted: &dyn Fn(Criterion) -> bool| {
            let unmet = measurement.unmet().iter().filter(|demand| wanted(demand.criterion));
            unmet.map(|demand: &Demand| demand.factor).fold(0.0, f64::max)
        };
        // An automatic warm-up mends the start with far less work than measuring for longer would.
        let is_of_the_start = |criterion| matches!(criterion, Criterion::Start | Criterion::Schedule);
        let is_essential = |criterion: Criterion| match criterion {
            // A run that has not settled has too few samples to judge its power by.
            Criterion::Power => measurement.settled(),
            _ => criterion.necessity() != Necessity::Refinement && !is_of_the_start(criterion),
        };
        let (factor, is_cold) = (factor_of(&is_essential), factor_of(&is_of_the_start) > 1.0);
        let steps = measurement.effort.steps as f64;
        // A run that gave up early has not used its budget.
        let larger_budget = |factor: f64| raised(Amount::Budget, budget, factor * steps / budget);
        let is_short_of_time =
            factor_of(&|criterion| matches!(criterion, Criterion::Samples | Criterion::Circling)) > 1.0;

        if factor_of(&|criterion| criterion == Criterion::Time) > 1.0 {
            let asked = settings.warmup.unwrap_or(measurement.warmup) + settings.time.unwrap_or(0.0);
            larger_budget(asked / (measurement.warmup + measurement.time()))
        } else if self.is_window
            || (self.hindrance(Criterion::Replicas).is_some() && settings.replicas.is_some())
        {
            let shortfall = self.width.shortfall(self.goal);
            let too_few = criteria::replicas(measurement.replicas()).factor;
            raised(Amount::Replicas, measurement.replicas() as f64, shortfall.max(too_few))
        } else if settings.warmup.is_some() && is_cold && !is_short_of_time {
            Remedy::Automate { setting: Amount::Warmup }
        } else {
            // The schedule's demand is for a hundred times the wait, and a warm-up needs only a few times that.
            let for_the_start = factor_of(&|criterion| criterion == Criterion::Schedule) / 25.0;
            let factor = factor.max(if is_cold { for_the_start.max(OUTLASTS_START) } else { 0.0 });
            // A given time also bounds the warm-up. A run that just meets the transit time would still show its start.
            let past_the_transit = OUTLASTS_START * factor_of(&|criterion| criterion == Criterion::Transit);
            match settings.time {
                Some(time) => raised(Amount::Time, time, factor.max(past_the_transit)),
                None => larger_budget(factor),
            }
        }
    }

    fn transient_remedy(&self, means: &Transient, budget: f64) -> Remedy {
        let replicas = means.replicas() as f64;
        let factor = self.width.shortfall(self.goal).max(criteria::replicas(means.replicas()).factor);
        match means.halt {
            Some(Halt::Budget) => {
                raised(Amount::Budget, budget, factor.max(self.goal.replicas as f64 / replicas))
            }
            _ => raised(Amount::Replicas, replicas, factor),
        }
    }
}
