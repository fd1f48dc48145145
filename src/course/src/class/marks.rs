//! The table of marks, and the errors that a class makes most.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Grade;

const MOST_COMMON_ERRORS: usize = 10;

/// The longest text that Excel keeps in one cell.
const LONGEST_CELL: usize = 32_767;

/// A submission after grading.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Marked {
    pub student: String,
    pub exercise: usize,
    pub grade: Grade,
    /// A link that opens the answer at its failing step.
    pub feedback: String,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    pub rows: Vec<MarksRow>,
    pub common_errors: Vec<CommonError>,
    pub csv: String,
}

#[derive(Debug, Serialize, TS)]
pub struct MarksRow {
    pub student: String,
    /// For each exercise; none where nothing was handed in.
    pub cells: Vec<Option<MarksCell>>,
    pub total: f64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct MarksCell {
    pub points: f64,
    /// Why it is not solved.
    pub remark: Option<String>,
    pub feedback: String,
}

#[derive(Debug, Serialize, TS)]
pub struct CommonError {
    pub exercise: String,
    pub message: String,
    pub students: usize,
}

/// `exercises` has each one's name and points.
pub fn tabulate(exercises: &[(String, f64)], marked: &[Marked]) -> Marks {
    let mut cells = BTreeMap::new();
    let mut errors: BTreeMap<_, usize> = BTreeMap::new();
    for Marked { student, exercise, grade, feedback } in marked {
        let fault = grade.breaches.first().or(grade.error.as_ref()).filter(|_| !grade.solved);
        if let Some(fault) = fault {
            *errors.entry((*exercise, &fault.message)).or_default() += 1;
        }
        let row = cells.entry(student).or_insert_with(|| vec![None; exercises.len()]);
        row[*exercise] = Some(MarksCell {
            points: if grade.solved { exercises[*exercise].1 } else { 0.0 },
            remark: fault.map(|fault| format!("Line {}: {}", fault.line, fault.message)),
            feedback: feedback.clone(),
        });
    }
    let rows = cells.into_iter().map(|(student, cells)| {
        let sum: f64 = cells.iter().flatten().map(|cell| cell.points).sum();
        MarksRow { student: student.clone(), cells, total: (sum * 1e6).round().abs() / 1e6 }
    });
    let rows: Vec<_> = rows.collect();
    let common = errors.into_iter().map(|((exercise, message), students)| CommonError {
        exercise: exercises[exercise].0.clone(),
        message: message.clone(),
        students,
    });
    let mut common_errors: Vec<_> = common.collect();
    common_errors.sort_by_key(|error| std::cmp::Reverse(error.students));
    common_errors.truncate(MOST_COMMON_ERRORS);
    Marks { csv: csv(exercises, &rows), rows, common_errors }
}

/// The byte order mark tells Excel that the text is UTF-8.
fn csv(exercises: &[(String, f64)], rows: &[MarksRow]) -> String {
    let mut heading = vec!["student".to_owned()];
    heading.extend(exercises.iter().map(|(name, _)| as_text(name)));
    heading.push("total".into());
    for (name, _) in exercises {
        heading.extend([format!("remark on {name}"), format!("feedback on {name}")]);
    }
    let records = rows.iter().map(|MarksRow { student, cells, total }| {
        let mut record = vec![as_text(student)];
        record.extend(
            cells
                .iter()
                .map(|cell| cell.as_ref().map_or(String::new(), |it| it.points.to_string())),
        );
        record.push(total.to_string());
        for cell in cells {
            let (remark, link) = match cell {
                None => ("Not handed in.", ""),
                Some(it) if it.feedback.len() > LONGEST_CELL => {
                    (it.remark.as_deref().unwrap_or_default(), "The link is too long for a cell.")
                }
                Some(it) => (it.remark.as_deref().unwrap_or_default(), &*it.feedback),
            };
            record.extend([as_text(remark), as_text(link)]);
        }
        record
    });
    // With every text in quotes, a spreadsheet that splits at semicolons finds no formula either.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::from("\u{feff}"));
    for record in [heading].into_iter().chain(records) {
        writer.write_record(record).expect("the records are equally long, and go to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
}

/// Keeps a spreadsheet from reading a text as a formula or a number.
fn as_text(text: &str) -> String {
    let is_active =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let has_leading_zero = text.starts_with('0') && text.parse::<f64>().is_ok();
    if is_active || has_leading_zero { format!("'{text}") } else { text.into() }
}
