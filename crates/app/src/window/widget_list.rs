//! Lists the widgets on show, so that tests and scripts can work the window by their names.

use std::path::PathBuf;

use egui::accesskit::{Node, NodeId, Role, TreeUpdate};
use serde_json::json;

/// The JSON file that `ESCARP_WIDGETS` names. It is replaced after each frame.
pub struct WidgetList(PathBuf);

impl WidgetList {
    pub fn if_asked_for(context: &egui::Context) -> Option<Self> {
        let path = std::env::var_os("ESCARP_WIDGETS")?;
        context.enable_accesskit();
        Some(Self(path.into()))
    }

    pub fn write(&self, context: &egui::Context, TreeUpdate { nodes, .. }: &TreeUpdate) -> std::io::Result<()> {
        let text_of = |node: &Node| node.label().or(node.value()).map(String::from);
        let label_of = |id: &NodeId| text_of(&nodes.iter().find(|(other, _)| other == id)?.1);
        let describe = |(_, node): &(NodeId, Node)| {
            let label = node.labelled_by().first().filter(|_| node.role() != Role::Label).and_then(label_of);
            let (name, bounds) = (label.or_else(|| text_of(node))?, node.bounds()?);
            let pixels = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|at| at as f32 * context.pixels_per_point());
            let role = format!("{:?}", node.role());
            Some(
                json!({ "name": name, "role": role, "value": node.value(), "enabled": !node.is_disabled(), "pixels": pixels }),
            )
        };
        let widgets =
            Vec::from_iter(nodes.iter().filter(|(_, node)| node.role() != Role::TextRun).filter_map(describe));
        let list = json!({ "frame": context.cumulative_frame_nr(), "widgets": widgets });
        // Not by `files::write`, which waits for the disk.
        let partial = self.0.with_added_extension("partial");
        std::fs::write(&partial, list.to_string()).and_then(|()| std::fs::rename(&partial, &self.0))
    }
}
