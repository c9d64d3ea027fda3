//! Reads and writes world files.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use escarp_files::Mounts;
use escarp_stream::without_secrets;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};
use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};

use super::origin::{Origin, Text};
use super::{World, forms, is_on_web, paths};
use crate::Error;
use crate::error::{read_text, write_text};

const VERSION: &str = "1";
const URL_WAS_CUT: &str = "The URL's credentials and query were left out: add any that it needs to `heightmap`.";

impl World {
    /// Reads a world file. Its paths are relative to it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&read_text(path.as_ref())?, path.as_ref())
    }

    /// Reads the text of a world file, as if it were at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        Self::parse_with(text, path, 0)
    }

    /// The same, where a pack brings so many splat `channels`.
    pub(crate) fn parse_with(text: &str, path: &Path, channels: usize) -> Result<Self, Error> {
        let file = Arc::new(Text::new(path, text));
        let mut world: Self =
            serde_path_to_error::deserialize(Deserializer::from(read_table(&file)?)).map_err(|error| {
                file.error_at(error.inner().span(), forms::explain(error.path(), error.inner().message()))
            })?;
        world.find_mistake(channels).map_err(|mistake| file.error_under(&mistake.keys, mistake.to_string()))?;
        world.import.check().map_err(|error| {
            let mistake = error.to_string().replace("--", "import.");
            let key = mistake.split(' ').find(|word| word.starts_with("import.")).unwrap_or("import");
            file.error_under(&key.split('.').map(String::from).collect::<Vec<_>>(), mistake)
        })?;
        let folder = path.parent().unwrap_or(path);
        world.paths_mut().for_each(|written| *written = paths::resolved(written, folder));
        if let Some(escape) = Mounts::is_mounted(path).then(|| world.find_escape()).flatten() {
            return Err(file.error_at(None, format!("{} leads out of the archive", escape.display())));
        }
        Ok(Self { origin: Origin { file: Some(file), channels, ..Origin::default() }, ..world })
    }

    /// Writes a world file, with paths relative to it. Of a file that is already there, only the values that
    /// differ are changed, so its comments stay; one that cannot be read is left alone, and is an error.
    ///
    /// A pack's URL is written without its credentials and query, since world files get shared. If the file then
    /// lacks any of the URL, this returns a warning to show the user.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Option<&'static str>, Error> {
        let path = path.as_ref();
        // The file must open with no help from the archive or pack that this world came out of.
        self.check_with(0)?;
        let is_out_of_reach =
            |it: &Path| Mounts::is_mounted(it) && !(it.starts_with(Mounts::PACK) && self.pack().is_some());
        if let Some(file) = self.find_path(is_out_of_reach) {
            return Err(Error::Value(format!("a world file on disk cannot name {}; bake the world", file.display())));
        }
        let mut document = self.to_document(path)?;
        if path.exists() {
            let text = read_text(path)?;
            let (old, new) = (Self::parse(&text, path)?.to_document(path)?, document);
            document = paths::with_windows_paths_mended(&text).parse().map_err(unwritable)?;
            apply_changes(old.as_table(), new.as_table(), document.as_table_mut());
        }
        let text = document.to_string();
        write_text(path, &text)?;
        let is_cut = |url| Self::parse(&text, path).is_ok_and(|saved| saved.pack() != Some(url));
        Ok(self.pack().is_some_and(|url| is_on_web(url) && is_cut(url)).then_some(URL_WAS_CUT))
    }

    pub(crate) fn to_document(&self, path: &Path) -> Result<DocumentMut, Error> {
        let failure = |cause| Error::Io { path: path.into(), cause };
        let (mut world, file) = (self.clone(), std::path::absolute(path).map_err(failure)?);
        let folder = paths::real(file.parent().unwrap_or(&file)).map_err(failure)?;
        for path in world.paths_mut() {
            *path = paths::written(path, &folder).map_err(failure)?;
        }
        for url in world.heightmap.iter_mut().flat_map(|paths| &mut paths.0).filter(|path| is_on_web(path)) {
            *url = without_secrets(&url.to_string_lossy()).into();
        }
        format!("version = {VERSION}\n{}", toml::to_string(&world).map_err(unwritable)?).parse().map_err(unwritable)
    }
}

