//! URL paths with unknown parts, and the matching of a request's path against a route's.

use serde::{Deserialize, Serialize};

/// The character that stands in a string for a part that could not be evaluated.
pub const HOLE: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Segment {
    Text(String),
    /// Any one segment.
    One,
    /// Any number of segments.
    Rest,
}

/// The segments of a path, and the pattern or the URL as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UrlPath(pub Vec<Segment>, String);

impl UrlPath {
    /// Parses a route's pattern in any framework's syntax. Unfamiliar syntax matches more rather than less.
    pub fn of_route(pattern: &str) -> UrlPath {
        let segment = |text: &str| {
            if text.contains(['*', '?', '+', '^', '$', '(', ')', HOLE])
                || text.contains("...")
                || text.contains("path:")
                || text.contains(":path}")
            {
                Segment::Rest
            } else if text.contains([':', '{', '}', '<']) {
                Segment::One
            } else {
                Segment::Text(text.to_lowercase())
            }
        };
        UrlPath(
            pattern.split('/').filter(|text| !text.is_empty() && *text != "{$}").map(segment).collect(),
            pattern.into(),
        )
    }

    /// Parses a request's URL, or returns `None` if its path is unknown. A leading hole is taken as the server's
    /// address.
    pub fn of_request(url: &str) -> Option<UrlPath> {
        let url = url.split(['?', '#']).next().unwrap_or(url);
        let path = match url.split_once("://").map(|(_, rest)| rest).or_else(|| url.strip_prefix(HOLE)) {
            Some(with_host) if !with_host.contains('/') && url.contains(HOLE) => return None,
            Some(with_host) => with_host.split_once('/').map_or("", |(_, path)| path),
            None => url,
        };
        let segment =
            |text: &str| if text.contains([HOLE, '{']) { Segment::One } else { Segment::Text(text.to_lowercase()) };
        Some(UrlPath(path.split('/').filter(|text| !text.is_empty()).map(segment).collect(), url.into()))
    }

    pub fn anywhere() -> UrlPath {
        UrlPath(vec![Segment::Rest], HOLE.into())
    }

    pub fn join(&self, rest: &UrlPath) -> UrlPath {
        let written = match rest.1.as_str() {
            "" => self.1.clone(),
            rest => format!("{}/{}", self.1.trim_end_matches('/'), rest.trim_start_matches('/')),
        };
        UrlPath([&self.0[..], &rest.0[..]].concat(), written)
    }

    /// A pattern that matches this path and every path below it.
    pub fn subtree(mut self) -> UrlPath {
        self.0.push(Segment::Rest);
        self
    }

    /// The route as written, starting with a slash. `None` if a part of it is unknown.
    pub fn pattern(&self) -> Option<String> {
        (!self.1.contains(HOLE)).then(|| format!("/{}", self.1.trim_start_matches('/')))
    }

    pub fn matches(&self, request: &UrlPath) -> bool {
        // `fits[n]` says whether the pattern so far matches the request's first n segments.
        let mut fits = vec![false; request.0.len() + 1];
        fits[0] = true;
        for segment in &self.0 {
            for taken in (0..fits.len()).rev() {
                fits[taken] = match segment {
                    Segment::Rest => fits[..=taken].contains(&true),
                    _ if taken == 0 => false,
                    Segment::One => fits[taken - 1],
                    text => fits[taken - 1] && [text, &Segment::One].contains(&&request.0[taken - 1]),
                };
            }
        }
        fits[request.0.len()]
    }

    /// Whether the request's URL starts with a hole, and goes on with exactly the words that this route ends in. The hole
    /// may then stand for the start of the path as well as for the server's address.
    pub fn completes(&self, request: &UrlPath) -> bool {
        request.1.starts_with(HOLE) && request.has_words() && self.0.ends_with(&request.0)
    }

    pub fn has_words(&self) -> bool {
        self.0.iter().any(|segment| matches!(segment, Segment::Text(_)))
    }

    pub fn has_word_of(&self, other: &UrlPath) -> bool {
        self.0.iter().any(|segment| matches!(segment, Segment::Text(_)) && other.0.contains(segment))
    }

    pub fn count(&self, kind: fn(&Segment) -> bool) -> usize {
        self.0.iter().filter(|segment| kind(segment)).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(route: &str, url: &str) -> bool {
        UrlPath::of_route(route).matches(&UrlPath::of_request(url).expect("a known path"))
    }

    #[test]
    fn a_parameter_takes_exactly_one_segment() {
        for route in ["/books/:id", "books/{id}/", "/books/{id:[0-9]}"] {
            assert!(fits(route, "/books/7?full=1"), "{route}");
            assert!(!fits(route, "/books"), "{route}");
            assert!(!fits(route, "/books/7/pages"), "{route}");
        }
    }

    #[test]
    fn a_wildcard_takes_any_number() {
        assert!(fits("/files/{path...}", "/files/a/b"));
        assert!(fits("/files/**/raw", "/files/raw"));
        assert!(!fits("/files/*", "/images/a"));
    }

    #[test]
    fn the_servers_address_is_no_part_of_the_path() {
        assert!(fits("/books", "http://localhost:\0/books"));
        assert!(fits("/books/:id", "\0/books/\0"));
        assert!(fits("/", "https://example.com"));
    }

    #[test]
    fn a_leading_hole_may_hold_the_start_of_the_path() {
        let completes = |url| UrlPath::of_route("/shelves/:id/books/new").completes(&UrlPath::of_request(url).unwrap());
        assert!(completes("\0/books/new"));
        assert!(!completes("/books/new"));
        assert!(!completes("\0/books"));
    }

    #[test]
    fn a_url_that_is_all_holes_is_unknown() {
        assert_eq!(UrlPath::of_request("\0\0"), None);
        assert_eq!(UrlPath::of_request("http://localhost:\0\0"), None);
    }
}
