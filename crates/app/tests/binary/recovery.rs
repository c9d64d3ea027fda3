//! However a window ends, its edits come back.

use escarp::Edits;

use crate::Folder;
use crate::desktop::Desktop;

const LINE: &str = "world.toml --edits hill.edits --shading plain --size 480x300";

/// The edits in each recovery copy.
fn copies(folder: &Folder) -> Vec<usize> {
    let copies = folder.path("data/escarp/recovery-1").read_dir().into_iter().flatten().flatten();
    copies.filter_map(|copy| Some(Edits::open(copy.path().join("unsaved.edits")).ok()?.len())).collect()
}

fn edited(folder: &Folder, name: &str) -> usize {
    Edits::open(folder.path(name)).unwrap().len()
}

fn with_a_stroke(folder: Folder, x: u32) -> Desktop {
    let desktop = Desktop::open_in(folder, LINE);
    desktop.act("key b");
    desktop.stroke(x, 230);
    desktop
}

/// Returns the folder, once a second window has restored and saved what the first had.
#[track_caller]
fn outlives(end: impl FnOnce(&Desktop)) -> Folder {
    let mut first = with_a_stroke(Folder::new(), 330);
    first.wait_for("a recovery copy", || copies(&first.folder).pop().filter(|&samples| samples > 100));
    end(&first);
    first.wait_for_exit();
    let kept = copies(&first.folder)[0];

    let mut second = Desktop::open_in(first.folder.clone(), LINE);
    second.reply("Restored", || drop(second.act("key Return")));
    assert!(second.quit_with("Escape Return").success());
    assert!(kept > 100 && edited(&second.folder, "hill.edits") == kept && copies(&second.folder).is_empty());
    first.folder.clone()
}

#[test]
fn a_signal_or_a_destroyed_window_also_leaves_a_file_of_edits() {
    let by_signal = ["TERM", "INT", "HUP"].map(|name| outlives(|desktop| desktop.signal(name)));
    let destroyed = outlives(|desktop| drop(desktop.act("windowclose WINDOW")));
    for folder in by_signal.into_iter().chain([destroyed]) {
        assert_eq!(edited(&folder, "escarp-1.edits"), edited(&folder, "hill.edits"));
    }
}

#[test]
fn a_killed_process_window_or_server_leaves_a_recovery_copy() {
    outlives(|desktop| desktop.signal("KILL"));
    outlives(|desktop| drop(desktop.act("windowkill WINDOW")));
    outlives(Desktop::stop_server);
}

#[test]
fn a_copy_stays_until_it_is_discarded() {
    let mut first = with_a_stroke(Folder::new(), 330);
    first.signal("TERM");
    first.wait_for_exit();
    for (keys, left) in [("d Escape Escape", 1), ("Delete Escape", 0)] {
        assert!(Desktop::open_in(first.folder.clone(), LINE).quit_with(keys).success());
        assert_eq!(copies(&first.folder).len(), left);
    }
}

#[test]
fn two_windows_on_one_file_of_edits_keep_both_their_strokes() {
    let first = with_a_stroke(Folder::new(), 330);
    first.wait_for("a recovery copy", || copies(&first.folder).pop());
    let second = with_a_stroke(first.folder.clone(), 420);
    assert!(!second.log().contains("Found unsaved"), "the first window is still open");
    assert_eq!(first.save_with("ctrl+s"), "hill.edits");
    let saved = first.folder.read("hill.edits");
    assert!(second.save_with("ctrl+s").starts_with("hill-1.edits, since something else has changed hill.edits"));
    assert!(first.folder.read("hill.edits") == saved && edited(&first.folder, "hill-1.edits") > 100);
}
