//! The rows of the library table for the values that services compute with: times, decimals, streams and their
//! collectors, pages and HTTP responses.

use lacuna_language::library::Family::{Harmless, List, Map, Optional, Other, Publisher, Scalar, Text};
use lacuna_language::library::Filling::{Argument, Constant, Null, Page, Status};
use lacuna_language::library::Operation::{AbsentOr, Aggregates, Assembles, Collector, Decimals, Not, Publishes, Time};
use lacuna_language::library::TimeForm::{Date, Local, Utc};
use lacuna_language::library::{
    Aggregate, DecimalOperation, Filling, Member, Operation, PageFact, Position, Publishing, Row, Sequence, Structure,
    TimeOperation, Visit, function, method,
};

use super::library::{BAD_ARGUMENT, BOOL, MILLISECOND, SECOND};

const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub const INSTANT: &str = "java.time.Instant.parse";
pub const LOCAL_DATE: &str = "java.time.LocalDate.parse";
pub const LOCAL_DATE_TIME: &str = "java.time.LocalDateTime.parse";
pub const OFFSET_DATE_TIME: &str = "java.time.OffsetDateTime.parse";
pub const ZONED_DATE_TIME: &str = "java.time.ZonedDateTime.parse";
pub const CONSUMER_RECORD: &str = "org.apache.kafka.clients.consumer.ConsumerRecord";
pub const PAGE_REQUEST: &str = "org.springframework.data.domain.PageRequest.of";

const PLAIN: Structure = Structure { name: "", checked: &[], has_properties: false, builders: &[], elements: None };

const RESPONSE_ENTITY: Structure = Structure {
    name: "ResponseEntity",
    checked: &["getStatusCode", "getBody"],
    builders: &[
        ("body", &[("getBody", Argument(0))]),
        ("build header headers contentType contentLength location cacheControl eTag lastModified", &[]),
    ],
    ..PLAIN
};

const JAX_RS_RESPONSE: Structure = Structure {
    name: "Response",
    checked: &["getStatus", "getEntity"],
    builders: &[
        ("entity", &[("getEntity", Argument(0))]),
        ("status", &[("getStatus", Status(0))]),
        ("build header type location cacheControl", &[]),
    ],
    ..PLAIN
};

const PAGE: Structure = Structure {
    name: "Page",
    checked: &["getContent", "getNumber", "getTotalElements"],
    elements: Some("getContent"),
    ..PLAIN
};

const PAGE_MEMBERS: &[Member] = &[
    ("getContent", Argument(0)),
    ("getNumber", Page(PageFact::Number)),
    ("getSize", Page(PageFact::Size)),
    ("getNumberOfElements", Page(PageFact::Length)),
    ("getTotalElements", Page(PageFact::Total)),
    ("getTotalPages", Page(PageFact::PageCount)),
    ("hasContent", Page(PageFact::HasElements)),
    ("hasPrevious", Page(PageFact::HasPrevious)),
    ("hasNext", Page(PageFact::HasNext)),
    ("isFirst", Page(PageFact::IsFirst)),
    ("isLast", Page(PageFact::IsLast)),
];

/// A future that has completed normally.
const FUTURE: Structure = Structure { name: "CompletableFuture", checked: &["join"], ..PLAIN };
const ENTRY: Structure = Structure { name: "Entry", checked: &["getKey", "getValue"], ..PLAIN };
const RECORD: Structure = Structure { name: "ConsumerRecord", checked: &["key", "value"], ..PLAIN };
const PAIR: Structure = Structure { name: "Pair", checked: &["getFirst", "getSecond"], ..PLAIN };

/// The row for a function that starts a `ResponseEntity` with a status. `$body` is the body if the call has an argument.
macro_rules! response {
    ($function:literal, $status:literal, $body:expr) => {
        function(concat!("org.springframework.http.ResponseEntity.", $function)).executes(Assembles(
            &RESPONSE_ENTITY,
            &[
                &[
                    ("getStatusCode", Constant(concat!("org.springframework.http.HttpStatus.", $status))),
                    ("getBody", $body),
                ],
                &[
                    ("getStatusCode", Constant(concat!("org.springframework.http.HttpStatus.", $status))),
                    ("getBody", Null),
                ],
            ],
        ))
    };
}

