//! Every number that decides whether a page is held. `docs/verification.md` has the measured results.

/// The evidence, as a log-likelihood ratio in nats, at which a page is held: odds of about 150 to 1.
pub const HOLD: f64 = 5.0;

// How often honest change gives a record a symptom, beyond the share that the baseline has.
/// One record in a hundred holds a page.
pub const NEVER: f64 = 0.0001;
/// One record of one holds a page, or 4% of many.
pub const RARE: f64 = 0.005;
/// Two of two, or 11% of many.
pub const SELDOM: f64 = 0.02;
/// Two of two, or 42% of many.
pub const UNUSUAL: f64 = 0.08;
/// Three of three, or 62% of many.
pub const POSSIBLE: f64 = 0.15;
/// Five of five, or 78% of many.
pub const COMMON: f64 = 0.3;

/// Honest changes come in batches, so a symptom that is not rare counts in at most about this many records.
pub const INDEPENDENT_RECORDS: f64 = 10.0;
/// New records lack a field this many times as often as the site's older ones.
pub const NEW_RECORD_GAPS: f64 = 5.0;
/// A record that sells out loses fewer fields than this.
pub const FEW_FIELDS: usize = 3;
/// A symptom in this many records, and in this share of the changed ones, makes a field suspect on every page.
pub const SITE_WIDE: (f64, f64) = (3.0, 1.0 / 3.0);

/// A unit, a kind of text or a magnitude is foreign to a field if less than this share of its values have it.
pub const FOREIGN_SHARE: f64 = 0.05;
/// A baseline with fewer values says little about which are possible.
pub const SMALL_BASELINE: u32 = 8;
/// Magnitudes are half powers of ten. Those this close to a usual one are usual too.
pub const NEAR_MAGNITUDES: u8 = 2;
/// Two numbers are about the same if they differ by less than this factor.
pub const SIMILAR_NUMBERS: f64 = 1.25;
/// A swap must explain two columns' numbers this many times better; the second if one is an exact copy.
pub const SWAP_MARGIN: (f64, f64) = (1.5, 8.0);
/// An unread amount within this factor of a lost one may be the same field.
pub const PLAUSIBLE_AMOUNT: f64 = 2.0;
/// Shorter text stands on any page by chance, and longer text on almost none.
pub const CHANCE_BYTES: std::ops::Range<usize> = 4..12;
/// How many values of a field are looked for on the page, or compared with each other.
pub const SOUGHT: usize = 100;

/// A list may lose this share of its records from its end, and any number below `FEW_RECORDS`.
pub const TAIL_SHARE: f64 = 1.0 / 3.0;
pub const FEW_RECORDS: usize = 5;
/// A list of links is suspect once it loses more than half from its end, and at least this many.
pub const FEW_LINKS: usize = 2;
/// A list looks cut off if its lost end is this share of its net loss.
pub const TAIL_OF_LOSS: f64 = 0.75;
/// A file that loses this many last rows, and gains less than a tenth as many, looks cut off at any size.
pub const LONG_TAIL: usize = 20;
/// A record that is still there ends a lost tail, unless this many lost ones come before it.
pub const SURVIVOR_WEIGHT: isize = 4;
/// A list has been sorted anew if this share of its neighbours have changed their order.
pub const REORDERED: f64 = 0.1;
/// A site may not lose more than this share and this number of its records, in any order.
pub const MASS_LOSS: (f64, usize) = (0.8, 10);
