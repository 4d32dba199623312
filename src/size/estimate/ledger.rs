//! Weighs the expected saving of a module against the model's error.
//!
//! Errors add up more slowly than savings do. So a large module can take each rewrite that is likely to pay, while a
//! small one takes only those that are all but sure to.

use itertools::Itertools;

/// How many standard deviations of error the saving must be worth.
const CONFIDENCE: f32 = 2.5;

/// In bytes, and square bytes.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub saving: f32,
    pub variance: f32,
}

impl Estimate {
    fn assured(self) -> f32 {
        self.saving - CONFIDENCE * self.variance.sqrt()
    }
}

/// The sum of the rewrites so far.
#[derive(Default)]
pub struct Ledger(Estimate);

impl Ledger {
    /// Takes the surest of `offers`, as many as raise the assured saving, and tells which those are.
    pub fn admit(&mut self, offers: &[Estimate]) -> Vec<bool> {
        let sureness = |at: usize| offers[at].saving / offers[at].variance;
        let order = (0..offers.len()).sorted_by(|&a, &b| sureness(b).total_cmp(&sureness(a))).collect_vec();
        let (mut sum, mut taken) = (self.0, 0);
        for (rank, &at) in order.iter().enumerate() {
            sum = Estimate { saving: sum.saving + offers[at].saving, variance: sum.variance + offers[at].variance };
            if sum.assured() > self.0.assured() {
                (self.0, taken) = (sum, rank + 1);
            }
        }
        let mut is_admitted = vec![false; offers.len()];
        order[..taken].iter().for_each(|&at| is_admitted[at] = true);
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOUBTFUL: Estimate = Estimate { saving: 10.0, variance: 400.0 };

    #[test]
    fn doubtful_rewrites_pay_only_in_numbers() {
        assert_eq!(Ledger::default().admit(&[DOUBTFUL; 2]), [false; 2]);
        assert_eq!(Ledger::default().admit(&[DOUBTFUL; 100]), [true; 100]);
    }

    #[test]
    fn a_sure_rewrite_carries_neither_a_loss_nor_a_gamble() {
        let offers = [(-1.0, 1.0), (500.0, 100.0), (10.0, 1e6)].map(|(saving, variance)| Estimate { saving, variance });
        assert_eq!(Ledger::default().admit(&offers), [false, true, false]);
    }
}
