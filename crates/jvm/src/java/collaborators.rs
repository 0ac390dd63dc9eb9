//! What scenarios have to know about dependency injection, Mockito and MockK, and the library types that tests mock.

use lacuna_language::collaborators::Returns::{Argument, ClassArgument, Library, Nothing, Primitive, TypeArgument};
use lacuna_language::collaborators::{Collaborators, Returns};

pub static COLLABORATORS: Collaborators = Collaborators {
    injection_marks: &["Autowired", "Inject", "Resource", "PersistenceContext"],
    setting_marks: &["Value"],
    subject_marks: &["InjectMocks", "InjectMockKs"],
    mock_makers: &["Mock", "mock", "MockK", "RelaxedMockK", "mockk"],
    is_mocked,
    result,
    general_error: "java.lang.RuntimeException",
    is_unchecked,
    keeps_message: |path| path.starts_with("java.") || path.starts_with("kotlin."),
    runs_callbacks: false,
    mocks_functions: false,
};

const ENTITIES: Returns = Library("java.util.List", &[TypeArgument(0)]);
const BOOLEAN: Returns = Primitive("boolean");

fn is_mocked(path: &str) -> bool {
    [".HttpServletRequest", ".HttpServletResponse", ".FilterChain"].iter().any(|name| path.ends_with(name))
}

fn result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    let is_repository = ["CrudRepository", "ListCrudRepository", "JpaRepository", "MongoRepository"].contains(&owner);
    Some(match (owner, method, arguments) {
        (_, "findById", 1) if is_repository => Library("java.util.Optional", &[TypeArgument(0)]),
        (_, "save" | "saveAndFlush", 1) if is_repository => Argument(0),
        (_, "findAll", 0) | (_, "findAllById" | "saveAll", 1) if is_repository => ENTITIES,
        (_, "existsById", 1) if is_repository => BOOLEAN,
        (_, "count", 0) if is_repository => Primitive("long"),
        (_, "delete" | "deleteById" | "deleteAll" | "deleteAllById" | "flush", _) if is_repository => Nothing,
        ("EntityManager", "find" | "getReference", 2) => ClassArgument(0),
        ("EntityManager", "merge", 1) => Argument(0),
        ("EntityManager", "contains", 1) => BOOLEAN,
        ("EntityManager", "persist" | "remove" | "flush" | "clear" | "detach", _) => Nothing,
        ("PasswordEncoder", "encode", 1) => Primitive("String"),
        ("PasswordEncoder", "matches", 2) => BOOLEAN,
        ("ApplicationEventPublisher", "publishEvent", 1) => Nothing,
        _ => return None,
    })
}

fn is_unchecked(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    path.starts_with("org.springframework.dao.")
        || ["RuntimeException", "IllegalArgumentException", "IllegalStateException"].contains(&name)
}
