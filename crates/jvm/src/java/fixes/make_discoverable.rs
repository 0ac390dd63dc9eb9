//! Adds the annotations, and changes the modifiers, that a test method needs in order to be run.
//!
//! ```text
//! private void addsTax() { … }   →   @Test void addsTax() { … }
//! ```

use lacuna_ir::text::Span;
use lacuna_ir::{DeclSpan, Modifiers, Parent, Visibility};
use lacuna_language::fixes::{Patch, UndiscoveredTest};
use lacuna_language::syntax::tokens;

use super::{JUPITER, Runner, imports};
use crate::java::COMMENTS;

pub fn write(patch: &mut Patch, test: &UndiscoveredTest) -> Option<String> {
    let code = patch.code;
    let span = patch.spans[test.function];
    let method = &code[test.function];
    let class = &code[code.enclosing_type(test.function)?];
    let runner = Runner::of(patch, test.marker)?;
    // In a subclass of JUnit 3's `TestCase`, an annotation would do nothing.
    let may_be_junit_3 = test.marker.is_none() && !class.supertypes.is_empty();
    let is_out_of_reach = code.scopes(method.parent).any(|scope| match scope {
        Parent::Type(ty) => code[ty].visibility == Visibility::Private,
        local => local != Parent::TOP_LEVEL,
    });
    let needs_public = runner != Runner::Jupiter;
    if may_be_junit_3
        || is_out_of_reach
        || needs_public && (class.visibility != Visibility::Public || class.parent != Parent::TOP_LEVEL)
    {
        return None;
    }

    let mut steps = Vec::new();
    if !test.unmarked_classes.is_empty() {
        let nested = imports::class(patch, JUPITER, "Nested");
        test.unmarked_classes
            .iter()
            .for_each(|&ty| patch.insert_above(patch.spans[ty].whole.start, &format!("@{nested}")));
        steps.push("add `@Nested`".to_owned());
    }
    if !test.is_marked {
        let package = match runner {
            Runner::Jupiter => JUPITER,
            Runner::JUnit4 => "org.junit",
            Runner::TestNg => "org.testng.annotations",
        };
        let annotation = imports::class(patch, package, "Test");
        patch.insert_above(span.whole.start, &format!("@{annotation}"));
        steps.push("add `@Test`".into());
    }
    let unwanted = [
        ("private", method.visibility == Visibility::Private),
        ("protected", method.visibility == Visibility::Protected && needs_public),
        ("static", method.modifiers.contains(Modifiers::STATIC)),
    ];
    for (modifier, _) in unwanted.into_iter().filter(|(_, is_unwanted)| *is_unwanted) {
        patch.replace(keyword(patch, span, modifier)?, "");
        steps.push(format!("remove `{modifier}`"));
    }
    if needs_public && method.visibility != Visibility::Public {
        patch.insert(keyword(patch, span, "void")?.start, "public ");
    }
    let title = steps.join(" and ");
    Some(title.get(..1)?.to_uppercase() + &title[1..])
}

/// The span of a modifier before a method's name, including the space after it.
fn keyword(patch: &Patch, method: DeclSpan, word: &str) -> Option<Span> {
    let head = patch.file.slice(Span { end: method.name.start, ..method.whole });
    let found = tokens(head, &COMMENTS).find(|token| token.text == word)?;
    let offset = method.whole.start as usize;
    let end = head.len() - head[found.end()..].trim_start().len();
    Some(Span::new(offset + found.start, offset + end))
}
