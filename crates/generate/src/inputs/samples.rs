//! Picks values that read well for their names and differ from each other.
//!
//! ```text
//! email       "ada@example.com", then "grace@example.com"
//! ownerId     7, then 12
//! operator    "operator", then "other-operator"
//! ```

use std::cell::RefCell;

use heck::{ToKebabCase, ToSnakeCase};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Choice, Slot};
use crate::words::{class_noun, singular};

/// Strings by the last word of a name, or by its last words joined.
const TEXTS: &[(&str, &[&str])] = &[
    ("email mail emailaddress emailid", &["ada@example.com", "grace@example.com", "linus@example.com"]),
    ("firstname givenname", &["Ada", "Grace", "Linus"]),
    ("lastname surname familyname", &["Lovelace", "Hopper", "Turing"]),
    ("fullname displayname authorfullname", &["Ada Lovelace", "Grace Hopper", "Alan Turing"]),
    ("username login nickname by operator author owner", &["ada", "grace", "linus", "edsger"]),
    ("password pass secret", &["s3cret-Passw0rd", "an0ther-Passw0rd", "th1rd-Passw0rd"]),
    ("name", &["Aurora", "Borealis", "Cascade", "Delta", "Ember"]),
    ("title subject", &["Spring sale", "Autumn report", "Winter notes"]),
    ("description comment note notes content text body message", &["A short text", "Another text", "A third text"]),
    ("phone telephone mobile phonenumber", &["6085551023", "6085551749", "6085558763"]),
    ("address street", &["12 Main Street", "34 High Street", "56 Mill Lane"]),
    ("cardnumber", &["4111111111111111", "5555555555554444"]),
    ("cvc cvv", &["123", "456"]),
    ("city town", &["Madison", "Lisbon", "Oslo"]),
    ("country", &["Portugal", "Norway", "Japan"]),
    (
        "url uri link endpoint origin",
        &["https://example.com/docs", "https://example.org/help", "https://example.net/faq"],
    ),
    ("host domain hostname", &["example.com", "example.org", "example.net"]),
    ("ip", &["192.0.2.10", "192.0.2.20", "192.0.2.30"]),
    ("path file filename", &["report.txt", "notes.txt", "summary.txt"]),
    ("currency", &["EUR", "USD", "GBP"]),
    ("locale language lang", &["en", "de", "fr"]),
    ("date day", &["2020-03-14", "2020-06-30", "2020-09-01"]),
    ("at timestamp", &["2020-03-14T10:00:00.000Z", "2020-06-30T16:30:00.000Z", "2020-09-01T08:15:00.000Z"]),
    ("sortby orderby sortfield sortproperty", &["name", "title"]),
    ("sortorder sortdir sortdirection direction", &["desc", "asc"]),
    ("pin", &["4821", "9375", "1604"]),
    ("card cardnumber", &["4111111111111111", "5500000000000004"]),
    ("otp", &["482913", "750264"]),
    ("accountnumber iban", &["100200", "300400", "500600"]),
    ("zip zipcode postcode postalcode pincode", &["53703", "10115", "94107"]),
    ("slug", &["spring-sale", "autumn-report"]),
    ("image avatar photo picture", &["portrait.png", "landscape.png"]),
    ("bio biography about summary", &["Writes programs", "Builds compilers"]),
    ("tag keyword", &["science", "travel", "music"]),
    ("role rolename", &["USER", "EDITOR"]),
    ("sku", &["A-100", "B-200", "C-300", "D-400", "E-500"]),
    ("errormessage", &["Something went wrong", "Something else went wrong"]),
    ("expiresin", &["15m", "7d"]),
    ("sub", &["user-7", "user-12"]),
    ("code couponcode promocode", &["Spring15", "Autumn25", "Winter10"]),
    ("countrycode", &["PT", "NO"]),
    ("timezone zoneid", &["Europe/Lisbon", "Asia/Tokyo"]),
    ("province region", &["Wisconsin", "Ontario"]),
    ("company companyname", &["Acme", "Globex"]),
    ("color colour", &["red", "blue"]),
    ("reason", &["Ordered by mistake", "Arrived too late"]),
    ("version", &["1.2.0", "2.0.1"]),
    ("mimetype contenttype", &["image/png", "application/pdf"]),
    ("ordernumber invoicenumber", &["ORD-1001", "ORD-1002"]),
    ("useragent", &["Mozilla/5.0", "curl/8.5.0"]),
    ("isbn", &["9780131103627", "9780201633610"]),
    (
        "uuid uuidv4 v4",
        &[
            "11111111-1111-4111-8111-111111111111",
            "22222222-2222-4222-8222-222222222222",
            "33333333-3333-4333-8333-333333333333",
            "44444444-4444-4444-8444-444444444444",
        ],
    ),
];

