//! The table of a comparison over several programs, in Markdown.

use super::{Comparison, EngineCost};

const HEADINGS: [&str; 13] = [
    "Program",
    "Lines",
    "Methods",
    "SE ms",
    "SE QI",
    "SE conflicts",
    "VCG ms",
    "VCG QI",
    "VCG conflicts",
    "Time %",
    "QI %",
    "Conflicts %",
    "Errors",
];

/// The ratios are those of symbolic execution to VC generation. The total covers the programs that
/// both have decided.
pub fn comparison_table(programs: &[(String, Comparison)]) -> String {
    let mut total = Comparison {
        lines: 0,
        methods: 0,
        members: Vec::new(),
        symex: EngineCost::default(),
        vcg: EngineCost::default(),
        agree: Some(true),
    };
    for (_, program) in programs.iter().filter(|(_, program)| program.agree.is_some()) {
        total.lines += program.lines;
        total.methods += program.methods;
        (total.symex, total.vcg) = (total.symex.plus(&program.symex), total.vcg.plus(&program.vcg));
        total.agree = total.agree.min(program.agree);
    }
    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    rows.extend(programs.iter().map(|(name, program)| row(name, program)));
    rows.push(row("Total of the decided", &total));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..HEADINGS.len()).map(width).collect();
    let rule = |(column, &width): (usize, &usize)| {
        "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
    };
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let line = |row: &Vec<String>| {
        let numbers: String = row
            .iter()
            .zip(&widths)
            .skip(1)
            .map(|(cell, width)| format!(" {cell:>width$} |"))
            .collect();
        format!("| {:1$} |{numbers}\n", row[0], widths[0])
    };
    rows.iter().map(line).collect()
}

fn row(name: &str, program: &Comparison) -> Vec<String> {
    let [symex, vcg] =
        [program.symex, program.vcg].map(|it| [it.ms, it.instantiations, it.conflicts]);
    let ratio = |(part, whole): (&f64, &f64)| match program.agree {
        Some(_) if *whole > 0.0 => format!("{:.1}", 100.0 * part / whole),
        _ => "–".into(),
    };
    let mut cells =
        vec![name.replace('|', "\\|"), program.lines.to_string(), program.methods.to_string()];
    cells.extend(symex.iter().chain(&vcg).map(|figure| format!("{figure:.0}")));
    cells.extend(symex.iter().zip(&vcg).map(ratio));
    cells.push(
        program.agree.map_or("undecided", |agree| if agree { "same" } else { "differ" }).into(),
    );
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_undecided_program_has_no_ratios_and_stays_out_of_the_total() {
        let program = |agree| Comparison {
            lines: 10,
            methods: 2,
            members: Vec::new(),
            symex: EngineCost { ms: 5.0, conflicts: 1.0, ..EngineCost::default() },
            vcg: EngineCost { ms: 20.0, conflicts: 8.0, ..EngineCost::default() },
            agree,
        };
        let table =
            comparison_table(&[("a".into(), program(Some(true))), ("b".into(), program(None))]);
        let rows: Vec<_> = table.lines().skip(2).map(|line| line.replace(' ', "")).collect();
        let expected = [
            "|a|10|2|5|0|1|20|0|8|25.0|–|12.5|same|",
            "|b|10|2|5|0|1|20|0|8|–|–|–|undecided|",
            "|Totalofthedecided|10|2|5|0|1|20|0|8|25.0|–|12.5|same|",
        ];
        assert_eq!(rows, expected);
    }
}
