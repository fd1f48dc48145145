//! From a sheet and a heap of files to the marks.

use heaplight_api::link::Link;
use heaplight_api::{Program, Request};
use heaplight_course::{Grade, Lesson, Marked, collect, hand_in, tabulate};
use heaplight_trace::Verdict;

const SHEET: &str = "\u{feff}# Week 1\r\n\r\nTwo tasks.\r\n
```viper file=cells.vpr prelude\nfield f: Int\n```\n
```viper file=swap.vpr points=2.5\nblank swap\n```\n
```viper file=swap.vpr solution\nthe secret\n```\n
~~~ file=swap.vpr hidden\nthe client\n~~~\n
```viper file=max.vpr exercise\nblank max\n```\n
```c file=sum.old.c\nold\n```\n```c file=sum.new.c exercise\nnew\n```\n";

fn file(name: &str, text: &str) -> Program {
    Program { name: name.into(), text: text.into() }
}

fn tasks() -> Vec<Request> {
    Lesson::read(SHEET).unwrap().exercises().map(|listing| listing.request.clone()).collect()
}

#[test]
fn the_students_copy_has_the_tasks_and_no_secret() {
    let sheet = Lesson::read(SHEET).unwrap();
    assert!(!sheet.for_students.contains("secret") && !sheet.for_students.contains("client"));
    let copy = Lesson::read(&sheet.for_students).unwrap();
    assert_eq!(copy.exercises().map(|it| it.request.clone()).collect::<Vec<_>>(), tasks());
    assert_eq!(copy.exercises().filter_map(|it| it.points).collect::<Vec<_>>(), [2.5, 1.0, 1.0]);
    assert_eq!(tasks().iter().map(|task| task.library.len()).collect::<Vec<_>>(), [1, 1, 0]);
}

#[test]
fn every_file_is_taken_or_reported() {
    let link = Link { request: Request::single("max.vpr", "by link"), ..Link::default() };
    let files = [
        file("a/Swap.VPR", "1"),
        file("a/max (1).vpr.txt", "2"),
        file("a/swap.sil", "again"),
        file("b_123_swap.vpr", "3"),
        file("c.md", &hand_in("Zoë", &[file("max.vpr", "// ```\n4"), file("other.vpr", "")])),
        file("d.html", &format!("<a href=\"https://example.org/#{}\">", link.encode())),
        file("e/sum.old.c", "old\n"),
        file("e/sum.new.c", "5"),
        file("f/minmax.vpr", ""),
        file("g.pdf", "%PDF"),
    ];
    let collection = collect(&tasks(), &files);
    let taken = collection.submissions.iter();
    let taken: Vec<_> =
        taken.map(|it| (&*it.student, it.exercise, &*it.programs.last().unwrap().text)).collect();
    let expected = [
        ("a", 0, "1"),
        ("a", 1, "2"),
        ("b_123", 0, "3"),
        ("Zoë (c)", 1, "// ```\n4\n"),
        ("d", 1, "by link"),
        ("e", 2, "5"),
    ];
    assert_eq!(taken, expected);
    let reported: Vec<_> = collection.ungraded.iter().map(|it| &it.path).collect();
    assert_eq!(reported, ["a/swap.sil", "c.md", "f/minmax.vpr", "g.pdf"]);
}

#[test]
fn the_table_is_safe_in_a_spreadsheet() {
    let grade = Grade {
        solved: true,
        verdict: Verdict::Verified,
        breaches: vec![],
        error: None,
        step: None,
    };
    let marked = |student: &str| Marked {
        student: student.into(),
        exercise: 0,
        grade: grade.clone(),
        feedback: "link".into(),
    };
    let marks =
        tabulate(&[("a".into(), 0.5), ("b".into(), 1.0)], &[marked("=1+1"), marked("x;=\"y\"")]);
    let lines: Vec<_> = marks.csv.lines().collect();
    assert_eq!(lines[1], r#""'=1+1",0.5,"",0.5,"","link","Not handed in.","""#);
    assert!(lines[2].starts_with(r#""x;=""y""","#));
}
