//! The sections about what cost depends on.

use maud::{Markup, html};

use super::chart::{Chart, Point};
use super::{mebibytes, table};
use crate::Report;
use crate::report::{Ablation, Accuracy, Cost, Quantiles, Resolution, Streaming, WorldSize, grouped, significant};

pub fn sections(report: &Report) -> Markup {
    html! {
        section {
            h2 { "Streaming" }
            @match &report.streaming {
                Some(flight) => (streaming(report, flight)),
                None => p { "The terrain is wholly in memory, so nothing streams." },
            }
        }
        section { h2 { "Frame time against measured error" } (accuracy(report)) }
        section { h2 { "Cost against resolution" } (resolutions(&report.resolutions)) }
        section { h2 { "Cost against world size" } (world_sizes(&report.world_sizes)) }
        @if let Some(rows) = &report.ablation { section { h2 { "What each optimisation buys" } (ablation(rows)) } }
    }
}

fn streaming(report: &Report, flight: &Streaming) -> Markup {
    let times = [("Select", flight.select_ms), ("Prepare", flight.prepare_ms), ("Added by streaming", flight.added_ms)];
    let row = |(name, times): (&str, Quantiles)| {
        html! { th { (name) } @for ms in [times.median, times.p99, times.worst] { td { (significant(ms)) } } }
    };
    let waits =
        report.paths.iter().filter_map(|it| Some(format!("{} {} ms", it.name, significant(it.longest_wait_ms?))));
    let memory: Vec<_> = flight.process_bytes.iter().map(|&bytes| mebibytes(bytes)).collect();
    html! {
        p {
            "Along the paths, a frame's clock starts once its tiles have loaded, so that every run draws the same. "
            "The longest waits in the warm-up were: " (waits.collect::<Vec<_>>().join(", ")) "."
        }
        p {
            "A game does not wait. In a flight of " (flight.seconds as f32) " s in real time, from a cold start, "
            (flight.frames) " frames were selected and prepared, but not drawn, and " (flight.complete_frames)
            " had all their tiles. It loaded " (grouped(flight.tiles_loaded)) " tiles and evicted "
            (grouped(flight.tiles_evicted)) "."
        }
        (table(["Milliseconds", "Median", "99th percentile", "Worst"], times.map(row)))
        @if !memory.is_empty() { p { "The process's memory as the flight went on: " (memory.join(", ")) "." } }
    }
}

fn cost(cost: &Cost) -> Markup {
    html! { td { (grouped(cost.triangles)) } td { (significant(cost.cpu_ms)) } td { (significant(cost.frame_ms)) } }
}

fn plot(x: f64, cost: &Cost, label: String) -> Point {
    Point { x, ms: cost.frame_ms, range: cost.range_ms, label }
}

fn accuracy(report: &Report) -> Markup {
    let measured = || report.accuracy.iter().filter(|point| point.rays > 0);
    let Some(rays) = measured().map(|point| point.rays).min() else {
        return html! { p { "No view shows any ground, so there is no error to measure." } };
    };
    let point = |it: &Accuracy| plot(it.p999_px, &it.cost, it.setting.to_string());
    let chart = Chart {
        across: "Measured error at the 99.9th percentile, in pixels",
        points: measured().map(point).collect(),
        marked: measured().position(|point| point.setting == report.conditions.pixel_error),
        labels_axis: false,
    };
    let row = |it: &Accuracy| {
        html! {
            th { (it.setting) } td { (format!("{:.2}", it.p999_px)) }
            td.worse[it.worst_px > f64::from(it.setting) + 0.05] { (format!("{:.2}", it.worst_px)) }
            (cost(&it.cost))
        }
    };
    html! {
        p {
            "Still views at each " code { "--pixel-error" } ". At least " (grouped(rays as u64)) " rays were cast at the "
            "true heights, to find how far the drawn ground is above or below them on screen."
        }
        div.pair {
            (chart.draw())
            (table(["Setting", "99.9%, px", "Worst, px", "Triangles", "CPU ms", "Frame ms"], measured().map(row)))
        }
    }
}

fn resolutions(points: &[Resolution]) -> Markup {
    let point = |it: &Resolution| plot(f64::from(it.size[0]) * f64::from(it.size[1]) / 1e6, &it.cost, String::new());
    let chart = Chart { across: "Millions of pixels", points: points.iter().map(point).collect(), ..Chart::default() };
    let row = |it: &Resolution| html! { th { (it.size[0]) "×" (it.size[1]) } (cost(&it.cost)) };
    html! {
        p { "The same still views. A larger picture needs more triangles too, to keep the same error in pixels." }
        div.pair { (chart.draw()) (table(["Picture", "Triangles", "CPU ms", "Frame ms"], points.iter().map(row))) }
    }
}

fn world_sizes(sizes: &[WorldSize]) -> Markup {
    let name = |it: &WorldSize| format!("{}²", grouped(it.side.into()));
    let point = |(step, it): (u32, &WorldSize)| plot(step.into(), &it.cost, name(it));
    let chart =
        Chart { across: "Samples", points: (0..).zip(sizes).map(point).collect(), labels_axis: true, marked: None };
    let row = |it: &WorldSize| html! { th { (name(it)) } td { (significant(it.build_ms)) } (cost(&it.cost)) };
    html! {
        p {
            "Ever larger squares around the middle of the map, mirrored past its edges, and seen from the same three "
            "places in that middle. They are in memory, and have no objects."
        }
        div.pair {
            (chart.draw())
            (table(["Samples", "Build ms", "Triangles", "CPU ms", "Frame ms"], sizes.iter().map(row)))
        }
    }
}

fn ablation(rows: &[Ablation]) -> Markup {
    let figures: [fn(&Cost) -> String; 5] = [
        |it| significant(it.frame_ms),
        |it| significant(it.cpu_ms),
        |it| grouped(it.triangles),
        |it| grouped(it.frustum_tests),
        |it| grouped(it.draw_calls),
    ];
    let row = |Ablation { optimisation, gain, note }: &Ablation| {
        html! {
            th { (optimisation) }
            @if let Some(gain) = gain {
                td.(if gain.is_noise() { "quiet" } else if gain.ratio > 1.0 { "better" } else { "worse" }) { (gain) }
                @for [on, off] in figures.map(|figure| [&gain.on, &gain.off].map(figure)) {
                    td.quiet[on == off] { (on) @if on != off { " → " (off) } }
                }
            } @else {
                td.note.quiet colspan="6" { (note.as_deref().unwrap_or_default()) }
            }
        }
    };
    let headings = ["", "Off over on", "Frame ms", "CPU ms", "Triangles", "Frustum tests", "Draws"];
    html! {
        p { "Still views, drawn by turns with it on → off, and everything else as it was." }
        (table(headings, rows.iter().map(row)))
        @for row in rows.iter().filter(|row| row.gain.is_some()) {
            @if let Some(note) = &row.note { p { code { (row.optimisation) } ". " (note) "." } }
        }
    }
}
