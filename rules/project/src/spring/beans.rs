//! The beans that an application's own code declares.

use runorder_syntax::{ClassRole, Flags, Name, Node};

use super::{Presence, World, annotations};
use crate::catalogue::catalogue;
use crate::flow::Frames;
use crate::jvm::Type;
use crate::only;

pub struct Bean<'a> {
    /// The class with a stereotype, or the `@Bean` method.
    pub declaration: Node<'a>,
    /// Its name, then its aliases and qualifiers.
    pub names: Vec<String>,
    /// The project class of the object.
    pub class: Option<Node<'a>>,
    /// The expression that makes the object.
    pub made_by: Option<Node<'a>>,
    /// Library types, of the declaration and of the object. Spring sees only the first until the object is made.
    pub declared_types: Vec<Name>,
    pub object_types: Vec<Name>,
    pub is_primary: bool,
    pub presence: Presence,
}

impl Bean<'_> {
    pub fn is_declared_as(&self, library_type: &str) -> bool {
        self.declared_types.iter().any(|name| name == library_type)
    }

    pub fn is_a(&self, library_type: &str) -> bool {
        self.is_declared_as(library_type) || self.object_types.iter().any(|name| name == library_type)
    }
}

impl<'a> World<'_, 'a> {
    pub(super) fn find_beans(&self) -> Vec<Bean<'a>> {
        let markers = catalogue().jvm.injection.stereotypes.iter().map(String::as_str).chain(["Bean"]);
        let mut marked: Vec<_> = markers.flat_map(|name| annotations(self.jvm, name)).collect();
        marked.retain(|&(declaration, _)| self.application.holds(self.jvm, declaration) && can_be_bean(declaration));
        marked.sort_unstable();
        marked.dedup_by_key(|(declaration, _)| *declaration);
        let beans = marked.into_iter().map(|(declaration, marker)| self.bean(declaration, marker));
        let mut beans: Vec<_> = beans.filter(|bean| bean.presence != Presence::Absent).collect();
        // A `@Bean` method takes the place of a scanned class of the same name.
        let by_method: Vec<_> =
            beans.iter().filter(|it| it.declaration.is_function()).map(|it| (it.names[0].clone(), it.class)).collect();
        beans.retain(|it| it.declaration.is_function() || !by_method.contains(&(it.names[0].clone(), it.class)));
        beans
    }

    fn bean(&self, declaration: Node<'a>, marker: Node<'a>) -> Bean<'a> {
        let jvm = self.jvm;
        let made_by = declaration.results().last().filter(|_| declaration.is_function());
        let declared = jvm.type_of(declaration);
        let object = made_by
            .and_then(|result| jvm.type_of(jvm.origin(result, &Frames::default()).0).or_else(|| jvm.type_of(result)));
        let mut names =
            if declaration.is_class() { jvm.texts(marker, &["value"]) } else { jvm.bean_names(declaration) };
        if names.is_empty() {
            names.push(default_name(declaration.word()));
        }
        names.extend(declaration.annotation("Qualifier").map(|it| jvm.texts(it, &["value"])).unwrap_or_default());
        let library_types = |of: &Option<Type<'a>>| of.as_ref().map(|of| jvm.library_types(of)).unwrap_or_default();
        Bean {
            declaration,
            names,
            class: object.iter().chain(&declared).find_map(Type::class),
            made_by,
            declared_types: library_types(&declared),
            object_types: library_types(&object),
            is_primary: declaration.annotation("Primary").is_some(),
            presence: self.presence(declaration),
        }
    }

    /// Of several implementations of a method, the one in the bean that the receiver is injected with.
    pub(super) fn injected_target(&self, call: Node<'a>, targets: &[Node<'a>]) -> Option<Node<'a>> {
        let in_bean = |bean: &Bean<'a>| {
            let lineage = self.jvm.lineage(&self.jvm.class_type(bean.class?));
            lineage.iter().find_map(|of| targets.iter().copied().find(|target| target.declaring_class() == of.class()))
        };
        let candidates: Vec<_> = self.beans.iter().filter_map(|bean| Some((bean, in_bean(bean)?))).collect();
        let field = call.receiver().and_then(|receiver| self.jvm.declaration(receiver));
        if call.receiver().is_some()
            && !field.is_some_and(|it| it.is_field() || it.is_parameter() && !it.owner().is_lambda())
        {
            return None;
        }
        let sources = field
            .into_iter()
            .flat_map(|it| [Some(it), self.jvm.assigned(it).first().and_then(|value| value.binding())]);
        let asked: Vec<_> = sources.flatten().flat_map(|it| self.jvm.qualifiers(it)).collect();
        let the_one = |fits: &dyn Fn(&Bean) -> bool| only(candidates.iter().filter(|(bean, _)| fits(bean)));
        let chosen = the_one(&|_| true)
            .or_else(|| the_one(&|bean| asked.iter().any(|name| bean.names.contains(name))))
            .or_else(|| the_one(&|bean| bean.is_primary));
        chosen.map(|&(_, target)| target)
    }
}

fn can_be_bean(declaration: Node) -> bool {
    let is_concrete = matches!(declaration.class_role(), Some(ClassRole::Class | ClassRole::Singleton));
    declaration.is_function() || is_concrete && !declaration.flags().contains(Flags::ABSTRACT)
}

/// `MailSender` is `mailSender`, while `URLSource` stays as it is.
fn default_name(class: &str) -> String {
    let mut letters = class.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), second) if !second.is_some_and(char::is_uppercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => class.to_string(),
    }
}
