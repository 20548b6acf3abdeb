//! What a value passes through on its way from the document to text.

use super::Text;
use super::rows::Row;
use crate::base::html::Node;

#[derive(Clone)]
pub enum Item<'a> {
    Node(Node<'a>),
    /// Siblings that stand together, such as the section under a heading.
    Run(Vec<Node<'a>>),
    Json(&'a serde_json::Value),
    Row(Row<'a>),
    Text(Text),
}

impl<'a> Item<'a> {
    /// The markup that it stands for; none if it is not markup.
    pub fn nodes(&self) -> &[Node<'a>] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::Run(nodes) => nodes,
            _ => &[],
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Node(_) | Self::Run(_) => "markup",
            Self::Json(_) => "JSON, which is read with a JSONPath such as `$.name`",
            Self::Row(_) => "a CSV row, which is read with `column`",
            Self::Text(_) => "text, which is read with `.`",
        }
    }
}
