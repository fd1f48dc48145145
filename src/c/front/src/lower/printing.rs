//! The functions that print. Only a comparison of two programs sees what they do.

use super::*;

impl Lowerer<'_> {
    /// None if the function is none of them.
    pub fn print(
        &mut self,
        name: &str,
        arguments: &[Value],
        is_used: bool,
        span: Span,
    ) -> Checked<Option<Value>> {
        let is_standard = |file: &Value| file.expression.as_constant() == Some(STANDARD_OUTPUT);
        // Two ways to print the same get one name.
        let (plain, shown) = match (name, arguments) {
            ("fprintf", [file, rest @ ..]) if is_standard(file) => ("printf", rest),
            ("putc" | "fputc", [_, file]) if is_standard(file) => ("putchar", &arguments[..1]),
            ("putc", _) => ("fputc", arguments),
            ("printf" | "fprintf" | "puts" | "fputs" | "putchar" | "fputc", _) => (name, arguments),
            ("fflush" | "perror", _) => (name, arguments),
            _ => return Ok(None),
        };
        let mut texts = arguments.iter().filter_map(|argument| self.text_of(argument));
        if texts.any(|format| format.windows(2).any(|pair| pair == b"%n")) {
            return Ok(Some(self.give_up(&Type::INT, "`%n`", span)));
        }
        if self.options.purpose == Purpose::Equivalence && plain != "fflush" {
            let arguments = shown.iter().map(|argument| argument.expression.clone()).collect();
            self.emit(Action::External { name: plain.into(), arguments, writes: Vec::new() }, span);
        }
        let attributes = Attributes { library_writes: Some(false), ..Attributes::default() };
        self.unknown_result(name, &Type::INT, attributes, &[], is_used, span).map(Some)
    }
}
