//! Controls that several views use.

use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

const AT_A_TIME: usize = 40;

/// The title of the view that is shown, and the tabs. The arrow keys move between them.
pub fn tabs<T: Copy + PartialEq + 'static>(
    views: &[(T, &'static str)],
    shown: T,
    show: Callback<T>,
) -> (&'static str, Html) {
    let tab = |&(view, title): &(T, &'static str)| {
        let (selected, stop) = if view == shown { ("true", "0") } else { ("false", "-1") };
        html! { <button role="tab" name={title} aria-selected={selected} tabindex={stop} onclick={show.reform(move |_| view)}>{ title }</button> }
    };
    let onkeydown = |event: KeyboardEvent| {
        let tab = event.target_unchecked_into::<HtmlElement>();
        let next = match event.key().as_str() {
            "ArrowLeft" => tab.previous_element_sibling(),
            "ArrowRight" => tab.next_element_sibling(),
            _ => None,
        };
        if let Some(next) = next.map(JsCast::unchecked_into::<HtmlElement>) {
            next.focus().ok();
            next.click();
        }
    };
    let title = views.iter().find(|view| view.0 == shown).map_or("", |view| view.1);
    (title, html! { <div class="tabs" role="tablist" {onkeydown}>{ for views.iter().map(tab) }</div> })
}

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub label: &'static str,
    pub value: String,
    pub on_choose: Callback<String>,
    pub children: Html,
}

#[component]
pub fn Menu(MenuProps { label, value, on_choose, children }: &MenuProps) -> Html {
    let menu = use_node_ref();
    // The `selected` attribute stops counting once the reader has used the menu.
    use_effect({
        let (menu, value) = (menu.clone(), value.clone());
        move || menu.cast::<HtmlSelectElement>().expect("the menu is rendered").set_value(&value)
    });
    let onchange = on_choose.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! { <select ref={menu} aria-label={*label} {onchange}>{ children.clone() }</select> }
}

pub fn option(value: &str, title: &str) -> Html {
    html! { <option value={value.to_owned()}>{ title }</option> }
}

pub fn search(label: &'static str, value: &str, on_input: Callback<String>) -> Html {
    let oninput = on_input.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <input type="search" aria-label={label} placeholder={label} spellcheck="false" value={value.to_owned()} {oninput} /> }
}

/// The callback gets the new state.
pub fn checkbox(title: &str, checked: bool, on_change: Callback<bool>) -> Html {
    let onchange = on_change.reform(move |_| !checked);
    html! { <label class="tick"><input type="checkbox" {checked} {onchange} />{ title }</label> }
}

pub fn button(class: &'static str, title: &str, on_click: Callback<()>) -> Html {
    html! { <button {class} onclick={on_click.reform(|_| ())}>{ title }</button> }
}

pub fn setter<T: 'static>(state: &UseStateHandle<T>) -> Callback<T> {
    let state = state.setter();
    Callback::from(move |value| state.set(value))
}

/// For a control that is about to go, and would take the keyboard's focus with it.
pub fn focus_first(selector: &str) {
    let found = gloo::utils::document().query_selector(selector).ok().flatten();
    found.map(|element| element.unchecked_into::<HtmlElement>().focus());
}

/// How much of a long list to show, so that its open entry is among that, and the button for more.
#[hook]
pub fn use_paging(length: usize, opened: Option<usize>) -> (usize, Option<Html>) {
    let limit = use_state(|| AT_A_TIME);
    let shown = length.min((*limit).max(opened.map_or(0, |at| (at + 1).next_multiple_of(AT_A_TIME))));
    (shown, (length > shown).then(|| button("link", "Show more", setter(&limit).reform(move |()| shown + AT_A_TIME))))
}
