//! The rules of Java that matter for generating tests, and how a test creates values of its library types.

use lacuna_ir::PrimitiveKind;
use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, Inherited, MockStyle, Nullability, Sample};
use lacuna_language::library::Family;

use super::collaborators::COLLABORATORS;

pub static BEHAVIOUR: Behaviour = Behaviour {
    error_style: ErrorStyle::Exception,
    nullability: Nullability::Unchecked,
    cast_syntax: CastSyntax::Single,
    mock_style: MockStyle::Library,
    throws_any_value: false,
    named_results: false,
    parsing_returns_nan: false,
    mutators_return_receiver: false,
    methods_by_path: false,
    inner_classes: true,
    classes_are_final: false,
    boxed_primitives: true,
    tuple_types: false,
    defaults_by_omission: false,
    enums_are_objects: true,
    functional_interfaces: true,
    fakes: true,
    mock_library: Some("Mockito"),
    growing_list: Some("java.util.ArrayList"),
    non_null_marks: &["NonNull", "Nonnull"],
    opt_in_marks: &[],
    sample,
    inherited,
    collaborators: &COLLABORATORS,
};

fn inherited(base: &str, method: &str) -> Option<Inherited> {
    let is_spring_data = ["CrudRepository", "ListCrudRepository", "JpaRepository", "MongoRepository"].contains(&base);
    match method {
        "findById" if is_spring_data => Some(Inherited::Entity(Some("java.util.Optional"))),
        "save" | "saveAndFlush" if is_spring_data => Some(Inherited::Entity(None)),
        "existsById" if is_spring_data => Some(Inherited::Boolean),
        _ => None,
    }
}

fn sample(path: &str) -> Option<Sample> {
    use Family::{Harmless, Other};
    if path == "org.springframework.data.domain.Pageable" {
        return Some(Sample::Call("org.springframework.data.domain.Pageable.unpaged", &[], Other));
    }
    Some(match path.strip_prefix("java.")? {
        "util.List" | "util.Collection" | "lang.Iterable" | "util.ArrayList" => Sample::List,
        "util.Set" => Sample::Set,
        "util.Map" => Sample::Map,
        "lang.CharSequence" | "lang.Comparable" => Sample::Text,
        "lang.StringBuilder" => Sample::Buffer,
        "util.Date" | "util.Random" => Sample::New(&[], Harmless),
        "lang.Appendable" => Sample::Implementation("java.lang.StringBuilder", &[], Harmless),
        "lang.Throwable" | "lang.Exception" | "lang.RuntimeException" | "io.IOException" => {
            Sample::New(&["a"], Harmless)
        }
        "util.Optional" => Sample::Optional("java.util.Optional.empty", "java.util.Optional.of"),
        "util.UUID" => Sample::Parsed("java.util.UUID.fromString", UUIDS),
        "util.Locale" => Sample::Constant("java.util.Locale.ROOT"),
        "util.Currency" => Sample::Parsed("java.util.Currency.getInstance", &["EUR", "USD", "GBP"]),
        "util.regex.Pattern" => Sample::Call("java.util.regex.Pattern.compile", &["a"], Family::Pattern),
        "math.BigDecimal" => Sample::Decimal,
        "math.BigInteger" => Sample::Constant("java.math.BigInteger.ONE"),
        "time.Duration" => Sample::Duration,
        "time.Instant" => Sample::Constant("java.time.Instant.EPOCH"),
        "time.ZoneId" | "time.ZoneOffset" => Sample::Constant("java.time.ZoneOffset.UTC"),
        "time.LocalTime" => Sample::Constant("java.time.LocalTime.NOON"),
        "time.LocalDate" => Sample::Parsed("java.time.LocalDate.parse", &["2020-01-01", "2020-03-14", "2020-06-30"]),
        "time.LocalDateTime" => Sample::Call("java.time.LocalDateTime.parse", &["2020-01-01T00:00"], Harmless),
        "time.OffsetDateTime" => Sample::Call("java.time.OffsetDateTime.parse", &["2020-01-01T00:00Z"], Harmless),
        "time.ZonedDateTime" => Sample::Call("java.time.ZonedDateTime.parse", &["2020-01-01T00:00Z"], Harmless),
        "time.Clock" => Sample::Call("java.time.Clock.systemUTC", &[], Harmless),
        "net.URI" => Sample::Call("java.net.URI.create", &["https://example.com/"], Other),
        "io.File" => Sample::New(&["a"], Other),
        "nio.file.Path" => Sample::Call("java.nio.file.Paths.get", &["a"], Other),
        "io.Reader" => Sample::Implementation("java.io.StringReader", &["a"], Other),
        "io.Writer" => Sample::Implementation("java.io.StringWriter", &[], Harmless),
        "io.OutputStream" => Sample::Implementation("java.io.ByteArrayOutputStream", &[], Harmless),
        "nio.charset.Charset" => Sample::Constant("java.nio.charset.StandardCharsets.UTF_8"),
        "lang.Runnable" => Sample::Function(0, None),
        "util.function.Consumer" => Sample::Function(1, None),
        "util.function.BiConsumer" => Sample::Function(2, None),
        "util.function.Supplier" | "util.concurrent.Callable" => Sample::Function(0, Some(PrimitiveKind::Any)),
        "util.function.Function" | "util.function.UnaryOperator" => Sample::Function(1, Some(PrimitiveKind::Any)),
        "util.function.BiFunction" => Sample::Function(2, Some(PrimitiveKind::Any)),
        "util.function.Predicate" => Sample::Function(1, Some(PrimitiveKind::Bool)),
        _ => return None,
    })
}

const UUIDS: &[&str] = &[
    "11111111-1111-4111-8111-111111111111",
    "22222222-2222-4222-8222-222222222222",
    "33333333-3333-4333-8333-333333333333",
    "44444444-4444-4444-8444-444444444444",
];
