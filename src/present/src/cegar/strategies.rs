//! Every selection strategy on one program, and the oracles that know the best and the worst.

use heaplight_c::Program;
use heaplight_reach::{Analysis, Domain, Selection, Settings};
use heaplight_solver::{Interrupt, Solver};
use heaplight_trace::{Statistics, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::words::Views;

/// Each strategy gets about a quarter of a second.
const WORK: u64 = 25_000_000;

pub struct Strategies {
    domain: Domain,
    rows: Vec<StrategyRow>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StrategyTable {
    pub rows: Vec<StrategyRow>,
    /// The best and the worst of the strategies that slice, once all have run.
    pub oracles: Option<[StrategyRow; 2]>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StrategyRow {
    pub select: Selection,
    pub verdict: Verdict,
    /// Why there is no verdict. None if the budget ran out.
    pub reason: Option<String>,
    pub refinements: u32,
    pub states: u32,
    pub queries: u32,
}

impl Strategies {
    pub fn new(domain: Domain) -> Strategies {
        Strategies { domain, rows: Vec::new() }
    }

    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// Runs one more strategy, if any is left.
    pub fn advance(
        &mut self,
        program: &Program,
        solver: &Solver,
    ) -> Result<StrategyTable, Interrupt> {
        if let Some(&select) = Selection::ALL.get(self.rows.len()) {
            let settings = Settings { domain: self.domain, select, ..Settings::default() };
            let mut analysis = Analysis::new(program.clone(), settings, solver.clone());
            while !analysis.advance()? && analysis.work() < WORK {}
            let verdict = analysis.verdict();
            let reason = Views::of(&analysis).reason();
            let Statistics { refinements, states, queries, .. } = analysis.statistics();
            self.rows.push(StrategyRow { select, verdict, reason, refinements, states, queries });
        }
        let slicing = || self.rows.iter().filter(|row| row.select != Selection::None).cloned();
        let cost =
            |row: &StrategyRow| (row.verdict == Verdict::Unknown, row.states, row.refinements);
        let oracles = slicing().min_by_key(cost).zip(slicing().rev().max_by_key(cost));
        let oracles = oracles.filter(|_| self.rows.len() == Selection::ALL.len()).map(Into::into);
        Ok(StrategyTable { rows: self.rows.clone(), oracles })
    }
}
