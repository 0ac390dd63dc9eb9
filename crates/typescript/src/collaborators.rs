//! What scenarios have to know about JavaScript's errors and about the library types that tests mock.

use lacuna_language::collaborators::{Collaborators, NO_COLLABORATORS};

pub static COLLABORATORS: Collaborators = Collaborators {
    general_error: "Error",
    keeps_message: |path| ["Error", "RangeError", "TypeError", "SyntaxError"].contains(&path),
    ..NO_COLLABORATORS
};
