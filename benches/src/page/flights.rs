//! The sections about the paths.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::chart::{Chart, Point};
use super::{mebibytes, table};
use crate::Report;
use crate::report::{
    Column, Counters, Frame, PathReport, Sample, SettledRow, Summary, UNAVAILABLE, grouped, significant,
};
use crate::statistics::{mean, quantile};

const STAGES: [Column<Sample, f64>; 5] = [
    ("Select patches", |it| it.select_ms),
    ("Scatter and cull objects", |it| it.objects_ms),
    ("Prepare: paint and upload", |it| it.prepare_ms),
    ("Encode", |it| it.encode_ms),
    ("Submit, and wait for the GPU", |it| it.submit_ms),
];

pub fn sections(report: &Report) -> Markup {
    let rounds = report.frames().next().map_or(0, |frame| frame.rounds.len());
    let summaries = report.settled_rows().into_iter().map(summary);
    html! {
        section {
            h2 { "Settled frames" }
            p {
                "Each waits for all its detail, so every run draws the same. Milliseconds from the start of selection "
                "until the GPU has finished. Each path was flown " (rounds) " times after a warm-up, and a frame "
                "counts with its median. The range beside a figure is from each frame's least time and its most."
            }
            (table(["Path", "Frames", "Median", "99th percentile", "Worst"], summaries))
        }
        section {
            h2 { "Where the time goes" }
            p { "Milliseconds in the average frame." }
            h3 { "CPU, by stage" }
            (stages(report))
            h3 { "GPU, by pass" }
            (passes(report))
        }
        section {
            h2 { "Along each path" }
            p { "The line is each frame's median, and the band is its range over the rounds." }
            @for path in &report.paths { (along(path)) }
        }
        section {
            h2 { "Counters" }
            p { "The average frame, with the most in any frame beside it." }
            (counters(report))
        }
        section { h2 { "Memory" } (memory(report)) }
    }
}

/// The name, the figure and the small print of each card that leads a page with no live flights.
pub fn headlines(report: &Report) -> [[String; 3]; 3] {
    let Summary { median, p99, worst } = SettledRow::of("", &report.paths).summary;
    [("Median frame", median), ("99th percentile", p99), ("Worst frame", worst)].map(|(name, figure)| {
        [name.into(), format!("{} ms", significant(figure.ms)), format!("{} over the rounds", figure.range())]
    })
}

fn summary(SettledRow { name, frames, summary, .. }: SettledRow) -> Markup {
    html! {
        th { (name) } td { (frames) }
        @for figure in summary.figures() { td { (significant(figure.ms)) small { (figure.range()) } } }
    }
}

/// With a column for each path.
fn by_path(report: &Report, rows: impl IntoIterator<Item = Markup>) -> Markup {
    table([""].into_iter().chain(report.paths.iter().map(|path| path.name.as_str())), rows)
}

/// Each time has a bar behind it, for its share of the frame.
fn shares(report: &Report, name: &str, of: impl Fn(&PathReport) -> f64) -> Markup {
    html! {
        th { (name) }
        @for path in &report.paths {
            @let share = of(path) / mean(path.frames.iter().map(Frame::ms));
            td.bar style={ "--share:" ((share * 100.0).round()) "%" } { (significant(of(path))) }
        }
    }
}

fn stages(report: &Report) -> Markup {
    let row = |(name, of)| shares(report, name, |path| mean(path.frames.iter().map(|frame| frame.usual(of))));
    by_path(report, STAGES.map(row))
}

fn passes(report: &Report) -> Markup {
    let mut labels = Vec::new();
    for pass in report.paths.iter().flat_map(|path| path.passes.iter().flatten()) {
        labels.extend((!labels.contains(&&pass.label)).then_some(&pass.label));
    }
    if labels.is_empty() {
        return html! { p { "GPU times are " (UNAVAILABLE) ": the adapter has no timestamp queries." } };
    }
    let row = |label: &String| {
        let ms = |path: &PathReport| path.passes.iter().flatten().find(|it| it.label == *label).map_or(0.0, |it| it.ms);
        shares(report, label.trim_start_matches("escarp "), ms)
    };
    by_path(report, labels.into_iter().map(row))
}

fn along(path: &PathReport) -> Markup {
    let point = |(index, frame): (usize, &Frame)| {
        let range = [0.0, 1.0].map(|share| quantile(frame.rounds.iter().map(|it| it.frame_ms), share));
        Point { x: index as f64, ms: frame.ms(), range, ..Point::default() }
    };
    let points = path.frames.iter().enumerate().map(point).collect();
    let (chart, worst) = (Chart { across: "Frame", points, ..Chart::default() }, &path.frames[path.worst_frame]);
    html! {
        h3 { (path.name) }
        div.pair {
            (Chart { marked: Some(path.worst_frame), ..chart }.draw())
            figure {
                @if !path.picture.is_empty() {
                    img alt="The worst frame" src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(&path.picture)) };
                }
                figcaption {
                    "The worst is frame " (path.worst_frame) ": " (significant(worst.ms())) " ms, of which "
                    (significant(worst.usual(Sample::cpu_ms))) " before the submit, for "
                    (grouped(worst.counters.triangles)) " triangles."
                }
            }
        }
    }
}

fn counters(report: &Report) -> Markup {
    let row = |(name, of): Column<Counters, u64>| {
        html! {
            th { (name) }
            @for path in &report.paths {
                @let counts = path.frames.iter().map(|frame| of(&frame.counters));
                td {
                    (grouped(mean(counts.clone().map(|count| count as f64)).round() as u64))
                    small { (grouped(counts.max().unwrap_or(0))) }
                }
            }
        }
    };
    let is_used = |(_, of): &Column<Counters, u64>| report.frames().any(|frame| of(&frame.counters) > 0);
    by_path(report, Counters::ALL.into_iter().filter(is_used).map(row))
}

fn memory(Report { memory, streaming, load_ms, .. }: &Report) -> Markup {
    let tiles = if streaming.is_some() { mebibytes(memory.tile_bytes) } else { "none".into() };
    let cells = [
        ("The whole process", memory.process_bytes.map_or(UNAVAILABLE.into(), mebibytes)),
        ("Streamed tiles", tiles),
        ("GPU: heights and maps", mebibytes(memory.map_bytes)),
        ("GPU: layer textures", mebibytes(memory.layer_bytes)),
        ("GPU: models and shadows", mebibytes(memory.model_bytes)),
    ];
    html! {
        p { "The most at any frame. The terrain took " (significant(*load_ms)) " ms to open." }
        div.cards { @for (name, value) in cells { div { span { (name) } b { (value) } } } }
    }
}
