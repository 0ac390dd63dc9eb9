//! Function bodies in a language-neutral form: one small set of expressions and statements for all languages.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Binding, FuncId, NodeId, Sym, TypeId, TypeRef, VarId};

pub type Nodes = Box<[NodeId]>;

/// An expression or a statement. Nodes form trees: each has at most one parent. An expression statement is a direct
/// child of its block. Parentheses and non-null assertions have no node, and finer points of syntax are recorded as a
/// [`Mark`](crate::Mark).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Literal(Literal),
    /// An identifier. `binding` is set when a lexical scope of this file declares it. Imports, members used without
    /// a receiver and other files' declarations are left to the resolver.
    Name {
        name: Sym,
        binding: Option<Binding>,
    },
    This,
    Super,
    /// `a.b`, `a?.b` and `a["b"]`.
    Member {
        object: NodeId,
        name: Sym,
    },
    Index {
        object: NodeId,
        index: NodeId,
    },
    /// A call. This includes `this(…)` and `super(…)`, a tagged template (one `Template` argument) and a JSX element
    /// (one `Composite` argument). A named argument is an `Entry`. An infix call has a `Member` as its callee.
    Call {
        callee: NodeId,
        args: Nodes,
    },
    /// A constructor call. `class` is a `Type`, an anonymous `Class`, or any expression whose value is a class. In a
    /// language without `new`, the name may turn out to be a function's.
    New {
        class: NodeId,
        args: Nodes,
    },
    /// `a::b`, or `::b` on `This`. A constructor is named `new`.
    MethodReference {
        object: NodeId,
        name: Sym,
    },
    /// The place where a lambda, a local or top-level function, or an object literal's method is written.
    Function(FuncId),
    /// The place where a class is written, if its declaration runs code or is an expression.
    Class(TypeId),
    /// A type where a value may stand: `A.class`, the operand of `new`, the first argument of Go's `make`.
    Type(Box<TypeRef>),
    /// A generic function or type with its type arguments spelled out.
    Instantiate {
        generic: NodeId,
        args: Box<[TypeRef]>,
    },
    /// An array, object, map or struct literal. Keyed items are `Entry` nodes. `ty` is a `Type` node; an array or
    /// object literal without a written type has none.
    Composite {
        shape: Shape,
        ty: Option<NodeId>,
        items: Nodes,
    },
    /// A `key: value` item or a named argument. An identifier key becomes a string literal, unless the language
    /// evaluates it.
    Entry {
        key: NodeId,
        value: NodeId,
    },
    /// Several values at once, as in Go's `return a, b`.
    Tuple(Nodes),
    Spread(NodeId),
    /// An interpolated string: string literals and expressions, in order.
    Template(Nodes),
    Unary {
        op: UnaryOp,
        operand: NodeId,
    },
    Binary {
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
    },
    /// A cast, `as`, or a Go type assertion. A Go conversion that looks like a call stays a `Call`.
    Cast {
        value: NodeId,
        ty: Box<TypeRef>,
    },
    /// `value instanceof class`, where `class` is as in `New`.
    Is {
        value: NodeId,
        class: NodeId,
    },
    Await(NodeId),
    /// `a = b`, or `a += b` with its `op`. `a++` adds a literal 1. The target may be a `Tuple` or a `Composite`.
    Assign {
        target: NodeId,
        op: Option<BinaryOp>,
        value: NodeId,
    },
    /// An annotation or decorator, or one key of a Go struct tag. Named arguments are `Entry` nodes.
    Annotation {
        target: NodeId,
        args: Nodes,
    },
    /// A module that is loaded by an expression. `deferred` is true for `import("x")`, which returns a promise of the
    /// module, and false for `require("x")`.
    Load {
        specifier: Sym,
        deferred: bool,
    },

    Block(Nodes),
    /// Declares the variables that take their values from `value`. Each one's `origin` says how.
    Let {
        vars: Box<[VarId]>,
        value: Option<NodeId>,
    },
    /// An `if` statement or a conditional expression. Go's `if init; cond` is a `Block` of the initialiser and the
    /// `If`.
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: Option<NodeId>,
    },
    /// A switch, as a statement or an expression. Without a subject, the labels are conditions.
    Match {
        subject: Option<NodeId>,
        arms: Nodes,
    },
    /// One arm, with all the labels that share its body. A type pattern is a `Type` label, and `default` a `Default`.
    /// Control leaves the match at the end of `body`, unless that is a `Jump::FallThrough`.
    Arm {
        labels: Nodes,
        body: NodeId,
    },
    Default,
    /// An arm's label with its `when` condition.
    Guarded {
        label: NodeId,
        condition: NodeId,
    },
    /// `while`, `do` and the three-part `for`, whose initialiser goes before it in a `Block`.
    Loop {
        condition: Option<NodeId>,
        step: Option<NodeId>,
        body: NodeId,
    },
    /// A loop over a collection. The loop variables have `Origin::Element` or `Origin::Key`.
    Each {
        over: NodeId,
        body: NodeId,
    },
    Return(Option<NodeId>),
    /// A `throw`, or Go's `panic(x)`.
    Throw(NodeId),
    /// `handlers` are `Catch` nodes, and then the `finally` block if there is one.
    Try {
        body: NodeId,
        handlers: Nodes,
    },
    /// A `catch` clause. The declared type of `var` is the type that it catches.
    Catch {
        var: Option<VarId>,
        body: NodeId,
    },
    Jump(Jump),
    /// Returns a value from a block of a switch expression. A generator's `yield` is lowered to `Other` instead.
    Yield(NodeId),
    /// Java's `assert` statement.
    Assert {
        condition: NodeId,
        message: Option<NodeId>,
    },
    /// A call that does not run in place: Go's `go` if `is_concurrent`, and otherwise `defer`.
    Later {
        call: NodeId,
        is_concurrent: bool,
    },

    /// A construct that no rule needs to understand. Its children are still evaluated.
    Other(Nodes),
    /// Source text that did not parse, reduced to the identifiers in it.
    Unparsed(Box<[Sym]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Undefined,
    Bool(bool),
    /// An integer. `long` stands for Java's suffix `L` and TypeScript's `n`. An integer beyond `i64` becomes a `Float`.
    Int {
        value: i64,
        long: bool,
    },
    /// A floating-point number. `single` stands for Java's suffix `f`.
    Float {
        value: f64,
        single: bool,
    },
    Char(char),
    /// A string, with its escapes decoded.
    Text(Box<str>),
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Literal::Null | Literal::Undefined => {}
            Literal::Bool(value) => value.hash(hasher),
            Literal::Int { value, long } => (value, long).hash(hasher),
            // Adding zero makes -0.0 into 0.0, to which it is equal.
            Literal::Float { value, single } => ((value + 0.0).to_bits(), single).hash(hasher),
            Literal::Char(value) => value.hash(hasher),
            Literal::Text(value) => value.hash(hasher),
        }
    }
}

