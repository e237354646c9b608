//! The page. It never calls the engine itself, so the linker leaves the engine out of it.

fn main() {
    yew::set_custom_panic_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        whyasm_web::report_panic(&panic.to_string());
    }));
    yew::Renderer::<whyasm_web::Page>::new().render();
}
