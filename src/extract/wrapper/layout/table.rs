//! Classifies a table's rows as headers, titles, totals or data.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::caption::caption;
use super::grid::{Cell, Grid};
use super::headers::{Header, Headers};
use super::{Names, has_content, has_text, is_named, text_nodes};
use crate::base::hint;
use crate::base::html::{self, Node};
use crate::extract::wrapper::reader::Item;
use crate::extract::wrapper::totals;

/// The most rows that are read as one stack of headers.
const MAX_HEADER_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A header, a title, a note or an empty row.
    Skipped,
    /// A first row of `<td>`: a header if columns are read by name, and data if they are read by position.
    TdHeader,
    /// Data under the headers of that index.
    Data(usize),
    /// Numbers in a row of `<th>`, such as totals: data only where the row itself is asked for.
    Summary(usize),
    /// Words in a row of `<th>` that fill the columns: data, or the headers of something else.
    Ambiguous(usize),
}

pub(super) struct Table<'a> {
    grid: Grid<'a>,
    roles: Vec<Role>,
    /// The first headers, then any that take over further down.
    headers: Vec<Headers>,
    totals: OnceCell<FxHashSet<usize>>,
}

impl<'a> Table<'a> {
    pub fn new(grid: Grid<'a>) -> Self {
        let head = head(&grid);
        let mut table = Self {
            roles: vec![Role::Skipped; head.end],
            headers: vec![headers(&grid, head.clone())],
            grid,
            totals: OnceCell::new(),
        };
        for row in head.clone() {
            if !is_marked_header(&table.grid, row) {
                table.roles[row] = Role::TdHeader;
            }
        }
        let marks_headers = has_td_cells(&table.grid);
        for row in head.end..table.grid.rows.len() {
            let role = table.role_in_body(row, marks_headers, head.len() == 1);
            table.roles.push(role);
        }
        table
    }

    pub fn rows(&self) -> impl Iterator<Item = Node<'a>> {
        self.grid.rows.iter().map(|row| row.node)
    }

    pub fn names(&self) -> &[String] {
        self.headers[0].names()
    }

    /// Whether the table has such a column, judged at one row or else at any.
    pub fn has(&self, names: &Names, row: Option<usize>) -> bool {
        let has = |headers: &Headers| headers.find(names) != Ok(None);
        match row.map(|row| self.roles[row]) {
            Some(Role::Data(part) | Role::Summary(part) | Role::Ambiguous(part)) => has(&self.headers[part]),
            Some(_) => has(&self.headers[0]),
            None => self.headers.iter().any(has),
        }
    }

    /// Whether the row is of `<th>` alone, as totals are.
    pub fn is_summary(&self, row: usize) -> bool {
        matches!(self.roles[row], Role::Summary(_) | Role::Ambiguous(_))
    }

    pub fn is_total(&self, row: usize) -> bool {
        self.totals.get_or_init(|| totals::find(&self.rows().map(Item::Node).collect_vec())).contains(&row)
    }

    /// See [`Tables::across`](super::Tables::across). `row` is that of `cell`.
    pub fn across(&self, row: usize, cell: Node<'a>, names: &Names) -> Option<Node<'a>> {
        let column =
            self.grid.row(row).find(|it| it.node == cell).map(|it| it.columns.start).filter(|&it| it > 0)?;
        let is_headed =
            |&row: &usize| self.grid.row(row).next().is_some_and(|first| names.matches(&caption(first.node)));
        let found = self.grid.cells((0..self.grid.rows.len()).find(is_headed)?, column..column + 1).next()?;
        (found.columns.start > 0).then_some(found.node)
    }

    /// Adds the data cells of one row that stand under `names`.
    pub fn read(&self, row: usize, names: &Names, cells: &mut Vec<Node<'a>>) -> Result<(), String> {
        let headers = match self.roles[row] {
            Role::Data(part) | Role::Summary(part) => &self.headers[part],
            Role::TdHeader if !self.headers[0].contains(names) => &self.headers[0],
            Role::Ambiguous(part) if self.headers[part].find(names)?.is_some() => {
                return Err(format!(
                    "the row {} has only `<th>` cells, so it may be data or new headers; \
                     `tr:has(td)` leaves it out, and a selector such as `th:nth-child(2)` reads it",
                    hint::quote(&html::text(&[self.grid.rows[row].node], None))
                ));
            }
            Role::TdHeader | Role::Skipped | Role::Ambiguous(_) => return Ok(()),
        };
        if let Some(columns) = headers.find(names)? {
            cells.extend(self.grid.cells(row, columns).map(|cell| cell.node));
        }
        Ok(())
    }

    fn role_in_body(&mut self, row: usize, marks_headers: bool, is_flat: bool) -> Role {
        let grid = &self.grid;
        let part = self.headers.len() - 1;
        let current = &self.headers[part];
        if is_full_width(grid, row) || repeats(grid, row, current) {
            return Role::Skipped;
        }
        if !marks_headers || !is_marked_header(grid, row) {
            return Role::Data(part);
        }
        // Mostly known names, but not where they were: the columns change from here on.
        let is_known = |cell: &&Cell| current.heads(&caption(cell.node), None);
        let is_header = grid.row(row).filter(is_known).count() * 2 >= grid.row(row).count();
        let has_number = |cell: &Cell| {
            text_nodes(cell.node).next().is_some_and(|(_, text)| text.contains(char::is_numeric))
        };
        if is_header && is_flat {
            self.headers.push(headers(grid, row..row + 1));
        } else if !is_header && grid.row(row).any(has_number) {
            return Role::Summary(part);
        } else if !is_header && fills_columns(grid, row) {
            return Role::Ambiguous(part);
        }
        Role::Skipped
    }
}

