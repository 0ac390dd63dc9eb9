//! Breaks a statement as spring-javaformat does, which is Eclipse's formatter with fixed settings.
//!
//! Of all sets of breaks with which the lines fit, it takes the cheapest. A break costs more the deeper it is nested.
//! A chain that is broken anywhere is broken before each of its calls but the first, and a break inside an argument
//! needs the breaks around that argument.

use std::collections::HashMap;
use std::ops::Range;

use super::syntax::{Expression, Link, Statement};

/// What a level of nesting multiplies the cost of a break by. A break before a later argument or call costs 1.
const NESTING: f64 = std::f64::consts::E;
const FIRST_CALL: f64 = 1.14;
const FIRST_ARGUMENT: f64 = 1.3;
/// The cost of each column by which a line is too long.
const OVERFLOW: f64 = 1e6;

/// A place where the statement may be broken.
struct Break {
    at: usize,
    cost: f64,
    /// The new line is indented by `tabs` more than the line with the offset `anchor`.
    anchor: usize,
    tabs: usize,
    /// The break is needed once there is any break in one of these ranges.
    needed_by: Vec<Range<usize>>,
}

#[derive(Default)]
struct Line {
    text: String,
    breaks: Vec<Break>,
}

/// The offset at which a line starts, and its indentation in tabs.
type Start = (usize, usize);

/// Lays out a statement in `room` columns. The lines after the first are indented with tabs of `tab` columns.
pub fn layout(Statement { target, keyword, value }: &Statement, room: usize, tab: usize) -> String {
    let mut line =
        Line { text: target.map_or(keyword.to_string(), |target| format!("{target} = ")), ..Line::default() };
    line.expression(value, 1.0);
    line.text += ";";
    line.breaks.sort_by_key(|it| it.at);
    let mut search = Search { line: &line, room, tab, best: (f64::MAX, Vec::new()), reached: HashMap::new() };
    search.extend(&mut vec![(0, 0)], 0.0);
    let starts = search.best.1;
    let ends = starts.iter().skip(1).map(|start| start.0).chain([line.text.len()]);
    let lines = starts.iter().zip(ends).map(|(&(at, tabs), end)| "\t".repeat(tabs) + line.text[at..end].trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

impl Line {
    /// `weight` is what the nesting of the expression multiplies the costs of its breaks by.
    fn expression(&mut self, expression: &Expression, weight: f64) {
        match expression {
            Expression::Chain(links) => self.chain(links, weight),
            Expression::Lambda(parameters, body) => {
                self.text += &format!("{parameters} -> ");
                self.expression(body, weight * NESTING);
            }
            Expression::Cast(ty, operand) => {
                self.text += &format!("{ty} ");
                self.expression(operand, weight);
            }
        }
    }

    fn chain(&mut self, links: &[Link], weight: f64) {
        let start = self.text.len();
        let mut calls = Vec::new();
        for (position, link) in links.iter().enumerate() {
            let at = self.text.len();
            self.text += if position > 0 { "." } else { "" };
            // The arguments of a call that another call is made on lie deeper in the syntax tree.
            let is_receiver = links[position + 1..].iter().any(|later| later.arguments.is_some());
            let insides = self.link(link, if is_receiver { weight * NESTING } else { weight });
            let needed_by = if is_receiver { Vec::from_iter(Some(at + 1..self.text.len())) } else { insides };
            calls.extend((position > 0 && link.arguments.is_some() && !link.is_primary()).then_some((at, needed_by)));
        }
        for (position, (at, mut needed_by)) in calls.into_iter().enumerate() {
            needed_by.push(start + 1..if position == 0 { at } else { self.text.len() });
            let cost = weight * if position == 0 { FIRST_CALL } else { 1.0 };
            self.breaks.push(Break { at, cost, anchor: start, tabs: 1, needed_by });
        }
    }

    /// Adds a link, and returns the ranges inside its arguments.
    fn link(&mut self, link: &Link, weight: f64) -> Vec<Range<usize>> {
        match link.name.strip_suffix('}').and_then(|array| array.split_once('{')).filter(|array| !array.1.is_empty()) {
            Some((ty, items)) => self.text += &format!("{ty}{{ {items} }}"),
            None => self.text += link.name,
        }
        let anchor = self.text.len();
        let mut insides: Vec<Range<usize>> = Vec::new();
        if let Some(arguments) = &link.arguments {
            self.text += "(";
            for argument in arguments {
                self.text += if insides.is_empty() { "" } else { ", " };
                let at = self.text.len();
                self.expression(argument, weight * NESTING);
                let inside = at + 1..self.text.len();
                let (cost, needed_by) = match insides.last() {
                    Some(previous) if matches!(argument, Expression::Lambda(..)) => (weight, vec![previous.clone()]),
                    Some(previous) => (weight, vec![previous.clone(), inside.clone()]),
                    None => (weight * FIRST_ARGUMENT, Vec::new()),
                };
                self.breaks.push(Break { at, cost, anchor, tabs: 2, needed_by });
                insides.push(inside);
            }
            self.text += ")";
        }
        self.text += link.index;
        insides
    }
}

struct Search<'s> {
    line: &'s Line,
    room: usize,
    tab: usize,
    best: (f64, Vec<Start>),
    /// The lowest cost with which each state was reached. A state is all that the rest of the layout depends on.
    reached: HashMap<Vec<usize>, f64>,
}

impl Search<'_> {
    /// Tries each way to go on from the last of `starts`, with the longest line first.
    fn extend(&mut self, starts: &mut Vec<Start>, cost: f64) {
        let Line { text, breaks } = self.line;
        let (from, tabs) = starts[starts.len() - 1];
        let overflow =
            |end: usize| (tabs * self.tab + text[from..end].trim_end().chars().count()).saturating_sub(self.room);
        let is_needed =
            |it: &Break| starts[1..].iter().any(|start| it.needed_by.iter().any(|range| range.contains(&start.0)));
        let is_missed = |it: &Break| is_needed(it) && starts.iter().all(|start| start.0 != it.at);
        let indent =
            |it: &Break| starts.iter().rfind(|start| start.0 <= it.anchor).map_or(0, |start| start.1) + it.tabs;
        let (earlier, later) = breaks.split_at(breaks.partition_point(|it| it.at <= from));
        let state = later.iter().flat_map(|it| [indent(it), usize::from(is_needed(it))]).chain([tabs]).collect();
        if cost >= self.best.0
            || earlier.iter().any(is_missed)
            || self.reached.get(&state).is_some_and(|&known| known <= cost)
        {
            return;
        }
        let whole = cost + OVERFLOW * overflow(text.len()) as f64;
        let option = |next: &Break| (next.at, indent(next), cost + next.cost + OVERFLOW * overflow(next.at) as f64);
        let fitting = later.iter().take_while(|it| overflow(it.at) == 0).count().max(1);
        let options: Vec<_> = later.iter().take(fitting).map(option).collect();
        if whole < self.best.0 && !later.iter().any(is_missed) {
            self.best = (whole, starts.clone());
        }
        self.reached.insert(state, cost);
        for (at, tabs, cost) in options.into_iter().rev() {
            starts.push((at, tabs));
            self.extend(starts, cost);
            starts.pop();
        }
    }
}
