//! Saves, gives up and restores the user's work.

use anyhow::{Context, Result};

use super::Viewer;
use crate::window::adjustments::Winner;
use crate::window::question::{Answer, Question};
use crate::window::recovery::RecoveryCopy;

impl Viewer {
    pub(super) fn question(&self) -> Option<Question> {
        let is_leaving = self.is_quitting || self.work.stage.is_held_back();
        let restore = || self.offers.last().map(|copy| Question::Restore(copy.age()));
        is_leaving.then_some(Question::Save).or_else(restore).filter(|_| !self.work.dialogs.is_busy())
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        match (self.question(), answer) {
            // No one would be there to read where it had gone.
            (Some(Question::Save), Answer::Keep) if self.work.stage.scene.is_unnamed() => self.ask_where_to_save(),
            (Some(Question::Save), Answer::Keep) => self.save(false),
            (Some(Question::Save), Answer::Discard) => self.work.stage.give_up_unsaved(),
            (Some(Question::Save), Answer::Cancel) => {
                self.is_quitting = false;
                self.work.stage.cancel_if_held_back();
            }
            _ => self.settle_offer(answer),
        }
    }

    /// Saves any edits and keys, and then the world, if it has changed or is to be saved `regardless`.
    pub(super) fn save(&mut self, regardless: bool) {
        let scene = &self.work.stage.scene;
        let has_edits = scene.has_unsaved_edits() || scene.edits_file().is_some_and(|path| !path.exists());
        let news = match has_edits.then(|| self.work.stage.save_edits(None)).transpose() {
            Ok(news) => news,
            Err(error) => return self.work.news.fail(error),
        };
        news.iter().for_each(|news| self.work.news.tell(news.clone()));
        match self.work.stage.scene.has_unsaved_keys().then(|| self.work.stage.save_keys(None)).transpose() {
            Ok(news) => news.flatten().into_iter().for_each(|news| self.work.news.tell(news)),
            Err(error) => return self.work.news.fail(error),
        }
        if regardless || !self.work.stage.adjustments().is_empty() {
            let saved = self.work.stage.save_world();
            self.work.news.report(saved);
            // Where the edits went must stay on show.
            news.inspect(|news| self.work.news.recall(news));
        }
    }

    pub(super) fn keep_recovery_copy(&mut self) {
        if let Err(error) = self.recovery.follow(self.work.stage.unsaved()) {
            self.work.news.fail(error);
        }
    }

    pub(super) fn look_for_lost_work(&mut self) {
        self.offers.clear();
        self.offers = RecoveryCopy::left_behind(self.work.stage.scene.inputs_key);
        if let Some(copy) = self.offers.last() {
            self.work.news.tell(format!("Found unsaved work to restore, in {}", copy.folder().display()));
        }
    }

    fn settle_offer(&mut self, answer: Answer) {
        let Some(copy) = self.offers.pop() else { return };
        let news = match answer {
            Answer::Keep => self.restore(copy).map(|()| "Restored the unsaved work".into()),
            Answer::Discard => copy.remove().map(|()| "Discarded the unsaved work".into()),
            Answer::Cancel => Ok(format!("The unsaved work stays in {}", copy.folder().display())),
        };
        // Older work would be made over the newer, so it waits for another start.
        if answer == Answer::Keep {
            self.offers.clear();
        }
        self.work.news.report(news);
    }

    fn restore(&mut self, copy: RecoveryCopy) -> Result<()> {
        let (edits, adjustments) = (copy.edits()?, copy.adjustments()?);
        if let Some(edits) = edits {
            self.work.stage.scene.terrain.replace_edits(&edits).context("the unsaved work was not restored")?;
        }
        if let Some(keys) = copy.keys()? {
            self.work.stage.scene.keys = keys.into();
        }
        if let Some(adjustments) = adjustments {
            self.work.stage.change(adjustments.applied_to(self.work.stage.wanted().clone(), Winner::Window));
        }
        // It goes only once this window's own copy has it all.
        self.keep_recovery_copy();
        self.recovery.flush()?;
        copy.remove()
    }
}
