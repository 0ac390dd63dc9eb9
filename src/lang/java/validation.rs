//! Bean Validation's limits, and those that Hibernate Validator adds.

use crate::lang::validation::Measure::{Length, Number};
use crate::lang::validation::Source::{Key, Zero};
use crate::lang::validation::{Bound, Validation, above, at_least, at_most, below};

pub static VALIDATION: Validation = Validation { bounds, schema: |_| None, tags: &[] };

const PACKAGES: [&str; 3] =
    ["jakarta.validation.constraints.", "javax.validation.constraints.", "org.hibernate.validator.constraints."];

fn bounds(path: &str) -> &'static [Bound] {
    match PACKAGES.iter().find_map(|package| path.strip_prefix(package)).unwrap_or_default() {
        "Min" | "DecimalMin" => const { &[at_least(Number, Key("value"))] },
        "Max" | "DecimalMax" => const { &[at_most(Number, Key("value"))] },
        "Range" => const { &[at_least(Number, Key("min")), at_most(Number, Key("max"))] },
        "Size" | "Length" => const { &[at_least(Length, Key("min")), at_most(Length, Key("max"))] },
        "Positive" => const { &[above(Zero)] },
        "PositiveOrZero" => const { &[at_least(Number, Zero)] },
        "Negative" => const { &[below(Zero)] },
        "NegativeOrZero" => const { &[at_most(Number, Zero)] },
        _ => &[],
    }
}
