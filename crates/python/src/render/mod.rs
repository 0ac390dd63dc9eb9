//! Writes planned tests for pytest or unittest, formatted as Ruff and Black would. `placement` picks the file, `style`
//! learns the project's conventions, `rows` and `scenarios` render tests, and `layout` puts them into the file.

mod architecture;
mod assertions;
mod contracts;
mod fixtures;
mod imports;
mod layout;
mod mocks;
mod placement;
mod printer;
mod rows;
mod scenarios;
mod snapshots;
mod style;
mod terms;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use heck::{ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::Scenario;
use lacuna_ir::{Habit, Harness, Modifiers, Profile, Reason, SourceFile, Term, TestFileEdit, TestPlan};
use lacuna_language::architecture::Architecture;
use lacuna_language::collaborators::Mocking;
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::{
    Additions, InsertionPoint, Names, Outline, RenderResult, Rendered, Renderer, RowGroup, TestFile, check_writable,
    file_habits, identifier_words, indented, is_blank, licence_header, unwritable, write_work,
};
use lacuna_language::writer::{
    Files, NewTestFile, PlaceInTest, PlacedPlan, SnapshotStore, TestWriter, Tool, Work, Written,
};

use self::imports::Imports;
use self::layout::Test;
use self::style::{Coroutines, Style};
use crate::COMMENTS;
use crate::profile::libraries::{HYPOTHESIS, PACT, SYRUPY};
use crate::project::Workspace;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";
/// Names that a test must not give to a variable, since it needs what they stand for or pytest reserves them.
const RESERVED: &str = "self request pytest unittest asyncio re list len str set dict type tuple isinstance l \
    range filter id input format object sum min max map";

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, _: &TestPlan) -> Result<PathBuf, String> {
        Ok(placement::test_file(files, source))
    }

    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        Ok(placement::named_file(files, source, &words.join("_")))
    }

    fn write(&self, files: &dyn Files, path: &Path, work: Work, _: &[TestFileEdit]) -> Result<Written, String> {
        let existing = files.source(path).map(|file| &**file);
        existing.map(check_writable).transpose()?;
        let begun = existing.filter(|file| !is_blank(file));
        let style = Style::of(files, work.source(), path);
        let header = licence_header(&work.source().text, &COMMENTS);
        let file = TestFile::open(path, existing, &header, style.format.clone(), &COMMENTS);
        let declared = begun.into_iter().flat_map(|file| file.facts.code.globals.iter().map(|global| global.0));
        let mut imports = Imports::of(Rc::new(Workspace::of(files.layout())), begun);
        // A project that has this import in its sources often has a linter demand it in every file.
        if begun.is_none() && work.source().text.contains("from __future__ import annotations") {
            imports.member("__future__", "annotations");
        }
        let names = Names::of(declared.map(|name| name.as_str()).chain(KEYWORDS.split(' ')).chain(RESERVED.split(' ')));
        let renderer = TestRenderer {
            files,
            path,
            style: Rc::new(style),
            text: file.text.clone(),
            imports,
            names,
            locals: Names::default(),
            variables: Vec::new(),
            prelude: String::new(),
            fixtures: Vec::new(),
            tests: Vec::new(),
        };
        Ok(write_work(renderer, file, work))
    }

    fn architecture_test(
        &self,
        files: &dyn Files,
        source: &SourceFile,
        rules: &Architecture,
    ) -> Result<NewTestFile, Reason> {
        architecture::test(files, source, rules)
    }

    fn http_clients(&self) -> &'static HttpClients {
        &crate::http_clients::HTTP_CLIENTS
    }

    fn missing_tool(&self, files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
        let profile = files.profile(source);
        let is_recent = |pact: &lacuna_ir::Library| {
            pact.version.as_ref().and_then(|it| lacuna_ir::is_at_least(it, &[3])) != Some(false)
        };
        match tool {
            Tool::PactConsumer | Tool::PactProvider => {
                (!profile.library(PACT).is_some_and(is_recent)).then_some("`pact-python` 3 or later")
            }
            Tool::Snapshots => (!profile.has(SYRUPY)).then_some("`syrupy`"),
            Tool::Broker => Some("an embedded broker"),
        }
    }

    fn snapshot_store(&self, test_file: &Path) -> Option<SnapshotStore> {
        Some(snapshots::store(test_file))
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source);
        let of_file = file_habits(files, source, &path, &licence_header(&source.text, &COMMENTS));
        Ok(of_file.into_iter().chain(Style::of(files, source, &path).habits()).collect())
    }

    fn property_test_names(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(HYPOTHESIS) { &["given"] } else { &[] }
    }

    fn missing_mock_library(&self, _: &Profile) -> Option<&'static str> {
        None
    }

    fn mocking(&self, _: &Profile) -> Mocking {
        Mocking { stubs_every_call: false, matches_arguments: false }
    }

    fn missing_request_library(&self, _: &Profile, _: Harness) -> Option<&'static str> {
        None
    }
}

#[derive(Clone)]
struct TestRenderer<'a> {
    files: &'a dyn Files,
    /// The path of the test file.
    path: &'a Path,
    style: Rc<Style>,
    /// The text of the test file.
    text: std::sync::Arc<str>,
    imports: Imports,
    /// The top-level names of the file, and the names of the new tests.
    names: Names,
    /// The variables of the test that is being rendered.
    locals: Names,
    /// The expression for each column or variable of that test.
    variables: Vec<String>,
    /// The statements that have to precede the expression which was rendered last.
    prelude: String,
    /// The pytest fixtures that the new tests request.
    fixtures: Vec<Rc<fixtures::Fixture>>,
    tests: Vec<Rc<Test>>,
}

