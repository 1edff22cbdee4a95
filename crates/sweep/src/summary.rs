//! What a sweep comes to: the count of each kind of point, the overall verdict, and how to repeat it.

use crate::FALSE_ALARM_LEVEL;
use crate::pooled::{POOLED_SHARE, Pool};
use crate::scenario::Axis;
use crate::{Mark, Mode, Settings, Verdict};
use crate::{point::SweepPoint, space::Shard, sweep::Sweep};
use serde::Serialize;
use spikewalk_study::Finding;
use spikewalk_study::text::{printable, rounded};
use std::collections::BTreeMap;
use std::time::Instant;

/// The most points whose remarks are repeated in a summary.
const NAMED: usize = 5;

/// How many points there are of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct SweepCounts {
    /// All that were done.
    pub done: u64,
    /// Those with this verdict.
    pub agree: u64,
    /// Those with this verdict.
    pub disagree: u64,
    /// Those with this verdict.
    pub inconclusive: u64,
    /// Those without results.
    pub invalid: u64,
    /// Those with a saturated neuron, whatever their verdict.
    pub saturated: u64,
}

/// All that is needed to repeat a sweep of the same scenario and table of points.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SweepRecord {
    /// The version of this program.
    pub version: &'static str,
    /// How many of the points each other version made, before this one resumed the sweep.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub other_versions: BTreeMap<String, u64>,
    /// What was done at each point.
    pub mode: Mode,
    /// The seed of all random streams; `None` if there were none.
    pub seed: Option<u64>,
    /// The settings that took precedence over the scenario's.
    #[serde(serialize_with = "spikewalk_study::without_nulls")]
    pub settings: Settings,
    /// The parameters that were overridden at every point.
    pub set: BTreeMap<String, f64>,
    /// The swept parameters, in the order of their columns.
    pub swept: Vec<String>,
    /// The axes of the grid.
    pub axes: Vec<Axis>,
    /// The part that was done.
    pub shard: Option<Shard>,
    /// The number of points in that part.
    pub points: u64,
    /// The events of all those points.
    pub events: u64,
}

impl SweepRecord {
    fn version_notes(&self) -> Vec<String> {
        let note = |(version, count)| {
            format!(
                "spikewalk {version} made {count} of the points; they were kept because they agreed or needed no verdict"
            )
        };
        self.other_versions.iter().map(note).collect()
    }
}

/// Whatever depends on the machine, or on how often the sweep was stopped.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct SweepTiming {
    /// The time since it was last started.
    pub seconds: f64,
    /// The points that were taken from kept progress.
    pub resumed_points: u64,
    /// The records of that progress which were damaged, and so not used.
    pub damaged_records: u64,
}

/// A sweep's result, apart from its rows.
#[derive(Debug, Clone, Serialize)]
pub struct SweepSummary {
    /// The verdict on all points together. It is "agree" only if every one agrees, and they
    /// share no error.
    pub verdict: Option<Verdict>,
    /// The grounds for it, or what became of the points, in a sentence.
    pub reason: String,
    /// The rows in which the points share an error, worst first.
    pub findings: Vec<Finding>,
    /// The remarks on the first few points that disagree, and then on others.
    pub notes: Vec<String>,
    /// The points of each kind.
    pub counts: SweepCounts,
    /// How to repeat the sweep.
    pub run: SweepRecord,
    /// How long it took.
    pub timing: SweepTiming,
    /// Whether it was stopped before its last point.
    pub interrupted: bool,
    /// The urgency of each note.
    #[serde(skip)]
    ranks: Vec<u8>,
    #[serde(skip)]
    pool: Pool,
    #[serde(skip)]
    start: Instant,
}

impl SweepSummary {
    /// The summary of a sweep before any of its points is counted.
    pub fn new(sweep: &Sweep) -> Self {
        let (plan, points) = (&sweep.plan, sweep.points());
        let run = SweepRecord {
            version: crate::VERSION,
            other_versions: BTreeMap::new(),
            mode: plan.mode,
            seed: plan.settings.seed.filter(|_| plan.mode != Mode::Solve),
            settings: plan.settings.clone(),
            set: plan.overrides.iter().cloned().collect(),
            swept: plan.swept.clone(),
            axes: sweep.axes().to_vec(),
            shard: sweep.shard,
            points: points.end - points.start,
            events: 0,
        };
        let (reason, notes, counts, timing, ranks) = Default::default();
        Self {
            verdict: None,
            reason,
            notes,
            counts,
            run,
            timing,
            interrupted: false,
            ranks,
            findings: Vec::new(),
            pool: Pool::default(),
            start: sweep.start,
        }
    }

