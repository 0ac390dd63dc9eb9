//! What scenarios have to know about dependency injection, Mockito and MockK, and the library types that tests mock.

use lacuna_language::collaborators::Returns::{
    Argument, ClassArgument, Library, Nothing, Overloaded, Primitive, Receiver, Sibling, TypeArgument, WantedElement,
};
use lacuna_language::collaborators::{Collaborators, NO_COLLABORATORS, Returns};

use super::profile::libraries::{OPENAPI_GENERATOR, SPRING_TEST};

pub static COLLABORATORS: Collaborators = Collaborators {
    injection_marks: &["Autowired", "Inject", "Resource", "PersistenceContext"],
    setting_marks: &["Value"],
    subject_marks: &["InjectMocks", "InjectMockKs"],
    mock_makers: &["Mock", "mock", "MockK", "RelaxedMockK", "mockk"],
    sets_private_fields: |profile| profile.has(SPRING_TEST.name),
    is_mocked,
    is_subtype: |path, base| base.ends_with(".Authentication") && path.ends_with("AuthenticationToken"),
    subscription: |path| match path {
        MONO => Some((&["block"], None)),
        FLUX => Some((&["collectList", "block"], Some("java.util.List"))),
        _ => None,
    },
    is_generated_model: |path, profile| is_model(path) && profile.has(OPENAPI_GENERATOR.name),
    result,
    general_error: "java.lang.RuntimeException",
    is_unchecked,
    direct_errors: &[
        "ArithmeticException",
        "IllegalArgumentException",
        "IllegalStateException",
        "NoSuchElementException",
        "NullPointerException",
        "UnsupportedOperationException",
    ],
    keeps_message: |path| path.starts_with("java.") || path.starts_with("kotlin."),
    ..NO_COLLABORATORS
};

const ENTITIES: Returns = Library("java.util.List", &[TypeArgument(0)]);
const FIELD_ERROR: Returns = Library("org.springframework.validation.FieldError", &[]);
const MONO: &str = "reactor.core.publisher.Mono";
const FLUX: &str = "reactor.core.publisher.Flux";
const BOOLEAN: Returns = Primitive("boolean");
const INT: Returns = Primitive("int");
const LONG: Returns = Primitive("long");
const STRING: Returns = Primitive("String");

/// The simple names of the library interfaces that tests mock wherever they occur.
const MOCKED: &str = "HttpServletRequest HttpServletResponse HttpSession FilterChain WebRequest MultipartFile \
    BindingResult Errors FieldError Model RedirectAttributes Authentication Principal UserDetails ResultSet Query TypedQuery \
    ProceedingJoinPoint MessageSource PasswordEncoder Jwt Cache PreparedStatement CallableStatement \
    ConstraintValidatorContext PrintWriter";

fn is_mocked(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    let is_framework = ["org.springframework.", "jakarta.", "javax."].iter().any(|package| path.starts_with(package));
    // A framework's exceptions have constructors that take objects of the framework.
    is_framework && name.ends_with("Exception")
        || path.ends_with(".userdetails.User")
        || path == "com.fasterxml.jackson.core.JsonGenerator"
        || (is_framework || path.starts_with("java.") || path.starts_with("org.aspectj."))
            && !path.contains(".data.")
            && MOCKED.split(' ').any(|mocked| mocked == name)
}

/// Whether a class is named like the data of a request or a response.
pub fn is_model(path: &str) -> bool {
    ["Dto", "DTO", "Request", "Response"].iter().any(|ending| path.ends_with(ending))
}

fn result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    match owner {
        "CrudRepository"
        | "ListCrudRepository"
        | "JpaRepository"
        | "MongoRepository"
        | "PagingAndSortingRepository" => repository_result(owner, method, arguments),
        "ReactiveCrudRepository" | "R2dbcRepository" | "ReactiveMongoRepository" => reactive_result(method, arguments),
        "EntityManager" | "Query" | "TypedQuery" | "ResultSet" | "JdbcTemplate" | "NamedParameterJdbcTemplate" => {
            database_result(owner, method, arguments)
        }
        _ => web_result(owner, method, arguments),
    }
}

