//! The whole procedure, on random walks whose means are known exactly.

use rand::RngExt;
use spikewalk_stats::*;

/// A walk on 0, 1, 2, … that steps up with probability `up` and else down, once per unit of time.
struct Walk {
    up: f64,
    start: u32,
}

struct Walker {
    up: f64,
    at: u32,
    generator: Generator,
    steps: u64,
}

impl Simulator for Walk {
    fn layout(&self) -> Layout {
        Layout { channels: 1, state_variables: 1 }
    }

    fn total_rate(&self) -> f64 {
        1.0
    }

    fn episode_area(&self, _: usize) -> f64 {
        1.0
    }

    fn replica(&self, generator: Generator) -> Box<dyn Replica + '_> {
        Box::new(Walker { up: self.up, at: self.start, generator, steps: 0 })
    }
}

impl Replica for Walker {
    fn advance(&mut self, time: f64, tally: &mut Tally, interrupt: &Interrupt) -> Result<(), Halt> {
        interrupt.check()?;
        let (steps, mut sum, mut square) = (time.round().max(1.0), 0.0, 0.0);
        for _ in 0..steps as u64 {
            self.at = (self.at + 2 * u32::from(self.generator.random::<f64>() < self.up)).saturating_sub(1);
            sum += f64::from(self.at);
            square += f64::from(self.at).powi(2);
        }
        self.steps += steps as u64;
        (tally.means[0], tally.squares[0]) = (sum / steps, square / steps);
        Ok(())
    }

    fn sample(&mut self, time: f64, values: &mut [f64], interrupt: &Interrupt) -> Result<(), Halt> {
        self.advance(time, &mut Tally { means: vec![0.0], squares: vec![0.0] }, interrupt)?;
        values[0] = f64::from(self.at);
        Ok(())
    }

    fn effort(&self) -> Effort {
        Effort { events: self.steps, steps: self.steps }
    }
}

fn plan(seed: u64, replicas: usize) -> Plan<'static> {
    Plan {
        growth_floor: &|_| 30.0,
        goal: &|measurement| vec![criteria::precision(measurement.estimate(0).half_width(), 0.1)],
        ..Plan::new(replicas, Seed::new(seed, 0), 2e7)
    }
}

fn is_unmet(measurement: &Measurement, criterion: Criterion) -> bool {
    measurement.unmet().iter().any(|demand| demand.criterion == criterion)
}

fn run(up: f64, start: u32, plan: &Plan) -> Measurement {
    measure(&Walk { up, start }, plan, Control::default()).unwrap()
}

/// The mean of the geometric law with ratio 0.4 / 0.6.
const MEAN: f64 = 2.0;

#[test]
fn intervals_cover_the_mean_with_one_replica_or_many() {
    for replicas in [1, 8, 100] {
        let covers = |seed: &u64| {
            let measurement = run(0.4, 0, &plan(*seed, replicas));
            assert!(measurement.settled() && measurement.end == End::Done);
            let (low, high) = measurement.estimate(0).interval(Scale::Positive { skew: 0.0 });
            (low..high).contains(&MEAN)
        };
        // 95% of 300, give or take three standard deviations.
        let covered = (0..300).filter(covers).count();
        assert!((274..=296).contains(&covered), "{covered} of 300 with {replicas} replicas");
    }
}

#[test]
fn the_warm_up_outlasts_a_far_start() {
    let measurement = run(0.4, 10_000, &plan(1, 8));
    assert!(measurement.warmup > 10_000.0 / 0.2 && measurement.settled());
    assert!(measurement.estimate(0).deviation(MEAN, Scale::Linear) < 4.0);
}

#[test]
fn too_short_a_given_warm_up_is_noticed() {
    let plan = Plan { warmup: Some(0.0), time: Some(2e4), ..plan(1, 8) };
    assert!(is_unmet(&run(0.4, 100, &plan), Criterion::Start));
    assert!(run(0.4, 0, &plan).settled());
}

#[test]
fn a_change_that_the_budget_cannot_reach_leaves_the_run_unsettled() {
    let measurement = run(0.4, 0, &Plan { steady_from: 1e15, ..plan(1, 8) });
    assert!(is_unmet(&measurement, Criterion::Schedule) && measurement.end == End::Budget);
}

#[test]
fn growth_is_told_from_a_slow_climb() {
    let unbounded = Plan { goal: &|_| Vec::new(), ..plan(1, 8) };
    let Trend::Growing { slope } = run(0.55, 0, &unbounded).trend(0) else { panic!("no growth seen") };
    assert!((slope - 0.1).abs() < 0.03);
    for replicas in [1, 8, 1000] {
        let critical = run(0.5, 0, &Plan { replicas, ..unbounded });
        assert!(matches!(critical.trend(0), Trend::Level { .. }) && !critical.settled());
        assert!(critical.end == End::Budget && critical.effort.steps <= 20_000_000);
    }
}

