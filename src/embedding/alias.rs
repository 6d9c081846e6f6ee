//! Draws from a discrete distribution in constant time (Walker 1977; Vose 1991).

use bytemuck::Zeroable;

use crate::Result;
use crate::runtime::buffer;

/// A slot that is drawn uniformly keeps itself with this `share`, and else gives its `other`.
#[derive(Clone, Copy, Zeroable)]
pub struct Alias {
    share: f32,
    other: u32,
}

impl Alias {
    /// `coin` is uniform in `[0, 1)`.
    #[inline(always)]
    pub fn choose(self, slot: usize, coin: f64) -> usize {
        if coin < f64::from(self.share) { slot } else { self.other as usize }
    }
}

/// Fills `table` for `weights`, which are not all zero.
pub fn fill_aliases(weights: &[f64], table: &mut [Alias]) -> Result<()> {
    let total: f64 = weights.iter().sum();
    let mut masses = buffer::collect(weights.iter().map(|weight| weight / total * weights.len() as f64))?;
    let mut light = buffer::collect((0..masses.len()).filter(|&slot| masses[slot] < 1.0))?;
    let mut heavy = buffer::collect((0..masses.len()).filter(|&slot| masses[slot] >= 1.0))?;
    (0..).zip(&mut *table).for_each(|(slot, alias)| *alias = Alias { share: 1.0, other: slot });
    while let (Some(slot), Some(&donor)) = (light.pop(), heavy.last()) {
        table[slot] = Alias { share: masses[slot] as f32, other: donor as u32 };
        masses[donor] -= 1.0 - masses[slot];
        if masses[donor] < 1.0 {
            light.extend(heavy.pop());
        }
    }
    Ok(())
}
