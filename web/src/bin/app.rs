//! The page. It never calls the engine itself, so the linker leaves the engine out of it.

fn main() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    yew::Renderer::<whyasm_web::App>::new().render();
}
