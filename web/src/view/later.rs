//! A part of the page that a script of `web/js/later/` looks after. Those scripts are no part of the first load.

use yew::prelude::*;

use crate::scripts::call_later;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Of the function that is called whenever the state changes.
    pub name: &'static str,
    pub class: &'static str,
    pub state: String,
}

#[component]
pub fn Later(&Props { name, class, ref state }: &Props) -> Html {
    let host = use_node_ref();
    use_effect_with(state.clone(), {
        let host = host.clone();
        move |state| call_later(name, state, host.cast())
    });
    html! { <div {class} ref={host} /> }
}
