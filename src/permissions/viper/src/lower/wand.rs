//! Wands match if they have the same shape and their parameters are equal.

use heaplight_ivl::{self as ivl, At, Name, Resource, WandId};

use super::Lowering;
use crate::lexer::Token;
use crate::syntax::*;

impl Lowering<'_> {
    pub(super) fn wand(&mut self, wand: &Expression) -> ivl::Wand {
        if let Some(part) = amount_read_in(wand) {
            let message = "`perm` and `forperm` in a wand are not supported, as other amounts are \
                           held where it is packaged than where it is applied.";
            self.refuse(part.span, message);
        }
        let [left, right] = [0, 1].map(|side| self.assertion(&wand.operands[side]));
        ivl::Wand { location: self.wand_location(wand), left, right }
    }

    /// An `old` that is no parameter is matched by its text, and so must mean one heap wherever the
    /// wand gets to. It means another one in a caller, and a label may in the next iteration.
    pub(super) fn refuse_moving_wands(&mut self, method: &Member) {
        self.refuse_old_in_wands(&method.clauses, |_| true);
        visit_statements(method.statements(), &mut |statement| {
            if let StatementKind::While(_, clauses, _) | StatementKind::Label(_, clauses) =
                &statement.kind
            {
                self.refuse_old_in_wands(clauses, |old| matches!(old.kind, Kind::Old(Some(_))));
            }
        });
    }

    fn refuse_old_in_wands(&mut self, clauses: &[Clause], moves: impl Fn(&Expression) -> bool) {
        for clause in clauses.iter().flat_map(|clause| &clause.operands) {
            clause.visit(&mut |wand| {
                if wand.is_wand()
                    && let Some(old) =
                        Shape::of(wand, self.source, true).olds.into_iter().find(|it| moves(it))
                {
                    let message = "In a wand of a contract or an invariant, an `old` that mentions \
                                   a bound variable is not supported.";
                    self.refuse(old.span, message);
                }
            });
        }
    }

    pub(super) fn wand_location(&mut self, wand: &Expression) -> ivl::Location {
        let shape = Shape::of(wand, self.source, true);
        let parameter = |parameter: &Option<&Expression>| match parameter {
            Some(written) => self.expression(written),
            None => At(wand.span).number(1, ivl::Type::Perm),
        };
        let arguments: Vec<_> = shape.parameters.iter().map(parameter).collect();
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let id = *self.shapes.entry((shape.pieces, parameters.clone())).or_insert_with(|| {
            let pieces = Shape::of(wand, self.source, false).pieces;
            self.target.wands.push(ivl::WandShape {
                parameters,
                pieces,
                promises: promised_by(wand),
            });
            WandId(self.target.wands.len() - 1)
        });
        ivl::Location { resource: Resource::Wand(id), arguments, span: wand.span }
    }
}

fn promised_by(wand: &Expression) -> Vec<Resource> {
    let mut resources = Vec::new();
    wand.operands[1].visit(&mut |part| match (&part.kind, part.operands.first()) {
        (Kind::Predicate(id), _) => resources.push(Resource::Predicate(*id)),
        (Kind::Access, Some(Expression { kind: Kind::Field(id), .. })) => {
            resources.push(Resource::Field(*id))
        }
        _ => {}
    });
    resources
}

/// A wand printed with holes.
struct Shape<'a> {
    program: &'a Program,
    /// Prints for comparison: with bound variables numbered and all type arguments.
    canonical: bool,
    bound: Vec<Name>,
    pieces: Vec<String>,
    /// `None` is an amount that is left out, which means `write`.
    parameters: Vec<Option<&'a Expression>>,
    /// The `old` expressions that are part of the text, other than `old[lhs]`.
    olds: Vec<&'a Expression>,
}