impl Literal {
    pub fn int(value: i64) -> Self {
        Literal::Int { value, long: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    List,
    Record,
    /// A Go composite literal, whose shape depends on its type (written, or implied by the enclosing literal).
    Typed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    Negate,
    Plus,
    Complement,
    AddressOf,
    Dereference,
    Receive,
    TypeOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Division that rounds down: `a // b`.
    FloorDivide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Coalesce,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Other,
}

impl BinaryOp {
    /// The operator that is written as `text`, or `Other` if there is no variant for it. All supported languages write
    /// these operators alike.
    pub fn spelled(text: &str) -> Self {
        match text {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "**" => Self::Power,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&&" => Self::And,
            "||" => Self::Or,
            "??" => Self::Coalesce,
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            _ => Self::Other,
        }
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::FloorDivide | Self::Remainder)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Jump {
    /// Leaves the nearest loop or match. The `break` that merely ends an arm leaves no node.
    Break,
    Continue,
    /// Added at the end of an arm that continues into the next one, even where the source leaves that implicit.
    FallThrough,
    /// `goto`, and `break` or `continue` with a label.
    Labelled,
}

impl Node {
    /// Calls `visit` with each direct child, in source order. A function's body is no child of its `Function` node.
    pub fn each_child(&self, mut visit: impl FnMut(NodeId)) {
        let mut all = |first: &[Option<NodeId>], rest: &[NodeId]| {
            first.iter().flatten().chain(rest).copied().for_each(&mut visit);
        };
        match self {
            Node::Literal(_)
            | Node::Name { .. }
            | Node::This
            | Node::Super
            | Node::Function(_)
            | Node::Class(_)
            | Node::Type(_)
            | Node::Load { .. }
            | Node::Default
            | Node::Jump(_)
            | Node::Unparsed(_) => {}
            Node::Member { object: only, .. }
            | Node::MethodReference { object: only, .. }
            | Node::Instantiate { generic: only, .. }
            | Node::Spread(only)
            | Node::Unary { operand: only, .. }
            | Node::Cast { value: only, .. }
            | Node::Await(only)
            | Node::Throw(only)
            | Node::Catch { body: only, .. }
            | Node::Yield(only)
            | Node::Later { call: only, .. } => all(&[], &[*only]),
            Node::Index { object: first, index: second }
            | Node::Entry { key: first, value: second }
            | Node::Binary { left: first, right: second, .. }
            | Node::Is { value: first, class: second }
            | Node::Assign { target: first, value: second, .. }
            | Node::Guarded { label: first, condition: second }
            | Node::Each { over: first, body: second } => all(&[], &[*first, *second]),
            Node::Call { callee: first, args: rest }
            | Node::New { class: first, args: rest }
            | Node::Annotation { target: first, args: rest }
            | Node::Try { body: first, handlers: rest } => all(&[Some(*first)], rest),
            Node::Composite { ty: first, items: rest, .. } | Node::Match { subject: first, arms: rest } => {
                all(&[*first], rest);
            }
            Node::Tuple(items) | Node::Template(items) | Node::Block(items) | Node::Other(items) => all(&[], items),
            Node::Let { value, .. } | Node::Return(value) => all(&[*value], &[]),
            Node::If { condition, then, otherwise } => all(&[Some(*condition), Some(*then), *otherwise], &[]),
            Node::Loop { condition, step, body } => all(&[*condition, *step], &[*body]),
            Node::Assert { condition, message } => all(&[Some(*condition), *message], &[]),
            Node::Arm { labels, body } => {
                all(&[], labels);
                all(&[], &[*body]);
            }
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Node::Literal(Literal::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// The last identifier of `a`, `x.a` or `x::a`.
    pub fn last_name(&self) -> Option<Sym> {
        match self {
            Node::Name { name, .. } | Node::Member { name, .. } | Node::MethodReference { name, .. } => Some(*name),
            _ => None,
        }
    }
}
