//! The columns that a table has although nothing stands in them. If they were left out, the figures to their right would
//! pass for theirs: credits would read as debits.

use super::columns::Columns;
use super::rows::Row;
use super::rules::Rules;
use super::spans::Span;

/// In ems. Two lines that stand closer together are a double border.
const MIN_CELL_WIDTH: f64 = 1.0;
/// In points. Edges that differ by less line up.
const SLACK: f64 = 2.0;
/// A running header or footer has fewer columns than this.
const MIN_COLUMNS: usize = 3;

#[derive(Clone, Copy)]
struct Slot {
    left: f64,
    right: f64,
    /// The column of spans that stands in it, unless it is empty.
    column: Option<usize>,
}

/// All the columns of a table, from left to right.
pub struct Outline {
    slots: Vec<Slot>,
    /// Whether the table begins with figures, as one does that goes on from the page before.
    lacks_header: bool,
    has_amounts: bool,
}

impl Outline {
    pub fn of(rows: &[Row], columns: &Columns, rules: &Rules) -> Self {
        let filled = (0..columns.len()).map(|column| {
            let (left, right) = columns.edges(column);
            Slot { left, right, column: Some(column) }
        });
        let mut slots: Vec<Slot> = filled.chain(empty_ruled_slots(rows, columns, rules)).collect();
        slots.sort_by(|one, other| one.left.total_cmp(&other.left));
        let has_amount = |row: &Row| row.spans.iter().any(Span::is_amount);
        let lacks_header = rows.iter().find(|row| !row.is_single()).is_some_and(has_amount);
        Self { slots, lacks_header, has_amounts: rows.iter().any(has_amount) }
    }

    /// One row, with a tab between two cells. A heading has only its text.
    pub fn line(&self, cells: &[String]) -> String {
        let cells: Vec<&str> = self.slots.iter().map(|slot| slot.column.map_or("", |column| &cells[column])).collect();
        if cells.iter().skip(1).all(|cell| cell.is_empty()) { cells.concat() } else { cells.join("\t") }
    }

    /// Takes over the columns of an earlier table, if this one goes on in them. Returns whether it does.
    pub fn continue_from(&mut self, earlier: &Self) -> bool {
        let may_go_on = self.lacks_header || (!self.has_amounts && self.is_wide());
        if !may_go_on || self.slots.len() < 2 || self.slots.len() > earlier.slots.len() {
            return false;
        }
        // Facing pages have different margins.
        let margin = self.is_wide().then(|| self.slots[0].left - earlier.slots[0].left);
        let Some(slots) = [0.0].into_iter().chain(margin).find_map(|shift| self.fitted(earlier, shift)) else {
            return false;
        };
        self.slots = slots;
        true
    }

    pub fn is_wide(&self) -> bool {
        self.slots.len() >= MIN_COLUMNS
    }

    /// Whether this may be the rest of an earlier table, less a column that cannot be told.
    pub fn may_lack_column_of(&self, earlier: &Self) -> bool {
        self.lacks_header && self.slots.len() < earlier.slots.len()
    }

    /// The earlier table's slots, moved by `shift`, with the columns of this one in them.
    fn fitted(&self, earlier: &Self, shift: f64) -> Option<Vec<Slot>> {
        let moved = |slot: &Slot| Slot { left: slot.left + shift, right: slot.right + shift, column: None };
        let mut slots: Vec<Slot> = earlier.slots.iter().map(moved).collect();
        let (mut next_free, mut in_line) = (0, 0);
        for own in &self.slots {
            let overlap = |place: &usize| slots[*place].right.min(own.right) - slots[*place].left.max(own.left);
            let place = (0..slots.len()).max_by(|one, other| overlap(one).total_cmp(&overlap(other)))?;
            if place < next_free || overlap(&place) <= 0.0 {
                return None;
            }
            let (left, right) = (slots[place].left - own.left, slots[place].right - own.right);
            let is_within = left < 0.0 && right > 0.0;
            in_line += usize::from(is_within || [left, right, left.midpoint(right)].iter().any(|by| by.abs() < SLACK));
            slots[place].column = own.column;
            next_free = place + 1;
        }
        // One column may have had only its header so far, which need not line up with its values.
        (in_line >= 2 && in_line + 1 >= self.slots.len()).then_some(slots)
    }
}

fn empty_ruled_slots(rows: &[Row], columns: &Columns, rules: &Rules) -> Vec<Slot> {
    let (first, last) = (&rows[0], &rows[rows.len() - 1]);
    let Some(fullest) = rows.iter().max_by_key(|row| row.spans.len()) else { return Vec::new() };
    // Empty columns outside the filled ones part no figure from its label or header.
    let Some(end) = columns.len().checked_sub(1).map(|last| columns.centre(last)) else { return Vec::new() };
    let lines: Vec<f64> = rules.upright(columns.centre(0), end, fullest.spans[0].middle()).collect();
    let (top, bottom) = (first.baseline - 1.5 * first.size, last.baseline + last.size);
    let is_empty_cell = |pair: &&[f64]| {
        let (left, right) = (pair[0] + SLACK, pair[1] - SLACK);
        let passes = |row: &&Row| pair.iter().all(|x| rules.has_upright(x - SLACK, x + SLACK, row.spans[0].middle()));
        // No level line crosses the room between two tables that stand side by side.
        pair[1] - pair[0] > MIN_CELL_WIDTH * fullest.size
            && columns.under(left, right).is_empty()
            && rules.has_level(top, bottom, left, right)
            && rows.iter().filter(passes).count() * 2 > rows.len()
    };
    lines.windows(2).filter(is_empty_cell).map(|pair| Slot { left: pair[0], right: pair[1], column: None }).collect()
}
