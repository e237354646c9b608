//! The handle between two panes. It sets the outer pane's width, as a CSS property on the body.

use web_sys::Element;
use yew::prelude::*;

/// In percent of the window. Two panes at their widest still leave room for the third.
const NARROWEST: i32 = 15;
pub const WIDEST: i32 = 42;
const STEP: i32 = 2;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: &'static str,
    pub property: &'static str,
    pub initial: i32,
    #[prop_or(WIDEST)]
    pub widest: i32,
    /// The pane that it sizes lies to its right.
    #[prop_or_default]
    pub from_right: bool,
}

#[component]
pub fn Splitter(&Props { label, property, initial, widest, from_right }: &Props) -> Html {
    // It keeps one for each property that it is given.
    let widths = use_state(Vec::<(&str, i32)>::new);
    let now = widths.iter().find(|(of, _)| *of == property).map_or(initial, |&(_, width)| width);
    use_effect_with((property, now), |(property, width)| {
        gloo::utils::body().style().set_property(property, &format!("{width}%")).unwrap_or(())
    });
    let resize = Callback::from(move |percent: i32| {
        let others = widths.iter().copied().filter(|(of, _)| *of != property);
        widths.set(others.chain([(property, percent.clamp(NARROWEST, widest))]).collect());
    });
    let onpointerdown = |event: PointerEvent| {
        event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()).ok();
    };
    let onpointermove = resize.filter_reform(move |event: PointerEvent| {
        let dragging = event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id());
        let percent = event.client_x() * 100 / gloo::utils::body().client_width().max(1);
        dragging.then_some(if from_right { 100 - percent } else { percent })
    });
    let rightwards = if from_right { -STEP } else { STEP };
    let onkeydown = resize.filter_reform(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => Some(now - rightwards),
        "ArrowRight" => Some(now + rightwards),
        _ => None,
    });
    html! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label={label}
            aria-orientation="vertical"
            aria-valuemin={NARROWEST.to_string()}
            aria-valuemax={widest.to_string()}
            aria-valuenow={now.to_string()}
            {onpointerdown}
            onpointermove={move |event| _ = onpointermove.emit(event)}
            onkeydown={move |event| _ = onkeydown.emit(event)}
        />
    }
}
