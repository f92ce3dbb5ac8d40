//! The products that Pitman-Yor probabilities are made of.

/// ln(x (x + 1) … (x + count − 1)), and for a negative count −ln((x − 1) … (x + count)).
pub(super) fn log_rising(first: f64, count: f64) -> f64 {
    match count {
        0.0 => 0.0,
        1.0 => first.ln(),
        -1.0 => -(first - 1.0).ln(),
        _ => libm::lgamma(first + count) - libm::lgamma(first),
    }
}

/// ln(α (α + d) … (α + (count − 1) d)): the weights with which so many phrases were made.
pub(super) fn log_openings(concentration: f64, discount: f64, count: f64) -> f64 {
    // Near a discount of zero the closed form is the difference of two huge numbers.
    if discount * count < 1e-6 * concentration {
        return count * (concentration + discount * (count - 1.0) / 2.0).ln();
    }
    count * discount.ln() + log_rising(concentration / discount, count)
}
