//! Round numbers along an axis, and how they are written.

/// A value and its label.
pub(crate) type Tick = (f64, String);

/// Ticks that divide the range into at most `parts` intervals. Their spacing is 1, 2 or 5 times a power of
/// ten, and at least `least`.
pub(crate) fn linear(low: f64, high: f64, parts: usize, least: f64) -> Vec<Tick> {
    let rough = ((high - low) / parts as f64).max(least);
    let exponent = rough.log10().floor() as i32;
    let steps = [(1, exponent), (2, exponent), (5, exponent), (1, exponent + 1)];
    let size = |(digit, exponent): (i64, i32)| digit as f64 * 10f64.powi(exponent);
    let (digit, exponent) = steps.into_iter().find(|&step| size(step) >= rough * 0.999).unwrap_or(steps[3]);
    let step = size((digit, exponent));
    let plain = (1e-3..1e5).contains(&low.abs().max(high.abs()));
    let tick = |count: i64| {
        let value = count as f64 * step;
        let decimals = (-exponent).max(0) as usize;
        let text = if plain { format!("{value:.decimals$}") } else { scientific(count * digit, exponent) };
        (value, text.replace('-', "−"))
    };
    ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(tick).collect()
}

/// Ticks at about `parts` powers of ten in a positive range. A range of few decades gets ticks at 2 and 5
/// too, and one of under a decade gets linear ticks.
pub(crate) fn logarithmic(low: f64, high: f64, parts: usize) -> Vec<Tick> {
    let decades = high.log10() - low.log10();
    if decades < 1.0 {
        return linear(low, high, parts, 0.0);
    }
    let digits: &[i64] = if decades < 2.0 || decades * 3.0 <= parts as f64 { &[1, 2, 5] } else { &[1] };
    let stride = (decades / parts as f64).ceil() as i32;
    let plain = low > 2e-4 && high < 1e5;
    let tick = |digit: i64, exponent: i32| {
        let (value, decimals) = (digit as f64 * 10f64.powi(exponent), (-exponent).max(0) as usize);
        (value, if plain { format!("{value:.decimals$}") } else { scientific(digit, exponent) })
    };
    let exponents = (low.log10().floor() as i32..=high.log10().ceil() as i32).filter(|at| at % stride == 0);
    let ticks = exponents.flat_map(|exponent| digits.iter().map(move |&digit| tick(digit, exponent)));
    ticks.filter(|tick| (low * 0.999..=high * 1.001).contains(&tick.0)).collect()
}

/// `whole` × 10^`exponent`, with one digit before the point.
fn scientific(whole: i64, exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    if whole == 0 {
        return "0".into();
    }
    let shift = whole.unsigned_abs().ilog10() as i32;
    let raise = |letter: char| letter.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    let power: String = (exponent + shift).to_string().chars().map(raise).collect();
    match whole as f64 / 10f64.powi(shift) {
        leading if exponent + shift == 0 => leading.to_string(),
        1.0 => format!("10{power}"),
        leading => format!("{leading}×10{power}"),
    }
}

#[test]
fn ticks_are_round_and_written_exactly() {
    let labels = |ticks: Vec<Tick>| ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ");
    assert_eq!(labels(linear(-0.1, 0.3, 5, 0.0)), "−0.1 0.0 0.1 0.2 0.3");
    assert_eq!(labels(linear(0.0, 2.2, 8, 1.0)), "0 1 2");
    assert_eq!(labels(linear(0.0, 1.6e7, 4, 0.0)), "0 5×10⁶ 10⁷ 1.5×10⁷");
    assert_eq!(labels(logarithmic(1e-6, 1.0, 3)), "10⁻⁶ 10⁻⁴ 10⁻² 1");
    assert_eq!(labels(logarithmic(0.1, 3.0, 6)), "0.1 0.2 0.5 1 2");
}