pub const FUNCTIONS: &[Row] = &[
    // Times
    function("java.time.{Instant,OffsetDateTime,ZonedDateTime}.parse").executes(Time(TimeOperation::Parses(Utc))),
    function(LOCAL_DATE_TIME).executes(Time(TimeOperation::Parses(Local))),
    function(LOCAL_DATE).executes(Time(TimeOperation::Parses(Date))),
    function("java.time.Instant.now").executes(Time(TimeOperation::Now(INSTANT, Utc))),
    function("java.time.OffsetDateTime.now").executes(Time(TimeOperation::Now(OFFSET_DATE_TIME, Utc))),
    function("java.time.ZonedDateTime.now").executes(Time(TimeOperation::Now(ZONED_DATE_TIME, Utc))),
    function("java.time.LocalDateTime.now").executes(Time(TimeOperation::Now(LOCAL_DATE_TIME, Local))),
    function("java.time.LocalDate.now").executes(Time(TimeOperation::Now(LOCAL_DATE, Date))),
    function("java.time.LocalDate.of").executes(Time(TimeOperation::OfFields(LOCAL_DATE, Date))),
    function("java.time.LocalDateTime.of").executes(Time(TimeOperation::OfFields(LOCAL_DATE_TIME, Local))),
    function("java.time.Clock.fixed").executes(Operation::ValueObject),
    function("java.time.Duration.between").executes(Time(TimeOperation::Between(1))),
    function("java.time.temporal.ChronoUnit.SECONDS.between").executes(Time(TimeOperation::Between(SECOND))),
    function("java.time.temporal.ChronoUnit.MINUTES.between").executes(Time(TimeOperation::Between(MINUTE))),
    function("java.time.temporal.ChronoUnit.HOURS.between").executes(Time(TimeOperation::Between(HOUR))),
    function("java.time.temporal.ChronoUnit.DAYS.between").executes(Time(TimeOperation::Between(DAY))),
    function("java.util.Date.from java.sql.Timestamp.{from,valueOf}").executes(Operation::Returns(Harmless)),
    // Text that has to be well-formed
    function("java.util.UUID.fromString").executes(Operation::Validated {
        pattern: "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        example: super::samples::UUIDS[0],
    }),
    function("java.util.Currency.getInstance")
        .executes(Operation::Validated { pattern: "EUR|USD|GBP|JPY|CHF", example: "EUR" }),
    function("java.net.URI.create")
        .executes(Operation::Validated { pattern: "(https?://[a-z.]+)?[/\\w.-]*", example: "/docs" }),
    function("valueOf").executes(Operation::Parses(BAD_ARGUMENT)),
    function(PAGE_REQUEST).executes(Operation::PageRequest),
    // Collectors and comparators
    function("java.util.stream.Collectors.{toList,toUnmodifiableList}").executes(Collector(Aggregate::ToList)),
    function("java.util.stream.Collectors.{toSet,toUnmodifiableSet}")
        .executes(Collector(Aggregate::Applies(Sequence::ToSet))),
    function("java.util.stream.Collectors.{toMap,toUnmodifiableMap}").executes(Collector(Aggregate::ToMap)),
    function("java.util.stream.Collectors.groupingBy").executes(Collector(Aggregate::Group)),
    function("java.util.stream.Collectors.joining").executes(Collector(Aggregate::Join)),
    function("java.util.stream.Collectors.counting").executes(Collector(Aggregate::Applies(Sequence::Count))),
    function("java.util.stream.Collectors.summing{Int,Long}").executes(Collector(Aggregate::Applies(Sequence::Sum))),
    function("java.util.Comparator.{comparing,comparingInt,comparingLong,comparingDouble,naturalOrder}")
        .executes(Collector(Aggregate::Order { is_descending: false })),
    function("java.util.{Comparator,Collections}.reverseOrder")
        .executes(Collector(Aggregate::Order { is_descending: true })),
    function("java.util.function.{Function,UnaryOperator}.identity").executes(Operation::Identity),
    function("java.util.Collections.sort").executes(Aggregates(Aggregate::Sort)),
    function("java.lang.String.join").executes(Operation::Join),
    // Null and emptiness, in the platform and in common utility libraries
    function("java.lang.Boolean.TRUE").executes(Operation::Truth(true)),
    function("java.lang.Boolean.FALSE").executes(Operation::Truth(false)),
    function("java.util.Objects.isNull").returns(BOOL).executes(AbsentOr(&Operation::Truth(false))),
    function("java.util.Objects.nonNull").returns(BOOL).executes(Not(&AbsentOr(&Operation::Truth(false)))),
    function(
        "java.util.Objects.requireNonNullElse org.apache.commons.lang3.ObjectUtils.defaultIfNull \
        com.google.common.base.MoreObjects.firstNonNull",
    )
    .executes(Operation::FirstPresent),
    function(
        "org.{springframework.util,apache.commons.lang,apache.commons.lang3}.StringUtils.isEmpty \
        org.{springframework.util,apache.commons.collections,apache.commons.collections4}.CollectionUtils.isEmpty \
        com.google.common.base.Strings.isNullOrEmpty",
    )
    .returns(BOOL)
    .executes(AbsentOr(&Operation::IsEmpty)),
    function(
        "org.apache.commons.{lang,lang3}.StringUtils.isNotEmpty org.springframework.util.StringUtils.hasLength \
        org.apache.commons.{collections,collections4}.CollectionUtils.isNotEmpty",
    )
    .returns(BOOL)
    .executes(Not(&AbsentOr(&Operation::IsEmpty))),
    function("org.apache.commons.{lang,lang3}.StringUtils.isBlank")
        .returns(BOOL)
        .executes(AbsentOr(&Operation::IsBlank)),
    function("org.apache.commons.{lang,lang3}.StringUtils.isNotBlank org.springframework.util.StringUtils.hasText")
        .returns(BOOL)
        .executes(Not(&AbsentOr(&Operation::IsBlank))),
    function("org.apache.commons.{lang,lang3}.StringUtils.equals com.google.common.base.Objects.equal")
        .returns(BOOL)
        .executes(Operation::Equals),
    function("com.google.common.collect.Lists.newLinkedList").executes(Operation::Copy),
    function("com.google.common.collect.Maps.new{,Linked}HashMap").executes(Operation::NewMap),
    function("java.lang.{String.valueOf,Long.toString,Integer.toString}").executes(Operation::ToText),
    // Objects that only hold values
    function(CONSUMER_RECORD).executes(Assembles(&RECORD, &[&[("key", Argument(3)), ("value", Argument(4))]])),
    function("java.util.Map.entry")
        .executes(Assembles(&ENTRY, &[&[("getKey", Argument(0)), ("getValue", Argument(1))]])),
    function("org.springframework.data.util.Pair.of")
        .executes(Assembles(&PAIR, &[&[("getFirst", Argument(0)), ("getSecond", Argument(1))]])),
    function("org.springframework.data.domain.PageImpl").executes(Assembles(&PAGE, &[PAGE_MEMBERS])),
    function("org.springframework.http.ResponseEntity").executes(Assembles(
        &RESPONSE_ENTITY,
        &[
            &[("getStatusCode", Argument(2)), ("getBody", Argument(0))],
            &[("getStatusCode", Argument(1)), ("getBody", Argument(0))],
            &[("getStatusCode", Argument(0)), ("getBody", Null)],
        ],
    )),
    function("org.springframework.http.ResponseEntity.status")
        .executes(Assembles(&RESPONSE_ENTITY, &[&[("getStatusCode", Argument(0)), ("getBody", Null)]])),
    response!("ok", "OK", Argument(0)),
    response!("created", "CREATED", Null),
    response!("accepted", "ACCEPTED", Null),
    response!("noContent", "NO_CONTENT", Null),
    response!("badRequest", "BAD_REQUEST", Null),
    response!("notFound", "NOT_FOUND", Null),
    response!("internalServerError", "INTERNAL_SERVER_ERROR", Null),
    function("{jakarta,javax}.ws.rs.core.Response.ok").executes(Assembles(
        &JAX_RS_RESPONSE,
        &[&[("getStatus", Filling::Int(200)), ("getEntity", Argument(0))], &[("getStatus", Filling::Int(200))]],
    )),
    function("{jakarta,javax}.ws.rs.core.Response.status")
        .executes(Assembles(&JAX_RS_RESPONSE, &[&[("getStatus", Status(0))]])),
    function("{jakarta,javax}.ws.rs.core.Response.created")
        .executes(Assembles(&JAX_RS_RESPONSE, &[&[("getStatus", Filling::Int(201))]])),
    function("{jakarta,javax}.ws.rs.core.Response.noContent")
        .executes(Assembles(&JAX_RS_RESPONSE, &[&[("getStatus", Filling::Int(204))]])),
    function("reactor.core.publisher.{Mono,Flux}.{just,empty}").executes(Publishes(Publishing::Just)),
    function("reactor.core.publisher.Mono.{justOrEmpty,fromCallable,fromSupplier}")
        .executes(Publishes(Publishing::JustPresent)),
    function("reactor.core.publisher.{Mono,Flux}.zip").executes(Publishes(Publishing::Zip)),
    function("reactor.core.publisher.Flux.fromIterable").executes(Publishes(Publishing::Elements)),
    function("reactor.core.publisher.{Mono,Flux}.error").executes(Publishes(Publishing::Fails)),
    function("reactor.core.publisher.{Mono,Flux}.defer").executes(Publishes(Publishing::Defers)),
    function("java.util.concurrent.CompletableFuture.completedFuture")
        .executes(Assembles(&FUTURE, &[&[("join", Argument(0))]])),
];

