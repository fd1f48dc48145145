//! The hunt for false proofs: programs that a verifier accepts, and that have a failing run.
//!
//! Random programs are wrong in many ways at once, and any verifier finds one of them. So the hunt
//! breeds programs that verify, a few random changes at a time. Each change after which the
//! interpreter finds a failing run gives a program with one fault, which must not verify.

mod grammar;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use fastrand::Rng;
use grammar::Grammar;
use heaplight_interpreter::{Budgets, Failure, Interpreter};
use heaplight_source::Sources;
use tree::Tree;

/// A small search is enough, as the programs are small.
const BUDGETS: Budgets =
    Budgets { steps_of_a_run: 1_000, steps_of_a_phase: 3_000, runs_of_a_phase: 60 };

/// How many changes each program is offered in a round.
const CHANGES: usize = 14;

/// How many of them it keeps, at most, before the verifier is asked.
const KEPT: usize = 2;

/// The n-th faulty program of one kind goes to the verifier with a chance of this in √n.
const ADMITTED: usize = 1;

/// How often the verifier is asked while false proofs are shrunk.
const SHRINKING_ROUNDS: usize = 3;

/// How many programs are bred side by side, at most.
const LARGEST_POPULATION: usize = 200;

/// A program that has grown this long makes way for a new one.
const LONGEST: usize = 700;

/// Tells for each text whether it verifies.
pub type Verifier<'v> = &'v mut dyn FnMut(&[String]) -> Vec<bool>;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Viper,
    Chalice,
}

#[derive(Clone, Copy)]
pub struct Hunt {
    pub language: Language,
    pub trusts_termination: bool,
    pub seed: u64,
    /// How many programs with a failing run the verifier is given, at least.
    pub programs: usize,
    /// If this comes sooner, no more are bred.
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub struct Catch {
    /// How many programs with a failing run were tried.
    pub faulty: usize,
    /// How many without one were verified. If they are few, the hunt has not got far.
    pub verified: usize,
    /// Shrunk.
    pub false_proofs: Vec<FalseProof>,
}

#[derive(Debug)]
pub struct FalseProof {
    pub text: String,
    pub failure: Failure,
}

enum Judgement {
    Fails(Failure),
    Passes,
    /// It is no valid program, or one of its members has no run to its end.
    Useless,
}

/// Spends the verifier's time on the kinds of faulty program that it has seldom been given.
#[derive(Default)]
struct Novelty {
    texts: BTreeSet<String>,
    counts: BTreeMap<String, usize>,
}

impl Novelty {
    fn admits(&mut self, tree: &Tree, failure: &Failure, random: &mut Rng) -> bool {
        if !self.texts.insert(tree.text()) {
            return false;
        }
        let count = self.counts.entry(kind(tree, failure)).or_default();
        *count += 1;
        random.usize(..count.isqrt()) < ADMITTED
    }
}

/// Programs of one kind use the same features, and fail in the same way on lines that start with
/// the same words.
fn kind(tree: &Tree, failure: &Failure) -> String {
    let text = tree.text();
    let words = failure.within.iter().chain([&failure.span]).map(|span| {
        let line = text[..span.start as usize].rfind('\n').map_or(0, |end| end + 1);
        text[line..].split_whitespace().next()
    });
    let fault = std::mem::discriminant(&failure.fault);
    format!("{} {fault:?} {:?}", tree.used_features(), words.collect::<BTreeSet<_>>())
}

impl Language {
    pub fn extension(self) -> &'static str {
        match self {
            Language::Viper => "vpr",
            Language::Chalice => "chalice",
        }
    }

    fn grammar(self) -> Grammar {
        let name = if self == Language::Viper { "viper" } else { "chalice" };
        let path = format!("{}/grammars/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        Grammar::read(&std::fs::read_to_string(path).expect("the grammars lie beside the source"))
    }
}

impl Hunt {
    pub fn run(&self, verifier: Verifier) -> Catch {
        let grammar = self.language.grammar();
        let mut random = Rng::with_seed(self.seed);
        let mut population: Vec<Tree> = Vec::new();
        let mut catch = Catch::default();
        let mut caught = Vec::new();
        let mut novelty = Novelty::default();
        while catch.faulty < self.programs && self.deadline.is_none_or(|it| Instant::now() < it) {
            population.retain(|tree| tree.text().len() < LONGEST && random.u8(..3) > 0);
            let mut faulty = Vec::new();
            while population.len() < (self.programs / 10).clamp(3, LARGEST_POPULATION) {
                population.extend(self.found(&grammar, &mut random, &mut faulty));
            }
            let children: Vec<_> =
                population.iter().map(|tree| self.breed(tree, &mut random, &mut faulty)).collect();
            faulty.retain(|(tree, failure)| novelty.admits(tree, failure, &mut random));
            let faulty: Vec<_> = faulty.into_iter().map(|(tree, _)| tree).collect();
            let texts: Vec<_> = children.iter().chain(&faulty).map(Tree::text).collect();
            let mut verdicts = verifier(&texts).into_iter();
            for (parent, child) in population.iter_mut().zip(children) {
                if verdicts.next() == Some(true) {
                    *parent = child;
                    catch.verified += 1;
                }
            }
            catch.faulty += faulty.len();
            caught.extend(faulty.into_iter().filter(|_| verdicts.next() == Some(true)));
        }
        catch.false_proofs = self.shrink(self.variety(caught), verifier);
        catch
    }

