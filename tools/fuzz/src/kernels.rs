//! The generated kernels.

#![allow(unused, overflowing_literals, unconditional_panic, arithmetic_overflow, clippy::all)]

use crate::case::Case;
use crate::inputs::Inputs;
use crate::observe::{observe, shown};
use crate::packs::Store;
use crate::prelude::*;
use einkorn::Result;
use einkorn::prelude::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
