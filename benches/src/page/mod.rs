//! `report.html`: one page that needs no script and no other file. `maud` escapes every name that goes into it.

mod chart;
mod flights;
mod live;
mod studies;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::compare::Verdict;
use crate::report::{Counters, UNAVAILABLE, grouped};
use crate::statistics::mean;
use crate::{Comparison, Report};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl Report {
    /// A self-contained page, with any comparison to a baseline at its head. A report that was read from a file has
    /// no pictures.
    pub fn to_html(&self, comparison: Option<&Comparison>) -> String {
        let (conditions, [width, height]) = (&self.conditions, self.conditions.size);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { "Escarp benchmark: " (conditions.input) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        p.kicker { "Escarp benchmark" }
                        h1 { (conditions.input) }
                        p { (width) "×" (height) ", " (conditions.shading) " shading, on " (conditions.adapter) }
                        @for caveat in self.caveats() { p.caveat { (caveat) } }
                    }
                    (headlines(self))
                    @if let Some(comparison) = comparison { (against_baseline(comparison)) }
                    @if !self.live.is_empty() { (live::section(&self.live)) }
                    (flights::sections(self))
                    (studies::sections(self))
                    section {
                        h2 { "Adapter and settings" }
                        dl { @for (name, value) in conditions.all() { div { dt { (name) } dd { (value) } } } }
                    }
                }
            }
        };
        page.into_string()
    }
}

fn headlines(report: &Report) -> Markup {
    let card =
        |name: &str, value: String, aside: String| html! { div { span { (name) } b { (value) } small { (aside) } } };
    let per_frame = |of: fn(&Counters) -> u64| {
        grouped(mean(report.frames().map(|frame| of(&frame.counters) as f64)).round() as u64)
    };
    let (triangles, draw_calls) = (per_frame(|it| it.triangles), per_frame(|it| it.draw_calls));
    let setting = report.conditions.pixel_error;
    let error = report.accuracy_at(setting).map(|error| format!("{:.2} px", error.worst_px));
    let leading = match report.live.as_slice() {
        [] => flights::headlines(report).to_vec(),
        flights => live::headlines(flights).to_vec(),
    };
    html! {
        div.cards {
            @for [name, value, aside] in leading { (card(&name, value, aside)) }
            (card("Worst measured error", error.unwrap_or(UNAVAILABLE.into()), format!("of {setting} px allowed")))
            (card("Terrain triangles", triangles, format!("and {draw_calls} draw calls a frame")))
        }
    }
}

fn against_baseline(comparison: &Comparison) -> Markup {
    let class = |verdict| match verdict {
        Verdict::Worse => "worse",
        Verdict::Better => "better",
        Verdict::Unsure => "unsure",
        Verdict::Same | Verdict::Differs => "quiet",
    };
    let rows = comparison.rows().map(|it| {
        html! {
            th { (it.what) } td { (it.old) } td { (it.new) } td { (it.change) }
            td.(class(it.verdict)) { (it.verdict.word()) }
        }
    });
    let (verdict, conclusion) = comparison.conclusion();
    html! {
        section {
            h2 { "Against the baseline" }
            p.conclusion.(class(verdict)) { (conclusion) }
            ul { @for remark in comparison.remarks() { li { (remark) } } }
            (table(["", "Baseline", "This run", "Change", "Verdict"], rows))
        }
    }
}

/// Each of the `rows` is its cells.
fn table<'a>(headings: impl IntoIterator<Item = &'a str>, rows: impl IntoIterator<Item = Markup>) -> Markup {
    html! {
        div.table {
            table {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows { tr { (row) } } }
            }
        }
    }
}

fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", grouped(bytes.div_ceil(1 << 20)))
}
