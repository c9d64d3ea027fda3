//! The section about the live flights.

use maud::{Markup, html};

use super::chart::{Chart, Point};
use super::table;
use crate::report::{LiveFlight, LiveFrame, LiveSummary, significant};
use crate::statistics::{median, quantile};

/// A chart has at most this many points.
const MOST_POINTS: usize = 200;

pub fn section(flights: &[LiveFlight]) -> Markup {
    let row =
        |(name, summary): (&str, LiveSummary)| html! { th { (name) } @for cell in summary.cells() { td { (cell) } } };
    html! {
        section {
            h2 { "Live flights" }
            p {
                "A game's loop, which waits for nothing and goes by the clock. Times are in milliseconds. A frame takes "
                "the longer of the calling thread's time (CPU) and the GPU's, since a game overlaps the two. A hitch "
                "takes either one twice as long as the frames around it, and 4 ms longer. Late frames had detail "
                "still to come."
            }
            (table(["Flight"].into_iter().chain(LiveSummary::HEADINGS), LiveSummary::rows(flights).map(row)))
            div.pair { @for flight in flights { div { h3 { (flight.name) } (chart(flight)) } } }
        }
    }
}

/// Where frames share a point, its band has the least and the most of them.
fn chart(flight: &LiveFlight) -> Markup {
    let point = |frames: &[LiveFrame]| {
        let times = || frames.iter().map(LiveFrame::ms);
        let range = [0.0, 1.0].map(|share| quantile(times(), share));
        Point { x: frames[0].seconds, ms: median(times()), range, ..Point::default() }
    };
    let points = flight.frames.chunks(flight.frames.len().div_ceil(MOST_POINTS)).map(point).collect();
    Chart { across: "Seconds", points, ..Chart::default() }.draw()
}

/// The name, the figure and the small print of each card that leads the page.
pub fn headlines(flights: &[LiveFlight]) -> [[String; 3]; 4] {
    let all = LiveSummary::of(flights);
    let ms = |value| format!("{} ms", significant(value));
    [
        ["Frames a second".into(), significant(all.frames_a_second), "in live flight".into()],
        ["The limit is the".into(), all.limit.into(), format!("median GPU time {}", ms(all.gpu_ms.median))],
        ["Calling thread".into(), ms(all.cpu_ms.median), format!("{} at the 99th percentile", ms(all.cpu_ms.p99))],
        ["Worst frame".into(), ms(all.worst_frame_ms), format!("hitches: {} in {} frames", all.hitches, all.frames)],
    ]
}