pub const METHODS: &[Row] = &[
    // Times
    method(&[Harmless], "isBefore").returns(BOOL).executes(Time(TimeOperation::IsBefore)),
    method(&[Harmless], "isAfter").returns(BOOL).executes(Time(TimeOperation::IsAfter)),
    method(&[Harmless], "isEqual").returns(BOOL).executes(Time(TimeOperation::IsEqual)),
    method(&[Harmless], "instant").executes(Time(TimeOperation::Now(INSTANT, Utc))),
    method(&[Harmless], "toInstant").executes(Time(TimeOperation::Converts(INSTANT, Utc))),
    method(&[Harmless], "toLocalDate").executes(Time(TimeOperation::Converts(LOCAL_DATE, Date))),
    method(&[Harmless], "toLocalDateTime atStartOfDay").executes(Time(TimeOperation::Converts(LOCAL_DATE_TIME, Local))),
    method(&[Harmless], "millis toEpochMilli").executes(Time(TimeOperation::SinceEpoch(MILLISECOND))),
    method(&[Harmless], "getEpochSecond").executes(Time(TimeOperation::SinceEpoch(SECOND))),
    shift("plus", 1),
    shift("minus", -1),
    shift("plusMillis", MILLISECOND),
    shift("minusMillis", -MILLISECOND),
    shift("plusSeconds", SECOND),
    shift("minusSeconds", -SECOND),
    shift("plusMinutes", MINUTE),
    shift("minusMinutes", -MINUTE),
    shift("plusHours", HOUR),
    shift("minusHours", -HOUR),
    shift("plusDays", DAY),
    shift("minusDays", -DAY),
    shift("plusWeeks", 7 * DAY),
    shift("minusWeeks", -7 * DAY),
    method(&[Harmless], "plusMonths").executes(Time(TimeOperation::AddsMonths(1))),
    method(&[Harmless], "minusMonths").executes(Time(TimeOperation::AddsMonths(-1))),
    method(&[Harmless], "plusYears").executes(Time(TimeOperation::AddsMonths(12))),
    method(&[Harmless], "minusYears").executes(Time(TimeOperation::AddsMonths(-12))),
    // Decimals
    method(&[Scalar], "add").executes(Decimals(DecimalOperation::Add)),
    method(&[Scalar], "subtract").executes(Decimals(DecimalOperation::Subtract)),
    method(&[Scalar], "multiply").executes(Decimals(DecimalOperation::Multiply)),
    method(&[Scalar, Harmless], "divide").executes(Decimals(DecimalOperation::Divide)),
    method(&[Scalar, Harmless], "setScale").executes(Decimals(DecimalOperation::Rescale)),
    method(&[Scalar], "negate").executes(Decimals(DecimalOperation::Negate)),
    method(&[Scalar], "abs").executes(Decimals(DecimalOperation::Abs)),
    method(&[Scalar], "min").executes(Decimals(DecimalOperation::Min)),
    method(&[Scalar], "max").executes(Decimals(DecimalOperation::Max)),
    method(&[Scalar], "intValue longValue").executes(Decimals(DecimalOperation::Truncate)),
    // Streams and collections
    method(&[List], "collect").executes(Aggregates(Aggregate::Collect)),
    method(&[List], "count").executes(Aggregates(Aggregate::Applies(Sequence::Count))),
    method(&[List], "sum").executes(Aggregates(Aggregate::Applies(Sequence::Sum))),
    method(&[List], "sorted").executes(Aggregates(Aggregate::Sorted)),
    method(&[List], "sort").executes(Aggregates(Aggregate::Sort)),
    method(&[List], "distinct").executes(Aggregates(Aggregate::Applies(Sequence::Distinct))),
    method(&[List], "limit").executes(Aggregates(Aggregate::Applies(Sequence::Take))),
    method(&[List], "skip").executes(Aggregates(Aggregate::Applies(Sequence::Drop))),
    method(&[List], "min").executes(Aggregates(Aggregate::Extreme { is_greatest: false })),
    method(&[List], "max").executes(Aggregates(Aggregate::Extreme { is_greatest: true })),
    method(&[List], "getFirst")
        .executes(Operation::Sequence(Sequence::Pick { which: Position::First, must_exist: true })),
    method(&[List], "getLast")
        .executes(Operation::Sequence(Sequence::Pick { which: Position::Last, must_exist: true })),
    method(&[List], "noneMatch").returns(BOOL).executes(Not(&Operation::Visits(Visit::Any))),
    method(&[List, Optional], "flatMap").executes(Aggregates(Aggregate::FlatMap)),
    method(&[List, Map], "addAll").executes(Operation::Sequence(Sequence::InPlace(&Sequence::Plus))),
    method(&[List, Map], "clear").executes(Operation::Sequence(Sequence::InPlace(&Sequence::Nothing))),
    method(&[List, Map], "removeIf").executes(Operation::Sequence(Sequence::InPlace(&Sequence::Reject))),
    method(&[Optional], "stream").executes(Operation::Copy),
    method(&[Map], "entrySet").executes(Operation::EntriesAs(&ENTRY)),
    method(&[Map], "computeIfAbsent").executes(Operation::LookupOrStore),
    method(&[Harmless], "reversed").executes(Aggregates(Aggregate::Reversed)),
    // Futures
    method(&[Other], "thenApply").executes(Operation::Continues { is_flat: false }),
    method(&[Other], "thenCompose").executes(Operation::Continues { is_flat: true }),
    // Reactive publishers
    method(&[Publisher], "map").executes(Publishes(Publishing::Map)),
    method(&[Publisher], "flatMap flatMapMany concatMap").executes(Publishes(Publishing::FlatMap)),
    method(&[Publisher], "filter").executes(Publishes(Publishing::Filter)),
    method(&[Publisher], "doOnNext").executes(Publishes(Publishing::Each)),
    method(&[Publisher], "switchIfEmpty defaultIfEmpty").executes(Publishes(Publishing::OrElse)),
    method(&[Publisher], "then thenReturn thenMany").executes(Publishes(Publishing::Then)),
    method(&[Publisher], "collectList").executes(Publishes(Publishing::Collects)),
    method(&[Publisher], "hasElement hasElements").executes(Publishes(Publishing::HasAny)),
    method(&[Publisher], "mapNotNull").executes(Publishes(Publishing::MapPresent)),
    method(&[Publisher], "next").executes(Publishes(Publishing::First)),
    method(&[Publisher], "zipWith").executes(Publishes(Publishing::Zip)),
    method(&[Publisher], "log cache publishOn subscribeOn").executes(Operation::Same),
    method(&[Publisher], "*").executes(Operation::Reads),
    // Other values
    method(&[Harmless], "ascending").executes(Operation::Derives("ascending")),
    method(&[Harmless], "descending").executes(Operation::Derives("descending")),
    method(&[Harmless], "getPageNumber").executes(Operation::Operand(PAGE_REQUEST, 0)),
    method(&[Harmless], "getPageSize").executes(Operation::Operand(PAGE_REQUEST, 1)),
    method(&[Harmless], "toString").executes(Operation::Operand("java.util.UUID.fromString", 0)),
    method(&[Scalar], "toString").executes(Operation::ToText),
    method(&[Text], "equalsIgnoreCase").executes(Operation::EqualsIgnoringCase),
];

const fn shift(name: &'static str, nanoseconds: i64) -> Row {
    method(&[Harmless], name).executes(Time(TimeOperation::Adds(nanoseconds)))
}
