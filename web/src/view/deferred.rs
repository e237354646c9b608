//! Parts of the page that a keystroke's assembly does not wait for.

use yew::prelude::*;

use crate::app::App;

/// What `draw` gives, or while the page is in a hurry, what it gave last.
pub fn deferred(app: &App, draw: fn(&App) -> Html) -> Html {
    html! { <Deferred content={(!app.is_hurried()).then(|| draw(app))} /> }
}

#[derive(PartialEq, Properties)]
struct Props {
    content: Option<Html>,
}

struct Deferred;

impl Component for Deferred {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        context.props().content.is_some()
    }

    fn view(&self, context: &Context<Self>) -> Html {
        context.props().content.clone().unwrap_or_default()
    }
}
