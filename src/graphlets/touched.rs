//! The nodes whose scratch values an anchor has used, and must clear.

use crate::Result;
use crate::runtime::buffer;

/// The distinct nodes met from one anchor, collected without a branch.
pub struct Touched {
    nodes: Vec<u32>,
    len: usize,
}

impl Touched {
    pub fn new(num_nodes: usize) -> Result<Self> {
        Ok(Self { nodes: buffer::zeroed(num_nodes + 1)?, len: 0 })
    }

    /// Calls `meet` on each of `nodes`, and keeps those for which it returns true: those met first.
    #[inline(always)]
    pub fn extend(&mut self, nodes: &[u32], mut meet: impl FnMut(usize, usize) -> bool) {
        let (slots, mut len) = (&mut self.nodes[..], self.len);
        for (index, &node) in nodes.iter().enumerate() {
            slots[len] = node;
            len += usize::from(meet(index, node as usize));
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..self.len]
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = usize> {
        self.nodes[..std::mem::take(&mut self.len)].iter().map(|&node| node as usize)
    }
}
