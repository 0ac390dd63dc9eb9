//! The geometry of the HTML page's treemap and trend chart. All lengths are percentages of the enclosing box.

use itertools::Itertools;
use lacuna_analysis::audit::Class;
use serde::Serialize;
use streemap::{Rect, squarify};

use super::history::Record;

/// The treemap's ratio of width to height, which must match `report.css`.
const ASPECT: f64 = 2.2;

#[derive(Default, Serialize)]
struct Area {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

#[derive(Serialize)]
pub struct Folder<'a> {
    /// The folder's path, without the prefix that all folders share.
    name: &'a str,
    area: Area,
    /// Each class of the folder, by its position in the report, with its rectangle.
    tiles: Vec<(usize, Area)>,
}

pub fn treemap<'a>(classes: &'a [Class]) -> Vec<Folder<'a>> {
    let folder_of = |at: &usize| classes[*at].path.rsplit_once('/').map_or(".", |parts| parts.0);
    let folders = (0..classes.len()).into_group_map_by(folder_of).into_iter().sorted().collect_vec();
    let mut ends = folders.iter().take(1).flat_map(|first| first.0.match_indices('/').map(|(at, _)| &first.0[..=at]));
    let common = ends.rfind(|start| folders.iter().all(|folder| folder.0.starts_with(start))).map_or(0, str::len);
    let size = |&at: &usize| classes[at].lines as f64;
    let folder = |((name, members), area): ((&'a str, Vec<usize>), Area)| {
        let tiles = divide(ASPECT * area.width / area.height, members, size);
        Folder { name: &name[common..], area, tiles }
    };
    divide(ASPECT, folders, |folder| folder.1.iter().map(size).sum()).into_iter().map(folder).collect()
}

fn divide<T>(aspect: f64, items: Vec<T>, size: impl Fn(&T) -> f64) -> Vec<(T, Area)> {
    let largest_first = items.into_iter().sorted_by(|a, b| size(b).total_cmp(&size(a)));
    let mut placed = largest_first.map(|item| (item, Area::default())).collect_vec();
    let share = |length: f64| (length * 1e5).round() / 1e3;
    squarify(
        Rect::from_size(aspect, 1.0),
        &mut placed,
        |it| size(&it.0),
        |it, Rect { x, y, w, h }| {
            it.1 = Area { left: share(x / aspect), top: share(y), width: share(w / aspect), height: share(h) };
        },
    );
    placed
}

/// The horizontal position of each saved audit. They are spaced evenly, since many may be saved on one day.
pub fn trend(records: &[Record]) -> Vec<f64> {
    let last = records.len().saturating_sub(1).max(1) as f64;
    (0..records.len()).map(|at| (1e4 * at as f64 / last).round() / 100.0).collect()
}
