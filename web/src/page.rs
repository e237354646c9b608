//! The root component, which takes actions to the state and draws that.
//!
//! An action takes effect at once, and only the drawing waits for Yew. Its queue pauses after a long turn, and by the
//! next the address may be another, or the page gone.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use yew::{Component, Context, Html};

use crate::app::{Action, App};
use crate::scripts::has_crashed;
use crate::view;

/// The actions that came while the state was in use.
type Waiting = RefCell<VecDeque<Action>>;

pub struct Page {
    app: Rc<RefCell<App>>,
    waiting: Rc<Waiting>,
}

impl Component for Page {
    /// Whether anything looks different.
    type Message = bool;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let waiting = Rc::<Waiting>::default();
        let app = Rc::new_cyclic(|app: &Weak<_>| {
            let (app, waiting) = (app.clone(), waiting.clone());
            RefCell::new(App::new(context.link().callback(move |action| {
                waiting.borrow_mut().push_back(action);
                app.upgrade().is_some_and(|app| apply(&waiting, &app))
            })))
        });
        Self { app, waiting }
    }

    fn update(&mut self, _: &Context<Self>, differs: bool) -> bool {
        !has_crashed() && apply(&self.waiting, &self.app) | differs
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(&self.app.borrow())
    }
}

fn apply(waiting: &Waiting, app: &RefCell<App>) -> bool {
    let Some(mut app) = app.try_borrow_mut().ok().filter(|_| !has_crashed()) else { return false };
    std::iter::from_fn(|| waiting.borrow_mut().pop_front()).fold(false, |differs, action| app.update(action) | differs)
}
