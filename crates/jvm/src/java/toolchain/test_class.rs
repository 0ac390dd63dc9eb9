//! A test file's class, as the filters in a build file see it.

use std::sync::LazyLock;

use globset::GlobBuilder;
use lacuna_ir::{Modifiers, Parent, SourceFile};
use regex::Regex;

/// Matches JUnit 5's `@Tag("slow")`, or JUnit 4's `@Category(Slow.class)`.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"@(?:[\w.]+\.)?(?:Tag\(\s*"([^"]+)"|Category\(\W*([\w.]+?)(?:\.|::)class)"#).expect("a valid pattern")
});

pub struct TestClass {
    /// The class's qualified name with slashes, such as `shop/PriceTest`.
    path: String,
    /// The tags and categories of the whole class.
    tags: Vec<String>,
    pub is_abstract: bool,
}

impl TestClass {
    pub fn of(file: &SourceFile) -> Option<Self> {
        let code = &file.facts.code;
        let stem = file.path.file_stem()?.to_str()?;
        let outermost = code.types.iter().zip(&file.facts.spans.types).filter(|(ty, _)| ty.parent == Parent::TOP_LEVEL);
        let (ty, spans) = outermost.min_by_key(|(ty, _)| ty.name.as_str() != stem)?;
        let head = file.text.get(..spans.name.range().start)?;
        let tags = TAG.captures_iter(head).filter_map(|found| found.get(1).or(found.get(2)));
        let path = match code.package.filter(|package| !package.is_empty()) {
            Some(package) => format!("{}/{}", package.replace('.', "/"), ty.name),
            None => ty.name.to_string(),
        };
        Some(TestClass {
            path,
            tags: tags.map(|tag| tag.as_str().into()).collect(),
            is_abstract: ty.modifiers.contains(Modifiers::ABSTRACT),
        })
    }

    /// Whether the class has a tag or a category. A category may be written with or without its package.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.rsplit('.').next() == tag.rsplit('.').next())
    }

    /// Matches an Ant pattern for class files, as `**/*IT.class`.
    pub fn matches_file_pattern(&self, pattern: &str) -> bool {
        let pattern = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.into() };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(format!("{}.class", self.path)))
    }

    /// Matches a pattern of Gradle's test filter, as `*IT` or `shop.slow.*`.
    pub fn matches_name_pattern(&self, pattern: &str) -> bool {
        let name = self.path.replace('/', ".");
        let is_simple = pattern.starts_with(char::is_uppercase);
        let name = if is_simple { name.rsplit('.').next().unwrap_or_default() } else { &name };
        let expression = regex::escape(pattern).replace(r"\*", ".*");
        Regex::new(&format!("^{expression}$")).is_ok_and(|it| it.is_match(name) || it.is_match(&format!("{name}.")))
    }

    /// Matches a pattern of Surefire or Failsafe, which may lack its folders and its extension, or be `%regex[…]`.
    pub fn matches_surefire_pattern(&self, pattern: &str) -> bool {
        if let Some(expression) = pattern.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']')) {
            let regex = Regex::new(&format!("^(?:{expression})$"));
            return regex.is_ok_and(|regex| regex.is_match(&format!("{}.class", self.path)));
        }
        let mut extensions = [".java", ".class", ".kt", ".*"].into_iter();
        let bare = extensions.find_map(|extension| pattern.strip_suffix(extension)).unwrap_or(pattern);
        let path = bare.trim_start_matches("**/").replace('.', "/");
        let is_folder = path.ends_with("**") || path.ends_with('/');
        self.matches_file_pattern(&format!("**/{path}{}", if is_folder { "" } else { ".class" }))
    }
}
