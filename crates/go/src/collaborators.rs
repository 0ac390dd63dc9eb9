//! What scenarios have to know about Go's errors and about the library interfaces that tests mock.

use lacuna_language::collaborators::{Collaborators, NO_COLLABORATORS};

use crate::handlers::TRUNCATED;

pub static COLLABORATORS: Collaborators = Collaborators {
    general_error: "errors.New",
    keeps_message: |path| {
        [
            "errors.New",
            "fmt.Errorf",
            "github.com/pkg/errors.New",
            "github.com/pkg/errors.Errorf",
            "emperror.dev/errors.New",
            TRUNCATED,
        ]
        .contains(&path)
    },
    runs_callbacks: true,
    mocks_functions: true,
    ..NO_COLLABORATORS
};
