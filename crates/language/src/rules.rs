//! The named rules in which languages differ when code runs.
//!
//! Code outside a language's crate never asks which language it is in. It asks for the rule that it depends on, such
//! as `semantics.operators.division`. Each rule is independent of the others, so a new language can mix them freely.

/// What declared types promise, and what a cast does.
#[derive(Clone, Copy)]
pub struct TypeRules {
    /// Declared types are optional and have no effect at run time. A variable holds whatever is assigned to it, a cast
    /// changes nothing, and a test need not spell a type.
    pub erased: bool,
    /// A class is an ordinary value: code can pass it around, call it and index it. Otherwise `T(x)` is a conversion
    /// and `T[x]` gives a type argument.
    pub classes_are_values: bool,
    /// An interface only describes the shape of an object. An object literal satisfies it, its members may be optional,
    /// and nothing can test for it at run time.
    pub interfaces_are_shapes: bool,
    /// A type parameter's bound may be a set of types, as in `interface{ ~int | ~string }`. Such a bound cannot itself
    /// be the type of a value.
    pub constraints_are_type_sets: bool,
    /// A type test matches only the very type that it names, or an interface. Any named type, even a number, may
    /// implement an interface.
    pub exact_type_tests: bool,
}

/// How conditions, arithmetic and comparisons are evaluated.
#[derive(Clone, Copy)]
pub struct OperatorRules {
    pub truthiness: Truthiness,
    /// An empty list or map counts as false.
    pub empty_is_false: bool,
    pub numbers: Numbers,
    pub division: Division,
    pub equality: Equality,
    /// An operator or a built-in function converts an operand of the wrong type, null included, instead of failing.
    pub coerces_operands: bool,
    /// `+` joins lists, `*` repeats a list or a string, and `%` fills in a format.
    pub applies_to_sequences: bool,
}

/// How arguments and results are passed.
#[derive(Clone, Copy)]
pub struct CallRules {
    pub missing_arguments: MissingArguments,
    /// A call or a lookup may have several results, as in `value, ok := m[key]`. They are not one tuple value.
    pub multiple_results: bool,
    /// Destructuring by position, as in `const [a, b] = x`, reads the elements of a collection.
    pub destructures_by_iteration: bool,
    /// `this` is the receiver of the call, wherever the function was declared.
    pub binds_this_at_call: bool,
    /// A class without a constructor passes its arguments on to the constructor of its base class.
    pub inherits_constructors: bool,
    /// A constructor that calls no other first runs that of its base class.
    pub calls_base_constructor: bool,
    /// A class is called like a function, so a `Call` may turn out to construct, and a `New` to call a function.
    pub constructs_by_call: bool,
    /// A method that is called on its class takes the receiver as its first argument.
    pub passes_receiver_first: bool,
    /// A last parameter may collect the named arguments that no other takes.
    pub collects_named_arguments: bool,
    /// Awaiting a plain value fails.
    pub awaits_only_coroutines: bool,
    /// An argument may name its parameter.
    pub named_arguments: bool,
    /// An annotation is a function that is given what it stands on, when that is defined.
    pub decorates_functions: bool,
}

/// How objects are stored, and how their members are found.
#[derive(Clone, Copy)]
pub struct ObjectRules {
    pub member_lookup: MemberLookup,
    /// `object[key]` is the member that `key` names.
    pub index_reads_members: bool,
    /// Only a class's own code can use or override its private members. Otherwise privacy is a convention.
    pub enforces_visibility: bool,
    /// A class may have several base classes, and a call on `super` may then go on to any of them.
    pub multiple_inheritance: bool,
    /// A class can be handed to other code, which may create it, read its fields or call its overridden static methods.
    pub classes_are_values: bool,
    /// An instance reads an attribute of its class until it is given one of that name itself.
    pub inherits_class_attributes: bool,
    pub uninitialized: Uninitialized,
    /// A struct is copied when it is passed or assigned.
    pub copies_structs: bool,
    /// A struct is built by a literal that names its type and may leave out any field.
    pub struct_literals: bool,
    /// A method can be called on a null pointer, and fails only when it reads through it.
    pub allows_null_receiver: bool,
}

