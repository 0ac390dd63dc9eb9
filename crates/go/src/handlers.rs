//! What the request and response types of `net/http`, gin, Echo, Fiber, chi and gorilla/mux do, and the names of statuses.

use lacuna_language::library::Exchange::{self, Part, Reads};
use lacuna_language::library::{
    Authentication, Binding, Bound, Field, Operation, Payload, Print, Response, Row, function,
};

pub const GIN: &str = "gin.Context";
pub const ECHO: &str = "echo.Context";
pub const FIBER: &str = "fiber.Ctx";
pub const REQUEST: &str = "http.Request";
pub const WRITER: &str = "http.ResponseWriter";

const fn row(paths: &'static str, operation: Exchange) -> Row {
    function(paths).executes(Operation::Exchange(operation))
}

const fn binds(paths: &'static str, source: Bound, rules: Option<&'static str>, rejects: bool) -> Row {
    row(paths, Exchange::Binds(Binding { source, rules, rejects, truncated: None }))
}

/// A row for a binding that reads the body with a `json.Decoder`, and returns that decoder's error as it is.
const fn decodes(paths: &'static str, source: Bound, rules: Option<&'static str>, rejects: bool) -> Row {
    row(paths, Exchange::Binds(Binding { source, rules, rejects, truncated: Some((TRUNCATED, "unexpected EOF")) }))
}

const fn sends(paths: &'static str, status: Option<usize>, payload: Option<(usize, Payload)>) -> Row {
    row(paths, Exchange::Responds(Response { status, payload, sends: true, aborts: false }))
}

const fn aborts(paths: &'static str, payload: Option<(usize, Payload)>) -> Row {
    row(paths, Exchange::Responds(Response { status: Some(0), payload, sends: true, aborts: true }))
}

const fn holds_back(paths: &'static str, status: Option<usize>, payload: Option<(usize, Payload)>) -> Row {
    row(paths, Exchange::Responds(Response { status, payload, sends: false, aborts: false }))
}

const fn cookie(paths: &'static str, value: Option<&'static str>) -> Row {
    row(paths, Exchange::Authenticates(Authentication::Cookie { value, missing: "net/http.ErrNoCookie" }))
}

pub const TRUNCATED: &str = "io.ErrUnexpectedEOF";
const GIN_RULES: Option<&str> = Some("binding");

