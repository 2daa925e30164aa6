//! Text as JavaScript sees it, and the Unicode tables.

mod case;
mod lexical;
mod normalize;
mod property;
mod table;
mod text;

pub use case::CaseRule;
pub use lexical::{
    combine_surrogates, is_id_continue, is_id_start, is_lead_surrogate, is_line_terminator, is_trail_surrogate,
    is_whitespace,
};
pub use normalize::NormalForm;
pub use property::Property;
pub use text::{CodeUnit, Text, Units};
