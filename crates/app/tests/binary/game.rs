//! Plays the `woodcutter` example under Xvfb, and holds what it reports to what the library says of its pack and saves.
//!
//! Cargo builds no example for a test, so the game is a module here, and the test starts its own program to run it.

#[expect(dead_code, reason = "its `main` needs the main thread, which a test is not given")]
#[path = "../../../escarp/examples/woodcutter/main.rs"]
mod woodcutter;

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{Edits, Population, Standing, Terrain, WaterPoint, World};
use winit::event_loop::EventLoop;
use winit::platform::x11::EventLoopBuilderExtX11;

use crate::Folder;
use crate::desktop::Desktop;

/// Has the test's program be the game. It holds the game's argument, or nothing.
const PLAY: &str = "ESCARP_TEST_WOODCUTTER";
/// Metres from the woodcutter's middle to his soles, and to his front.
const LEGS: f64 = 0.85;
const GIRTH: f64 = 0.35;

/// A line that the game has printed.
#[derive(Debug)]
struct Report {
    /// By the game's clock.
    time: f64,
    at: DVec3,
    news: String,
}

impl Report {
    fn parse(line: &str) -> Option<Self> {
        let (time, rest) = line.split_once(" s at ")?;
        let (at, news) = rest.strip_suffix('\n')?.split_once(": ")?;
        Some(Self { time: time.parse().ok()?, at: serde_json::from_str(at).ok()?, news: news.into() })
    }
}

struct Player {
    desktop: Desktop,
    /// How many reports have been dealt with.
    heard: usize,
}

impl Player {
    fn start(folder: &Folder, pack: &str) -> Self {
        let test = std::thread::current();
        let mut game = folder.command_of(std::env::current_exe().unwrap(), "--quiet --no-capture --exact");
        game.arg(test.name().unwrap()).env(PLAY, pack);
        let mut player = Self { desktop: Desktop::run(game, folder.clone()), heard: 0 };
        player.after("windowsize WINDOW 320 200", "On dry land");
        player
    }

    /// Runs a line of xdotool, and returns the next report that starts with `news`.
    #[track_caller]
    fn after(&mut self, action: &str, news: &str) -> Report {
        self.desktop.act(action);
        let (index, report) = self.desktop.wait_for(news, || {
            let log = self.desktop.log();
            let reports = log.split_inclusive('\n').filter_map(Report::parse);
            reports.enumerate().skip(self.heard).find(|(_, report)| report.news.starts_with(news))
        });
        self.heard = index + 1;
        report
    }

    fn save(&mut self) -> Valley {
        std::fs::remove_file(self.desktop.folder.path("game.save")).ok();
        self.after("key F5", "Saved");
        let (valley, save) = (Valley::open(&self.desktop.folder), self.desktop.folder.read("game.save"));
        valley.terrain.replace_edits(&Edits::from_bytes(&save[16..], "game.save").unwrap()).unwrap();
        valley
    }
}

/// The game's pack, in the game's space.
struct Valley {
    terrain: Terrain,
    population: Population,
}

impl Valley {
    fn open(folder: &Folder) -> Self {
        let world = World::from_inputs(&[folder.path("game.escarp")]).unwrap();
        let terrain = Terrain::load(&world).unwrap();
        terrain.set_position(-(terrain.extent() / 2.0).extend(0.0).xzy()).unwrap();
        Self { population: world.populate(&terrain, None).unwrap(), terrain }
    }

    fn height(&self, at: DVec2) -> f64 {
        self.terrain.wait_for(|queries| queries.height_at(at.x, at.y)).unwrap().unwrap()
    }

    fn water(&self, at: DVec2) -> Option<WaterPoint> {
        self.terrain.wait_for(|queries| queries.water_at(at.x, at.y)).unwrap().unwrap()
    }

    /// Every half metre, wherever the woodcutter has been.
    fn ground(&self) -> Vec<f64> {
        (0..100 * 100).map(|i| self.height(DVec2::new(f64::from(i % 100), f64::from(i / 100)) / 2.0 - 25.0)).collect()
    }

