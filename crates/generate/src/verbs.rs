//! Tells what a method does from the verb that its name starts with. A mock has no code to tell it from.

use crate::words::action_words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    /// The method only returns data. The outcome shows whether it was called.
    Query,
    /// The method stores the object that it is given, and usually returns it.
    Store,
    Delete,
    /// Any other action on the application's data or on the outside world.
    Command,
    Unknown,
}

const VERBS: [(Verb, &str); 4] = [
    (
        Verb::Query,
        "get find fetch load read list search count exists is has does can should query select lookup contains to map \
        convert of now matches resolve retrieve encode decode extract calculate compute format generate build parse for \
        compare verify hash sign determine switch where and or join left inner order group sort limit skip take offset \
        first populate lean exec header",
    ),
    (Verb::Store, "save merge persist store insert update upsert"),
    (Verb::Delete, "delete remove"),
    (
        Verb::Command,
        "activate add apply approve archive assign audit block book cancel charge clear close commit confirm create \
        deactivate disable dispatch emit enable enqueue evict execute follow grant increment invalidate lock mark move \
        notify post publish push put record refund register reject release rename replace reserve reset restore revoke \
        rollback schedule send set submit subscribe unlock upload write",
    ),
];

impl Verb {
    pub fn of(method: &str) -> Verb {
        let name = action_words(method);
        let first = name.split(' ').next().unwrap_or_default();
        // A name without letters stands for calling the mock itself, and `createQueryBuilder` is only a step of a query.
        if name.is_empty() || name.ends_with(" builder") || name.starts_with("create") && name.ends_with(" query") {
            return Verb::Query;
        }
        let row = VERBS.iter().find(|(_, verbs)| verbs.split_whitespace().any(|verb| verb == first));
        row.map_or(Verb::Unknown, |row| row.0)
    }

    /// Whether the method is known to change something.
    pub fn has_effect(self) -> bool {
        matches!(self, Verb::Store | Verb::Delete | Verb::Command)
    }
}

pub fn is_query(method: &str) -> bool {
    Verb::of(method) == Verb::Query
}
