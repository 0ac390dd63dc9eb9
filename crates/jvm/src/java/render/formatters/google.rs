//! Breaks a statement as google-java-format does.
//!
//! A statement is a tree of levels. A level that fits on its line stays whole. In any other, all plain breaks are taken,
//! and a filling break is taken if what follows it does not fit.

use super::syntax::{Expression, Link, Statement};

/// A continuation is indented by this many levels of the code's indentation.
const CONTINUATION: usize = 2;
/// Arguments that are all shorter than this fill their lines.
const SHORT_ARGUMENT: usize = 10;
/// A function with a name this short, such as `when`, keeps its argument on its line if it starts a chain.
const SHORT_NAME: usize = 4;

/// Lays out a statement in `room` columns. The lines after the first are indented with tabs of `tab` columns.
pub fn layout(statement: &Statement, room: usize, tab: usize) -> String {
    let mut tree = Tree { levels: vec![Level::default()], open: vec![0], tab, ..Tree::default() };
    tree.statement(statement);
    let mut printer = Printer { levels: &tree.levels, room, tab, text: String::new(), column: 0, taken: Vec::new() };
    printer.level(0, 0);
    printer.text
}

#[derive(Clone, Copy)]
enum Item {
    Text(usize),
    Break { is_filling: bool, flat: &'static str, id: usize },
    Level(usize),
}

#[derive(Default)]
struct Level {
    indent: usize,
    /// The level is indented as a continuation if a break with this id was taken.
    follows: Option<usize>,
    items: Vec<Item>,
    texts: Vec<String>,
}

#[derive(Default)]
struct Tree {
    levels: Vec<Level>,
    open: Vec<usize>,
    /// The level of the last break. Text goes there even if it is closed, so that a `);` counts towards its width.
    current: usize,
    ids: usize,
    tab: usize,
}

impl Tree {
    fn text(&mut self, text: &str) {
        let level = &mut self.levels[self.current];
        level.items.push(Item::Text(level.texts.len()));
        level.texts.push(text.into());
    }

    fn break_here(&mut self, is_filling: bool, flat: &'static str, id: usize) {
        self.current = self.open[self.open.len() - 1];
        self.levels[self.current].items.push(Item::Break { is_filling, flat, id });
    }

    fn open(&mut self, indent: usize, follows: Option<usize>) {
        self.open.push(self.levels.len());
        self.levels.push(Level { indent, follows, ..Level::default() });
    }

    fn close(&mut self) {
        if let (Some(closed), Some(&outer)) = (self.open.pop(), self.open.last()) {
            self.levels[outer].items.push(Item::Level(closed));
        }
    }

    fn new_id(&mut self) -> usize {
        self.ids += 1;
        self.ids
    }

    fn statement(&mut self, Statement { target, keyword, value }: &Statement) {
        self.text(keyword);
        self.open(if target.is_some() { CONTINUATION } else { 0 }, None);
        match target.map(|target| target.rsplit_once(' ').ok_or(target)) {
            Some(Ok((ty, name))) => {
                let id = self.new_id();
                self.open(0, None);
                self.text(ty);
                self.break_here(true, " ", id);
                self.text(&format!("{name} ="));
                self.close();
                self.open(0, Some(id));
                self.break_here(true, " ", 0);
            }
            Some(Err(variable)) => {
                self.text(&format!("{variable} ="));
                self.break_here(false, " ", 0);
            }
            None => {}
        }
        self.expression(value);
        self.text(";");
        while self.open.len() > 1 {
            self.close();
        }
    }

    fn expression(&mut self, expression: &Expression) {
        let (head, operand) = match expression {
            Expression::Chain(links) => return self.chain(links),
            Expression::Lambda(parameters, body) => (format!("{parameters} ->"), body),
            Expression::Cast(ty, operand) => (ty.to_string(), operand),
        };
        self.text(&head);
        self.open(CONTINUATION, None);
        self.break_here(false, " ", 0);
        self.expression(operand);
        self.close();
    }

    fn chain(&mut self, links: &[Link]) {
        if let [only] = links
            && (only.is_primary() || only.arguments.is_none())
        {
            return self.link(only, CONTINUATION, None);
        }
        self.open(CONTINUATION, None);
        if links[0].is_primary() {
            self.link(&links[0], CONTINUATION, None);
        }
        match prefix_ends(links)[..] {
            [] => self.plain_chain(links),
            ref ends => self.chain_with_prefix(links, ends),
        }
        self.close();
    }

