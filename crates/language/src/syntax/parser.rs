//! Runs tree-sitter, incrementally where it has parsed the file before.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use lacuna_ir::text::common_ends;
use tree_sitter::{InputEdit, ParseOptions, Point};

use super::tree::{Names, Tree};

const MAX_PARSE_TIME: Duration = Duration::from_secs(5);

pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    names: OnceLock<Names>,
}

impl Grammar {
    pub const fn new(load: fn() -> tree_sitter::Language) -> Self {
        Grammar { load, names: OnceLock::new() }
    }

    pub fn language(&self) -> tree_sitter::Language {
        (self.load)()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskStage {
    /// The mask runs before the first parse, to hide valid code that the grammar misreads without reporting an error.
    Always,
    /// The mask runs after a parse with errors, to hide valid code that the grammar rejects.
    AfterError,
}

/// Replaces code that the grammar gets wrong with text of the same length, so that offsets stay valid. Returns `None`
/// if there is nothing to replace.
pub type Mask = fn(&str, MaskStage) -> Option<String>;

/// An incremental parser. Keep one for each open document, since a parser reuses its last trees.
#[derive(Default)]
pub struct Parser {
    parser: tree_sitter::Parser,
    /// The last input and its tree, for each [`MaskStage`].
    previous: [Option<(String, tree_sitter::Tree)>; 2],
}

impl Parser {
    /// Parses a text. The error says which limit the text exceeds.
    pub fn parse<'t>(&mut self, grammar: &'static Grammar, mask: Mask, text: &'t str) -> Result<Tree<'t>, String> {
        let tree = self.raw_tree(grammar, mask, text)?;
        Tree::flatten(&tree, grammar.names.get_or_init(|| Names::of(&grammar.language())), text)
    }

    /// Parses a text into tree-sitter's own tree, which queries need.
    pub(super) fn raw_tree(&mut self, grammar: &Grammar, mask: Mask, text: &str) -> Result<tree_sitter::Tree, String> {
        self.parser.set_language(&grammar.language()).map_err(|error| error.to_string())?;
        let deadline = Instant::now() + MAX_PARSE_TIME;

        let mut input = mask(text, MaskStage::Always).unwrap_or_else(|| text.to_owned());
        // Some grammars require a line end after the last declaration, although the language does not.
        if !input.ends_with('\n') {
            input.push('\n');
        }
        let mut tree = self.run(MaskStage::Always, &input, deadline)?;
        if tree.root_node().has_error()
            && let Some(input) = mask(&input, MaskStage::AfterError)
        {
            tree = self.run(MaskStage::AfterError, &input, deadline)?;
        }
        Ok(tree)
    }

    fn run(&mut self, stage: MaskStage, input: &str, deadline: Instant) -> Result<tree_sitter::Tree, String> {
        let old_tree = self.previous[stage as usize].take().map(|(old_input, mut tree)| {
            tree.edit(&difference(old_input.as_bytes(), input.as_bytes()));
            tree
        });
        let mut within_time = |_: &tree_sitter::ParseState| {
            if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut within_time);
        let mut read = |offset: usize, _| input.as_bytes().get(offset..).unwrap_or_default();
        let Some(tree) = self.parser.parse_with_options(&mut read, old_tree.as_ref(), Some(options)) else {
            // Without a reset, the next parse would resume the one that timed out.
            self.parser.reset();
            return Err(format!("takes over {} s to parse", MAX_PARSE_TIME.as_secs()));
        };
        self.previous[stage as usize] = Some((input.to_owned(), tree.clone()));
        Ok(tree)
    }
}

/// The single edit that turns `old` into `new`. The edit is derived from the texts, and not taken from the editor,
/// because masks can change more than the user did.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let (start, same_end) = common_ends(old, new);
    let old_end = old.len() - same_end;
    let new_end = new.len() - same_end;
    let point = |before: &[u8]| Point {
        row: before.iter().filter(|&&byte| byte == b'\n').count(),
        column: before.iter().rev().take_while(|&&byte| byte != b'\n').count(),
    };
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: point(&old[..start]),
        old_end_position: point(&old[..old_end]),
        new_end_position: point(&new[..new_end]),
    }
}
