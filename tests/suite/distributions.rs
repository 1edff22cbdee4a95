//! `distribution` against closed forms: potentials, stays, response times and joint laws.

use crate::support::{example, scenario, seeded};
use spikewalk::scenario::By;
use spikewalk::{Control, Distribution, DistributionOptions, DoubtKind, Mark, Settings, Statistic};

fn measure(net: &str, neuron: &str, settings: &Settings) -> Distribution {
    let instance = scenario(&format!("model = 'gelenbe'\n{net}")).build(&[]).unwrap();
    let options = DistributionOptions { neurons: vec![neuron.into()], sojourn: true, ..Default::default() };
    spikewalk::distribution_with(&instance, &options, settings, Control::default()).unwrap()
}

fn brief(seed: u64) -> Settings {
    Settings { time: Some(2e4), ..seeded(seed) }
}

fn find<'a>(found: &'a Distribution, quantity: &str, statistic: &str, at: f64) -> &'a Statistic {
    let is_it = |row: &&Statistic| {
        (row.quantity, row.statistic) == (quantity, statistic) && (row.at == at || row.at.is_nan())
    };
    found.results.iter().find(is_it).unwrap_or_else(|| panic!("no {statistic} of {quantity}"))
}

/// Holds a row's estimate against the truth, to twice its interval.
#[track_caller]
fn assert_near(row: &Statistic, truth: f64) {
    let width = row.high.unwrap() - row.low.unwrap();
    assert!(
        (row.estimate - truth).abs() <= width + 1e-3 * truth && width < 0.5 * truth,
        "{row:?} against {truth}"
    );
}

/// The same, for a row whose theory must be the truth as well.
#[track_caller]
fn assert_both(row: &Statistic, truth: f64) {
    assert!((row.theory.unwrap() / truth - 1.0).abs() < 1e-7, "{row:?} against {truth}");
    assert_near(row, truth);
}

#[test]
fn the_intervals_of_a_queues_stays_cover_the_exponential_law() {
    let (mut covered, mut all) = (0, 0);
    for seed in 0..60 {
        let found = measure(
            "neurons = [{ name = 'a', rate = 2, excitation = 1 }]",
            "a",
            &Settings { time: Some(2e3), ..seeded(seed) },
        );
        for (statistic, at, truth) in
            [("mean", 0.0, 1.0), ("quantile", 0.1, -0.9f64.ln()), ("quantile", 0.9, 10f64.ln())]
        {
            let row = find(&found, "sojourn", statistic, at);
            covered += usize::from((row.low.unwrap()..row.high.unwrap()).contains(&truth));
            all += 1;
        }
    }
    // Three standard errors of the share below 95%.
    assert!(covered as f64 >= 0.89 * all as f64 && covered < all, "{covered} of {all}");
}

#[test]
fn the_choice_of_the_removed_unit_changes_the_law_but_not_the_mean() {
    let net = |removes| {
        format!(
            "neurons = [{{ name = 'a', rate = 1, excitation = 1, inhibition = 0.5, removes = '{removes}' }}]"
        )
    };
    let [oldest, newest, random] =
        ["oldest", "newest", "random"].map(|removes| measure(&net(removes), "a", &brief(1)));
    // q = 2/3, so the mean potential is 2, and by Little's law so is the mean stay.
    [&oldest, &newest, &random]
        .iter()
        .for_each(|found| assert_both(find(found, "sojourn", "mean", 0.0), 2.0));
    assert_both(find(&oldest, "sojourn_fired", "quantile", 0.9), 2.0 * 10f64.ln());
    for (statistic, at) in [("mean", 0.0), ("quantile", 0.1), ("quantile", 0.5), ("quantile", 0.99)] {
        let row = find(&newest, "sojourn_fired", statistic, at);
        assert_near(row, row.theory.unwrap());
    }
    assert!(find(&newest, "sojourn_fired", "mean", 0.0).low > Some(2.1));
}

#[test]
fn a_response_follows_the_unit_along_a_tandem_with_a_fixed_delay() {
    let net = "neurons = [{ name = 'a', rate = 2, excitation = 1 }, { name = 'b', rate = 1.5 }]
               synapses = [{ from = 'a', to = 'b', excite = 1, delay = 4 }]";
    let found = measure(net, "a", &brief(2));
    assert_both(find(&found, "response", "mean", 0.0), 1.0 + 4.0 + 2.0);
    // Exponentials of the rates 1 and 1/2 sum to under t with the chance (1 − e^(−t/2))².
    assert_both(find(&found, "response", "quantile", 0.9), 4.0 - 2.0 * (1.0 - 0.9f64.sqrt()).ln());
}

#[test]
fn a_unit_that_comes_back_is_timed_for_each_visit_and_for_its_whole_life() {
    let net = "neurons = [{ name = 'a', rate = 4, excitation = 1 }]\nsynapses = [{ from = 'a', to = 'a', excite = 0.5 }]";
    let found = measure(net, "a", &brief(3));
    assert_both(find(&found, "sojourn", "quantile", 0.5), 0.5 * 2f64.ln());
    assert_both(find(&found, "response", "mean", 0.0), 1.0);
}

