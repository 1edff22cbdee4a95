//! The progress of a sweep is stored with its scenario's fingerprint, which must outlive upgrades.
//!
//! The digests below are those that version 0.1.0 wrote. Never change them: if a test here fails, stored
//! sweeps would no longer resume. Between them, the two scenarios use every section of that version.

use super::*;

const GELENBE: &str = r#"
model = "gelenbe"
synapses = "synapses.csv"
edges = "edges.csv"
parameters = { drive = 0.5, twice = "2 * drive" }
limits = { drive = [0, 1] }
run = { precision = 0.01, seed = 18446744073709551615, engine = "Queue" }
sweep = { drive = "0.1:0.4:4" }
defaults = { rate = 2 }
wiring = { from = "Source", to = "Target", weight = "w", share = 0.1, keep = { Type = ["Directed", 7] } }
columns = [{ parameter = "drive", low = 0, high = 1 }]
neurons = [{ name = "a", excitation = "drive", batch = "all" }, { name = 7, polarity = "Negative" }]
populations = [{ name = "P", size = 3, capacity = 4 }]
connections = [{ from = "P", to = "P", rule = "ring(1)", excite = 0.5 }]
triggers = [{ from = "a", to = 7, probability = 0.25 }]
arrivals = [{ to = 7, time = 1e-7 }]
outputs = [{ name = "y", value = "q(a) / twice" }]
points = [{ twice = 0.25 }]
"#;
const SYNAPSES: &str =
    "Trial 3;;;;\r\nTo;From;Excite;Inhibit;Note\r\n7;a;0,4;;\"x\r\ny\"\r\na;7;;1/2;\r\n\"P[0]\";\"a\";20%;;";
const EDGES: &str = ",Source,Target,Type,w,Id\n0,a,007,Directed,2,1.50\n1,é,a,7,-1,x\n";

const EISMAN: &str = r#"
model = "Eisman"
memory = 4
update = "synchronous"
parameters = { x = 2 }
inputs = [{ name = "x", ratio = "x" }]
neurons = [{ name = "a", threshold = 1, block = 1 }, { name = "b", threshold = -0.0 }]
axons = [{ from = "x", to = "a", weight = 1 }, { from = "a", to = "b", weight = -1 }]
"#;

#[test]
fn fingerprints_are_those_of_the_first_release() {
    let files = [("synapses.csv", SYNAPSES), ("edges.csv", EDGES)];
    for (text, released) in
        [(GELENBE, "7ffbc5ea24f0ea4cfe219205237b6273"), (EISMAN, "5337198b87a1bc93db458779a431b0ec")]
    {
        let scenario = load(text, &files).unwrap();
        assert_eq!(scenario.fingerprint(), released);
        assert_eq!(Scenario::unpack(&scenario.pack()).unwrap().fingerprint(), released);
    }
}

#[test]
fn a_later_key_counts_where_it_is_used() {
    let files = [("synapses.csv", SYNAPSES), ("edges.csv", EDGES)];
    let of = |text: &str| load(text, &files).unwrap().fingerprint();
    assert_ne!(of(GELENBE), of(&GELENBE.replace("share =", "undirected = true, share =")));
}
