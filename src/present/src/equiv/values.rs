//! Inputs and outputs as text, and text as inputs.

use heaplight_c::{MemoryCell, ObjectId, ObjectKind};
use heaplight_equiv::search::{Bench, End, Field, Form, Input, Outcome, Seen, Value};
use serde::Serialize;
use ts_rs::TS;

const STANDARD_INPUT: &str = "standard input";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "EquivBinding")]
pub struct Binding {
    pub name: String,
    pub value: String,
}

pub fn binding(name: &str, value: impl ToString) -> Binding {
    Binding { name: name.into(), value: value.to_string() }
}

pub fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii().to_string().replace("\\'", "'"))
}

/// Each in backticks.
pub fn listed(bindings: &[Binding]) -> String {
    const MOST: usize = 6;
    let show = |it: &Binding| format!("`{} = {}`", it.name, it.value.replace('`', "'"));
    let shown = bindings.iter().take(MOST).map(show);
    shown.chain((bindings.len() > MOST).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

/// What the user can edit: a text for each field, and then the standard input.
pub fn editable(bench: &Bench, input: &Input, reads_text: bool) -> Vec<Binding> {
    let text = |(field, value): (&Field, &Value)| match value {
        Value::Cells(cells) => binding(&field.name, numbers(field, cells).join(", ")),
        _ => binding(&field.name, show_value(bench, field, value)),
    };
    let mut fields: Vec<_> = bench.fields.iter().zip(&input.values).map(text).collect();
    fields.extend(reads_text.then(|| binding(STANDARD_INPUT, input.text.escape_ascii())));
    fields
}

/// Only what a run can have read: the fields that are used, and so many bytes of the text.
pub fn show_input(bench: &Bench, input: &Input, bytes_read: Option<usize>) -> Vec<Binding> {
    let mut shown = Vec::new();
    for (field, value) in bench.fields.iter().zip(&input.values) {
        if field.is_used && *value != Value::Initial {
            shown.push(binding(&field.name, show_value(bench, field, value)));
        }
    }
    if let Some(read) = bytes_read {
        let word = input.text[read..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        shown.push(binding(STANDARD_INPUT, quoted(&input.text[..read + word])));
    }
    shown
}

fn numbers(field: &Field, cells: &[u64]) -> Vec<String> {
    field
        .cells
        .iter()
        .zip(cells)
        .map(|(cell, &value)| cell.scalar.number(value).to_string())
        .collect()
}

fn show_value(bench: &Bench, field: &Field, value: &Value) -> String {
    let cells = match value {
        Value::Initial => return String::new(),
        Value::Null => return "NULL".into(),
        Value::Same(earlier) => return bench.fields[*earlier].name.to_string(),
        Value::Address(object) => return format!("&{}", bench.program()[*object].name),
        Value::Cells(cells) => cells,
    };
    let mut numbers = numbers(field, cells);
    let is_text = field.cells.iter().all(|cell| cell.scalar.bits == 8 && cell.path.ends_with(']'));
    match cells.split_last() {
        Some((_, [])) if field.cells[0].path.is_empty() && field.cells[0].pointee.is_none() => {
            return numbers.remove(0);
        }
        Some((0, letters)) if is_text => {
            return quoted(&letters.iter().map(|&letter| letter as u8).collect::<Vec<_>>());
        }
        _ => {}
    }
    for ((number, cell), &value) in numbers.iter_mut().zip(&field.cells).zip(cells) {
        if cell.pointee.is_some() {
            *number =
                value.checked_sub(1).map_or("NULL".into(), |it| format!("&{}[{it}]", field.name));
        }
        if cell.path.contains('.') {
            *number = format!("{} = {number}", cell.path);
        }
    }
    format!("{{{}}}", numbers.join(", "))
}

/// Reads what [`editable`] writes.
pub fn parse_input(bench: &Bench, texts: &[String]) -> Result<Input, String> {
    let mut input = Input::default();
    for index in 0..bench.fields.len() {
        let value =
            parse_value(bench, index, texts.get(index).map_or("", |text| text.trim()), &input)?;
        input.values.push(value);
    }
    if let Some(text) = texts.get(bench.fields.len()) {
        let lines = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\t", "\t"));
        let text = lines.collect::<Vec<_>>().join("\\");
        input.text = text.replace("\\\"", "\"").replace("\\'", "'").into_bytes();
    }
    Ok(input)
}

fn parse_value(bench: &Bench, index: usize, text: &str, earlier: &Input) -> Result<Value, String> {
    let (field, program) = (&bench.fields[index], bench.program());
    let name = &field.name;
    if text.is_empty() && field.global.is_some() {
        return Ok(Value::Initial);
    }
    if let Form::Pointer { .. } = field.form {
        let has_cells = |&it: &usize| {
            matches!(earlier.values[it], Value::Cells(_)) && field.may_alias(&bench.fields[it])
        };
        let is_exported =
            |&it: &ObjectId| program[it].kind == ObjectKind::Global { is_exported: true };
        let mut globals = program.object_ids().filter(is_exported);
        if let Some(same) = (0..index).filter(has_cells).find(|&it| *bench.fields[it].name == *text)
        {
            return Ok(Value::Same(same));
        } else if let Some(object) =
            globals.find(|&it| text.strip_prefix('&') == Some(&program[it].name))
        {
            return Ok(Value::Address(object));
        } else if text == "NULL" {
            return Ok(Value::Null);
        }
    }
    let words: Vec<_> = text.split([',', ' ', '{', '}']).filter(|word| !word.is_empty()).collect();
    match field.cells.len() {
        1 if words.len() != 1 => return Err(format!("`{name}` takes one number.")),
        most if !(1..=most).contains(&words.len()) => {
            return Err(format!("`{name}` takes 1 to {most} numbers."));
        }
        _ => {}
    }
    let number = |(cell, word): (&MemoryCell, &str)| {
        let number = word.replace('−', "-").parse::<i128>();
        let number = number.map_err(|_| format!("`{word}` is not a whole number."))?;
        let bits = cell.scalar.truncate(number as u64);
        match cell.scalar.number(bits) == number {
            true => Ok(bits),
            false => Err(format!(
                "{number} does not fit `{name}`, whose type is `{}`.",
                cell.scalar.name()
            )),
        }
    };
    field.cells.iter().zip(words).map(number).collect::<Result<_, _>>().map(Value::Cells)
}

/// With many cells, only those in which some of the others differ.
pub fn show_outcome(outcome: &Outcome, others: &[&Outcome]) -> Vec<Binding> {
    const MOST_CELLS: usize = 5;
    let mut shown = Vec::new();
    match outcome.end {
        End::Exit(status) => shown.push(binding("exit status", status)),
        End::Abort => shown.push(binding("end", "abort")),
        End::FailedAssertion => shown.push(binding("end", "a failed assertion")),
        End::Never => shown.push(binding("end", "never")),
        End::Return => {}
    }
    let varies = |index: usize| others.iter().any(|other| outcome.differs_at(index, other));
    let is_short = outcome.cells.len() <= MOST_CELLS || !(0..outcome.cells.len()).any(varies);
    // How a run ends says more than what it leaves behind.
    let most = if others.iter().any(|other| other.end != outcome.end) { 1 } else { 4 * MOST_CELLS };
    for (index, cell) in outcome.cells.iter().enumerate() {
        let is_routine = cell.seen == Seen::IsFreed(false);
        if varies(index) || is_short && !is_routine && index < most {
            shown.push(binding(&cell.name, show_seen(&cell.seen)));
        }
    }
    let has_printed = |it: &Outcome| it.printed.as_ref().is_some_and(|text| !text.is_empty());
    if let Some(text) = &outcome.printed
        && (has_printed(outcome) || others.iter().any(|other| has_printed(other)))
    {
        let differing = others.iter().filter_map(|other| other.printed.as_ref());
        let same =
            differing.map(|other| text.iter().zip(other).take_while(|(a, b)| a == b).count());
        let start = same.min().unwrap_or(0).saturating_sub(24);
        let part = &text[start..text.len().min(start + 60)];
        let dots = |is_cut| if is_cut { "…" } else { "" };
        let text =
            format!("{}{}{}", dots(start > 0), quoted(part), dots(start + part.len() < text.len()));
        shown.push(binding("printed", text));
    }
    shown
}

fn show_seen(seen: &Seen) -> String {
    match seen {
        Seen::Number(number) => number.to_string(),
        Seen::Null => "NULL".into(),
        Seen::Into(name, 0) => format!("‹the start of {name}›"),
        Seen::Into(name, offset) => format!("‹{offset} bytes into {name}›"),
        Seen::Literal(text) => quoted(text),
        Seen::Elsewhere => "‹a pointer›".into(),
        Seen::IsFreed(true) => "‹freed›".into(),
        Seen::IsFreed(false) => "‹not freed›".into(),
        Seen::Unknown => "?".into(),
    }
}
