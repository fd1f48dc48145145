//! The lowering for the interpreter, which judges `decreases` clauses and data types by itself.

use heaplight_ivl::{self as ivl, AsWritten, MeasurePart, WrittenMeasure};
use heaplight_source::{Diagnostic, Span};

use super::Lowering;
use crate::library;
use crate::syntax::*;

pub fn lower_as_written(mut source: Program) -> Result<AsWritten, Diagnostic> {
    let mut clauses = Vec::new();
    for member in source.functions.iter_mut().chain(&mut source.methods) {
        take_measures(member.span, &mut member.clauses, &mut clauses);
        if let Body::Block(body) = &mut member.body {
            let mut loops = Vec::new();
            take_loop_measures(body, &mut loops, &mut clauses);
            // The loops of one macro share a span, so their measures cannot be told apart.
            clauses.retain(|(owner, _)| loops.iter().filter(|span| *span == owner).count() < 2);
        }
    }
    let mut lowering = Lowering::new(&source);
    let measures = clauses.iter().map(|(owner, it)| lowering.written_measure(*owner, it)).collect();
    lowering.add_axioms();
    let data_types = lowering.data_types();
    let mut program = lowering.finish()?;
    program.methods.truncate(source.methods.len());
    Ok(AsWritten { program, measures, data_types })
}

fn take_measures(owner: Span, clauses: &mut Vec<Clause>, taken: &mut Vec<(Span, Clause)>) {
    for clause in clauses.extract_if(.., |clause| clause.is_about_termination()) {
        if clause.kind != ClauseKind::MayNotEnd {
            taken.push((owner, clause));
        }
    }
}

fn take_loop_measures(block: &mut Block, loops: &mut Vec<Span>, taken: &mut Vec<(Span, Clause)>) {
    for statement in block {
        if let StatementKind::While(_, clauses, _) = &mut statement.kind {
            loops.push(statement.span);
            take_measures(statement.span, clauses, taken);
        }
        for inner in statement.parts_mut().1 {
            take_loop_measures(inner, loops, taken);
        }
    }
}

impl Lowering<'_> {
    fn written_measure(&mut self, owner: Span, clause: &Clause) -> WrittenMeasure {
        let is_comparable = clause.kind == ClauseKind::Decreases && !self.defines_an_order();
        let parts = clause.operands.iter().map(|part| match part.kind {
            Kind::Instance => MeasurePart::Instance(self.access(&part.operands[0])),
            _ => MeasurePart::Value(self.expression(part)),
        });
        let parts = is_comparable.then(|| parts.collect());
        let condition = clause.condition.as_ref().map(|condition| self.expression(condition));
        WrittenMeasure { owner, span: clause.span, parts, condition }
    }

    /// Whether an axiom of the program's own says which values are smaller.
    fn defines_an_order(&self) -> bool {
        let domains = &self.source.domains;
        let mut is_order = |part: &Expression| match part.kind {
            Kind::DomainFunction(member, _) => &*domains[member.domain].name.name == library::ORDER,
            _ => false,
        };
        let own = domains.iter().filter(|domain| !domain.standard);
        own.flat_map(|domain| &domain.axioms).any(|axiom| axiom.body.any(&mut is_order))
    }

    fn data_types(&mut self) -> Vec<ivl::DataType> {
        let mut data_types = Vec::new();
        for (domain, generics) in self.instances.domains.clone() {
            let mut constructors: Vec<ivl::Constructor> = Vec::new();
            for (function, declared) in self.source.domains[domain].functions.iter().enumerate() {
                if !self.source.domains[domain].is_adt {
                    break;
                }
                let id = self.instance(DomainMember { domain, function }, &generics);
                match (&declared.role, constructors.last_mut()) {
                    (Role::Destructor, Some(constructor)) => constructor.destructors.push(id),
                    (Role::Tag, _) => data_types.push(ivl::DataType {
                        ty: self.target[id].parameters[0].clone(),
                        constructors: std::mem::take(&mut constructors),
                        tag: id,
                    }),
                    _ => constructors.push(ivl::Constructor { function: id, destructors: vec![] }),
                }
            }
        }
        data_types
    }
}
