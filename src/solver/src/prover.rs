use std::fmt::Write;

use heaplight_logic::{Sort, Term, Terms};

use crate::knowledge::Knowledge;
use crate::session::Session;
use crate::{Facts, Interrupt, Reply, Solver};

/// Answers whether facts imply a goal.
pub struct Prover {
    terms: Terms,
    configuration: Configuration,
    knowledge: Knowledge,
    session: Session,
    tally: Tally,
}

#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    pub options: &'static str,
    /// `(check-sat)`, or a `check-sat-using` with a tactic that has no timer.
    pub check: &'static str,
    /// Z3's `rlimit` for each kind of effort.
    pub quick_limit: u32,
    pub thorough_limit: u32,
    /// Has Z3 confirm every answer that the Prover finds itself.
    pub audit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For a question whose answer is only a remark.
    Brief,
    /// For a question whose answer only saves work.
    Quick,
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Proved,
    /// The facts have a model in which the goal is false.
    Refuted,
    /// Z3 has tried all that it can, but is not complete for these quantifiers or products.
    Incomplete,
    /// Z3's budget is spent, or the terms are inexact.
    OutOfBudget,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub queries: u32,
    pub z3_queries: u32,
    /// Those that Z3 has answered with a proof.
    pub z3_proofs: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Z3Statistics {
    pub instantiations: u64,
    pub conflicts: u64,
    /// The work done, in the units of `rlimit`.
    pub work: u64,
    /// The SMT-LIB that Z3 was sent.
    pub bytes: u64,
}

impl Configuration {
    /// Quantifiers are instantiated by their patterns alone, as Viper's users expect.
    pub const PATTERNS: Configuration = Configuration {
        options: "(set-option :produce-unsat-cores true)(set-option :auto_config false)(set-option :smt.mbqi false)\
            (set-option :smt.case_split 3)(set-option :smt.delay_units true)(set-option :smt.relevancy 2)\
            (set-option :smt.qi.eager_threshold 100)(set-option :smt.qi.max_multi_patterns 1000)\
            (set-option :smt.arith.solver 6)",
        check: "(check-sat)",
        quick_limit: 30_000,
        thorough_limit: 2_000_000,
        audit: false,
    };

    /// Z3's own defaults, for bit-vectors, arrays and Horn clauses.
    pub const DEFAULTS: Configuration = Configuration {
        options: "(set-option :produce-unsat-cores true)",
        thorough_limit: 5_000_000,
        quick_limit: 50_000,
        ..Configuration::PATTERNS
    };
}

