//! Colours that readers with any common colour blindness can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Colour(u32);

pub(super) const WHITE: Colour = Colour(0xffffff);
pub(super) const INK: Colour = Colour(0x222222);
pub(super) const MUTED: Colour = Colour(0x5f5f5f);
pub(super) const GREY: Colour = Colour(0xaaaaaa);
pub(super) const FAINT: Colour = Colour(0xe4e4e4);
pub(super) const BLUE: Colour = Colour(0x0072b2);
pub(super) const ORANGE: Colour = Colour(0xe69f00);
pub(super) const RED: Colour = Colour(0xd55e00);
pub(super) const SKY: Colour = Colour(0x56b4e9);

/// Okabe and Ito's colours without yellow and black, then indigo and wine from Paul Tol's. No
/// larger set stays distinct, so these repeat and a number always stands beside a cluster's colour.
pub(super) const PALETTE: [Colour; 8] = [
    BLUE,
    ORANGE,
    Colour(0x009e73),
    RED,
    Colour(0xcc79a7),
    SKY,
    Colour(0x332288),
    Colour(0x882255),
];

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

impl Colour {
    fn channels(self) -> [f64; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue].map(f64::from)
    }

    /// The colour for text written on this one.
    pub(super) fn contrast(self) -> Colour {
        let [red, green, blue] = self.channels();
        if 0.299 * red + 0.587 * green + 0.114 * blue < 130.0 { WHITE } else { INK }
    }
}

/// Grey stands for cluster -1.
pub(super) fn cluster(number: i32) -> Colour {
    usize::try_from(number).map_or(GREY, |number| PALETTE[number % PALETTE.len()])
}

fn ramp(stops: &[u32], position: f64) -> Colour {
    let position = position.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let index = (position as usize).min(stops.len() - 2);
    let (from, to) = (Colour(stops[index]).channels(), Colour(stops[index + 1]).channels());
    let mix = |channel: usize| {
        (from[channel] + (to[channel] - from[channel]) * (position - index as f64)).round() as u8
    };
    Colour(u32::from_be_bytes([0, mix(0), mix(1), mix(2)]))
}

/// Blue at 0, nearly white at 0.5, red at 1.
pub(super) fn diverging(position: f64) -> Colour {
    ramp(&[0x1a5a9e, 0x6fb0d6, 0xf7f7f7, 0xee9470, 0xa81c2a], position)
}

/// Yellow at 0 to purple at 1, steadily darker, so it also reads in grey.
pub(super) fn sequential(position: f64) -> Colour {
    ramp(&[0xf5e04a, 0x5ec962, 0x21918c, 0x3b528b, 0x440154], position)
}

/// The `index`th of `count` things in a row, no two alike.
pub(super) fn ordered(index: usize, count: usize) -> Colour {
    sequential(index as f64 / (count.max(2) - 1) as f64)
}
