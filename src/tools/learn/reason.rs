//! Why a value is reported to the user.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    NotRead,
    NotOnPage,
    NotOnPageAsType,
    NotAnExample,
    RejectedValue,
    Rare,
    WrongType,
    Struck,
    SeveralNumbers,
    SecondValue,
    OtherMarkup,
    MoreElements,
    DroppedStruck,
    DroppedForNeighbour,
    RejectedRecord,
    Advert,
    Hidden,
    Aside,
}

impl Reason {
    /// The end of a sentence that starts with the value.
    pub fn text(self) -> &'static str {
        match self {
            Self::NotRead => "is on the page, but is not read",
            Self::NotOnPage => "is not on the page",
            Self::NotOnPageAsType => "is not on the page, or needs a `locale` or `format` to be read there",
            Self::NotAnExample => "is read, but is not among the examples",
            Self::RejectedValue => "is read, though it was rejected",
            Self::Rare => "is read, but most other records give no value",
            Self::WrongType => "cannot be read as its type",
            Self::Struck => "is crossed out",
            Self::SeveralNumbers => "is cut from a text with several numbers",
            Self::SecondValue => "is a second value, where each example has one",
            Self::OtherMarkup => "is in different markup from the examples",
            Self::MoreElements => "contains more elements than any example",
            Self::DroppedStruck => "is left out as crossed out, and no other value is read",
            Self::DroppedForNeighbour => "is left out, because a value beside it is more like the examples",
            Self::RejectedRecord => "is rejected, but no selector separates it from the other records",
            Self::Advert => "is marked as an advert, and no example is",
            Self::Hidden => "is hidden, and no example is",
            Self::Aside => "is outside the main content, and no example is",
        }
    }
}
