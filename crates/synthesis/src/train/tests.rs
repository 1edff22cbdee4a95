//! How training reads a table: what it learns from, what it notes and what it refuses.

use super::{Caveat, Data, Error, Options, Schema, testing::*, train};
use spikewalk_scenario::FrontEnd;

#[test]
fn exclusive_or_is_learnt_from_any_seed() {
    let data = table("x,z,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
    for seed in 0..5 {
        let net = trained(None, &data, &Options { seed: Some(seed), ..learning("y") });
        let written = scenario(&net.document.to_toml());
        for (x, z) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            let (y, load) = answer(&written, &at(x, z));
            assert!((y - f64::from(x != z)).abs() < 0.01 && load <= 0.9, "seed {seed}: {y} at load {load}");
        }
    }
}

#[test]
fn threads_change_nothing() {
    let (data, options) =
        (square(2600, |x, z| (x * z).to_string()), Options { iterations: Some(6), ..learning("y") });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| trained(None, &data, &options).document.to_toml())
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn any_column_name_and_label_will_do() {
    let data = table(
        "size (cm),size_cm,pi,output,blood type,unit,is it?\n1,4,3,1,A+,m,no\n2,5,1,2,A-,m,yes\n3,4,2,1,A+,m,no\n",
    );
    let net = trained(None, &data, &learning("is it?"));
    assert_eq!((net.targets[0].training.accuracy, net.notes.len()), (Some(1.0), 1));
    let written = scenario(&net.document.to_toml());
    let schema = Schema::new(&written, &[]).unwrap();
    let strange = table("size (cm),size_cm,pi,output,blood type\n2,4,2,1,A-\n-1e9,4,2,1,A+\n2,4,2,1,B\n");
    let strange = Data::read(&schema, &strange).unwrap();
    let expected = [None, Some("size (cm)"), Some("blood type")].map(|column| column.map(Caveat::Unfamiliar));
    assert_eq!(strange.caveats(0..3), expected);
    assert!((0..3).all(|row| strange.instance(&written, &[], row).is_ok()));
}

#[test]
fn a_column_that_looks_mistaken_gets_a_note() {
    let mut text = String::from("id,blank,spike,kind,reading,sound,y\n");
    for row in 0..30 {
        let spike = if row == 3 { 9999 } else { row % 7 };
        let (kind, reading) = (["big", "small", "Small."][row % 3], ["low", "low", "4.5"][row % 3]);
        text += &format!("{row},,{spike},{kind},{reading},{},{}\n", row * row, row % 4);
    }
    let options = Options { holdout: Some(0.0), iterations: Some(1), ..learning("y") };
    for (front_end, advice) in
        [(FrontEnd::CommandLine, "with --classes"), (FrontEnd::Python, "with `classes`")]
    {
        let notes = trained(None, &table(&text), &Options { front_end, ..options.clone() }).notes;
        let expected =
            ["counts the rows", "outliers", "\"Small.\" and \"small\"", "mixes", advice, "is constant"];
        assert!(notes.len() >= expected.len(), "{notes:?}");
        assert!(notes.iter().zip(expected).all(|(note, words)| note.contains(words)), "{notes:?}");
    }
}

#[test]
fn test_labels_that_the_net_never_saw_are_named_with_their_near_misses() {
    let data = table("x,colour,y\n1,red,low\n2,blue,low\n8,red,high\n9,blue,high\n");
    let test = table("x,colour,y\n1,red,low.\n2,Blue,low.\n9,red,high\n5,red,middle\n");
    let net = train(None, &data, Some(&test), &learning("y"), &|_| true).unwrap();
    assert_eq!(net.targets[0].held_out.as_ref().unwrap().accuracy, Some(0.25));
    let [input, target] = &net.notes[..] else { panic!("{:?}", net.notes) };
    assert!(input.ends_with(r#""Blue" on 1 row (did you mean "blue"?)"#), "{input}");
    assert!(target.ends_with(r#""low." on 2 rows (did you mean "low"?), "middle" on 1 row"#), "{target}");
}

#[test]
fn a_label_in_two_unicode_forms_is_one_class() {
    let learn = |other: &str| {
        trained(None, &table(&format!("x,y\n1,café\n2,{other}\n8,tea\n9,tea\n")), &learning("y"))
    };
    let (clean, mixed) = (learn("café"), learn("cafe\u{301}"));
    assert_eq!(mixed.targets[0].classes, ["café", "tea"]);
    assert_eq!(mixed.document.to_toml(), clean.document.to_toml());
    assert!(
        clean.notes.is_empty() && mixed.notes[0].contains("\"café\" in two Unicode forms"),
        "{:?}",
        mixed.notes
    );
}

#[test]
fn the_limit_on_steps_holds() {
    let options = Options { iterations: Some(20), ..learning("y") };
    assert!(trained(None, &square(3000, |x, z| (x * z).to_string()), &options).iterations <= 20);
}

#[test]
fn faults_name_their_place() {
    let cases = [
        ("x,y\n1,2\n2,3\n4 kg,5\n", "data.csv:4:1"),
        ("x,y\n1,2\n1e200,3\n", "data.csv:3:1"),
        ("x,why\n1,2\n", "no column `y`"),
        ("x,y\n1,2\n1,3\n", "no column is left"),
        ("x,y\n", "no row is left"),
    ];
    for (data, expected) in cases {
        let error = train(None, &table(data), None, &learning("y"), &|_| true).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let stopped = train(None, &table("x,y\n1,2\n2,3\n"), None, &learning("y"), &|done| done == 0.0);
    assert!(matches!(stopped, Err(Error::Interrupted)));
}
