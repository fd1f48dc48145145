//! Pointers and their checks are shown as C.

use heaplight_c::{Options, Overflow, Property};

use crate::{MODELS, compile};

/// The actions of `f`, which has the given body.
fn actions(body: &str, property: Property) -> Vec<Vec<String>> {
    let text = format!(
        "struct node {{ int key, cells[3]; struct node *next; }};
         int a[4], m[2][3], *g; struct node first;
         void f(int *p, struct node *n, int **pp, int i) {{ {body} }}
         int main() {{ f(a, &first, &g, **m); }}"
    );
    let show = |data_model| {
        let options = Options {
            data_model,
            properties: vec![property],
            overflow: Some(Overflow::Wrap),
            ..Options::default()
        };
        let program = compile(&text, &options);
        let edges = program.edges_of(program.function_named("f").unwrap());
        edges.map(|edge| program.show_action(&edge.action)).collect()
    };
    MODELS.map(show).into()
}

#[test]
fn a_statement_is_shown_as_it_was_written() {
    for statement in [
        "p = &a[2]",
        "p = a",
        "p = p + 1",
        "p = p - i",
        "p = NULL",
        "p = &n->cells[i]",
        "p[i] = a[i + 1]",
        "m[i][2] = *p",
        "n->next->next = NULL",
        "n[1].key = n->cells[2]",
        "(*pp)[1] = **pp",
        "first.next = &first",
    ] {
        for shown in actions(&format!("{statement};"), Property::UnreachCall) {
            assert_eq!(shown, [statement]);
        }
    }
}

#[test]
fn checks_speak_of_indices_sizes_and_offsets() {
    for shown in actions("a[i] = 0;", Property::ValidMemsafety) {
        assert_eq!(shown[0], "[i >= 0 && i <= 3]");
    }
    for shown in actions("*p = 0;", Property::ValidMemsafety) {
        assert_eq!(shown[0], "[offset(p) < size(p) && offset(p) + 4 <= size(p)]");
    }
}
