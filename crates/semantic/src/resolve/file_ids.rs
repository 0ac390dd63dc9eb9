//! Gives files ids that are in the order of their paths, and that stay the same when other files come and go.
//!
//! Results may depend on the order of ids, as when a search gives up after so many steps, and must not depend on the
//! history of the workspace. So ids are handed out with room between them, and a new file takes one between those of its
//! neighbours.

use std::ops::Range;

use lacuna_ir::FileId;

/// How many ids there are for each file when all are numbered anew.
const ROOM: usize = 4;
/// The ids that even an empty workspace has.
const SPARE: usize = 64;

/// Numbers `count` files anew. Returns their ids, and the number of ids, used or not.
pub fn fresh(count: usize) -> (Vec<FileId>, usize) {
    let capacity = count * ROOM + SPARE;
    (spread(count, 0..capacity).collect(), capacity)
}

/// Fills in the missing ids of a list of files. Where there is no room, some neighbours get other ids too. Returns `None`
/// if there are too few ids in all.
pub fn complete(mut ids: Vec<Option<FileId>>, capacity: usize) -> Option<Vec<FileId>> {
    let mut start = 0;
    while let Some(offset) = ids[start..].iter().position(Option::is_none) {
        let (files, free) = window(&ids, start + offset, capacity)?;
        start = files.end;
        for (position, id) in files.clone().zip(spread(files.len(), free)) {
            ids[position] = Some(id);
        }
    }
    ids.into_iter().collect()
}

/// The files around a position that are numbered together, and the ids that they can have.
fn window(ids: &[Option<FileId>], position: usize, capacity: usize) -> Option<(Range<usize>, Range<usize>)> {
    let mut margin = 0;
    loop {
        let start = position.saturating_sub(margin);
        let mut end = ids.len().min(position + margin + 1);
        end += ids[end..].iter().take_while(|id| id.is_none()).count();
        let lowest = ids[..start].last().copied().flatten().map_or(0, |id| id.index() + 1);
        let free = lowest..ids.get(end).copied().flatten().map_or(capacity, FileId::index);
        // Neighbours that have to move get room to spare, so that the next new file does not move them again.
        if free.len() >= (end - start) * if margin == 0 { 1 } else { 2 } {
            return Some((start..end, free));
        }
        if end - start == ids.len() {
            return None;
        }
        margin = (margin * 2).max(1);
    }
}

fn spread(count: usize, free: Range<usize>) -> impl Iterator<Item = FileId> {
    (0..count).map(move |position| FileId((free.start + (2 * position + 1) * free.len() / (2 * count)) as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_moves_no_other_while_there_is_room() {
        let ids = complete(vec![Some(FileId(2)), None, None, Some(FileId(5))], 8);
        assert_eq!(ids, Some([2, 3, 4, 5].map(FileId).into()));
    }

    #[test]
    fn many_new_files_in_one_place_move_only_their_neighbours() {
        let (before, capacity) = fresh(1000);
        let mut ids: Vec<_> = before.iter().copied().map(Some).collect();
        ids.splice(500..500, [None; 20]);
        let after = complete(ids, capacity).unwrap();
        assert!(after.is_sorted_by(|a, b| a < b));
        assert_eq!((&after[..460], &after[560..]), (&before[..460], &before[540..]));
    }

    #[test]
    fn too_many_new_files_get_no_ids() {
        assert_eq!(complete(vec![None, Some(FileId(1)), None, None], 3), None);
    }
}
