//! The rows of the library table for Spring Security: the thread's security context, users and their authorities.

use lacuna_language::library::Family::Harmless;
use lacuna_language::library::Filling::Argument;
use lacuna_language::library::Operation::{AlwaysReturns, Assembles, InAmbient, OnPresent, ValueObject, WithOperands};
use lacuna_language::library::{Ambient, Row, Structure, function, method};

const CONTEXT: Ambient = Ambient {
    lookup: "org.springframework.security.core.context.SecurityContextHolder.getContext",
    clear: "org.springframework.security.core.context.SecurityContextHolder.clearContext",
    ty: "org.springframework.security.core.context.SecurityContext",
    getter: "getAuthentication",
    setter: "setAuthentication",
    content: "org.springframework.security.core.Authentication",
    name: "authentication",
};

const USER: Structure = Structure {
    name: "UserDetails",
    checked: &["getUsername", "getPassword", "isEnabled"],
    has_properties: false,
    builders: &[
        ("username", &[("getUsername", Argument(0))]),
        ("password", &[("getPassword", Argument(0))]),
        ("authorities accountExpired accountLocked credentialsExpired disabled build", &[]),
    ],
    elements: None,
};

const AUTHENTICATION: Structure = Structure {
    name: "Authentication",
    checked: &["getPrincipal"],
    has_properties: false,
    builders: &[("setDetails", &[])],
    elements: None,
};

pub const FUNCTIONS: &[Row] = &[
    function(CONTEXT.lookup).executes(ValueObject),
    function("org.springframework.security.core.authority.SimpleGrantedAuthority").executes(ValueObject),
    // A token with authorities is a signed-in user, and gets details that an equal token could not be given.
    function("org.springframework.security.authentication.UsernamePasswordAuthenticationToken").executes(WithOperands(
        3,
        &Assembles(&AUTHENTICATION, &[&[("getPrincipal", Argument(0)), ("getAuthorities", Argument(2))]]),
        &ValueObject,
    )),
    function("org.springframework.security.web.authentication.WebAuthenticationDetailsSource")
        .executes(AlwaysReturns(Harmless)),
    function("org.springframework.security.core.userdetails.User").executes(OnPresent(&Assembles(
        &USER,
        &[
            // The long constructor's third argument says whether the user is enabled.
            &[
                ("getUsername", Argument(0)),
                ("getPassword", Argument(1)),
                ("isEnabled", Argument(2)),
                ("getAuthorities", Argument(6)),
            ],
            &[("getUsername", Argument(0)), ("getPassword", Argument(1)), ("getAuthorities", Argument(2))],
        ],
    ))),
    function("org.springframework.security.core.userdetails.User.{withUsername,builder}")
        .executes(OnPresent(&Assembles(&USER, &[&[("getUsername", Argument(0))], &[]]))),
];

pub const METHODS: &[Row] = &[
    method(&[Harmless], "getAuthentication setAuthentication").executes(InAmbient(&CONTEXT)),
    method(&[Harmless], "buildDetails").executes(AlwaysReturns(Harmless)),
];
