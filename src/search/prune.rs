//! Making room in a full tree.
//!
//! Each way reads the whole tree, and frees at least a sixteenth of it. So its cost for each node
//! that is later added is a constant.

use super::Traverser;
use super::tree::NodeId;
use crate::problem::Problem;

const SHARE_FREED: usize = 16;

impl<P: Problem> Traverser<'_, P> {
    fn nodes_to_free(&self, excess: usize) -> usize {
        excess.max(self.tree.size() / SHARE_FREED)
    }

    pub(super) fn retain(&mut self, keep: &[bool]) {
        self.tree.retain(keep);
        self.frontier.retain(keep);
    }

    /// How many moves of `path` to commit to, `steps` at a time, and the nodes that then remain.
    pub(super) fn plan_commitment(&self, path: &[NodeId], steps: usize, excess: usize) -> (usize, Vec<bool>) {
        // A node is lost once the search commits past the place where its branch leaves the path.
        let mut forks = vec![u32::MAX; self.tree.size()];
        (0..).zip(path).for_each(|(depth, &node)| forks[node as usize] = depth);
        let mut branch_sizes = vec![0; path.len()];
        for node in 0..forks.len() {
            if forks[node] == u32::MAX {
                forks[node] = forks[self.tree.parent(node as NodeId) as usize];
            }
            branch_sizes[forks[node] as usize] += 1;
        }
        let (mut committed, mut freed) = (0, 0);
        while freed < self.nodes_to_free(excess) && committed < path.len() - 1 {
            let further = (committed + steps).min(path.len() - 1);
            freed += branch_sizes[committed..further].iter().sum::<usize>();
            committed = further;
        }
        (committed, forks.into_iter().map(|fork| fork as usize >= committed).collect())
    }

    /// Drops the least promising branches. Fails if the paths to the best nodes fill the tree.
    pub(super) fn prune(&mut self, excess: usize) -> bool {
        let wanted = self.nodes_to_free(excess);
        let mut waiting: Vec<_> = self.frontier.waiting().collect();
        // Developed nodes are what stops the search from going round in circles, so they go last.
        let only_leaves = 2 * wanted < waiting.len();
        let mut best = if only_leaves { waiting.len() - wanted } else { waiting.len().div_ceil(2) };
        while best > 0 {
            waiting.select_nth_unstable(best - 1);
            let mut keep = vec![only_leaves; self.tree.size()];
            waiting.iter().enumerate().for_each(|(place, &(_, node))| keep[node as usize] = place < best);
            for node in (0..keep.len()).rev() {
                keep[self.tree.parent(node as NodeId) as usize] |= keep[node];
            }
            if keep.iter().filter(|&&keep| !keep).count() >= wanted {
                self.retain(&keep);
                return true;
            }
            best /= 2;
            waiting.truncate(2 * best);
        }
        false
    }
}
