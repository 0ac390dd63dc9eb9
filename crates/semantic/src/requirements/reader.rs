//! Finds the requirements among a document's lines.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{Clause, Example, Requirement};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clauses;
use super::ids::{self, Labelled};
use super::lines::{self, Form, Line};

static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    let names = "Feature|Rule|Background|Scenario Outline|Scenario Template|Scenario|Example";
    Regex::new(&format!(r"^({names})(?: [0-9]+)?\s*(?::\s*|$)(.*)")).expect("valid")
});

/// The error for an id that is declared for two different requirements.
#[derive(Debug, PartialEq)]
pub struct DuplicateId {
    pub id: String,
    pub lines: [u32; 2],
}

impl std::fmt::Display for DuplicateId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the id {} is used twice, on lines {} and {}", self.id, self.lines[0], self.lines[1])
    }
}

impl std::error::Error for DuplicateId {}

/// Reads a document's requirements in order. An id that only groups others, as `REQ-1` may group `REQ-1.1`, is not a
/// requirement itself.
pub fn parse(document: &str) -> Result<Vec<Requirement>, DuplicateId> {
    let mut reader = Reader::default();
    lines::of(document.trim_start_matches('\u{feff}')).iter().for_each(|line| reader.read(line));
    let mut all = without_mentions(reader.found)?;
    let titles: FxHashMap<_, _> = all.iter().map(|it| (it.id.clone(), it.title.clone())).collect();
    let parents: FxHashSet<_> = all.iter().map(|it| ids::parent(&it.id).to_owned()).collect();
    all.retain(|it| !it.examples.is_empty() || !parents.contains(&it.id));
    for requirement in &mut all {
        let parent = ids::parent(&requirement.id);
        requirement.group = (parent.into(), titles.get(parent).cloned().unwrap_or_default());
    }
    Ok(all)
}

/// How an id was declared, which decides where its text ends.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Heading(usize),
    Item(usize),
    Paragraph,
    Row,
    /// Declared by a tag or title, for all scenarios of a Gherkin feature or rule.
    Feature,
    Scenario,
}

#[derive(Default)]
struct Reader {
    found: Vec<(Requirement, Extent)>,
    /// The requirements whose text has not ended yet, outermost first. New clauses go to the last one, and to any
    /// others declared on the same line.
    open: Vec<usize>,
    /// The ids in Gherkin tags, which apply to the next scenario.
    tags: Vec<String>,
    background: Vec<Clause>,
    is_in_background: bool,
    /// The title of a scenario that has no clause yet.
    next_example: Option<String>,
    follows_clause: bool,
}

impl Reader {
    fn read(&mut self, line: &Line) {
        let text = line.text.as_str();
        let mut clauses = clauses::of(text);
        if line.form == Form::Continued
            && text.starts_with(char::is_lowercase)
            && !matches!(&clauses[..], [first, ..] if self.follows_clause && matches!(first.keyword, "When" | "Then"))
        {
            clauses.clear();
        }
        let section = SECTION.captures(text);
        self.close(|extent| match (&line.form, extent) {
            (_, Extent::Row) => true,
            (&Form::Heading(level), Extent::Heading(own)) => level <= own,
            (Form::Heading(_), _) => section.is_none(),
            (Form::Item, Extent::Item(own)) => line.depth <= own && clauses.is_empty(),
            (Form::Paragraph, Extent::Item(own)) => line.depth < own && clauses.is_empty() && section.is_none(),
            _ => false,
        });
        let followed_clause = std::mem::take(&mut self.follows_clause);
        if let Form::Row(cells) = &line.form {
            self.read_row(line, cells);
        } else if text.split(' ').all(|word| word.starts_with('@')) {
            let ids = text.split(' ').filter_map(|tag| tag.split(['@', ':', '=', '(', ')']).find(|it| ids::is_id(it)));
            self.tags.extend(ids.map(String::from));
        } else if let Some(section) = section {
            self.read_section(line, &section[1], &section[2]);
        } else if let Some((Labelled { id, rest, .. }, extent)) = declaration(line) {
            self.declare(id, line, extent);
            self.add_title(rest);
        } else if !clauses.is_empty() && !matches!(line.form, Form::Heading(_)) {
            self.add_clauses(clauses);
        } else {
            self.read_prose(line, followed_clause);
        }
    }

