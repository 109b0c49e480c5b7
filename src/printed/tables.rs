//! Profiles with a line for each row: torch.profiler's table, and the CSV of Nsight Systems, Nsight Compute and
//! rocprof. The titles of the columns say which it is.

use super::totals::{Cost, Totals};

/// Where a table has the time of a row.
enum Time {
    /// In one column, with the microseconds of its unit: `Total Time (ns)`. A cell may have its own: `1.5ms`.
    Column(usize, f64),
    /// From a start to an end, in nanoseconds.
    Between(usize, usize),
    /// Nsight Compute has a row for each metric of a launch, with its name, its unit and its value in a row.
    Metric(usize),
    Absent,
}

pub struct Table {
    /// None, if the columns are aligned with spaces.
    csv: Option<csv_core::Reader>,
    /// It has semicolons because its numbers are written as `1.125,5`.
    has_decimal_commas: bool,
    width: usize,
    name: usize,
    time: Time,
    calls: Option<usize>,
    /// The column by which several rows are one launch, and the last value in it.
    launch: Option<(usize, String)>,
    /// In torch.profiler's table, an operator repeats the time of its kernels. Only it has time in this column.
    host_time: Option<usize>,
    /// Nsight Systems has tables of API calls too.
    is_of_host: bool,
}

const NAME_TITLES: [&str; 5] = ["kernel name", "kernel_name", "kernelname", "name", "operation"];
const DURATION_METRIC: &str = "gpu__time_duration.sum";

fn microseconds_of(unit: &str) -> Option<f64> {
    match unit.trim() {
        "ns" | "nsecond" => Some(1e-3),
        "us" | "µs" | "μs" | "usecond" => Some(1.0),
        "ms" | "msecond" => Some(1e3),
        "s" | "sec" | "second" => Some(1e6),
        _ => None,
    }
}

/// `5,312` or `1.5ms`, in microseconds if it has a unit, and else times `scale`.
fn number(cell: &str, scale: f64, has_decimal_commas: bool) -> Option<f64> {
    let digits = cell.trim_end_matches(char::is_alphabetic);
    let joined = digits.replace(char::is_whitespace, "");
    let whole = joined.split(',').next()?;
    let is_grouped = has_decimal_commas && whole.split('.').skip(1).all(|group| group.len() == 3);
    let plain = if is_grouped {
        joined.replace('.', "").replace(',', ".")
    } else {
        joined.replace(',', "")
    };
    let value: f64 = plain.parse().ok()?;
    value.is_finite().then(|| value * microseconds_of(&cell[digits.len()..]).unwrap_or(scale))
}

fn cells_of(line: &str, csv: Option<&mut csv_core::Reader>) -> Vec<String> {
    let Some(reader) = csv else {
        return line
            .split("  ")
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect();
    };
    let record = [line.as_bytes(), b"\n"].concat();
    let mut bytes = vec![0; record.len()];
    let mut ends = vec![0; line.bytes().filter(|it| b",;\t".contains(it)).count() + 1];
    reader.reset();
    let (.., count) = reader.read_record(&record, &mut bytes, &mut ends);
    let starts = std::iter::once(0).chain(ends.iter().copied());
    starts
        .zip(&ends[..count])
        .map(|(start, end)| String::from_utf8_lossy(&bytes[start..*end]).trim().to_owned())
        .collect()
}

impl Time {
    fn among(titles: &[String]) -> Time {
        let find = |title: &str| titles.iter().position(|it| it == title);
        for (column, title) in titles.iter().enumerate() {
            let unit = title.strip_prefix("total time (").or(title.strip_prefix("duration ("));
            if let Some(scale) = unit.and_then(|it| microseconds_of(it.trim_end_matches(')'))) {
                return Time::Column(column, scale);
            }
        }
        let on_device = titles.iter().position(|it| {
            it.starts_with("self ")
                && !it.contains(['%'])
                && !it.contains("cpu")
                && !it.ends_with("mem")
        });
        let others = ["totaldurationns", "durationns", "total time", DURATION_METRIC, "self cpu"];
        if let Some(column) = on_device.or(others.into_iter().find_map(find)) {
            return Time::Column(column, 1e-3);
        }
        let mut pairs = [("beginns", "endns"), ("start_timestamp", "end_timestamp")].into_iter();
        match (pairs.find_map(|(start, end)| find(start).zip(find(end))), find("metric name")) {
            (Some((start, end)), _) => Time::Between(start, end),
            (None, Some(column)) => Time::Metric(column),
            (None, None) => Time::Absent,
        }
    }
}

