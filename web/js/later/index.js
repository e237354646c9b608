// What the page can do without at first. Its Rust calls these by name: see web/js/later-loader.js.
import { lendAids } from "../aids.js";
import { AIDS } from "./aids.js";

export { openExercise, setExercise } from "./exercise.js";
export { lookAt } from "./looking.js";
export { showProgram } from "./program-pane.js";

lendAids(AIDS);
