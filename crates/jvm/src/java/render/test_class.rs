//! Reads what an existing test class has that matters to new tests: its fields, and what runs before each test.

use lacuna_ir::{FuncId, Modifiers, Node, Origin, Parent, SourceFile, Sym, TypeRef, VarId};
use lacuna_language::render::file_stem;
use lacuna_language::writer::Files;

use super::declarations::lineage;
use super::style::is_marked;

/// The annotations that start an application context around a test class.
const CONTEXTS: [&str; 12] = [
    "SpringBootTest",
    "WebMvcTest",
    "WebFluxTest",
    "DataJpaTest",
    "DataJdbcTest",
    "DataMongoTest",
    "JdbcTest",
    "SpringJUnitConfig",
    "SpringJUnitWebConfig",
    "ContextConfiguration",
    "QuarkusTest",
    "MicronautTest",
];

#[derive(Default)]
pub struct TestClass {
    /// The fields of the class and of its base classes.
    pub fields: Vec<Field>,
    /// Mockito fills the fields that have `@Mock`.
    pub runs_mockito: bool,
    /// The class or a base class has a method named `setUp`, which a new one must not override.
    pub has_set_up: bool,
    /// The text of the methods that run after each test.
    pub after_each: String,
    /// The offset after the class's last mock or else its last field, or `None` if it has none.
    pub end_of_fields: Option<u32>,
    /// Where the declaration of a class that does not exist yet starts.
    pub start_if_new: Option<u32>,
}

pub struct Field {
    pub name: Sym,
    /// The simple name of the field's type.
    pub ty: Option<Sym>,
    /// Each test gets a new mock in the field.
    pub is_mock: bool,
    /// The field has `@InjectMocks`.
    pub is_injected: bool,
    pub is_spy: bool,
    /// The class's own field is final, and its value is no mock.
    pub is_constant: bool,
}

impl TestClass {
    pub fn of(files: &dyn Files, test: &SourceFile) -> TestClass {
        let family = lineage(files, test);
        let mentions = |words: &[&str]| family.iter().any(|file| words.iter().any(|word| file.text.contains(word)));
        let last_mock = fields_of(test).filter(|&id| field(test, id, true).is_mock).last();
        let last_field = last_mock.or(fields_of(test).last()).map(|id| test.facts.spans[id].whole.end);
        TestClass {
            fields: family
                .iter()
                .flat_map(|&file| fields_of(file).map(move |id| field(file, id, file.path == test.path)))
                .collect(),
            runs_mockito: mentions(&[
                "MockitoExtension.class",
                "(MockitoJUnitRunner.",
                "Mocks(this)",
                "MockitoJUnit.rule",
                "@MockitoSettings",
            ]),
            has_set_up: mentions(&["void setUp("]),
            after_each: after_each(test),
            end_of_fields: last_field.map(|end| end + u32::from(test.text[end as usize..].starts_with(';'))),
            start_if_new: None,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

fn after_each(file: &SourceFile) -> String {
    let code = &file.facts.code;
    let is_hook = |&id: &FuncId| {
        code[id].parent.as_type().is_some_and(|class| code[class].parent == Parent::TOP_LEVEL)
            && ["AfterEach", "After"].iter().any(|name| is_marked(file, &code[id].annotations, name))
    };
    code.function_ids().filter(is_hook).map(|id| file.slice(file.facts.spans[id].whole)).collect()
}

fn fields_of(file: &SourceFile) -> impl Iterator<Item = VarId> {
    let main =
        file.facts.code.types.iter().find(|ty| ty.parent == Parent::TOP_LEVEL && ty.name == file_stem(&file.path));
    main.into_iter().flat_map(|ty| ty.fields.iter().copied())
}

/// `is_own` says that the field is not inherited, so that a test can certainly use it.
fn field(file: &SourceFile, id: VarId, is_own: bool) -> Field {
    let var = &file.facts.code[id];
    let is_made = match var.origin {
        Origin::Value(value) => file.slice(file.facts.spans[value]).trim_start_matches("Mockito.").starts_with("mock("),
        _ => ["mock(", "Mockito.mock("].iter().any(|call| file.text.contains(&format!("{} = {call}", var.name))),
    };
    let is_annotated = is_marked(file, &var.annotations, "Mock");
    Field {
        name: var.name,
        ty: var.ty.as_ref().and_then(TypeRef::last_name),
        is_mock: is_own && (is_annotated || is_made) && !var.modifiers.contains(Modifiers::STATIC),
        is_constant: is_own && !is_made && var.modifiers.contains(Modifiers::FINAL),
        is_spy: is_marked(file, &var.annotations, "Spy"),
        is_injected: is_marked(file, &var.annotations, "InjectMocks"),
    }
}

/// Whether a unit test cannot join the class: it would start an application context, or fail for leaving a stub of the
/// set-up unused.
pub fn rejects_unit_tests(files: &dyn Files, test: &SourceFile) -> bool {
    let family = lineage(files, test);
    let mentions = |word: &str| family.iter().any(|file| file.text.contains(word));
    let starts_context = |file: &&SourceFile| {
        let mut outermost = file.facts.code.types.iter().filter(|ty| ty.parent == Parent::TOP_LEVEL);
        outermost.any(|ty| CONTEXTS.iter().any(|name| is_marked(file, &ty.annotations, name)))
    };
    let is_strict =
        mentions("MockitoExtension.class") && !mentions("Strictness.LENIENT") && !mentions("Strictness.WARN");
    family.iter().any(starts_context)
        || (is_strict || mentions("STRICT_STUBS")) && family.iter().any(|it| stubs_in_set_up(it))
}

/// Whether a set-up method of the outermost class, or a helper that it calls, has a stub that is not lenient.
fn stubs_in_set_up(file: &SourceFile) -> bool {
    let code = &file.facts.code;
    let is_hook = |&id: &FuncId| {
        code[id].parent.as_type().is_some_and(|class| code[class].parent == Parent::TOP_LEVEL)
            && ["BeforeEach", "Before"].iter().any(|name| is_marked(file, &code[id].annotations, name))
    };
    let nodes_of = |id: FuncId| code[id].body.into_iter().flat_map(|body| code.deep_descendants(body));
    let called: Vec<_> = code
        .function_ids()
        .filter(is_hook)
        .flat_map(nodes_of)
        .filter_map(|node| code[code.callee(node)?].last_name())
        .collect();
    let run = code.function_ids().filter(|id| is_hook(id) || called.contains(&code[*id].name));
    run.flat_map(nodes_of).any(|node| {
        matches!(code[node], Node::Call { callee, .. }
            if code[callee].last_name().is_some_and(|name| name == "when" || name == "given")
                && !file.slice(file.facts.spans[node]).contains("lenient()"))
    })
}
