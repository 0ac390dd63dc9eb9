//! What scenarios have to know about the library types that only Kotlin's tests mock.

use lacuna_language::collaborators::Returns::{Library, Nullable, TypeArgument};
use lacuna_language::collaborators::{Collaborators, Returns};

use crate::java::JAVA;

pub const FLOW: &str = "kotlinx.coroutines.flow.Flow";

pub static COLLABORATORS: Collaborators = Collaborators { result, ..*JAVA.behaviour.collaborators };

fn result(owner: &str, method: &str, arguments: usize) -> Option<Returns> {
    let of_java = JAVA.behaviour.collaborators.result;
    match (owner, method) {
        ("CoroutineCrudRepository", "findById") => Some(Nullable(&TypeArgument(0))),
        ("CoroutineCrudRepository", "findAll" | "findAllById" | "saveAll") => Some(Library(FLOW, &[TypeArgument(0)])),
        ("CoroutineCrudRepository", _) => of_java("CrudRepository", method, arguments),
        _ if owner.ends_with("PasswordEncoder") => of_java("PasswordEncoder", method, arguments),
        _ => of_java(owner, method, arguments),
    }
}
