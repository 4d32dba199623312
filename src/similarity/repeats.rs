//! Finds the maximal repeats of a text whose tokens depend on where the match starts.
//!
//! The search walks the trie of all suffixes without building it: a *task* is a set of starts that agree for some
//! depth, and it splits by the next token. A task whose starts also agree on what comes before them is a suffix of a
//! longer match, and is dropped. A split that is due only to a link back into the match starts a new task just past
//! that link. Each first symbol has a budget in proportion to its count, so the whole search is linear.

use rustc_hash::FxHashSet;
use std::ops::Range;

pub const LINK_BITS: u32 = 40;
pub const ENDED: u64 = u64::MAX;

pub trait Text {
    fn length(&self) -> u32;
    /// The symbol at `pos`, above `LINK_BITS` that also tell its links to positions from `start` on.
    /// `ENDED` where no match may pass, and at `length`.
    fn token(&self, start: u32, pos: u32) -> u64;
    /// How far back each link of `pos` reaches.
    fn links(&self, pos: u32) -> impl Iterator<Item = u32>;
    /// Whether a match that starts here is of any use.
    fn may_start(&self, pos: u32) -> bool;
}

/// Matches of one length that do not overlap, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub starts: Vec<u32>,
    pub length: u32,
}

impl Group {
    pub fn range(&self, member: usize) -> Range<u32> {
        self.starts[member]..self.starts[member] + self.length
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        (0..self.starts.len()).map(|member| self.range(member))
    }
}

const STEPS_FOR_EACH_START: usize = 400;
const SPARE_STEPS: usize = 20_000;
/// Starts that overlap are all followed this far, since the later one may turn out to match longer.
const OVERLAP_DEPTH: u32 = 4;

#[derive(Clone, Copy)]
struct Member {
    start: u32,
    /// Members with the same value are covered together by a longer match.
    before: u32,
    /// Of the node that it has reached.
    token: u64,
}

struct Task {
    members: Vec<Member>,
    depth: u32,
}

struct Search<'a, T> {
    text: &'a T,
    min_length: u32,
    tasks: Vec<Task>,
    restarts: FxHashSet<(u32, u32, usize)>,
    steps_left: usize,
    groups: Vec<Group>,
}

/// How far before a start the start of a longer match is looked for.
const LOOK_BACK: u32 = 8;

/// Every start, in order.
fn all_members(text: &impl Text) -> Vec<Member> {
    let mut all: Vec<Member> = Vec::with_capacity(text.length() as usize);
    let mut previous: Option<Member> = None;
    for start in 0..text.length() {
        let token = text.token(start, start);
        if token == ENDED {
            previous = None;
        } else if text.may_start(start) {
            let spelled = |from: Member| {
                let rest = (from.start + 1..=start).map(|pos| text.token(from.start, pos));
                rest.fold(from.token, |hash, token| hash.rotate_left(7) ^ token)
            };
            let before =
                previous.filter(|from| start - from.start <= LOOK_BACK).map_or(start, |from| fold(spelled(from)));
            previous = Some(Member { start, before, token });
            all.extend(previous);
        }
    }
    all
}

fn fold(hash: u64) -> u32 {
    (hash >> 32) as u32 ^ hash as u32
}

pub fn find(text: &impl Text, min_length: u32) -> Vec<Group> {
    let mut all = all_members(text);
    all.sort_by_key(|member| member.token);
    let mut search =
        Search { text, min_length, tasks: Vec::new(), restarts: Default::default(), steps_left: 0, groups: Vec::new() };
    for members in all.chunk_by(|a, b| a.token == b.token) {
        search.steps_left = SPARE_STEPS + STEPS_FOR_EACH_START * members.len();
        search.push(members, 1);
        while let Some(task) = search.tasks.pop() {
            search.advance(task);
        }
    }
    search.groups
}

/// A filter for ascending starts, which drops each match that overlaps one that it kept.
fn first_come(length: u32) -> impl FnMut(&u32) -> bool {
    let mut free_from = 0;
    move |&start| {
        let is_free = start >= free_from;
        if is_free {
            free_from = start + length;
        }
        is_free
    }
}