impl<'a> Shape<'a> {
    fn of(wand: &'a Expression, program: &'a Program, canonical: bool) -> Shape<'a> {
        let pieces = vec![String::new()];
        let mut shape = Shape {
            program,
            canonical,
            bound: Vec::new(),
            pieces,
            parameters: Vec::new(),
            olds: Vec::new(),
        };
        shape.structure(wand);
        shape
    }

    /// Whether the expression has its value where the wand is written.
    fn is_parameter(&self, expression: &Expression) -> bool {
        let is_bound = |part: &Expression| self.bound.iter().any(|name| part.is_variable(name));
        !self.depends_on_heap(expression)
            && !expression.any(&mut |part| is_bound(part) || is_wand_left(part))
    }

    fn depends_on_heap(&self, expression: &Expression) -> bool {
        match &expression.kind {
            Kind::Old(_) => false,
            Kind::Field(_) | Kind::Predicate(_) | Kind::Binary(Token::Wand) => true,
            // These, too, are matched by their text.
            Kind::Constant(Token::Wildcard) | Kind::InhaleExhale | Kind::Quantifier { .. } => true,
            Kind::Function { id, .. }
                if !assertions(&self.program.functions[id.0].clauses, ClauseKind::Requires)
                    .all(Expression::is_pure) =>
            {
                true
            }
            _ => expression.operands.iter().any(|operand| self.depends_on_heap(operand)),
        }
    }

    fn write(&mut self, text: &str) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.push_str(text);
        }
    }

    fn hole(&mut self, parameter: Option<&'a Expression>) {
        self.parameters.push(parameter);
        self.pieces.push(String::new());
    }

    fn part(&mut self, part: &'a Expression) {
        match part.kind {
            _ if self.is_parameter(part) => self.hole(Some(part)),
            Kind::Predicate(_) => self.access(part, None),
            Kind::Binary(_)
            | Kind::Conditional
            | Kind::Let(_)
            | Kind::Quantifier { .. }
            | Kind::Unfolding => {
                self.write("(");
                self.structure(part);
                self.write(")");
            }
            _ => self.structure(part),
        }
    }

    fn access(&mut self, location: &'a Expression, amount: Option<&'a Expression>) {
        self.write("acc(");
        self.structure(location);
        self.write(", ");
        match amount {
            Some(amount) => self.part(amount),
            None => self.hole(None),
        }
        self.write(")");
    }

    fn name(&self, name: &Identifier) -> String {
        match self.bound.iter().position(|bound| *bound == name.name) {
            Some(index) if self.canonical => format!("#{index}"),
            _ => name.to_string(),
        }
    }

    fn structure(&mut self, node: &'a Expression) {
        let operands = match (&node.kind, &node.operands[..]) {
            (Kind::Access, [location, amount @ ..]) => {
                return self.access(location, amount.first());
            }
            (Kind::Quantifier { .. }, [.., body]) => std::slice::from_ref(body),
            (_, all) => all,
        };
        if matches!(node.kind, Kind::Old(_)) && !is_wand_left(node) {
            self.olds.push(node);
        }
        let outer = self.bound.len();
        self.bound.extend(node.bound_names().into_iter().map(|name| name.name.clone()));
        let (before, between, after) = self.words(node);
        self.write(&before);
        for (index, operand) in operands.iter().enumerate() {
            if index > 0 {
                self.write(between.get(index - 1).map_or(", ", String::as_str));
            }
            match (&node.kind, &operand.kind) {
                (Kind::Binary(Token::And | Token::Wand), Kind::Binary(Token::And))
                    if !self.canonical && !self.is_parameter(operand) =>
                {
                    self.structure(operand);
                }
                _ => self.part(operand),
            }
        }
        self.write(&after);
        self.bound.truncate(outer);
    }

    /// What stands before, between and after the node's operands. Commas are implied.
    fn words(&self, node: &Expression) -> (String, Vec<String>, String) {
        let program = self.program;
        let typed = |variables: &[Binding]| {
            let each =
                variables.iter().map(|it| format!("{}: {}", self.name(&it.name), it.written.ty));
            each.collect::<Vec<_>>().join(", ")
        };
        let around = |before: &str, between: &[&str], after: &str| {
            (
                before.to_string(),
                between.iter().map(|word| word.to_string()).collect(),
                after.to_string(),
            )
        };
        let call = |name: &dyn std::fmt::Display| around(&format!("{name}("), &[], ")");
        let function =
            |member: &DomainMember| &program.domains[member.domain].functions[member.function].name;
        match &node.kind {
            Kind::Variable(name) => around(&self.name(name), &[], ""),
            Kind::Constant(token) => around(token.text(), &[], ""),
            Kind::Unary(Token::Bar) => around("|", &[], "|"),
            Kind::Unary(token @ (Token::Not | Token::Minus)) => around(token.text(), &[], ""),
            Kind::Unary(token) => call(&token.text()),
            Kind::Binary(Token::Slash) if self.canonical => {
                around("", &[" / "], &node.ty.to_string())
            }
            Kind::Binary(token) => around("", &[&format!(" {} ", token.text())], ""),
            Kind::Conditional => around("", &[" ? ", " : "], ""),
            Kind::Permission => call(&"perm"),
            Kind::Old(None) => call(&"old"),
            Kind::Old(Some(label)) if self.canonical => call(&format!("old[{}]", label.name)),
            Kind::Old(Some(label)) => call(&format!("old[{label}]")),
            Kind::Let(name) => around(&format!("let {} == (", self.name(name)), &[") in "], ""),
            Kind::Quantifier { universal, variables } => {
                let word = if *universal { "forall" } else { "exists" };
                around(&format!("{word} {} :: ", typed(variables)), &[], "")
            }
            Kind::ForPermission(variables) => {
                around(&format!("(forperm {} [", typed(variables)), &["] :: "], ")")
            }
            Kind::Unfolding => around("unfolding ", &[" in "], ""),
            Kind::Applying => around("(applying ", &[" in "], ")"),
            Kind::Asserting => around("(asserting ", &[" in "], ")"),
            Kind::InhaleExhale => around("[", &[], "]"),
            Kind::Collection(written) => call(&format!("{:?}", written.ty.head)),
            Kind::Range => around("[", &[".."], ")"),
            Kind::Index => around("", &["["], "]"),
            Kind::Update => around("", &["[", " := "], "]"),
            Kind::Take => around("", &["[.."], "]"),
            Kind::Drop => around("", &["["], "..]"),
            Kind::Field(id) => around("", &[], &format!(".{}", program.fields[id.0].name)),
            Kind::Predicate(id) => call(&program.predicates[id.0].name),
            Kind::Function { id, .. } => call(&program.functions[id.0].name),
            Kind::DomainFunction(member, types) if self.canonical => {
                call(&format!("{member:?}{types:?}"))
            }
            Kind::DomainFunction(member, _) => call(function(member)),
            Kind::Discriminator(member) => around("", &[], &format!(".is{}", function(member))),
            _ => call(&"@"),
        }
    }
}

/// A `perm` or `forperm` of the current heap. Those in `[…, …]` are the user's own assumption.
fn amount_read_in(part: &Expression) -> Option<&Expression> {
    match part.kind {
        _ if part.reads_amounts() => Some(part),
        Kind::Old(_) if !is_wand_left(part) && !part.any(&mut |it| is_wand_left(it)) => None,
        Kind::InhaleExhale | Kind::Trigger => None,
        _ => part.operands.iter().find_map(amount_read_in),
    }
}

fn is_wand_left(node: &Expression) -> bool {
    matches!(&node.kind, Kind::Old(Some(label)) if &*label.name == WAND_LABEL)
}