fn repository_result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    let returns_lists = !matches!(owner, "CrudRepository" | "PagingAndSortingRepository");
    Some(match (method, arguments) {
        ("findById", 1) => Library("java.util.Optional", &[TypeArgument(0)]),
        ("getReferenceById" | "getById" | "getOne", 1) => TypeArgument(0),
        ("save" | "saveAndFlush", 1) => Argument(0),
        ("findAll", 0) | ("findAllById" | "saveAll", 1) if returns_lists => ENTITIES,
        ("findAll", 0) | ("findAllById" | "saveAll", 1) => Library("java.lang.Iterable", &[TypeArgument(0)]),
        ("findAll", 1 | 2) => Overloaded(&[
            ("Pageable PageRequest", Library("org.springframework.data.domain.Page", &[TypeArgument(0)])),
            ("Sort Specification Example", ENTITIES),
        ]),
        ("existsById", 1) => BOOLEAN,
        ("count", 0) => LONG,
        ("delete" | "deleteById" | "deleteAll" | "deleteAllById" | "flush", _) => Nothing,
        _ => return None,
    })
}

fn reactive_result(method: &str, arguments: usize) -> Option<Returns> {
    Some(match (method, arguments) {
        ("findById" | "save", 1) => Library(MONO, &[TypeArgument(0)]),
        ("findAll", 0) | ("findAllById" | "saveAll", 1) => Library(FLUX, &[TypeArgument(0)]),
        ("existsById", 1) => Library(MONO, &[Primitive("Boolean")]),
        ("count", 0) => Library(MONO, &[Primitive("Long")]),
        ("delete" | "deleteById" | "deleteAll", _) => Library(MONO, &[Library("java.lang.Void", &[])]),
        _ => return None,
    })
}

fn database_result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    Some(match (owner, method, arguments) {
        ("EntityManager", "find" | "getReference", 2) => ClassArgument(0),
        ("EntityManager", "merge", 1) => Argument(0),
        ("EntityManager", "contains", 1) | ("ResultSet", "getBoolean" | "wasNull", _) => BOOLEAN,
        ("EntityManager", "persist" | "remove" | "flush" | "clear" | "detach", _) => Nothing,
        ("EntityManager", "createQuery" | "createNamedQuery", 2) => Sibling("TypedQuery", &[ClassArgument(1)]),
        ("EntityManager", "createQuery" | "createNamedQuery" | "createNativeQuery", _) => Sibling("Query", &[]),
        ("Query" | "TypedQuery", "setParameter" | "setFirstResult" | "setMaxResults" | "setHint", _) => Receiver,
        ("TypedQuery", "getResultList", 0) => ENTITIES,
        ("TypedQuery", "getSingleResult", 0) => TypeArgument(0),
        ("Query", "getResultList", 0) => Library("java.util.List", &[WantedElement]),
        ("Query" | "TypedQuery", "executeUpdate", 0) | ("ResultSet", "getInt", 1) => INT,
        ("JdbcTemplate" | "NamedParameterJdbcTemplate", "update", _) => INT,
        ("ResultSet", "getLong", 1) => LONG,
        ("ResultSet", "getString", 1) => STRING,
        ("ResultSet", "getDouble", 1) => Primitive("double"),
        ("ResultSet", "getBigDecimal", 1) => Library("java.math.BigDecimal", &[]),
        ("ResultSet", "getObject", 2) => ClassArgument(1),
        ("ResultSet", "getObject", 1) => Primitive("Object"),
        _ => return None,
    })
}