/// All but its version, which is checked.
fn read_table(file: &Text) -> Result<Spanned<DeTable<'_>>, Error> {
    let mut table = DeTable::parse(&file.text).map_err(|error| {
        let line = error.span().and_then(|span| file.text.lines().nth(file.line_of(span) - 1)).unwrap_or_default();
        // A URL may hold a password, which cutting it short would leave hard to tell.
        let line = line.split("://").next().unwrap_or_default();
        let start: String = line.trim().chars().take(40).flat_map(char::escape_debug).collect();
        let start = start.replace("\\\"", "\"").replace("\\'", "'").replace("\\\\", "\\");
        file.error_at(error.span(), format!("{}, in `{start}`{}", error.message(), forms::example_for_line(line)))
    })?;
    match table.get_mut().remove("version") {
        Some(version) if version.get_ref().as_integer().is_some_and(|version| version.as_str() == VERSION) => Ok(table),
        Some(other) => Err(file.error_at(Some(other.span()), format!("this Escarp reads only `version = {VERSION}`"))),
        None => Err(file.error_at(None, format!("a world file begins with `version = {VERSION}`"))),
    }
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::Value(format!("the world cannot be written as TOML: {cause}"))
}

/// Does to `document` whatever turned `old` into `new`.
fn apply_changes(old: &dyn TableLike, new: &dyn TableLike, document: &mut dyn TableLike) {
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        document.remove(key);
    }
    for (key, item) in new.iter() {
        let tables = old.get(key).and_then(Item::as_table_like).zip(item.as_table_like());
        match (tables, document.get_mut(key)) {
            (Some((old, new)), Some(kept)) if kept.is_table_like() => {
                kept.as_table_like_mut().into_iter().for_each(|kept| apply_changes(old, new, kept));
            }
            _ if old.get(key).is_some_and(|old| flattened(old) == flattened(item)) => {}
            (_, Some(Item::ArrayOfTables(kept))) if item.is_array_of_tables() => {
                *kept = changed_tables(old.get(key), item, kept);
            }
            (_, Some(Item::Value(kept))) if item.is_value() => {
                let comments = kept.decor().clone();
                *kept = item.as_value().cloned().unwrap_or_else(|| kept.clone());
                *kept.decor_mut() = comments;
            }
            _ => drop(document.insert(key, unplaced(item))),
        }
    }
}

/// The tables of `new`. Each that `old` had too is taken from those `kept` in the document, with its comments.
fn changed_tables(old: Option<&Item>, new: &Item, kept: &ArrayOfTables) -> ArrayOfTables {
    let tables = |list: &Item| list.as_array_of_tables().into_iter().flatten().cloned().map(Item::Table).collect();
    let (old, new): (Vec<_>, Vec<_>) = (old.map_or_else(Vec::new, tables), tables(new));
    let mut unused: VecDeque<_> = old.iter().map(flattened).zip(kept).collect();
    let table = |item: &Item| {
        // They are written in the order of their old places, so only later ones may follow.
        let text = flattened(item);
        let same = unused.iter().position(|(old, _)| *old == text).and_then(|at| unused.drain(..=at).next_back());
        same.map(|(_, table)| table.clone()).or_else(|| unplaced(item).into_table().ok())
    };
    new.iter().filter_map(table).collect()
}

/// All that an item holds, on one line.
fn flattened(item: &Item) -> Option<String> {
    item.clone().into_value().ok().map(|value| value.to_string())
}

/// A copy that has forgotten where it stood in its own document, and so goes after what comes before it.
fn unplaced(item: &Item) -> Item {
    let Ok(value) = item.clone().into_value() else { return Item::None };
    let item = Item::Value(value).into_table().map_or_else(|item| item, Item::Table);
    item.into_array_of_tables().map_or_else(|item| item, Item::ArrayOfTables)
}