#[test]
fn lost_units_are_counted_apart_and_a_fixed_stay_is_exact() {
    // With room for one unit, Erlang's loss formula holds for any law of firing.
    let net =
        "neurons = [{ name = 'a', rate = 0.8, excitation = 0.4, capacity = 1, firing_intervals = 'fixed' }]";
    let found = measure(net, "a", &brief(4));
    assert_near(find(&found, "sojourn", "loss", 0.0), 1.0 / 3.0);
    assert_near(find(&found, "response", "loss", 0.0), 1.0 / 3.0);
    let median = find(&found, "sojourn", "quantile", 0.5);
    assert!(
        median.low < Some(1.25) && median.high > Some(1.25) && (median.estimate - 1.25).abs() < 1e-3,
        "{median:?}"
    );
}

#[test]
fn an_overloaded_neuron_has_no_stays_and_bounded_memory() {
    let net = "neurons = [{ name = 'a', rate = 9, excitation = 5 }, { name = 'b', rate = 1 }]
               synapses = [{ from = 'a', to = 'b', excite = 1 }]";
    let found = measure(net, "a", &Settings { time: Some(2e5), replicas: Some(1), ..seeded(5) });
    assert_near(find(&found, "sojourn", "mean", 0.0), 0.25);
    assert!(found.results.iter().all(|row| !row.quantity.starts_with("response")));
    assert!(found.notes.iter().any(|note| note.contains("overloaded")), "{:?}", found.notes);
}

#[test]
fn a_neuron_that_never_fires_has_ordinary_intervals() {
    let found = measure(
        "neurons = [{ name = 'store', rate = 0, excitation = 1, inhibition = 2 }]",
        "store",
        &brief(6),
    );
    [1, 3, 5]
        .into_iter()
        .for_each(|level| assert_both(find(&found, "potential", "tail", level.into()), 0.5f64.powi(level)));
}

#[test]
fn one_simulation_meets_the_precision_or_says_why_not() {
    let net = "neurons = [{ name = 'a', rate = 2, excitation = 1 }]";
    let found = measure(net, "a", &Settings { precision: Some(0.002), ..seeded(7) });
    let (excited, run) = (find(&found, "potential", "tail", 1.0), found.run.simulated.as_ref().unwrap());
    let half_width = (excited.high.unwrap() - excited.low.unwrap()) / 2.0;
    assert!(
        run.half_width <= 0.002 && (half_width / run.half_width - 1.0).abs() < 0.05,
        "{excited:?} {run:?}"
    );

    let cut = measure(net, "a", &Settings { precision: Some(0.0002), budget: Some(1e6), ..seeded(7) });
    assert!(cut.doubts.iter().any(|doubt| doubt.kind == DoubtKind::Imprecise));
    assert!(cut.run.simulated.unwrap().events < 1_100_000);
}

#[test]
fn the_joint_law_is_the_product_of_geometric_laws() {
    let options = DistributionOptions { joint: true, ..Default::default() };
    let found = spikewalk::distribution_with(
        &example("mutual-inhibition", &[]),
        &options,
        &brief(8),
        Control::default(),
    )
    .unwrap();
    let (a, b) = (0.430_945_48_f64, 0.380_255_70_f64);
    for (j, k) in [(0, 0), (1, 0), (0, 1), (2, 3)] {
        let row = found.results.iter().find(|row| row.name == format!("a = {j}, b = {k}")).unwrap();
        assert_both(row, (1.0 - a) * a.powi(j) * (1.0 - b) * b.powi(k));
    }
    assert!(spikewalk::Report::of_distribution(&found).figures().iter().any(|figure| figure.name == "joint"));
}

#[test]
fn a_population_pools_the_laws_of_its_members() {
    let net = "model = 'gelenbe'
        neurons = [{ name = 'light', rate = 4, excitation = 1, population = 'pair' },
                   { name = 'heavy', rate = 4, excitation = 3, population = 'pair' },
                   { name = 'lone', rate = 2, excitation = 1 }]";
    let instance = scenario(net).build(&[]).unwrap();
    let settings = Settings { by: Some(By::Population), ..brief(9) };
    let measure = |options| spikewalk::distribution_with(&instance, &options, &settings, Control::default());
    let mut found = measure(DistributionOptions { sojourn: true, ..Default::default() }).unwrap();
    let names: Vec<_> = found.results.chunk_by(|a, b| a.name == b.name).map(|rows| &rows[0].name).collect();
    assert_eq!(names, ["lone", "pair"]);

    found.results.retain(|row| row.name == "pair");
    let tail = |level: f64| (0.25f64.powf(level) + 0.75f64.powf(level)) / 2.0;
    for row in found.results.iter().filter(|row| row.statistic == "tail").take(5) {
        assert_both(row, tail(row.at));
    }
    // The tails at the levels 5 and 6 are 0.119 and 0.089.
    assert_both(find(&found, "potential", "quantile", 0.9), 5.0);
    // One unit in four stays for 1/3 on average, and the others for 1.
    assert_near(find(&found, "sojourn", "mean", 0.0), 0.25 / 3.0 + 0.75);
    assert!(measure(DistributionOptions { joint: true, ..Default::default() }).is_err());
}

#[test]
fn a_far_quantile_that_rests_on_a_few_busy_periods_is_marked() {
    let busy = measure("neurons = [{ name = 'a', rate = 1, excitation = 0.8 }]", "a", &brief(10));
    assert_eq!(find(&busy, "sojourn", "quantile", 0.5).note, None);
    assert_eq!(find(&busy, "sojourn", "quantile", 0.999).note, Some(Mark::TooShort));
    // No unit waits here, so the stays are independent.
    let free = measure(
        "neurons = [{ name = 'a', rate = 1, excitation = 0.8, servers = 'infinite' }]",
        "a",
        &brief(10),
    );
    assert_eq!(find(&free, "sojourn", "quantile", 0.99).note, None);
}
