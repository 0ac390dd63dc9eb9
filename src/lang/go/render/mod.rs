use crate::lang::writer::TestWriter;

pub struct Writer;

impl TestWriter for Writer {}
