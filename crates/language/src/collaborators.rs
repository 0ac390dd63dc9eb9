//! What scenarios have to know about a language's dependency injection, its mock libraries, and the library types that
//! tests mock.

pub struct Collaborators {
    /// The simple names of annotations on a field that a container fills with a collaborator, such as `Autowired`.
    pub injection_marks: &'static [&'static str],
    /// The simple names of annotations on a field that a container fills with a setting, such as `Value`.
    pub setting_marks: &'static [&'static str],
    /// Whether a module's tests have a helper that sets a private field, such as the id that a database would set.
    pub sets_private_fields: fn(&lacuna_ir::Profile) -> bool,
    /// The simple names of annotations on a test's field that gets the object under test, such as `InjectMocks`.
    pub subject_marks: &'static [&'static str],
    /// The simple names of annotations and functions that give a test a mock, such as `Mock` and `mockk`.
    pub mock_makers: &'static [&'static str],
    /// Whether a test mocks a value of the library type at this path, when it is an argument or a stub's answer.
    pub is_mocked: fn(&str) -> bool,
    /// Whether the library type at the first path is known to extend the one at the second.
    pub is_subtype: fn(&str, &str) -> bool,
    /// Whether a module's build may generate a class of data at this path. Its members are not known, so it is mocked.
    pub is_generated_model: fn(&str, &lacuna_ir::Profile) -> bool,
    /// How a test waits for the reactive publisher of the type at this path.
    pub subscription: fn(&str) -> Option<Awaiting>,
    /// What a method of a mocked library type returns. The arguments are the type's simple name, the method's name and
    /// the number of its arguments. `None` if the method is not known.
    pub result: fn(&str, &str, usize) -> Option<Returns>,
    /// The methods with which a mock of unknown type returns itself, if the code calls another on the result.
    pub fluent_methods: &'static [&'static str],
    /// The methods with which a query builder returns itself, whatever the code does with the result.
    pub builder_methods: &'static [&'static str],
    /// The methods that send a response. A handler returns their result only to end its work.
    pub sending_methods: &'static [&'static str],
    /// Where the type of a request's property is declared, given the path of the request's type and the property's name.
    pub request_property: fn(&str, &str) -> Option<RequestProperty>,
    /// The library's functions that return a base class whose constructor only needs options that are all set.
    pub configured_bases: &'static [&'static str],
    /// The language's own global objects, whose functions reach no remote service.
    pub built_in_objects: &'static [&'static str],
    /// The simple names of the errors that extend `general_error` with no class between.
    pub direct_errors: &'static [&'static str],
    /// The path of the object whose properties are the environment variables, and the name of the type by which a
    /// project may restrict their values.
    pub environment: Option<(&'static str, &'static str)>,
    /// The methods with which a mock of unknown type calls its argument, and passes itself as the transaction.
    pub transaction_methods: &'static [&'static str],
    /// The simple names of library classes whose constructors take no arguments, so that a test can create a subclass.
    pub plain_bases: &'static [&'static str],
    /// The simple names of library classes that add nothing to a subclass but what its generated constructor shows.
    pub transparent_bases: &'static [&'static str],
    /// The libraries that a test mocks as a whole. Empty in a language whose tests cannot mock a module.
    pub mocked_modules: &'static [&'static str],
    /// The path of the error that a stub fails with when the code handles any error.
    pub general_error: &'static str,
    /// The path of the type for a point in time, which an untyped value gets if the code uses it as one.
    pub time_type: &'static str,
    /// Whether a method may throw the library's error at this path without declaring it.
    pub is_unchecked: fn(&str) -> bool,
    /// Whether the library's error at this path takes its message from its first argument.
    pub keeps_message: fn(&str) -> bool,
    /// The writer can make a mock call a function that it is given, as a transaction does.
    pub runs_callbacks: bool,
    /// The writer can mock a function that the object under test depends on.
    pub mocks_functions: bool,
    /// Whether the library's decorator at this path may replace the function below it. Its code is not seen, and often
    /// needs a set-up that only the running application has.
    pub wraps_function: fn(&str) -> bool,
}

pub const NO_COLLABORATORS: Collaborators = Collaborators {
    injection_marks: &[],
    setting_marks: &[],
    sets_private_fields: |_| false,
    subject_marks: &[],
    mock_makers: &[],
    is_mocked: |_| false,
    is_subtype: |_, _| false,
    subscription: |_| None,
    is_generated_model: |_, _| false,
    result: |_, _, _| None,
    fluent_methods: &[],
    builder_methods: &[],
    sending_methods: &[],
    request_property: |_, _| None,
    configured_bases: &[],
    built_in_objects: &[],
    direct_errors: &[],
    environment: None,
    transaction_methods: &[],
    plain_bases: &[],
    transparent_bases: &[],
    mocked_modules: &[],
    general_error: "",
    time_type: "",
    is_unchecked: |_| true,
    keeps_message: |_| false,
    runs_callbacks: false,
    mocks_functions: false,
    wraps_function: |_| false,
};

/// Where the type arguments of a framework's request declare the type of one of its properties.
#[derive(Clone, Copy)]
pub struct RequestProperty {
    /// The position of the type argument.
    pub position: usize,
    /// The field of that argument which has the type. `None` if the argument itself is the type.
    pub field: Option<&'static str>,
    /// Without a declared type, the property maps names to strings.
    pub holds_strings: bool,
}

/// The methods that a test calls on a publisher, one after the other, and the path of the list type that the last one
/// returns. Without a path it returns the only value.
pub type Awaiting = (&'static [&'static str], Option<&'static str>);

/// The result type of a library's method, in terms of the call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Returns {
    Nothing,
    /// The language's primitive type of this name.
    Primitive(&'static str),
    /// The receiver's type argument at this position, such as the entity of a repository.
    TypeArgument(usize),
    /// The type of the call's argument at this position.
    Argument(usize),
    /// The type that the class literal at this position names.
    ClassArgument(usize),
    /// That type, or null.
    Nullable(&'static Returns),
    Tuple(&'static [Returns]),
    /// The receiver itself, as in a fluent interface.
    Receiver,
    /// The library type at this path, with these type arguments.
    Library(&'static str, &'static [Returns]),
    /// The type of this name in the package of the receiver's type, with these type arguments.
    Sibling(&'static str, &'static [Returns]),
    /// The element type of the collection that the code takes the result to be.
    WantedElement,
    /// The result depends on the type of the last argument. Each entry has the simple names of such types.
    Overloaded(&'static [(&'static str, Returns)]),
}

/// How the mocks that a writer creates behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mocking {
    /// A call without a stub fails, even if its result is not used.
    pub stubs_every_call: bool,
    /// A stub answers only calls with its arguments. Otherwise the test has to verify the arguments.
    pub matches_arguments: bool,
}
