//! Reads the settings of one project from `pyproject.toml`, `setup.cfg`, `pytest.ini`, `tox.ini` and its lists of
//! requirements.

use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};
use lacuna_language::Layout;
use lacuna_language::profile::{Dependency, manifests_above};
use toml::{Table, Value};

/// The files in which pytest looks for its options, in its own order, each with the section that holds them.
const PYTEST_SECTIONS: [(&str, &str); 5] = [
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", ""),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];

#[derive(Default)]
pub struct Settings {
    pub tool: Option<&'static str>,
    /// The oldest release of Python that the project supports.
    pub python_version: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// The folders that the settings put on the import path.
    pub import_roots: Vec<PathBuf>,
    pub test_paths: Vec<PathBuf>,
    /// The options of pytest, each split into words.
    pytest: Vec<(String, Vec<String>)>,
    pub problems: Vec<(PathBuf, String)>,
}

impl Settings {
    /// Reads the settings for the project in `root`. Those of a workspace above it apply too.
    pub fn read(layout: &Layout, root: &Path) -> Settings {
        let mut settings = Settings::default();
        let mut pytest = Vec::new();
        let lists = layout.manifests.iter().filter(|(path, _)| is_list_of(path, root));
        for (path, text) in manifests_above(layout, root).into_iter().chain(lists.map(|it| (&**it.0, &**it.1))) {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            let rank = PYTEST_SECTIONS.iter().position(|known| known.0 == name);
            let options = match name {
                "pyproject.toml" | "Pipfile" => settings.read_toml(path, text, root),
                _ if let Some(rank) = rank => settings.read_ini(path, text, PYTEST_SECTIONS[rank].1),
                _ if name.ends_with(".txt") => {
                    settings.dependencies.extend(text.lines().filter_map(|line| dependency(line, path)));
                    None
                }
                _ => None,
            };
            pytest.extend(options.map(|options| (std::cmp::Reverse(path.iter().count()), rank, path, options)));
        }
        if let Some((.., path, options)) = pytest.into_iter().min_by_key(|found| (found.0, found.1)) {
            settings.pytest = options;
            settings.dependencies.push(Dependency::new("pytest", None, path));
            let folders = |words: &[String]| words.iter().map(|word| folder(path, word)).collect::<Vec<_>>();
            settings.import_roots.splice(0..0, folders(settings.pytest_option("pythonpath")));
            settings.test_paths = folders(settings.pytest_option("testpaths"));
        }
        settings
    }

    /// The words of one of pytest's options. Empty if the option is not set.
    pub fn pytest_option(&self, name: &str) -> &[String] {
        self.pytest.iter().find(|option| option.0 == name).map_or(&[], |option| &option.1)
    }

    pub fn has(&self, package: &str) -> bool {
        self.dependencies.iter().any(|dependency| dependency.name == package)
    }

    /// Reads a TOML file, and returns pytest's options if it has some.
    fn read_toml(&mut self, path: &Path, text: &str, root: &Path) -> Option<Vec<(String, Vec<String>)>> {
        let table = text.parse::<Table>().map_err(|error| self.problems.push((path.into(), error.message().into())));
        let whole = Value::Table(table.ok()?);
        let at = |keys: &str| keys.split(' ').try_fold(&whole, |value, key| value.get(key));
        let lists =
            ["project dependencies", "project optional-dependencies", "dependency-groups", "tool uv dev-dependencies"];
        let requirements = lists.into_iter().chain(["tool pdm dev-dependencies", "tool hatch envs"]).filter_map(at);
        self.dependencies.extend(requirements.flat_map(texts).filter_map(|line| dependency(line, path)));
        let groups = at("tool poetry group").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let tables = ["tool poetry dependencies", "tool poetry dev-dependencies", "packages", "dev-packages"];
        let tables = tables.into_iter().filter_map(at).chain(groups.filter_map(|group| group.get("dependencies")));
        self.dependencies.extend(tables.filter_map(Value::as_table).flatten().filter_map(|it| dependency(it.0, path)));

        if path.parent() == Some(root) {
            let tools = [("tool poetry", "Poetry"), ("tool uv", "uv"), ("packages", "Pipenv"), ("project", "pip")];
            self.tool = self.tool.or(tools.into_iter().find(|tool| at(tool.0).is_some()).map(|tool| tool.1));
            let version =
                at("project requires-python").or(at("tool poetry dependencies python")).and_then(Value::as_str);
            self.python_version = version.and_then(least_version).or(self.python_version.take());
            let of_poetry = at("tool poetry packages").and_then(Value::as_array).into_iter().flatten();
            let folders = [at("tool setuptools packages find where"), at("tool setuptools package-dir ")];
            let folders = folders.into_iter().flatten().chain(of_poetry.filter_map(|package| package.get("from")));
            self.import_roots.extend(folders.flat_map(texts).map(|name| folder(path, name)));
        }
        let options = at("tool pytest ini_options").or(at("tool pytest"))?.as_table()?;
        Some(
            options
                .iter()
                .map(|(name, value)| (name.clone(), texts(value).into_iter().flat_map(words).collect()))
                .collect(),
        )
    }

    /// Reads an INI file, and returns pytest's options if it has their section.
    fn read_ini(&mut self, path: &Path, text: &str, section: &str) -> Option<Vec<(String, Vec<String>)>> {
        let syntax = ParseOption {
            enabled_quote: false,
            enabled_escape: false,
            enabled_indented_mutiline_value: true,
            ..ParseOption::default()
        };
        let file =
            Ini::load_from_str_opt(text, syntax).map_err(|error| self.problems.push((path.into(), error.msg.into())));
        let file = file.ok()?;
        let extras = file.section(Some("options.extras_require")).into_iter().flat_map(|it| it.iter().map(|it| it.1));
        let lists = [("options", "install_requires"), ("options", "tests_require"), ("testenv", "deps")];
        let lists = lists.into_iter().filter_map(|(section, key)| file.get_from(Some(section), key)).chain(extras);
        self.dependencies.extend(lists.flat_map(str::lines).filter_map(|line| dependency(line, path)));
        let roots = file.get_from(Some("options"), "package_dir").into_iter().flat_map(str::lines);
        self.import_roots
            .extend(roots.filter_map(|line| line.trim().strip_prefix('=')).map(|it| folder(path, it.trim())));
        let options =
            file.section(Some(section)).map(|it| it.iter().map(|(name, value)| (name.into(), words(value).collect())));
        options.map(Iterator::collect).or_else(|| path.to_string_lossy().ends_with("pytest.ini").then(Vec::new))
    }
}

/// Whether a file is a list of requirements in the `requirements` or `tests` folder of a project.
fn is_list_of(path: &Path, root: &Path) -> bool {
    path.parent().is_some_and(|parent| ["requirements", "tests"].iter().any(|name| parent == root.join(name)))
        && path.extension().is_some_and(|extension| extension == "txt")
}

fn folder(manifest: &Path, name: &str) -> PathBuf {
    manifest.with_file_name("").join(name).components().collect()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(String::from)
}

/// All strings in a value.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Table(table) => table.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// Reads a requirement such as `Django[argon2]>=4.2`.
fn dependency(line: &str, manifest: &Path) -> Option<Dependency> {
    let line = line.trim();
    let name = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter)).next()?;
    let normal = name.to_ascii_lowercase().replace(['_', '.'], "-");
    let version = least_version(line[name.len()..].split([';', '#']).next()?);
    name.starts_with(char::is_alphanumeric).then(|| Dependency::new(&normal, version.as_deref(), manifest))
}

/// The lower end of a range of versions.
fn least_version(range: &str) -> Option<String> {
    let lower = range.rsplit(']').next()?.split(',').find(|part| !part.contains(['<', '!']))?;
    let version = lower.trim_matches(|letter: char| !letter.is_ascii_digit());
    (!version.is_empty()).then(|| version.into())
}
