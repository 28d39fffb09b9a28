//! What Dagger, Spring or Koin gives a field or parameter, when the project has just one provider for it.

use runorder_syntax::{Kind, Node};

use super::Jvm;
use crate::catalogue::jvm::Does;
use crate::catalogue::{catalogue, matches_any};
use crate::flow::Frames;
use crate::only;

impl<'a> Jvm<'a> {
    /// `request` is Koin's `get(…)` or `inject(…)`, if that is how the variable is filled.
    pub(super) fn provided(&self, variable: Node<'a>, request: Option<Node<'a>>) -> Option<Node<'a>> {
        let is_injectable = variable.is_field() || variable.is_parameter() && is_called_by_container(variable.owner());
        let written = request.and_then(|call| call.types().next()).or(variable.declared_type());
        let wanted = written.filter(|_| is_injectable || request.is_some())?.simple_name();
        let provider = match request {
            Some(request) => self.koin_definition(wanted, self.koin_qualifier(request)),
            None => self.provider_function(wanted, variable),
        };
        only(provider?.results())
    }

    fn provider_function(&self, wanted: &str, variable: Node<'a>) -> Option<Node<'a>> {
        let annotations = catalogue().jvm.injection.providers.iter().flat_map(|name| self.annotations_named(name));
        let is_for_tests =
            |it: &Node| it.ancestors().any(|class| class.is_class() && class.annotation("TestInstallIn").is_some());
        let functions = annotations.filter_map(Node::parent).filter(|it| it.is_function() && !is_for_tests(it));
        let of_type: Vec<_> = functions.filter(|&function| self.gives(function, wanted)).collect();
        let asked = self.qualifiers(variable);
        let is_bean = |function: &Node| function.annotation("Bean").is_some();
        let fits = |function: &Node<'a>| {
            let offered = self.qualifiers(*function);
            let is_offered = |name: &String| offered.contains(name) || self.bean_names(*function).contains(name);
            if asked.is_empty() { offered.is_empty() || is_bean(function) } else { asked.iter().all(is_offered) }
        };
        let fitting: Vec<_> = of_type.into_iter().filter(fits).collect();
        let primary = || only(fitting.iter().filter(|it| it.annotation("Primary").is_some()));
        let by_name = || only(fitting.iter().filter(|it| is_bean(it) && it.name() == variable.name()));
        only(&fitting).or_else(primary).or_else(by_name).copied()
    }

    fn gives(&self, function: Node<'a>, wanted: &str) -> bool {
        if let Some(written) = function.declared_type().filter(|written| written.simple_name() == wanted) {
            return !written.simple_name().is_empty();
        }
        let result = function.results().last();
        let lineage = result.and_then(|result| self.type_of(result)).map(|of| self.lineage(&of)).unwrap_or_default();
        let is_wanted = |name: &str| name.rsplit('.').next() == Some(wanted);
        let is_dispatcher = || result.and_then(Node::receiver).is_some_and(|it| it.word() == "Dispatchers");
        function.declared_type().is_none() && wanted == "CoroutineDispatcher" && is_dispatcher()
            || lineage
                .iter()
                .any(|it| is_wanted(it.library_name().map_or(it.class().map_or("", Node::word), |name| name.as_str())))
    }

    /// `@Named("io")` is `io`, and `@Dispatcher(Kind.IO)` is `Dispatcher IO`.
    pub fn qualifiers(&self, declaration: Node<'a>) -> Vec<String> {
        let ignored = &catalogue().jvm.injection.not_qualifiers;
        let qualifiers = declaration.annotations().filter(|it| !matches_any(ignored, it.simple_name()));
        qualifiers
            .map(|annotation| match annotation.argument(0) {
                Some(value) => match self.constant(value, &Frames::default()).and_then(|it| it.text()) {
                    Some(text) => text.to_string(),
                    None => format!("{} {}", annotation.simple_name(), value.word()),
                },
                None => annotation.simple_name().to_string(),
            })
            .collect()
    }

    /// The names in `@Bean`, or else the function's own.
    pub fn bean_names(&self, function: Node<'a>) -> Vec<String> {
        let Some(bean) = function.annotation("Bean") else { return Vec::new() };
        let names = self.texts(bean, &["value", "name"]);
        if names.is_empty() { vec![function.word().to_string()] } else { names }
    }

    /// The constant strings in an annotation's attribute, which is the unnamed one if `names` has `value`.
    pub fn texts(&self, annotation: Node<'a>, names: &[&str]) -> Vec<String> {
        let is_wanted =
            |argument: &Node| names.contains(&if argument.unnamed() == *argument { "value" } else { argument.word() });
        let items = |value: Node<'a>| match value.kind() {
            Kind::List => value.children().collect(),
            _ if value.word() == "arrayOf" => value.arguments().collect(),
            _ => vec![value],
        };
        let values = annotation.arguments().filter(is_wanted).flat_map(|argument| items(argument.unnamed()));
        values.filter_map(|value| Some(self.constant(value, &Frames::default())?.to_string())).collect()
    }

    pub(super) fn is_definition(&self, call: Node<'a>) -> bool {
        catalogue().jvm.effect.named(call.word()).any(|entry| {
            entry.facts.does == Does::Provide
                && call.outline().imports.iter().any(|import| matches_any(&entry.on, &import.path))
        })
    }

    fn koin_definition(&self, wanted: &str, qualifier: Option<&str>) -> Option<Node<'a>> {
        let calls = self.sites_named_in(&catalogue().jvm.effect, |effect| effect.does == Does::Provide);
        let definitions =
            calls.into_iter().filter(|&call| self.is_definition(call) && self.koin_qualifier(call) == qualifier);
        only(definitions.filter_map(|call| {
            let lambda = call.arguments().last().filter(|it| it.is_lambda())?;
            call.types()
                .next()
                .map_or_else(|| self.gives(lambda, wanted), |it| it.simple_name() == wanted)
                .then_some(lambda)
        }))
    }

    fn koin_qualifier(&self, call: Node<'a>) -> Option<&'a str> {
        call.argument(0).filter(|it| !it.is_lambda()).map(|qualifier| self.files.source(qualifier))
    }
}

fn is_called_by_container(function: Node) -> bool {
    let is_constructor =
        function.name().is_some() && function.declaring_class().and_then(Node::name) == function.name();
    is_constructor
        || function.annotations().any(|it| matches!(it.simple_name(), "Inject" | "Autowired" | "Provides" | "Bean"))
}
