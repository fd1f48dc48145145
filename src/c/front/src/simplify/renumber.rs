//! Leaves only the variables and objects that are mentioned, and numbers the temporaries.

use crate::*;

pub fn renumber(program: &mut Program) {
    let mut variables = vec![false; program.variables.len()];
    let mut objects = vec![false; program.objects.len()];
    let signatures = program
        .functions
        .iter()
        .flat_map(|function| function.parameters.iter().copied().chain(function.result));
    let targets = program.edges.iter().filter_map(|edge| edge.action.target());
    signatures.chain(targets).for_each(|variable| variables[variable.index()] = true);
    for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
        expression.visit(&mut |part| match part.kind {
            ExpressionKind::Variable(variable) => variables[variable.index()] = true,
            ExpressionKind::Address { object, .. } => objects[object.index()] = true,
            _ => {}
        });
    }
    let (variables, objects) =
        (keep(&mut program.variables, variables), keep(&mut program.objects, objects));
    let rename = |variable: &mut VariableId| variable.0 = variables[variable.index()];
    program.rewrite(&mut |mut part| {
        match &mut part.kind {
            ExpressionKind::Variable(variable) => rename(variable),
            ExpressionKind::Address { object, .. } => object.0 = objects[object.index()],
            _ => {}
        }
        part
    });
    program.edges.iter_mut().filter_map(|edge| edge.action.target_mut()).for_each(rename);
    for function in &mut program.functions {
        function.parameters.iter_mut().chain(&mut function.result).for_each(rename);
    }
    let mut temporaries = vec![0; program.functions.len()];
    for variable in program.variable_ids() {
        let Some(owner) = program[variable].owner else { continue };
        program[owner].locals.push(variable);
        if program[variable].is_temporary {
            temporaries[owner.index()] += 1;
            program[variable].name = format!("tmp{}", temporaries[owner.index()]).into();
        }
    }
}

/// Gives each kept item's new index, at its old one.
fn keep<T>(items: &mut Vec<T>, is_kept: Vec<bool>) -> Vec<u32> {
    let mut flags = is_kept.iter();
    items.retain(|_| flags.next() == Some(&true));
    is_kept
        .into_iter()
        .scan(0, |next, is_kept| Some(std::mem::replace(next, *next + u32::from(is_kept))))
        .collect()
}
