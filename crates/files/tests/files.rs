//! Writers that finish, fail, race or are killed, and caches that fill up.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use escarp_files::{Cache, PartialFolder, replace};
use tempfile::tempdir;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn write(path: &Path, text: &str) {
    replace(path, |file| file.write_all(text.as_bytes())).unwrap();
}

#[test]
fn an_open_file_is_replaced_whole_or_not_at_all() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a");
    write(&path, "old");
    let reader = File::open(&path).unwrap();
    replace(&path, |file| file.write_all(b"half").and(Err::<(), _>(io::Error::other("failed")))).unwrap_err();
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    write(&path, "new");
    assert_eq!([io::read_to_string(reader).unwrap(), fs::read_to_string(&path).unwrap()], ["old", "new"]);

    let partial = PartialFolder::beside(&path).unwrap();
    fs::write(partial.path().join("b"), "newer").unwrap();
    partial.replace_with(&partial.path().join("b")).unwrap();
    drop(partial);
    assert_eq!(fs::read_to_string(&path).unwrap(), "newer");
    assert_eq!(names(folder.path()), ["a"]);
}

#[test]
fn what_a_writer_leaves_is_removed_once_it_is_killed_and_not_before() {
    const FOLDER: &str = "ESCARP_TEST_WRITE_IN";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let partial = PartialFolder::beside(&Path::new(&folder).join("video")).unwrap();
        fs::write(partial.path().join("frames"), "half").unwrap();
        let wait = |_: &mut io::BufWriter<&File>| {
            println!("writing");
            io::stdin().read(&mut [0])
        };
        replace(&Path::new(&folder).join("map"), wait).unwrap();
        return;
    }
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(".escarp-config"), "the user's own").unwrap();
    let mut writer = Command::new(std::env::current_exe().unwrap());
    writer.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]).env(FOLDER, folder.path());
    let mut writer = writer.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(writer.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap().ends_with("writing")));

    write(&folder.path().join("other"), "");
    assert_eq!(names(folder.path()).len(), 5);
    writer.kill().and_then(|()| writer.wait()).unwrap();
    write(&folder.path().join("other"), "");
    assert_eq!(names(folder.path()), [".escarp-config", "other"]);
}

#[test]
fn writers_in_one_folder_never_remove_each_others_files() {
    let folder = tempdir().unwrap();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            let path = folder.path().join(name);
            scope.spawn(move || (0..100).for_each(|_| write(&path, name)));
        }
    });
    assert_eq!(names(folder.path()), ["a", "b", "c", "d"]);
}

#[test]
fn a_large_folder_is_swept_at_the_first_write_and_then_now_and_again() {
    let folder = tempdir().unwrap();
    (0..640).for_each(|number| fs::write(folder.path().join(number.to_string()), "").unwrap());
    let writes_until_swept = || {
        let left = folder.path().join(".escarp-killed.partial");
        fs::write(&left, "").unwrap();
        (1..100).find(|_| {
            write(&folder.path().join("0"), "");
            !left.exists()
        })
    };
    assert_eq!([writes_until_swept(), writes_until_swept()], [Some(1), Some(11)]);
}

#[test]
fn a_cache_loses_its_least_recently_used_files_and_no_others() {
    let folder = tempdir().unwrap();
    let cache = Cache { folder: folder.path(), extension: "c", most_bytes: 30 };
    let others = ["0000000000000001.other", "1.c", "mine.c"];
    let paths = others.map(|name| folder.path().join(name)).into_iter().chain((1..=5).map(|key| cache.use_file(key)));
    for (day, path) in paths.enumerate() {
        let file = File::create(path).unwrap();
        file.set_len(10).and_then(|()| file.set_modified(UNIX_EPOCH + Duration::from_hours(24 * day as u64))).unwrap();
    }
    let kept = || (1..=5).filter(|key| folder.path().join(format!("{key:016}.c")).exists()).collect::<Vec<_>>();
    cache.use_file(2);
    cache.trim_around(1);
    assert_eq!(kept(), [1, 2, 5]);
    Cache { most_bytes: 5, ..cache }.trim_around(5);
    assert_eq!(kept(), [5]);
    assert!(others.iter().all(|name| folder.path().join(name).exists()));
}
