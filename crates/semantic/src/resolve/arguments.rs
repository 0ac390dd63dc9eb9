//! Matches arguments to parameters, allowing for named and omitted arguments.

use lacuna_ir::{FileId, FuncKey, Modifiers, Node, NodeId, TypeRef, VarId};

use super::{Program, Resolver};

impl Resolver<'_> {
    /// For each argument, the position of the parameter that takes it, if there is one.
    pub fn parameters_for(
        &self,
        function: FuncKey,
        file: FileId,
        args: &[NodeId],
    ) -> impl Iterator<Item = Option<usize>> {
        let code = self.code(file);
        let own = self.declarations(function.file);
        let params = &own[function.id].params;
        let kind = |param: VarId| own[param].modifiers & (Modifiers::VARIADIC | Modifiers::NAMED);
        let variadic = params.iter().position(|&param| kind(param) == Modifiers::VARIADIC);
        let other_names = params.iter().position(|&param| kind(param) == Modifiers::VARIADIC | Modifiers::NAMED);
        let has_extensions = self.semantics(file).extensions.is_some();
        // Code in a language without extensions, such as Java, passes an extension's receiver as the first argument.
        let skipped = usize::from(self.is_extension(function) && !has_extensions);
        let takes_function =
            |param: &VarId| matches!(own[*param].ty, Some(TypeRef::Function { .. } | TypeRef::WithReceiver(_)));
        args.iter().enumerate().map(move |(at, &arg)| match code[arg] {
            Node::Entry { key, .. } => {
                params.iter().position(|&param| code[key].as_text() == Some(&own[param].name)).or(other_names)
            }
            // A trailing lambda goes to the last parameter.
            Node::Function(_)
                if has_extensions
                    && at + 1 == args.len()
                    && (at < params.len() || variadic.is_some())
                    && (params.last().is_some_and(takes_function) || !params.get(at).is_some_and(takes_function)) =>
            {
                params.len().checked_sub(1)
            }
            _ => Some(at.checked_sub(skipped)?.min(variadic.unwrap_or(usize::MAX))).filter(|&at| at < params.len()),
        })
    }

    /// The first of `args` that goes to the parameter at `position`. For a named argument, this is only its value.
    pub fn argument_for(&self, function: FuncKey, file: FileId, args: &[NodeId], position: usize) -> Option<NodeId> {
        let at = self.parameters_for(function, file, args).position(|taken| taken == Some(position))?;
        Some(self.code(file).unnamed(args[at]))
    }

    /// Whether a function has a parameter for each argument, and an argument for each required parameter.
    pub(super) fn accepts(&self, function: FuncKey, file: FileId, args: &[NodeId]) -> bool {
        let skipped = usize::from(self.is_extension(function) && self.semantics(file).extensions.is_none());
        takes(self.program, function, args.len().saturating_sub(skipped))
            && self.parameters_for(function, file, args).skip(skipped).all(|position| position.is_some())
    }
}

/// Whether a function can be called with this many arguments.
pub fn takes(program: &Program, function: FuncKey, arguments: usize) -> bool {
    let modifiers = || program[function].params.iter().map(|&param| program[function.to(param)].modifiers);
    let needed = modifiers().filter(|it| !it.intersects(Modifiers::OPTIONAL | Modifiers::VARIADIC)).count();
    arguments >= needed && (arguments <= modifiers().len() || modifiers().any(|it| it.contains(Modifiers::VARIADIC)))
}
