//! Reads a crate's modules, and finds the module that defines what a path names.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// The segments of a path. A module's own path starts below the crate's root.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// Its items, apart from modules.
    defined: BTreeSet<String>,
    /// Each name that a `use` gives, with the path that it stands for.
    imported: Vec<(String, Segments)>,
    globs: Vec<Segments>,
    /// Every path in its `use` items, its code and its macros.
    pub mentioned: BTreeSet<Segments>,
}

/// Code under `#[cfg(test)]` is left out, as a module's tests may use the whole crate.
#[derive(Default)]
pub struct Crate {
    pub modules: BTreeMap<Segments, Module>,
}

/// What a path names.
enum Target {
    Module(Segments),
    /// An item of this module.
    Item(Segments),
}

impl Crate {
    pub fn read(root: &Path) -> Self {
        let mut whole = Self::default();
        whole.add(Vec::new(), &parse(root), root.parent().unwrap());
        whole
    }

    /// `folder` has the files of the module's children.
    fn add(&mut self, path: Segments, items: &[Item], folder: &Path) {
        let mut module = Module::default();
        for item in items {
            let Item::Mod(child) = item else {
                module.defined.extend(name_of(item).map(ToString::to_string));
                module.visit_item(item);
                continue;
            };
            let name = child.ident.to_string();
            assert!(
                !child.attrs.iter().any(|a| a.path().is_ident("path")),
                "`mod {name}` in {folder:?} has a `#[path]`"
            );
            if !is_for_tests(&child.attrs) {
                let (inner, file) = (folder.join(&name), folder.join(format!("{name}.rs")));
                let items = match &child.content {
                    Some((_, items)) => items,
                    None => &parse(&if file.exists() { file } else { inner.join("mod.rs") }),
                };
                self.add([&path[..], &[name]].concat(), items, &inner);
            }
        }
        self.modules.insert(path, module);
    }

    /// The modules that define what `path` names in the module `from`. There are none if it is of another crate.
    pub fn definers(&self, from: &[String], path: &[String]) -> Vec<Segments> {
        let targets = self.resolve(from, path, &mut Vec::new());
        targets.into_iter().map(|(Target::Module(module) | Target::Item(module))| module).collect()
    }

    /// `open` has the look-ups under way, since globs can lead in a circle.
    fn resolve(&self, from: &[String], path: &[String], open: &mut Vec<(Segments, String)>) -> Vec<Target> {
        self.follow(from, path, false, open)
    }

    /// `is_qualified` says whether earlier segments have led to `from`.
    fn follow(
        &self,
        from: &[String],
        path: &[String],
        is_qualified: bool,
        open: &mut Vec<(Segments, String)>,
    ) -> Vec<Target> {
        let Some((name, rest)) = path.split_first() else { return vec![Target::Module(from.to_vec())] };
        let mut found = match name.as_str() {
            "crate" => vec![Target::Module(Vec::new())],
            "self" => vec![Target::Module(from.to_vec())],
            "super" => Vec::from_iter(from.split_last().map(|(_, parent)| Target::Module(parent.to_vec()))),
            _ => self.look_up(from, name, open),
        };
        // A macro may have defined the item, and then a path still says where.
        if found.is_empty() && is_qualified && !self.modules[from].imported.iter().any(|(alias, _)| alias == name) {
            found.push(Target::Item(from.to_vec()));
        }
        // A function may share its name with a module, and only the module has anything after it.
        if !rest.is_empty() && found.iter().any(|target| matches!(target, Target::Module(_))) {
            found.retain(|target| matches!(target, Target::Module(_)));
        }
        let go_on = |target| match target {
            Target::Module(module) => self.follow(&module, rest, true, open),
            item => vec![item],
        };
        found.into_iter().flat_map(go_on).collect()
    }

    fn look_up(&self, within: &[String], name: &String, open: &mut Vec<(Segments, String)>) -> Vec<Target> {
        let (module, child) = (&self.modules[within], [within, std::slice::from_ref(name)].concat());
        let mut found = Vec::from_iter(self.modules.contains_key(&child).then_some(Target::Module(child)));
        found.extend(module.defined.contains(name).then(|| Target::Item(within.to_vec())));
        let key = (within.to_vec(), name.clone());
        if open.contains(&key) {
            return found;
        }
        open.push(key);
        let imports = Vec::from_iter(module.imported.iter().filter(|(alias, _)| alias == name));
        found.extend(imports.iter().flat_map(|(_, path)| self.resolve(within, path, open)));
        if found.is_empty() && imports.is_empty() {
            for source in Vec::from_iter(module.globs.iter().flat_map(|glob| self.resolve(within, glob, open))) {
                if let Target::Module(source) = source {
                    found.extend(self.look_up(&source, name, open));
                }
            }
        }
        open.pop();
        found
    }
}

fn parse(file: &Path) -> Vec<Item> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|a| a.path().is_ident("cfg") && a.parse_args::<syn::Ident>().is_ok_and(|word| word == "test"))
}

fn name_of(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let longer = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (alias, path) = match tree {
            UseTree::Path(step) => return self.add_use(&longer(&step.ident), &step.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            UseTree::Glob(_) => (None, prefix.to_vec()),
            UseTree::Name(last) if last.ident == "self" => (prefix.last().cloned(), prefix.to_vec()),
            UseTree::Name(last) => (Some(last.ident.to_string()), longer(&last.ident)),
            UseTree::Rename(last) => (Some(last.rename.to_string()), longer(&last.ident)),
        };
        self.mentioned.insert(path.clone());
        match alias {
            Some(alias) => self.imported.push((alias, path)),
            None => self.globs.push(path),
        }
    }

    /// A macro's text has no syntax yet, so each run of words joined by `::` is taken for a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => colons += 1,
                TokenTree::Ident(word) if colons == 2 => {
                    path.push(word.to_string());
                    colons = 0;
                }
                other => {
                    self.mention(std::mem::take(&mut path));
                    colons = 0;
                    match other {
                        TokenTree::Ident(word) => path.push(word.to_string()),
                        TokenTree::Group(group) => self.add_tokens(group.stream()),
                        _ => {}
                    }
                }
            }
        }
        self.mention(path);
    }

    /// One word in lower case is most likely a variable. If it is imported by name, its `use` counts.
    fn mention(&mut self, path: Segments) {
        if path.len() > 1 || path.iter().any(|word| word.starts_with(char::is_uppercase)) {
            self.mentioned.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) && item.leading_colon.is_none() {
            self.add_use(&[], &item.tree);
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.mention(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// The path in `pub(in ..)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }
}
