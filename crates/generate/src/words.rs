//! The little English that the names of tests and the sample values need.

use heck::ToSnakeCase;
use itertools::Itertools;

/// The words after which a method's name gives its criteria, as in `findUserByEmail`.
const PREPOSITIONS: [&str; 9] = ["to", "by", "for", "with", "from", "in", "of", "on", "at"];

/// Words in a method's name that say how many results it has or how it works, and not what they are.
const FILLERS: [&str; 13] =
    ["all", "one", "first", "top", "many", "unique", "async", "and", "or", "flush", "fail", "throw", "null"];

/// An identifier as lower-case words.
pub fn words(name: &str) -> String {
    name.replace('\'', "").to_snake_case().replace('_', " ")
}

/// The verb of a method's name, and the words for what it acts on: `findOpenOrdersByUser` has `find` and `open orders`.
pub fn verb_and_object(method: &str) -> (String, String) {
    let name = action_words(method);
    let mut parts = name.split(' ');
    let verb = parts.next().unwrap_or_default().to_owned();
    // `convertToEntity` is about the entity.
    let parts = parts
        .enumerate()
        .filter(|&(at, word)| at > 0 || !(word == "to" && ["convert", "map"].contains(&&*verb)))
        .map(|it| it.1);
    // `getUpdatedAt` has no criteria.
    let is_time = name.ends_with("ed at");
    let object = parts.take_while(|word| is_time || !PREPOSITIONS.contains(word));
    let is_filler = |word: &&str| FILLERS.contains(word) && (*word != "unique" || verb == "find");
    let object = object.filter(|word| !is_filler(word)).join(" ");
    (verb, object)
}

/// The words of a method's name from its main verb on. That of `convertAndSend` is the second.
pub fn action_words(method: &str) -> String {
    let name = words(method);
    name.strip_prefix("convert and ").unwrap_or(&name).to_owned()
}

/// The stem of a word that ends in a consonant and `y`.
fn before_y(word: &str) -> Option<&str> {
    word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']))
}

pub fn third_person(verb: &str) -> String {
    match before_y(verb) {
        Some(stem) => format!("{stem}ies"),
        None if ["s", "sh", "ch", "x", "o"].iter().any(|ending| verb.ends_with(ending)) => format!("{verb}es"),
        None => format!("{verb}s"),
    }
}

pub fn participle(verb: &str) -> String {
    match verb {
        "build" => "built".into(),
        "find" => "found".into(),
        "send" => "sent".into(),
        "read" => verb.into(),
        "map" => "mapped".into(),
        "format" => "formatted".into(),
        _ if let Some(stem) = before_y(verb) => format!("{stem}ied"),
        _ => format!("{}ed", verb.trim_end_matches('e')),
    }
}

pub fn plural(noun: &str) -> String {
    match before_y(noun) {
        Some(stem) => format!("{stem}ies"),
        None if ["ss", "sh", "ch", "x"].iter().any(|ending| noun.ends_with(ending)) => format!("{noun}es"),
        None if noun.ends_with('s') => noun.into(),
        None => format!("{noun}s"),
    }
}

pub fn singular(noun: &str) -> String {
    match noun {
        _ if let Some(stem) = noun.strip_suffix("ies") => format!("{stem}y"),
        _ if let Some(stem) = noun.strip_suffix("elves") => format!("{stem}elf"),
        _ if noun.ends_with("sses") => noun[..noun.len() - 2].into(),
        _ if noun.ends_with("ss") || noun.ends_with("us") => noun.into(),
        _ => noun.strip_suffix('s').unwrap_or(noun).into(),
    }
}

/// What a method works on, by its own name or else by that of its class: `BlogService.findOne` works on a blog.
pub fn subject_noun(method: &str, class: &str) -> String {
    let object = Some(singular(&verb_and_object(method).1)).filter(|object| !object.is_empty());
    let of_controller = || words(class).strip_suffix(" controller").map(singular);
    object.or_else(|| stored_noun(class)).or_else(of_controller).unwrap_or_default()
}

/// A class's name in words, without the words that only name its layer or its use: `UserEntity` and `CreateUserDto` are
/// users.
pub fn class_noun(class: &str) -> String {
    let name = words(class);
    // The `I` that starts the name of an interface is no word.
    let name = name.strip_prefix("i ").map_or(name.clone(), String::from);
    let stem = [" dto", " entity", " model", " document", " impl"].iter().find_map(|ending| name.strip_suffix(ending));
    let without_use =
        |stem: &str| ["create ", "update "].iter().find_map(|verb| stem.strip_prefix(verb).map(String::from));
    stem.and_then(without_use).unwrap_or_else(|| stem.unwrap_or(&name).to_owned())
}

/// What a collaborator keeps, by its name: `usersRepository` keeps a user.
pub fn stored_noun(collaborator: &str) -> Option<String> {
    let name = words(collaborator);
    let endings = [" repository", " repo", " model", " service", " dao", " store"];
    endings.iter().find_map(|ending| name.strip_suffix(ending)).map(singular)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_object_of_a_method_ends_before_its_criteria() {
        assert_eq!(verb_and_object("findAllOpenOrdersByUserId"), ("find".into(), "open orders".into()));
        assert_eq!(verb_and_object("findOneOrFail"), ("find".into(), String::new()));
    }

    #[test]
    fn plural_and_singular_undo_each_other() {
        for (one, many) in [("address", "addresses"), ("category", "categories"), ("key", "keys")] {
            assert_eq!((plural(one).as_str(), singular(many).as_str()), (many, one));
        }
    }
}
