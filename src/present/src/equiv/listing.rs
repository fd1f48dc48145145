//! A function as the rules see it, written as C: the talk's `[f]`.

use std::collections::BTreeMap;

use heaplight_c::*;
use heaplight_equiv::{Pairs, Set};
use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

/// Deeper branches are written with `goto`.
const DEEPEST: u8 = 24;
const MOST_LINES: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivLine")]
pub struct ListingLine {
    pub depth: u8,
    pub code: String,
    /// What the line adds to the stream.
    pub event: Option<String>,
    pub span: Span,
}

struct Writer<'a> {
    pairs: &'a Pairs,
    program: &'a Program,
    heads: Vec<LocationId>,
    /// For each location of the section, its dominator and how many edges lead to it.
    section: BTreeMap<LocationId, (LocationId, u32)>,
    labels: Set<LocationId>,
    lines: Vec<ListingLine>,
}

/// Each loop is a function of its own, which takes the live variables and is called last.
pub fn listing(pairs: &Pairs, function: FunctionId) -> Vec<ListingLine> {
    let program = &pairs.prepared.program;
    let Function { entry, ref locations, ref parameters, span, .. } = program[function];
    let heads: Vec<_> = locations.iter().copied().filter(|&at| program[at].is_loop_head).collect();
    let mut writer = Writer {
        pairs,
        program,
        heads: heads.clone(),
        section: BTreeMap::new(),
        labels: Set::default(),
        lines: Vec::new(),
    };
    for start in [entry].into_iter().chain(heads) {
        let title = if start == entry {
            format!("{}({})", program[function].name, writer.names(parameters.iter().copied()))
        } else {
            writer.loop_call(start)
        };
        let span =
            if start == entry { Span { end: span.start, ..span } } else { program[start].span };
        writer.line(0, format!("{title} {{"), None, span);
        writer.measure(start);
        writer.block(start, None, 1);
        writer.line(0, "}".into(), None, span);
    }
    if writer.lines.len() > MOST_LINES {
        writer.lines.truncate(MOST_LINES);
        writer.line(0, "…".into(), None, span);
    }
    writer.lines
}

