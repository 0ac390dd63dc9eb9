//! Tells which framework passes the first argument of a plugin, where the parameter has no type of its own.

use lacuna_ir::{Origin, Parent, Sym, VarKey};

use super::{Resolver, Ty};

impl Resolver<'_> {
    /// The library path that stands for the router which a plugin gets as `param`. It is the type of the variable that
    /// holds the plugin, as in `const routes: FastifyPluginAsync = async (app) => …`, or else the parameter's name,
    /// which by convention is the framework's.
    pub fn plugin_library(&self, param: VarKey) -> Option<Sym> {
        let code = self.code(param.file);
        let declared = &code[param.id];
        let (Origin::Argument(0), Parent::Function(plugin), None) = (declared.origin, declared.parent, &declared.ty)
        else {
            return None;
        };
        let site = code.site(plugin);
        let holder = code.vars.iter().find(|var| site.is_some_and(|site| var.origin == Origin::Value(site)));
        match holder.and_then(|holder| holder.ty.as_ref()).map(|ty| self.written(param.to(Parent::TOP_LEVEL), ty)) {
            Some(Ty::Foreign(path, _)) => path.contains("Plugin").then_some(path),
            Some(_) => None,
            None => (declared.name == "fastify").then_some(declared.name),
        }
    }
}
