//! The code that the JVM and Java's frameworks call implicitly, and how Java's mock libraries replace code.

use lacuna_ir::{Function, Visibility};
use lacuna_language::{Indirect, Mocks, Runtime};

pub static RUNTIME: Runtime = Runtime {
    standard_prefixes: &["java."],
    protocols: &[
        &["toString"],
        &["equals"],
        &["hashCode"],
        &["compareTo"],
        &["finalize"],
        &["close"],
        &["iterator"],
        &["getMessage"],
        &["getLocalizedMessage"],
        &["getCause"],
        &["fillInStackTrace"],
        &["readObject"],
        &["writeObject"],
        &["readResolve"],
        &["writeReplace"],
    ],
    initializers: &[],
    is_special_method: |_| false,
    inspects_interface_values: false,
    instantiates_class_values: true,
    passive_bases: |name| {
        matches!(
            name,
            "Serializable"
                | "Cloneable"
                | "Comparable"
                | "Iterable"
                | "AutoCloseable"
                | "Closeable"
                | "Throwable"
                | "RandomAccess"
        ) || name.ends_with("Exception")
            || name.ends_with("Error")
    },
    only_called_by_name: &["clone", "removeAll", "removeIf", "replaceAll", "retainAll"],
    returns_only_library_types,
    implied_calls: |_| &[],
    in_source_tests: None,
    inspects_arguments,
    is_inspected: is_bean_accessor,
    is_inert: |name| INERT_ANNOTATIONS.contains(&name),
    container_annotations: &[
        "SpringBootTest",
        "WebMvcTest",
        "WebFluxTest",
        "DataJpaTest",
        "DataJdbcTest",
        "DataMongoTest",
        "DataR2dbcTest",
        "DataRedisTest",
        "JdbcTest",
        "JooqTest",
        "JsonTest",
        "RestClientTest",
        "GraphQlTest",
        "ApplicationModuleTest",
        "ContextConfiguration",
        "SpringJUnitConfig",
        "SpringJUnitWebConfig",
        "QuarkusTest",
        "MicronautTest",
        "HiltAndroidTest",
    ],
    listing_annotations: &["ContextConfiguration", "SpringJUnitConfig", "SpringJUnitWebConfig"],
    scanning_annotations: &[
        "ComponentScan",
        "ComponentScans",
        "EnableAutoConfiguration",
        "ImportResource",
        "SpringBootApplication",
    ],
    container_hooks: &[
        "After",
        "AfterReturning",
        "AfterThrowing",
        "Around",
        "Bean",
        "Before",
        "PostConstruct",
        "PostLoad",
        "PostPersist",
        "PostRemove",
        "PostUpdate",
        "PreDestroy",
        "PrePersist",
        "PreRemove",
        "PreUpdate",
        "EventListener",
        "JmsListener",
        "KafkaListener",
        "RabbitListener",
        "Scheduled",
        "SqsListener",
        "TransactionalEventListener",
    ],
    cascaded_annotations: &["Entity"],
    framework_methods: &[],
    reflects_by_name: &[
        "forName",
        "loadClass",
        "getMethod",
        "getDeclaredMethod",
        "findMethod",
        "getRequiredMethod",
        "findVirtual",
        "findStatic",
        "invokeMethod",
        "invokeExactMethod",
        "invokeStaticMethod",
        "invokeGetterMethod",
        "invokeSetterMethod",
    ],
    implementing_annotations: &["Mapper"],
    loads_by_name: &[],
    decoders: &[],
    injects_by_type: true,
    only_names_class: |name| ONLY_NAMES_CLASSES.contains(&name),
    only_examines: |_, _| false,
    indirect: &Indirect {
        starts_process: r"\bProcessBuilder\b|getRuntime\(\)\s*\.exec\(|\b(ProcessExecutor|DefaultExecutor|GradleRunner)\b",
        names_own_program: r#""(java|java\.home|java\.class\.path)""#,
        loads_by_name: concat!(
            r#"\b(Class\.forName|loadClass)\(\s*([^\s"]|"[^"]*"\s*\+|"[^"]*\$)"#,
            r"|\b(org\.reflections|io\.github\.classgraph)\b|\bClassPathScanningCandidateComponentProvider\b",
            r"|\bClassPath\.from\(",
        ),
        scans_code: concat!(
            r"\b(com\.tngtech\.archunit|com\.lemonappdev\.konsist|com\.openpojo|jdepend\.framework)\b",
            r"|\b(ApplicationModules|forPackage|SelectPackages|Cucumber\.class|Cucumber::class|IncludeEngines)\b",
        ),
        lists_folder: r"\bFiles\.(walk|walkFileTree|list|find|newDirectoryStream)\(|\.(listFiles|walk|walkTopDown)\(",
        changes_process: r"\bSystem\.(set|clear)\w+\(|\b(Locale|TimeZone)\.setDefault\(",
        drives_browser: None,
    },
    mocks: Mocks {
        makers: &[
            "Mockito.mock",
            "BDDMockito.mock",
            "PowerMockito.mock",
            "EasyMock.mock",
            "EasyMock.createMock",
            "EasyMock.niceMock",
            "EasyMock.createNiceMock",
            "EasyMock.strictMock",
            "EasyMock.createStrictMock",
        ],
        annotations: &["Mock", "MockBean", "MockitoBean", "InjectMock"],
        call_through: &["CALLS_REAL_METHODS", "thenCallRealMethod", "doCallRealMethod", "willCallRealMethod"],
        recorders: &["verify", "should", "when", "given"],
        ..Mocks::NONE
    },
};

