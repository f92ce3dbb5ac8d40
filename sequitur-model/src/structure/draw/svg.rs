//! Lays the network out with `layout-rs`.

use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::{Drawing, Look, MAX_DRAWN};
use crate::structure::{Outline, StructureError};

const FONT_SIZE: usize = 14;
/// The width of a monospaced character at that size.
const CHARACTER_WIDTH: f64 = 8.6;
const INK: u32 = 0x52_52_5B;

impl Outline {
    /// The transition network as an SVG document. Needs the `svg` feature, but no Graphviz.
    ///
    /// # Errors
    /// If it has over 500 nodes and edges.
    pub fn svg(&self) -> Result<String, StructureError> {
        let Drawing { nodes, edges, .. } = Drawing::new(self);
        if nodes.len() + edges.len() > MAX_DRAWN {
            return Err(StructureError::TooLargeToDraw(nodes.len() + edges.len()));
        }
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let handles: Vec<_> =
            nodes.iter().map(|(shape, label)| graph.add_node(element(*shape, label))).collect();
        for (from, to, text) in edges {
            let arrow = Arrow { text, look: style(INK), ..Arrow::default() };
            graph.add_edge(arrow, handles[from], handles[to]);
        }
        let mut writer = SVGWriter::new();
        graph.do_it(false, false, false, &mut writer);
        // The writer has no setting for the font or the background.
        let page = "<style>svg { background: white } svg text[class], textPath \
                    { font-family: monospace; white-space: pre }</style>\n</svg>\n";
        Ok(writer.finalize().replace("</svg>", page))
    }
}

fn style(fill: u32) -> StyleAttr {
    let opaque = |rgb: u32| Color::new(rgb << 8 | 0xFF);
    StyleAttr::new(opaque(INK), 1, Some(opaque(fill)), 4, FONT_SIZE)
}

fn element(shape: Look, label: &str) -> Element {
    let width = CHARACTER_WIDTH * label.chars().count() as f64 + 20.0;
    let (kind, size) = match shape {
        Look::Tokens | Look::Call => (ShapeKind::new_box(label), Point::new(width, 28.0)),
        Look::Terminal | Look::Loop => {
            (ShapeKind::new_circle(label), Point::new(width + 12.0, 32.0))
        }
        Look::Fork => (ShapeKind::new_circle(""), Point::splat(8.0)),
    };
    let mut element = Element::create(kind, style(shape.colour()), Orientation::LeftToRight, size);
    element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(50.0, 26.0));
    element
}