/// Integers by the last word of a name.
const INTEGERS: &[(&str, &[i128])] = &[
    ("id ids key", &[7, 12, 23, 34, 45, 56, 67]),
    ("page pagenumber pageno pageindex", &[2, 3]),
    ("size limit take max", &[20, 50, 30]),
    ("offset skip", &[40, 60]),
    ("count qty quantity times days seats", &[3, 4, 6, 8]),
    ("price amount total cents cost fee stock", &[120, 75, 250, 48]),
    ("reserved reservedstock reservedquantity", &[10, 14]),
    ("phone phonenumber mobile", &[5551023, 5551749]),
    ("balance budget", &[900, 640, 780]),
    ("grams weight distance meters bytes millis", &[1250, 480, 730]),
    ("totalelements totalitems totalcount", &[41]),
    ("totalpages pagecount", &[3]),
    ("affected affectedrows rowsaffected modifiedcount deletedcount", &[1]),
    ("rating stars star", &[4, 2]),
    ("age", &[36, 45]),
    ("year", &[2020, 2018]),
    ("month", &[3, 9]),
    ("hour", &[14, 16]),
    ("percent percentage rate discount", &[15, 25]),
    ("statuscode httpstatus getstatus", &[409, 422]),
    ("port", &[8080, 9090]),
    ("index position", &[1, 0]),
];

const OTHER_INTEGERS: &[i128] = &[5, 9, 11, 13, 17, 19, 21, 26, 29];

/// These have exact binary fractions, so sums and products of them are exact too.
const FRACTIONS: &[f64] = &[12.5, 7.25, 30.75, 4.5, 18.25];

/// Fractions by the last word of a name. A sum is larger than the values that code takes from it, so that it stays
/// positive, and a rating lies on a scale of five.
const NAMED_FRACTIONS: &[(&str, &[f64])] =
    &[("total totalprice totalamount balance budget", &[900.5, 640.25, 780.75]), ("rating stars note", &[4.5, 2.25])];

/// Classes that only wrap a string, whatever they call it.
const VALUE_CLASSES: [&str; 8] = ["email", "emailaddress", "username", "image", "url", "tag", "country", "city"];

/// First words that say that a value is derived, so that it should not look like the one that it is derived from.
const DERIVED: [&str; 4] = ["encoded", "hashed", "encrypted", "signed"];

/// The values that one function's scenarios have picked. A slot keeps its value from one execution to the next.
#[derive(Default)]
pub struct Samples(RefCell<FxHashMap<Slot, Choice>>);