    /// A new program whose runs all pass. Those that fail before it is found are set aside.
    fn found<'g>(
        &self,
        grammar: &'g Grammar,
        random: &mut Rng,
        faulty: &mut Vec<(Tree<'g>, Failure)>,
    ) -> Option<Tree<'g>> {
        let features = Tree::features(grammar, random);
        for tree in (0..12).filter_map(|_| Tree::seed(grammar, features, random)) {
            match self.judge(&tree) {
                Judgement::Passes => return Some(tree),
                Judgement::Fails(failure) => faulty.push((tree, failure)),
                Judgement::Useless => {}
            }
        }
        None
    }

    /// Keeps the changes that let all runs pass, and sets aside each that makes one fail.
    fn breed<'g>(
        &self,
        parent: &Tree<'g>,
        random: &mut Rng,
        faulty: &mut Vec<(Tree<'g>, Failure)>,
    ) -> Tree<'g> {
        let mut child = parent.clone();
        let mut kept = 0;
        for _ in 0..CHANGES {
            let Some(mut changed) = child.mutated(random) else { continue };
            // Some faults hide each other only if they come together.
            while random.u8(..3) == 0 {
                changed = changed.mutated(random).unwrap_or(changed);
            }
            match self.judge(&changed) {
                Judgement::Fails(failure) => {
                    let culprit = failure.within.last().unwrap_or(&failure.span);
                    child
                        .suspect(&changed, changed.text().get(culprit.range()).unwrap_or_default());
                    faulty.push((changed, failure));
                }
                Judgement::Passes if kept < KEPT => {
                    child = changed;
                    kept += 1;
                }
                _ => {}
            }
        }
        let probed = child.probed();
        if let Judgement::Fails(failure) = self.judge(&probed) {
            faulty.push((probed, failure));
        }
        child
    }

    /// One fault of a verifier gives many false proofs. This keeps the shortest of each kind.
    fn variety<'g>(&self, mut trees: Vec<Tree<'g>>) -> Vec<Tree<'g>> {
        let mut seen = BTreeSet::new();
        trees.sort_by_cached_key(|tree| tree.text().len());
        trees.retain(|tree| {
            let Judgement::Fails(failure) = self.judge(tree) else { return false };
            seen.insert(kind(tree, &failure))
        });
        trees
    }

    /// Simplifies all programs side by side, so that the verifier is given few, large batches.
    fn shrink(&self, mut trees: Vec<Tree>, verifier: Verifier) -> Vec<FalseProof> {
        let mut random = Rng::with_seed(self.seed);
        for _ in 0..SHRINKING_ROUNDS {
            let mut candidates = Vec::new();
            for (index, tree) in trees.iter().enumerate() {
                for stride in [1, 1, 2, 3, 5, 8] {
                    let simpler = self.simplified(tree, stride, &mut random);
                    candidates.extend(simpler.map(|it| (index, it)));
                }
            }
            candidates.sort_by_cached_key(|(index, tree)| (*index, tree.text().len(), tree.text()));
            candidates.dedup_by_key(|(index, tree)| (*index, tree.text()));
            if candidates.is_empty() {
                break;
            }
            let texts: Vec<_> = candidates.iter().map(|(_, tree)| tree.text()).collect();
            for ((index, tree), is_verified) in candidates.into_iter().zip(verifier(&texts)).rev() {
                if is_verified {
                    trees[index] = tree;
                }
            }
        }
        trees.sort_by_cached_key(|tree| (tree.text().len(), tree.text()));
        trees.dedup_by_key(|tree| tree.text());
        let false_proof = |tree: &Tree| match self.judge(tree) {
            Judgement::Fails(failure) => Some(FalseProof { text: tree.text(), failure }),
            _ => None,
        };
        trees.iter().filter_map(false_proof).collect()
    }

    /// The tree after up to so many random reductions that keep a failing run, if there is one.
    fn simplified<'g>(&self, tree: &Tree<'g>, steps: usize, random: &mut Rng) -> Option<Tree<'g>> {
        let (length, mut simpler) = (tree.text().len(), tree.reductions());
        simpler.retain(|it| it.text().len() < length);
        random.shuffle(&mut simpler);
        let next = simpler.into_iter().find(|it| matches!(self.judge(it), Judgement::Fails(_)))?;
        if steps == 1 {
            Some(next)
        } else {
            self.simplified(&next, steps - 1, random).or(Some(next))
        }
    }

    fn judge(&self, tree: &Tree) -> Judgement {
        let Some(interpreter) = self.interpreter(&tree.text()) else { return Judgement::Useless };
        let mut judgement = Judgement::Passes;
        for (member, ..) in interpreter.members() {
            let finding = interpreter.search(member, BUDGETS);
            if let Some(run) = finding.failing {
                return Judgement::Fails(run.failure);
            }
            if finding.passed == 0 && finding.undecided.is_none() {
                judgement = Judgement::Useless;
            }
        }
        judgement
    }

    fn interpreter(&self, text: &str) -> Option<Interpreter> {
        let mut sources = Sources::single(&format!("hunt.{}", self.language.extension()), text);
        Some(match self.language {
            Language::Viper => {
                let written = heaplight_viper::compile_as_written(&mut sources).ok()?;
                Interpreter::of_viper(written, self.trusts_termination)
            }
            Language::Chalice => {
                let checked = heaplight_chalice::checked(&sources).ok()?;
                Interpreter::of_chalice(&checked, self.trusts_termination)
            }
        })
    }
}