impl<T: Text> Search<'_, T> {
    fn push(&mut self, members: &[Member], depth: u32) {
        let is_maximal = |members: &[Member]| members.iter().any(|member| member.before != members[0].before);
        if !is_maximal(members) {
            return;
        }
        let mut members = members.to_vec();
        if depth > OVERLAP_DEPTH {
            let mut is_free = first_come(depth);
            members.retain(|member| is_free(&member.start));
        }
        if is_maximal(&members) {
            self.tasks.push(Task { members, depth });
        }
    }

    /// Extends a task until its members part or meet, and reports it there.
    fn advance(&mut self, Task { mut members, mut depth }: Task) {
        let text = self.text;
        let nearest = members.windows(2).map(|pair| pair[1].start - pair[0].start).min().unwrap_or(0);
        let can_go_on = loop {
            let Some(left) = self.steps_left.checked_sub(members.len()) else { break false };
            self.steps_left = left;
            for member in &mut members {
                member.token = text.token(member.start, member.start + depth);
            }
            if depth == nearest.max(OVERLAP_DEPTH)
                || members.iter().any(|member| member.token == ENDED || member.token != members[0].token)
            {
                break true;
            }
            depth += 1;
        };
        if depth >= self.min_length {
            let starts: Vec<u32> = members.iter().map(|member| member.start).filter(first_come(depth)).collect();
            self.groups.extend((starts.len() > 1).then_some(Group { starts, length: depth }));
        }
        members.retain(|member| member.token != ENDED);
        if !can_go_on || members.len() < 2 {
            return;
        }
        members.sort_by_key(|member| member.token);
        for alike in members.chunk_by(|a, b| a.token >> LINK_BITS == b.token >> LINK_BITS) {
            if alike[0].token != alike[alike.len() - 1].token {
                self.restart(alike, depth);
            }
            for equal in alike.chunk_by(|a, b| a.token == b.token).filter(|equal| equal.len() > 1) {
                self.push(equal, depth + 1);
            }
        }
    }

    /// Starts again at the first place from which some of the members that differ at `depth` agree there.
    fn restart(&mut self, alike: &[Member], depth: u32) {
        let text = self.text;
        let kinds: Vec<u32> = alike.chunk_by(|a, b| a.token == b.token).map(|equal| equal[0].start).collect();
        let reaches = kinds.iter().flat_map(|start| text.links(start + depth)).filter(|&reach| reach <= depth);
        let mut skips: Vec<u32> = reaches.map(|reach| depth - reach + 1).collect();
        skips.sort_unstable();
        skips.dedup();
        let mut tokens: Vec<u64> = Vec::new();
        let joins_some = |skip: &u32| {
            tokens.splice(.., kinds.iter().map(|start| text.token(start + skip, start + depth)));
            tokens.sort_unstable();
            tokens.windows(2).any(|pair| pair[0] == pair[1])
        };
        let Some(skip) = skips.into_iter().take(16).find(joins_some) else { return };
        let Some(skip) = (skip..=depth).find(|skip| text.may_start(alike[0].start + skip)) else { return };
        let mut members: Vec<Member> = alike
            .iter()
            .map(|member| Member { start: member.start + skip, before: fold(member.token), ..*member })
            .collect();
        members.sort_by_key(|member| member.start);
        if self.restarts.insert((members[0].start, members[members.len() - 1].start, members.len())) {
            self.push(&members, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Letters are symbols and `|` parts them. A digit is one more symbol, with a link that far back.
    struct Letters(Vec<u8>);

    impl Text for Letters {
        fn length(&self) -> u32 {
            self.0.len() as u32
        }
        fn token(&self, start: u32, pos: u32) -> u64 {
            let Some(&letter) = self.0.get(pos as usize).filter(|&&letter| letter != b'|') else { return ENDED };
            let link = self.links(pos).find(|&reach| pos >= start + reach).unwrap_or(0);
            u64::from(if letter.is_ascii_digit() { 1 } else { letter }) << LINK_BITS | u64::from(link) << 24
        }
        fn links(&self, pos: u32) -> impl Iterator<Item = u32> {
            char::from(self.0[pos as usize]).to_digit(10).into_iter()
        }
        fn may_start(&self, _: u32) -> bool {
            true
        }
    }

    fn repeats(text: &str, min_length: u32) -> Vec<(String, Vec<u32>)> {
        let spell = |group: Group| (text[group.starts[0] as usize..][..group.length as usize].to_owned(), group.starts);
        let mut found: Vec<_> = find(&Letters(text.into()), min_length).into_iter().map(spell).collect();
        found.sort();
        found
    }

    #[test]
    fn suffixes_of_a_repeat_are_not_reported() {
        assert_eq!(repeats("xabcdey|zabcdew", 2), [("abcde".to_owned(), vec![1, 9])]);
    }

    #[test]
    fn a_shorter_repeat_with_more_members_is_reported() {
        assert_eq!(repeats("abcd|abcd|bc", 2), [("abcd".to_owned(), vec![0, 5]), ("bc".to_owned(), vec![1, 6, 10])]);
    }

    #[test]
    fn matching_resumes_past_a_link_that_differs() {
        let found = repeats("abcd3efg|abcd4efg", 3);
        assert_eq!(found, [("abcd".to_owned(), vec![0, 9]), ("cd3efg".to_owned(), vec![2, 11])]);
    }

    #[test]
    fn members_never_overlap_and_a_long_run_gives_little_output() {
        let groups = find(&Letters(vec![b'a'; 100_000]), 2);
        assert!(groups.iter().all(|group| group.starts.windows(2).all(|pair| pair[0] + group.length <= pair[1])));
        assert!(groups.iter().map(|group| group.starts.len()).sum::<usize>() < 200_000);
        assert!(groups.iter().any(|group| group.length > 30_000));
    }

    #[test]
    fn every_repeated_word_of_random_lines_lies_in_a_group() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut line = || (0..9).map(|_| random.char('a'..='c')).collect::<String>();
            let (left, right) = (line(), line());
            let text = format!("{left}|{right}");
            let found = repeats(&text, 1);
            for (word, starts) in &found {
                assert!(starts.iter().all(|&start| text[start as usize..].starts_with(word)));
            }
            for word in (0..7).map(|at| &left[at..at + 3]).filter(|word| right.contains(word)) {
                assert!(found.iter().any(|(longer, _)| longer.contains(word)), "{word} of {text}");
            }
        }
    }
}
