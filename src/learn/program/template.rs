//! A program's arguments, with places for parameters, a seed and an instance.

use crate::error::{require, unknown};
use crate::evaluator::Space;
use crate::{Error, Result};

enum Piece {
    Text(String),
    Parameter(usize),
    Seed,
    Instance,
}

/// Each argument, in pieces.
pub(super) struct Template(Vec<Vec<Piece>>);

impl Template {
    /// `{name}` is a place. Braces round anything but a name are text, and `{{name}}` is the text `{name}`.
    pub fn new(arguments: &[String], space: &Space) -> Result<Self> {
        let names = || space.names().chain(["seed", "instance"]);
        let mut template = Vec::new();
        for argument in arguments {
            let (mut pieces, mut rest) = (Vec::new(), argument.as_str());
            while let Some((before, after)) = rest.split_once('{') {
                let name_in = |text| str::split_once(text, '}').filter(|(name, _)| crate::evaluator::is_name(name));
                let escaped = after
                    .strip_prefix('{')
                    .and_then(name_in)
                    .and_then(|(name, after)| Some((name, after.strip_prefix('}')?)));
                let piece;
                (piece, rest) = match (escaped, name_in(after)) {
                    (Some((name, after)), _) => (Piece::Text(format!("{{{name}}}")), after),
                    (_, Some(("seed", after))) => (Piece::Seed, after),
                    (_, Some(("instance", after))) => (Piece::Instance, after),
                    (_, Some((name, after))) => (
                        Piece::Parameter(
                            space.find(name).ok_or_else(|| Error::input(unknown("place", name, names())))?.0,
                        ),
                        after,
                    ),
                    (None, None) => (Piece::Text("{".into()), after),
                };
                pieces.extend([Piece::Text(before.into()), piece]);
            }
            pieces.push(Piece::Text(rest.into()));
            template.push(pieces);
        }
        for (place, slot) in space.free() {
            let is_used =
                template.iter().flatten().any(|piece| matches!(piece, Piece::Parameter(used) if *used == place));
            require(
                is_used,
                "",
                &format!("no argument has the place `{{{}}}`, so that parameter would change nothing", slot.name),
            )?;
        }
        Ok(Self(template))
    }

    pub fn fill(&self, parameters: &[f64], seed: u64, instance: &str) -> impl Iterator<Item = String> {
        let text = move |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Parameter(place) => parameters[*place].to_string(),
            Piece::Seed => seed.to_string(),
            Piece::Instance => instance.into(),
        };
        self.0.iter().map(move |pieces| pieces.iter().map(text).collect())
    }
}
