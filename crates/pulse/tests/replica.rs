//! A replica that is driven by hand.

use spikewalk_model::eisman::{Input, Memory, Network, Sketch, Update};
use spikewalk_pulse::{Error, Event, Replica, Simulation};
use spikewalk_stats::{Halt, Interrupt, Seed};
use std::ops::ControlFlow::{Break, Continue};

/// A block of OR and AND over inputs of frequency `a` and 0.8, and a neuron that fires on OR without AND.
fn exclusive_or(a: f64, memory: Memory, update: Update) -> Network {
    let mut net = Sketch::default();
    let [a, b] = [a, 0.8].map(|frequency| net.input(Input::Frequency(frequency)));
    let gates = net.block(&[(1, &[(a, 1), (b, 1)]), (2, &[(a, 1), (b, 1)])]);
    net.neuron(1, &[(gates[0], 1), (gates[1], -1)]);
    (net.parts.memory, net.parts.update) = (memory, update);
    net.finish().unwrap()
}

fn replica(memory: u32) -> Replica {
    Replica::new(&exclusive_or(0.3, Memory::Fixed(memory), Update::Asynchronous), 1).unwrap()
}

fn events_until(replica: &mut Replica, time: f64) -> Vec<Event> {
    let mut events = Vec::new();
    let mut keep = |event: &Event| {
        events.push(*event);
        Continue(())
    };
    replica.observe_until(time, &mut keep, &Interrupt::new()).unwrap();
    events
}

#[test]
fn pulses_come_at_rate_one_with_their_exact_frequencies() {
    for update in [Update::Asynchronous, Update::Synchronous] {
        let mut replica = Replica::new(&exclusive_or(0.3, Memory::Fixed(3), update), 1).unwrap();
        let events = events_until(&mut replica, 1e5);
        for (neuron, frequency) in [0.86, 0.24, 0.62].into_iter().enumerate() {
            let own = || events.iter().filter(|event| event.neuron == neuron);
            let (count, ones) = (own().count() as f64, own().filter(|event| event.pulse).count() as f64);
            assert!((count - 1e5).abs() < 5.0 * 1e5_f64.sqrt(), "{count}");
            assert!((ones / count - frequency).abs() < 0.01, "{neuron}: {}", ones / count);
        }
    }
}

#[test]
fn the_events_account_for_every_change_of_level() {
    let mut replica = replica(7);
    let mut ones = replica.ones().to_vec();
    for event in events_until(&mut replica, 100.0) {
        ones[event.neuron] = ones[event.neuron] + u32::from(event.pulse) - u32::from(event.forgotten);
        assert_eq!(event.level, f64::from(ones[event.neuron]) / 7.0);
    }
    assert_eq!((&ones[..], replica.time()), (replica.ones(), 100.0));
}

#[test]
fn the_path_is_the_same_however_it_is_run_and_a_fork_has_its_own() {
    let (mut watched, mut cut, mut stepped) = (replica(50), replica(50), replica(50));
    let events = events_until(&mut watched, 64.0);
    (0..256).for_each(|_| cut.run_for(0.25, &Interrupt::new()).unwrap());
    assert_eq!(cut.ones(), watched.ones());
    let steps = std::iter::repeat_with(|| stepped.step().unwrap()).flatten();
    assert!(steps.take(events.len()).eq(events));

    let (mut clone, mut fork) = (cut.clone(), cut.fork(Seed::new(2, 0).stream(0)));
    assert_eq!((fork.ones(), fork.time()), (cut.ones(), 64.0));
    let next = cut.step().unwrap();
    assert_eq!(clone.step().unwrap(), next);
    assert_ne!(fork.step().unwrap()[0].time, next[0].time);
}

#[test]
fn an_observer_stops_the_run_after_the_whole_block() {
    let (mut replica, mut last) = (replica(5), None);
    let mut until_the_first_member = |event: &Event| {
        last = Some(*event);
        if event.neuron == 0 { Break(()) } else { Continue(()) }
    };
    replica.observe_until(f64::INFINITY, &mut until_the_first_member, &Interrupt::new()).unwrap();
    assert_eq!(last.map(|event| (event.neuron, event.time)), Some((1, replica.time())));
}

#[test]
fn a_block_delivers_the_patterns_that_were_set() {
    let mut replica = replica(1_000_000);
    assert_eq!(replica.set_ones(1, 250_000), 250_000);
    assert_eq!(replica.inject(0, i64::MAX), 1_000_000);
    assert_eq!(replica.inject(2, i64::MIN), 0);
    assert!(replica.levels().eq([1.0, 0.25, 0.0]));
    // The memory is so long that it hardly changes: OR is always 1, and AND a quarter of the time.
    let events = events_until(&mut replica, 5000.0);
    let ones = events.iter().filter(|event| event.neuron == 2 && event.pulse).count();
    assert!((ones as f64 / 5000.0 - 0.75).abs() < 0.06, "{ones}");
}

#[test]
fn a_switch_changes_the_inputs_and_keeps_the_state() {
    let prepare = |a, memory| Simulation::new(&exclusive_or(a, memory, Update::Asynchronous));
    let mut replica = replica(20);
    replica.run_for(10.0, &Interrupt::new()).unwrap();
    let before = (replica.ones().to_vec(), replica.effort());
    replica.switch_to(&prepare(1.0, Memory::Fixed(20)).unwrap()).unwrap();
    assert_eq!((replica.ones().to_vec(), replica.effort()), before);
    assert!(events_until(&mut replica, 100.0).iter().all(|event| event.neuron != 0 || event.pulse));

    assert_eq!(replica.switch_to(&prepare(1.0, Memory::Fixed(21)).unwrap()), Err(Error::OtherNeurons));
    assert_eq!(prepare(1.0, Memory::Auto).unwrap_err(), Error::EndlessMemory);
}

#[test]
fn a_budget_ends_an_endless_run_which_can_then_go_on() {
    let mut replica = replica(5);
    replica.limit_steps(1000);
    assert_eq!(replica.run_until(f64::INFINITY, &Interrupt::new()), Err(Halt::Budget));
    assert!((1000..1010).contains(&replica.effort().steps) && replica.time().is_finite());
    replica.limit_steps(u64::MAX);
    assert!(replica.step().is_ok());
}
