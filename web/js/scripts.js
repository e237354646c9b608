// What the page's Rust imports: see web/src/scripts.rs.
export { AssemblyView } from "./assembly-view.js";
export { bringIntoSight } from "./common.js";
export { hasCrashed, showCrash } from "./crash.js";
export { download, keepForOffline, watchFiles } from "./files.js";
export { callLater, loadLater, watchProgram } from "./later-loader.js";
export { paintCode } from "./paint.js";
export { SourceEditor, typedSource } from "./source-editor.js";
export { buildTrees } from "./tree.js";
