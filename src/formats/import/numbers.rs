//! Numbers as the exporters of text formats print them.

/// Takes the decimal comma of an exporter that follows the user's locale, and a comma after the number.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        // Microsoft's C library prints `-1.#IND00`, `1.#QNAN` or `-nan(ind)`, often for a sliver's normal.
        let is_nan = word.contains(".#") || word.contains(",#") || word.contains("nan(");
        if is_nan { Some(f64::NAN) } else { word.trim_end_matches(',').replacen(',', ".", 1).parse().ok() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_is_a_decimal_mark_only_where_it_can_be_nothing_else() {
        assert_eq!([".5", "+0.5", "5.E-001", "0,5", "0.5,"].map(number), [Some(0.5); 5]);
        assert_eq!(["1,234.5", "1,2,3", "one", ""].map(number), [None; 4]);
        assert!(["-1.#IND00", "-nan(ind)"].into_iter().all(|word| number(word).is_some_and(f64::is_nan)));
    }
}
