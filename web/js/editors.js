// What the page's Rust imports: see web/src/editors.rs.
export { AssemblyView } from "./assembly-view.js";
export { SourceEditor } from "./source-editor.js";