/// Whether the value at this library path cannot be a workspace object. Calls on strings, numbers, dates and assertions
/// return only library types, until a call in the chain takes a function or a class.
fn returns_only_library_types(path: &str) -> bool {
    const CLOSED: &[&str] = &[
        "String.",
        "java.lang.String",
        "java.lang.Integer.",
        "java.lang.Long.",
        "java.lang.Character.",
        "java.lang.Math.",
        "java.math.",
        "java.net.URI.",
        "java.nio.Byte",
        "java.nio.Char",
        "java.nio.charset.",
        "java.time.",
        "java.util.regex.",
        "java.util.UUID.",
        "org.assertj.core.api.Assertions.assertThat",
        "org.springframework.test.web.servlet.result.",
        "org.springframework.test.web.servlet.request.",
    ];
    const OPEN: &[&str] = &["(callback)", "map", "Map", "collect", "transform", "query", "actual"];
    CLOSED.iter().any(|start| path.starts_with(start)) && !OPEN.iter().any(|step| path.contains(step))
}

/// Whether the library function may call the getters of its arguments. Serialisers and templates do, while the standard
/// library and the assertion libraries do not.
fn inspects_arguments(path: &str) -> bool {
    const PASSIVE: &[&str] = &["java.", "org.junit.", "org.mockito.", "org.slf4j.", "String.", "[]."];
    !PASSIVE.iter().any(|prefix| path.starts_with(prefix))
}

fn is_bean_accessor(function: &Function) -> bool {
    let has_prefix =
        |prefix| function.name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(char::is_uppercase));
    function.visibility == Visibility::Public
        && match function.params.len() {
            0 => has_prefix("get") || has_prefix("is"),
            1 => has_prefix("set"),
            _ => false,
        }
}

const INERT_ANNOTATIONS: &[&str] = &[
    "AllArgsConstructor",
    "Beta",
    "Builder",
    "CanIgnoreReturnValue",
    "CheckForNull",
    "CheckReturnValue",
    "Contract",
    "Data",
    "Deprecated",
    "EqualsAndHashCode",
    "FunctionalInterface",
    "Generated",
    "Getter",
    "GuardedBy",
    "Immutable",
    "Modifying",
    "NoArgsConstructor",
    "NonNull",
    "Nonnull",
    "NotNull",
    "NullMarked",
    "Nullable",
    "Override",
    "RequiredArgsConstructor",
    "SafeVarargs",
    "Setter",
    "Slf4j",
    "SneakyThrows",
    "SuppressFBWarnings",
    "SuppressWarnings",
    "Synchronized",
    "ThreadSafe",
    "ToString",
    "Transactional",
    "VisibleForTesting",
    "Async",
    "Cacheable",
    "CacheEvict",
    "CachePut",
    "PreAuthorize",
    "PostAuthorize",
    "Secured",
    "RolesAllowed",
    "Retryable",
    "Timed",
    "Valid",
    "Validated",
    "IgnoreJRERequirement",
    "InlineMe",
    "API",
    "Experimental",
    "Internal",
];

const ONLY_NAMES_CLASSES: &[&str] = &[
    "allOf",
    "any",
    "assertInstanceOf",
    "assertThatExceptionOfType",
    "assertThrows",
    "assertThrowsExactly",
    "assertEquals",
    "assertSame",
    "assertNotEquals",
    "cast",
    "equals",
    "expect",
    "forClass",
    "getLog",
    "getLogger",
    "hasCauseInstanceOf",
    "instanceOf",
    "isA",
    "isAssignableFrom",
    "isEqualTo",
    "isExactlyInstanceOf",
    "isInstanceOf",
    "isNotInstanceOf",
    "noneOf",
    "requireNonNull",
    "thenThrow",
    "validateValue",
    "EnumSource",
    "Test",
    "ExceptionHandler",
];
