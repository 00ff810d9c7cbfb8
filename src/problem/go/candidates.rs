//! The moves that could bear on a hunt. An evaluator then orders them.

use super::eyes::moves_to_fill;
use super::features::Candidate;
use super::points::Points;
use super::scene::{Chain, Racer, Scene};

/// A string is out of danger for now if it is this many liberties ahead.
const SAFE_LEAD: u32 = 2;

impl Scene<'_> {
    /// The legal moves that could matter, and any that takes back a ko. Of moves that come to the same, there is one.
    pub fn candidates(&mut self) -> Vec<Candidate> {
        let ([own, foe], is_hunter) = (self.racers(), self.is_hunters_turn());
        let is_safe = |hunter: &Option<Racer>, prey: &Option<Racer>| {
            hunter.as_ref().zip(prey.as_ref()).is_some_and(|(hunter, prey)| {
                let inside: u32 = prey.eyes.iter().map(|eye| moves_to_fill(eye.count()) - eye.count()).sum();
                let shared = (hunter.chain.liberties & prey.chain.liberties).count();
                hunter.chain.count - shared >= prey.chain.count + inside + SAFE_LEAD
            })
        };
        let to_defend = own.as_ref().filter(|_| !(is_hunter && is_safe(&own, &foe)));
        let to_attack = foe.as_ref().filter(|_| is_hunter || !is_safe(&foe, &own));
        let attacks = to_attack.map_or(Points::NONE, |foe| self.attacks(foe.chain) | foe.eye_points());
        let defences = to_defend.map_or(Points::NONE, |own| self.defences(own.chain) | own.eye_points());
        let [own_settled, foe_settled] = [&own, &foe].map(|racer| {
            let is_nakade = |racer: &Racer, eye| self.nakade(eye, racer.chain).is_some();
            let eyes = racer.iter().flat_map(|racer| racer.eyes.iter().filter(move |&&eye| is_nakade(racer, eye)));
            eyes.fold(Points::NONE, |all, &eye| all | eye)
        });
        let eyes = [&own, &foe].map(|racer| racer.as_ref().map_or(&[][..], |racer| &racer.eyes));
        // There is nothing to gain inside one's own nakade, until its stones must be taken.
        let idle = if self.own.is_some_and(|own| own.count > 1) { own_settled } else { Points::NONE };

        let (mut found, mut has_plain) = (Vec::<Candidate>::new(), [false; 2]);
        for point in (((attacks | defences) & self.vacant) - idle).iter() {
            let candidate = self.describe(point, eyes, own_settled | foe_settled);
            let Candidate { room, own_liberties, own_gain, takes, touches, captures, friends, .. } = candidate;
            let only_fills = touches == 1
                && friends == 1
                && takes == 0
                && captures == 0
                && candidate.weakest_foe > 3
                && candidate.empties == 0;
            if room == 0
                || own_liberties + own_gain <= 1 && captures == 0
                || only_fills && candidate.in_own_eye <= 1
                || candidate.shrinks_own_eye()
            {
                continue;
            }
            let is_a_repeat = match candidate.is_plain() {
                true => std::mem::replace(&mut has_plain[touches as usize], true),
                false => {
                    candidate.is_outer()
                        && found.iter().any(|other| candidate == Candidate { point: Some(point), ..*other })
                }
            };
            found.extend((!is_a_repeat).then_some(candidate));
        }
        // To fill a plain outside liberty is never worse than to pass, or to fill one that can wait.
        found.retain(|candidate| !has_plain[0] || !candidate.can_wait());
        found.extend((!is_hunter && !has_plain[0] && self.own.is_some_and(|own| own.count > 1)).then(|| self.pass()));
        found
    }

    /// The liberties of those strings of a colour beside `points` that have at most `most`.
    fn weak_liberties(&mut self, points: Points, is_movers: bool, most: u32) -> Points {
        let colour = if is_movers { self.board.turn() } else { self.board.turn().other() };
        self.chains_by(points, colour)
            .iter()
            .filter(|chain| chain.count <= most)
            .fold(Points::NONE, |all, chain| all | chain.liberties)
    }

    fn attacks(&mut self, foe: Chain) -> Points {
        let (mover, mut points) = (self.board.turn(), foe.liberties);
        if self.hunt.is_ladder {
            return points;
        }
        // The strings that hem it in may need help first.
        let own = self.own.map(|own| own.stones);
        for guard in self
            .chains_by(foe.stones, mover)
            .iter()
            .filter(|guard| guard.count <= foe.count.min(3) && Some(guard.stones) != own)
        {
            points |= guard.liberties | self.weak_liberties(guard.stones, false, guard.count.min(2));
        }
        for liberty in foe.liberties.iter() {
            let (here, ours) = (Points::of(liberty), self.effect_of(liberty, mover));
            if ours.liberties <= 2 {
                points |= self.weak_liberties(here, true, 3) | self.weak_liberties(here, false, 2);
            }
            if ours.liberties <= 1 || foe.count <= 3 && self.effect_of(liberty, mover.other()).gain >= 0 {
                // An eye is false if one of the strings round it can be put in atari.
                points |= here.grown() | self.weak_liberties(here, false, if ours.liberties == 0 { 4 } else { 2 });
            }
        }
        points
    }

    fn defences(&mut self, own: Chain) -> Points {
        if self.hunt.is_ladder && own.count == 1 {
            return own.liberties | self.weak_liberties(own.stones, false, 1);
        }
        let mut points = own.liberties | self.weak_liberties(own.stones, false, own.count.min(3));
        points |=
            self.weak_liberties(own.liberties, false, own.count.min(2)) | self.weak_liberties(own.liberties, true, 2);
        // A point one step further out may close an eye, or make a liberty hard to fill.
        let further = (own.liberties.grown() & self.vacant) - own.liberties;
        let is_useful = |point| {
            own.count <= 3
                || (Points::of(point).grown() & own.liberties)
                    .iter()
                    .any(|liberty| (Points::of(liberty).grown() & self.vacant).count() == 2)
        };
        points | further.iter().filter(|&point| own.count > 1 && is_useful(point)).collect()
    }
}

impl Candidate {
    /// Whether it fills a liberty outside any eye, and does nothing else.
    fn is_outer(&self) -> bool {
        self.takes == 1
            && self.in_own_eye + self.in_foe_eye + self.captures + self.rescues == 0
            && self.foe_gain < 0
            && self.room >= 2
    }

    /// Whether it only takes a point off the end of the mover's eye space.
    fn shrinks_own_eye(&self) -> bool {
        self.in_own_eye > 1 && self.eye_neighbours == 1 && self.friends == 1 && self.weakest_foe > 2
    }

    /// Whether it fills a shared liberty, or one in a nakade.
    fn can_wait(&self) -> bool {
        self.settled == 1 || self.touches == 1 && self.is_plain()
    }

    /// Whether it is just like any other such liberty that is shared, or any other that is not.
    fn is_plain(&self) -> bool {
        let is_firm = if self.touches == 1 { self.own_gain < 0 } else { self.room > self.foe_liberties.min(4) };
        self.is_outer() && is_firm && self.weakest_foe > 3 && self.weakest_friend > 3
    }
}
