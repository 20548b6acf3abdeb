//! Lays a table's cells out in rows and columns, with `rowspan` and `colspan` resolved.

use std::ops::Range;

use itertools::Itertools;

use super::{is_cell, is_named};
use crate::base::html::{self, Node};
use crate::base::limits;

/// The widest cell, as in browsers.
pub(super) const MAX_COLSPAN: usize = 1000;

/// A `<td>` or `<th>`, and where it lies.
pub(super) struct Cell<'a> {
    pub node: Node<'a>,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

pub(super) struct Row<'a> {
    pub node: Node<'a>,
    /// For each column, an index into the grid's cells.
    slots: Vec<Option<u32>>,
}

#[derive(Default)]
pub(super) struct Grid<'a> {
    pub rows: Vec<Row<'a>>,
    pub width: usize,
    cells: Vec<Cell<'a>>,
}

impl<'a> Grid<'a> {
    /// Lays out `table`, adding its size to `slots`, the page's total.
    pub fn new(table: Node<'a>, slots: &mut usize) -> Result<Self, String> {
        let all = Self::of_cells(table, is_cell, slots)?;
        if all.uneven_rows() == 0 || !all.cells.iter().any(|cell| html::is_hidden(cell.node)) {
            return Ok(all);
        }
        // A hidden cell is part of a hidden column, unless the rows line up better without it.
        let shown = Self::of_cells(table, |node| is_cell(node) && !html::is_hidden(node), slots)?;
        Ok(if shown.uneven_rows() < all.uneven_rows() { shown } else { all })
    }

    /// The cells that cover `columns` in a row, each once.
    pub fn cells(&self, row: usize, columns: Range<usize>) -> impl Iterator<Item = &Cell<'a>> {
        let slots = &self.rows[row].slots;
        let covered = slots.get(columns.start..columns.end.min(slots.len()));
        let indexes = covered.unwrap_or_default().iter().flatten().dedup();
        indexes.map(|&index| &self.cells[index as usize])
    }

    /// The cells of a row, with those that reach down into it.
    pub fn row(&self, row: usize) -> impl Iterator<Item = &Cell<'a>> {
        self.cells(row, 0..self.width)
    }

    fn of_cells(table: Node<'a>, keep: fn(Node) -> bool, slots: &mut usize) -> Result<Self, String> {
        let mut grid = Self::default();
        let nodes = table.children().flat_map(|child| {
            let is_group = is_named(child, &["thead", "tbody", "tfoot"]);
            std::iter::once(child).chain(child.children().filter(move |_| is_group))
        });
        let nodes = nodes.filter(|&node| is_named(node, &["tr"]));
        // No cell reaches beyond its group of rows.
        for (_, group) in &nodes.chunk_by(|row| row.parent()) {
            let start = grid.rows.len();
            grid.rows.extend(group.map(|node| Row { node, slots: Vec::new() }));
            for row in start..grid.rows.len() {
                let mut column = 0;
                for cell in grid.rows[row].node.children().filter(|&node| keep(node)) {
                    column = grid.place(cell, row, column, slots)?;
                }
            }
        }
        // `colspan=99` means "to the end", and makes no columns.
        for cell in &mut grid.cells {
            cell.columns.end = cell.columns.end.min(grid.width);
        }
        Ok(grid)
    }

    /// Puts a cell at the first free column from `from`, and returns the column after it.
    fn place(&mut self, node: Node<'a>, row: usize, from: usize, slots: &mut usize) -> Result<usize, String> {
        let taken = self.rows[row].slots.iter().skip(from);
        let start = from + taken.take_while(|slot| slot.is_some()).count();
        let columns = start..start + span(node, "colspan").clamp(1, MAX_COLSPAN);
        let below = self.rows.len() - row;
        let rows = match span(node, "rowspan") {
            0 => row..row + below,
            height => row..row + height.min(below),
        };
        let index = self.cells.len() as u32;
        for covered in &mut self.rows[rows.clone()] {
            let length = covered.slots.len().max(columns.end);
            *slots += columns.len().max(length - covered.slots.len());
            if *slots > limits::TABLE_SLOTS {
                return Err(format!("the page's tables span more than {} cells", limits::TABLE_SLOTS));
            }
            covered.slots.resize(length, None);
            for slot in &mut covered.slots[columns.clone()] {
                slot.get_or_insert(index);
            }
        }
        self.width = self.width.max(start + 1);
        let end = columns.end;
        self.cells.push(Cell { node, rows, columns });
        Ok(end)
    }

    fn uneven_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.slots.len() < self.width).count()
    }
}

/// Reads a span as browsers do: by its leading digits.
fn span(cell: Node, attribute: &str) -> usize {
    let text = html::attribute(cell, attribute).unwrap_or_default().trim();
    match text.split(|c: char| !c.is_ascii_digit()).next() {
        None | Some("") => 1,
        Some(digits) => digits.parse().unwrap_or(usize::MAX),
    }
}
