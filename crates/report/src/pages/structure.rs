//! The reports of `inspect` and `compile`, which show how a net is built.

use super::{Figure, Report, net};
use spikewalk_plot::{Axis, Chart, Mark, Pen};
use spikewalk_scenario::Instance;
use spikewalk_study::Inspection;
use spikewalk_study::text::rounded;
use spikewalk_synthesis::compile::Compiled;

/// The most bars of layers. In a deeper net, each bar counts several.
const BARS: usize = 100;

impl Report {
    /// The report of an inspection of this instance.
    pub fn of_inspection(inspection: &Inspection, instance: &Instance) -> Self {
        let Inspection { neurons, connections, recurrent, .. } = inspection;
        let kind = if *recurrent { "recurrent" } else { "feed-forward" };
        Self {
            headline: Some(format!("a {kind} net; neurons: {neurons}, connections: {connections}")),
            parameters: instance.parameters.clone(),
            figures: net::figure(&instance.network, None).into_iter().chain(layers(inspection)).collect(),
            ..Self::new("Structure", inspection)
        }
    }

    /// The report of a compiled net.
    pub fn of_compiled(net: &Compiled) -> Self {
        let at = if net.variables.is_empty() { "" } else { " at the default parameters" };
        let (quantity, value) = (net.quantity.name(), rounded(net.value, 10));
        let claim =
            if net.settling_time.is_finite() { "settles on" } else { "does not reach its equilibrium at" };
        Self {
            headline: Some(format!("the {quantity} of the result {claim} {value}{at}")),
            notes: net.notes.clone(),
            figures: net::of_document(&net.document).into_iter().collect(),
            ..Self::new("Compilation", net)
        }
    }
}

fn layers(inspection: &Inspection) -> Option<Figure> {
    if inspection.layers < 2 {
        return None;
    }
    let each = inspection.layers.div_ceil(BARS);
    // The neurons outside loops, and those in them.
    let mut counts = vec![[0.0; 2]; inspection.layers.div_ceil(each)];
    for section in &inspection.sections {
        counts[(section.layer - 1) / each][usize::from(section.recurrent)] += section.neurons.len() as f64;
    }
    let bars = |span: fn([f64; 2]) -> (f64, f64)| {
        let spans = counts.iter().map(|&count| span(count)).enumerate().filter(|(_, span)| span.1 > span.0);
        let edge = |bar: usize| (bar * each) as f64 + 0.5;
        Mark::Boxes(spans.map(|(bar, (low, high))| [(edge(bar), low), (edge(bar + 1), high)]).collect())
    };
    let mut chart = Chart::new(Axis::whole("layer"), Axis::whole("neurons"));
    chart.named("in no loop", Pen::BLUE, bars(|[plain, _]| (0.0, plain)));
    chart.named("in a loop", Pen::nth(4), bars(|[plain, looped]| (plain, plain + looped)));
    let caption = "Neurons that all reach one another form a section. Its layer is the most sections on a path \
                   that ends with it.";
    Some(Figure::new("layers", "Neurons by layer", caption, chart.svg()))
}
