//! Grows a program while running it on many inputs. A statement is kept if no run fails in it. The
//! last one is the candidate that fails in the fewest runs, as a false proof is likeliest there.

use super::interpret::{End, Run};
use super::syntax::*;

const RUNS: usize = 500;

#[derive(Clone)]
pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn reference(&mut self) -> Reference {
        match self.below(7) {
            0 => Reference::Next(self.reference().into()),
            _ => Reference::Parameter(self.below(3)),
        }
    }

    fn number(&mut self) -> Number {
        match self.below(10) {
            0 | 1 => Number::Literal(self.pick(&[0, 1, 2])),
            2 => Number::Local,
            3 | 4 => Number::Old(self.reference()),
            5 => Number::Get(self.reference()),
            6 => Number::Successor(self.number().into()),
            _ => Number::Field(self.reference()),
        }
    }

    fn condition(&mut self) -> Condition {
        match self.below(14) {
            0 => Condition::Flag,
            1 | 2 => Condition::Same(self.reference(), self.reference()),
            3 => Condition::Same(self.reference(), Reference::Null),
            4 => Condition::Member(self.reference()),
            5 => Condition::AtMost(self.number(), self.number()),
            6 => Condition::AllPositive,
            7 | 8 => Condition::Not(self.condition().into()),
            9 | 10 => Condition::Either(self.condition().into(), self.condition().into()),
            _ => Condition::Equal(self.number(), self.number()),
        }
    }

    fn resource(&mut self) -> Resource {
        self.pick(&[
            Resource::F,
            Resource::F,
            Resource::F,
            Resource::F,
            Resource::N,
            Resource::Cell,
            Resource::Link,
        ])
    }

    fn share(&mut self) -> Share {
        self.pick(
            &[1, 2, 2, 2, 4, 4]
                .map(Share::Quarters)
                .into_iter()
                .chain([Share::Wildcard])
                .collect::<Vec<_>>(),
        )
    }

    fn assertion(&mut self) -> Assertion {
        match self.below(11) {
            0..=2 => Assertion::Pure(self.condition()),
            3 => Assertion::Each(self.resource(), self.share()),
            4 => Assertion::Implies(self.condition(), self.assertion().into()),
            5 | 6 => Assertion::Both(self.assertion().into(), self.assertion().into()),
            _ => Assertion::Access(self.resource(), self.reference(), self.share()),
        }
    }

    fn simple_statement(&mut self) -> Statement {
        let predicate = self.pick(&[Resource::Cell, Resource::Link]);
        match self.below(20) {
            0 => Statement::Inhale(self.assertion()),
            1..=4 => Statement::Exhale(self.assertion()),
            5 => Statement::Assert(self.assertion()),
            6 => Statement::Assign(self.number()),
            7..=11 => Statement::Write(self.reference(), self.number()),
            12 => Statement::Relink(self.reference(), self.reference()),
            13..=16 => Statement::Fold(predicate, self.reference(), self.share()),
            _ => Statement::Unfold(predicate, self.reference(), self.share()),
        }
    }

    fn statement(&mut self) -> Statement {
        match self.below(5) {
            0 => Statement::If(
                self.condition(),
                self.simple_statement().into(),
                self.simple_statement().into(),
            ),
            1 => Statement::Loop(self.assertion(), self.simple_statement().into()),
            _ => self.simple_statement(),
        }
    }

    fn claim(&mut self) -> Statement {
        match self.below(6) {
            0 => self.statement(),
            1 => Statement::Assert(Assertion::Pure(Condition::Holds(
                self.resource(),
                self.reference(),
                self.pick(&[1, 2, 4]),
            ))),
            _ => Statement::Assert(self.assertion()),
        }
    }
}

/// The runs that get past the statement, and how many fail in it.
fn after(runs: &[Run], statement: &Statement) -> (Vec<Run>, usize) {
    let (mut survivors, mut failures) = (Vec::new(), 0);
    for mut run in runs.iter().cloned() {
        match run.run(statement) {
            Ok(()) => survivors.push(run),
            Err(end) => failures += usize::from(end == End::Fails),
        }
    }
    (survivors, failures)
}

/// Has the methods `sound`, which fails in no run that was tried, and `faulty`, which does.
pub fn program(seed: u64) -> String {
    let mut dice = Dice(seed);
    let mut runs: Vec<Run> =
        (0..RUNS).map(|_| Run::new(Dice(dice.below(1 << 30) as u64))).collect();
    let mut body = String::from("  var k: Int := 0\n  var i: Int\n");
    for position in 0..10 {
        if position == 3 {
            runs.iter_mut().for_each(Run::mark_start);
            body += "  label start\n";
        }
        for _ in 0..60 {
            let statement = if position < 3 || dice.below(25) == 0 {
                Statement::Inhale(dice.assertion())
            } else {
                dice.statement()
            };
            let is_early = position < 3 && statement.to_string().contains("old");
            if is_early || after(&runs[..runs.len().min(8)], &statement).1 > 0 {
                continue;
            }
            if let (survivors, 0) = after(&runs, &statement)
                && survivors.len() * 5 > runs.len()
            {
                (runs, body) = (survivors, format!("{body}  {statement}\n"));
                break;
            }
        }
    }
    let candidates = (0..40).map(|_| dice.claim()).map(|claim| (after(&runs, &claim).1, claim));
    let fault = candidates.filter(|candidate| candidate.0 > 0).min_by_key(|candidate| candidate.0);
    let fault = fault.map_or("assert false".into(), |candidate| candidate.1.to_string());
    let method = |name, last| {
        format!("method {name}({PARAMETERS}) requires !(null in s) {{\n{body}  {last}\n}}\n")
    };
    DECLARATIONS.to_owned() + &method("sound", "") + &method("faulty", &fault)
}
