//! How a test creates values of Java's library types.

use lacuna_ir::PrimitiveKind;
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Expression::{self, Call, Constant, Element, Elements, Int, New, Text};
use lacuna_language::library::{FIXED_NOW, Family};

use super::values::{
    CONSUMER_RECORD, INSTANT, LOCAL_DATE, LOCAL_DATE_TIME, OFFSET_DATE_TIME, PAGE_REQUEST, ZONED_DATE_TIME,
};

const CLOCK: Expression =
    Call("java.time.Clock.fixed", &[Call(INSTANT, &[Text(FIXED_NOW)]), Constant("java.time.ZoneOffset.UTC")]);
const DATE: Expression = Call("java.util.Date.from", &[Expression::Sample("java.time.Instant")]);
const PAGEABLE: Expression = Call(PAGE_REQUEST, &[Int(2), Int(20)]);
const PAGE: Expression = New(
    "org.springframework.data.domain.PageImpl",
    &[
        Elements("java.util.List"),
        Call(PAGE_REQUEST, &[Expression::PageNumber, Expression::PageSize]),
        Expression::PageTotal,
    ],
);

const INSTANTS: &[&str] =
    &["2020-03-14T09:30:00Z", "2020-06-30T16:45:00Z", "2020-09-01T12:00:00Z", "2020-11-05T08:15:00Z"];
const LOCAL_TIMES: &[&str] =
    &["2020-03-14T09:30:00", "2020-06-30T16:45:00", "2020-09-01T12:00:00", "2020-11-05T08:15:00"];

pub fn sample(path: &str) -> Option<Sample> {
    use Family::{Harmless, Other};
    let Some(platform_path) = path.strip_prefix("java.") else { return framework_sample(path) };
    Some(match platform_path {
        "util.List" | "util.Collection" | "lang.Iterable" | "util.ArrayList" => Sample::List,
        "util.Set" => Sample::Set,
        "util.Map" => Sample::Map,
        "lang.CharSequence" | "lang.Comparable" => Sample::Text,
        "lang.Class" => Sample::ClassLiteral,
        "lang.StringBuilder" => Sample::Buffer,
        "util.Date" => Sample::Composed(&DATE),
        "util.Random" => Sample::New(&[], Harmless),
        "lang.Appendable" => Sample::Implementation("java.lang.StringBuilder", &[], Harmless),
        "lang.Throwable"
        | "lang.Exception"
        | "lang.RuntimeException"
        | "lang.IllegalArgumentException"
        | "lang.IllegalStateException"
        | "util.NoSuchElementException"
        | "io.IOException" => Sample::New(&["Something failed"], Harmless),
        "util.Optional" => Sample::Optional("java.util.Optional.empty", "java.util.Optional.of"),
        "util.UUID" => Sample::Parsed("java.util.UUID.fromString", UUIDS),
        "util.Locale" => Sample::Constant("java.util.Locale.ROOT"),
        "util.Currency" => Sample::Parsed("java.util.Currency.getInstance", &["EUR", "USD", "GBP"]),
        "util.regex.Pattern" => Sample::Call("java.util.regex.Pattern.compile", &["a"], Family::Pattern),
        "math.BigDecimal" => Sample::Decimal,
        "math.BigInteger" => Sample::Constant("java.math.BigInteger.ONE"),
        "time.Duration" => Sample::Duration,
        "time.Instant" => Sample::Parsed(INSTANT, INSTANTS),
        "time.ZoneId" | "time.ZoneOffset" => Sample::Constant("java.time.ZoneOffset.UTC"),
        "time.LocalTime" => Sample::Constant("java.time.LocalTime.NOON"),
        "time.LocalDate" => Sample::Parsed(LOCAL_DATE, &["2020-01-01", "2020-03-14", "2020-06-30"]),
        "time.LocalDateTime" => Sample::Parsed(LOCAL_DATE_TIME, LOCAL_TIMES),
        "time.OffsetDateTime" => Sample::Parsed(OFFSET_DATE_TIME, INSTANTS),
        "time.ZonedDateTime" => Sample::Parsed(ZONED_DATE_TIME, INSTANTS),
        "time.Clock" => Sample::Composed(&CLOCK),
        "util.stream.Stream" => Sample::Composed(&Call("java.util.stream.Stream.of", &[Element])),
        "util.concurrent.CompletableFuture" => {
            Sample::Composed(&Call("java.util.concurrent.CompletableFuture.completedFuture", &[Element]))
        }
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

fn framework_sample(path: &str) -> Option<Sample> {
    Some(match path.trim_start_matches("org.springframework.") {
        "data.domain.Pageable" | "data.domain.PageRequest" => Sample::Composed(&PAGEABLE),
        "data.domain.Page" | "data.domain.Slice" => Sample::Composed(&PAGE),
        "data.domain.Sort" => Sample::Composed(&Call("org.springframework.data.domain.Sort.by", &[Text("id")])),
        "http.ResponseEntity" => Sample::Composed(&Call("org.springframework.http.ResponseEntity.ok", &[Element])),
        "http.HttpStatus" | "http.HttpStatusCode" => {
            Sample::Constant("org.springframework.http.HttpStatus.BAD_REQUEST")
        }
        CONSUMER_RECORD => {
            Sample::Composed(&New(CONSUMER_RECORD, &[Text("topic"), Int(0), Int(0), Element, Expression::LastElement]))
        }
        "http.HttpHeaders" => Sample::New(&[], Family::Other),
        "reactor.core.publisher.Mono" => {
            Sample::Optional("reactor.core.publisher.Mono.empty", "reactor.core.publisher.Mono.just")
        }
        "reactor.core.publisher.Flux" => {
            Sample::Optional("reactor.core.publisher.Flux.empty", "reactor.core.publisher.Flux.just")
        }
        _ => return None,
    })
}

pub const UUIDS: &[&str] = &[
    "11111111-1111-4111-8111-111111111111",
    "22222222-2222-4222-8222-222222222222",
    "33333333-3333-4333-8333-333333333333",
    "44444444-4444-4444-8444-444444444444",
];