impl Samples {
    /// A string for the parameter or field `name` of the type named `owner`, which may be empty.
    pub fn text(&self, slot: Slot, name: &str, owner: &str) -> Choice {
        if let Some(known @ Choice::Text(_)) = self.0.borrow().get(&slot) {
            return known.clone();
        }
        // The `value` of a class such as `Email` is named by the class.
        let is_content =
            ["address", "name", "text"].contains(&name) && VALUE_CLASSES.contains(&owner.to_lowercase().as_str());
        let name = if name == "value" && !owner.is_empty() || is_content { owner } else { name };
        let is_of_error = name == "message" && (owner.ends_with("Exception") || owner.ends_with("Error"));
        let name = if is_of_error { "errorMessage" } else { name };
        let name = ["get", "find"].iter().find_map(|verb| name.strip_prefix(verb)).unwrap_or(name);
        // `nameOf(id)` returns a name.
        let name = ["Of", "For"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
        let word = match name.to_kebab_case() {
            word if word == "id" && !owner.is_empty() => {
                let noun = class_noun(owner);
                let stem = [" response", " request", " payload", " view"].iter().find_map(|it| noun.strip_suffix(it));
                singular(stem.unwrap_or(&noun)).to_kebab_case()
            }
            word if word.len() < 2 => "text".into(),
            word => word,
        };
        let stem = word.strip_suffix("-id").or((name.eq_ignore_ascii_case("id")).then_some(&word));
        let made_up: Vec<_> = match stem {
            Some(stem) => INTEGERS[0].1.iter().map(|number| format!("{stem}-{number}")).collect(),
            None => vec![word.clone(), format!("other-{word}")],
        };
        let is_derived = DERIVED.iter().any(|start| word.starts_with(start));
        let known = by_name(TEXTS, name).iter().filter(|_| !is_derived).map(|&text| text.to_owned());
        let numbered = (3..).map(|number| format!("{word}-{number}"));
        self.first_unused(slot, known.chain(made_up).chain(numbered).map(|text| Choice::Text(text.into())))
    }

    pub fn integer(&self, slot: Slot, name: &str) -> Choice {
        if let Some(known @ Choice::Integer(_)) = self.0.borrow().get(&slot) {
            return known.clone();
        }
        let known = by_name(INTEGERS, name).iter().chain(OTHER_INTEGERS).copied();
        self.first_unused(slot, known.chain(31..).map(Choice::Integer))
    }

    pub fn fraction(&self, slot: Slot, name: &str) -> Choice {
        let more = (40..).map(|whole| f64::from(whole) + 0.5);
        self.first_unused(
            slot,
            by_name(NAMED_FRACTIONS, name).iter().chain(FRACTIONS).copied().chain(more).map(Choice::Float),
        )
    }

    /// One of these strings. Once all have been used they are repeated in turn, so that neighbours still differ.
    pub fn one_of(&self, slot: Slot, texts: &[&str]) -> Choice {
        let mut picked = self.0.borrow_mut();
        if let Some(own @ Choice::Text(text)) = picked.get(&slot)
            && texts.contains(&&**text)
        {
            return own.clone();
        }
        let uses =
            picked.values().filter_map(|used| if let Choice::Text(it) = used { Some(&**it) } else { None }).counts();
        let rarest = texts.iter().min_by_key(|&&text| uses.get(text));
        let choice = rarest.map_or(Choice::Another, |&text| Choice::Text(text.into()));
        picked.insert(slot, choice.clone());
        choice
    }

    fn first_unused(&self, slot: Slot, candidates: impl Iterator<Item = Choice>) -> Choice {
        let mut picked = self.0.borrow_mut();
        let mut choice = Choice::Another;
        for candidate in candidates {
            let is_own = picked.get(&slot) == Some(&candidate);
            let is_free = !picked.values().any(|used| *used == candidate);
            choice = candidate;
            if is_own || is_free {
                break;
            }
        }
        picked.insert(slot, choice.clone());
        choice
    }
}

/// The values for the longest ending of `name` that the table has. A plural has the values of its singular.
fn by_name<'t, T>(table: &[(&str, &'t [T])], name: &str) -> &'t [T] {
    let name = name.to_snake_case();
    // A `titleToUpdate` is a title.
    let words: Vec<_> = name.split("_to_").next().unwrap_or_default().split('_').collect();
    let lookup = |ending: &str| table.iter().find(|(keys, _)| keys.split(' ').any(|key| key == ending));
    let row = (0..words.len())
        .map(|start| words[start..].concat())
        .find_map(|ending| lookup(&ending).or_else(|| lookup(ending.strip_suffix('s')?)));
    row.map_or(&[], |row| row.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_with_one_name_get_different_values_and_keep_them() {
        let samples = Samples::default();
        let [first, second] = [0, 1].map(|position| Slot::RECEIVER.part(position));
        assert_eq!(samples.text(first, "contactEmail", ""), Choice::Text("ada@example.com".into()));
        assert_eq!(samples.text(second, "email", ""), Choice::Text("grace@example.com".into()));
        assert_eq!(samples.text(first, "contactEmail", ""), Choice::Text("ada@example.com".into()));
    }

    #[test]
    fn an_id_is_named_after_its_owner() {
        assert_eq!(Samples::default().text(Slot::RECEIVER, "id", "Book"), Choice::Text("book-7".into()));
    }
}
