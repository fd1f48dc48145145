//! The explanations that need a front end: fixes, which are verified again before they are
//! offered, and questions about a state.

use heaplight_present::symex::Presenter;
use heaplight_present::symex::explain::{Fix, Ruling};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Refusal, Sources};
use heaplight_symex::{Settings, Verification};
use heaplight_trace::{StepId, Verdict};
use heaplight_viper::Question;

use crate::Language;

/// What it takes to compile and verify a variant of the run's program.
pub(super) struct Workshop {
    pub sources: Sources,
    pub solver: Solver,
    pub settings: Settings,
}

impl Workshop {
    /// A fix counts if the program then has fewer errors, and nothing is left undecided. None may be
    /// new, as a new one could be hiding the others.
    pub fn fixes(&self, run: Presenter, step: StepId) -> Result<Vec<Fix>, Interrupt> {
        let mut fixes = Vec::new();
        if self.is_viper() {
            let errors = run.outcome().diagnostics;
            let is_old = |left: &Diagnostic| errors.iter().any(|it| it.message == left.message);
            let is_better = |left: Vec<_>| left.len() < errors.len() && left.iter().all(is_old);
            for alternatives in run.guess_fixes(step)? {
                for fix in alternatives {
                    if self.errors_with(&fix)?.is_some_and(is_better) {
                        fixes.push(fix);
                        break;
                    }
                }
            }
        }
        Ok(fixes)
    }

    pub fn ask(
        &self,
        run: Presenter,
        step: StepId,
        text: &str,
    ) -> Result<Option<Ruling>, Interrupt> {
        let Some((variables, labels)) = run.vocabulary(step).filter(|_| self.is_viper()) else {
            return Ok(None);
        };
        let mut sources = self.sources.clone();
        let question = Question { text, variables: &variables, labels: &labels };
        let sentence = match heaplight_viper::compile_question(&mut sources, question) {
            Ok((program, assertion)) => return run.ask(step, program, sources, &assertion),
            Err(Refusal::Invalid(errors)) => {
                errors.into_iter().take(1).map(|it| it.message).collect()
            }
            Err(Refusal::Unsupported(cause)) => cause.message,
        };
        Ok(Some(Ruling { holds: None, sentence, unproven_state: None }))
    }

    fn errors_with(&self, fix: &Fix) -> Result<Option<Vec<Diagnostic>>, Interrupt> {
        let mut sources = self.sources_with(&fix.applied_to(&self.sources.file_at(0).text));
        let Ok(program) = heaplight_viper::compile(&mut sources) else {
            return Ok(None);
        };
        let settings = Settings { record: false, ..self.settings };
        let mut trial = Verification::new(program.into(), sources, self.solver.clone(), settings);
        while !trial.advance()? {}
        let outcome = trial.outcome();
        Ok((outcome.verdict <= Verdict::Failed).then_some(outcome.diagnostics))
    }

    fn is_viper(&self) -> bool {
        Language::of_file(&self.sources.file_at(0).name) == Some(Language::Viper)
    }

    /// The sources with another text for the first, and the files that it may import.
    fn sources_with(&self, text: &str) -> Sources {
        let mut sources = Sources::single(&self.sources.file_at(0).name, text);
        for file in &self.sources.files()[1..] {
            sources.add(&file.name, &file.text);
        }
        sources
    }
}
