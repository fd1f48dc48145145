//! Markdown as a tree that the page draws. No text is ever read as HTML.

use std::ops::Range;

use heaplight_source::limits;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(untagged)]
pub enum Markup {
    Text(String),
    Link {
        address: String,
        title: String,
        content: Vec<Markup>,
    },
    /// A word of the glossary, written `[[term]]` or `[[term|shown]]`.
    Term {
        term: String,
        content: Vec<Markup>,
    },
    /// The tag is one of HTML's.
    Element {
        tag: &'static str,
        content: Vec<Markup>,
    },
}

/// A block at the top level of a document.
pub(crate) enum Piece {
    Prose(Markup),
    /// `range` is where the block stands in the document.
    Fence {
        heading: String,
        code: String,
        range: Range<usize>,
    },
}

pub(crate) fn pieces(markdown: &str) -> Vec<Piece> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS;
    let mut pieces = Vec::new();
    let mut open: Vec<(Tag, Vec<Markup>)> = Vec::new();
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let finished = match event {
            Event::Start(tag) => {
                open.push((tag, Vec::new()));
                continue;
            }
            Event::End(_) => match open.pop() {
                Some((Tag::CodeBlock(CodeBlockKind::Fenced(heading)), code))
                    if heading.contains("file=") =>
                {
                    pieces.push(Piece::Fence {
                        heading: heading.to_string(),
                        code: plain(&code),
                        range,
                    });
                    continue;
                }
                Some((_, content)) if open.len() > limits::NESTING / 10 => {
                    Markup::Text(plain(&content))
                }
                Some((tag, content)) => element(tag, content, open.last().map(|outer| &outer.0)),
                None => continue,
            },
            Event::Code(code) => {
                Markup::Element { tag: "code", content: vec![Markup::Text(code.to_string())] }
            }
            Event::SoftBreak => Markup::Text(" ".into()),
            Event::HardBreak => Markup::Element { tag: "br", content: Vec::new() },
            Event::Rule => Markup::Element { tag: "hr", content: Vec::new() },
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Markup::Text(text.to_string())
            }
            _ => Markup::Text(markdown[range].into()),
        };
        match open.last_mut() {
            Some((_, content)) => content.push(finished),
            None => pieces.push(Piece::Prose(finished)),
        }
    }
    pieces
}

fn element(tag: Tag, content: Vec<Markup>, outer: Option<&Tag>) -> Markup {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let tag = match tag {
        Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. } => {
            return Markup::Term { term: one_line(&dest_url), content };
        }
        Tag::Link { dest_url, title, .. } => {
            return Markup::Link {
                address: dest_url.to_string(),
                title: one_line(&title),
                content,
            };
        }
        Tag::Paragraph | Tag::HtmlBlock => "p",
        // The page's own title is its `h1`.
        Tag::Heading { level, .. } => ["h2", "h3", "h4", "h5", "h6", "h6"][level as usize - 1],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if outer == Some(&Tag::TableHead) => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => "span",
    };
    Markup::Element { tag, content }
}

impl Markup {
    pub(crate) fn content(&self) -> &[Markup] {
        match self {
            Markup::Text(_) => &[],
            Markup::Link { content, .. }
            | Markup::Term { content, .. }
            | Markup::Element { content, .. } => content,
        }
    }

    pub(crate) fn is(&self, wanted: &str) -> bool {
        matches!(self, Markup::Element { tag, .. } if *tag == wanted)
    }

    pub(crate) fn descendants(&self) -> Vec<&Markup> {
        [self].into_iter().chain(self.content().iter().flat_map(Markup::descendants)).collect()
    }

    /// Its words, with code between backticks.
    pub(crate) fn text(&self) -> String {
        match self {
            Markup::Text(text) => text.clone(),
            _ if self.is("code") => format!("`{}`", plain(self.content())),
            _ => plain(self.content()),
        }
    }
}

fn plain(content: &[Markup]) -> String {
    content.iter().map(Markup::text).collect()
}