    fn read_section(&mut self, line: &Line, name: &str, title: &str) {
        let extent = if matches!(name, "Feature" | "Rule") { Extent::Feature } else { Extent::Scenario };
        self.close(|open| open == Extent::Scenario || open == extent);
        self.is_in_background = name == "Background";
        if name == "Feature" || self.is_in_background {
            self.background.clear();
        }
        let own = ids::leading(title).or_else(|| ids::trailing(title));
        let title = own.as_ref().map_or(title, |it| it.rest);
        for id in std::mem::take(&mut self.tags).iter().map(String::as_str).chain(own.map(|it| it.id)).unique() {
            self.declare(id, line, extent);
        }
        self.each(|requirement| requirement.title.extend((requirement.line == line.number).then_some(title)));
        self.next_example = (extent == Extent::Scenario).then(|| title.into());
    }

    fn read_row(&mut self, line: &Line, cells: &[(String, String)]) {
        let has_clause_column = cells.iter().any(|cell| clauses::keyword(&cell.0).is_some());
        let labelled = cells
            .iter()
            .take(2)
            .enumerate()
            .find_map(|(at, cell)| Some((at, ids::leading(&cell.1).filter(|it| it.is_set_off)?)));
        match labelled {
            Some(_) if line.starts_with_link => return,
            Some((_, Labelled { id, rest, .. })) => {
                self.declare(id, line, Extent::Row);
                self.add_title(rest);
            }
            None if has_clause_column => self.next_example = Some(String::new()),
            None => return self.read_prose(line, false),
        }
        let others = cells.iter().enumerate().filter(|cell| labelled.as_ref().is_none_or(|it| cell.0 > it.0));
        for (heading, text) in others.map(|cell| cell.1).filter(|cell| cell.1.chars().any(char::is_alphanumeric)) {
            for (position, part) in text.lines().map(str::trim).enumerate() {
                match (clauses::of(part), clauses::keyword(heading)) {
                    (clauses, _) if !clauses.is_empty() => self.add_clauses(clauses),
                    (_, Some(keyword)) => {
                        self.add_clauses(vec![Clause {
                            keyword: if position == 0 { keyword } else { "And" },
                            text: part.into(),
                        }]);
                    }
                    _ if labelled.is_none() => {}
                    _ => self.each(|requirement| match requirement.title.is_empty() && is_about_behaviour(heading) {
                        true => requirement.title = part.into(),
                        false => requirement.description.push(format!("{heading}: {part}")),
                    }),
                }
            }
        }
    }

    fn read_prose(&mut self, line: &Line, followed_clause: bool) {
        let text = line.text.as_str();
        let is_continued = line.form == Form::Continued;
        let is_data = matches!(line.form, Form::Code | Form::Row(_));
        self.follows_clause = followed_clause && (is_continued || is_data);
        let extends_clause = self.follows_clause;
        if matches!(line.form, Form::Heading(_))
            || (line.form == Form::Code && text.starts_with('#'))
            || self.is_in_background
        {
            return;
        }
        self.each(|Requirement { title, description, examples, .. }| {
            match (examples.last_mut().filter(|_| extends_clause), description.last_mut()) {
                (Some(example), _) if is_data => example.clauses.push(Clause { keyword: "", text: text.into() }),
                (Some(example), _) => {
                    example.clauses.last_mut().into_iter().for_each(|it| it.text += &format!(" {text}"))
                }
                (None, Some(paragraph)) if is_continued => *paragraph += &format!(" {text}"),
                (None, None) if is_continued && (title.is_empty() || text.starts_with(char::is_lowercase)) => {
                    *title = format!("{title} {text}").trim().into();
                }
                // A short label, such as "Acceptance criteria:", is not part of the description.
                _ if text.ends_with(':') && text.split(' ').count() < 4 => {}
                _ => description.push(text.into()),
            }
        });
    }

    fn declare(&mut self, id: &str, line: &Line, extent: Extent) {
        if extent == Extent::Paragraph {
            self.close(|open| open == Extent::Paragraph);
        }
        if !matches!(extent, Extent::Feature | Extent::Scenario) {
            self.close(|open| matches!(open, Extent::Feature | Extent::Scenario));
            self.background.clear();
        }
        (self.is_in_background, self.next_example) = (false, None);
        self.open.push(self.found.len());
        self.found.push((Requirement { id: id.into(), line: line.number, ..Requirement::default() }, extent));
    }

