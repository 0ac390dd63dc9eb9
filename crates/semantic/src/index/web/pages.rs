//! The front ends of the workspace, and which of their files run when a browser opens a URL.

use lacuna_ir::FileId;
use lacuna_language::web::FrontEnd;

use super::{Cause, UrlPath, Visit, WebLinks};
use crate::resolve::Program;

pub struct PageTable<'a> {
    program: &'a Program,
    /// Every file of a front end.
    files: Vec<FileId>,
    /// The files that are served at a route.
    served: Vec<Served>,
}

struct Served {
    file: FileId,
    route: UrlPath,
    /// The file is a page, and not a layout around one.
    is_page: bool,
}

impl<'a> PageTable<'a> {
    pub fn new(program: &'a Program, files: impl Iterator<Item = (FileId, &'a WebLinks)>) -> Self {
        let mut table = PageTable { program, files: Vec::new(), served: Vec::new() };
        for (file, part) in files.filter_map(|(file, web)| Some((file, web.front_end.as_ref()?))) {
            table.files.push(file);
            let mut serve = |route: UrlPath, is_page| table.served.push(Served { file, route, is_page });
            match part {
                FrontEnd::Page(route) => serve(UrlPath::of_route(route), true),
                FrontEnd::Around(route) => serve(UrlPath::of_route(route).subtree(), false),
                FrontEnd::Handler(route) => {
                    serve(UrlPath::of_route(route), true);
                    serve(UrlPath::anywhere(), false);
                }
                FrontEnd::Part => {}
            }
        }
        table
    }

    /// The files whose exports may run for a visit that is written in the file `from`. If a test opens a URL that no
    /// page has, these are all files of the front end in its module, or of every front end if its module has none.
    pub fn opened_by(&self, from: FileId, visit: &Visit) -> Vec<FileId> {
        let is_in_module = |file: FileId| self.program.module_root(file) == self.program.module_root(from);
        let has_own = self.files.iter().any(|&file| is_in_module(file));
        let is_near = |file: FileId| !has_own || is_in_module(file);
        let is_link = visit.cause != Cause::Test;
        let fits = |served: &&Served| visit.path.as_ref().map_or(is_link, |path| served.route.matches(path));
        let matched: Vec<_> = self.served.iter().filter(|served| is_near(served.file)).filter(fits).collect();
        if is_link || matched.iter().any(|served| served.is_page) {
            return matched.iter().map(|served| served.file).collect();
        }
        self.files.iter().copied().filter(|&file| is_near(file)).collect()
    }
}
