//! Links every variant of every program to WGSL, with the WESL compiler.

#![expect(dead_code, reason = "the library uses the rest of the modules that it shares with this script")]

mod program;
mod variant;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use wesl::syntax::{Attribute, Expression, GlobalDeclaration};
use wesl::{CompileOptions, Feature, Features, FileResolver, Mangler, ModulePath};

use program::Program;
use variant::{Output, SECOND_PART, Variant};

/// What a game defines, and `game.wesl` stands in for.
const THE_GAMES: [&str; 3] = ["TerrainOutput", "terrain_lighting", "terrain_material"];
/// As in `lighting/lamps.wesl`.
const LAMPS_GROUP: &str = "2";

fn main() {
    println!("cargo::rerun-if-changed=.");
    let programs = enum_iterator::all::<(Program, Output)>().map(|(program, output)| program.variant(output));
    let libraries = enum_iterator::all().map(Variant::mesh).chain(enum_iterator::all().map(Variant::dressing));
    let variants: BTreeMap<_, _> =
        programs.chain(libraries).chain([Variant::ground()]).map(|variant| (variant.name(), variant)).collect();
    let conditions = variants.values().flat_map(|variant| variant.conditions.iter().copied()).collect();

    // Variants have most of their declarations in common, so each is stored once.
    let (mut declarations, mut table) = (Vec::new(), String::new());
    for (name, variant) in &variants {
        let linked = |validate| link(variant, &conditions, validate).unwrap_or_else(|error| panic!("{name}: {error}"));
        let own = linked(false);
        let new: Vec<_> = own.iter().filter(|declaration| !declarations.contains(*declaration)).cloned().collect();
        // Validation doubles the time, so only a variant that has something new goes through it.
        if !new.is_empty() {
            linked(true);
        }
        declarations.extend(new);
        let indices: Vec<_> = own.iter().filter_map(|own| declarations.iter().position(|it| it == own)).collect();
        table += &format!("({name:?}, &{indices:?}),\n");
    }
    let rust = format!(
        "static DECLARATIONS: &[&str] = &{declarations:#?};\nstatic VARIANTS: &[(&str, &[u16])] = &[\n{table}];\n"
    );
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("linked.rs"), rust).unwrap();
}

/// The WGSL of each declaration that `variant` uses, sorted so that builds are reproducible. A condition that is not
/// among the `known` is an error.
fn link(variant: &Variant, known: &BTreeSet<&str>, validate: bool) -> Result<BTreeSet<String>, wesl::Error> {
    let keep_root = variant.is_library;
    let root: ModulePath = format!("package::{}", variant.module).parse().expect("a module's path");
    let names = Names { prefix: variant.prefix, program: (!variant.is_library).then_some(&root) };
    let flags = known.iter().map(|name| (name.to_string(), variant.conditions.contains(name).into())).collect();
    let features = Features { default: Feature::Error, flags };
    let options = CompileOptions { features, validate, mangle_root: true, keep_root, ..Default::default() };
    let mut linked =
        wesl::compile_sourcemap(&root, &FileResolver::new("."), &names, &options)?.syntax.global_declarations;

    linked.retain(|declaration| !THE_GAMES.contains(&name_of(declaration).as_str()));
    linked.iter_mut().for_each(|declaration| regroup(declaration, variant));
    Ok(linked.iter().map(|declaration| format!("{declaration}\n")).collect())
}

fn name_of(declaration: &GlobalDeclaration) -> String {
    match declaration {
        GlobalDeclaration::Struct(it) => it.ident.to_string(),
        GlobalDeclaration::Function(it) => it.ident.to_string(),
        _ => String::new(),
    }
}

/// Makes room for a game's bind groups. The library declares `first_group` once it knows how many there are.
fn regroup(declaration: &mut GlobalDeclaration, variant: &Variant) {
    let GlobalDeclaration::Declaration(variable) = declaration else { return };
    let is_of_lamps = |it: &Attribute| matches!(it, Attribute::Group(group) if group.to_string() == LAMPS_GROUP);
    let is_moved = variant.has_one_light_group() && variable.attributes.iter().any(|it| is_of_lamps(it.node()));
    let parsed = |sum: String| sum.parse::<Expression>().expect("a sum").into();
    for attribute in &mut variable.attributes {
        match attribute.node_mut() {
            Attribute::Group(group) if is_moved => *group = parsed(format!("{}first_group", variant.prefix)),
            Attribute::Group(group) => *group = parsed(format!("{}first_group + {group}", variant.prefix)),
            Attribute::Binding(binding) if is_moved => *binding = parsed(format!("{SECOND_PART} + {binding}")),
            _ => {}
        }
    }
}

/// Keeps Escarp's names apart from each other and from a game's, but for the public ones, which start with "terrain".
struct Names<'a> {
    prefix: &'a str,
    /// The module that has the entry points.
    program: Option<&'a ModulePath>,
}

impl Mangler for Names<'_> {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        match item {
            _ if item.starts_with("terrain_") || item.starts_with("Terrain") => item.into(),
            _ if Some(path) == self.program => format!("{}{item}", self.prefix),
            _ => format!("{}{}_{item}", self.prefix, path.components.join("_")),
        }
    }
}
