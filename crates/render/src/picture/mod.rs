//! Pictures.
use crate::markup::Markup;
/// A drawn picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    body: Markup,
    pub(crate) characters: Vec<String>,
}
impl Picture {
    pub(crate) fn markup(&self) -> Markup {
        self.body.clone()
    }
}
/// A dendrogram whose cut the reader of an HTML page can move.
#[derive(Clone, Debug, PartialEq)]
pub struct MovableCut(pub(crate) Markup);