    /// Counts the next point.
    pub fn count(&mut self, point: &SweepPoint) {
        self.pool.add(point);
        let counts = &mut self.counts;
        counts.done += 1;
        counts.saturated += u64::from(point.rows().any(|row| row.note == Some(Mark::Saturated)));
        self.run.events = self.run.events.saturating_add(point.events);
        let (rank, count) = match point.verdict {
            Some(Verdict::Disagree) => (0, Some(&mut counts.disagree)),
            None if point.is_invalid() => (1, Some(&mut counts.invalid)),
            Some(Verdict::Inconclusive) => (2, Some(&mut counts.inconclusive)),
            Some(Verdict::Agree) => (3, Some(&mut counts.agree)),
            None => (3, None),
        };
        count.into_iter().for_each(|count| *count += 1);
        let at = self.ranks.partition_point(|&other| other <= rank);
        if let Some(remark) = point.remark.as_ref().filter(|_| at < NAMED) {
            let values = self
                .run
                .swept
                .iter()
                .zip(&point.values)
                .map(|(name, value)| format!("{name} = {}", rounded(*value, 7)));
            self.notes.insert(at, format!("at {}: {remark}", values.collect::<Vec<_>>().join(", ")));
            self.ranks.insert(at, rank);
            self.notes.truncate(NAMED);
            self.ranks.truncate(NAMED);
        }
    }

    /// Gives the verdict on the points that were counted. Each was tested at its share of the sweep's
    /// false-alarm level (Bonferroni), so the worst of their verdicts and the pooled one is the sweep's.
    #[must_use]
    pub fn conclude(mut self) -> Self {
        let (SweepCounts { done, agree, disagree, inconclusive, invalid, saturated }, all) =
            (self.counts, self.run.points);
        self.interrupted = done < all;
        self.findings = std::mem::take(&mut self.pool).findings(FALSE_ALARM_LEVEL * POOLED_SHARE);
        self.verdict = (self.run.mode == Mode::Validate && all > 0).then_some(
            match (disagree + self.findings.len() as u64, agree == all) {
                (1.., _) => Verdict::Disagree,
                (0, true) => Verdict::Agree,
                (0, false) => Verdict::Inconclusive,
            },
        );
        let kinds = [
            (agree, "agree"),
            (disagree, "disagree"),
            (inconclusive, "inconclusive"),
            (invalid, "invalid"),
            (all - done, "not done"),
        ];
        let kinds = kinds.iter().filter(|kind| kind.0 > 0).map(|(count, word)| format!(", {count} {word}"));
        self.reason = format!("{all} point{}{}", if all == 1 { "" } else { "s" }, kinds.collect::<String>());
        if saturated > 0 {
            self.reason += &format!(" ({saturated} with a saturated neuron)");
        }
        self.notes.extend(self.run.version_notes());
        if !self.findings.is_empty() {
            self.reason += "; together the points differ from the theory by more than chance explains";
        }
        self.timing.seconds = self.start.elapsed().as_secs_f64();
        self
    }

    /// Ends a sweep that wrote nothing, because it was interrupted; `kept` says how to go on.
    #[must_use]
    pub fn suspend(self, kept: String) -> Self {
        Self { reason: kept, notes: self.run.version_notes(), interrupted: true, ..self }
    }

    /// Why the sweep has failed as a whole, which it has if none of its points is valid.
    pub fn failure(&self) -> Option<String> {
        let SweepCounts { invalid, done, .. } = self.counts;
        let first = self.notes.first().filter(|_| invalid > 0 && invalid == done);
        first.map(|note| format!("no point is valid; {note}"))
    }

    /// The lines under the table.
    pub fn remarks(&self) -> Vec<String> {
        let Self { run, timing, .. } = self;
        let mut lines: Vec<_> = run.seed.iter().map(|seed| format!("run: seed {seed}")).collect();
        if timing.resumed_points > 0 {
            lines.push(format!("note: {} points were resumed from kept progress", timing.resumed_points));
        }
        if timing.damaged_records > 0 {
            lines.push(format!("note: {} damaged records of progress were not used", timing.damaged_records));
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {}", printable(note))));
        let word = if self.interrupted { "interrupted" } else { self.verdict.map_or("done", Verdict::word) };
        lines.push(format!("{word}: {}", self.reason));
        lines.extend(self.findings.iter().map(|finding| printable(&format!("  {finding}"))));
        lines
    }
}