    /// A chain that breaks before each link, unless what precedes the link is no wider than a continuation.
    fn plain_chain(&mut self, links: &[Link]) {
        let mut length = 0;
        for (position, link) in links.iter().enumerate() {
            if position > 0 {
                if length > CONTINUATION * self.tab {
                    self.break_here(false, "", 0);
                }
                self.text(".");
            }
            if let (0, Some([only]), true) =
                (position, link.arguments.as_deref(), links.len() > 1 && link.name.len() <= SHORT_NAME)
            {
                self.open(0, None);
                self.text(&format!("{}(", link.name));
                self.expression(only);
                self.text(")");
                self.close();
            } else if position > 0 || !link.is_primary() {
                self.link(link, if links.len() > 1 { CONTINUATION } else { 0 }, None);
            }
            length += link.text().len()
                + usize::from(position > 0)
                + usize::from(link.is_primary()) * CONTINUATION * self.tab;
        }
    }

    /// A chain whose links stay together up to each of the positions `ends`, if they fit.
    fn chain_with_prefix(&mut self, links: &[Link], ends: &[usize]) {
        let id = self.new_id();
        let has_rest = ends.iter().all(|&end| end + 1 < links.len());
        ends.iter().for_each(|_| self.open(0, None));
        for (position, link) in links.iter().enumerate() {
            if position > 0 {
                self.break_here(ends.iter().any(|&end| position <= end), "", id);
                self.text(".");
            }
            self.text(link.name);
            if ends.contains(&position) {
                self.close();
            }
            self.arguments(link, if has_rest { CONTINUATION } else { 0 }, Some(id));
        }
    }

    fn link(&mut self, link: &Link, indent: usize, follows: Option<usize>) {
        self.text(link.name);
        self.arguments(link, indent, follows);
    }

    fn arguments(&mut self, link: &Link, indent: usize, follows: Option<usize>) {
        if let Some(arguments) = &link.arguments {
            let are_short = arguments.iter().all(|argument| argument.text().len() < SHORT_ARGUMENT);
            self.open(indent, follows);
            self.text("(");
            if !arguments.is_empty() {
                self.break_here(false, "", 0);
            }
            self.open(0, None);
            for (position, argument) in arguments.iter().enumerate() {
                if position > 0 {
                    self.text(",");
                    self.break_here(are_short, " ", 0);
                }
                self.expression(argument);
            }
            self.close();
            self.text(")");
            self.close();
        }
        self.text(link.index);
    }
}

/// The positions at which the parts of a chain end that read as one: a class with its static member, and the receiver
/// of the chain's only call.
fn prefix_ends(links: &[Link]) -> Vec<usize> {
    if links[0].is_primary() {
        return Vec::new();
    }
    let first_call = links.iter().position(|link| link.arguments.is_some());
    let names = &links[..first_call.map_or(links.len(), |call| call + 1)];
    let is_class = |link: &&Link| link.name.starts_with(char::is_uppercase) && link.name.contains(char::is_lowercase);
    let package = names.iter().take_while(|link| !link.name.contains(char::is_uppercase)).count();
    let classes = names[package..].iter().take_while(is_class).count();
    let member = (classes > 0).then(|| (package + classes).min(names.len() - 1));
    let calls = links.iter().skip(1).filter(|link| link.arguments.is_some()).count();
    let mut ends = Vec::from_iter(member.into_iter().chain(first_call.filter(|&call| call > 0 && calls == 1)));
    ends.dedup();
    ends
}

struct Printer<'p> {
    levels: &'p [Level],
    room: usize,
    tab: usize,
    text: String,
    column: usize,
    /// The ids of the breaks that were taken.
    taken: Vec<usize>,
}

impl Printer<'_> {
    fn flat(&self, level: &Level, items: &[Item]) -> String {
        let text = |item: &Item| match *item {
            Item::Text(position) => level.texts[position].clone(),
            Item::Break { flat, .. } => flat.into(),
            Item::Level(inner) => self.flat(&self.levels[inner], &self.levels[inner].items),
        };
        items.iter().map(text).collect()
    }

    fn fits(&self, level: &Level, items: &[Item]) -> bool {
        self.column + self.flat(level, items).chars().count() <= self.room
    }

    fn write(&mut self, text: &str) {
        self.text += text;
        self.column += text.chars().count();
    }

    fn level(&mut self, id: usize, outer_indent: usize) {
        let levels = self.levels;
        let level = &levels[id];
        if self.fits(level, &level.items) {
            return self.write(&self.flat(level, &level.items));
        }
        let is_continued = level.follows.is_some_and(|id| self.taken.contains(&id));
        let indent = outer_indent + if is_continued { CONTINUATION } else { level.indent };
        let mut must_break = false;
        for part in level.items.chunk_by(|_, next| !matches!(next, Item::Break { .. })) {
            let rest = match part {
                [Item::Break { is_filling, id, .. }, rest @ ..]
                    if !is_filling || must_break || !self.fits(level, part) =>
                {
                    self.text += &format!("\n{}", "\t".repeat(indent));
                    self.column = indent * self.tab;
                    self.taken.push(*id);
                    rest
                }
                _ => part,
            };
            must_break = !self.fits(level, rest);
            for item in rest {
                match *item {
                    Item::Level(inner) => self.level(inner, indent),
                    _ => self.write(&self.flat(level, &[*item])),
                }
            }
        }
    }
}
