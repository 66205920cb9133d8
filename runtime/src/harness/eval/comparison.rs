//! Whether two configurations differ by more than chance.
//!
//! The test is the exact sign test, two-sided, and its unit is the case. The repeats of a case share whatever makes it
//! easy or hard, so they only decide which side did better on it.

use serde::Serialize;

use super::results::{CaseResult, Tally};

/// A difference is clear if chance alone gives one as large less often than this.
const CHANCE: f64 = 0.05;

/// How the second configuration did, compared with the first.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The cases that both have runs of, not counting runs that were cut off.
    pub cases: usize,
    /// By the share of a case's runs that passed.
    pub passes: Difference,
    /// `None` if a model has no price.
    pub cost: Option<Difference>,
    pub tokens: Difference,
    pub time: Difference,
}

/// On how many cases the second configuration did better or worse, by one measure.
#[derive(Debug, Serialize)]
pub struct Difference {
    pub better: usize,
    pub worse: usize,
    /// The chance of a split as uneven as this one, if neither configuration were the better.
    pub p_value: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    Worse,
    CouldBeChance,
}

impl Comparison {
    /// Fewer cases that differ cannot show a clear difference, however they fall.
    pub const FEWEST_CASES: usize = 6;

    pub fn of(results: &[CaseResult]) -> Self {
        let pair = |case: &CaseResult| {
            let tally = |side: usize| Some(Tally::of(case.runs.get(side)?.iter().filter(|run| !run.is_cut_off)));
            Some([tally(0)?, tally(1)?]).filter(|sides| sides.iter().all(|side| side.total > 0))
        };
        let pairs: Vec<[Tally; 2]> = results.iter().filter_map(pair).collect();
        // `score` is higher for the better side.
        let by = |score: fn(&Tally) -> f64| {
            let means = || pairs.iter().map(|sides| sides.map(|side| score(&side) / side.total as f64));
            let better = means().filter(|[first, second]| second > first).count();
            Difference::of(better, means().filter(|[first, second]| second < first).count())
        };
        let has_prices = pairs.iter().flatten().all(|side| !side.spent.is_unpriced);
        Self {
            cases: pairs.len(),
            passes: by(|side| side.passed as f64),
            cost: has_prices.then(|| by(|side| -(side.spent.cost_usd.billionths() as f64))),
            tokens: by(|side| -(side.spent.tokens() as f64)),
            time: by(|side| -side.spent.seconds),
        }
    }
}

impl Difference {
    fn of(better: usize, worse: usize) -> Self {
        let p_value = sign_test(better, worse);
        let verdict = if p_value >= CHANCE {
            Verdict::CouldBeChance
        } else if better > worse {
            Verdict::Better
        } else {
            Verdict::Worse
        };
        Self { better, worse, p_value, verdict }
    }
}

/// The chance that a fair coin splits its throws at least this unevenly, in either direction.
fn sign_test(heads: usize, tails: usize) -> f64 {
    let throws = (heads + tails) as f64;
    // In logarithms, since a half to the power of 10,000 is too small for a float.
    let mut ln_chance = -throws * std::f64::consts::LN_2;
    let mut one_tail = 0.0;
    for count in 0..=heads.min(tails) {
        one_tail += ln_chance.exp();
        ln_chance += ((throws - count as f64) / (count as f64 + 1.0)).ln();
    }
    (2.0 * one_tail).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::eval::Run;

    /// A case with a run for each letter: `p` passed, `f` failed, and `c` was cut off.
    fn case(first: &str, second: &str) -> CaseResult {
        let run = |letter| Run { passed: letter == 'p', is_cut_off: letter == 'c', ..Run::default() };
        CaseResult { name: String::new(), runs: [first, second].map(|runs| runs.chars().map(run).collect()).into() }
    }

    #[test]
    fn the_chance_is_that_of_counting_all_the_ways_in_which_the_cases_could_fall() {
        for throws in 0..=14u32 {
            for heads in 0..=throws {
                let unevenness = |heads: u32| heads.abs_diff(throws - heads);
                let ways = (0..1u32 << throws).filter(|way| unevenness(way.count_ones()) >= unevenness(heads)).count();
                let counted = ways as f64 / f64::from(1u32 << throws);
                assert!((sign_test(heads as usize, (throws - heads) as usize) - counted).abs() < 1e-12);
            }
        }
        assert!((0.04..0.05).contains(&sign_test(5_100, 4_900)));
    }

    #[test]
    fn the_fewest_cases_that_can_show_a_difference_are_as_stated() {
        assert_eq!(Difference::of(0, Comparison::FEWEST_CASES).verdict, Verdict::Worse);
        assert_eq!(Difference::of(Comparison::FEWEST_CASES - 1, 0).verdict, Verdict::CouldBeChance);
    }

    #[test]
    fn repeats_add_no_evidence_and_runs_that_were_cut_off_are_none() {
        let cases = [case(&"p".repeat(50), &"f".repeat(50)), case("pp", "cc"), case("pp", "pc"), case("ff", "pf")];

        let Comparison { cases, passes, .. } = Comparison::of(&cases);

        assert_eq!((cases, passes.better, passes.worse, passes.verdict), (3, 1, 1, Verdict::CouldBeChance));
    }
}
