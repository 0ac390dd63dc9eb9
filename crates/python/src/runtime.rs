//! The code that Python and its frameworks call implicitly, and how its mock libraries replace code.

use lacuna_ir::Visibility;
use lacuna_language::web::last_step;
use lacuna_language::{Indirect, Mocks, Runtime};

use crate::built_ins::{built_in, is_standard};
use crate::{is_among, root_of};

pub static RUNTIME: Runtime = Runtime {
    standard_prefixes: &[],
    protocols: &[],
    is_special_method: |name| {
        name.starts_with("__") && name.ends_with("__")
            || matches!(name, "model_post_init" | "_missing_" | "_generate_next_value_")
    },
    initializers: &[],
    inspects_interface_values: false,
    instantiates_class_values: true,
    passive_bases: |name| {
        is_among(PASSIVE_BASES, name)
            || ["Error", "Exception", "Warning", "TestCase"].iter().any(|it| name.ends_with(it))
    },
    only_called_by_name: &[],
    returns_only_library_types: |_| false,
    implied_calls: |_| &[],
    in_source_tests: None,
    inspects_arguments,
    is_inspected: |function| function.visibility == Visibility::Public,
    is_inert: |name| is_among(INERT_DECORATORS, name),
    container_annotations: &[],
    listing_annotations: &[],
    scanning_annotations: &[],
    container_hooks: &[],
    cascaded_annotations: &[],
    framework_methods: &[
        "process_request",
        "process_response",
        "process_view",
        "process_exception",
        "process_template_response",
        "authenticate",
        "get_user",
        "has_perm",
        "to_python",
        "to_url",
    ],
    reflects_by_name: &["getattr", "methodcaller", "attrgetter", "getfixturevalue"],
    loads_by_name: &["import_module", "import_string", "__import__", "include", "run_module", "importorskip"],
    implementing_annotations: &[],
    decoders: &[],
    injects_by_type: true,
    only_names_class: |name| is_among(ONLY_NAME_CLASSES, name),
    only_examines: |path, _| is_among("isinstance issubclass callable hasattr", path),
    indirect: &Indirect {
        starts_process: r"\b(subprocess|multiprocessing|pexpect)\b|\bos\.(system|popen|exec|spawn)|\bpytester\b",
        names_own_program: r#"\bsys\.executable\b|['"]python3?['" ]"#,
        loads_by_name: r"\b(import_module|import_string|__import__|walk_packages|iter_modules|entry_points)\(",
        scans_code: r"\b(pytestarch|importlinter|grimp|doctest|ast\.parse|walk_packages)\b",
        lists_folder: r"\b(listdir|scandir|iterdir|glob|rglob|os\.walk)\(",
        changes_process: r"\bos\.chdir\(|\bos\.environ\[[^]]*\] =|\bsys\.(modules\[|path\.)",
        drives_browser: None,
    },
    mocks: Mocks {
        makers: &[
            "mock.Mock",
            "mock.MagicMock",
            "mock.AsyncMock",
            "mock.create_autospec",
            "MockerFixture.Mock",
            "MockerFixture.MagicMock",
            "MockerFixture.AsyncMock",
            "MockerFixture.create_autospec",
        ],
        call_through: &["wraps"],
        // A patch may end before its test does, so the real function counts as reachable.
        spies: &["patch.object", "MonkeyPatch.setattr", "MockerFixture.spy"],
        override_tables: &["dependency_overrides"],
        ..Mocks::NONE
    },
};

const PASSIVE_BASES: &str = "BaseModel BaseSettings SQLModel Enum IntEnum StrEnum Flag IntFlag str int float tuple list set \
    DeclarativeBase";

/// The decorators that wrap or mark what they decorate, and neither call it nor hand it to a framework.
const INERT_DECORATORS: &str = "dataclass define frozen mutable total_ordering runtime_checkable unique wraps lru_cache \
    cache contextmanager asynccontextmanager singledispatch singledispatchmethod deprecated no_type_check parametrize \
    patch object dict usefixtures filterwarnings skipif skipIf skipUnless atomic login_required permission_required \
    csrf_exempt require_POST require_GET require_http_methods method_decorator cache_page never_cache retry \
    sync_to_async async_to_sync validate_call typechecked beartype";

const ONLY_NAME_CLASSES: &str = "raises assertRaises assertRaisesRegex assertRaisesMessage warns assertWarns \
    assertIsInstance assertNotIsInstance assertIs issubclass isinstance suppress cast TypeVar object setattr spy warn";

/// Whether the library function may call the ordinary methods of its arguments. The standard library mostly calls
/// special ones, which count for every instance.
fn inspects_arguments(path: &str) -> bool {
    let root = root_of(path);
    let takes_duck = is_among("json pickle csv logging threading asyncio io shutil xml inspect operator ast", root)
        && !path.starts_with("logging.getLogger");
    let is_passive = built_in(root).is_some()
        || is_standard(root)
        || is_among("[] pytest pytest_mock mock hypothesis", root)
        || last_step(path).starts_with("assert");
    takes_duck || path == "print" || !is_passive
}