impl Table {
    /// The table that a line is the head of.
    pub fn starting_at(line: &str) -> Option<Table> {
        let line = &line.to_lowercase().replace('\u{a0}', " ");
        if !line.contains("name") && !line.contains("operation") {
            return None;
        }
        // A spreadsheet may have saved it with semicolons or tabs.
        let delimiter = [b'\t', b';', b','].into_iter().find(|it| line.as_bytes().contains(it));
        let mut csv = delimiter.map(|it| csv_core::ReaderBuilder::new().delimiter(it).build());
        let titles = cells_of(line, csv.as_mut());
        let find = |title: &str| titles.iter().position(|it| it == title);
        let name = NAME_TITLES.into_iter().find_map(find)?;
        let time = Time::among(&titles);
        if matches!(time, Time::Absent) && !titles[name].starts_with("kernel") {
            return None;
        }
        let host_time = find("self cpu")
            .filter(|column| !matches!(time, Time::Column(own, _) if own == *column));
        Some(Table {
            csv,
            has_decimal_commas: delimiter == Some(b';'),
            width: titles.len(),
            name,
            time,
            calls: ["instances", "calls", "# of calls", "count"].into_iter().find_map(find),
            launch: find("id").or(find("dispatch_id")).map(|column| (column, String::new())),
            host_time,
            is_of_host: find("num calls").is_some(),
        })
    }

    /// Adds a line to the totals, and says whether it is a row.
    pub fn add(&mut self, line_number: u32, line: &str, totals: &mut Totals) -> bool {
        let cells = cells_of(line, self.csv.as_mut());
        if cells.len() != self.width || cells[self.name].starts_with("---") {
            return false;
        }
        let cell =
            |column: usize, scale: f64| number(cells.get(column)?, scale, self.has_decimal_commas);
        let microseconds = match &mut self.time {
            // Nsight Compute's raw page has the units in its first row.
            Time::Column(column, scale) if cells[self.name].is_empty() => {
                *scale = microseconds_of(&cells[*column]).unwrap_or(*scale);
                None
            }
            Time::Column(column, scale) => cell(*column, *scale),
            Time::Between(start, end) => {
                let stamp = |column: usize| cells[column].parse::<u64>().ok();
                stamp(*end)
                    .zip(stamp(*start))
                    .map(|(end, start)| end.saturating_sub(start) as f64 * 1e-3)
            }
            Time::Metric(column) if matches!(&*cells[*column], DURATION_METRIC | "Duration") => {
                cells.get(*column + 1).and_then(|unit| cell(*column + 2, microseconds_of(unit)?))
            }
            Time::Metric(_) | Time::Absent => None,
        };
        let mut cost = Cost {
            calls: self.calls.and_then(|column| cell(column, 1.0)).map_or(1, |count| count as u64),
            microseconds: microseconds.unwrap_or(0.0),
        };
        if let Some((column, last)) = &mut self.launch
            && std::mem::replace(last, cells[*column].clone()) == cells[*column]
        {
            cost.calls = 0;
            if !matches!(self.time, Time::Metric(_)) {
                cost.microseconds = 0.0;
            }
        }
        let is_operator = self.host_time.is_some_and(|column| cell(column, 1.0) != Some(0.0));
        if !is_operator && !self.is_of_host {
            totals.add(line_number, &cells[self.name], cost);
        }
        true
    }
}