    /// Reads what follows an id on its line: a title, clauses, or a title and then clauses.
    fn add_title(&mut self, text: &str) {
        let start = ["Given ", "GIVEN "].iter().find_map(|word| text.find(word));
        let start = start.or_else(|| (clauses::of(text).len() > 1).then_some(0)).unwrap_or(text.len());
        self.each(|requirement| requirement.title = text[..start].trim_end_matches([' ', ':', '-', '–', '—']).into());
        self.add_clauses(clauses::of(&text[start..]));
    }

    fn add_clauses(&mut self, clauses: Vec<Clause>) {
        for clause in clauses {
            self.follows_clause = true;
            if self.is_in_background {
                self.background.push(clause);
                continue;
            }
            let title = self.next_example.take();
            let background = self.background.clone();
            self.each(|Requirement { examples, .. }| {
                let is_over =
                    |last: &Example| clause.keyword == "Given" && last.clauses.iter().any(|it| it.keyword == "Then");
                if title.is_some() || examples.last().is_none_or(is_over) {
                    examples.push(Example { title: title.clone().unwrap_or_default(), clauses: background.clone() });
                }
                examples.last_mut().into_iter().for_each(|example| example.clauses.push(clause.clone()));
            });
        }
    }

    /// Applies a change to the requirements that the current text belongs to.
    fn each(&mut self, mut change: impl FnMut(&mut Requirement)) {
        let line = self.open.last().map(|&last| self.found[last].0.line);
        for &position in &self.open {
            if Some(self.found[position].0.line) == line {
                change(&mut self.found[position].0);
            }
        }
    }

    /// Closes the outermost open requirement that `ends` accepts, and all requirements inside it.
    fn close(&mut self, ends: impl Fn(Extent) -> bool) {
        if let Some(first) = self.open.iter().position(|&open| ends(self.found[open].1)) {
            self.open.truncate(first);
        }
    }
}

fn declaration(line: &Line) -> Option<(Labelled<'_>, Extent)> {
    let leading = ids::leading(&line.text).filter(|_| !line.starts_with_link);
    match line.form {
        Form::Heading(level) => Some((leading.or_else(|| ids::trailing(&line.text))?, Extent::Heading(level))),
        Form::Item => Some((leading.filter(|it| it.is_set_off || line.starts_bold)?, Extent::Item(line.depth))),
        // A wrapped sentence may have an id at the start of a line.
        Form::Continued if !line.starts_bold && !line.text.split(' ').next()?.ends_with(':') => None,
        _ => Some((leading.filter(|it| it.is_set_off || line.starts_bold)?, Extent::Paragraph)),
    }
}

/// Whether a table column describes behaviour, rather than metadata such as an owner or a priority.
fn is_about_behaviour(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    !["priority", "status", "owner", "type", "source", "version", "date", "test"].iter().any(|it| heading.contains(it))
}

/// Merges repeated ids into one requirement each. A summary or index may list an id again, and any number of scenarios
/// may be tagged with it. It is an error if two declarations of an id are equally detailed, as two headings are.
fn without_mentions(found: Vec<(Requirement, Extent)>) -> Result<Vec<Requirement>, DuplicateId> {
    let is_tag = |extent| matches!(extent, Extent::Feature | Extent::Scenario);
    let weight = |(requirement, extent): &(Requirement, Extent)| match extent {
        Extent::Heading(_) => 2,
        _ if !requirement.examples.is_empty() => 2,
        Extent::Row => 0,
        _ => 1,
    };
    let mut kept = Vec::<(Requirement, Extent)>::new();
    let mut positions = FxHashMap::default();
    for next in found {
        let position = *positions.entry(ids::key_of(&next.0.id)).or_insert(kept.len());
        let Some(first) = kept.get_mut(position) else {
            kept.push(next);
            continue;
        };
        if is_tag(next.1) {
            first.0.examples.extend(next.0.examples);
        } else if weight(&next) > weight(first) {
            *first = next;
        } else if weight(&next) == weight(first) && !is_tag(first.1) {
            return Err(DuplicateId { id: next.0.id, lines: [first.0.line, next.0.line] });
        }
    }
    Ok(kept.into_iter().map(|it| it.0).sorted_by_key(|it| it.line).collect())
}
