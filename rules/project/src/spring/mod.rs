//! Spring as the source tells it: applications, their settings, their beans, and their scheduled tasks.

mod beans;
mod conditions;
mod durations;
mod loops;
mod pools;
mod settings;
mod summary;
mod tasks;
mod values;
mod waits;
mod work;

use std::rc::Rc;

use runorder_syntax::{ClassRole, Node};

use crate::catalogue::catalogue;
use crate::flow::Frames;
use crate::jvm::Jvm;
use crate::jvm::builds::Version;
use crate::search::Search;
use crate::solver::Memo;
pub use beans::Bean;
pub use conditions::Presence;
pub use pools::PoolSize;
pub use settings::{Property, Settings};
pub use summary::{Long, Why, Work};
pub use tasks::{Task, Trigger};

const DEPLOYED_PROFILES: [&str; 3] = ["prod", "production", "prd"];
/// Older versions schedule as this one does.
const OLDEST_BOOT: Version = (2, 7);

/// A module that starts Spring, with the project's modules that it depends on.
#[derive(Clone)]
pub struct Application<'a> {
    pub class: Node<'a>,
    pub is_boot: bool,
    pub version: Option<Version>,
    /// Its own folder first.
    modules: Vec<&'a str>,
}

/// An application under one choice of profiles.
pub struct World<'j, 'a> {
    pub jvm: &'j Jvm<'a>,
    pub application: Application<'a>,
    pub settings: Settings<'a>,
    pub beans: Vec<Bean<'a>>,
    summaries: Memo<(Node<'a>, Frames<'a>), Rc<summary::Summary<'a>>>,
}

pub fn applications<'a>(jvm: &Jvm<'a>) -> Vec<Application<'a>> {
    let booted =
        catalogue().jvm.injection.applications.iter().flat_map(|name| annotated(jvm, name)).map(|it| (it, true));
    let plain =
        ["EnableScheduling", "EnableAsync"].into_iter().flat_map(|name| annotated(jvm, name)).map(|it| (it, false));
    let mut found: Vec<Application> = Vec::new();
    for (class, is_boot) in booted.chain(plain).filter(|(class, _)| class.is_class()) {
        let builds = jvm.builds();
        let module = builds.module_of(jvm.files.path(class));
        let version = builds.boot_version(module);
        let is_taken = |it: &Application| it.modules[0] == module || !is_boot && it.modules.contains(&module);
        // A module that is built on Boot but does not start it is a library, whose scheduler is someone else's choice.
        if !found.iter().any(is_taken) && (is_boot || version.is_none()) {
            found.push(Application {
                class,
                is_boot,
                version: version.map(|it| it.max(OLDEST_BOOT)),
                modules: builds.closure(module),
            });
        }
    }
    found
}

/// The classes and methods that carry an annotation, directly or through one of the project's own.
fn annotated<'a>(jvm: &Jvm<'a>, name: &str) -> Vec<Node<'a>> {
    annotations(jvm, name).into_iter().map(|(carrier, _)| carrier).collect()
}

/// Each of those with the annotation itself, which is on the project's annotation class if it comes through one.
fn annotations<'a>(jvm: &Jvm<'a>, name: &str) -> Vec<(Node<'a>, Node<'a>)> {
    let carrier = |annotation: Node<'a>| annotation.ancestors().find(|it| it.is_declaration());
    let is_annotation_class = |node: Node| node.class_role() == Some(ClassRole::Annotation);
    let mut found = Vec::new();
    for annotation in jvm.annotations_named(name) {
        let carriers = Search::all(carrier(annotation), |&holder| {
            let uses = holder
                .filter(|&it| is_annotation_class(it))
                .into_iter()
                .flat_map(|it| jvm.annotations_named(it.word()));
            uses.map(carrier).collect::<Vec<_>>()
        });
        found.extend(carriers.into_iter().flatten().filter(|&it| !is_annotation_class(it)).map(|it| (it, annotation)));
    }
    found.sort_unstable();
    found
}

impl<'a> Application<'a> {
    /// An unknown version is taken to be a recent one.
    pub fn is_at_least(&self, version: Version) -> bool {
        self.version.is_none_or(|own| own >= version)
    }

    /// As written, or with one named profile as the active one.
    pub fn world<'j>(&self, jvm: &'j Jvm<'a>, profile: Option<&str>) -> World<'j, 'a> {
        let settings = Settings::load(jvm, self, profile);
        let mut world =
            World { jvm, application: self.clone(), settings, beans: Vec::new(), summaries: Memo::default() };
        world.beans = world.find_beans();
        world
    }

    /// The world of the production profile if there is one, else the one as written.
    pub fn deployed<'j>(&self, jvm: &'j Jvm<'a>) -> World<'j, 'a> {
        let mut named = Settings::profiles_named(jvm, self);
        let own = jvm.annotations_named("Profile").filter(|&it| self.holds(jvm, it));
        named.extend(own.flat_map(|it| jvm.texts(it, &["value"])));
        let is_named =
            |profile: &&str| named.iter().any(|it| conditions::profile_names(it).any(|name| name == *profile));
        self.world(jvm, DEPLOYED_PROFILES.into_iter().find(is_named))
    }

    fn holds(&self, jvm: &Jvm<'a>, node: Node<'a>) -> bool {
        self.modules.contains(&jvm.builds().module_of(jvm.files.path(node)))
    }
}

impl<'a> World<'_, 'a> {
    /// The application's `@Enable…` annotation of this name, unless a profile or property turns it off.
    pub fn enabled_by(&self, name: &str) -> Option<Node<'a>> {
        let mut carriers =
            annotations(self.jvm, name).into_iter().filter(|&(it, _)| self.application.holds(self.jvm, it));
        carriers.find(|&(carrier, _)| self.presence(carrier) != Presence::Absent).map(|(_, annotation)| annotation)
    }

    /// Whether Boot's own scheduler and executor use virtual threads, if that can be told.
    pub fn has_virtual_threads(&self) -> Option<bool> {
        let Some(switch) =
            self.settings.get("spring.threads.virtual.enabled").filter(|_| self.application.is_at_least((3, 2)))
        else {
            return Some(false);
        };
        let is_on = switch.value?.trim().eq_ignore_ascii_case("true");
        let is_too_old = self.jvm.builds().java_version(self.application.modules[0]).is_some_and(|java| java < 21);
        (!(is_on && is_too_old)).then_some(is_on)
    }
}
