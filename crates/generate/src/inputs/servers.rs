//! Builds the server for a route whose handler is written inside its registration.

use std::rc::Rc;

use lacuna_ir::{Modifiers, Named, PlanType, Subject, Term};
use lacuna_semantic::resolve::Arguments;

use super::{BuildResult, InputBuilder, Recipe, Signature, Slot};
use crate::names::Names;
use crate::routes::{InlineRoute, ServedRoute, Server};

impl Signature {
    /// The signature of sending a request to a route. Its subject is named like `orderRoutes.GET /orders/:id`.
    pub fn of_route(names: Names, route: InlineRoute) -> BuildResult<Signature> {
        let Server { maker, router, .. } = route.server;
        let entry = maker.map_or_else(|| names.variable(router), |maker| names.function(maker))?;
        let subject = Subject {
            name: Named {
                path: vec![entry.last(), format!("{} {}", route.method, route.pattern).as_str().into()],
                ..entry
            },
            is_constructor: false,
            is_async: true,
            results: Vec::new(),
            returns_error: false,
            declares_exceptions: false,
        };
        Ok(Signature {
            function: route.handler,
            subject,
            results: Vec::new(),
            returned: None,
            route: Some(Rc::new(ServedRoute::Inline(route))),
            owner: None,
            type_args: Vec::new(),
            constant: None,
        })
    }
}

impl InputBuilder<'_> {
    /// Builds the term for the server of an inline route, and the recipe for its request. `None` for another subject.
    ///
    /// A call that has to be awaited is a [`Term::Checked`]. A [`Term::Zero`] stands for a new application.
    pub(super) fn server_call(&mut self, signature: &Signature) -> Option<BuildResult<(Term, Recipe)>> {
        let route = signature.route.as_ref()?;
        let ServedRoute::Inline(InlineRoute { server, .. }) = &**route else { return None };
        Some(self.server(server).map(|(term, args)| (term, Recipe::Served(route.clone(), args))))
    }

    fn server(&mut self, server: &Server) -> BuildResult<(Term, Vec<Recipe>)> {
        let Some(maker) = server.maker else {
            return Ok((Term::Constant(self.names.variable(server.router)?), Vec::new()));
        };
        let declared = &self.resolver[maker];
        let has_callback = declared
            .params
            .iter()
            .any(|&param| ["done", "next"].contains(&self.resolver[maker.to(param)].name.as_str()));
        if has_callback || self.resolver.owner(maker).is_some() {
            return Err("a test cannot call the function that registers its route".into());
        }
        let (mut args, recipes) = self.arguments(Slot::CALL, maker, &Arguments::default())?;
        if let Some(router) = args.first_mut().filter(|_| server.is_given) {
            *router = Term::Zero(PlanType::Unnamed);
            // The type of a plugin requires its options, even if it does not read them.
            if args.len() == 1 && self.is_typed_outside(maker) {
                args.push(Term::Record { ty: PlanType::Unnamed, fields: Vec::new() });
            }
        }
        let call = Term::Call { function: self.names.function(maker)?, type_args: Vec::new(), args };
        Ok((if declared.modifiers.contains(Modifiers::ASYNC) { Term::Checked(Box::new(call)) } else { call }, recipes))
    }
}
