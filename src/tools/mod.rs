//! Layer 6: the commands beside the main job. Each is a module with plain functions.

pub mod assessment;
pub mod inspect;
pub mod learn;
#[cfg(feature = "store")]
pub mod push;
#[cfg(feature = "store")]
pub mod recommend;
#[cfg(feature = "store")]
pub mod reuse;
