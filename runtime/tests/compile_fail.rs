//! Programs that must not compile, with the errors that their authors see.
//!
//! rustc stops after the first pass that fails, so each file holds the mistakes that one pass finds. After changing a
//! message, run this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn mistakes_are_reported_at_the_users_line() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
