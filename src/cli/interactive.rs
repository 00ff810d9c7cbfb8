//! The search with a person as its guide, who types commands on standard input.

use std::io;

use super::output::tell;
use crate::problem::Problem;
use crate::report::rounded;
use crate::search::{Guide, NodeId, Traverser};
use crate::{Error, Result};

const HELP: &str = "\
  Enter           develop the best node
  NODE            develop that node
  value NODE V    give that node the value V
  step N          develop the best node N times
  list N          show N nodes of the frontier
  run             go on to the end alone
  quit            resign";

pub(super) struct Person<'p, P: Problem> {
    problem: &'p P,
    shown: usize,
    has_left: bool,
}

impl<'p, P: Problem> Person<'p, P> {
    pub fn new(problem: &'p P) -> Self {
        tell(HELP);
        Self { problem, shown: 8, has_left: false }
    }

    fn show(&self, traverser: &mut Traverser<P>) {
        tell(format_args!(
            "\nD = {}, tree = {}\n{:>8} {:>10} {:>6}  state",
            traverser.effort().developed,
            traverser.tree().size(),
            "node",
            "value",
            "depth"
        ));
        for (node, value) in traverser.leaders(self.shown) {
            let tree = traverser.tree();
            tell(format_args!(
                "{node:>8} {:>10} {:>6}  {}",
                rounded(value),
                tree.depth(node),
                self.problem.show_state(tree.state(node))
            ));
        }
    }

    /// Obeys one line. Gives the developments to make, unless the person should be asked again.
    fn obey(&mut self, line: &str, traverser: &mut Traverser<P>) -> Result<Option<u64>, String> {
        let line = line.to_lowercase();
        let count =
            |word: &str| word.parse::<NodeId>().map_err(|_| format!("Not understood. The commands are:\n{HELP}"));
        let found =
            |is_found: bool| if is_found { Ok(()) } else { Err("No undeveloped node has that number.".to_owned()) };
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["step"] => Ok(Some(1)),
            ["step", times] => Ok(Some(count(times)?.max(1).into())),
            ["quit" | "q"] => Ok(Some(0)),
            ["run"] => {
                self.has_left = true;
                Ok(Some(u64::MAX))
            }
            ["list", nodes] => {
                self.shown = count(nodes)? as usize;
                Ok(None)
            }
            ["value", node, value] => {
                let value =
                    value.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("A value is a finite number.")?;
                found(traverser.revalue(count(node)?, value)).map(|()| None)
            }
            [node] | ["develop", node] => found(traverser.choose(count(node)?)).map(|()| Some(1)),
            _ => count("").map(|_| None),
        }
    }
}

impl<P: Problem> Guide<P> for Person<'_, P> {
    fn consult(&mut self, traverser: &mut Traverser<P>, _: &P::Goal) -> Result<u64> {
        while !self.has_left {
            self.show(traverser);
            let mut line = String::new();
            // At the end of the input the search goes on alone.
            self.has_left =
                io::stdin().read_line(&mut line).map_err(|cause| Error::Input(format!("standard input: {cause}")))?
                    == 0;
            match self.obey(&line, traverser) {
                Ok(Some(developments)) => return Ok(developments),
                Ok(None) => {}
                Err(complaint) => tell(complaint),
            }
        }
        Ok(u64::MAX)
    }
}
