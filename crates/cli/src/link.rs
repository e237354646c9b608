//! Permalinks, as input and as output.

use serde_json::Value;
use whyasm_core::{CodeView, Permalink, PermalinkError, Report, Request, Scene};

/// Whether the text is one word that is meant as a link, though it may be cut off or damaged.
pub fn is_link(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let only = words.next().filter(|word| words.next().is_none() && (word.starts_with('#') || word.contains("://")));
    only.is_some_and(|word| Permalink::decode(word) != Err(PermalinkError::NotALink))
}

/// With other assembly, the link opens on its check.
pub fn address(page: &str, request: &Request, report: &Report, assembly: Option<&str>) -> Result<String, String> {
    let request = Request { lenient: false, ..request.clone() };
    let mut link = Permalink::new(request.without_needless_language(), Some(report));
    if let Some(assembly) = assembly {
        link.scene = Scene { code: CodeView::Check, other_assembly: Some(assembly.to_owned()), ..Scene::default() };
    }
    at(page, &link)
}

pub fn at(page: &str, link: &Permalink) -> Result<String, String> {
    Ok(page.split('#').next().unwrap_or_default().to_owned() + &link.encode().map_err(|error| error.to_string())?)
}

pub fn has_rules(request: &Request) -> bool {
    request.rules.as_ref().is_some_and(|rules| !rules.trim().is_empty())
}

/// If the request's text is a link, the link's request with the flags that were given on top of it, and the other
/// assembly that it carries.
pub fn opened(given: Request) -> Result<(Request, Option<String>), String> {
    if !is_link(&given.source) {
        return Ok((given, None));
    }
    let Permalink { request: mut linked, scene, .. } =
        Permalink::decode(given.source.trim()).map_err(|error| error.to_string())?;
    (linked.explain, linked.question) = (false, None);
    // A link's settings may have outlived what they name, but a slip in a flag is still an error.
    linked.lenient = given.disabled_rules.is_empty()
        && given.enabled_rules.is_empty()
        && given.rules.is_none()
        && given.run_line.is_none();
    if has_rules(&linked) && given.rules.is_none() {
        eprintln!("note: the link carries edited rules, so its code may be wrong; `whyasm check` tests it");
    }
    match &given.target {
        Some(preset) => linked = linked.on_target(preset),
        None if [&given.triple, &given.arch, &given.cpu].iter().any(|flag| flag.is_some()) => {
            linked = Request { target: None, ..linked.on_target("") }
        }
        None => {}
    }
    linked.disabled_rules.retain(|rule| !given.enabled_rules.contains(rule));
    let given = Request { source: linked.source.clone(), ..given };
    let [mut merged, given, unset] = [linked, given, Request::default()].map(|request| serde_json::json!(request));
    for (field, value) in given.as_object().into_iter().flatten().filter(|(field, value)| unset[field] != **value) {
        match (&mut merged[field], value) {
            (Value::Array(list), Value::Array(more)) => list.extend_from_slice(more),
            (Value::Object(options), Value::Object(more)) => options.extend(more.clone()),
            (place, _) => *place = value.clone(),
        }
    }
    let request: Request = serde_json::from_value(merged).map_err(|error| error.to_string())?;
    if let Some(program) = request.program.as_ref().filter(|it| !it.is_detached && !it.made_with.is_empty())
        && (program.is_ahead() || program.made_with != whyasm_clang::settings(&request, program))
    {
        eprintln!(
            "note: the link's IR is lowered as it is, though its C or its target has changed since clang made it"
        );
    }
    Ok((request, scene.other_assembly.filter(|assembly| !assembly.trim().is_empty())))
}
