//! Whether the tasks of one version are worse than those of another, beyond chance.

/// The tests are made again and again while tasks end, on four measures, so each single one has to be strict.
const CHANCE: f64 = 0.0005;
/// [`CHANCE`], in standard deviations of a normal distribution.
const DEVIATIONS: f64 = 3.29;

/// Fisher's exact test, one-sided. Each side is how many were bad, and of how many.
pub fn is_more_often((bad, all): (usize, usize), (other_bad, other_all): (usize, usize)) -> bool {
    let marked = bad + other_bad;
    let total = all + other_all;
    let mut ln_factorial = vec![0.0];
    (1..=total).for_each(|number| ln_factorial.push(ln_factorial[number - 1] + (number as f64).ln()));
    let ln_ways = |of: usize, taken: usize| ln_factorial[of] - ln_factorial[taken] - ln_factorial[of - taken];
    let exactly =
        |drawn: usize| (ln_ways(marked, drawn) + ln_ways(total - marked, all - drawn) - ln_ways(total, all)).exp();
    (bad..=all.min(marked)).map(exactly).sum::<f64>() < CHANCE
}

/// The Mann-Whitney test, one-sided, which a few very long tasks do not sway.
pub fn tends_to_be_larger(values: &[f64], others: &[f64]) -> bool {
    let mut all: Vec<(f64, bool)> =
        values.iter().map(|value| (*value, true)).chain(others.iter().map(|value| (*value, false))).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let own = values.len() as f64;
    let other = others.len() as f64;
    let total = all.len() as f64;
    let mut below = 0.0;
    let mut rank_sum = 0.0;
    let mut ties = 0.0;
    for equals in all.chunk_by(|a, b| a.0 == b.0) {
        let count = equals.len() as f64;
        rank_sum += (below + (count + 1.0) / 2.0) * equals.iter().filter(|(_, is_own)| *is_own).count() as f64;
        below += count;
        ties += count.powi(3) - count;
    }
    let variance = own * other / 12.0 * (total + 1.0 - ties / (total * (total - 1.0)));
    variance > 0.0 && rank_sum - own * (total + 1.0) / 2.0 - 0.5 > DEVIATIONS * variance.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_higher_only_beyond_chance() {
        // Ten of ten against none of ten has one chance in 184,756, and five of ten has one in 61.5.
        assert!(is_more_often((10, 10), (0, 10)));
        assert!(!is_more_often((5, 10), (0, 10)));
        assert!(!is_more_often((0, 10), (10, 10)));
    }

    #[test]
    fn one_very_large_value_does_not_make_a_side_larger() {
        let usual: Vec<f64> = (1..=20).map(f64::from).collect();
        let shifted: Vec<f64> = usual.iter().map(|value| value + 20.0).collect();
        let with_an_outlier = [&usual[1..], &[1e9]].concat();

        assert!(tends_to_be_larger(&shifted, &usual));
        assert!(!tends_to_be_larger(&with_an_outlier, &usual));
        assert!(!tends_to_be_larger(&[1.0; 20], &[1.0; 20]));
    }
}
