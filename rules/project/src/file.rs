//! The files that a project is made of, and which files those are.

use std::path::Path;
use std::sync::Arc;

use runorder_syntax::manifests::{self, Pom, TsConfig};
use runorder_syntax::settings::{self, Document};
use runorder_syntax::{FileId, Language, Node, Outline, Span};

use crate::paths;

#[derive(Debug)]
pub struct File {
    /// From the project's root, with `/` between folders.
    pub path: String,
    pub text: String,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Code(Outline),
    Package(serde_json::Value),
    TsConfig(TsConfig),
    Pom(Pom),
    /// A Gradle script or version catalog, which is searched as text.
    Gradle,
    /// A file that cannot be read may hold any setting, so it is kept with the cause.
    Settings(Result<Vec<Document>, String>),
}

enum Format {
    Code(Language),
    Package,
    TsConfig,
    Pom,
    Gradle,
    Properties,
    Yaml,
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        let name = paths::file_name(path);
        let extension = name.rsplit_once('.')?.1;
        match (name, extension) {
            ("package.json", _) => Some(Self::Package),
            (_, "json") if name.starts_with("tsconfig") || name.starts_with("jsconfig") => Some(Self::TsConfig),
            ("pom.xml", _) => Some(Self::Pom),
            _ if [".gradle", ".gradle.kts", ".versions.toml"].iter().any(|end| name.ends_with(end)) => {
                Some(Self::Gradle)
            }
            ("gradle.properties", _) => Some(Self::Gradle),
            (_, "properties") if is_spring_settings(path) => Some(Self::Properties),
            (_, "yml" | "yaml") if is_spring_settings(path) => Some(Self::Yaml),
            _ => {
                let language = Language::of(Path::new(name))?;
                // JVM tests get no findings, start no paths and supply no implementations.
                let is_needless = language.is_jvm() && is_jvm_test(path);
                (!is_needless).then_some(Self::Code(language))
            }
        }
    }
}

/// A test source set, a module of test helpers, or the `test` folder that multiplatform layouts put beside `src`.
/// Below `src`, `test` is only a package.
fn is_jvm_test(path: &str) -> bool {
    let is_for_tests =
        |folder: &str| folder == "test" || folder.split('-').any(|word| word == "testing") || folder.contains("-test-");
    let mut folders = paths::folder(path).split('/');
    match folders.find(|folder| *folder == "src" || is_for_tests(folder)) {
        Some("src") => folders.next().is_some_and(|set| set.starts_with("test") || set.contains("Test")),
        other => other.is_some(),
    }
}

/// `spring.config.name` and imports can give these files any name, but message bundles are never among them.
fn is_spring_settings(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_bundle = name.contains('_') && name.ends_with(".properties") || name.starts_with("messages");
    let folder = paths::folder(path);
    let is_on_classpath = ["src/main/resources", "src/main/resources/config"].iter().any(|end| folder.ends_with(end));
    is_on_classpath && (name.starts_with("application") || !is_bundle)
}

impl File {
    /// Whether the file at this path has anything to tell.
    pub fn is_wanted(path: &str) -> bool {
        Format::of(path).is_some()
    }

    /// The error says why the text is of no use.
    pub fn parse(path: String, mut text: String) -> Result<Self, String> {
        // Editors end a line at a lone CR, and the grammars do not. The swap moves no offset.
        if text.contains('\r') && !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let content = match Format::of(&path).ok_or("it is not a kind of file that runorder reads")? {
            Format::Code(language) => {
                Content::Code(runorder_syntax::outline(&text, language).map_err(|e| e.to_string())?)
            }
            Format::Package => Content::Package(manifests::package(&text)?),
            Format::TsConfig => Content::TsConfig(manifests::tsconfig(&text)?),
            Format::Pom => Content::Pom(manifests::pom(&text)?),
            Format::Gradle => Content::Gradle,
            Format::Properties => Content::Settings(Ok(settings::properties(&text))),
            Format::Yaml => Content::Settings(settings::yaml(&text)),
        };
        Ok(Self { path, text, content })
    }

    /// Why an application's settings file cannot be read. Other YAML on the classpath is not Spring's concern.
    pub fn settings_error(&self) -> Option<&str> {
        let Content::Settings(Err(cause)) = &self.content else { return None };
        paths::file_name(&self.path).starts_with("application").then_some(cause)
    }

    /// What a line that is added to this file should end in.
    pub fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn outline(&self) -> Option<&Outline> {
        if let Content::Code(outline) = &self.content { Some(outline) } else { None }
    }
}

/// A project's files, sorted by path. A [`FileId`] is a position here.
#[derive(Clone, Copy)]
pub struct Files<'a>(&'a [Arc<File>]);

impl<'a> Files<'a> {
    pub fn new(sorted: &'a [Arc<File>]) -> Self {
        debug_assert!(sorted.is_sorted_by_key(|file| &file.path));
        Self(sorted)
    }

    pub fn get(self, id: FileId) -> &'a File {
        &self.0[id.0 as usize]
    }

    pub fn find(self, path: &str) -> Option<FileId> {
        self.0.binary_search_by_key(&path, |file| &file.path).ok().map(|position| FileId(position as u32))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = (FileId, &'a File)> + Clone {
        self.0.iter().enumerate().map(|(position, file)| (FileId(position as u32), &**file))
    }

    pub fn root(self, id: FileId) -> Option<Node<'a>> {
        Some(self.get(id).outline()?.root(id))
    }

    /// The top level of each source file.
    pub fn roots(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.iter().filter_map(move |(id, _)| self.root(id))
    }

    pub fn path(self, node: Node) -> &'a str {
        &self.get(node.file()).path
    }

    /// A node as it is written.
    pub fn source(self, node: Node) -> &'a str {
        self.slice(node.file(), node.span())
    }

    pub fn slice(self, file: FileId, span: Span) -> &'a str {
        self.get(file).text.get(span.range()).unwrap_or_default()
    }
}

/// A place in any file, source or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
}

impl Location {
    pub fn whole(node: Node) -> Self {
        Self { file: node.file(), span: node.span() }
    }
}

/// The node's name, which is what a message points at.
impl From<Node<'_>> for Location {
    fn from(node: Node) -> Self {
        Self { file: node.file(), span: node.name_span() }
    }
}
