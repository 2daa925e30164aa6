//! The properties that `\p{…}` can name.

use super::table::Varints;

/// Records of a [`Kind`] mask, names (sized, separated by spaces) and members (sized). A name that several records
/// carry, such as `Letter` or `RGI_Emoji`, stands for their union.
///
/// Code points are stored as the distances between the edges of their ranges. Strings are sorted, and each is the
/// length of what it shares with the one before, the length of the rest, and the rest.
const PROPERTIES: &[u8] = include_bytes!("tables/properties.bin");

#[derive(Clone, Copy)]
enum Kind {
    Binary = 1,
    Category = 2,
    Script = 4,
    ScriptExtensions = 8,
    Strings = 16,
}

/// The members of a property, not yet decoded.
pub struct Property {
    records: Vec<Varints>,
    of_strings: bool,
}

impl Property {
    /// Looks up `name=value`, or a lone name or general category. Spelling is exact.
    pub fn find(expression: &str) -> Option<Property> {
        let (kinds, value) = match expression.split_once('=') {
            None => (Kind::Binary as u32 | Kind::Category as u32 | Kind::Strings as u32, expression),
            Some(("General_Category" | "gc", value)) => (Kind::Category as u32, value),
            Some(("Script" | "sc", value)) => (Kind::Script as u32, value),
            Some(("Script_Extensions" | "scx", value)) => (Kind::ScriptExtensions as u32, value),
            Some(_) => return None,
        };
        let mut property = Property { records: Vec::new(), of_strings: false };
        let mut stream = Varints(PROPERTIES);
        while let Some(kind) = stream.next() {
            let (names, members) = (stream.bytes()?, stream.bytes()?);
            if kind & kinds != 0 && names.split(|&byte| byte == b' ').any(|name| name == value.as_bytes()) {
                property.records.push(Varints(members));
                property.of_strings = kind == Kind::Strings as u32;
            }
        }
        (!property.records.is_empty()).then_some(property)
    }

    /// Whether the members are [`strings`](Self::strings) and not [`ranges`](Self::ranges).
    pub fn is_of_strings(&self) -> bool {
        self.of_strings
    }

    /// Inclusive ranges of code points, in no particular order.
    pub fn ranges(self) -> Vec<(u32, u32)> {
        let mut ranges = Vec::new();
        for mut record in self.records {
            let mut end = 0;
            while let (Some(gap), Some(length)) = (record.next(), record.next()) {
                end += gap + length;
                ranges.push((end - length, end - 1));
            }
        }
        ranges
    }

    pub fn strings(self) -> Vec<Vec<u32>> {
        let mut strings = Vec::new();
        for mut record in self.records {
            let mut string = Vec::new();
            while let (Some(shared), Some(rest)) = (record.next(), record.next()) {
                string.truncate(shared as usize);
                string.extend(record.by_ref().take(rest as usize));
                strings.push(string.clone());
            }
        }
        strings
    }
}
