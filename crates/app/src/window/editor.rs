//! The Edit tab: which tool is in hand, and one undo for them all.

use std::path::Path;

use anyhow::Result;
use egui::Ui;
use winit::keyboard::KeyCode;

use super::canvas::Canvas;
use super::dressing::{Brush, Brushes, Course, Courses, History, Kind, Things, water};
use super::stage::Stage;
use super::tab::{Pointer, Tab, Workspace};
use super::viewer::Action;
use super::widgets::{section, segments};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tool {
    #[default]
    Select,
    Place(Kind),
    Draw(Course),
    Lake,
    Brush(Brush),
}

/// In rows, as the panel shows them.
const DRESSING: [&[(Tool, &str)]; 2] = [
    &[(Tool::Select, "Select"), (Tool::Place(Kind::Model), "Place"), (Tool::Place(Kind::Light), "Light")],
    &[(Tool::Draw(Course::Road), "Road"), (Tool::Draw(Course::River), "River"), (Tool::Lake, "Lake")],
];
const BRUSHES: [&[(Tool, &str)]; 2] = [
    &[
        (Tool::Brush(Brush::Raise), "Raise"),
        (Tool::Brush(Brush::Lower), "Lower"),
        (Tool::Brush(Brush::Flatten), "Flatten"),
        (Tool::Brush(Brush::Smooth), "Smooth"),
    ],
    &[
        (Tool::Brush(Brush::Paint), "Paint"),
        (Tool::Brush(Brush::Cut), "Cut"),
        (Tool::Brush(Brush::Fill), "Fill"),
        (Tool::Brush(Brush::Plant), "Plant"),
        (Tool::Brush(Brush::Clear), "Clear"),
    ],
];

#[derive(Default)]
pub struct Editor {
    tool: Tool,
    history: History,
    things: Things,
    courses: Courses,
    brushes: Brushes,
}

impl Editor {
    /// Unless it only selects.
    pub fn tool_name(&self) -> Option<String> {
        let mut tools = DRESSING.iter().chain(&BRUSHES).copied().flatten();
        tools.find(|(tool, _)| *tool == self.tool && *tool != Tool::Select).map(|(_, name)| name.to_lowercase())
    }

    pub fn next_brush(&mut self) {
        let mut brushes = BRUSHES.into_iter().flatten().map(|&(tool, _)| tool);
        if matches!(self.tool, Tool::Brush(_)) {
            brushes.find(|&tool| tool == self.tool);
        }
        self.take_up(brushes.next().unwrap_or_default());
    }

    /// Takes back the last thing that was done, or does it again.
    pub fn retrace(&mut self, stage: &mut Stage, is_forward: bool) -> Result<()> {
        self.let_go();
        self.things.deselect_light();
        if is_forward || !self.courses.take_back_point() { self.history.retrace(stage, is_forward) } else { Ok(()) }
    }

    fn take_up(&mut self, tool: Tool) {
        self.let_go();
        self.courses.cancel();
        if tool != Tool::Select {
            self.things.deselect();
        }
        self.tool = tool;
    }

    /// Ends any drag.
    fn let_go(&mut self) {
        self.brushes.let_go();
        self.things.let_go();
        self.history.end_gesture();
    }