    /// Each key and its place.
    fn objects(&self) -> Vec<(String, DVec2)> {
        let [min, max] = [-40.0, 40.0].map(DVec2::splat);
        let found = self.terrain.wait_for(|queries| queries.objects_in(&self.population, min, max));
        found.unwrap().unwrap().map(|Standing { key, position, .. }| (format!("{key:?}"), position.xz())).collect()
    }
}

#[test]
fn the_woodcutter_bumps_fells_digs_wades_saves_and_reloads() {
    if let Some(pack) = std::env::var_os(PLAY) {
        let event_loop = EventLoop::builder().with_any_thread(true).build().unwrap();
        return woodcutter::play(event_loop, (!pack.is_empty()).then(|| pack.into()), "game".as_ref()).unwrap();
    }
    let folder = Folder::new();
    let mut player = Player::start(&folder, "");
    let untouched = Valley::open(&folder);
    assert!(untouched.objects().iter().all(|object| untouched.water(object.1).is_none()), "no tree is in the river");
    player.after("key f", "Failed: no tree is in reach");
    player.desktop.wait_for("his red coat", || {
        let screen = player.desktop.screen();
        (100..120).map(|y| screen[(160, y)].0).any(|[red, green, blue]| red / 2 > green.max(blue)).then_some(())
    });

    let bumped = player.after("keydown w", "Bumped into ");
    let key = bumped.news.strip_prefix("Bumped into ").unwrap();
    let (tree, others): (Vec<_>, _) = untouched.objects().into_iter().partition(|object| object.0 == key);
    let trunk = tree[0].1;
    assert!((GIRTH..1.2).contains(&trunk.distance(bumped.at.xz())), "{bumped:?} is at the trunk, {trunk}");
    assert!((bumped.at.y - LEGS - untouched.height(bumped.at.xz())).abs() < 0.15, "{bumped:?} is on the ground");
    // However long he pushes.
    let pushed = loop {
        let report = player.after("key F5", "Saved");
        if report.time > bumped.time + 0.3 {
            break report;
        }
    };
    assert!(pushed.at.distance(bumped.at) < 0.1, "{pushed:?}");

    assert_eq!(player.after("keyup w key f", "Felled").news, format!("Felled {key}"));
    assert_eq!(player.save().objects(), others);

    let pit = player.after("key g", "Dug").at.xz() + 1.5 * DVec2::NEG_Y;
    let worked = player.save();
    let depth = |at| untouched.height(at) - worked.height(at);
    assert!((0.3..=0.5).contains(&depth(pit)) && depth(pit + 3.0) == 0.0, "the pit is {} m deep", depth(pit));

    // On, through where the trunk was.
    let wading = player.after("keydown w", "Wading");
    let ashore = player.after("keydown w", "On dry land");
    player.desktop.act("keyup w");
    let (crossed, middle) = ((ashore.at - wading.at).xz(), wading.at.midpoint(ashore.at).xz());
    let river = untouched.water(middle).expect("he was in the river");
    for bank in [wading.at.xz() + 0.5 * DVec2::Y, ashore.at.xz() - 0.5 * DVec2::Y] {
        assert_eq!(untouched.water(bank), None, "{bank} is on the bank");
    }
    let speed = -crossed.y / (ashore.time - wading.time);
    assert!(crossed.y < -4.0 && speed < 3.0, "the river slows him from 4 m/s, to {speed}");
    assert!(crossed.x * f64::from(river.flow.x.signum()) > 0.4, "{river:?} carries him, by {crossed}");

    // Loading takes back what has been done since, and so does a new game from the same pack.
    player.after("key g", "Dug");
    for is_restarted in [false, true] {
        if is_restarted {
            assert!(player.desktop.quit().success());
            player = Player::start(&folder, "game.escarp");
        }
        let loaded = player.after("key F9", "Loaded");
        assert!(loaded.at.distance(pushed.at) < 0.3, "{loaded:?} is where he saved");
        let reloaded = player.save();
        assert!(reloaded.ground() == worked.ground() && reloaded.objects() == worked.objects());
    }
    folder.write("game.save", "short");
    player.after("key F9", "Failed: the save is cut short");
    assert!(player.desktop.quit().success());
}
