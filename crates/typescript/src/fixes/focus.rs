//! Removes the focus from a test: `.only`, `{ only: true }`, `fit` or `fdescribe`.
//!
//! ```text
//! it.only("adds", …)   →   it("adds", …)
//! ```

use lacuna_ir::text::Span;
use lacuna_ir::{Node, NodeId};
use lacuna_language::fixes::Patch;
use regex::Regex;

use super::source_of;

pub fn remove(patch: &mut Patch, marker: NodeId) -> Option<String> {
    let code = patch.code;
    let spans = patch.spans;
    let mut link = marker;
    loop {
        link = match code[link] {
            Node::Entry { .. } => return remove_option(patch, link),
            Node::Member { object, name } if name == "only" => {
                let member = Span { start: spans[object].end, ..spans[link] };
                patch.replace(member, "");
                return (patch.file.slice(member).trim_start() == ".only").then(|| "Remove `.only`".into());
            }
            Node::Name { name, binding: None } if name == "fit" || name == "fdescribe" => {
                return rename(patch, link, name.as_str());
            }
            Node::Member { object: inner, .. }
            | Node::Call { callee: inner, .. }
            | Node::Instantiate { generic: inner, .. } => inner,
            _ => return None,
        };
    }
}

fn remove_option(patch: &mut Patch, entry: NodeId) -> Option<String> {
    let code = patch.code;
    let options = code.parent(entry)?;
    let Node::Composite { items, .. } = &code[options] else { return None };
    let arguments = code.parent(options).map(|call| code.arguments(call)).unwrap_or_default();
    match items.len() == 1 && arguments.contains(&options) {
        true => patch.remove_item(arguments, options)?,
        false => patch.remove_item(items, entry)?,
    }
    Some("Remove `only: true`".into())
}

fn rename(patch: &mut Patch, name: NodeId, focused: &str) -> Option<String> {
    let code = patch.code;
    let plain = &focused[1..];
    if code.globals.iter().any(|global| global.0 == plain) {
        return None;
    }
    patch.replace(patch.spans[name], plain);
    if source_of(patch, focused).is_some() {
        let import = Regex::new(&format!(r"import\s*\{{(?:[^}}]*?(,)\s*|\s*)({focused})\s*(,\s*|\}})")).ok()?;
        let found = import.captures(&patch.file.text)?;
        let item = found.get(2)?;
        let after = found.get(3)?;
        let is_still_used =
            code.nodes().iter().filter(|node| matches!(node, Node::Name { name, .. } if name == focused)).count() > 1;
        match (is_still_used, source_of(patch, plain).is_some(), found.get(1)) {
            (true, true, _) => {}
            (true, false, _) => patch.insert(item.end() as u32, format!(", {plain}")),
            (false, false, _) => patch.replace(Span::new(item.start(), item.end()), plain),
            (false, true, Some(comma)) => patch.replace(Span::new(comma.start(), item.end()), ""),
            (false, true, None) if after.as_str() != "}" => patch.replace(Span::new(item.start(), after.end()), ""),
            (false, true, None) => patch.replace(Span::new(item.start(), item.end()), ""),
        }
    }
    Some(format!("Change `{focused}` to `{plain}`"))
}
