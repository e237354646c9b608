//! A packet's slots, and the bit fields of a word that two instructions share.

use whyasm_core::picture::{BitField, Packet};
use yew::prelude::*;

use super::hue;

pub fn draw(Packet { slots, bytes, shared_word }: &Packet) -> (Html, String) {
    let bits = |field: &BitField| format!("{:01$b}", field.value, field.width as usize);
    let mut above: u32 = shared_word.iter().map(|field| field.width).sum();
    let entry = |(index, field): (usize, &BitField)| {
        let top = above.saturating_sub(1);
        above -= field.width;
        let place = if field.width == 1 { format!("bit {top}") } else { format!("bits {top}–{above}") };
        html! { <li class={hue(index)}>{ format!("{place}: {}", field.label) }</li> }
    };
    let drawing = html! {
        <>
            <dl class="slots">
                for (number, slot) in slots.iter().enumerate().rev() {
                    <div class={slot.is_none().then_some("idle")}>
                        <dt>{ format!("slot {number}") }</dt>
                        <dd>{ slot.as_deref().unwrap_or("idle") }</dd>
                    </div>
                }
            </dl>
            if !shared_word.is_empty() {
                <p class="word">
                    for (index, field) in shared_word.iter().enumerate() {
                        <span class={hue(index)}>{ bits(field) }</span>
                    }
                </p>
                <ul class="legend">{ for shared_word.iter().enumerate().map(entry) }</ul>
            }
        </>
    };
    let shared = if shared_word.is_empty() { "" } else { " Two instructions share the word that is shown." };
    (drawing, format!("The packet takes {bytes} bytes.{shared}"))
}