impl Writer<'_> {
    fn line(&mut self, depth: u8, code: String, event: Option<String>, span: Span) {
        self.lines.push(ListingLine {
            depth,
            code,
            event: if self.pairs.prepared.has_threads { event } else { None },
            span,
        });
    }

    fn names(&self, variables: impl Iterator<Item = VariableId>) -> String {
        variables.map(|variable| &*self.program[variable].name).collect::<Vec<_>>().join(", ")
    }

    fn loop_call(&self, head: LocationId) -> String {
        let number = self.heads.iter().position(|&other| other == head).unwrap_or(0) + 1;
        format!(
            "loop{number}({})",
            self.names(self.pairs.prepared.liveness.at(head).iter().copied())
        )
    }

    fn measure(&mut self, start: LocationId) {
        (self.section, self.labels) = (BTreeMap::from([(start, (start, 1))]), Set::default());
        let mut next = Some(start);
        while let Some(at) = next {
            for to in self.program[at]
                .outgoing
                .iter()
                .map(|&edge| self.program[edge].to)
                .filter(|&to| !self.program[to].is_loop_head)
            {
                let (mut own, (mut other, count)) =
                    (at, self.section.get(&to).copied().unwrap_or((at, 0)));
                while own != other {
                    (own, other) = (own.min(other), self.section[&own.max(other)].0);
                }
                self.section.insert(to, (own, count + 1));
            }
            next = self.section.range(LocationId(at.0 + 1)..).next().map(|(at, _)| *at);
        }
    }

    /// Writes all that a location dominates. Control then falls through to `follow`.
    fn block(&mut self, start: LocationId, follow: Option<LocationId>, depth: u8) {
        let mut pending = vec![start];
        while self.lines.len() <= MOST_LINES
            && let Some(at) = pending.pop()
        {
            if self.labels.contains(&at) {
                self.line(depth - 1, format!("{}:", self.label(at)), None, self.program[at].span);
            }
            let joins = self
                .section
                .range(at..)
                .rev()
                .filter(|(_, (dominator, count))| *dominator == at && *count > 1);
            pending.extend(joins.map(|(join, _)| *join));
            let after = pending.last().copied().or(follow);
            match self.program[at].outgoing[..] {
                [edge] => {
                    self.action(&self.program[edge], depth);
                    pending.extend(self.go(edge, after, depth));
                }
                [yes, no] => pending.extend(self.branch([yes, no], after, depth)),
                _ => self.end(at, depth),
            }
        }
    }

    fn label(&self, at: LocationId) -> String {
        format!("L{}", self.labels.get_index_of(&at).unwrap_or(0) + 1)
    }

    /// Gives the edge's end if its code belongs here.
    fn go(&mut self, edge: EdgeId, follow: Option<LocationId>, depth: u8) -> Option<LocationId> {
        let Edge { to, span, .. } = self.program[edge];
        if self.program[to].is_loop_head {
            self.line(
                depth,
                format!("return {};", self.loop_call(to)),
                Some("call loop".into()),
                self.program[to].span,
            );
        } else if self.section[&to].1 == 1 {
            return Some(to);
        } else if follow != Some(to) {
            self.labels.insert(to);
            self.line(depth, format!("goto {};", self.label(to)), None, span);
        }
        None
    }

    /// Gives the branches that are too deep to nest.
    fn branch(
        &mut self,
        mut edges: [EdgeId; 2],
        follow: Option<LocationId>,
        depth: u8,
    ) -> Vec<LocationId> {
        if follow == Some(self.program[edges[0]].to) {
            edges.reverse();
        }
        let (test, span) =
            (self.program.show_action(&self.program[edges[0]].action), self.program[edges[0]].span);
        let mut postponed = Vec::new();
        for (edge, opening) in edges
            .into_iter()
            .zip([format!("if ({}) {{", &test[1..test.len() - 1]), "} else {".into()])
        {
            if edge == edges[1] && follow == Some(self.program[edge].to) && postponed.is_empty() {
                break;
            }
            self.line(depth, opening, None, span);
            match self.go(edge, if depth < DEEPEST { follow } else { None }, depth + 1) {
                Some(inner) if depth < DEEPEST => self.block(inner, follow, depth + 1),
                Some(inner) => {
                    self.labels.insert(inner);
                    self.line(depth + 1, format!("goto {};", self.label(inner)), None, span);
                    postponed.push(inner);
                }
                None => {}
            }
        }
        self.line(depth, "}".into(), None, span);
        postponed
    }

    fn end(&mut self, at: LocationId, depth: u8) {
        let (prepared, function) = (&self.pairs.prepared, self.program[at].function);
        let Function { exit, result, span, .. } = self.program[function];
        let has_failed =
            self.program[at].incoming.iter().any(|&it| self.program[it].action.fault().is_some());
        if has_failed && at != exit {
            return;
        }
        if at != exit {
            return self.line(depth, "stop;".into(), None, self.program[at].span);
        }
        let footprint = prepared.footprint([function, prepared.twin(function).unwrap_or(function)]);
        let outputs = footprint.written.into_iter().filter(|&variable| {
            !prepared.hidden.all().contains(&variable)
                && !prepared.is_shared(variable)
                && function != prepared.roots[prepared.version_of(function)]
        });
        let outputs = self.names(result.into_iter().chain(outputs));
        let code = if outputs.is_empty() { "return;".into() } else { format!("return {outputs};") };
        self.line(
            depth,
            code,
            Some("return".into()),
            Span { start: span.end.saturating_sub(1), ..span },
        );
    }

    fn action(&mut self, Edge { action, span, .. }: &Edge, depth: u8) {
        let (program, prepared) = (self.program, &self.pairs.prepared);
        let name = |variable: VariableId| &program[variable].name;
        let plain = program.show_action(action) + ";";
        let (code, event) = match action {
            Action::Skip => return,
            Action::Error { fault, .. } if *fault != Fault::Assertion => {
                ("‹undefined›;".into(), Some("undefined".into()))
            }
            Action::Assign { target, .. } if *target == prepared.hidden.status => {
                ("‹end the process›;".into(), None)
            }
            // A register only carries a value out of a call.
            Action::Assign { target, .. } if prepared.is_register(*target) => {
                return;
            }
            Action::Assign { target, value } => match value.kind {
                ExpressionKind::Variable(source) if prepared.is_register(source) => {
                    (format!("{} = ‹{} of the call›;", name(*target), name(source)), None)
                }
                ExpressionKind::Variable(source) if prepared.is_shared(source) => (
                    format!("{} = UF_{}(c);", name(*target), name(source)),
                    Some(format!("R({})", name(source))),
                ),
                ExpressionKind::Load(_) if prepared.has_threads => (
                    format!("{} = UF_memory(c);", name(*target)),
                    Some(format!("R({})", program.show_expression(value))),
                ),
                _ if prepared.is_shared(*target) => (
                    String::new(),
                    Some(format!("W({}, {})", name(*target), program.show_expression(value))),
                ),
                _ => (plain, None),
            },
            Action::Call { callee, .. } if prepared.starts.contains(callee) => {
                ("‹set the globals›;".into(), Some("start".into()))
            }
            Action::Call { callee, .. }
                if !self.pairs.is_proved(*callee) && !program[*callee].is_recursive =>
            {
                (plain + " // inlined", None)
            }
            Action::Call { callee, arguments, target } => {
                let function = &program[*callee];
                // What the callee only writes is no argument.
                let is_read = |(_, parameter): &(_, &VariableId)| {
                    program[**parameter].pointee_size.is_some()
                        || prepared.liveness.is_live(function.entry, **parameter)
                };
                let arguments: Vec<_> = arguments
                    .iter()
                    .zip(&function.parameters)
                    .filter(is_read)
                    .map(|(argument, _)| argument)
                    .collect();
                let (callee, arguments) = (
                    &program[*callee].name,
                    arguments
                        .iter()
                        .map(|argument| program.show_expression(argument))
                        .collect::<Vec<_>>()
                        .join(", "),
                );
                let call = format!(
                    "UF_{callee}({});",
                    if prepared.has_threads { "c" } else { &arguments }
                );
                (
                    target.map_or(call.clone(), |target| format!("{} = {call}", name(target))),
                    Some(format!("call {callee}({arguments})")),
                )
            }
            Action::Input { source, .. } if !source.is_from_outside() => (plain, None),
            Action::Approximate { .. } => (plain, None),
            _ if !prepared.has_threads => (plain, None),
            _ => {
                let shown = program.show_action(action);
                let event = action
                    .target()
                    .and_then(|_| shown.split_once(" = "))
                    .map_or(&*shown, |(_, effect)| effect);
                (
                    action
                        .target()
                        .map_or(String::new(), |target| format!("{} = UF(c);", name(target))),
                    Some(event.into()),
                )
            }
        };
        self.line(depth, code, event, *span);
    }
}
