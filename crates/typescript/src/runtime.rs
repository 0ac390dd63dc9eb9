//! The code that JavaScript and its frameworks call implicitly, and how its mock libraries replace code.

use std::path::Path;

use lacuna_ir::Visibility;
use lacuna_language::{Indirect, Mocks, Runtime};

pub static RUNTIME: Runtime = Runtime {
    standard_prefixes: &[],
    protocols: &[
        &["toString"],
        &["toJSON"],
        &["valueOf"],
        &["then"],
        &["next"],
        &["next", "return"],
        &["next", "throw"],
        &["handleEvent"],
        &["[computed]"],
        &["[Symbol.iterator]"],
        &["[Symbol.asyncIterator]"],
        &["[Symbol.dispose]"],
        &["[Symbol.asyncDispose]"],
        &["[Symbol.toPrimitive]"],
        &["[Symbol.toStringTag]"],
        &["[Symbol.hasInstance]"],
        // NestJS and Angular call these hooks even if the class does not declare their interfaces.
        &["onModuleInit"],
        &["onModuleDestroy"],
        &["onApplicationBootstrap"],
        &["beforeApplicationShutdown"],
        &["onApplicationShutdown"],
        &["ngOnInit"],
        &["ngOnChanges"],
        &["ngOnDestroy"],
        &["ngAfterViewInit"],
    ],
    initializers: &[],
    is_special_method: |_| false,
    inspects_interface_values: false,
    instantiates_class_values: true,
    passive_bases: |name| {
        const HOOKS: &[&str] = &[
            "OnModuleInit",
            "OnModuleDestroy",
            "OnApplicationBootstrap",
            "BeforeApplicationShutdown",
            "OnApplicationShutdown",
            "OnInit",
            "OnChanges",
            "OnDestroy",
            "AfterViewInit",
            "EventEmitter",
            "EventEmitter2",
            "EventTarget",
            "Iterable",
            "AsyncIterable",
            "Disposable",
        ];
        HOOKS.contains(&name) || name.ends_with("Error") || name.ends_with("Exception")
    },
    only_called_by_name: &[],
    returns_only_library_types: |_| false,
    implied_calls,
    in_source_tests: Some("import.meta.vitest"),
    inspects_arguments,
    is_inspected: |function| function.visibility == Visibility::Public,
    is_inert: |_| false,
    container_annotations: &[],
    listing_annotations: &[],
    scanning_annotations: &[],
    container_hooks: &[
        "AfterInsert",
        "AfterLoad",
        "AfterRemove",
        "AfterUpdate",
        "BeforeInsert",
        "BeforeRemove",
        "BeforeUpdate",
        "Cron",
        "EventPattern",
        "Interval",
        "MessagePattern",
        "OnEvent",
        "Process",
        "SubscribeMessage",
        "Timeout",
    ],
    cascaded_annotations: &[],
    framework_methods: &[
        "canActivate",
        "catch",
        "configure",
        "defaultMessage",
        "intercept",
        "transform",
        "use",
        "validate",
    ],
    reflects_by_name: &[],
    implementing_annotations: &[],
    loads_by_name: &[],
    decoders: &[],
    injects_by_type: false,
    only_names_class: |name| ONLY_NAMES_CLASSES.contains(&name),
    only_examines,
    indirect: &Indirect {
        starts_process: concat!(
            r#"['"](node:)?(child_process|execa|zx|cross-spawn|tinyexec|nano-spawn|shelljs|node-pty)['"]"#,
            r"|\b(Bun\.spawn|Deno\.Command)",
        ),
        names_own_program: r#"\bprocess\.(execPath|argv\[0\])|\b(fork|execaNode)\(|['"`](node|tsx|ts-node)['"` ]"#,
        loads_by_name: r#"(^|[^.\w])(import|require)\(\s*[^\s'"`)/]|\bimport\.meta\.glob\b|\brequire\.context\("#,
        scans_code: r#"['"](ts-morph|tsarch|archunit|madge|dependency-cruiser)['"/]|\bnew ESLint\(|\.createProgram\("#,
        lists_folder: r#"\b(readdir|opendir|glob)(Sync)?\(|['"](glob|globby|fast-glob|tinyglobby)['"]"#,
        changes_process: r"\bprocess\.chdir\(|\b(process\.env|globalThis|global)\.\w+ = ",
        drives_browser: Some((r"@playwright/test|\bcy\.visit\(", r#""test"\s*:\s*"[^"]*(playwright|cypress)"#)),
    },
    mocks: Mocks {
        makers: &["ts-mockito.mock", "sinon.createStubInstance"],
        module_replacers: &["jest.mock", "jest.doMock", "jest.unstable_mockModule", "vi.mock", "vi.doMock"],
        module_restorers: &[
            "requireActual",
            "importActual",
            "jest.unmock",
            "jest.dontMock",
            "vi.unmock",
            "vi.doUnmock",
        ],
        spies: &["jest.spyOn", "vi.spyOn"],
        stubbers: &[
            "mockImplementation",
            "mockReturnValue",
            "mockResolvedValue",
            "mockRejectedValue",
            "mockReturnThis",
        ],
        stubs: &["sinon.stub"],
        restorers: &["mockRestore", "restoreAllMocks", "restore", "callThrough"],
        overriders: &["overrideProvider", "overrideGuard", "overrideInterceptor", "overridePipe", "overrideFilter"],
        provider: ("provide", &["useValue", "useClass", "useFactory", "useExisting"]),
        ..Mocks::NONE
    },
};

/// JSX compiles to calls of a runtime, which may be the workspace's own.
fn implied_calls(path: &Path) -> &'static [&'static str] {
    let has_markup = path.extension().is_some_and(|extension| extension == "tsx" || extension == "jsx");
    if has_markup { &["jsx", "jsxs", "jsxDEV", "createElement", "h", "Fragment"] } else { &[] }
}

/// Whether the library function may call methods of its arguments. Collections and test libraries only store and
/// compare them.
fn inspects_arguments(path: &str) -> bool {
    const PASSIVE: &[&str] = &[
        "[]",
        "Array",
        "Map",
        "Set",
        "WeakMap",
        "WeakSet",
        "WeakRef",
        "Promise",
        "JSON",
        "Object",
        "String",
        "Boolean",
        "console",
        "string",
        "expect",
        "jest",
        "vi",
        "vitest",
        "@jest/globals",
        "chai",
        "sinon",
        "ts-mockito",
        "node:assert",
        "node:assert/strict",
        "node:test",
        "assert",
        "it",
        "test",
        "describe",
    ];
    !PASSIVE.contains(&path.split(['.', '(']).next().unwrap_or(path))
}

fn only_examines(path: &str, matcher: &str) -> bool {
    const READERS: &[&str] =
        &["Object.keys", "Object.getOwnPropertyNames", "Object.hasOwn", "Reflect.ownKeys", "Reflect.has"];
    const MATCHERS: &[&str] = &[
        "a",
        "exist",
        "keys",
        "property",
        "toBe",
        "toBeDefined",
        "toBeInstanceOf",
        "toBeTruthy",
        "toBeTypeOf",
        "toBeUndefined",
        "toHaveProperty",
    ];
    let is_snapshot = matcher.ends_with("Snapshot") && !matcher.contains("Throw");
    match lacuna_language::web::last_step(path) {
        "expect" => MATCHERS.contains(&matcher) || is_snapshot,
        "expectTypeOf" => true,
        _ => READERS.contains(&path),
    }
}

const ONLY_NAMES_CLASSES: &[&str] = &[
    "any",
    "instanceOf",
    "instanceof",
    "mocked",
    "spyOn",
    "throw",
    "throws",
    "rejects",
    "toBe",
    "toBeInstanceOf",
    "toThrow",
    "toThrowError",
    "overrideProvider",
    "overrideFilter",
    "overrideGuard",
    "overridePipe",
    "overrideInterceptor",
    "Catch",
    "Inject",
    "get",
];
