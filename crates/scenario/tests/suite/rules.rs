//! Populations, and the pairs that each connection rule joins.

use super::*;

/// Each source's targets when a population of `size` is joined to itself.
fn targets(size: u32, rule: &str, seed: u32) -> Vec<Vec<u32>> {
    let net = gelenbe(
        &format!(
            "populations = [{{ name = 'P', size = {size}, rate = 1 }}]
             connections = [{{ from = 'P', to = 'P', rule = '{rule}', excite = 0.6, seed = {seed} }}]"
        ),
        &[],
    );
    let of = |source| {
        let links = synapses(&net, source);
        assert!(links.iter().all(|link| link.1 == 0.6 / links.len() as f64), "the targets split the total");
        links.into_iter().map(|link| link.0).collect()
    };
    (0..size as usize).map(of).collect()
}

/// Pearson's statistic of how often each distance round the population is joined, and the pairs in all.
fn spread(targets: &[Vec<u32>]) -> (f64, f64) {
    let size = targets.len();
    let mut counts = vec![0.0; size];
    for (source, targets) in targets.iter().enumerate() {
        targets.iter().for_each(|&target| counts[(target as usize + size - source) % size] += 1.0);
        assert_eq!(
            targets.iter().collect::<std::collections::HashSet<_>>().len(),
            targets.len(),
            "no pair twice"
        );
    }
    assert_eq!(counts[0], 0.0, "no neuron is joined to itself");
    let total: f64 = counts.iter().sum();
    let mean = total / (size - 1) as f64;
    (counts[1..].iter().map(|count| (count - mean).powi(2) / mean).sum(), total)
}

#[test]
fn fixed_rules_join_their_pairs() {
    assert_eq!(targets(3, "all_to_all", 0), [[1, 2], [0, 2], [0, 1]]);
    assert_eq!(targets(3, "probability(1)", 0), [[1, 2], [0, 2], [0, 1]]);
    assert_eq!(targets(2, "probability(0)", 0), [[0; 0]; 2]);
    assert_eq!(targets(3, "one_to_one", 0), [[0], [1], [2]]);
    assert_eq!(targets(4, "ring(2)", 0), [[1, 2], [2, 3], [3, 0], [0, 1]]);
}

#[test]
fn random_rules_favour_no_pair() {
    for (rule, slack) in
        [("fan_out(20)", 0.0), ("fan_in(20)", 0.0), ("probability(0.05)", 5.0 * 7619f64.sqrt())]
    {
        let (statistic, total) = spread(&targets(401, rule, 1));
        // With one pair in 20 joined, the statistic has mean 0.95 × 399 and a deviation of 27.
        assert!(
            (statistic - 379.0).abs() < 5.0 * 27.0 && (total - 8020.0).abs() <= slack,
            "{rule}: {statistic}, {total}"
        );
    }
    assert!(targets(50, "fan_out(7)", 1).iter().all(|targets| targets.len() == 7));
    let fan_in = targets(50, "fan_in(7)", 1).concat();
    assert!((0..50).all(|target| fan_in.iter().filter(|&&other| other == target).count() == 7));
}

#[test]
fn the_seed_alone_picks_the_wiring() {
    assert_eq!(targets(30, "fan_out(3)", 5), targets(30, "fan_out(3)", 5));
    assert_ne!(targets(30, "fan_out(3)", 5), targets(30, "fan_out(3)", 6));
}

#[test]
fn a_sparse_rule_skips_the_pairs_that_it_leaves_out() {
    // There are 10¹⁰ pairs, of which about 10⁴ are joined.
    let joined = targets(100_000, "probability(1e-6)", 1).concat().len();
    assert!((9_500..10_500).contains(&joined), "{joined}");
}

#[test]
fn members_follow_the_listed_neurons() {
    let body = r#"
        neurons = [{ name = "hub", rate = 1 }]
        populations = [{ name = "A", size = 2, departure_rate = 1 }, { name = "B", size = "0.1 * 30", rate = 3 }]
        synapses = [{ from = "B[2]", to = "hub", excite = 1 }]
        connections = [{ from = "A", to = "B", rule = "all_to_all", inhibit_rate = 3 }]"#;
    let net = gelenbe(body, &[]);
    assert!(net.names().iter().eq(["hub", "A[0]", "A[1]", "B[0]", "B[1]", "B[2]"]));
    assert_eq!((net.neurons()[2].rate, synapses(&net, 2)), (4.0, vec![(3, -0.25), (4, -0.25), (5, -0.25)]));
    assert_eq!(synapses(&net, 5), [(0, 1.0)]);
}
