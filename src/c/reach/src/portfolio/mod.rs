//! The portfolio: refinement and other searches take turns, and the first verdict counts.
//!
//! Turns are measured in work, so the same search wins on every machine.

mod acceleration;
mod bmc;
mod fuzzer;
mod houdini;
mod inputs;
mod search;

use heaplight_solver::Interrupt;

use crate::budgets::Budgets;
use crate::cegar::Cegar;
use crate::finding::{Doubt, Finding, Method};
use crate::session::Session;
use crate::task::Task;
use search::{Priority, Search};

pub struct Portfolio {
    pub task: Task,
    pub cegar: Cegar,
    pub session: Session,
    members: Vec<Member>,
    /// Why refinement has given up, while other searches go on.
    doubt: Option<Doubt>,
}

struct Member {
    method: Method,
    /// Made at its first turn. Refinement is kept apart, since the page shows it.
    search: Option<Box<dyn Search>>,
    /// Its work so far, weighted by its priority.
    load: u64,
}

impl Portfolio {
    pub const ALL: [Method; 6] = [
        Method::Refinement,
        Method::Fuzzer,
        Method::Bmc,
        Method::Houdini,
        Method::Summaries,
        Method::Acceleration,
    ];

    pub(crate) fn new(methods: &[Method], task: Task) -> Portfolio {
        let member = |&method: &Method| {
            let wait = if method == Method::Refinement { 0 } else { Budgets::HEAD_START };
            Member { method, search: None, load: wait * Priority::Normal as u64 }
        };
        let members = methods.iter().map(member).collect();
        Portfolio {
            cegar: Cegar::new(&task),
            session: Session::new(&task),
            task,
            members,
            doubt: None,
        }
    }

    /// Advances the search that has had the least. Gives the result once there is one.
    pub(crate) fn take_turn(&mut self) -> Result<Option<(Method, Finding)>, Interrupt> {
        let next = (0..self.members.len()).min_by_key(|&index| self.members[index].load);
        let Some(index) = next else {
            let doubt = self.doubt.take().unwrap_or(Doubt::Exhausted);
            return Ok(Some((Method::Refinement, Finding::GaveUp(doubt))));
        };
        let method = self.members[index].method;
        let is_alone = self.members.len() == 1;
        let before = self.task.work;
        let (finding, priority) = self.advance(index)?;
        self.task.work += 20;
        self.members[index].load += (self.task.work - before) * priority as u64;
        match finding {
            Some(Finding::GaveUp(doubt)) => {
                self.members.remove(index);
                if method == Method::Refinement {
                    self.doubt = Some(doubt);
                }
            }
            Some(finding) => return Ok(Some((method, finding))),
            // The fuzzer could go on for ever, which is worth it only while it finds something new.
            None if method == Method::Fuzzer && priority == Priority::Lowest && is_alone => {
                self.members.clear()
            }
            None => {}
        }
        Ok(None)
    }

    fn advance(&mut self, index: usize) -> Result<(Option<Finding>, Priority), Interrupt> {
        let task = &mut self.task;
        let Member { method, search, .. } = &mut self.members[index];
        let search = match (method, search) {
            (_, Some(search)) => search,
            (Method::Fuzzer, unmade) => unmade.insert(Box::new(fuzzer::Fuzzer::new(task))),
            (Method::Bmc, unmade) => unmade.insert(Box::new(bmc::Bmc::new(task))),
            (Method::Houdini, unmade) => unmade.insert(Box::new(houdini::Houdini::new(task))),
            (Method::Summaries, unmade) => match houdini::Houdini::with_summaries(task) {
                Some(search) => unmade.insert(Box::new(search)),
                None => return Ok((Some(Finding::GaveUp(Doubt::Exhausted)), Priority::Normal)),
            },
            (Method::Acceleration, unmade) => {
                unmade.insert(Box::new(acceleration::Acceleration::new(task)))
            }
            (Method::Schedules, _) => unreachable!("it is no member of the portfolio"),
            (Method::Refinement, _) => {
                let finding = self.cegar.step(task, &mut self.session)?;
                // Predicates seldom succeed where a variable has taken too many values.
                let is_promising = self.cegar.precision.banned.is_empty();
                return Ok((finding, if is_promising { Priority::Normal } else { Priority::Low }));
            }
        };
        Ok((search.advance(task)?, search.priority()))
    }
}
