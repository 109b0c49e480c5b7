//! How a column of a shared array falls on the banks.
//!
//! Shared memory is dealt to the banks four bytes at a time. Lanes that touch different words of
//! one bank take turns, which is what threads do that each read one row of an ill-sized array.

use crate::source::counted;
use crate::workspace::GpuTarget;

const BANK_BYTES: i64 = 4;
/// The widest element that one instruction reads.
const WIDEST_ELEMENT: i64 = 16;

/// The last two extents of an array.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub element_bytes: i64,
    pub rows: i64,
    pub columns: i64,
}

/// A line for each number of banks under which a column has conflicts.
pub fn advice(matrix: Matrix, target: Option<&GpuTarget>) -> Vec<String> {
    let cases = match target {
        Some(target) => {
            Vec::from_iter(target.banks.map(|banks| (banks, target.processor.as_str())))
        }
        None => vec![(32, "most targets"), (64, "gfx950 and gfx1250")],
    };
    cases
        .into_iter()
        .filter_map(|(banks, hardware)| matrix.advice(banks as i64, hardware))
        .collect()
}

impl Matrix {
    fn advice(self, banks: i64, hardware: &str) -> Option<String> {
        let is_one_access = (self.element_bytes as u64).is_power_of_two();
        if !is_one_access || self.element_bytes > WIDEST_ELEMENT {
            return None;
        }
        let deepest = self.deepest_bank(banks)?;
        if deepest == 1 {
            return None;
        }
        let is_enough = |padding: &i64| {
            Matrix { columns: self.columns + padding, ..self }.deepest_bank(banks) == Some(1)
        };
        let padding = counted((1..=2 * BANK_BYTES).find(is_enough)?, "element");
        Some(format!(
            "With the {banks} banks of {hardware}, {deepest} elements of a column share a bank, so \
             threads that read it take turns. Padding each row by {padding} avoids that."
        ))
    }

    /// The most elements of a column that start in one bank, among as many as the banks could serve
    /// at once. Nothing, if rows do not start at a bank's edge.
    fn deepest_bank(self, banks: i64) -> Option<i64> {
        let row_bytes = self.columns * self.element_bytes;
        if row_bytes == 0 || row_bytes % BANK_BYTES != 0 {
            return None;
        }
        let at_once = banks * BANK_BYTES / self.element_bytes.max(BANK_BYTES);
        let bank_of = |row: i64| row * row_bytes / BANK_BYTES % banks;
        // Rows are evenly spaced, so no bank has more than the first one.
        let deepest = (0..self.rows.min(at_once)).filter(|&row| bank_of(row) == 0).count();
        Some(deepest.max(1) as i64)
    }
}
