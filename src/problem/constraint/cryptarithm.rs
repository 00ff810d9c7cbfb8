//! Sums of words, as a variable for each letter and each carry, and a constraint for each column.

use indexmap::{IndexMap, IndexSet};
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Model, Rule};
use crate::error::excerpt;
use crate::random::Stream;

const MOST_ADDENDS: usize = 10_000;
const LONGEST_WORD: usize = 200;
const MOST_LETTERS: usize = 100;

pub(super) fn parse(text: &str) -> Result<Model, String> {
    let is_padding = |c: char| c.is_whitespace() || ",;\"'[]()".contains(c);
    let text = text.to_uppercase().replace("==", "=");
    let sides: Vec<Vec<&str>> =
        text.split('=').map(|side| side.split('+').map(|word| word.trim_matches(is_padding)).collect()).collect();
    let (addends, total) = match sides.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] {
        [addends, &[total]] | [&[total], addends] => (addends, total),
        _ => return Err("write words that add up to one word, as in SEND+MORE=MONEY".into()),
    };
    if let Some(word) = sides.iter().flatten().find(|word| word.is_empty() || !word.chars().all(char::is_alphabetic)) {
        return Err(match word.is_empty() {
            true => "a word is missing beside a `+` or the `=`".into(),
            false => format!("`{}` is not a word of letters", excerpt(word)),
        });
    }
    let letters: IndexSet<char> = text.chars().filter(|c| c.is_alphabetic()).collect();
    let width = sides.iter().flatten().map(|word| word.chars().count()).max().unwrap_or(0);
    if addends.len() > MOST_ADDENDS || width > LONGEST_WORD || letters.len() > MOST_LETTERS {
        return Err(format!(
            "a sum is limited to {MOST_ADDENDS} addends of {LONGEST_WORD} letters, with {MOST_LETTERS} different ones"
        ));
    }

    let (count, mut columns) = (letters.len() as u32, vec![IndexMap::<u32, i64>::new(); width]);
    let mut ranges = [vec![0..10; letters.len()], vec![0..addends.len() as u32; width - 1]].concat();
    for (word, sign) in addends.iter().map(|&word| (word, 1)).chain([(total, -1)]) {
        let variables: Vec<usize> = word.chars().rev().filter_map(|c| letters.get_index_of(&c)).collect();
        for (column, &variable) in columns.iter_mut().zip(&variables) {
            *column.entry(variable as u32).or_default() += sign;
        }
        if let [_, .., leading] = variables[..] {
            ranges[leading].start = 1;
        }
    }
    for (place, carry) in (count..ranges.len() as u32).enumerate() {
        columns[place].insert(carry, -10);
        columns[place + 1].insert(carry, 1);
    }
    let rivals = |variable| (0..count).filter(|&other| variable < count && other != variable).collect();
    Ok(Model {
        rivals: (0..ranges.len() as u32).map(rivals).collect(),
        ranges,
        columns: columns.into_iter().map(Vec::from_iter).collect(),
        rule: Rule::Cryptarithm {
            text: sides.iter().map(|side| side.join("+")).collect::<Vec<_>>().join("="),
            letters: letters.into_iter().collect(),
        },
        tie_breaker: 1,
    })
}

/// A true sum, with its digits disguised.
pub(super) fn random(stream: &mut Stream) -> Model {
    let mut letters = *b"ABCDEFGHIJ";
    letters.shuffle(stream);
    let word =
        |number: u64| number.to_string().bytes().map(|digit| char::from(letters[usize::from(digit - b'0')])).collect();
    let addends: Vec<u64> = (0..stream.random_range(2..=4)).map(|_| stream.random_range(1000..1_000_000)).collect();
    let words: Vec<String> = addends.iter().copied().map(word).collect();
    parse(&[words.join("+"), word(addends.iter().sum())].join("=")).expect("these are words")
}
