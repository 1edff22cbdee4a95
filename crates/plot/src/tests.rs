//! Pictures of awkward data.

use crate::svg::Label;
use crate::{Axis, Chart, Heat, Mark, Pen, Ramp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn awkward() -> impl Strategy<Value = f64> {
    prop_oneof![proptest::num::f64::ANY, -2.0..2.0, Just(1.0), Just(1.0 + f64::EPSILON), Just(f64::NAN)]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_numbers_give_a_small_finite_picture(
        points in proptest::collection::vec((awkward(), awkward()), 0..5),
        log: bool,
    ) {
        let axis = || if log { Axis::log("x") } else { Axis::linear("x") };
        let mut chart = Chart::new(axis(), axis());
        chart.add(Pen::BLUE, Mark::Bars(points.windows(2).map(|pair| [pair[0], pair[1]]).collect()));
        chart.add(Pen::BLUE, Mark::Band(points.iter().map(|&(x, y)| (x, y, x)).collect()));
        for &(x, y) in &points {
            chart.add(Pen::GREY, Mark::HorizontalLine(y)).add(Pen::GREY, Mark::Before(x));
        }
        let values = points.iter().map(|point| point.1).collect();
        let heat = Heat { xs: vec![1.0, 2.0], ys: vec![1.0, 3.0], values, scale: axis(), ramp: Ramp::Signed };
        chart.add(Pen::RED, Mark::Line(points.clone())).add(Pen::RED, Mark::Dots(points));
        for svg in [chart.svg(), Chart::heat(axis(), axis(), heat).svg()] {
            assert!(svg.len() < 20_000 && !svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }

    #[test]
    fn a_value_is_drawn_at_the_tick_that_names_it(low in -50.0..50.0f64, width in 0.01..1e3f64) {
        let axis = Axis::linear("x");
        let scale = axis.fit([low, low + width].into_iter(), 0.0).across(100.0, 500.0);
        let ticks = crate::ticks::linear(low, low + width, 9, 0.0);
        assert!(ticks.len() >= 3);
        for (value, label) in ticks {
            let named: f64 = label.replace('−', "-").parse().unwrap();
            assert!((scale.place(value) - (100.0 + 400.0 * (named - low) / width)).abs() < 1e-3);
        }
    }
}

#[test]
fn text_stays_text() {
    let mut chart = Chart::new(Axis::linear("<b>&\"\u{1b}"), Axis::names("", ["</svg>"]));
    let svg = chart.named("<script>", Pen::BLUE, Mark::Dots(vec![(0.0, 0.0)])).svg();
    for escaped in ["&lt;b&gt;&amp;&quot;\u{fffd}", "&lt;/svg&gt;", "&lt;script&gt;"] {
        assert!(svg.contains(escaped), "{svg}");
    }
}

#[test]
fn a_long_name_keeps_both_its_ends() {
    let label = Label::new(&format!("first{}last", "x".repeat(1000)), 150.0);
    let text = label.at(0.0, 0.0, "start").into_string();
    assert!(label.width() <= 150.0 && text.contains(">first") && text.contains("last<"), "{text}");
}

#[test]
fn every_column_keeps_its_long_name() {
    let names: Vec<_> = (0..15).map(|at| format!("hidden neuron {at}")).collect();
    let svg = Chart::new(Axis::names("to", &names), Axis::linear("y")).svg();
    assert!(names.iter().all(|name| svg.contains(&format!(">{name}<"))), "{svg}");
}