impl Prover {
    pub fn new(solver: Solver, terms: Terms, configuration: Configuration) -> Prover {
        let session = Session::new(solver, terms.clone(), configuration);
        Prover {
            knowledge: Knowledge::new(terms.clone()),
            terms,
            configuration,
            session,
            tally: Tally::default(),
        }
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Holds under all facts. Z3 gets it once one of its patterns could match.
    pub fn add_axiom(&mut self, axiom: Term) {
        self.session.declarations.add_axiom(axiom);
    }

    /// Whether the Prover can show the goal without Z3.
    pub fn knows(&mut self, facts: &Facts, goal: Term) -> Result<bool, Interrupt> {
        self.tally.queries += 1;
        let known = goal == Term::TRUE || self.knowledge.proves(facts, goal);
        if known && self.configuration.audit && goal != Term::TRUE {
            let answer = self.check(facts, goal, Effort::Thorough, "", &[])?.0;
            if matches!(answer, Answer::Refuted | Answer::Incomplete) {
                return Err(Interrupt::Fault(format!(
                    "Z3 does not confirm `{}`",
                    self.terms.show(goal)
                )));
            }
        }
        Ok(known)
    }

    /// A term that stands for all those that the facts plainly make equal to this one. It is a
    /// literal if one is among them. Use it to find candidates, and [`Prover::knows`] to rely on one.
    pub fn representative(&mut self, facts: &Facts, term: Term) -> Term {
        self.knowledge.representative(facts, term)
    }

    /// Whether a constant in the condition occurs in no fact, and can make it true or false at will.
    pub fn is_undetermined(&mut self, facts: &Facts, condition: Term) -> bool {
        self.knowledge.is_undetermined(facts, condition)
    }

    pub fn prove(
        &mut self,
        facts: &Facts,
        goal: Term,
        effort: Effort,
    ) -> Result<Answer, Interrupt> {
        if self.knows(facts, goal)? { Ok(Answer::Proved) } else { self.ask_z3(facts, goal, effort) }
    }

    /// For a goal that the Prover is known not to show itself.
    pub fn ask_z3(
        &mut self,
        facts: &Facts,
        goal: Term,
        effort: Effort,
    ) -> Result<Answer, Interrupt> {
        self.tally.z3_queries += 1;
        Ok(self.check(facts, goal, effort, "", &[])?.0)
    }

    /// Tries the goal with Z3. If it is refuted, also gives the value of each wanted term in the
    /// model. If Z3 is incomplete, the values are those of a candidate that may be no model.
    pub fn counterexample(
        &mut self,
        facts: &Facts,
        goal: Term,
        wanted: &[Term],
    ) -> Result<(Answer, Vec<Option<Term>>), Interrupt> {
        self.count_z3_query();
        let request: String = wanted.iter().map(|&term| self.terms.smtlib(term) + " ").collect();
        let request = if wanted.is_empty() { request } else { format!("(get-value ({request}))") };
        let (answer, reply) = self.check(facts, goal, Effort::Thorough, &request, wanted)?;
        let value = |(index, &term): (usize, &Term)| {
            reply
                .as_ref()?
                .items()
                .get(index)?
                .items()
                .get(1)?
                .value(&self.terms, self.terms[term].sort)
        };
        Ok((answer, wanted.iter().enumerate().map(value).collect()))
    }

    /// Tries to show that the formulas contradict the facts. If they do, also gives the positions
    /// of enough of them for that.
    pub fn core(
        &mut self,
        facts: &Facts,
        formulas: &[Term],
    ) -> Result<(Answer, Vec<usize>), Interrupt> {
        self.count_z3_query();
        let label = |index| self.terms.constant(&format!("core{index}"), Sort::Bool);
        let labels: Vec<Term> = (0..formulas.len()).map(label).collect();
        let names: Vec<String> = labels.iter().map(|&label| self.terms.smtlib(label)).collect();
        let guarded = self.terms.all(
            labels
                .iter()
                .zip(formulas)
                .map(|(&label, &formula)| self.terms.implies(label, formula)),
        );
        let check = format!("(check-sat-assuming ({}))", names.join(" "));
        let commands = self.commands(guarded, Effort::Thorough, &check, "(get-unsat-core)");
        let (answer, reply) = self.run(facts, &[&[guarded], &labels[..]].concat(), &commands)?;
        let chosen: Vec<&str> =
            reply.iter().flat_map(Reply::items).filter_map(Reply::word).collect();
        Ok((
            answer,
            (0..names.len()).filter(|&index| chosen.contains(&names[index].as_str())).collect(),
        ))
    }

    /// The question as SMT-LIB that stands alone. Z3 answers `unsat` if the goal follows.
    pub fn script(&self, facts: &Facts, goal: Term) -> String {
        let negation = self.terms.not(goal);
        self.session.standalone(
            facts,
            &[negation],
            &format!("(assert {}) ; the goal, negated\n(check-sat)\n", self.terms.smtlib(negation)),
        )
    }

    /// What Z3 has done for this Prover, if that was its last user.
    pub fn z3_statistics(&mut self) -> Result<Z3Statistics, Interrupt> {
        let bytes = self.session.bytes_sent;
        if !self.session.is_current() {
            return Ok(Z3Statistics { bytes, ..Z3Statistics::default() });
        }
        let reply = Reply::parse_all(&self.session.follow_up("(get-info :all-statistics)")?);
        let pairs = reply.first().map_or(&[][..], Reply::items).chunks_exact(2);
        let count = |key| {
            pairs
                .clone()
                .find(|pair| pair[0].word() == Some(key))
                .and_then(|pair| pair[1].word()?.parse().ok())
                .unwrap_or(0)
        };
        Ok(Z3Statistics {
            instantiations: count(":quant-instantiations"),
            conflicts: count(":conflicts"),
            work: count(":rlimit-count"),
            bytes,
        })
    }

    fn count_z3_query(&mut self) {
        self.tally.queries += 1;
        self.tally.z3_queries += 1;
    }

    fn check(
        &mut self,
        facts: &Facts,
        goal: Term,
        effort: Effort,
        request: &str,
        wanted: &[Term],
    ) -> Result<(Answer, Option<Reply>), Interrupt> {
        let negation = self.terms.not(goal);
        let commands = self.commands(negation, effort, self.configuration.check, request);
        self.run(facts, &[&[negation], wanted].concat(), &commands)
    }

    fn commands(&self, formula: Term, effort: Effort, check: &str, request: &str) -> String {
        let Configuration { quick_limit, thorough_limit, .. } = self.configuration;
        let mut commands = format!("(assert {})\n", self.terms.smtlib(formula));
        let limit = match effort {
            Effort::Brief => Some(quick_limit / 10),
            Effort::Quick => Some(quick_limit),
            Effort::Thorough => None,
        };
        _ = match limit {
            Some(limit) => write!(
                commands,
                "(set-option :rlimit {limit}){check}(set-option :rlimit {thorough_limit})"
            ),
            None => write!(commands, "{check}"),
        };
        commands + "(get-info :reason-unknown)" + request
    }

    fn run(
        &mut self,
        facts: &Facts,
        used: &[Term],
        commands: &str,
    ) -> Result<(Answer, Option<Reply>), Interrupt> {
        let text = self.session.ask(facts, used, commands)?;
        let Some((answer, reply)) = read(&text) else {
            // Z3 may have skipped a command, so its scopes can no longer be trusted.
            self.session.start_afresh();
            return match text.lines().next().is_some_and(is_out_of_budget) {
                true => Ok((Answer::OutOfBudget, None)),
                false => Err(Interrupt::Fault(format!(
                    "Z3 answered {}",
                    text.lines().next().unwrap_or("nothing")
                ))),
            };
        };
        self.tally.z3_proofs += u32::from(answer == Answer::Proved);
        let is_open = answer != Answer::Proved && self.terms.is_inexact();
        Ok((if is_open { Answer::OutOfBudget } else { answer }, reply))
    }
}

/// Reads the verdict, the reason and the reply to a request, which fails harmlessly if the verdict
/// is not the one that it needs. Any error before the verdict gives `None`.
fn read(text: &str) -> Option<(Answer, Option<Reply>)> {
    let mut lines = text.splitn(3, '\n');
    let answer = match (lines.next()?, lines.next()?) {
        ("unsat", _) => Answer::Proved,
        ("sat", _) => Answer::Refuted,
        ("unknown", reason) if is_out_of_budget(reason) => Answer::OutOfBudget,
        ("unknown", _) => Answer::Incomplete,
        _ => return None,
    };
    let reply = lines.next().filter(|rest| !rest.starts_with("(error"));
    Some((answer, reply.and_then(|rest| Reply::parse_all(rest).into_iter().next())))
}

fn is_out_of_budget(line: &str) -> bool {
    ["canceled", "resource limit", "memory", "memout"].iter().any(|word| line.contains(word))
}