/// What stands above a test's body.
#[derive(Default)]
struct Head {
    decorators: String,
    params: Vec<String>,
    /// The body of `setUp`, in a test of unittest.
    set_up: String,
}

impl TestRenderer<'_> {
    fn begin_test(&mut self) {
        (self.locals, self.variables) = (Names::default(), Vec::new());
    }

    /// Reserves a variable's name, which hides neither a top-level name of the file nor one that it imports.
    fn local(&mut self, wanted: &str) -> String {
        let wanted = wanted.to_snake_case();
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut choices = [wanted.clone(), format!("{wanted}_value")].into_iter().chain(numbered);
        let is_free = |name: &String| {
            name.starts_with(char::is_alphabetic)
                && !self.names.has(name)
                && !self.imports.binds(name)
                && !self.locals.has(name)
        };
        let name = choices.by_ref().take(100).find(is_free);
        match name {
            Some(name) => self.locals.fresh(&[&name]),
            None => self.locals.fresh(&["value"]),
        }
    }

    /// Adds a test of the class or function `topic`, and returns its name.
    fn add_test(&mut self, topic: &str, words: &str, mut head: Head, body: &str, is_async: bool) -> String {
        let prefix = &self.style.test_prefix;
        let name = self.names.fresh(&[&format!("{prefix}_{}", identifier_words(words).to_snake_case())]);
        let is_async = is_async && self.style.coroutines != Coroutines::Run;
        if let (true, Coroutines::Marked(mark)) = (is_async, self.style.coroutines) {
            head.decorators += &format!("@{}.mark.{mark}\n", self.imports.module("pytest"));
        }
        let receiver = self.style.is_unittest.then(|| "self".to_owned());
        let params = receiver.into_iter().chain(head.params).join(", ");
        let keyword = if is_async { "async def" } else { "def" };
        let code = format!("{}{keyword} {name}({params}):\n{}", head.decorators, indented(body));
        self.tests.push(Rc::new(Test { class: topic.to_upper_camel_case(), set_up: head.set_up, code, is_async }));
        name
    }

    /// The expression that makes a plan's call and has its result. A generator does nothing until it is iterated.
    fn act(&mut self, placed: PlacedPlan, call: &Term) -> RenderResult {
        let subject = &placed.plan.subject;
        let code = &placed.source.facts.code;
        let is_it = |&id: &_| code.qualified_name(id) == subject.symbol();
        let is_generator =
            code.function_ids().filter(is_it).any(|id| code[id].modifiers.contains(Modifiers::GENERATOR));
        let call = self.term(call)?;
        match (is_generator, subject.is_async) {
            (true, true) => unwritable("to iterate an asynchronous generator"),
            (true, false) => Ok(format!("list({call})")),
            (false, is_async) => Ok(self.awaited(call, is_async)),
        }
    }

    fn awaited(&mut self, call: String, is_async: bool) -> String {
        match self.style.coroutines {
            _ if !is_async => call,
            Coroutines::Run => format!("{}.run({call})", self.imports.module("asyncio")),
            _ => format!("await {call}"),
        }
    }

    fn rendered(&self, test_names: Vec<String>) -> Rendered {
        // The tests are kept in `self.tests`, since their classes are only known once all have been rendered.
        Rendered { code: String::new(), insertion_point: InsertionPoint::default(), test_names }
    }
}

/// The class or function under test, and the words with which a test's name starts.
fn topic_of(plan: &TestPlan) -> (&'static str, String) {
    let path = &plan.subject.name.path;
    // The name of a special method says little without that of its class.
    let words = match plan.subject.name.last().as_str() {
        "__call__" => path[0].to_string(),
        name if name.ends_with("__") && path.len() > 1 => format!("{} {name}", path[0]),
        name => name.into(),
    };
    (path[0].as_str(), words.to_snake_case())
}

impl Renderer for TestRenderer<'_> {
    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String> {
        let names = row_groups.iter().map(|group| self.row_test(placed, group)).collect::<Result<_, _>>()?;
        Ok(self.rendered(names))
    }

    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String> {
        let name = self.scenario_test(placed, scenario, behaviour)?;
        Ok(self.rendered(vec![name]))
    }

    fn verification(
        &mut self,
        placed: PlacedPlan,
        verification: &lacuna_ir::techniques::Verification,
    ) -> Result<Rendered, String> {
        let name = self.provider_test(placed, verification)?;
        Ok(self.rendered(vec![name]))
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        let body = outline.comments(&COMMENTS) + &self.fail(&outline.placeholder());
        let words = format!("{} {}", outline.requirement.id.replace(['-', '.'], " "), outline.words());
        let name = self.add_test(&outline.group_identifier(), &words, Head::default(), &body, false);
        Ok(self.rendered(vec![name]))
    }

    fn enter_test(&mut self, within: &PlaceInTest) {
        self.locals = Names::of(&within.names);
        // An `assert` statement works in a test of either runner.
        Rc::make_mut(&mut self.style).is_unittest &= self.text[..within.statement.start as usize].contains("TestCase");
    }

    fn statement(&mut self, row_group: &RowGroup) -> RenderResult {
        let row = row_group.rows[0];
        let call = self.term(&row_group.plan.call.filled(&row.cells))?;
        let call = if row_group.plan.subject.is_async { format!("await {call}") } else { call };
        self.row_check(row_group, row, &call)
    }

    fn value(&mut self, value: &Term) -> RenderResult {
        let code = self.term(value)?;
        if self.prelude.is_empty() { Ok(code) } else { unwritable("statements inside a value") }
    }

    fn row_groups<'p>(&self, plan: &'p TestPlan) -> Vec<RowGroup<'p>> {
        RowGroup::with_shared_limits(RowGroup::all_of(plan))
    }

    fn finish(self, file: &mut TestFile, _: Additions) {
        self.lay_out(file);
    }
}
