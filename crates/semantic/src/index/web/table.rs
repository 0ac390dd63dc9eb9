//! All routes of the workspace with their full paths, and which of them a request reaches.

use lacuna_ir::FileId;
use rustc_hash::FxHashMap;

use super::path::Segment;
use super::{Place, Request, Route, Router, UrlPath, WebLinks};
use crate::resolve::Program;

/// How many levels of mounted routers are followed. A router that is deeper, or in a cycle, may have any prefix.
const MAX_MOUNT_DEPTH: usize = 6;
const MAX_PREFIXES: usize = 32;

struct MountedRoute<'a> {
    file: FileId,
    route: &'a Route,
    /// The route's full path for each place where its router is mounted.
    paths: Vec<UrlPath>,
}

pub struct RouteTable<'a> {
    program: &'a Program,
    routes: Vec<MountedRoute<'a>>,
}

impl<'a> RouteTable<'a> {
    pub fn new(program: &'a Program, files: impl Iterator<Item = (FileId, &'a WebLinks)> + Clone) -> Self {
        let mut mounts: FxHashMap<Router, Vec<&Place>> = FxHashMap::default();
        for mount in files.clone().flat_map(|(_, web)| &web.mounts) {
            mounts.entry(mount.router).or_default().push(&mount.place);
        }
        let routes = files.flat_map(|(file, web)| web.routes.iter().map(move |route| (file, route)));
        let routes =
            routes.map(|(file, route)| MountedRoute { file, route, paths: full_paths(&mounts, &route.place, 0) });
        RouteTable { program, routes: routes.collect() }
    }

    /// The routes that a request in the file `from` may reach. If none matches, these are all routes of the file's
    /// module, or all routes of its platform if the module has none.
    pub fn reached_by(&self, from: FileId, request: &Request) -> Vec<&'a Route> {
        let language = self.program.platform(from);
        let mut nearby: Vec<&MountedRoute> =
            self.routes.iter().filter(|served| self.program.platform(served.file) == language).collect();
        let is_in_module =
            |served: &&MountedRoute| self.program.module_root(served.file) == self.program.module_root(from);
        let matched = request.path.as_ref().map(|path| matching(&nearby, request.method, path)).unwrap_or_default();
        if matched.is_empty() && nearby.iter().any(is_in_module) {
            nearby.retain(is_in_module);
        }
        (if matched.is_empty() { nearby } else { matched }).iter().map(|served| served.route).collect()
    }
}

fn full_paths(mounts: &FxHashMap<Router, Vec<&Place>>, place: &Place, depth: usize) -> Vec<UrlPath> {
    let prefixes = match (mounts.get(&place.router), place.router) {
        (Some(parents), _) if depth < MAX_MOUNT_DEPTH && parents.len() <= MAX_PREFIXES => {
            parents.iter().flat_map(|parent| full_paths(mounts, parent, depth + 1)).collect()
        }
        (None, Router::Root | Router::Created(_)) => vec![UrlPath::default()],
        _ => vec![UrlPath::anywhere()],
    };
    let prefixes = if prefixes.len() > MAX_PREFIXES { vec![UrlPath::anywhere()] } else { prefixes };
    prefixes.iter().map(|prefix| prefix.join(&place.path)).collect()
}

fn matching<'s, 'a>(
    routes: &[&'s MountedRoute<'a>],
    method: Option<&str>,
    path: &UrlPath,
) -> Vec<&'s MountedRoute<'a>> {
    let takes_method = |served: &&MountedRoute| match (served.route.method, method) {
        (Some(route), Some(sent)) => route == sent || (route, sent) == ("GET", "HEAD"),
        _ => true,
    };
    let candidates = || routes.iter().copied().filter(takes_method);
    let is_exact = |served: &&MountedRoute| served.route.place.path.count(|segment| *segment == Segment::Rest) == 0;
    let mut matched: Vec<_> = candidates()
        .filter(|served| served.paths.iter().any(|full| full.matches(path) || full.completes(path)))
        .collect();
    // `/books/{hole}` is a request for `/books/:id` if there is such a route, and not for any route of one word below an
    // unknown prefix.
    if path.has_words() && matched.iter().any(|served| served.route.place.path.0 == path.0) {
        matched.retain(|served| served.paths.iter().any(|full| !full.has_words() || full.has_word_of(path)));
    }
    if !matched.iter().any(is_exact) {
        // A prefix may be set out of sight: in configuration, or by a wrapper that strips it.
        let ends_it = |served: &&MountedRoute| UrlPath::anywhere().join(&served.route.place.path).matches(path);
        let is_named =
            |served: &&MountedRoute| served.route.place.path.count(|segment| matches!(segment, Segment::Text(_))) > 0;
        let below_a_prefix: Vec<_> = candidates().filter(ends_it).collect();
        // A route without a literal segment matches the end of any path, so on its own it is no evidence of a match.
        if !matched.is_empty() || below_a_prefix.iter().any(is_named) {
            matched.extend(below_a_prefix);
        }
        return matched;
    }
    // `/books/new` wins over `/books/{id}` on the same router.
    let words = |served: &MountedRoute| served.route.place.path.count(|segment| matches!(segment, Segment::Text(_)));
    let beats = |winner: &MountedRoute, loser: &MountedRoute| {
        let (a, b) = (winner.route, loser.route);
        (winner.file, a.method, a.place.router, a.registered, a.place.path.0.len())
            == (loser.file, b.method, b.place.router, b.registered, b.place.path.0.len())
            && is_exact(&loser)
            && words(winner) > words(loser)
    };
    let is_known = method.is_some() && path.count(|segment| *segment == Segment::One) == 0;
    matched.iter().copied().filter(|loser| !is_known || !matched.iter().any(|winner| beats(winner, loser))).collect()
}
