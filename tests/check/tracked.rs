//! Files that git tracks although `.gitignore` matches them.

use crate::git::{branched, commit, git};
use crate::{NONE, UNTESTED, check};

const TEST: &str = "import { tax } from '../../tax'\nit('takes a fifth', () => { expect(tax(5)).toBe(1) })\n";

#[test]
fn a_tracked_file_is_read_and_its_untracked_neighbour_is_not() {
    let project = branched(&[("tax.ts", UNTESTED), ("tools/gen/tax.test.ts", TEST)]);
    project.write(".gitignore", "gen/\n");
    project.write("tools/gen/output.ts", UNTESTED);
    commit(&project);
    assert_eq!(check(&project, &[]), NONE);

    project.write(".ignore", "gen/\n");
    assert_eq!(check(&project, &[]), ["tax.ts:1 untested-method"]);
}

#[test]
fn the_base_has_a_tracked_file_that_the_branch_deleted() {
    let project = branched(&[("tax.ts", UNTESTED), ("tools/gen/tax.test.ts", TEST)]);
    project.write(".gitignore", "gen/\n");
    git(&project, "rm tools/gen/tax.test.ts");
    assert_eq!(check(&project, &["--base", "main"]), ["tax.ts:1 untested-method"]);
}