pub const EXCHANGES: &[Row] = &[
    row("{gin.Context,echo.Context}.Request", Part(REQUEST)),
    row("gin.Context.Writer", Part("gin.ResponseWriter")),
    row("echo.Context.Response echo.Response.Writer", Part("echo.Response")),
    row("http.Request.URL", Part("http.URL")),
    row("http.URL.Query echo.Context.QueryParams", Part("http.Query")),
    row("http.Request.Header", Part("http.RequestHeader")),
    row("http.Request.Body", Part("http.Body")),
    row("http.Request.WithContext", Part(REQUEST)),
    row("{http.ResponseWriter,gin.ResponseWriter,echo.Response}.Header", Part("http.ResponseHeader")),
    row("encoding/json.NewDecoder", Part("json.Decoder")),
    row("encoding/json.NewEncoder", Part("json.Encoder")),
    row("github.com/gorilla/mux.Vars", Part("mux.Vars")),
    // Indexing a part is looked up as this member.
    row("mux.Vars.[]", Reads(Field::Path)),
    row(
        "{gin.Context,echo.Context}.Param fiber.Ctx.Params http.Request.PathValue github.com/go-chi/chi{,/v5}.URLParam",
        Reads(Field::Path),
    ),
    row(
        "gin.Context.{Query,DefaultQuery} echo.Context.QueryParam fiber.Ctx.Query http.Query.Get http.Request.FormValue",
        Reads(Field::Query),
    ),
    row("gin.Context.GetQuery", Exchange::Finds(Field::Query)),
    row("gin.Context.GetHeader fiber.Ctx.Get http.RequestHeader.Get", Reads(Field::Header)),
    row("os.Getenv", Reads(Field::Environment)),
    row("os.LookupEnv", Exchange::Finds(Field::Environment)),
    // On a writer that is no argument of the handler, such as a wrapped one, the status may be invalid.
    sends("net/http.ResponseWriter.WriteHeader", Some(0), None),
    row("next.{ServeHTTP,()} fiber.Ctx.Next", Exchange::CallsNext),
    function("net/http.HandlerFunc").executes(Operation::Same),
    row("github.com/go-chi/chi{,/v5}/middleware.GetLogEntry", Exchange::StoredBy("WithLogEntry")),
    row("github.com/go-chi/render.Render", Exchange::Renders("Render")),
    cookie("gin.Context.Cookie", None),
    cookie("{http.Request,echo.Context}.Cookie", Some("Value")),
    row("http.Request.BasicAuth", Exchange::Authenticates(Authentication::Basic)),
    row(
        "golang.org/x/crypto/bcrypt.CompareHashAndPassword",
        Exchange::Authenticates(Authentication::ChecksPassword {
            hash: "$2a$04$8aLXMxYF8XCn6arCQxPLpO5tkOb3Rv7695O9irSet3hc3Y49yIPMu",
            password: "s3cret-Passw0rd",
        }),
    ),
    row("echo.Context.Validate", Exchange::Validates("validate")),
    row("{http.Request,fiber.Ctx}.Method", Exchange::Method),
    row(
        "github.com/labstack/echo/v4.HeaderAuthorization github.com/gofiber/fiber/v2.HeaderAuthorization",
        Exchange::Constant("Authorization"),
    ),
    row(
        "github.com/labstack/echo/v4.HeaderContentType github.com/gofiber/fiber/v2.HeaderContentType",
        Exchange::Constant("Content-Type"),
    ),
    row("net/http.MethodGet", Exchange::Constant("GET")),
    row("net/http.MethodHead", Exchange::Constant("HEAD")),
    row("net/http.MethodPost", Exchange::Constant("POST")),
    row("net/http.MethodPut", Exchange::Constant("PUT")),
    row("net/http.MethodPatch", Exchange::Constant("PATCH")),
    row("net/http.MethodDelete", Exchange::Constant("DELETE")),
    row("net/http.MethodOptions", Exchange::Constant("OPTIONS")),
    decodes("json.Decoder.Decode github.com/go-chi/render.{Decode,DecodeJSON}", Bound::Json, None, false),
    row("{io,io/ioutil}.ReadAll", Exchange::Loads("http.Content")),
    binds("encoding/json.Unmarshal fiber.Ctx.BodyParser", Bound::Json, None, false),
    binds("fiber.Ctx.QueryParser", Bound::Strings(Field::Query, "query"), None, false),
    binds("echo.Context.Bind", Bound::JsonOrQuery("query"), None, false),
    decodes("gin.Context.Bind", Bound::JsonOrQuery("form"), GIN_RULES, true),
    decodes("gin.Context.ShouldBind", Bound::JsonOrQuery("form"), GIN_RULES, false),
    decodes("gin.Context.BindJSON", Bound::Json, GIN_RULES, true),
    decodes("gin.Context.{ShouldBindJSON,ShouldBindBodyWithJSON}", Bound::Json, GIN_RULES, false),
    binds("gin.Context.BindQuery", Bound::Strings(Field::Query, "form"), GIN_RULES, true),
    binds("gin.Context.ShouldBindQuery", Bound::Strings(Field::Query, "form"), GIN_RULES, false),
    binds("gin.Context.BindUri", Bound::Strings(Field::Path, "uri"), GIN_RULES, true),
    binds("gin.Context.ShouldBindUri", Bound::Strings(Field::Path, "uri"), GIN_RULES, false),
    decodes("gin.Context.MustBindWith", Bound::Chosen("form"), GIN_RULES, true),
    decodes("gin.Context.{ShouldBindWith,ShouldBindBodyWith}", Bound::Chosen("form"), GIN_RULES, false),
    row("gin.Context.MustGet echo.Context.Get fiber.Ctx.Locals", Exchange::Value),
    row("gin.Context.Get", Exchange::FindsValue),
    row("gin.Context.GetString", Exchange::ValueAs("string")),
    row("gin.Context.GetBool", Exchange::ValueAs("bool")),
    row("gin.Context.GetInt", Exchange::ValueAs("int")),
    row("gin.Context.GetInt64", Exchange::ValueAs("int64")),
    row("gin.Context.GetUint", Exchange::ValueAs("uint")),
    row("gin.Context.GetUint64", Exchange::ValueAs("uint64")),
    row("{gin.Context,echo.Context}.Set context.WithValue", Exchange::SetsValue),
    row("http.Request.Context fiber.Ctx.{Context,UserContext}", Exchange::Context(false)),
    row("context.{WithTimeout,WithDeadline,WithCancel}", Exchange::Context(true)),
    sends("{gin.Context,echo.Context}.JSON", Some(0), Some((1, Payload::Json))),
    sends("{gin.Context,echo.Context}.String", Some(0), Some((1, Payload::Text))),
    aborts("gin.Context.AbortWithStatusJSON", Some((1, Payload::Json))),
    aborts("gin.Context.AbortWithError", Some((1, Payload::Error))),
    aborts("gin.Context.AbortWithStatus", None),
    row("gin.Context.Abort", Exchange::Continues(false)),
    row("gin.Context.Next", Exchange::Continues(true)),
    sends("{http.ResponseWriter,echo.Response}.WriteHeader echo.Context.NoContent", Some(0), None),
    sends("json.Encoder.Encode", None, Some((0, Payload::Json))),
    sends("net/http.Error", Some(1), Some((0, Payload::Line))),
    sends("net/http.Redirect", Some(1), Some((0, Payload::Location))),
    sends("echo.Context.Redirect", Some(0), Some((1, Payload::Location))),
    holds_back("gin.Context.Redirect", Some(0), Some((1, Payload::Location))),
    holds_back("gin.Context.Status gin.ResponseWriter.WriteHeader", Some(0), None),
    // Fiber sends nothing until the handler has returned.
    row("fiber.Ctx.Status", Exchange::SetsStatus(FIBER)),
    holds_back("fiber.Ctx.SendStatus", Some(0), None),
    holds_back("fiber.Ctx.JSON", None, Some((0, Payload::Json))),
    holds_back("fiber.Ctx.SendString", None, Some((0, Payload::Text))),
    holds_back("gin.Context.Error", None, Some((0, Payload::Error))),
    // chi's renderer sends the status that was noted in the request.
    holds_back("github.com/go-chi/render.Status", Some(0), None),
    sends("github.com/go-chi/render.{JSON,Respond}", None, Some((0, Payload::Json))),
    function("{http.ResponseWriter,gin.ResponseWriter,echo.Response}.Write").executes(Operation::Prints(Print::Bytes)),
    row("gin.Context.Header fiber.Ctx.Set http.ResponseHeader.{Set,Add}", Exchange::SetsHeader),
    row(
        "gin.Context.{ClientIP,FullPath,SetCookie} echo.Context.{Logger,RealIP,SetCookie,SetRequest} net/http.SetCookie \
        http.Request.{RemoteAddr,RequestURI,Host,UserAgent} http.URL.{Path,String} http.Body.Close \
        http.ResponseHeader.Get echo.Response.{Status,Size} fiber.Ctx.{IP,OriginalURL,Cookie}",
        Exchange::Ignored,
    ),
];

/// The statuses that package `http` names, without the prefix `Status`.
pub const STATUSES: [(u16, &str); 32] = [
    (100, "Continue"),
    (200, "OK"),
    (201, "Created"),
    (202, "Accepted"),
    (204, "NoContent"),
    (206, "PartialContent"),
    (300, "MultipleChoices"),
    (301, "MovedPermanently"),
    (302, "Found"),
    (303, "SeeOther"),
    (304, "NotModified"),
    (307, "TemporaryRedirect"),
    (308, "PermanentRedirect"),
    (400, "BadRequest"),
    (401, "Unauthorized"),
    (402, "PaymentRequired"),
    (403, "Forbidden"),
    (404, "NotFound"),
    (405, "MethodNotAllowed"),
    (406, "NotAcceptable"),
    (409, "Conflict"),
    (410, "Gone"),
    (412, "PreconditionFailed"),
    (413, "RequestEntityTooLarge"),
    (415, "UnsupportedMediaType"),
    (422, "UnprocessableEntity"),
    (429, "TooManyRequests"),
    (500, "InternalServerError"),
    (501, "NotImplemented"),
    (502, "BadGateway"),
    (503, "ServiceUnavailable"),
    (504, "GatewayTimeout"),
];
