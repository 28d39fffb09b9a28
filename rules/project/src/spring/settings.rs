//! The properties that an application's own files give it, in Boot's order of precedence.

use std::cell::Cell;

use runorder_syntax::settings::{Document, Setting};
use runorder_syntax::{FileId, Kind};
use rustc_hash::FxHashMap;

use super::Application;
use super::conditions::accepts_profiles;
use crate::flow::Frames;
use crate::jvm::Jvm;
use crate::search::Search;
use crate::{Content, Location, paths};

const RESOURCES: &str = "src/main/resources";
/// From the weakest to the strongest.
const FOLDERS: [&str; 2] = ["", "config"];
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "properties"];
/// Ends placeholders that refer to each other.
const MAX_PLACEHOLDERS: u32 = 64;

#[derive(Default)]
pub struct Settings<'a> {
    /// The active profiles. With none, Spring's `default` is active.
    pub profiles: Vec<String>,
    /// The strongest file that applies to every profile.
    pub main_file: Option<FileId>,
    /// One of its files cannot be read, so any key may be set there.
    pub is_incomplete: bool,
    values: FxHashMap<String, (FileId, &'a Setting)>,
}

pub struct Property {
    /// With placeholders replaced. It is `None` if one of them is not set.
    pub value: Option<String>,
    pub key_at: Location,
    pub value_at: Location,
}

type Source<'a> = (FileId, &'a Document);

impl<'a> Settings<'a> {
    pub(super) fn load(jvm: &Jvm<'a>, application: &Application<'a>, profile: Option<&str>) -> Self {
        let classpath = Classpath { jvm, application, has_unreadable: Cell::new(false) };
        let name = classpath.config_name();
        let common = classpath.documents(&name);
        let mut settings = Self { main_file: classpath.files(&name).last().copied(), ..Self::default() };
        common.iter().filter(|(_, document)| activation(document).is_none()).for_each(|&source| settings.add(source));
        settings.profiles = settings.active_profiles(profile);
        settings.values.clear();

        let own = jvm.annotations_named("PropertySource").filter(|&it| application.holds(jvm, it));
        let weakest: Vec<_> =
            own.flat_map(|it| jvm.texts(it, &["value"])).flat_map(|path| classpath.imported(&path)).collect();
        let by_profile: Vec<_> =
            settings.active().flat_map(|it| classpath.documents(&format!("{name}-{it}"))).collect();
        for source in weakest.into_iter().chain(common).chain(by_profile) {
            if activation(source.1).is_none_or(|wanted| settings.accepts(&wanted)) {
                settings.add(source);
            }
        }
        Self { is_incomplete: classpath.has_unreadable.get(), ..settings }
    }

    /// The profile expressions that the application's files are named or guarded by.
    pub(super) fn profiles_named(jvm: &Jvm<'a>, application: &Application<'a>) -> Vec<String> {
        let classpath = Classpath { jvm, application, has_unreadable: Cell::new(false) };
        let name = classpath.config_name();
        let has_file = |profile: &&str| !classpath.files(&format!("{name}-{profile}")).is_empty();
        let guards = classpath.documents(&name).into_iter().filter_map(|(_, document)| activation(document)).flatten();
        super::DEPLOYED_PROFILES.into_iter().filter(has_file).map(String::from).chain(guards).collect()
    }

    fn add(&mut self, (file, document): Source<'a>) {
        self.values.extend(document.iter().map(|setting| (canonical(&setting.key), (file, setting))));
    }

    fn active_profiles(&self, chosen: Option<&str>) -> Vec<String> {
        let active = chosen.map_or_else(|| self.list("spring.profiles.active"), |it| vec![it.to_string()]);
        let all = self.list("spring.profiles.include").into_iter().chain(active);
        all.flat_map(|it| Search::all(it, |group| self.list(&format!("spring.profiles.group.{group}")))).collect()
    }

    fn active(&self) -> impl Iterator<Item = &str> {
        self.profiles.iter().map(String::as_str).chain(self.profiles.is_empty().then_some("default"))
    }

    /// Whether any of these profile expressions holds.
    pub(super) fn accepts(&self, expressions: &[String]) -> bool {
        expressions.iter().any(|expression| accepts_profiles(expression, &|name| self.active().any(|it| it == name)))
    }

    pub fn get(&self, key: &str) -> Option<Property> {
        let &(file, setting) = self.values.get(&canonical(key))?;
        let at = |span| Location { file, span };
        Some(Property {
            value: self.resolve(&setting.value),
            key_at: at(setting.key_span),
            value_at: at(setting.value_span),
        })
    }

    /// A list, written with commas or as items.
    fn list(&self, key: &str) -> Vec<String> {
        let items = (0..).map_while(|position| self.get(&format!("{key}[{position}]")));
        split_list(self.get(key).into_iter().chain(items).filter_map(|property| property.value))
    }

