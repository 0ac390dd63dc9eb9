use crate::lang::testing::Testing;

pub static TESTING: Testing = Testing {};