fn web_result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    const REQUEST_TEXTS: [&str; 7] = [
        "getHeader",
        "getParameter",
        "getMethod",
        "getRequestURI",
        "getServletPath",
        "getContextPath",
        "getRemoteAddr",
    ];
    Some(match (owner, method, arguments) {
        ("PasswordEncoder", "encode", 1) => STRING,
        ("PasswordEncoder", "matches", 2) => BOOLEAN,
        ("ApplicationEventPublisher", "publishEvent", 1) => Nothing,
        ("AuthenticationManager", "authenticate", 1) => {
            Library("org.springframework.security.core.Authentication", &[])
        }
        ("Authentication" | "Principal", "getName", 0) | ("UserDetails" | "User", "getUsername" | "getPassword", 0) => {
            STRING
        }
        ("Authentication", "isAuthenticated", 0) | ("UserDetails", "isEnabled", 0) => BOOLEAN,
        ("Authentication" | "UserDetails", "getAuthorities", 0) => {
            Library("java.util.List", &[Library("org.springframework.security.core.GrantedAuthority", &[])])
        }
        ("GrantedAuthority", "getAuthority", 0)
        | ("MissingServletRequestParameterException", "getParameterName", 0) => STRING,
        ("Jwt", "getSubject" | "getTokenValue", 0) | ("Jwt", "getClaimAsString", 1) => STRING,
        ("CacheManager", "getCache", 1) => Sibling("Cache", &[]),
        ("Cache", "get", 2) => ClassArgument(1),
        ("HttpServletResponse", "getWriter", 0) => Library("java.io.PrintWriter", &[]),
        ("HttpServletRequest" | "WebRequest", ..) if REQUEST_TEXTS.contains(&method) => STRING,
        ("HttpServletRequest", "getRequestURL", 0) => Library("java.lang.StringBuffer", &[]),
        ("MethodArgumentNotValidException" | "BindException", "getBindingResult", 0) => {
            Library("org.springframework.validation.BindingResult", &[])
        }
        ("BindingResult" | "Errors", "getFieldErrors", 0) => Library("java.util.List", &[FIELD_ERROR]),
        ("FieldError", "getField" | "getDefaultMessage" | "getObjectName", 0) => STRING,
        ("WebRequest", "getDescription", 1) | ("MessageSource", "getMessage", _) => STRING,
        ("MultipartFile", "getOriginalFilename" | "getContentType", 0) | ("Environment", "getProperty", 1) => STRING,
        ("MultipartFile", "getSize", 0) | ("Clock", "millis", 0) => LONG,
        ("MultipartFile", "isEmpty", 0) | ("BindingResult" | "Errors", "hasErrors", 0) => BOOLEAN,
        ("Clock", "instant", 0) => Library("java.time.Instant", &[]),
        ("ModelMapper", "map", 2) | ("RestTemplate", "getForObject", _) => ClassArgument(1),
        ("ObjectMapper", "readValue" | "convertValue", 2) => ClassArgument(1),
        ("ObjectMapper", "writeValueAsString", 1) => STRING,
        ("RestTemplate", "postForObject", _) => ClassArgument(2),
        ("RestTemplate", "getForEntity", _) => Library("org.springframework.http.ResponseEntity", &[ClassArgument(1)]),
        ("RestTemplate", "postForEntity", _) => Library("org.springframework.http.ResponseEntity", &[ClassArgument(2)]),
        (_, "getMessage", 0) if owner.ends_with("Exception") => STRING,
        // The members of objects that only hold values
        ("ResponseEntity", "getStatusCode", 0) => Library("org.springframework.http.HttpStatusCode", &[]),
        ("CompletableFuture", "join", 0)
        | ("ResponseEntity", "getBody", 0)
        | ("Entry", "getKey", 0)
        | ("Pair", "getFirst", 0) => TypeArgument(0),
        ("Entry", "getValue", 0) | ("Pair", "getSecond", 0) => TypeArgument(1),
        ("Response", "getStatus", 0) | ("Page", "getNumber", 0) => INT,
        ("Response", "getEntity", 0) => Primitive("Object"),
        ("Page", "getContent", 0) => ENTITIES,
        ("Page", "getTotalElements", 0) => LONG,
        _ => return None,
    })
}

fn is_unchecked(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    path.starts_with("org.springframework.dao.")
        || [
            "RuntimeException",
            "IllegalArgumentException",
            "IllegalStateException",
            "UsernameNotFoundException",
            "NoSuchElementException",
            "EntityNotFoundException",
        ]
        .contains(&name)
}
