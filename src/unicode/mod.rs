//! Text as JavaScript sees it, and the Unicode tables.

mod case;
mod collate;
mod lexical;
mod normalize;
mod property;
mod search;
mod table;
mod text;

pub use case::{Case, CaseRule};
pub use collate::Collator;
pub use lexical::{
    combine_surrogates, is_id_continue, is_id_start, is_lead_surrogate, is_line_terminator, is_trail_surrogate,
    is_whitespace,
};
pub use normalize::NormalForm;
pub use property::Property;
pub use text::{CodeUnit, Text, Units};
