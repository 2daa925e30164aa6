//! The kinds of token.

use super::names::Name;
use super::source::Span;

macro_rules! tokens {
    (reserved { $($word:ident $text:literal,)* } other { $($(#[$doc:meta])* $other:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $($word,)*
            $($(#[$doc])* $other,)*
        }

        /// The reserved words. A word's place here is also its [`Name`].
        pub const RESERVED: &[(&str, Kind)] = &[$(($text, Kind::$word),)*];
    };
}

tokens! {
    reserved {
        This "this", Default "default", Break "break", Case "case", Catch "catch", Class "class", Const "const",
        Continue "continue", Debugger "debugger", Delete "delete", Do "do", Else "else", Enum "enum", Export "export",
        Extends "extends", False "false", Finally "finally", For "for", Function "function", If "if", Import "import",
        In "in", Instanceof "instanceof", New "new", Null "null", Return "return", Super "super", Switch "switch",
        Throw "throw", True "true", Try "try", Typeof "typeof", Var "var", Void "void", While "while", With "with",
    }
    other {
        /// A reserved word spelled with an escape, which can only name a property.
        EscapedReserved,
        Identifier,
        PrivateName,
        Number,
        BigInt,
        String,
        /// From here to `QuestionDot`, the tokens that can continue a member expression.
        Backquote, LeftParen, LeftBracket, Dot, QuestionDot,
        RightParen, RightBracket, LeftBrace, RightBrace, Ellipsis, Semicolon, Comma, Colon,
        Not, Tilde, Increment, Decrement,
        Coalesce, Or, And, BitOr, BitXor, BitAnd, Equal, NotEqual, StrictEqual, StrictNotEqual,
        Less, LessEqual, Greater, GreaterEqual, ShiftLeft, ShiftRight, ShiftRightUnsigned,
        Plus, Minus, Star, Slash, Percent, StarStar,
        /// Text that is no token; the lexer knows why.
        Invalid,
        End,
        /// From here on, the tokens that can continue an assignment expression after its last binary operand.
        Question, Arrow, Assign,
        /// An operator followed by `=`; the token's `operator` says which.
        CompoundAssign,
    }
}

impl Kind {
    /// Whether the token is an IdentifierName: an identifier or a reserved word.
    pub fn is_word(self) -> bool {
        self <= Kind::Identifier
    }

    pub fn starts_suffix(self) -> bool {
        (Kind::Backquote..=Kind::QuestionDot).contains(&self)
    }
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub operator: Kind,
    pub newline_before: bool,
    /// A word holds an escape, or a number or string uses a legacy form that strict code forbids.
    pub irregular: bool,
    pub name: Name,
    pub span: Span,
    pub number: f64,
}

impl Token {
    /// Whether this is the contextual keyword `name`, which may not hold escapes.
    #[inline]
    pub fn is_word(&self, name: Name) -> bool {
        self.kind == Kind::Identifier && self.name == name && !self.irregular
    }
}