#[test]
fn a_run_says_which_criterion_held_it_up() {
    let held_by = |plan: Plan| run(0.4, 0, &plan).held_by.unwrap();
    let bare = Plan::new(8, Seed::new(1, 0), 2e7);
    assert_eq!(held_by(plan(1, 8)), Criterion::Precision);
    assert_eq!(held_by(bare), Criterion::Skew);
    let slow = run(0.48, 0, &Plan { is_skewed: false, ..bare });
    assert_eq!(slow.held_by, Some(Criterion::Samples));
    let circling = &|_: &Measurement| BlindSpots { circling: 1e4, ..BlindSpots::default() };
    assert_eq!(held_by(Plan { blind_spots: circling, ..bare }), Criterion::Circling);
}

#[test]
fn a_run_ends_soon_after_its_goal_is_met() {
    let widths: Vec<f64> = (0..20).map(|seed| run(0.4, 0, &plan(seed, 8)).estimate(0).half_width()).collect();
    assert!(
        widths.iter().all(|&width| width <= 0.1) && widths.iter().sum::<f64>() / 20.0 > 0.095,
        "{widths:?}"
    );
}

#[test]
fn the_warm_up_lasts_until_a_signal_has_passed_through() {
    let slow = &|_: &Measurement| BlindSpots { transit: 1e4, ..BlindSpots::default() };
    let plan = Plan { blind_spots: slow, ..plan(1, 8) };
    assert!((4e4..8e4).contains(&run(0.4, 0, &plan).warmup));
    let short = Plan { warmup: Some(1e3), time: Some(1e4), ..plan };
    assert!(is_unmet(&run(0.4, 0, &short), Criterion::Transit));
}

#[test]
fn only_a_firm_budget_cuts_a_given_time_short() {
    let plan = Plan { time: Some(1e5), budget: 1e5, ..plan(1, 8) };
    assert_eq!(run(0.4, 0, &plan).end, End::Done);
    let cut = run(0.4, 0, &Plan { firm_budget: true, ..plan });
    assert!(cut.end == End::Budget && is_unmet(&cut, Criterion::Time) && cut.effort.steps < 150_000);
}

#[test]
fn a_fixed_time_is_measured_exactly() {
    for time in [3.0, 1234.5, 7e6] {
        let measurement = run(0.4, 0, &Plan { time: Some(time), ..plan(1, 2) });
        assert!((measurement.time() / time - 1.0).abs() < 1e-12);
    }
}

#[test]
fn an_interrupt_keeps_the_batches_so_far() {
    let interrupt = Interrupt::new();
    let progress = |progress: Progress| {
        if progress.events > 5_000_000 {
            interrupt.raise();
        }
    };
    let endless = Plan { time: Some(1e15), ..plan(1, 2) };
    let control = Control { interrupt: &interrupt, progress: &progress };
    let measurement = measure(&Walk { up: 0.4, start: 0 }, &endless, control).unwrap();
    assert_eq!(measurement.end, End::Halted(Halt::Interrupted));
    assert!((measurement.estimate(0).mean - MEAN).abs() < 0.1);
}

#[test]
fn transient_means_follow_the_drift() {
    let walk = Walk { up: 0.4, start: 100 };
    let (times, seed) = (&[10.0, 50.0], Seed::new(1, 0));
    let plan = TransientPlan { times, replicas: 2000, seed, budget: f64::INFINITY, sums: None, joint: &[] };
    let means = transient(&walk, &plan, Control::default()).unwrap();
    for (instant, expected) in [(0, 98.0), (1, 90.0)] {
        let estimate = means.estimate(instant, 0, 1.0);
        assert!(estimate.deviation(expected, Scale::Linear) < 4.0 && estimate.error < 0.2);
    }
    // Each replica takes 50 steps.
    let cut = transient(&walk, &TransientPlan { budget: 1020.0, ..plan }, Control::default()).unwrap();
    assert_eq!((cut.replicas(), cut.halt), (20, Some(Halt::Budget)));

    // Three times a channel less twice the same has the error of one, which only their correlation shows.
    let sums = [vec![(0, 3.0)], vec![(0, 2.0)]];
    let plan = TransientPlan { sums: Some(&sums), joint: &[0, 1], ..plan };
    let difference =
        transient(&walk, &plan, Control::default()).unwrap().combination(1, &[(0, 1.0), (1, -1.0)], 1.0);
    let alone = means.estimate(1, 0, 1.0);
    assert!(
        (difference.mean - alone.mean).abs() < 1e-9 && (difference.error / alone.error - 1.0).abs() < 0.15
    );
}