    fn tools(&mut self, ui: &mut Ui, rows: [&[(Tool, &'static str)]; 2], work: &mut Workspace) {
        for row in rows {
            if let Some(tool) = segments(ui, self.tool, row.iter().copied()) {
                self.take_up(tool);
                work.pilot.take_over();
            }
        }
    }

    fn settings(&mut self, ui: &mut Ui, work: &mut Workspace) -> Result<()> {
        match self.tool {
            Tool::Select => {}
            Tool::Place(kind) => self.things.catalogue(kind, ui, work),
            Tool::Draw(course) => self.courses.controls(course, ui, &mut self.history, work)?,
            Tool::Lake => water::list_lakes(ui, &mut self.history, work)?,
            Tool::Brush(brush) => self.brushes.controls(brush, ui, work),
        }
        self.things.selection_controls(ui, &mut self.history, work)
    }

    /// Says whether the drag is the tool's.
    fn follow(&mut self, event: Pointer, work: &mut Workspace) -> Result<bool> {
        match (self.tool, event) {
            (Tool::Select, _) => return self.things.select_or_move(event, &mut self.history, work),
            (Tool::Place(kind), Pointer::Press) => self.things.place(kind, &mut self.history, work)?,
            (Tool::Place(_), Pointer::Move) => self.things.drag(&mut self.history, work)?,
            (Tool::Draw(course), Pointer::Press) => self.courses.click(course, &mut self.history, work)?,
            (Tool::Lake, Pointer::Press) => water::fill_lake(&mut self.history, work)?,
            (Tool::Brush(brush), Pointer::Press) => self.brushes.press(brush, work)?,
            (Tool::Brush(brush), Pointer::Move) => self.brushes.drag(brush, work)?,
            _ => {}
        }
        Ok(true)
    }

    fn import(&mut self, file: &Path, work: &mut Workspace) {
        let imported = self.things.import(file, work);
        if imported.is_ok() {
            self.take_up(Tool::Place(Kind::Model));
            work.pilot.take_over();
        }
        work.news.report(imported.map(|name| format!("Click the ground to place {name}")));
    }

    /// A failure ends any drag, so that it is told of once.
    fn settle<T>(&mut self, outcome: Result<T>, work: &mut Workspace) -> Option<T> {
        outcome.map_err(|error| work.news.fail(error)).inspect_err(|()| self.let_go()).ok()
    }
}

impl Tab for Editor {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            self.history.end_gesture();
        }
        ui.horizontal(|ui| {
            work.actions.extend(ui.button("Undo").on_hover_text("Ctrl+Z").clicked().then_some(Action::Undo));
            work.actions.extend(ui.button("Redo").on_hover_text("Ctrl+Shift+Z").clicked().then_some(Action::Redo));
        });
        section(ui, "Dressing", |ui| self.tools(ui, DRESSING, work));
        section(ui, "Brushes", |ui| self.tools(ui, BRUSHES, work));
        let outcome = self.settings(ui, work);
        self.settle(outcome, work);
    }

    fn draw_over(&mut self, canvas: &Canvas, work: &Workspace) {
        match self.tool {
            Tool::Select => self.things.draw(canvas, work),
            Tool::Place(kind) => self.things.draw_placing(kind, canvas, work),
            Tool::Draw(course) => self.courses.draw(course, canvas, work),
            Tool::Lake => {}
            Tool::Brush(brush) => self.brushes.draw(brush, canvas, work),
        }
    }

    fn pointer(&mut self, event: Pointer, work: &mut Workspace) -> bool {
        if matches!(event, Pointer::Press) {
            self.let_go();
            work.pilot.take_over();
        }
        let outcome = self.follow(event, work);
        if matches!(event, Pointer::Release) {
            self.let_go();
        }
        self.settle(outcome, work).unwrap_or(true)
    }

    fn key(&mut self, key: KeyCode, work: &mut Workspace) -> bool {
        let outcome = match self.tool {
            Tool::Draw(course) => self.courses.key(course, key, &mut self.history, work),
            _ => self.things.key(key, &mut self.history, work),
        };
        let is_taken = self.settle(outcome, work).unwrap_or(true);
        if is_taken {
            self.let_go();
        }
        is_taken
    }

    fn hint(&self) -> &str {
        match self.tool {
            Tool::Select => {
                "Click a model or a light to select it, and then drag it. [ and ] turn, - and + scale, Delete removes."
            }
            Tool::Place(Kind::Model) => {
                "Click the ground to place the model, and drag to turn it. The right button looks."
            }
            Tool::Place(Kind::Light) => "Click the ground to hang a light over it. Lights show best after dark.",
            Tool::Draw(_) => {
                "Click along the way, and press Enter or click the last point again. The right button looks."
            }
            Tool::Lake => "Click in a hollow to fill it to its rim. The Lower brush digs one.",
            Tool::Brush(_) => "Drag over the ground. The right button looks.",
        }
    }

    fn leave(&mut self) {
        self.let_go();
    }

    fn advance(&mut self, seconds: f64, work: &mut Workspace) {
        if let Some(file) = Things::chosen_file(work) {
            self.import(&file, work);
        }
        if let Tool::Brush(brush) = self.tool {
            let outcome = self.brushes.advance(brush, seconds, work);
            self.settle(outcome, work);
        }
    }

    fn dropped(&mut self, path: &Path, work: &mut Workspace) -> bool {
        let is_model = Things::is_model_file(path);
        if is_model {
            self.import(path, work);
        }
        is_model
    }
}