/// How the built-in lists, maps and strings behave.
#[derive(Clone, Copy)]
pub struct CollectionRules {
    /// A null list or map acts as an empty one.
    pub null_is_empty: bool,
    pub out_of_range: OutOfRange,
    /// A negative index counts from the end.
    pub counts_from_end: bool,
    /// Indexing a map with a key that it lacks fails.
    pub missing_key_fails: bool,
    /// Destructuring a sequence that is too short fails.
    pub unpacking_fails: bool,
    /// What a generator yields can be collected like the elements of any sequence.
    pub generators_are_sequences: bool,
    /// Tuples, sets and generators are sequences beside lists, and a declared type does not tell which one a value is.
    pub several_sequence_types: bool,
    /// An element of a string is a string of length one, and not a character code.
    pub characters_are_strings: bool,
    /// A `for` loop has only one variable. Over a map that variable gets `[key, value]` pairs, and over a list it gets
    /// the elements without their indexes.
    pub iterates_entries: bool,
    /// A loop over a map itself gets only the keys.
    pub iterates_keys: bool,
    /// The callback of a method such as `map` gets the element's index as a further argument.
    pub callbacks_get_index: bool,
    /// The method that adds to a list appends all its arguments, as JavaScript's `push` does. If false, a call with two
    /// arguments inserts at a position, as Java's `add(index, element)` does.
    pub push_is_variadic: bool,
}

/// How files are loaded, and what they share.
#[derive(Clone, Copy)]
pub struct ModuleRules {
    pub unit: ModuleUnit,
    /// Importing a file runs its top-level code, and code can load a file by a computed path.
    pub runs_on_import: bool,
    /// The environment may define global names that no file declares.
    pub open_globals: bool,
    /// No declaration makes a global constant, so one that nothing assigns to again counts as one.
    pub constants_by_convention: bool,
    /// A module's members are all its top-level names, imported ones included, and the modules below it. Its dotted
    /// name is known when the program runs.
    pub are_namespaces: bool,
}

/// The words that shared code needs when it writes a mutant or a value.
#[derive(Clone, Copy)]
pub struct Keywords {
    pub truth: &'static str,
    pub falsehood: &'static str,
    /// The operator that negates, with the space after it if it needs one.
    pub not: &'static str,
    pub throw: &'static str,
    /// What stands in place of a statement that was taken out.
    pub empty_statement: &'static str,
}

impl Keywords {
    /// The words of the languages that descend from C.
    pub const USUAL: Keywords =
        Keywords { truth: "true", falsehood: "false", not: "!", throw: "throw", empty_statement: "" };

    pub fn boolean(&self, value: bool) -> &'static str {
        if value { self.truth } else { self.falsehood }
    }
}

/// Which values may be used as a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truthiness {
    /// Conditions and the operands of `&&` and `||` are booleans.
    BooleansOnly,
    /// Every value counts as true or false, and `&&` and `||` return one of their operands.
    AnyValue,
}

/// How numbers are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Each integer and floating-point type has the width that its declaration says.
    FixedWidth,
    /// Every ordinary number is a 64-bit float, so integers are exact up to 2^53.
    Doubles,
    /// Integers never overflow, and floats have 64 bits.
    Unbounded,
}

/// What `/` does with two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// `7 / 2` is 3, and dividing by zero fails.
    Truncating,
    /// `7 / 2` is 3.5, and dividing by zero results in infinity or NaN.
    FloatingPoint,
    /// `7 / 2` is 3.5, a remainder has the sign of the divisor, and dividing any number by zero fails.
    Real,
}

/// What `==` compares when both operands are objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equality {
    /// The operands are equal if they are the same object.
    Identity,
    /// The operands are equal if all their fields are.
    Fields,
    /// The left operand's `equals` method decides.
    Method,
}

/// What happens when a call leaves out an argument that has no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingArguments {
    /// The call does not compile, or fails. The number of arguments therefore helps to find the callee.
    Rejected,
    /// The parameter is `undefined`. Extra arguments are ignored.
    Undefined,
}

/// How `object.name` finds its member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberLookup {
    /// The compiler finds the member in the object's declared type.
    Declared,
    /// The name is looked up at run time. Any object with that member will do, and members can be added and replaced.
    ByName,
}

/// What a variable or field holds before anything is assigned to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uninitialized {
    /// A primitive is zero or false, and anything else is null.
    ZeroOrNull,
    /// Every type has a usable zero value: a string is empty, and a struct has zero values in its fields.
    ZeroValue,
    /// The value is `undefined`, whatever the type. So is the result of a function that returns nothing.
    Undefined,
}

/// What happens when a list is indexed beyond its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutOfRange {
    /// Reading and writing both fail.
    Fails,
    /// Reading results in `undefined`, and writing makes the list longer.
    Undefined,
}

/// The group of code whose declarations see each other without an import.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleUnit {
    /// The files that declare the same package, in whichever source directory.
    Package,
    /// The files of one directory that declare the same package.
    Directory,
    /// A single file. Other files see only what it exports.
    File,
}
