//! The choice of one of Gelenbe, Mao and Li's theorems.

use super::error::Error;
use serde::{Deserialize, Serialize};
use spikewalk_scenario::Remedy;

/// One of the paper's Theorems 3 to 11.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Theorem(u8);

impl TryFrom<u8> for Theorem {
    type Error = Error;

    fn try_from(number: u8) -> Result<Self, Error> {
        if (3..=11).contains(&number) { Ok(Self(number)) } else { Err(unknown(number)) }
    }
}

impl std::str::FromStr for Theorem {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse::<u8>().map_err(|_| unknown(text))?.try_into()
    }
}

fn unknown(name: impl std::fmt::Display) -> Error {
    Error::input(format!("there is no construction for Theorem {name}"), "choose one from 3 to 11")
}

impl std::fmt::Display for Theorem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Theorem {}", self.0)
    }
}

impl Theorem {
    pub(super) fn number(self) -> u8 {
        self.0
    }

    /// Refuses several variables for a theorem about one.
    pub(super) fn check(self, variables: usize) -> Result<(), Error> {
        let generalization = match self.0 {
            _ if variables == 1 => return Ok(()),
            3 => 8,
            4 => 9,
            5 | 6 => 10,
            7 => 11,
            _ => return Ok(()),
        };
        Err(Error::input(format!("{self} is about one variable"), Remedy::assign("theorem", generalization)))
    }
}
