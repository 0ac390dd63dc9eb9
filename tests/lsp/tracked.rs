//! Files that git tracks although `.gitignore` matches them.

use crate::git::git;
use crate::shop::{BOTH_GAPS, PRICE_GAP, Shop, TAX_TEST};

#[test]
fn an_ignored_test_counts_and_is_watched_while_git_tracks_it() {
    let mut shop = Shop::open();
    git(&shop.disk, "init");
    shop.disk.write(".gitignore", "gen/\n");
    shop.disk.write("gen/deep/tax_test.go", TAX_TEST);
    git(&shop.disk, "add --force gen");
    shop.await_gaps(&[PRICE_GAP]);
    shop.disk.write("gen/deep/tax_test.go", "package shop_test\n");
    shop.await_gaps(&BOTH_GAPS);
    shop.disk.write("gen/deep/tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    git(&shop.disk, "rm --cached -r --force gen");
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn a_test_that_git_is_told_to_exclude_stops_counting() {
    let mut shop = Shop::open();
    git(&shop.disk, "init");
    shop.disk.write("tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.disk.write(".git/info/exclude", "tax_test.go\n");
    shop.await_gaps(&BOTH_GAPS);
}
