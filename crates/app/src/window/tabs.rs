//! The four tabs, of which one is on show.

use super::editor::Editor;
use super::film::Film;
use super::look::LookTab;
use super::measure::Measure;
use super::tab::Tab;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Look,
    Film,
    Edit,
    Measure,
}

impl Task {
    pub const ALL: [Self; 4] = [Self::Look, Self::Film, Self::Edit, Self::Measure];

    pub fn name(self) -> &'static str {
        ["Look", "Film", "Edit", "Measure"][self as usize]
    }
}

#[derive(Default)]
pub struct Tabs {
    pub look: LookTab,
    pub film: Film,
    pub edit: Editor,
    pub measure: Measure,
    task: Task,
}

impl Tabs {
    pub fn task(&self) -> Task {
        self.task
    }

    pub fn show(&mut self, task: Task) {
        if task != self.task {
            self.shown().leave();
            self.task = task;
        }
    }

    pub fn shown(&mut self) -> &mut dyn Tab {
        self.of(self.task)
    }

    pub fn of(&mut self, task: Task) -> &mut dyn Tab {
        match task {
            Task::Look => &mut self.look,
            Task::Film => &mut self.film,
            Task::Edit => &mut self.edit,
            Task::Measure => &mut self.measure,
        }
    }
}