    /// Replaces `${key}` and `${key:default}`. An unset key or a `#{…}` expression makes the text unknown.
    pub fn resolve(&self, text: &str) -> Option<String> {
        self.expand(text, &mut 0).filter(|text| !text.contains("#{"))
    }

    fn expand(&self, mut text: &str, expanded: &mut u32) -> Option<String> {
        let mut result = String::new();
        while let Some((before, inside)) = text.split_once("${") {
            *expanded += 1;
            if *expanded > MAX_PLACEHOLDERS {
                return None;
            }
            let (body, after) = split_outside_braces(inside, '}')?;
            let (key, default) = split_outside_braces(body, ':').map_or((body, None), |(key, rest)| (key, Some(rest)));
            let set =
                self.values.get(&canonical(&self.expand(key, expanded)?)).map(|(_, setting)| setting.value.as_str());
            result.extend([before, &self.expand(set.or(default)?, expanded)?]);
            text = after;
        }
        Some(result + text)
    }
}

fn split_outside_braces(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    text.split_once(|next| {
        let is_found = depth == 0 && next == separator;
        depth += i32::from(next == '{') - i32::from(next == '}');
        is_found
    })
}

/// Binding ignores case, `-` and `_`.
fn canonical(key: &str) -> String {
    key.chars().filter(|it| !matches!(it, '-' | '_')).flat_map(char::to_lowercase).collect()
}

fn split_list(values: impl Iterator<Item = String>) -> Vec<String> {
    let items = |value: String| value.split(',').map(|item| item.trim().to_string()).collect::<Vec<_>>();
    values.flat_map(items).filter(|item| !item.is_empty()).collect()
}

/// The list that a document gives for one of these keys, before placeholders can be resolved.
fn written_list(document: &Document, keys: &[&str]) -> Vec<String> {
    let is_wanted = |it: &&Setting| keys.contains(&canonical(it.key.split('[').next().unwrap_or_default()).as_str());
    split_list(document.iter().filter(is_wanted).map(|setting| setting.value.clone()))
}

/// The profile expressions that guard a document.
fn activation(document: &Document) -> Option<Vec<String>> {
    Some(written_list(document, &["spring.config.activate.onprofile", "spring.profiles"])).filter(|it| !it.is_empty())
}

struct Classpath<'c, 'a> {
    jvm: &'c Jvm<'a>,
    application: &'c Application<'a>,
    has_unreadable: Cell<bool>,
}

impl<'a> Classpath<'_, 'a> {
    /// `application`, unless `main` sets `spring.config.name`.
    fn config_name(&self) -> String {
        let code = self
            .application
            .class
            .root()
            .subtree()
            .filter(|it| !matches!(it.kind(), Kind::Function { .. } | Kind::Block));
        let texts = code.filter_map(|node| Some((node, self.jvm.constant(node, &Frames::default())?.text()?)));
        let mut names = texts.filter_map(|(node, text)| match text.split_once("spring.config.name")?.1 {
            "" => self.jvm.constant(node.parent().filter(|it| it.is_call())?.argument(1)?, &Frames::default())?.text(),
            rest => Some(rest.strip_prefix(['=', ':'])?).filter(|name| !name.is_empty()),
        });
        names.next().unwrap_or("application").trim().to_string()
    }

    /// Of several modules that have a resource, the first on the classpath wins.
    fn file(&self, path: &str) -> Option<FileId> {
        let in_module = |module: &&str| self.jvm.files.find(&paths::join(module, &format!("{RESOURCES}/{path}")));
        self.application.modules.iter().find_map(in_module)
    }

    fn files(&self, name: &str) -> Vec<FileId> {
        let paths =
            FOLDERS.iter().flat_map(|folder| EXTENSIONS.map(|extension| format!("{folder}/{name}.{extension}")));
        paths.filter_map(|path| self.file(&path)).collect()
    }

    fn documents_of(&self, file: FileId) -> Vec<Source<'a>> {
        match &self.jvm.files.get(file).content {
            Content::Settings(Ok(documents)) => documents.iter().map(|document| (file, document)).collect(),
            _ => {
                self.has_unreadable.set(true);
                Vec::new()
            }
        }
    }

    /// Each document is followed by those that it imports, which beat it.
    fn documents(&self, name: &str) -> Vec<Source<'a>> {
        let with_imports = |source: Source<'a>| {
            let imports = written_list(source.1, &["spring.config.import"])
                .into_iter()
                .filter(move |_| activation(source.1).is_none());
            [source].into_iter().chain(imports.flat_map(|path| self.imported(&path)))
        };
        self.files(name).into_iter().flat_map(|file| self.documents_of(file)).flat_map(with_imports).collect()
    }

    fn imported(&self, location: &str) -> Vec<Source<'a>> {
        let path = location.trim_start_matches("optional:").trim_start_matches("classpath:");
        self.file(path).map(|file| self.documents_of(file)).unwrap_or_default()
    }
}
