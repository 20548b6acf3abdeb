//! Finds the cells under a column header, laying each table of a page out once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::table::{Table, is_in};
use super::{Names, is_cell, is_named, lineage};
use crate::base::html::{self, Node, Selector};

/// The cells of a column, or `None` where no table has that column.
type Found<'a> = Result<Option<Vec<Node<'a>>>, String>;

/// Totals, footers and hidden rows, which are read only if the mapping asks for them.
#[derive(Clone, Copy, Default)]
pub struct ExtraRows {
    totals: bool,
    footers: bool,
    hidden: bool,
}

impl ExtraRows {
    pub fn new(totals: bool) -> Self {
        Self { totals, ..Self::default() }
    }

    pub fn has_totals(self) -> bool {
        self.totals || self.footers
    }

    /// These, and those that `selector` names.
    pub fn with(self, selector: &Selector) -> Self {
        let names = |word| selector.source().contains(word);
        Self { footers: self.footers || names("tfoot"), hidden: self.hidden || names("[hidden"), ..self }
    }

    fn allows(self, row: Node) -> bool {
        (self.footers || !is_in(row, "tfoot")) && (self.hidden || html::attribute(row, "hidden").is_none())
    }
}

/// The tables of one page that have been read so far.
#[derive(Default)]
pub struct Tables<'a> {
    tables: FxHashMap<usize, Result<Table<'a>, String>>,
    /// Each row's number within its table.
    rows: FxHashMap<usize, usize>,
    slots: usize,
    /// The extra rows that the current search may read.
    extra: ExtraRows,
}

impl<'a> Tables<'a> {
    /// The data cells under `names`: in the row that `scope` is or lies in, or in all the rows it holds.
    ///
    /// Headers and titles are skipped. So are footers and hidden rows, unless `extra` allows them or the
    /// scope is a `<tfoot>`. A name that matches separate columns is an error.
    pub fn column(
        &mut self,
        scope: Node<'a>,
        names: &Names,
        extra: ExtraRows,
    ) -> Result<Vec<Node<'a>>, String> {
        self.extra = extra;
        let searches: &[fn(&mut Self, Node<'a>, &Names) -> Found<'a>] = match html::name(scope) {
            Some("tr") => &[Self::in_row, Self::below],
            Some("table" | "thead" | "tbody" | "tfoot") => &[Self::in_rows, Self::below],
            _ if is_cell(scope) => &[Self::around, Self::below],
            _ => &[Self::below, Self::around],
        };
        for search in searches {
            if let Some(cells) = search(self, scope, names)? {
                return Ok(cells);
            }
        }
        Ok(Vec::new())
    }

    /// The cell in the same column as `cell`, and in the row whose first cell has one of the names.
    pub fn across(&mut self, cell: Node<'a>, names: &Names) -> Option<Node<'a>> {
        let (row, node) = (cell.parent().filter(|_| is_cell(cell))?, table_of(cell)?);
        self.table(node).ok()?;
        self.tables.get(&html::key(node))?.as_ref().ok()?.across(
            *self.rows.get(&html::key(row))?,
            cell,
            names,
        )
    }

    /// One name per column of `table`, each of which finds that column alone.
    pub fn headers(&mut self, table: Node<'a>) -> Vec<String> {
        self.table(table).map(|table| table.names().to_vec()).unwrap_or_default()
    }

    fn in_row(&mut self, row: Node<'a>, names: &Names) -> Found<'a> {
        let Some(node) = table_of(row) else { return Ok(None) };
        self.table(node)?;
        let (Some(Ok(table)), Some(&number)) =
            (self.tables.get(&html::key(node)), self.rows.get(&html::key(row)))
        else {
            return Ok(None);
        };
        let mut cells = Vec::new();
        if self.extra.allows(row) {
            table.read(number, names, &mut cells)?;
        }
        Ok((!cells.is_empty() || table.has(names, Some(number))).then_some(cells))
    }

    /// In a table, or in one of its groups of rows.
    fn in_rows(&mut self, scope: Node<'a>, names: &Names) -> Found<'a> {
        let Some(node) = table_of(scope) else { return Ok(None) };
        if !self.table(node)?.has(names, None) {
            return Ok(None);
        }
        let Some(Ok(table)) = self.tables.get(&html::key(node)) else { return Ok(None) };
        let rows: Vec<_> = if scope == node { table.rows().collect() } else { scope.children().collect() };
        let mut cells = Vec::new();
        let is_footer = is_named(scope, &["tfoot"]);
        let extra = ExtraRows { footers: is_footer, ..self.extra };
        for &number in
            rows.iter().filter(|&&row| extra.allows(row)).filter_map(|&row| self.rows.get(&html::key(row)))
        {
            if is_footer || !(table.is_summary(number) || (!extra.totals && table.is_total(number))) {
                table.read(number, names, &mut cells)?;
            }
        }
        Ok(Some(cells))
    }

    /// In the nearest row above `scope` whose table has the column.
    fn around(&mut self, scope: Node<'a>, names: &Names) -> Found<'a> {
        let mut rows = scope.ancestors().filter(|&node| is_named(node, &["tr"]));
        rows.find_map(|row| self.in_row(row, names).transpose()).transpose()
    }

    /// In every table inside `scope` that has the column.
    fn below(&mut self, scope: Node<'a>, names: &Names) -> Found<'a> {
        let mut found: Option<Vec<_>> = None;
        for table in scope.descendants().filter(|&node| is_named(node, &["table"])) {
            if let Some(cells) = self.in_rows(table, names)? {
                found.get_or_insert_default().extend(cells);
            }
        }
        Ok(found)
    }

    fn table(&mut self, node: Node<'a>) -> Result<&Table<'a>, String> {
        let table = match self.tables.entry(html::key(node)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let table = Grid::new(node, &mut self.slots).map(Table::new);
                let rows = table.iter().flat_map(Table::rows);
                self.rows.extend(rows.map(html::key).zip(0..));
                new.insert(table)
            }
        };
        table.as_ref().map_err(String::clone)
    }
}

fn table_of(node: Node) -> Option<Node> {
    lineage(node).find(|&node| is_named(node, &["table"]))
}
