//! Keeps each file's lowered code in the cache. Its bodies and positions are read back only if a run looks at them.

use std::path::Path;
use std::sync::Arc;

use lacuna_ir::{Bodies, FileFacts, FileIr, Fingerprint, Lazy, SourceFile};
use lacuna_language::syntax::Parser;
use serde::de::DeserializeOwned;

use super::Cache;
use super::cache::Parts;

/// The positions of the parts in a file's entry.
const DECLARATIONS: usize = 0;
const BODIES: usize = 1;
const SPANS: usize = 2;

pub fn parse_with_cache(path: &Path, text: Arc<str>, cache: Option<&Cache>) -> Option<SourceFile> {
    let language = lacuna_language::language_of(path)?;
    if let Some(facts) = cache.and_then(|cache| load(cache, path, &text)) {
        return Some(SourceFile { path: path.into(), language, text, is_utf8: true, facts, skipped: None });
    }
    let file = lacuna_language::parse(&mut Parser::default(), path, text)?;
    // A skipped file is not cached, since a parse that timed out may succeed next time.
    if let Some(cache) = cache.filter(|_| file.skipped.is_none()) {
        cache.put_parts(path, &file.text, parts(&file.facts));
    }
    Some(file)
}

fn parts(FileFacts { code, spans }: &FileFacts) -> Parts {
    Parts::default().with(&(code, code.fingerprint())).with(&*code.bodies).with(&**spans)
}

fn load(cache: &Cache, path: &Path, text: &Arc<str>) -> Option<FileFacts> {
    let (mut code, fingerprint): (FileIr, Arc<Fingerprint>) = cache.get_parts(path, text)?.part(DECLARATIONS)?;
    let entry = Arc::new(Entry { cache: cache.clone(), path: path.into(), text: text.clone() });
    let function_count = code.functions.len();
    let for_bodies = entry.clone();
    code.fingerprint = fingerprint.into();
    code.bodies = Lazy::stored(move || {
        let mut bodies: Bodies = for_bodies.part(BODIES);
        bodies.complete(function_count);
        bodies
    });
    Some(FileFacts { code, spans: Lazy::stored(move || entry.part(SPANS)) })
}

struct Entry {
    cache: Cache,
    path: Box<Path>,
    text: Arc<str>,
}

impl Entry {
    /// Reads a part. If another process has replaced the entry meanwhile, the text is parsed again.
    fn part<T: DeserializeOwned>(&self, position: usize) -> T {
        let parse = || {
            let file = lacuna_language::parse(&mut Parser::default(), &self.path, self.text.clone())?;
            file.skipped.is_none().then(|| parts(&file.facts))
        };
        let parts = self.cache.get_parts(&*self.path, &self.text).or_else(parse);
        parts.and_then(|parts| parts.part(position)).expect("a text that was parsed once can be parsed again")
    }
}
