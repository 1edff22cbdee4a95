//! A spike raster, and potentials against time.

use super::{Figure, Report, some_of};
use crate::columns;
use spikewalk_plot::{Axis, Chart, Mark, Pen, Point};
use spikewalk_study::text::{printable, rounded};
use spikewalk_study::{Change, Trace};
use std::collections::HashMap;

/// The most rows of a raster.
const NEURONS: usize = 100;
/// The pictures end when one neuron has changed this often, as a screen could not show more.
const CHANGES: usize = 1500;
/// They also end at this many spikes in all.
const SPIKES: usize = 10_000;

/// The beginning of a trace, as much as a picture can show. Its memory is bounded.
#[derive(Debug, Clone)]
pub struct Excerpt {
    seed: u64,
    /// How many neurons the trace follows.
    followed: usize,
    tracks: Vec<Track>,
    places: HashMap<String, usize>,
    /// The time and the track of each spike that is shown.
    spikes: Vec<Point>,
    /// The times that the trace was to cover.
    span: (f64, f64),
    /// The time of the first change that was not kept.
    full_at: Option<f64>,
    /// The time of the last change, if the trace stopped early.
    stopped_at: Option<f64>,
    latest: f64,
    spikes_only: bool,
}

#[derive(Debug, Clone, Default)]
struct Track {
    name: String,
    /// The changes that are shown.
    potentials: Vec<Point>,
    /// The spikes of the whole trace.
    spikes: u64,
}

impl Excerpt {
    /// An empty excerpt, which is to [`see`](Excerpt::see) each change of this trace.
    pub fn new(trace: &Trace) -> Self {
        let (names, options) = (|| trace.names().take(NEURONS).map(String::from), trace.options());
        Self {
            seed: trace.seed(),
            followed: trace.names().len(),
            tracks: names().map(|name| Track { name, ..Track::default() }).collect(),
            places: names().zip(0..).collect(),
            spikes: Vec::new(),
            span: (options.warmup, options.warmup + options.time),
            full_at: None,
            stopped_at: None,
            latest: options.warmup,
            spikes_only: options.spikes_only,
        }
    }

    /// Takes the next change.
    pub fn see(&mut self, change: &Change) {
        self.latest = change.time;
        let Some(&place) = self.places.get(change.name) else { return };
        let (track, is_spike) = (&mut self.tracks[place], change.event == "spike");
        track.spikes += u64::from(is_spike);
        if track.potentials.len() == CHANGES || self.spikes.len() == SPIKES {
            self.full_at.get_or_insert(change.time);
        }
        if self.full_at.is_none() {
            track.potentials.push((change.time, change.potential as f64));
            self.spikes.extend(is_spike.then_some((change.time, place as f64)));
        }
    }

    /// Notes that the trace stopped before its end, so that the rest is not drawn as silence.
    pub fn cut_short(&mut self) {
        self.stopped_at = Some(self.latest);
    }

    /// The time up to which the trace ran.
    fn end(&self) -> f64 {
        self.stopped_at.unwrap_or(self.span.1)
    }

    /// The time up to which it is drawn.
    fn shown(&self) -> f64 {
        self.full_at.unwrap_or(self.end())
    }

    fn chart(&self, y: Axis) -> Chart {
        Chart::new(Axis::linear("model time").including(self.span.0).including(self.shown()), y).wide()
    }

    fn raster(&self) -> Figure {
        let mut chart =
            self.chart(Axis::names("neuron", self.tracks.iter().map(|track| printable(&track.name))));
        chart.add(Pen::BLACK, Mark::Ticks(self.spikes.clone()));
        let caption =
            format!("Each stroke is a spike.{}", some_of(self.tracks.len(), self.followed, "neurons"));
        Figure::new("raster", "Spikes", caption, chart.svg())
    }

    fn potential(&self, place: usize) -> Figure {
        let Track { name, potentials, .. } = &self.tracks[place];
        let last = potentials.last().map(|change| (self.shown(), change.1));
        let mut chart = self.chart(Axis::whole("potential").including(0.0)).low();
        chart.add(Pen::nth(place), Mark::Steps(potentials.iter().copied().chain(last).collect()));
        Figure::new(format!("potential-{}", place + 1), format!("Potential of {name}"), "", chart.svg())
    }

    fn table(&self) -> String {
        let [from, to] = [self.span.0, self.end()].map(|time| rounded(time, 6));
        let rows = self.tracks.iter().map(|track| vec![track.name.clone(), track.spikes.to_string()]);
        let counts = columns(&["name", "spikes"], |column| column > 0, rows);
        format!("{counts}\n\nrun: seed {}, from time {from} to {to}", self.seed)
    }
}

impl Report {
    /// The report of a trace.
    pub fn of_trace(excerpt: &Excerpt) -> Self {
        let drawn = if excerpt.spikes_only { 0 } else { excerpt.tracks.len().min(Pen::COUNT) };
        let potentials = (0..drawn).map(|place| excerpt.potential(place));
        let stopped =
            excerpt.stopped_at.map(|time| format!("the trace was stopped at time {}", rounded(time, 6)));
        let full = excerpt.full_at.map(|time| {
            format!(
                "the figures end at time {}, as more would not be legible; the CSV goes on",
                rounded(time, 4)
            )
        });
        Self {
            job: "Trace",
            notes: stopped.into_iter().chain(full).collect(),
            figures: std::iter::once(excerpt.raster()).chain(potentials).collect(),
            table: excerpt.table(),
            ..Self::default()
        }
    }
}
