//! What scenarios have to know about JavaScript's errors and about the library types that tests mock.

use lacuna_language::collaborators::Returns::{Argument, Library, Nothing, Primitive, TypeArgument};
use lacuna_language::collaborators::{Collaborators, NO_COLLABORATORS, RequestProperty, Returns};

pub static COLLABORATORS: Collaborators = Collaborators {
    mock_makers: &["fn", "mock", "mockDeep", "createMock"],
    is_mocked: |path| {
        ["knex.Knex", "typeorm.EntityManager", "typeorm.QueryRunner"].iter().any(|it| path.starts_with(it))
    },
    result,
    general_error: "Error",
    time_type: "Date",
    keeps_message,
    fluent_methods: &["status", "code", "type", "header", "set", "cookie", "clearCookie"],
    builder_methods: &[
        "addOrderBy",
        "addSelect",
        "andWhere",
        "groupBy",
        "innerJoin",
        "innerJoinAndSelect",
        "leftJoin",
        "leftJoinAndSelect",
        "limit",
        "offset",
        "orWhere",
        "orderBy",
        "select",
        "skip",
        "take",
        "where",
    ],
    sending_methods: &["end", "json", "redirect", "send", "sendStatus"],
    request_property,
    configured_bases: &["PassportStrategy"],
    built_in_objects: &["Array", "BigInt", "Buffer", "Intl", "JSON", "Math", "Number", "Object", "Reflect", "String"],
    environment: Some(("process.env", "ProcessEnv")),
    transaction_methods: &["transaction", "$transaction", "transactional"],
    mocked_modules: &["argon2", "axios", "bcrypt", "bcryptjs", "jsonwebtoken", "nanoid", "uuid"],
    plain_bases: &["BaseEntity", "EventEmitter", "EventEmitter2", "AggregateRoot"],
    // A project's own decorator has an empty path, and usually just combines those of its framework.
    wraps_function: |path| !path.is_empty() && !METADATA_DECORATORS.iter().any(|start| path.starts_with(start)),
    ..NO_COLLABORATORS
};

/// The starts of the paths of decorators that only record metadata, which a direct call does not notice.
const METADATA_DECORATORS: [&str; 10] = [
    "@nestjs/",
    "@angular/",
    "@mikro-orm/",
    "class-transformer.",
    "class-validator.",
    "inversify.",
    "routing-controllers.",
    "tsoa.",
    "type-graphql.",
    "typeorm.",
];

const ENTITY: Returns = TypeArgument(0);
const ENTITIES: Returns = Library("Array", &[ENTITY]);
const NUMBER: Returns = Primitive("number");

fn keeps_message(path: &str) -> bool {
    ["Error", "RangeError", "TypeError", "SyntaxError"].contains(&path) || path.starts_with("@nestjs/common.")
}

fn request_property(request: &str, property: &str) -> Option<RequestProperty> {
    // The type arguments of a route are those of its request.
    let request = match request {
        "express" => "express.Request",
        "fastify" => "fastify.FastifyRequest",
        other => other,
    };
    let (position, field) = match (request, property) {
        ("express.Request", "params") => (0, None),
        ("express.Request", "body") => (2, None),
        ("express.Request", "query") => (3, None),
        // No type argument stands for the headers.
        ("express.Request", "headers") => (usize::MAX, None),
        ("fastify.FastifyRequest", "params") => (0, Some("Params")),
        ("fastify.FastifyRequest", "body") => (0, Some("Body")),
        ("fastify.FastifyRequest", "query") => (0, Some("Querystring")),
        ("fastify.FastifyRequest", "headers") => (0, Some("Headers")),
        _ => return None,
    };
    Some(RequestProperty { position, field, holds_strings: property != "body" })
}

fn result(owner: &str, method: &str, _arguments: usize) -> Option<Returns> {
    Some(match (owner, method) {
        ("Repository" | "MongoRepository" | "TreeRepository" | "Model", _) => return stored(owner, method),
        ("JwtService", "sign") => Primitive("string"),
        ("JwtService", "signAsync") => Library("Promise", &[Primitive("string")]),
        ("HttpException" | "BadRequestException" | "UnprocessableEntityException", "getStatus") => NUMBER,
        ("EventEmitter" | "EventEmitter2", "emit") => Primitive("boolean"),
        ("Logger", "log" | "info" | "warn" | "error" | "debug" | "verbose") => Nothing,
        _ => return None,
    })
}

/// The results of a TypeORM repository and of a Mongoose model.
fn stored(owner: &str, method: &str) -> Option<Returns> {
    Some(match method {
        "findOne" | "findOneBy" | "findById" | "findOneAndUpdate" | "findByIdAndUpdate" | "findOneAndDelete"
        | "findByIdAndDelete" | "preload" => Library("Promise", &[Returns::Nullable(&ENTITY)]),
        "findOneOrFail" | "findOneByOrFail" => Library("Promise", &[ENTITY]),
        "find" | "findBy" | "findByIds" => Library("Promise", &[ENTITIES]),
        "findAndCount" | "findAndCountBy" => Library("Promise", &[Returns::Tuple(&[ENTITIES, NUMBER])]),
        "count" | "countBy" | "countDocuments" => Library("Promise", &[NUMBER]),
        "exist" | "exists" | "existsBy" if owner != "Model" => Library("Promise", &[Primitive("boolean")]),
        "create" if owner == "Model" => Library("Promise", &[ENTITY]),
        "create" | "merge" => ENTITY,
        "save" | "remove" | "softRemove" => Library("Promise", &[Argument(0)]),
        _ => return None,
    })
}
