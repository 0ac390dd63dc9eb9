//! The test libraries that are recognised in Go modules. Each package is a module path.

use lacuna_ir::Purpose::{Assertion, Coverage, Mock, Mutation, Property, Test, Validation};
use lacuna_language::profile::{KnownLibrary, known};

pub const TESTIFY: KnownLibrary = known(
    "testify",
    &[Assertion],
    "github.com/stretchr/testify",
    "github.com/stretchr/testify/assert github.com/stretchr/testify/require",
);
pub const PACT: KnownLibrary =
    known("Pact", &[], "github.com/pact-foundation/pact-go/v2", "github.com/pact-foundation/pact-go/v2");
pub const RAPID: KnownLibrary = known("rapid", &[Property], "pgregory.net/rapid", "pgregory.net/rapid");

pub const LIBRARIES: &[KnownLibrary] = &[
    known("testing", &[Test, Coverage], "testing", "testing"),
    known("Ginkgo", &[Test], "github.com/onsi/ginkgo*", "github.com/onsi/ginkgo"),
    TESTIFY,
    known("Gomega", &[Assertion], "github.com/onsi/gomega", "github.com/onsi/gomega"),
    known("go-cmp", &[Assertion], "github.com/google/go-cmp", "github.com/google/go-cmp"),
    known("gotest.tools", &[Assertion], "gotest.tools gotest.tools/v3", "gotest.tools"),
    known("gomock", &[Mock], "go.uber.org/mock github.com/golang/mock", "go.uber.org/mock github.com/golang/mock"),
    known("testify mock", &[Mock], "github.com/vektra/mockery*", "github.com/stretchr/testify/mock"),
    RAPID,
    PACT,
    known("gopter", &[Property], "github.com/leanovate/gopter", "github.com/leanovate/gopter"),
    known(
        "go-playground/validator",
        &[Validation],
        "github.com/go-playground/validator/v10 github.com/go-playground/validator*",
        "github.com/go-playground/validator",
    ),
    known("gin binding", &[Validation], "github.com/gin-gonic/gin", "github.com/gin-gonic/gin/binding"),
    known("Gremlins", &[Mutation], "github.com/go-gremlins/gremlins", ""),
    known("go-mutesting", &[Mutation], "github.com/*/go-mutesting", ""),
];
