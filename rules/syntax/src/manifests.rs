//! Reads `package.json`, `tsconfig.json` and `pom.xml`. Each error says where and why the text is malformed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// A `package.json`. Its fields come in many shapes, so it stays JSON.
pub fn package(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TsConfig {
    /// A path or a list of them.
    pub extends: Value,
    pub compiler_options: CompilerOptions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompilerOptions {
    pub base_url: Option<String>,
    pub paths: Option<BTreeMap<String, Vec<String>>>,
}

pub fn tsconfig(text: &str) -> Result<TsConfig, String> {
    let config: Option<_> = jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|e| e.to_string())?;
    Ok(config.unwrap_or_default())
}

#[derive(Debug, Default)]
pub struct Pom {
    pub artifact: String,
    pub parent: Option<Coordinate>,
    pub properties: BTreeMap<String, String>,
    /// Without those of test scope.
    pub dependencies: Vec<Coordinate>,
    /// Managed dependencies and plugins, which only tell versions.
    pub managed: Vec<Coordinate>,
}

#[derive(Clone, Debug, Default)]
pub struct Coordinate {
    pub group: String,
    pub artifact: String,
    pub version: String,
}

pub fn pom(text: &str) -> Result<Pom, String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).map_err(|error| error.to_string())?;
    let project = document.root_element();
    let at = |path: &[&str]| path.iter().try_fold(project, |node, name| child(node, name));
    let items = |path| at(path).into_iter().flat_map(|list| list.children()).filter(|node| node.is_element());
    let coordinate = |node| Coordinate {
        group: child_text(node, "groupId"),
        artifact: child_text(node, "artifactId"),
        version: child_text(node, "version"),
    };
    Ok(Pom {
        artifact: child_text(project, "artifactId"),
        parent: at(&["parent"]).map(coordinate),
        properties: items(&["properties"]).map(|node| (node.tag_name().name().to_string(), trimmed(node))).collect(),
        dependencies: items(&["dependencies"])
            .filter(|&one| child_text(one, "scope") != "test")
            .map(coordinate)
            .collect(),
        managed: items(&["dependencyManagement", "dependencies"])
            .chain(items(&["build", "plugins"]))
            .map(coordinate)
            .collect(),
    })
}

fn child<'a, 't>(node: roxmltree::Node<'a, 't>, name: &str) -> Option<roxmltree::Node<'a, 't>> {
    node.children().find(|child| child.tag_name().name() == name)
}

fn child_text(node: roxmltree::Node, name: &str) -> String {
    child(node, name).map(trimmed).unwrap_or_default()
}

fn trimmed(node: roxmltree::Node) -> String {
    node.text().unwrap_or_default().trim().to_string()
}