/// The rows that name the columns. Titles above them come before the range.
fn head(grid: &Grid) -> Range<usize> {
    let is_start = |&row: &usize| {
        !is_full_width(grid, row)
            && !is_in(grid.rows[row].node, "tfoot")
            && grid.row(row).any(|cell| has_content(cell.node))
    };
    let Some(start) = (0..grid.rows.len()).find(is_start) else { return 0..0 };
    if is_labelled_value(grid, start) {
        return start..start;
    }
    let is_declared = is_in(grid.rows[start].node, "thead");
    let is_marked = has_td_cells(grid);
    let continues = |&row: &usize| {
        if is_declared {
            return is_in(grid.rows[row].node, "thead");
        }
        // In `<td>` headers, a stack shows as tall cells beside a wide one that is then divided.
        let divides = grid.row(row).any(|cell| cell.rows.start == start)
            && grid.row(row - 1).any(|cell| cell.columns.len() > 1);
        !is_full_width(grid, row)
            && (divides || is_marked && is_marked_header(grid, row) && !holds_numbers(grid, row))
    };
    let more = (start + 1..grid.rows.len()).take(MAX_HEADER_ROWS - 1);
    start..start + 1 + more.take_while(continues).count()
}

/// Whether the row has a text of its own in each column.
fn fills_columns(grid: &Grid, row: usize) -> bool {
    grid.row(row).filter(|cell| cell.rows.start == row && has_text(cell.node)).count() == grid.width
}

/// Whether the row has a bare number, below headers that already tell all the columns apart.
fn holds_numbers(grid: &Grid, row: usize) -> bool {
    let texts = |row| grid.row(row).map(|cell| caption(cell.node));
    let is_number = |text: String| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
    fills_columns(grid, row - 1)
        && fills_columns(grid, row)
        && texts(row - 1).all_unique()
        && texts(row).any(is_number)
}

fn headers(grid: &Grid, rows: Range<usize>) -> Headers {
    let rows = rows.filter(|&row| !is_full_width(grid, row)).collect_vec();
    let cells = rows.iter().flat_map(|&row| grid.row(row));
    let header = |cell: &Cell| Header {
        texts: [caption(cell.node), html::text(&[cell.node], None)],
        columns: cell.columns.clone(),
    };
    let by_node: FxHashMap<_, _> = cells.map(|cell| (cell.node.id(), header(cell))).collect();
    let stack = |column| {
        let cells = rows.iter().flat_map(|&row| grid.cells(row, column..column + 1));
        let nodes = cells.map(|cell| cell.node.id()).dedup();
        nodes.map(|node| &by_node[&node]).collect()
    };
    Headers::stacked(&(0..grid.width).map(stack).collect_vec())
}

/// Whether `row` belongs to a `<thead>`, `<tbody>` or `<tfoot>` of that name.
pub(super) fn is_in(row: Node, group: &str) -> bool {
    row.parent().and_then(html::name) == Some(group)
}

/// If every cell is a `<th>`, that tag does not identify headers.
fn has_td_cells(grid: &Grid) -> bool {
    (0..grid.rows.len()).any(|row| grid.row(row).any(|cell| !is_th(cell)))
}

fn is_th(cell: &Cell) -> bool {
    is_named(cell.node, &["th"])
}

fn heads_its_row(cell: &Cell) -> bool {
    html::attribute(cell.node, "scope").is_some_and(|scope| scope.eq_ignore_ascii_case("row"))
}

/// Whether the markup makes this a row of column headers.
fn is_marked_header(grid: &Grid, row: usize) -> bool {
    if is_in(grid.rows[row].node, "thead") {
        return true;
    }
    // A `<th>` that leads a row of empty cells heads that row.
    let leads = grid.row(row).next().is_some_and(is_th) && grid.row(row).nth(1).is_some();
    grid.row(row).all(|cell| is_th(cell) || !has_content(cell.node))
        && grid.row(row).skip(usize::from(leads)).any(|cell| is_th(cell) && !heads_its_row(cell))
}

/// Whether the row is one cell across the table: a title, a section's name or a note.
fn is_full_width(grid: &Grid, row: usize) -> bool {
    let mut cells = grid.row(row);
    let Some(first) = cells.next() else { return true };
    let is_wide = first.columns.len() > 1 && first.columns.len() * 2 > grid.width;
    cells.next().is_none() && (is_wide || grid.width > 1 && (is_th(first) || row == 0))
}

/// Whether the row is a label and its value, as in a table of facts that has no column headers.
fn is_labelled_value(grid: &Grid, row: usize) -> bool {
    let mut cells = grid.row(row);
    let is_label = |cell: &Cell| is_th(cell) && (grid.width == 2 || heads_its_row(cell));
    cells.next().is_some_and(is_label)
        && !is_marked_header(grid, row)
        && cells.any(|cell| !is_th(cell) && has_content(cell.node))
}

/// Whether the row repeats the headers.
fn repeats(grid: &Grid, row: usize, headers: &Headers) -> bool {
    let worded = || grid.row(row).filter(|cell| has_text(cell.node));
    let is_header = |cell: &Cell| {
        let heads = |text: String| headers.heads(&text, Some(cell.columns.start));
        heads(html::text(&[cell.node], None)) || is_th(cell) && heads(caption(cell.node))
    };
    worded().all(is_header) && worded().nth(1).is_some()
}
