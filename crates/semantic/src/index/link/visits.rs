//! Finds the URLs that browser tests open, and those that a front end's pages link to.

use lacuna_ir::{Node, NodeId};
use lacuna_language::web::Browser;

use super::Linker;
use super::strings::PossibleStrings;
use crate::index::graph::Vertex;
use crate::index::web::{Cause, UrlPath, Visit};
use crate::resolve::Callee;

impl Linker<'_, '_> {
    pub(super) fn link_visits(&mut self) {
        let Some(browser) = self.web().browser else { return };
        let program = self.resolver.program;
        if self.is_test_code() {
            self.code.node_ids().for_each(|node| self.link_browser_command(browser, node));
        } else if program.role(self.file) == lacuna_ir::Role::Production {
            self.web_links.front_end = program.project(self.file).front_end(program.path(self.file));
            for node in self.code.node_ids().filter(|_| self.web_links.front_end.is_some()).collect::<Vec<_>>() {
                self.linked_url(browser, node).into_iter().for_each(|(url, cause)| self.visit(node, url, cause));
            }
        }
    }

    fn link_browser_command(&mut self, browser: &Browser, node: NodeId) {
        let Some(name) = self.code.callee(node).and_then(|callee| self.code[callee].last_name()) else { return };
        let path = match self.resolver.callee(self.file.at(node)) {
            Callee::Library(path) => path,
            Callee::Unknown => name,
            _ => return,
        };
        if let Some(&url) = self.code.arguments(node).first().filter(|_| (browser.opens)(&path)) {
            self.visit(node, url, Cause::Test);
            self.add(self.owner(node), Vertex::Browser { interacts: false });
        } else if browser.interactions.contains(&name.as_str()) && !path.contains("testing-library") {
            self.add(self.owner(node), Vertex::Browser { interacts: true });
            // A test may name the page at which it has arrived, as in `waitForURL("/done")`.
            let is_path = |&&arg: &&NodeId| self.code[arg].as_text().is_some_and(|text| text.starts_with('/'));
            self.code
                .arguments(node)
                .first()
                .filter(is_path)
                .into_iter()
                .for_each(|&url| self.visit(node, url, Cause::Link));
        }
    }

    /// The URL of a link or of a redirect.
    fn linked_url(&self, browser: &Browser, node: NodeId) -> Option<(NodeId, Cause)> {
        match self.code[node] {
            Node::Entry { key, value } if browser.link_attributes.contains(&self.code[key].as_text()?) => {
                Some((value, Cause::Link))
            }
            Node::Call { ref args, .. } => match self.resolver.callee(self.file.at(node)) {
                Callee::Library(path) if (browser.navigates)(&path) => Some((*args.first()?, Cause::Redirect)),
                _ => None,
            },
            _ => None,
        }
    }

    fn visit(&mut self, at: NodeId, url: NodeId, cause: Cause) {
        for url in (PossibleStrings { resolver: self.resolver, arguments: &[] }).of(self.file.at(url)) {
            let visit = Visit { path: UrlPath::of_request(&url), cause };
            let visits = &mut self.web_links.visits;
            let index = visits.iter().position(|known| *known == visit).unwrap_or_else(|| {
                visits.push(visit);
                visits.len() - 1
            });
            self.add(self.owner(at), Vertex::Visit(self.file.at(index as u32)));
        }
    }
}
