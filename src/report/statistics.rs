//! Statistics of lists of numbers. Each leaves out NaN, and is NaN for an empty list.

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (total, count) = known.fold((0.0, 0.0), |(total, count), value| (total + value, count + 1.0));
    total / count
}

/// The quantiles at `shares`, by linear interpolation.
pub fn quantiles<const N: usize>(values: impl IntoIterator<Item = f64>, shares: [f64; N]) -> [f64; N] {
    let values = sorted(values);
    shares.map(|share| {
        let place = share * values.len().saturating_sub(1) as f64;
        let [below, above] =
            [place.floor(), place.ceil()].map(|place| values.get(place as usize).copied().unwrap_or(f64::NAN));
        if below == above { below } else { below + (above - below) * place.fract() }
    })
}

/// The median.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantiles(values, [0.5])[0]
}
