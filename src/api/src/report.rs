//! What the command line prints.

use annotate_snippets::renderer::DecorStyle;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use heaplight_present::c_checks::CheckView;
use heaplight_reach::Method;
use heaplight_source::{Diagnostic, Severity, Sources, Span};
use heaplight_trace::{Outcome, Statistics, Verdict};
use serde::Serialize;
use ts_rs::TS;

use crate::engines::compare::Comparison;

/// One line of `--json`. Outside scripts rely on its shape.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Report {
    pub file: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reason: Option<String>,
    /// For plain C, the search that found the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub by: Option<Method>,
    /// For plain C, the verdict on each check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<CheckView>>", optional)]
    pub checks: Vec<CheckView>,
    pub errors: Vec<ReportedDiagnostic>,
    pub warnings: Vec<ReportedDiagnostic>,
    pub stats: ReportedStatistics,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ReportedDiagnostic {
    pub id: String,
    /// Given when it is not the report's own file.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ReportedStatistics {
    pub ms: f64,
    #[serde(flatten)]
    pub counts: Statistics,
}

impl Report {
    pub(crate) fn new(
        file: &str,
        outcome: &Outcome,
        sources: &Sources,
        milliseconds: f64,
    ) -> Report {
        let locate = |diagnostic: &Diagnostic| {
            let position = sources.position(diagnostic.span.start);
            let place = sources.file_at(diagnostic.span.start);
            ReportedDiagnostic {
                id: diagnostic.id.clone(),
                file: (place.base > 0).then(|| place.name.clone()),
                line: position.line,
                column: position.column,
                message: diagnostic.message.clone(),
            }
        };
        let with = |severity| {
            let diagnostics = outcome.diagnostics.iter();
            diagnostics.filter(|diagnostic| diagnostic.severity == severity).map(locate).collect()
        };
        Report {
            file: file.into(),
            verdict: outcome.verdict,
            reason: outcome.reason.clone(),
            errors: with(Severity::Error),
            warnings: with(Severity::Warning),
            stats: ReportedStatistics { ms: milliseconds, counts: outcome.statistics },
            by: None,
            checks: Vec::new(),
            comparison: None,
        }
    }
}

pub(crate) fn excerpts(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.decor_style(DecorStyle::Ascii);
    diagnostics.iter().map(|diagnostic| excerpt(diagnostic, sources, &renderer) + "\n\n").collect()
}

fn excerpt(diagnostic: &Diagnostic, sources: &Sources, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = level.primary_title(&diagnostic.message).id(&diagnostic.id);
    // A note on the very same text would only repeat the excerpt.
    let notes = diagnostic
        .notes
        .iter()
        .filter(|note| note.span != diagnostic.span || !diagnostic.message.contains(&note.message));
    let notes = notes.map(|note| (AnnotationKind::Context, note.span, Some(note.message.as_str())));
    let marks = std::iter::once((AnnotationKind::Primary, diagnostic.span, None)).chain(notes);
    let snippets = marks.map(|(kind, span, label)| {
        let (lines, marked) = lines_around(span, sources);
        Snippet::source(sources.text(lines))
            .path(sources.file_at(span.start).name.as_str())
            .line_start(sources.position(span.start).line as usize)
            .annotation(kind.span(marked.range()).label(label))
    });
    renderer.render(&[title.elements(snippets)])
}

/// The whole lines under a span, and the span's place in them. Rendering only these keeps the time
/// for an excerpt independent of the file's size.
fn lines_around(span: Span, sources: &Sources) -> (Span, Span) {
    let file = sources.file_at(span.start);
    let local = |offset: u32| file.text.floor_char_boundary((offset - file.base) as usize);
    let (start, end) = (local(span.start), local(span.end.max(span.start)));
    let first = file.text[..start].rfind('\n').map_or(0, |index| index + 1);
    let last = file.text[end..].find('\n').map_or(file.text.len(), |index| end + index + 1);
    let base = file.base as usize;
    (Span::from(base + first..base + last), Span::from(start - first..end - first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_marks_the_span_on_its_own_line() {
        let sources = Sources::single("a.vpr", "// é\r\nassert false\r\n");
        let error = Diagnostic::error("assert.failed", Span { start: 14, end: 19 }, "It may fail.");
        let expected = [
            "error[assert.failed]: It may fail.",
            " --> a.vpr:2:8",
            "  |",
            "2 | assert false",
            "  |        ^^^^^",
        ];
        assert_eq!(excerpts(&[error], &sources, false).trim_end(), expected.join("\n"));
    }

    #[test]
    fn any_span_can_be_shown() {
        let sources = Sources::single("a.vpr", "é\n\n\t😀\r\nx");
        for (start, end) in (0..14).flat_map(|start| (0..14).map(move |end| (start, end))) {
            let error = Diagnostic::error("id", Span { start, end }, "message");
            assert!(excerpts(&[error], &sources, false).contains("a.vpr"));
        }
    }
}
