//! The application kernels' ratios to a peer, as an SVG chart.

use crate::report::{Row, mean_ratio};
use crate::workload::Group;
use std::fmt::Write;

const WIDTH: f64 = 640.0;
const ROW_HEIGHT: f64 = 22.0;
const TOP: f64 = 52.0;

/// The scale is logarithmic, so that half and twice the speed look alike.
const TICKS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

fn across(ratio: f64) -> f64 {
    150.0 + 60.0 * (ratio.clamp(TICKS[0], TICKS[TICKS.len() - 1]) / TICKS[0]).log2()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

pub fn draw(title: &str, rows: &[Row]) -> Result<String, std::fmt::Error> {
    let applications = rows.iter().filter(|row| row.workload.group() == Group::Applications);
    let mean = mean_ratio(rows, Group::Applications).map(|mean| ("geometric mean".to_owned(), mean));
    let bars =
        Vec::from_iter(applications.filter_map(|row| Some((row.workload.to_string(), row.ratio()?))).chain(mean));
    let bottom = TOP + ROW_HEIGHT * bars.len() as f64;
    let (mut svg, height) = (String::new(), bottom + 30.0);
    let style = r#"font-family="sans-serif" font-size="13""#;
    writeln!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {style}>"#)?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(svg, r#"<text x="12" y="20" font-weight="bold">{}</text>"#, escaped(title))?;
    writeln!(svg, r#"<text x="12" y="38">The peer's time over Einkorn's. Above 1, Einkorn is faster.</text>"#)?;
    for tick in TICKS {
        let (x, colour) = (across(tick), if tick == 1.0 { "black" } else { "gainsboro" });
        writeln!(svg, r#"<path d="M{x} {TOP}V{bottom}" stroke="{colour}"/>"#)?;
        writeln!(svg, r#"<text x="{x}" y="{}" text-anchor="middle">{tick}</text>"#, bottom + 18.0)?;
    }
    for (position, (name, ratio)) in bars.iter().enumerate() {
        let (y, left, right) =
            (TOP + ROW_HEIGHT * position as f64 + 15.0, across(ratio.min(1.0)), across(ratio.max(1.0)));
        let colour = if *ratio < 1.0 { "firebrick" } else { "steelblue" };
        writeln!(svg, r#"<text x="130" y="{y}" text-anchor="end">{name}</text>"#)?;
        writeln!(svg, r#"<path d="M{left:.1} {}H{right:.1}" stroke="{colour}" stroke-width="14"/>"#, y - 4.0)?;
        writeln!(svg, r#"<text x="{:.1}" y="{y}">{ratio:.2}</text>"#, right + 5.0)?;
    }
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_devices_name_stays_text() {
        assert!(super::draw("<b> & co", &[]).unwrap().contains(">&lt;b> &amp; co</text>"));
    }
}
