//! The sentences about steps and verdicts.

use super::VERSIONS;
use crate::prove::Failure;
use crate::search::{Input, Output, Witness};
use crate::{Comparison, Rule, StepContent};

const ENUMERATED: &str = "No rule applies, but the programs have no inputs, so every run of both was followed. \
     They give the same outputs.";

pub fn rule_name(rule: Rule) -> &'static str {
    match rule {
        Rule::Unchanged => "unchanged",
        Rule::Streams => "rule 1",
        Rule::Environments => "rule 2",
        Rule::InStep => "in step",
        Rule::Unrolled => "unrolled",
        Rule::Product => "product",
    }
}

fn rule_story(rule: Rule) -> &'static str {
    match rule {
        Rule::Unchanged => {
            "The code is the same, and all that it calls is proved. That takes no question to Z3."
        }
        Rule::Streams => {
            "Rule 1 holds: whatever the other threads write, both versions make the same \
             reads, writes and calls in the same order."
        }
        Rule::Environments => {
            "Rule 1 fails, but only for values that no thread writes. Rule 2 holds: for \
             each value that a read can really give, the two streams are equal."
        }
        Rule::InStep => {
            "Equal inputs give equal outputs. Calls of proved pairs stand as one \
             uninterpreted function, and loops run in step."
        }
        Rule::Unrolled => {
            "With calls inlined and loops unrolled, every run that ends is covered, and the \
             outputs agree on all of them."
        }
        Rule::Product => {
            "The two are not in step, so they run side by side as one program. Inferred \
             invariants and unfolded recursive calls show that the outputs agree."
        }
    }
}

fn listed(bindings: Vec<(String, String)>) -> String {
    const MOST: usize = 6;
    let wrap = |value: &str| {
        if value.contains(", ") && !value.starts_with('"') {
            format!("{{{value}}}")
        } else {
            value.replace('`', "'")
        }
    };
    let shown =
        bindings.iter().take(MOST).map(|(name, value)| format!("`{name} = {}`", wrap(value)));
    shown.chain((bindings.len() > MOST).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

impl Comparison {
    /// `sentence` starts with a small letter.
    pub(crate) fn for_input(&self, input: &Input, sentence: &str) -> String {
        match listed(self.search.machine.show_used_input(input)) {
            none if none.is_empty() => sentence[..1].to_uppercase() + &sentence[1..],
            input => format!("For {input}, {sentence}"),
        }
    }

    pub(crate) fn describe(&self, witness: &Witness) -> String {
        let (own, other) = (VERSIONS[witness.side], VERSIONS[1 - witness.side]);
        let others: Vec<_> = witness.explorations[1 - witness.side].outputs.keys().collect();
        let show = |output: &Output, beside: &[&Output]| {
            listed(self.search.machine.show_output(output, beside))
        };
        let output = Some(show(&witness.output, &others))
            .filter(|text| !text.is_empty())
            .map_or(String::new(), |text| format!(" with {text}"));
        let sentence = match (&witness.doubt, &others[..]) {
            (Some(doubt), _) => format!(
                "the {own} version can end{output}. No such run of the {other} version was \
                 found, but one of its runs {doubt}, so this is only a candidate."
            ),
            (None, []) => {
                format!("the {own} version can end{output}, but the {other} version never ends.")
            }
            (None, [only])
                if !self.search.machine.has_threads
                    && witness.explorations[witness.side].outputs.len() == 1 =>
            {
                format!(
                    "the {own} version ends{output}, but the {other} version with {}.",
                    show(only, &[&witness.output])
                )
            }
            (None, _) => {
                format!("the {own} version can end{output}, but no run of the {other} version can.")
            }
        };
        self.for_input(&witness.input, &sentence)
    }

    pub(crate) fn why_unknown(&self) -> String {
        let open = self
            .pairs
            .all
            .iter()
            .enumerate()
            .filter_map(|(index, state)| Some((index, state.result.as_ref()?.as_ref().err()?)));
        let cause = open.into_iter().next().map_or(String::new(), |(index, failure)| {
            let name = if index + 1 == self.pairs.all.len() {
                "the whole program".into()
            } else {
                format!("`{}`", self.pair_name(index))
            };
            match failure {
                Failure::Undecided(reason) => format!("No rule proves {name}. {reason} "),
                _ => format!("No rule proves {name}. "),
            }
        });
        let count = self.search.inputs_tried();
        let gap =
            self.search.gap.as_ref().map(|gap| format!(" It cannot follow a run that {gap}."));
        format!(
            "{cause}The search found no difference on {count} input{}, which proves nothing.{}",
            if count == 1 { "" } else { "s" },
            gap.unwrap_or_default()
        )
    }

    /// A title, and what the step means.
    pub(super) fn narrate(&self, content: StepContent) -> (String, String) {
        match content {
            StepContent::Mapping => {
                let changed = self
                    .pairs
                    .all
                    .iter()
                    .filter(|state| {
                        state.change.is_some() && state.pair != self.pairs.prepared.roots
                    })
                    .count();
                let story = format!(
                    "Functions of one name and prototype form a pair, and so do globals of \
                     one name. Pairs with changed code: {changed} of {}. They are checked \
                     one at a time, callees first.",
                    self.pairs.all.len() - 1
                );
                ("Map the functions".into(), story)
            }
            StepContent::Pair(index) => (
                format!(
                    "Compare {}",
                    if index + 1 == self.pairs.all.len() {
                        "the whole programs".into()
                    } else {
                        format!("`{}`", self.pair_name(index))
                    }
                ),
                self.pair_story(index),
            ),
            StepContent::Event(index) => {
                let version =
                    self.search.witness.as_ref().map_or("", |witness| VERSIONS[witness.side]);
                let lane = self.lane_names(&self.events).swap_remove(self.events[index].thread);
                (
                    format!("Run the {version} version"),
                    format!("`{lane}` takes a step: `{}`.", self.event_text(&self.events[index])),
                )
            }
            StepContent::Conclusion => self.conclusion(),
        }
    }

    fn pair_story(&self, index: usize) -> String {
        match &self.pairs.all[index].result {
            Some(Ok(proof)) => rule_story(proof.rule).into(),
            _ if self.is_enumerated(index) => ENUMERATED.into(),
            Some(Err(Failure::Undecided(reason))) => reason.clone(),
            _ if self.pairs.prepared.has_threads => {
                "The streams can part, so neither rule applies to this pair. That alone \
                 does not make the programs different: it may be that no output shows it."
                    .into()
            }
            _ => "No rule shows that these two always agree. That alone does not make the \
                 programs different: they may never be called in the way that tells them \
                 apart."
                .into(),
        }
    }

    fn conclusion(&self) -> (String, String) {
        let outcome = self.outcome();
        let story = match (&self.search.witness, outcome.reason) {
            (Some(witness), None) => return ("The versions differ".into(), self.describe(witness)),
            (_, Some(reason)) => return ("No verdict".into(), reason),
            _ if !self.pairs.is_proved(self.pairs.prepared.roots[0]) => ENUMERATED,
            _ if self.pairs.prepared.has_threads => {
                "Each thread can be replaced by its twin in any schedule, so both versions \
                 have the same outputs for every input."
            }
            _ => {
                "On every input on which both versions end, their outputs agree. That is for a \
                 first call, with the globals at their initial values."
            }
        };
        ("The versions are equivalent".into(), story.into())
    }
}
